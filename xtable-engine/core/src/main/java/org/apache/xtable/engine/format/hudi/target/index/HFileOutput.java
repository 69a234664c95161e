package org.apache.xtable.engine.format.hudi.target.index;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.CodedOutputStream;
import java.io.BufferedOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.zip.Deflater;
import java.util.zip.GZIPOutputStream;
import org.apache.hadoop.io.WritableUtils;
import org.apache.hudi.io.compress.CompressionCodec;
import org.apache.hudi.io.hfile.protobuf.generated.HFileProtos.BytesBytesPair;
import org.apache.hudi.io.hfile.protobuf.generated.HFileProtos.InfoProto;
import org.apache.hudi.io.hfile.protobuf.generated.HFileProtos.TrailerProto;
import org.apache.xtable.engine.parallel.Parallel;
import org.apache.xtable.engine.storage.io.Content;
import org.apache.xtable.engine.storage.io.Spool;

/**
 * Writes a version 3 HFile with a one-level index. Hudi's {@code HFileWriterImpl} compresses on one
 * thread at gzip's default level, and takes twice the CPU time for a file that is 5% smaller.
 */
@SuppressWarnings("ByteBufferBackingArray") // Every buffer is allocated here.
final class HFileOutput implements RecordSink {
  /** A block's length is an int, and a record cannot span blocks. */
  static final int LONGEST_RECORD = Integer.MAX_VALUE - (1 << 20);

  static final String DATA_BLOCK = "DATABLK*";
  static final String TRAILER = "TRABLK\"$";
  private static final int FIRST_BLOCK_BYTES = 1024;
  private static final int BLOCK_BYTES = 128 * 1024;
  private static final int BLOCKS_AT_ONCE = 8;
  static final int HEADER_BYTES = 33;
  static final int TRAILER_BYTES = 4096;
  private static final int BYTES_PER_CHECKSUM = 16 * 1024;
  private static final byte RECORD_VERSION = 0;
  private static final int NO_CHECKSUM = 0;
  private static final long NO_BLOCK = -1;
  static final int VERSION = 3;

  /** What follows our key (the "row") in an HBase key: no family, the latest time, and "put". */
  private static final byte[] KEY_END =
      ByteBuffer.allocate(10).put((byte) 0).putLong(Long.MAX_VALUE).put((byte) 4).array();

  private static final byte[] COMPARATOR =
      "org.apache.hudi.io.storage.HoodieHBaseKVComparator".getBytes(UTF_8);

  private final DataOutputStream output;
  private final Deque<Map.Entry<ByteBuffer, Supplier<byte[]>>> compressing = new ArrayDeque<>();
  private final ByteArrayOutputStream index = new ByteArrayOutputStream();
  private ByteBuffer filling = ByteBuffer.allocate(FIRST_BLOCK_BYTES);
  private byte[] lastKey = {};
  private long offset;
  private long lastDataOffset = NO_BLOCK;
  private int dataBlocks;
  private long records;
  private long keyBytes;
  private long valueBytes;

  /** Supplies a file's records. */
  interface Records {
    void appendTo(HFileOutput output) throws IOException;
  }

  static Content of(Records records) {
    return output -> {
      HFileOutput file = new HFileOutput(output);
      records.appendTo(file);
      file.finish(MetadataRecords.SCHEMA_TEXT);
    };
  }

  HFileOutput(OutputStream output) {
    this.output = new DataOutputStream(output);
  }

  /** Takes records in the order of their keys. */
  @Override
  public void append(byte[] key, byte[] record) throws IOException {
    start(key, record.length, record.length).put(record).put(RECORD_VERSION);
  }

  /** A record that outgrows a block gets one of its own, and is never whole in memory. */
  void append(byte[] key, int length, Content record) throws IOException {
    if (length <= BLOCK_BYTES) {
      ByteArrayOutputStream bytes = new ByteArrayOutputStream(length);
      record.writeTo(bytes);
      append(key, bytes.toByteArray());
      return;
    }
    endBlock(0);
    ByteBuffer block = start(key, length, 0);
    Spool compressed = new Spool();
    try {
      try (OutputStream gzip = new BufferedOutputStream(new FastGzip(compressed))) {
        gzip.write(block.array(), 0, block.position());
        record.writeTo(gzip);
        gzip.write(RECORD_VERSION);
      }
      int blockLength = block.position() + length + Byte.BYTES;
      writeData(block, blockLength, compressed::copyTo, Math.toIntExact(compressed.size()));
    } finally {
      compressed.discard();
    }
    block.clear();
  }

  /** Puts a record's lengths and key in a block that has room for some bytes after them. */
  private ByteBuffer start(byte[] key, int length, int room) throws IOException {
    lastKey = key;
    records++;
    keyBytes += key.length;
    valueBytes += length;
    ByteBuffer block = blockWithRoomFor(2 * Integer.BYTES + fullKeyLength() + room + Byte.BYTES);
    return putFullKey(block.putInt(fullKeyLength()).putInt(length));
  }

  private int fullKeyLength() {
    return Short.BYTES + lastKey.length + KEY_END.length;
  }

  private ByteBuffer putFullKey(ByteBuffer buffer) {
    return buffer.putShort((short) lastKey.length).put(lastKey).put(KEY_END);
  }

  private ByteBuffer blockWithRoomFor(int bytes) throws IOException {
    if (filling.position() + bytes > BLOCK_BYTES) {
      endBlock(BLOCKS_AT_ONCE);
    }
    if (filling.remaining() < bytes) {
      filling = ByteBuffer.allocate(Math.max(bytes, BLOCK_BYTES)).put(filling.flip());
    }
    return filling;
  }

  /** Has the open block compressed, and writes all but some of those that wait. */
  private void endBlock(int leftWaiting) throws IOException {
    ByteBuffer full = filling;
    if (full.position() > 0) {
      Supplier<byte[]> compressed = () -> gzip(full.array(), full.position());
      compressing.add(Map.entry(full, leftWaiting == 0 ? compressed : Parallel.start(compressed)));
      filling = ByteBuffer.allocate(FIRST_BLOCK_BYTES);
    }
    while (compressing.size() > leftWaiting) {
      Map.Entry<ByteBuffer, Supplier<byte[]>> oldest = compressing.pop();
      byte[] bytes = oldest.getValue().get();
      writeData(oldest.getKey(), oldest.getKey().position(), out -> out.write(bytes), bytes.length);
    }
  }

  /** The buffer has the block's start, up to the end of its first key at least. */
  private void writeData(ByteBuffer block, int length, Content compressed, int compressedLength)
      throws IOException {
    lastDataOffset = writeBlock(DATA_BLOCK, length, compressed, compressedLength, lastDataOffset);
    dataBlocks++;
    int firstKeyStart = 2 * Integer.BYTES;
    // The index needs the full key. With only the row, Hudi 0.14 fails to look that row up.
    int firstKeyLength = block.getInt(0);
    DataOutputStream entry = new DataOutputStream(index);
    entry.writeLong(lastDataOffset);
    entry.writeInt(Math.toIntExact(offset - lastDataOffset));
    WritableUtils.writeVInt(entry, firstKeyLength);
    entry.write(block.array(), firstKeyStart, firstKeyLength);
  }

  /** Writes the last blocks, the index and the trailer. The stream stays open. */
  void finish(String schema) throws IOException {
    endBlock(0);
    long indexOffset = writeBlock("IDXROOT2", index.toByteArray());
    // The index of meta blocks, of which there are none.
    writeBlock("IDXROOT2", new byte[0]);
    long infoOffset = writeBlock("FILEINF2", fileInfo(schema));
    ByteArrayOutputStream trailer = new ByteArrayOutputStream();
    trailer.write(TRAILER.getBytes(UTF_8));
    trailer.write(
        delimited(
            message(
                fields -> {
                  fields.writeUInt64(TrailerProto.FILE_INFO_OFFSET_FIELD_NUMBER, infoOffset);
                  fields.writeUInt64(
                      TrailerProto.LOAD_ON_OPEN_DATA_OFFSET_FIELD_NUMBER, indexOffset);
                  fields.writeUInt64(
                      TrailerProto.UNCOMPRESSED_DATA_INDEX_SIZE_FIELD_NUMBER, index.size());
                  fields.writeUInt32(TrailerProto.DATA_INDEX_COUNT_FIELD_NUMBER, dataBlocks);
                  fields.writeUInt32(TrailerProto.META_INDEX_COUNT_FIELD_NUMBER, 0);
                  fields.writeUInt64(TrailerProto.ENTRY_COUNT_FIELD_NUMBER, records);
                  fields.writeUInt32(TrailerProto.NUM_DATA_INDEX_LEVELS_FIELD_NUMBER, 1);
                  fields.writeUInt64(
                      TrailerProto.FIRST_DATA_BLOCK_OFFSET_FIELD_NUMBER,
                      dataBlocks == 0 ? NO_BLOCK : 0);
                  fields.writeUInt64(
                      TrailerProto.LAST_DATA_BLOCK_OFFSET_FIELD_NUMBER, lastDataOffset);
                  fields.writeByteArray(
                      TrailerProto.COMPARATOR_CLASS_NAME_FIELD_NUMBER, COMPARATOR);
                  fields.writeUInt32(
                      TrailerProto.COMPRESSION_CODEC_FIELD_NUMBER, CompressionCodec.GZIP.getId());
                })));
    output.write(Arrays.copyOf(trailer.toByteArray(), TRAILER_BYTES - Integer.BYTES));
    output.writeInt(VERSION);
  }

  private byte[] fileInfo(String schema) throws IOException {
    long count = Math.max(records, 1);
    Map<String, ByteBuffer> values = new TreeMap<>();
    values.put("schema", ByteBuffer.wrap(schema.getBytes(UTF_8)));
    values.put("hfile.LASTKEY", putFullKey(ByteBuffer.allocate(fullKeyLength())));
    values.put("hfile.AVG_KEY_LEN", intValue(keyBytes / count));
    values.put("hfile.AVG_VALUE_LEN", intValue(valueBytes / count));
    values.put(
        "hfile.CREATE_TIME_TS",
        ByteBuffer.allocate(Long.BYTES).putLong(System.currentTimeMillis()));
    // These two say that each record ends in a version, and that it is always 0.
    values.put("KEY_VALUE_VERSION", intValue(1));
    values.put("MAX_MEMSTORE_TS_KEY", ByteBuffer.allocate(Long.BYTES));
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    bytes.write("PBUF".getBytes(UTF_8));
    bytes.write(
        delimited(
            message(
                info -> {
                  for (Map.Entry<String, ByteBuffer> value : values.entrySet()) {
                    info.writeByteArray(InfoProto.MAP_ENTRY_FIELD_NUMBER, pair(value));
                  }
                })));
    return bytes.toByteArray();
  }

  private static byte[] pair(Map.Entry<String, ByteBuffer> value) throws IOException {
    return message(
        pair -> {
          pair.writeByteArray(BytesBytesPair.FIRST_FIELD_NUMBER, value.getKey().getBytes(UTF_8));
          pair.writeByteArray(BytesBytesPair.SECOND_FIELD_NUMBER, value.getValue().array());
        });
  }

  /** Writes a Protobuf message. Hudi's generated classes take longer to load than a sync does. */
  private interface Fields {
    void writeTo(CodedOutputStream message) throws IOException;
  }

  private static byte[] message(Fields fields) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    CodedOutputStream message = CodedOutputStream.newInstance(bytes, FIRST_BLOCK_BYTES);
    fields.writeTo(message);
    message.flush();
    return bytes.toByteArray();
  }

  private static byte[] delimited(byte[] message) throws IOException {
    return message(fields -> fields.writeByteArrayNoTag(message));
  }

  private static ByteBuffer intValue(long value) {
    return ByteBuffer.allocate(Integer.BYTES).putInt((int) value);
  }

  private long writeBlock(String magic, byte[] content) throws IOException {
    byte[] compressed = gzip(content, content.length);
    return writeBlock(
        magic, content.length, out -> out.write(compressed), compressed.length, NO_BLOCK);
  }

  /** Returns where the block starts. Readers expect room for checksums even when there are none. */
  private long writeBlock(
      String magic, int length, Content compressed, int compressedLength, long previous)
      throws IOException {
    int lengthWithHeader = HEADER_BYTES + compressedLength;
    int chunks = (lengthWithHeader + BYTES_PER_CHECKSUM - 1) / BYTES_PER_CHECKSUM;
    byte[] checksums = new byte[Integer.BYTES * chunks];
    output.write(
        ByteBuffer.allocate(HEADER_BYTES)
            .put(magic.getBytes(UTF_8))
            .putInt(compressedLength + checksums.length)
            .putInt(length)
            .putLong(previous)
            .put((byte) NO_CHECKSUM)
            .putInt(BYTES_PER_CHECKSUM)
            .putInt(lengthWithHeader)
            .array());
    compressed.writeTo(output);
    output.write(checksums);
    long start = offset;
    offset += lengthWithHeader + checksums.length;
    return start;
  }

  private static byte[] gzip(byte[] bytes, int length) {
    ByteArrayOutputStream compressed = new ByteArrayOutputStream(length / 2);
    try (OutputStream gzip = new FastGzip(compressed)) {
      gzip.write(bytes, 0, length);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return compressed.toByteArray();
  }

  private static final class FastGzip extends GZIPOutputStream {
    private static final int BUFFER_BYTES = 16 * 1024;

    FastGzip(OutputStream output) throws IOException {
      super(output, BUFFER_BYTES);
      def.setLevel(Deflater.BEST_SPEED);
    }
  }
}
