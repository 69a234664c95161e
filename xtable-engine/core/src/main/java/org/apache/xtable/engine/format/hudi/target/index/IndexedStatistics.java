package org.apache.xtable.engine.format.hudi.target.index;

import static java.util.Objects.requireNonNull;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericRecord;
import org.apache.xtable.engine.format.hudi.target.state.MirrorCommit;
import org.apache.xtable.engine.format.hudi.target.state.MirrorConfig;
import org.apache.xtable.engine.format.hudi.target.state.MirrorFolder;
import org.apache.xtable.engine.model.ColumnPath;
import org.apache.xtable.engine.model.ColumnStatistics;
import org.apache.xtable.engine.model.DataType;
import org.apache.xtable.engine.model.DataType.Kind;
import org.apache.xtable.engine.model.Field;
import org.apache.xtable.engine.model.FileMetrics;
import org.apache.xtable.engine.model.TableSchema;
import org.apache.xtable.engine.model.Value;
import org.jspecify.annotations.Nullable;

/** Reads some files' statistics from a mirror's metadata table, as Hudi's readers take them. */
public final class IndexedStatistics {
  /** A record states at least this many values, even for a file with fewer rows. */
  private static final long LEAST_VALUE_COUNT = 2;

  private static final int COLUMN_ID_LENGTH = StatisticsRecords.columnId("").length();

  private final MirrorConfig config;
  private final List<Field> indexedColumns = new ArrayList<>();
  private final Map<String, Map<String, GenericRecord>> recordsByFileKey = new HashMap<>();

  public IndexedStatistics(
      MirrorFolder folder, MirrorCommit head, TableSchema schema, Set<String> paths) {
    this.config = head.config();
    for (Field field : schema.fields()) {
      if (head.compaction().statistics().indexed().contains(field.name())
          && !config.partitionColumns().contains(field.name())) {
        indexedColumns.add(field);
      }
    }
    paths.forEach(
        path -> recordsByFileKey.put(StatisticsRecords.fileKey(path, config), new HashMap<>()));
    GenericDatumReader<GenericRecord> reader = new GenericDatumReader<>(MetadataRecords.SCHEMA);
    Predicate<String> isWanted =
        key -> recordsByFileKey.containsKey(key.substring(COLUMN_ID_LENGTH));
    new MetadataTable(folder, head)
        .readStatistics(file -> file.forEach(isWanted, in -> reader.read(null, in), this::keep));
  }

  private void keep(String key, GenericRecord record) {
    requireNonNull(recordsByFileKey.get(key.substring(COLUMN_ID_LENGTH)))
        .put(key.substring(0, COLUMN_ID_LENGTH), (GenericRecord) record.get("ColumnStatsMetadata"));
  }

  /** Where the records give no row count, the file's own counts, as it does for Hudi. */
  public FileMetrics of(String path, LongSupplier rowsInFile) {
    Map<String, GenericRecord> records =
        requireNonNull(recordsByFileKey.get(StatisticsRecords.fileKey(path, config)));
    long statedRows =
        records.values().stream().mapToLong(record -> count(record, "valueCount")).max().orElse(0);
    long rows = statedRows > LEAST_VALUE_COUNT ? statedRows : rowsInFile.getAsLong();
    Map<ColumnPath, ColumnStatistics> columns = new HashMap<>();
    if (!records.isEmpty()) {
      for (Field field : indexedColumns) {
        GenericRecord record = records.get(StatisticsRecords.columnId(field.name()));
        columns.put(ColumnPath.of(field.name()), statistics(field.type(), record, rows));
      }
    }
    return new FileMetrics(rows, columns);
  }

  /** To Hudi, no record or no bounds mean a column of nulls, and a single bound means "unknown". */
  private static ColumnStatistics statistics(
      DataType type, @Nullable GenericRecord record, long rows) {
    if (record == null || (record.get("minValue") == null && record.get("maxValue") == null)) {
      return ColumnStatistics.of(type, null, null, rows);
    }
    if (record.get("minValue") == null || record.get("maxValue") == null) {
      return ColumnStatistics.of(type, null, null, null);
    }
    // A stored null count is reliable only where it says that no row is null, or that all are.
    long nulls = count(record, "nullCount");
    Long noNulls = nulls == 0 ? Long.valueOf(0) : null;
    Long nullCount = nulls == count(record, "valueCount") ? Long.valueOf(rows) : noNulls;
    return ColumnStatistics.of(
        type, bound(type, record, "minValue"), bound(type, record, "maxValue"), nullCount);
  }

  private static long count(GenericRecord record, String field) {
    return (Long) record.get(field);
  }

  private static Value bound(DataType type, GenericRecord record, String field) {
    Object value = ((GenericRecord) record.get(field)).get(0);
    if (type.kind() == Kind.DECIMAL) {
      ByteBuffer buffer = ((ByteBuffer) value).duplicate();
      byte[] unscaled = new byte[buffer.remaining()];
      buffer.get(unscaled);
      return Value.ofDecimal(
          new BigDecimal(new BigInteger(unscaled), MetadataRecords.DECIMAL_SCALE));
    }
    if (type.kind() == Kind.STRING) {
      return Value.ofString(value.toString());
    }
    if (type.kind() == Kind.BOOLEAN) {
      return Value.ofBoolean((Boolean) value);
    }
    Number number = (Number) value;
    return type.isFloatingPoint()
        ? Value.ofDouble(number.doubleValue())
        : Value.ofLong(number.longValue());
  }
}
