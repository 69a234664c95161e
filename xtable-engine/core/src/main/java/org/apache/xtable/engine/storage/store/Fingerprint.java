package org.apache.xtable.engine.storage.store;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Optional;
import java.util.zip.CRC32C;
import java.util.zip.CheckedOutputStream;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.storage.io.Content;
import org.apache.xtable.engine.storage.io.FileInfo;

/** The length and checksum of some bytes, by which a writer recognizes its own file. */
final class Fingerprint {
  private final CRC32C checksum = new CRC32C();
  private long length;

  /** Wraps content, so that writing it also computes this fingerprint. */
  Content watching(Content content) {
    return output -> {
      FSDataOutputStream counted =
          new FSDataOutputStream(new CheckedOutputStream(output, checksum), null);
      content.writeTo(counted);
      length = counted.getPos();
    };
  }

  /** Whether a stored file has this fingerprint. Empty if there is no such file. */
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
}
