package org.apache.xtable.engine.format.hudi.target.index;

import static java.util.Objects.requireNonNull;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.util.Map;
import java.util.Optional;
import java.util.function.ObjLongConsumer;
import org.apache.avro.Schema;
import org.apache.avro.io.BinaryEncoder;
import org.apache.avro.io.Decoder;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.EncoderFactory;
import org.apache.hudi.avro.model.HoodieMetadataRecord;
import org.apache.xtable.engine.format.hudi.table.TableLayout;
import org.apache.xtable.engine.model.ColumnStatistics;
import org.apache.xtable.engine.model.DataType;
import org.apache.xtable.engine.model.DataType.Kind;
import org.apache.xtable.engine.model.Value;
import org.jspecify.annotations.Nullable;

/**
 * Encodes the metadata table's Avro records field by field, for speed: a first sync writes
 * millions. Each record's key field is left empty, as the HFile holds the key.
 */
public final class MetadataRecords {
  static final Schema SCHEMA = HoodieMetadataRecord.getClassSchema();
  static final String SCHEMA_TEXT = SCHEMA.toString();

  private static final int PARTITION_LIST = 1;
  private static final int FILE_LIST = 2;
  private static final int COLUMN_STATISTICS = 3;
  private static final int ABSENT = 0;
  private static final int PRESENT = 1;
  private static final int DECIMAL_PRECISION = 30;
  static final int DECIMAL_SCALE = 15;
  private static final Schema STATISTICS =
      SCHEMA.getField("ColumnStatsMetadata").schema().getTypes().get(PRESENT);
  private static final Map<Kind, Integer> WRAPPERS =
      Map.of(
          Kind.BOOLEAN, wrapper("Boolean"),
          Kind.INT, wrapper("Int"),
          Kind.LONG, wrapper("Long"),
          Kind.FLOAT, wrapper("Float"),
          Kind.DOUBLE, wrapper("Double"),
          Kind.STRING, wrapper("String"),
          Kind.DATE, wrapper("Date"),
          Kind.DECIMAL, wrapper("Decimal"),
          Kind.TIMESTAMP, wrapper("Long"),
          Kind.TIMESTAMP_NTZ, wrapper("Long"));

  private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
  private final BinaryEncoder encoder = EncoderFactory.get().binaryEncoder(bytes, null);

  private static int wrapper(String type) {
    Schema bound = STATISTICS.getField("minValue").schema();
    return bound.getIndexNamed("org.apache.hudi.avro.model." + type + "Wrapper");
  }

  /** Returns what has been encoded since the last call. */
  private byte[] take() throws IOException {
    encoder.flush();
    byte[] encoded = bytes.toByteArray();
    bytes.reset();
    return encoded;
  }

  /** A listing is this, then each {@link #listedFile}, and then {@link #listingEnd}. */
  byte[] listingStart(String key, long files) throws IOException {
    encoder.writeString("");
    encoder.writeInt(key.equals(TableLayout.PARTITIONS_KEY) ? PARTITION_LIST : FILE_LIST);
    encoder.writeIndex(PRESENT);
    encoder.writeMapStart();
    encoder.setItemCount(files);
    return take();
  }

  byte[] listedFile(String name, long size) {
    try {
      encoder.writeString(name);
      encoder.writeLong(size);
      encoder.writeBoolean(false); // isDeleted
      return take();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  byte[] listingEnd() throws IOException {
    encoder.writeMapEnd();
    writeAbsent(4); // bloom filter, column statistics, record index, secondary index
    return take();
  }

  /** Streams a listing's names and sizes. */
  static void readListing(Decoder decoder, ObjLongConsumer<String> action) throws IOException {
    decoder.skipString();
    decoder.readInt();
    decoder.readIndex();
    for (long left = decoder.readMapStart(); left > 0; left = decoder.mapNext()) {
      for (long i = 0; i < left; i++) {
        action.accept(decoder.readString(), decoder.readLong());
        decoder.readBoolean();
      }
    }
  }

  /** Joins a file's and a column's name to a range from {@link #range} or {@link #unknownRange}. */
  byte[] statistics(byte[] fileName, byte[] column, byte[] range) throws IOException {
    encoder.writeString("");
    encoder.writeInt(COLUMN_STATISTICS);
    writeAbsent(2); // listing, bloom filter
    encoder.writeIndex(PRESENT);
    encoder.writeIndex(PRESENT);
    // Avro writes a string as it writes its bytes.
    encoder.writeBytes(fileName);
    encoder.writeIndex(PRESENT);
    encoder.writeBytes(column);
    encoder.writeFixed(range);
    writePresent(0); // totalSize
    writePresent(0); // totalUncompressedSize
    encoder.writeBoolean(false); // isDeleted
    encoder.writeBoolean(false); // isTightBound
    writeAbsent(3); // valueType, then the record's record index and secondary index
    return take();
  }

  /** The file that a record from {@link #statistics} is about. */
  static String fileNameIn(byte[] record) throws IOException {
    Decoder decoder = DecoderFactory.get().binaryDecoder(record, null);
    decoder.skipString();
    decoder.readInt();
    for (int union = 0; union < 4; union++) {
      decoder.readIndex();
    }
    return decoder.readString();
  }

  /** A column's bounds and counts in one file. Empty unless both bounds can be given. */
  public Optional<byte[]> range(DataType type, ColumnStatistics statistics, long rows) {
    boolean allNull = statistics.nullCount().equals(Optional.of(rows));
    Value lower = statistics.lower().filter(bound -> fits(type, bound)).orElse(null);
    Value upper = statistics.upper().filter(bound -> fits(type, bound)).orElse(null);
    if (!WRAPPERS.containsKey(type.kind()) || (!allNull && (lower == null || upper == null))) {
      return Optional.empty();
    }
    try {
      writeBound(type, allNull ? null : lower);
      writeBound(type, allNull ? null : upper);
      // Readers take the row count from any column, and compare a null count only with it and with
      // 0. So an unknown null count is written as one null in at least two rows.
      long values = Math.max(rows, 2);
      writePresent(values);
      writePresent(allNull ? values : statistics.nullCount().orElse(1L));
      return Optional.of(take());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /**
   * Hudi takes absent bounds for a column of nulls, and skips the file. One bound without the other
   * is the only way to say "unknown": readers then answer the query without skipping.
   */
  byte[] unknownRange() throws IOException {
    writeBound(DataType.of(Kind.BOOLEAN), Value.ofBoolean(false));
    writeAbsent(1);
    writePresent(2);
    writePresent(1);
    return take();
  }

  private static boolean fits(DataType type, Value bound) {
    if (type.kind() != Kind.DECIMAL) {
      return true;
    }
    BigDecimal decimal = bound.asDecimal().stripTrailingZeros();
    return decimal.scale() <= DECIMAL_SCALE
        && decimal.precision() - decimal.scale() <= DECIMAL_PRECISION - DECIMAL_SCALE;
  }

  private void writeBound(DataType type, @Nullable Value bound) throws IOException {
    if (bound == null) {
      writeAbsent(1);
      return;
    }
    encoder.writeIndex(requireNonNull(WRAPPERS.get(type.kind())));
    switch (type.kind()) {
      case BOOLEAN:
        encoder.writeBoolean(bound.asBoolean());
        break;
      case FLOAT:
        encoder.writeFloat((float) bound.asDouble());
        break;
      case DOUBLE:
        encoder.writeDouble(bound.asDouble());
        break;
      case STRING:
        encoder.writeString(bound.asString());
        break;
      case DECIMAL:
        encoder.writeBytes(bound.asDecimal().setScale(DECIMAL_SCALE).unscaledValue().toByteArray());
        break;
      default:
        // Avro writes an int as it writes a long.
        encoder.writeLong(bound.asLong());
    }
  }

  private void writePresent(long value) throws IOException {
    encoder.writeIndex(PRESENT);
    encoder.writeLong(value);
  }

  private void writeAbsent(int fields) throws IOException {
    for (int i = 0; i < fields; i++) {
      encoder.writeIndex(ABSENT);
    }
  }
}
