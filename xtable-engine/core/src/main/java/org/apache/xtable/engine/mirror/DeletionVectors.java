package org.apache.xtable.engine.mirror;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.zip.CRC32;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.storage.Storage;
import org.apache.xtable.engine.storage.io.MalformedException;
import org.roaringbitmap.RoaringBitmap;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

/**
 * The bytes of a deletion vector, which Delta and Iceberg share: a magic number and a 64-bit
 * Roaring bitmap, framed in a file by their length and checksum.
 */
public final class DeletionVectors {
  /** The length before the vector and the checksum after it. */
  public static final int FRAME_BYTES = 2 * Integer.BYTES;

  private static final int PORTABLE_MAGIC = 1681511377;
  private static final int EARLY_DELTA_MAGIC = 1681511376;

  private DeletionVectors() {}

  /** A vector with no frame. */
  public static byte[] toBytes(Roaring64NavigableMap positions) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (DataOutputStream output = new DataOutputStream(bytes)) {
      output.writeInt(Integer.reverseBytes(PORTABLE_MAGIC));
      positions.runOptimize();
      positions.serializePortable(output);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }

  public static byte[] toFramedBytes(Roaring64NavigableMap positions) {
    byte[] vector = toBytes(positions);
    return ByteBuffer.allocate(vector.length + FRAME_BYTES)
        .putInt(vector.length)
        .put(vector)
        .putInt(checksum(vector))
        .array();
  }

  /**
   * Reads a framed vector from a file.
   *
   * @param length includes the frame
   */
  public static Roaring64NavigableMap read(
      Storage storage, Location file, long offset, int length) {
    if (length < FRAME_BYTES || offset < 0) {
      throw new MalformedException(
          file, "no deletion vector has " + length + " bytes at byte " + offset, null);
    }
    ByteBuffer framed = ByteBuffer.wrap(storage.readRange(file, offset, length));
    byte[] vector = new byte[length - FRAME_BYTES];
    int statedLength = framed.getInt();
    framed.get(vector);
    if (statedLength != vector.length || framed.getInt() != checksum(vector)) {
      throw new MalformedException(
          file, "the deletion vector at byte " + offset + " is damaged", null);
    }
    return MalformedException.within(file, () -> fromBytes(vector));
  }

  /** Reads a vector that has no frame. */
  public static Roaring64NavigableMap fromBytes(byte[] vector) {
    return MalformedException.parsing(null, () -> deserialize(vector));
  }

  private static Roaring64NavigableMap deserialize(byte[] vector) throws IOException {
    Roaring64NavigableMap positions = new Roaring64NavigableMap();
    DataInputStream input = new DataInputStream(new ByteArrayInputStream(vector));
    int magic = Integer.reverseBytes(input.readInt());
    if (magic == PORTABLE_MAGIC) {
      positions.deserializePortable(input);
    } else if (magic == EARLY_DELTA_MAGIC) {
      readEarlyDelta(input, positions);
    } else {
      throw new IOException("A deletion vector starts with the unknown magic number " + magic);
    }
    return positions;
  }

  private static void readEarlyDelta(DataInputStream input, Roaring64NavigableMap positions)
      throws IOException {
    int bitmaps = Integer.reverseBytes(input.readInt());
    for (long high = 0; high < bitmaps; high++) {
      RoaringBitmap bitmap = new RoaringBitmap();
      bitmap.deserialize(ByteBuffer.wrap(input.readNBytes(Integer.reverseBytes(input.readInt()))));
      for (int low : bitmap) {
        positions.addLong((high << Integer.SIZE) | Integer.toUnsignedLong(low));
      }
    }
  }

  private static int checksum(byte[] vector) {
    CRC32 checksum = new CRC32();
    checksum.update(vector);
    return (int) checksum.getValue();
  }
}
