package org.apache.xtable.engine.format.paimon.table;

import com.google.auto.value.AutoValue;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.zip.CRC32;
import org.apache.avro.generic.GenericRecord;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.xtable.engine.mirror.DeletionVectors;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.storage.Storage;
import org.apache.xtable.engine.storage.io.MalformedException;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

/** Where in an index file the deleted positions of one data file lie. */
@AutoValue
public abstract class Vector {
  private static final int MAGIC_OF_32_BITS = 1581511376;

  /** Those that a record of an index manifest lists. */
  static List<Vector> allIn(GenericRecord index) {
    String type = AvroRecords.text(index, "_INDEX_TYPE");
    // A hash index only tells writers the bucket of each key.
    if (type.equals("HASH")) {
      return List.of();
    }
    if (!type.equals("DELETION_VECTORS") || AvroRecords.number(index, "_KIND") != 0) {
      throw PaimonHolds.UNKNOWN_FEATURE.held("an index of type " + type);
    }
    Bucket bucket = Bucket.of(index);
    String indexName = AvroRecords.text(index, "_FILE_NAME");
    List<Vector> vectors = new ArrayList<>();
    Optional<?> ranges = AvroRecords.optional(index, "_DELETIONS_VECTORS_RANGES", Object.class);
    for (Object item : ranges.map(list -> (List<?>) list).orElse(List.of())) {
      GenericRecord range = (GenericRecord) item;
      Optional<Long> cardinality = AvroRecords.optional(range, "_CARDINALITY", Long.class);
      if (!cardinality.equals(Optional.of(0L))) {
        vectors.add(
            new AutoValue_Vector(
                bucket,
                AvroRecords.text(range, "f0"),
                indexName,
                AvroRecords.optionalText(index, "_EXTERNAL_PATH"),
                AvroRecords.number(range, "f1"),
                cardinality));
      }
    }
    return vectors;
  }

  /** Reads a vector of either width, which its length precedes and its checksum follows. */
  public static Roaring64NavigableMap read(Storage storage, Location file, long offset) {
    try (FSDataInputStream input = storage.open(file)) {
      input.seek(offset);
      byte[] bytes = input.readNBytes(Math.max(0, input.readInt()));
      CRC32 checksum = new CRC32();
      checksum.update(bytes);
      if (input.readInt() != (int) checksum.getValue()) {
        throw new MalformedException(
            file, "the deletion vector at byte " + offset + " is damaged", null);
      }
      return MalformedException.parsing(file, () -> positionsIn(bytes));
    } catch (IOException e) {
      throw MalformedException.reading(file, e);
    }
  }

  private static Roaring64NavigableMap positionsIn(byte[] bytes) throws IOException {
    ByteBuffer buffer = ByteBuffer.wrap(bytes);
    if (buffer.getInt() != MAGIC_OF_32_BITS) {
      return DeletionVectors.fromBytes(bytes);
    }
    RoaringBitmap narrow = new RoaringBitmap();
    narrow.deserialize(buffer);
    Roaring64NavigableMap positions = new Roaring64NavigableMap();
    for (int position : narrow) {
      positions.addInt(position);
    }
    return positions;
  }

  public abstract Bucket bucket();

  abstract String dataFileName();

  public abstract String indexName();

  abstract Optional<String> externalPath();

  public abstract long offset();

  /** Empty if an old writer left it out. */
  public abstract Optional<Long> cardinality();

  List<Object> fileKey() {
    return List.of(bucket(), dataFileName());
  }

  /**
   * Whether a later snapshot's vector for the same file deletes the same rows. A file's vector only
   * grows, and Paimon writes all vectors of an index file again when one of them does.
   */
  public boolean isSameAs(@Nullable Vector later) {
    return later != null
        && (equals(later)
            || (cardinality().isPresent() && cardinality().equals(later.cardinality())));
  }
}
