package org.apache.xtable.engine.parquet;

import java.io.IOException;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.parquet.io.DelegatingSeekableInputStream;
import org.apache.parquet.io.InputFile;
import org.apache.parquet.io.SeekableInputStream;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.storage.Storage;

/** Lets Parquet read a file of known size through our storage. */
final class StoredFile implements InputFile {
  private final Storage storage;
  private final Location location;
  private final long size;

  StoredFile(Storage storage, Location location, long size) {
    this.storage = storage;
    this.location = location;
    this.size = size;
  }

  @Override
  public long getLength() {
    return size;
  }

  @Override
  public SeekableInputStream newStream() {
    FSDataInputStream input = storage.open(location);
    return new DelegatingSeekableInputStream(input) {
      @Override
      public long getPos() throws IOException {
        return input.getPos();
      }

      @Override
      public void seek(long position) throws IOException {
        input.seek(position);
      }
    };
  }

  @Override
  public String toString() {
    return location.toString();
  }
}
