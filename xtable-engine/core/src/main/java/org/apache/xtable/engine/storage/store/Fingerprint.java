package org.apache.xtable.engine.storage.store;

import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Optional;
import java.util.zip.CRC32C;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.storage.io.Content;
import org.apache.xtable.engine.storage.io.FileInfo;

/** The length and checksum of some bytes, by which a writer knows its own file again. */
final class Fingerprint {
  private final CRC32C checksum = new CRC32C();
  private long length;

  /** The same content, which this fingerprint takes in as it is written. */
  Content watching(Content content) {
    return output -> content.writeTo(new Tap(output));
  }

  /** Empty if there is no such file. */
  Optional<Boolean> matches(Connector connector, Location file) throws IOException {
    Optional<FileInfo> found = connector.find(file);
    if (found.isEmpty() || found.get().size() != length) {
      return found.map(other -> false);
    }
    Fingerprint stored = new Fingerprint();
    try (InputStream input = connector.open(file)) {
      stored.watching(input::transferTo).writeTo(OutputStream.nullOutputStream());
    }
    return Optional.of(
        stored.length == length && stored.checksum.getValue() == checksum.getValue());
  }

  private final class Tap extends FilterOutputStream {
    Tap(OutputStream output) {
      super(output);
    }

    @Override
    public void write(int value) throws IOException {
      out.write(value);
      checksum.update(value);
      length++;
    }

    @Override
    public void write(byte[] bytes, int offset, int count) throws IOException {
      out.write(bytes, offset, count);
      checksum.update(bytes, offset, count);
      length += count;
    }
  }
}
