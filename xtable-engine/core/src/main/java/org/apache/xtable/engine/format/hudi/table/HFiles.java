package org.apache.xtable.engine.format.hudi.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.util.Arrays;
import java.util.Comparator;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hudi.io.ByteArraySeekableDataInputStream;
import org.apache.hudi.io.ByteBufferBackedInputStream;
import org.apache.hudi.io.SeekableDataInputStream;
import org.apache.hudi.io.hfile.HFileReader;
import org.apache.hudi.io.hfile.HFileReaderImpl;
import org.apache.hudi.io.hfile.KeyValue;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.storage.io.MalformedException;

/** The sorted key-value files of a metadata table. */
public final class HFiles {
  /** The order of keys in a file. */
  public static final Comparator<String> KEY_ORDER =
      Comparator.comparing(key -> key.getBytes(UTF_8), Arrays::compareUnsigned);

  /** Takes the records of a file that is read. */
  public interface Visitor {
    void visit(KeyValue record) throws IOException;
  }

  private HFiles() {}

  public static SeekableDataInputStream seekable(FSDataInputStream input) {
    return new SeekableDataInputStream(input) {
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

  public static void read(Location name, byte[] file, Visitor visitor) {
    read(
        name,
        new ByteArraySeekableDataInputStream(new ByteBufferBackedInputStream(file)),
        file.length,
        visitor);
  }

  /** Holds one block at a time, and closes the stream. */
  public static void read(
      Location name, SeekableDataInputStream input, long size, Visitor visitor) {
    try (HFileReader reader = new HFileReaderImpl(input, size)) {
      for (boolean more = MalformedException.parsing(name, reader::seekTo);
          more;
          more = MalformedException.parsing(name, reader::next)) {
        visitor.visit(MalformedException.parsing(name, () -> reader.getKeyValue().get()));
      }
    } catch (IOException e) {
      throw MalformedException.reading(name, e);
    } catch (MalformedException e) {
      throw e.in(name);
    }
  }
}
