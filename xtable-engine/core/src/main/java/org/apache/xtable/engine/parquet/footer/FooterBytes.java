package org.apache.xtable.engine.parquet.footer;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.AbstractMap.SimpleImmutableEntry;
import java.util.Arrays;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.storage.Storage;
import org.apache.xtable.engine.storage.io.FileInfo;
import org.apache.xtable.engine.storage.io.MalformedException;
import org.apache.xtable.engine.task.FileTask;

/** Cuts the footer out of a Parquet file, nearly always with one read. */
public final class FooterBytes {
  /** Its input is a file's location and size. */
  public static final FileTask<SimpleImmutableEntry<String, Long>, byte[]> TASK =
      (file, storage) ->
          readWithoutBloomFilter(storage, new Location(file.getKey()), file.getValue());

  private static final int FIRST_READ = 32 * 1024;

  /** A footer this long is searched for Hudi's Bloom filter, which by default takes 420 KiB. */
  private static final int LONG_FOOTER = 256 * 1024;

  private static final int MAX_FOOTER = 256 * 1024 * 1024;
  private static final int TRAILER = 2 * Integer.BYTES;
  private static final int MAGIC =
      ByteBuffer.wrap("PAR1".getBytes(UTF_8)).order(ByteOrder.LITTLE_ENDIAN).getInt();

  private FooterBytes() {}

  public static byte[] read(Storage storage, Location file, long size) {
    return read(storage, file, size, false);
  }

  /** A long footer may come with the value of Hudi's Bloom filter left empty, and never fetched. */
  public static byte[] readWithoutBloomFilter(Storage storage, Location file, long size) {
    return read(storage, file, size, true);
  }

  private static byte[] read(Storage storage, Location file, long size, boolean skipsFilter) {
    try (FSDataInputStream input = storage.openForRanges(file, size)) {
      return read(input, size, skipsFilter);
    } catch (IOException e) {
      RuntimeException problem = MalformedException.reading(file, e);
      long found =
          problem instanceof MalformedException
              ? storage.find(file).map(FileInfo::size).orElse(size)
              : size;
      throw found == size
          ? problem
          : new MalformedException(
              file, "it has " + found + " bytes, and its table records " + size, e);
    }
  }

  private static byte[] read(FSDataInputStream file, long size, boolean skipsFilter)
      throws IOException {
    byte[] tail = new byte[(int) Math.min(size, FIRST_READ)];
    file.readFully(size - tail.length, tail);
    ByteBuffer numbers = ByteBuffer.wrap(tail).order(ByteOrder.LITTLE_ENDIAN);
    if (tail.length < TRAILER || numbers.getInt(tail.length - Integer.BYTES) != MAGIC) {
      throw new IOException("it does not end as an unencrypted Parquet file does");
    }
    int length = numbers.getInt(tail.length - TRAILER);
    if (length < 0 || length > Math.min(size - TRAILER, MAX_FOOTER)) {
      throw new IOException(
          "its footer claims " + length + " bytes, and the limit is " + MAX_FOOTER);
    }
    if (length <= tail.length - TRAILER) {
      return Arrays.copyOfRange(tail, tail.length - TRAILER - length, tail.length - TRAILER);
    }
    long start = size - TRAILER - length;
    byte[] head = new byte[skipsFilter && length > LONG_FOOTER ? length / 8 : 0];
    long restStart = head.length;
    int kept = head.length;
    if (head.length > 0) {
      file.readFully(start, head);
      FooterOutline.Span filter = FooterOutline.bloomFilterIn(head).orElse(null);
      if (filter != null && filter.end > head.length && filter.end <= length) {
        head[filter.start] = 0;
        kept = filter.start + 1;
        restStart = filter.end;
      }
    }
    int rest = (int) (length - restStart);
    int inTail = Math.min(rest, tail.length - TRAILER);
    byte[] footer = Arrays.copyOf(head, kept + rest);
    if (rest > inTail) {
      file.readFully(start + restStart, footer, kept, rest - inTail);
    }
    System.arraycopy(tail, tail.length - TRAILER - inTail, footer, footer.length - inTail, inTail);
    return footer;
  }
}
