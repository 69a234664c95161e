package org.apache.xtable.engine.storage.store;

import java.io.IOException;
import java.util.Optional;
import java.util.concurrent.FutureTask;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.parallel.CallingUser;
import org.apache.xtable.engine.parallel.Parallel;
import org.apache.xtable.engine.storage.io.Content;
import org.apache.xtable.engine.storage.io.Spool;
import org.apache.xtable.engine.storage.io.StoreFailure;

/** A draft for an object store, where a file appears whole when its stream is closed. */
abstract class Upload implements FileWrites.Draft {
  final Location file;
  final Spool content = new Spool();
  private final Connector store;

  Upload(Connector store, Location file) {
    this.store = store;
    this.file = file;
  }

  @Override
  public void write(Content bytes) throws IOException {
    bytes.writeTo(content);
  }

  @Override
  public void replace() throws IOException {
    send(true);
  }

  void send(boolean overwrite) throws IOException {
    uninterrupted(() -> content.upload(store.fileSystem().create(Connector.path(file), overwrite)));
  }

  /** Uploads on its own thread, as the GCS connector stores a partial file when interrupted. */
  static void uninterrupted(StoreFailure.Action sending) throws IOException {
    FutureTask<Optional<Exception>> upload =
        new FutureTask<>(
            () -> {
              try {
                sending.run();
                return Optional.empty();
              } catch (Exception e) {
                return Optional.of(e);
              }
            });
    Thread thread = new Thread(CallingUser.carriedInto(upload), "xtable-upload");
    thread.setDaemon(true);
    thread.start();
    Optional<Exception> failure = Parallel.resultOf(upload);
    if (failure.isPresent()) {
      throw new StoreFailure(failure.get());
    }
  }

  @Override
  public void close() {
    content.discard();
  }
}
