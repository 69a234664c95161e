package org.apache.xtable.engine.format.iceberg.read;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.types.Type;
import org.apache.xtable.engine.format.iceberg.manifest.ManifestEntry;
import org.apache.xtable.engine.format.iceberg.metadata.IcebergHolds;
import org.apache.xtable.engine.format.iceberg.metadata.IcebergValues;
import org.apache.xtable.engine.format.iceberg.metadata.NonParquetFile;
import org.apache.xtable.engine.hold.Holds;
import org.apache.xtable.engine.model.ColumnPath;
import org.apache.xtable.engine.model.ColumnStatistics;
import org.apache.xtable.engine.model.DataFile;
import org.apache.xtable.engine.model.DataType;
import org.apache.xtable.engine.model.Field;
import org.apache.xtable.engine.model.FileMetrics;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.model.Partition;
import org.apache.xtable.engine.model.PartitionField;
import org.apache.xtable.engine.model.TableDefinition;
import org.apache.xtable.engine.model.TableSchema;
import org.apache.xtable.engine.model.TextDigest;
import org.apache.xtable.engine.model.Value;
import org.apache.xtable.engine.parquet.DoubtedColumns;
import org.apache.xtable.engine.spi.TableContext;
import org.jspecify.annotations.Nullable;

/** Turns manifest entries into the model's files, under one schema. */
public final class EntryReader {
  private final TableContext table;
  private final TableMetadata metadata;
  private final Schema schema;
  private final List<Column> columns = new ArrayList<>();

  /** The ids of the columns, which are in that order, ascending. */
  private final int[] ids;

  private final boolean hasNestedColumns;
  private final IcebergSchemaReader schemaReader;
  private final Map<Integer, Map<Integer, PartitionField>> fieldsBySpec = new HashMap<>();

  /** Null for a mirror, whose statistics are to be verified and so must not be corrected. */
  private final @Nullable UntrustedStatistics untrusted;

  /** A digest of the names by which an ORC or Avro file without field ids is read. */
  private @Nullable String namesId;

  public EntryReader(TableContext table, TableMetadata metadata, Schema schema) {
    this(table, metadata, schema, true);
  }

  /** Reads a mirror's entries as they are stored: with all statistics and all partition fields. */
  public static EntryReader ofMirror(TableContext table, TableMetadata metadata) {
    return new EntryReader(table, metadata, metadata.schema(), false);
  }

  private EntryReader(TableContext table, TableMetadata metadata, Schema schema, boolean isSource) {
    this.table = table;
    this.metadata = metadata;
    this.schema = schema;
    this.schemaReader = new IcebergSchemaReader(metadata, schema);
    TableSchema model = schemaReader.definition().schema();
    model.scalarFields().forEach((path, field) -> columns.add(new Column(path, field, schema)));
    columns.sort(Comparator.comparingInt(column -> column.id));
    this.ids = columns.stream().mapToInt(column -> column.id).toArray();
    this.hasNestedColumns = columns.stream().anyMatch(column -> !column.path.isTopLevel());
    this.untrusted = isSource ? new UntrustedStatistics(metadata, model) : null;
  }

  public TableDefinition definition() {
    return schemaReader.definition();
  }

  public DataFile read(ManifestEntry file, DeleteIndex deletes, long commitTime) {
    return deletes.applyTo(readWithoutDeletes(file, commitTime), file);
  }

  public DataFile readWithoutDeletes(ManifestEntry file, long commitTime) {
    boolean isCopied = NonParquetFile.isOne(file) && table.spec().sideFiles();
    if (file.format() != FileFormat.PARQUET && !isCopied) {
      throw Holds.NOT_PARQUET
          .held(file.format().name())
          .endedBySideFiles(NonParquetFile.isOne(file));
    }
    if (file.isEncrypted()) {
      throw IcebergHolds.ENCRYPTED.held(file.location());
    }

    Location location = table.storage().locate(file.location());
    long size = file.fileSizeInBytes();
    Partition partition = partition(file);

    if (isCopied) {
      FileMetrics unknown = new FileMetrics(file.recordCount(), Map.of());
      return new DataFile(location, size, commitTime, partition, null, () -> unknown)
          .withOtherRows(Optional.of(readerOf(file)));
    }
    DoubtedColumns doubted = untrusted == null ? DoubtedColumns.NONE : untrusted.of(file);
    if (doubted.isEmpty()) {
      return new DataFile(location, size, commitTime, partition, null, () -> metrics(file));
    }
    return DataFile.describedByFooter(
        location,
        size,
        commitTime,
        () -> partition,
        null,
        () ->
            doubted.settle(
                metrics(file),
                table.footers().of(location, size).metrics(definition().schema()).columns()));
  }

  private NonParquetRows readerOf(ManifestEntry file) {
    String mapping = metadata.properties().get(TableProperties.DEFAULT_NAME_MAPPING);
    if (namesId == null) {
      namesId =
          TextDigest.hexOf(mapping != null ? mapping : new TreeMap<>(schema.idToName()).toString());
    }
    return new NonParquetRows(new NonParquetFile(file, mapping), schema, namesId);
  }

  public Partition partition(ManifestEntry file) {
    Map<Integer, PartitionField> fields =
        fieldsBySpec.computeIfAbsent(
            file.specId(),
            id ->
                untrusted == null
                    ? schemaReader.allFields(metadata.spec(id))
                    : schemaReader.identityFields(metadata.spec(id)));
    List<Optional<Value>> values = new ArrayList<>();
    for (int place : fields.keySet()) {
      Object value = file.partition().get(place, Object.class);
      values.add(Optional.ofNullable(value).map(IcebergValues::toModel));
    }
    return Partition.of(new ArrayList<>(fields.values()), values);
  }

  private FileMetrics metrics(ManifestEntry file) {
    Map<ColumnPath, ColumnStatistics> statistics = new HashMap<>(2 * ids.length);
    Long rows = file.recordCount();
    @Nullable Object[] lower = file.lowerBounds().select(ids);
    @Nullable Object[] upper = file.upperBounds().select(ids);
    @Nullable Object[] nulls = file.nullValueCounts().select(ids);
    @Nullable Object[] nans = file.nanValueCounts().select(ids);
    @Nullable Object[] values = hasNestedColumns ? file.valueCounts().select(ids) : nulls;
    for (int place = 0; place < ids.length; place++) {
      Column column = columns.get(place);
      boolean mayHoldNaN = column.type.isFloatingPoint() && !Objects.equals(nans[place], 0L);
      // Some writers count no nulls for the rows in which an enclosing struct is null.
      boolean countsEveryRow = column.path.isTopLevel() || rows.equals(values[place]);
      statistics.put(
          column.path,
          ColumnStatistics.of(
              column.type,
              column.bound(lower[place]),
              mayHoldNaN ? null : column.bound(upper[place]),
              countsEveryRow ? (Long) nulls[place] : null));
    }
    return new FileMetrics(file.recordCount(), statistics);
  }

  /** A column that can have statistics. Its id and types are looked up once, not for each entry. */
  private static final class Column {
    private final ColumnPath path;
    private final DataType type;
    private final int id;
    private final Type icebergType;

    Column(ColumnPath path, Field field, Schema schema) {
      this.path = path;
      this.type = field.type();
      this.id = field.id().orElseThrow();
      this.icebergType = schema.findType(id);
    }

    @Nullable Value bound(@Nullable Object bytes) {
      return bytes == null ? null : IcebergValues.fromBound(icebergType, (byte[]) bytes);
    }
  }
}
