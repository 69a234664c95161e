package org.apache.xtable.engine.format.hudi.target.index;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.ByteString;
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
import org.apache.hudi.io.hfile.protobuf.generated.HFileProtos;
import org.apache.xtable.engine.parallel.Parallel;
import org.apache.xtable.engine.storage.io.Content;

/**
 * Writes a version 3 HFile with a one-level index. Hudi's {@code HFileWriterImpl} compresses on one
 * thread at gzip's default level, and takes twice the CPU time for a file that is 5% smaller.
 */
@SuppressWarnings("ByteBufferBackingArray") // Every buffer is allocated here.
final class HFileOutput {
  private static final int BLOCK_BYTES = 128 * 1024;
  private static final int BLOCKS_AT_ONCE = 8;
  private static final int HEADER_BYTES = 33;
  private static final int TRAILER_BYTES = 4096;
  private static final int BYTES_PER_CHECKSUM = 16 * 1024;
  private static final int NO_CHECKSUM = 0;
  private static final long NO_BLOCK = -1;
  private static final int VERSION = 3;

  /** What follows our key (the "row") in an HBase key: no family, the latest time, and "put". */
  private static final byte[] KEY_END =
      ByteBuffer.allocate(10).put((byte) 0).putLong(Long.MAX_VALUE).put((byte) 4).array();

  private final DataOutputStream output;
  private final Deque<Map.Entry<ByteBuffer, Supplier<byte[]>>> compressing = new ArrayDeque<>();
  private final ByteArrayOutputStream index = new ByteArrayOutputStream();
  private ByteBuffer filling = ByteBuffer.allocate(BLOCK_BYTES);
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
  void append(byte[] key, byte[] record) throws IOException {
    lastKey = key;
    byte version = 0;
    ByteBuffer block =
        blockWithRoomFor(2 * Integer.BYTES + fullKeyLength() + record.length + Byte.BYTES);
    putFullKey(block.putInt(fullKeyLength()).putInt(record.length)).put(record).put(version);
    records++;
    keyBytes += lastKey.length;
    valueBytes += record.length;
  }

  private int fullKeyLength() {
    return Short.BYTES + lastKey.length + KEY_END.length;
  }

  private ByteBuffer putFullKey(ByteBuffer buffer) {
    return buffer.putShort((short) lastKey.length).put(lastKey).put(KEY_END);
  }

  private ByteBuffer blockWithRoomFor(int bytes) throws IOException {
    if (filling.remaining() < bytes) {
      ByteBuffer full = filling;
      if (full.position() > 0) {
        compressing.add(Map.entry(full, Parallel.start(() -> gzip(full.array(), full.position()))));
      }
      writeAllBut(BLOCKS_AT_ONCE);
      filling = ByteBuffer.allocate(Math.max(bytes, BLOCK_BYTES));
    }
    return filling;
  }

  private void writeAllBut(int blocks) throws IOException {
    while (compressing.size() > blocks) {
      Map.Entry<ByteBuffer, Supplier<byte[]>> oldest = compressing.pop();
      writeData(oldest.getKey(), oldest.getValue().get());
    }
  }

  private void writeData(ByteBuffer block, byte[] compressed) throws IOException {
    lastDataOffset = writeBlock("DATABLK*", compressed, block.position(), lastDataOffset);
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
    writeAllBut(0);
    if (filling.position() > 0) {
      writeData(filling, gzip(filling.array(), filling.position()));
    }
    long indexOffset = writeBlock("IDXROOT2", index.toByteArray());
    // The index of meta blocks, of which there are none.
    writeBlock("IDXROOT2", new byte[0]);
    long infoOffset = writeBlock("FILEINF2", fileInfo(schema));
    ByteArrayOutputStream trailer = new ByteArrayOutputStream();
    trailer.write("TRABLK\"$".getBytes(UTF_8));
    HFileProtos.TrailerProto.newBuilder()
        .setFileInfoOffset(infoOffset)
        .setLoadOnOpenDataOffset(indexOffset)
        .setUncompressedDataIndexSize(index.size())
        .setDataIndexCount(dataBlocks)
        .setMetaIndexCount(0)
        .setEntryCount(records)
        .setNumDataIndexLevels(1)
        .setFirstDataBlockOffset(dataBlocks == 0 ? NO_BLOCK : 0)
        .setLastDataBlockOffset(lastDataOffset)
        .setComparatorClassName("org.apache.hudi.io.storage.HoodieHBaseKVComparator")
        .setCompressionCodec(CompressionCodec.GZIP.getId())
        .build()
        .writeDelimitedTo(trailer);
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
    HFileProtos.InfoProto.Builder info = HFileProtos.InfoProto.newBuilder();
    for (Map.Entry<String, ByteBuffer> value : values.entrySet()) {
      info.addMapEntryBuilder()
          .setFirst(ByteString.copyFromUtf8(value.getKey()))
          .setSecond(ByteString.copyFrom(value.getValue().array()));
    }
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    bytes.write("PBUF".getBytes(UTF_8));
    info.build().writeDelimitedTo(bytes);
    return bytes.toByteArray();
  }

  private static ByteBuffer intValue(long value) {
    return ByteBuffer.allocate(Integer.BYTES).putInt((int) value);
  }

  private long writeBlock(String magic, byte[] content) throws IOException {
    return writeBlock(magic, gzip(content, content.length), content.length, NO_BLOCK);
  }

  /** Returns where the block starts. Readers expect room for checksums even when there are none. */
  private long writeBlock(String magic, byte[] compressed, int length, long previous)
      throws IOException {
    int lengthWithHeader = HEADER_BYTES + compressed.length;
    int chunks = (lengthWithHeader + BYTES_PER_CHECKSUM - 1) / BYTES_PER_CHECKSUM;
    byte[] checksums = new byte[Integer.BYTES * chunks];
    output.write(
        ByteBuffer.allocate(HEADER_BYTES)
            .put(magic.getBytes(UTF_8))
            .putInt(compressed.length + checksums.length)
            .putInt(length)
            .putLong(previous)
            .put((byte) NO_CHECKSUM)
            .putInt(BYTES_PER_CHECKSUM)
            .putInt(lengthWithHeader)
            .array());
    output.write(compressed);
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
