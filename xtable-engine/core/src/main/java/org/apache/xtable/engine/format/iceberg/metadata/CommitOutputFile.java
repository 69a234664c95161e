package org.apache.xtable.engine.format.iceberg.metadata;

import java.io.IOException;
import java.io.OutputStream;
import java.util.function.Function;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.PositionOutputStream;
import org.apache.xtable.engine.model.Location;

/** A file that Iceberg writes as part of a commit. */
public final class CommitOutputFile implements OutputFile {
  private final Function<Location, OutputStream> creating;
  private final Location location;
  private final String spelling;

  /** The spelling is how metadata names the file. */
  public CommitOutputFile(
      Function<Location, OutputStream> creating, Location location, String spelling) {
    this.creating = creating;
    this.location = location;
    this.spelling = spelling;
  }

  @Override
  public PositionOutputStream create() {
    OutputStream output = creating.apply(location);
    return new PositionOutputStream() {
      private long position;

      @Override
      public long getPos() {
        return position;
      }

      @Override
      public void write(int value) throws IOException {
        output.write(value);
        position++;
      }

      @Override
      public void write(byte[] bytes, int offset, int length) throws IOException {
        output.write(bytes, offset, length);
        position += length;
      }

      @Override
      public void close() throws IOException {
        output.close();
      }
    };
  }

  @Override
  public PositionOutputStream createOrOverwrite() {
    return create();
  }

  @Override
  public String location() {
    return spelling;
  }

  @Override
  public InputFile toInputFile() {
    throw new UnsupportedOperationException(
        "A file is not read back within its commit: " + spelling);
  }
}
