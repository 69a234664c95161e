package org.apache.xtable.engine.format.hudi.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.StreamCorruptedException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.storage.Storage;
import org.apache.xtable.engine.storage.io.Content;
import org.apache.xtable.engine.storage.io.MalformedException;
import org.apache.xtable.engine.storage.io.Spool;

/** One block of a log file. */
public final class LogBlock {
  private static final byte[] MAGIC = "#HUDI#".getBytes(UTF_8);
  private static final int FORMAT_VERSION = 1;
  private static final int COMMAND_BLOCK = 0;
  private static final int DELETE_BLOCK = 1;
  private static final int HFILE_BLOCK = 4;
  private static final int INSTANT_HEADER = 0;
  private static final int TARGET_INSTANT_HEADER = 1;
  private static final int SCHEMA_HEADER = 2;
  private static final int COMPACTED_BLOCKS_HEADER = 4;

  private final int type;
  private final Map<Integer, String> header;
  private final byte[] content;

  private LogBlock(int type, Map<Integer, String> header, byte[] content) {
    this.type = type;
    this.header = header;
    this.content = content;
  }

  public static List<LogBlock> readHeaders(Storage storage, Location file, long size) {
    return read(storage, file, size, false);
  }

  public static List<LogBlock> readWhole(Storage storage, Location file, long size) {
    return read(storage, file, size, true);
  }

  /** Passes over what a failed writer left of a block. */
  private static List<LogBlock> read(
      Storage storage, Location file, long size, boolean withContent) {
    List<LogBlock> blocks = new ArrayList<>();
    try (FSDataInputStream input = storage.open(file)) {
      long offset = 0;
      while (offset + MAGIC.length + Long.BYTES < size) {
        input.seek(offset);
        long length = Arrays.equals(input.readNBytes(MAGIC.length), MAGIC) ? input.readLong() : 0;
        long bodyOffset = offset + MAGIC.length + Long.BYTES;
        boolean whole = length > Long.BYTES && length <= size - bodyOffset;
        if (whole) {
          input.seek(bodyOffset + length - Long.BYTES);
          whole = input.readLong() == MAGIC.length + length;
        }
        if (whole) {
          input.seek(bodyOffset + Integer.BYTES);
          int type = input.readInt();
          Map<Integer, String> header = readHeader(input);
          byte[] content =
              withContent
                  ? MalformedException.parsing(
                      file, () -> input.readNBytes(Math.toIntExact(input.readLong())))
                  : new byte[0];
          blocks.add(new LogBlock(type, header, content));
        }
        offset = whole ? bodyOffset + length : nextMagic(input, offset + 1);
      }
    } catch (IOException e) {
      throw MalformedException.reading(file, e);
    }
    return blocks;
  }

  private static long nextMagic(FSDataInputStream input, long from) throws IOException {
    input.seek(from);
    InputStream buffered = new BufferedInputStream(input);
    byte[] window = new byte[MAGIC.length];
    long end = from;
    for (int next = buffered.read(); next >= 0; next = buffered.read()) {
      System.arraycopy(window, 1, window, 0, window.length - 1);
      window[window.length - 1] = (byte) next;
      end++;
      if (Arrays.equals(window, MAGIC)) {
        return end - MAGIC.length;
      }
    }
    return end;
  }

  private static Map<Integer, String> readHeader(DataInputStream input) throws IOException {
    Map<Integer, String> header = new HashMap<>();
    for (int left = input.readInt(); left > 0; left--) {
      int key = input.readInt();
      header.put(key, new String(input.readNBytes(input.readInt()), UTF_8));
    }
    return header;
  }

  /** A log file with one block, whose content is an HFile. */
  public static Content holding(Content hfile, String time, String schema) {
    return output -> {
      Spool content = new Spool();
      try {
        hfile.writeTo(content);
        write(content, Map.of(INSTANT_HEADER, time, SCHEMA_HEADER, schema), output);
      } finally {
        content.discard();
      }
    };
  }

  private static void write(Spool content, Map<Integer, String> header, OutputStream output)
      throws IOException {
    ByteArrayOutputStream startBytes = new ByteArrayOutputStream();
    DataOutputStream start = new DataOutputStream(startBytes);
    start.writeInt(FORMAT_VERSION);
    start.writeInt(HFILE_BLOCK);
    start.writeInt(header.size());
    for (Map.Entry<Integer, String> entry : header.entrySet()) {
      byte[] value = entry.getValue().getBytes(UTF_8);
      start.writeInt(entry.getKey());
      start.writeInt(value.length);
      start.write(value);
    }
    start.writeLong(content.size());

    long length = startBytes.size() + content.size() + Integer.BYTES + Long.BYTES;
    DataOutputStream block = new DataOutputStream(output);
    block.write(MAGIC);
    block.writeLong(length);
    startBytes.writeTo(block);
    content.copyTo(block);
    int footerEntries = 0;
    block.writeInt(footerEntries);
    block.writeLong(MAGIC.length + length);
  }

  /** Reads the content of a log that {@link #holding} wrote. */
  public static byte[] readFirstContent(InputStream log) throws IOException {
    DataInputStream input = new DataInputStream(new BufferedInputStream(log));
    if (!Arrays.equals(input.readNBytes(MAGIC.length), MAGIC)) {
      throw new StreamCorruptedException("It is not a Hudi log");
    }
    // The block's length, its format version and its type.
    input.readFully(new byte[Long.BYTES + 2 * Integer.BYTES]);
    readHeader(input);
    return input.readNBytes(Math.toIntExact(input.readLong()));
  }

  /** The instant whose rows the block holds. Empty for a command. */
  public Optional<String> writtenAt() {
    return type == COMMAND_BLOCK
        ? Optional.empty()
        : Optional.ofNullable(header.get(INSTANT_HEADER));
  }

  /** The instant that the block rolls back, if it is a command. */
  public Optional<String> rolledBack() {
    return type == COMMAND_BLOCK
        ? Optional.ofNullable(header.get(TARGET_INSTANT_HEADER))
        : Optional.empty();
  }

  /** Whether it only repeats earlier blocks of its slice, as a log compaction's does. */
  public boolean repeatsOthers() {
    return header.containsKey(COMPACTED_BLOCKS_HEADER);
  }

  public boolean deletesKeys() {
    return type == DELETE_BLOCK;
  }

  /** Empty unless the block was read whole. */
  public byte[] content() {
    return content;
  }
}
