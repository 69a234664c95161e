package org.apache.xtable.engine.format.iceberg.metadata;

import java.io.IOException;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.SeekableInputStream;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.storage.Storage;

/** Lets Iceberg read through our storage. It can neither write nor delete. */
public final class StorageFileIO implements FileIO {
  private static final long serialVersionUID = 1L;
  private static final long UNKNOWN_LENGTH = -1;

  private final transient Storage storage;

  public StorageFileIO(Storage storage) {
    this.storage = storage;
  }

  @Override
  public InputFile newInputFile(String path) {
    return newInputFile(path, UNKNOWN_LENGTH);
  }

  @Override
  public InputFile newInputFile(String path, long length) {
    Location location = storage.locate(path);
    return new InputFile() {
      @Override
      public long getLength() {
        return length > 0 ? length : storage.require(location).size();
      }

      @Override
      public SeekableInputStream newStream() {
        return new Input(storage.open(location));
      }

      @Override
      public String location() {
        return path;
      }

      @Override
      public boolean exists() {
        return storage.exists(location);
      }
    };
  }

  @Override
  public OutputFile newOutputFile(String path) {
    throw new UnsupportedOperationException("Files are written as part of a commit: " + path);
  }

  @Override
  public void deleteFile(String path) {
    throw new UnsupportedOperationException("Files are deleted only by upkeep: " + path);
  }

  private static final class Input extends SeekableInputStream {
    private final FSDataInputStream input;

    Input(FSDataInputStream input) {
      this.input = input;
    }

    @Override
    public long getPos() throws IOException {
      return input.getPos();
    }

    @Override
    public void seek(long position) throws IOException {
      input.seek(position);
    }

    @Override
    public int read() throws IOException {
      return input.read();
    }

    @Override
    public int read(byte[] bytes, int offset, int length) throws IOException {
      return input.read(bytes, offset, length);
    }

    @Override
    public void close() throws IOException {
      input.close();
    }
  }
}
