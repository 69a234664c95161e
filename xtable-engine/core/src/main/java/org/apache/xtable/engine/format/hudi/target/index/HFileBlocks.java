package org.apache.xtable.engine.format.hudi.target.index;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.WireFormat;
import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.StreamCorruptedException;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.zip.GZIPInputStream;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.io.WritableUtils;
import org.apache.hadoop.util.LimitInputStream;
import org.apache.hudi.io.hfile.protobuf.generated.HFileProtos.TrailerProto;
import org.apache.xtable.engine.format.hudi.table.HFileInput;

/**
 * Reads what {@link HFileOutput} wrote. Hudi's reader loads each block whole, and the first block
 * even for a look-up. In an unpartitioned mirror, that one lists every file.
 */
final class HFileBlocks {
  private static final int BUFFER_BYTES = 16 * 1024;
  private static final int MAGIC_BYTES = 8;

  /** Takes a file's records, and need not read them to their ends. */
  interface Records {
    void accept(String key, InputStream record, int length) throws IOException;
  }

  /** Where each block of records starts, by its first key. */
  private final NavigableMap<String, Long> offsets = new TreeMap<>(HFileInput.KEY_ORDER);

  /** Reads the file's index. */
  HFileBlocks(FSDataInputStream file, long size) throws IOException {
    file.seek(size - HFileOutput.TRAILER_BYTES);
    if (!readMagic(file).equals(HFileOutput.TRAILER)) {
      throw new StreamCorruptedException("It has no trailer");
    }
    file.seek(indexOffsetIn(readTrailer(file)));
    DataInputStream block = buffered(file);
    readMagic(block);
    readBlock(
        block,
        (index, length) -> {
          DataInputStream entries =
              new DataInputStream(new ByteArrayInputStream(index.readNBytes(length)));
          while (entries.available() > 0) {
            long offset = entries.readLong();
            entries.readInt();
            offsets.put(readKey(entries, WritableUtils.readVInt(entries)), offset);
          }
        });
  }

  private static long indexOffsetIn(byte[] trailer) throws IOException {
    CodedInputStream fields = CodedInputStream.newInstance(trailer);
    fields.pushLimit(fields.readRawVarint32());
    for (int tag = fields.readTag(); tag != 0; tag = fields.readTag()) {
      if (WireFormat.getTagFieldNumber(tag) == TrailerProto.LOAD_ON_OPEN_DATA_OFFSET_FIELD_NUMBER) {
        return fields.readUInt64();
      }
      fields.skipField(tag);
    }
    throw new StreamCorruptedException("It has no index");
  }

  int count() {
    return offsets.size();
  }

  /** Passes the records of the one block that may have a key. */
  void forEachNear(String key, FSDataInputStream file, Records action) throws IOException {
    Map.Entry<String, Long> block = offsets.floorEntry(key);
    if (block != null) {
      file.seek(block.getValue());
      DataInputStream input = buffered(file);
      if (!readMagic(input).equals(HFileOutput.DATA_BLOCK)) {
        throw new StreamCorruptedException("Its index leads to no records");
      }
      readBlock(input, (content, length) -> readRecords(content, length, action));
    }
  }

  /** Goes through a whole file, so that a cut shows wherever it is. */
  static void forEach(InputStream file, Records action) throws IOException {
    DataInputStream input = buffered(file);
    for (String magic = readMagic(input);
        !magic.equals(HFileOutput.TRAILER);
        magic = readMagic(input)) {
      boolean hasRecords = magic.equals(HFileOutput.DATA_BLOCK);
      readBlock(input, (block, length) -> readRecords(block, hasRecords ? length : 0, action));
    }
    readTrailer(input);
  }

  /** Closing it leaves the stream open, for the next block. */
  private static DataInputStream buffered(InputStream input) {
    return new DataInputStream(new BufferedInputStream(input, BUFFER_BYTES)) {
      @Override
      public void close() {}
    };
  }

  private static String readMagic(DataInputStream input) throws IOException {
    return new String(readFully(input, MAGIC_BYTES), UTF_8);
  }

  private static byte[] readTrailer(DataInputStream input) throws IOException {
    byte[] fields = readFully(input, HFileOutput.TRAILER_BYTES - MAGIC_BYTES - Integer.BYTES);
    if (input.readInt() != HFileOutput.VERSION) {
      throw new StreamCorruptedException("Its trailer is damaged");
    }
    return fields;
  }

  private static byte[] readFully(DataInputStream input, int length) throws IOException {
    byte[] bytes = new byte[length];
    input.readFully(bytes);
    return bytes;
  }

  private interface Block {
    void read(DataInputStream content, int length) throws IOException;
  }

  /** Reads from the end of a block's magic to the end of the block. */
  private static void readBlock(DataInputStream input, Block action) throws IOException {
    ByteBuffer header = ByteBuffer.wrap(readFully(input, HFileOutput.HEADER_BYTES - MAGIC_BYTES));
    InputStream stored = new LimitInputStream(input, header.getInt());
    try (InputStream gzip = new GZIPInputStream(stored, BUFFER_BYTES)) {
      DataInputStream content = buffered(gzip);
      action.read(content, header.getInt());
      // Gzip's checksum is compared only at the end.
      skipRest(content);
    }
    skipRest(stored);
  }

  private static void readRecords(DataInputStream block, int length, Records action)
      throws IOException {
    for (long left = length; left > 0; ) {
      int keyLength = block.readInt();
      int recordLength = block.readInt();
      String key = readKey(block, keyLength);
      InputStream record = new LimitInputStream(block, recordLength);
      action.accept(key, record, recordLength);
      skipRest(record);
      block.readByte();
      left -= 2L * Integer.BYTES + keyLength + recordLength + Byte.BYTES;
    }
  }

  private static String readKey(DataInputStream input, int fullLength) throws IOException {
    int length = input.readUnsignedShort();
    String key = new String(readFully(input, length), UTF_8);
    input.skipBytes(fullLength - Short.BYTES - length);
    return key;
  }

  private static void skipRest(InputStream input) throws IOException {
    while (input.read() >= 0) {
      long unused = input.skip(BUFFER_BYTES);
    }
  }
}
