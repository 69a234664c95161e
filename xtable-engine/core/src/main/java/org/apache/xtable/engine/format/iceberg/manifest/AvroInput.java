package org.apache.xtable.engine.format.iceberg.manifest;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Map;
import java.util.zip.DataFormatException;
import java.util.zip.Inflater;
import org.apache.avro.file.DataFileConstants;
import org.apache.avro.file.DataFileStream;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;
import org.apache.iceberg.util.ByteBuffers;
import org.jspecify.annotations.Nullable;

/**
 * The records of an Avro file, one after another. Unlike Avro's reader, it leaves the schema as
 * text, and fails on a file that ends inside a block.
 */
final class AvroInput {
  private final InputStream input;
  private final BinaryDecoder framing;
  private final byte[] marker;
  private String schema = "";
  private String codec = DataFileConstants.NULL_CODEC;
  private Block block = new Block(new byte[0], 0);
  private long leftInBlock;

  /** Uncompressed records. */
  static final class Block {
    final BinaryDecoder decoder;
    private final byte[] bytes;
    private final int length;

    Block(byte[] bytes, int length) {
      this.bytes = bytes;
      this.length = length;
      this.decoder = DecoderFactory.get().binaryDecoder(bytes, 0, length, null);
    }

    int position() throws IOException {
      return length - decoder.inputStream().available();
    }

    byte[] bytesSince(int start) throws IOException {
      return Arrays.copyOfRange(bytes, start, position());
    }

    /** Skips first, so that a damaged length fails before it is allocated. */
    byte[] readBytes() throws IOException {
      int size = decoder.readInt();
      int start = position();
      decoder.skipFixed(size);
      return Arrays.copyOfRange(bytes, start, start + size);
    }
  }

  AvroInput(InputStream file) throws IOException {
    this.input = new BufferedInputStream(file);
    this.framing = DecoderFactory.get().directBinaryDecoder(input, null);
    if (!Arrays.equals(take(DataFileConstants.MAGIC.length), DataFileConstants.MAGIC)) {
      throw new IOException("it is not an Avro file");
    }
    for (long keys = framing.readMapStart(); keys > 0; keys = framing.mapNext()) {
      for (long i = 0; i < keys; i++) {
        String key = new String(take(framing.readLong()), UTF_8);
        byte[] value = take(framing.readLong());
        if (key.equals(DataFileConstants.SCHEMA)) {
          schema = new String(value, UTF_8);
        } else if (key.equals(DataFileConstants.CODEC)) {
          codec = new String(value, UTF_8);
        }
      }
    }
    this.marker = take(DataFileConstants.SYNC_SIZE);
  }

  String schema() {
    return schema;
  }

  /** The block from which to decode one more record, or null at the end of the file. */
  @Nullable Block next() throws IOException {
    while (leftInBlock == 0) {
      if (!block.decoder.isEnd()) {
        throw new IOException("a block has more bytes than its records");
      }
      input.mark(1);
      if (input.read() < 0) {
        return null;
      }
      input.reset();
      leftInBlock = framing.readLong();
      byte[] stored = take(framing.readLong());
      if (leftInBlock < 0 || !Arrays.equals(take(marker.length), marker)) {
        throw new IOException("a block does not end where it should");
      }
      block = codec.equals(DataFileConstants.DEFLATE_CODEC) ? inflate(stored) : expand(stored);
    }
    leftInBlock--;
    return block;
  }

  private byte[] take(long count) throws IOException {
    byte[] bytes = input.readNBytes(Math.toIntExact(count));
    if (bytes.length < count) {
      throw new EOFException("it is cut short");
    }
    return bytes;
  }

  private static Block inflate(byte[] stored) throws IOException {
    Inflater inflater = new Inflater(true);
    try {
      inflater.setInput(stored);
      byte[] bytes = new byte[Math.addExact(Math.multiplyExact(stored.length, 4), 64)];
      int length = 0;
      while (!inflater.finished()) {
        if (length == bytes.length) {
          bytes = Arrays.copyOf(bytes, Math.multiplyExact(length, 2));
        }
        int more = inflater.inflate(bytes, length, bytes.length - length);
        if (more == 0) {
          // Some writers end a block without the mark of its end. Its records then have to tell.
          break;
        }
        length += more;
      }
      return new Block(bytes, length);
    } catch (DataFormatException e) {
      throw new IOException(e);
    } finally {
      inflater.end();
    }
  }

  /** Avro hands out its other codecs only to its own reader, which gets a file of one block. */
  private Block expand(byte[] stored) throws IOException {
    if (codec.equals(DataFileConstants.NULL_CODEC)) {
      return new Block(stored, stored.length);
    }
    ByteArrayOutputStream file = new ByteArrayOutputStream();
    new AvroOutput(file, "\"null\"", codec, Map.of()).writeBlock(1, stored, stored.length);
    try (DataFileStream<Object> reader =
        new DataFileStream<>(
            new ByteArrayInputStream(file.toByteArray()), new GenericDatumReader<>())) {
      ByteBuffer expanded = reader.nextBlock();
      return new Block(ByteBuffers.toByteArray(expanded), expanded.remaining());
    }
  }
}
