package org.apache.xtable.engine.storage.store;

import java.io.IOException;
import java.io.OutputStream;
import org.apache.xtable.engine.model.Location;

/**
 * Writes to Google Cloud Storage, where a create that does not ask to overwrite carries a
 * precondition. The connector's rename may overwrite, since by default it copies without one.
 */
final class GcsWrites implements FileWrites {
  private final Connector connector;

  GcsWrites(Connector connector) {
    this.connector = connector;
  }

  @Override
  public OutputStream create(Location file) throws IOException {
    return connector.overwrite(file);
  }

  @Override
  public Draft draft(Location name) {
    return new Upload(connector, name) {
      @Override
      public boolean isExclusive() {
        return true;
      }

      @Override
      public void publish() throws IOException {
        send(false);
      }
    };
  }

  @Override
  public boolean mayLoseWrites() {
    return false;
  }
}
