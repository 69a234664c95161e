package org.apache.xtable.engine.format.hudi.target.index;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongSupplier;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.io.DecoderFactory;
import org.apache.hudi.io.hfile.KeyValue;
import org.apache.xtable.engine.format.hudi.table.TableLayout;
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

/** What Hudi's readers conclude about some files from a mirror's {@code column_stats}. */
public final class IndexedStatistics {
  /** The fewest values that a record states, whatever the file holds. */
  private static final long LEAST_VALUE_COUNT = 2;

  private final GenericDatumReader<GenericRecord> reader =
      new GenericDatumReader<>(MetadataRecords.SCHEMA);
  private final MirrorConfig config;
  private final Map<ColumnPath, Field> indexedColumns = new HashMap<>();
  private final Map<String, Map<String, GenericRecord>> recordsByFileKey = new HashMap<>();

  public IndexedStatistics(
      MirrorFolder folder, MirrorCommit head, TableSchema schema, Set<String> paths) {
    this.config = head.config();
    for (Field field : schema.fields()) {
      if (head.compaction().statistics().indexed().contains(field.name())
          && !config.partitionColumns().contains(field.name())) {
        indexedColumns.put(ColumnPath.of(field.name()), field);
      }
    }
    paths.forEach(
        path -> recordsByFileKey.put(StatisticsRecords.fileKey(path, config), new HashMap<>()));
    new MetadataTable(config)
        .read(
            TableLayout.STATISTICS, folder, head, folder.retainedCommits(head), this::keepIfWanted);
  }

  private void keepIfWanted(KeyValue entry) throws IOException {
    String key = entry.getKey().getContentInString();
    int columnIdLength = StatisticsRecords.columnId("").length();
    Map<String, GenericRecord> records = recordsByFileKey.get(key.substring(columnIdLength));
    if (records != null) {
      GenericRecord record =
          reader.read(
              null,
              DecoderFactory.get()
                  .binaryDecoder(
                      entry.getBytes(), entry.getValueOffset(), entry.getValueLength(), null));
      records.put(
          key.substring(0, columnIdLength), (GenericRecord) record.get("ColumnStatsMetadata"));
    }
  }

  /** Where the records give no row count, Hudi takes the file's own. */
  public FileMetrics of(String path, LongSupplier rowsInFile) {
    Map<String, GenericRecord> records =
        requireNonNull(recordsByFileKey.get(StatisticsRecords.fileKey(path, config)));
    long statedRows =
        records.values().stream().mapToLong(record -> count(record, "valueCount")).max().orElse(0);
    long rows = statedRows > LEAST_VALUE_COUNT ? statedRows : rowsInFile.getAsLong();
    Map<ColumnPath, ColumnStatistics> columns = new HashMap<>();
    if (!records.isEmpty()) {
      indexedColumns.forEach(
          (column, field) ->
              columns.put(
                  column,
                  statistics(
                      field.type(), records.get(StatisticsRecords.columnId(field.name())), rows)));
    }
    return new FileMetrics(rows, columns);
  }

  /** No record or no bounds stand for a column of nulls, and one bound alone for "unknown". */
  private static ColumnStatistics statistics(
      DataType type, @Nullable GenericRecord record, long rows) {
    if (record == null || (record.get("minValue") == null && record.get("maxValue") == null)) {
      return ColumnStatistics.of(type, null, null, rows);
    }
    if (record.get("minValue") == null || record.get("maxValue") == null) {
      return ColumnStatistics.of(type, null, null, null);
    }
    // Readers only ask whether no row is null, or all are.
    long nulls = count(record, "nullCount");
    Optional<Long> nullCount =
        nulls == count(record, "valueCount")
            ? Optional.of(rows)
            : Optional.of(nulls).filter(count -> count == 0);
    return ColumnStatistics.of(
        type,
        bound(type, (GenericRecord) record.get("minValue")),
        bound(type, (GenericRecord) record.get("maxValue")),
        nullCount.orElse(null));
  }

  private static long count(GenericRecord record, String field) {
    return (Long) record.get(field);
  }

  private static Value bound(DataType type, GenericRecord wrapper) {
    if (type.kind() == Kind.DECIMAL) {
      ByteBuffer buffer = ((ByteBuffer) wrapper.get(0)).duplicate();
      byte[] unscaled = new byte[buffer.remaining()];
      buffer.get(unscaled);
      return Value.ofDecimal(
          new BigDecimal(new BigInteger(unscaled), MetadataRecords.DECIMAL_SCALE));
    }
    if (type.kind() == Kind.STRING) {
      return Value.ofString(wrapper.get(0).toString());
    }
    if (type.kind() == Kind.BOOLEAN) {
      return Value.ofBoolean((Boolean) wrapper.get(0));
    }
    Number number = (Number) wrapper.get(0);
    return type.isFloatingPoint()
        ? Value.ofDouble(number.doubleValue())
        : Value.ofLong(number.longValue());
  }
}
