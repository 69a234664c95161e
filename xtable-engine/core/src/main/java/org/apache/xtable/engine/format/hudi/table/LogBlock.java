package org.apache.xtable.engine.format.hudi.table;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toList;
import static org.apache.xtable.engine.storage.io.MalformedException.parsing;

import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.StreamCorruptedException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.io.DecoderFactory;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hudi.avro.model.HoodieDeleteRecordList;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.storage.Storage;
import org.apache.xtable.engine.storage.io.Content;
import org.apache.xtable.engine.storage.io.MalformedException;
import org.apache.xtable.engine.storage.io.Spool;

/** One block of a log file, to which Hudi appends the changes of a file group. */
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
  private static final int AVRO_DELETE_BLOCK_VERSION = 3;

  private final Location file;
  private final int type;
  private final Map<Integer, String> header;
  private final long contentOffset;
  private final int contentLength;
  private final byte[] content;

  private LogBlock(Location file, FSDataInputStream input, boolean withContent) throws IOException {
    this.file = file;
    this.type = input.readInt();
    this.header = readHeader(input);
    this.contentLength = parsing(file, () -> Math.toIntExact(input.readLong()));
    this.contentOffset = input.getPos();
    this.content = withContent ? parsing(file, () -> input.readNBytes(contentLength)) : new byte[0];
  }

  /** Reads a log's whole blocks, and skips what a failed writer left of one. */
  public static List<LogBlock> read(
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
          blocks.add(new LogBlock(file, input, withContent));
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

  /** Makes a log file of one block, whose content is an HFile. */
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
    block.writeInt(0); // The footer has no entries.
    block.writeLong(MAGIC.length + length);
  }

  /** Reads the content of a log that {@link #holding} wrote. */
  public static byte[] readFirstContent(InputStream log) throws IOException {
    DataInputStream input = new DataInputStream(new BufferedInputStream(log));
    if (!Arrays.equals(input.readNBytes(MAGIC.length), MAGIC)) {
      throw new StreamCorruptedException("It is not a Hudi log");
    }
    // Skips the block's length, its format version and its type.
    input.readFully(new byte[Long.BYTES + 2 * Integer.BYTES]);
    readHeader(input);
    return input.readNBytes(Math.toIntExact(input.readLong()));
  }

  public Location file() {
    return file;
  }

  /** The number of the block's type in Hudi's format. */
  public int type() {
    return type;
  }

  public boolean deletes() {
    return type == DELETE_BLOCK;
  }

  /** An entry of the header, by its number in Hudi's format. */
  public Optional<String> header(int key) {
    return Optional.ofNullable(header.get(key));
  }

  /** The Avro schema of the block's records, as JSON. */
  public Optional<String> schema() {
    return header(SCHEMA_HEADER);
  }

  public int contentLength() {
    return contentLength;
  }

  /** Reads the content now, for a block that was read without it. */
  public byte[] readContent(Storage storage) {
    return storage.readRange(file, contentOffset, contentLength);
  }

  /** The instants whose blocks a log compaction has merged into this one. */
  public List<String> repeatedInstants() {
    return header(COMPACTED_BLOCKS_HEADER)
        .map(all -> List.of(all.split(",", -1)))
        .orElse(List.of());
  }

  /** The instant whose rows the block holds. Empty for a command. */
  public Optional<String> writtenAt() {
    return Optional.ofNullable(type == COMMAND_BLOCK ? null : header.get(INSTANT_HEADER));
  }

  /** The instant that the block rolls back, if it is a command. */
  public Optional<String> rolledBack() {
    return Optional.ofNullable(type == COMMAND_BLOCK ? header.get(TARGET_INSTANT_HEADER) : null);
  }

  /** Whether a log compaction wrote the block, which then only repeats earlier blocks. */
  public boolean repeatsOthers() {
    return header.containsKey(COMPACTED_BLOCKS_HEADER);
  }

  /** The records that a metadata table's block adds. Empty for a block that deletes. */
  public Optional<HFileInput> records() {
    return type == DELETE_BLOCK ? Optional.empty() : Optional.of(new HFileInput(file, content));
  }

  /** The keys whose records the block deletes. */
  public List<String> deletedKeys() {
    ByteBuffer bytes = ByteBuffer.wrap(content);
    // Older delete blocks come from releases that never delete a partition's record.
    if (type != DELETE_BLOCK || parsing(file, bytes::getInt) < AVRO_DELETE_BLOCK_VERSION) {
      return List.of();
    }
    int length = parsing(file, bytes::getInt);
    if (length <= 1) {
      return List.of(); // Hudi starts each file group with such an empty list.
    }
    var reader = new GenericDatumReader<GenericRecord>(HoodieDeleteRecordList.getClassSchema());
    DecoderFactory decoders = DecoderFactory.get();
    GenericRecord deletes =
        parsing(
            file,
            () ->
                reader.read(null, decoders.binaryDecoder(content, bytes.position(), length, null)));
    List<?> records = (List<?>) deletes.get("deleteRecordList");
    return records.stream()
        .map(delete -> String.valueOf(((GenericRecord) delete).get("recordKey")))
        .collect(toList());
  }
}
