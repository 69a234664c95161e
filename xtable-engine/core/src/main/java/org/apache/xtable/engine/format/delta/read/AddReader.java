package org.apache.xtable.engine.format.delta.read;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.DateTimeException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Supplier;
import org.apache.xtable.engine.format.delta.log.DeltaFeatures;
import org.apache.xtable.engine.format.delta.log.DeltaHolds;
import org.apache.xtable.engine.format.delta.log.DeltaLog;
import org.apache.xtable.engine.format.delta.log.DeltaSnapshot;
import org.apache.xtable.engine.format.delta.log.PartitionValues;
import org.apache.xtable.engine.format.delta.log.VectorFiles;
import org.apache.xtable.engine.model.ColumnPath;
import org.apache.xtable.engine.model.ColumnStatistics;
import org.apache.xtable.engine.model.DataFile;
import org.apache.xtable.engine.model.DataType;
import org.apache.xtable.engine.model.FileMetrics;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.model.Partition;
import org.apache.xtable.engine.model.PartitionField;
import org.apache.xtable.engine.model.RowDeletes;
import org.apache.xtable.engine.model.TableDefinition;
import org.apache.xtable.engine.model.Value;
import org.apache.xtable.engine.parquet.DoubtedColumns;
import org.apache.xtable.engine.spi.Json;
import org.apache.xtable.engine.spi.TableContext;
import org.jspecify.annotations.Nullable;

/** Turns the add actions of one table definition into the model's files. */
public final class AddReader {
  private final TableContext table;
  private final DeltaLog log;
  private final JsonNode metadata;
  private final JsonNode protocol;
  private final TableDefinition definition;
  private final StatisticsReader statistics;

  /** Null for a mirror, whose statistics are wanted as they stand. */
  private final @Nullable UntrustedStatistics doubts;

  public AddReader(TableContext table, DeltaLog log, DeltaSnapshot snapshot) {
    this(table, log, snapshot, true);
  }

  /** Reads statistics as the format's readers do, right or wrong. */
  public static AddReader ofMirror(TableContext table, DeltaLog log, DeltaSnapshot snapshot) {
    return new AddReader(table, log, snapshot, false);
  }

  private AddReader(TableContext table, DeltaLog log, DeltaSnapshot snapshot, boolean isSource) {
    DeltaFeatures.requireKnown(snapshot);
    this.table = table;
    this.log = log;
    this.metadata = snapshot.metadata();
    this.protocol = snapshot.protocol();
    this.definition = DeltaSchemaReader.read(snapshot);
    this.statistics = new StatisticsReader(definition.schema(), snapshot, isSource);
    this.doubts = isSource ? new UntrustedStatistics(definition) : null;
  }

  public boolean fits(DeltaSnapshot other) {
    return metadata.equals(other.metadata()) && protocol.equals(other.protocol());
  }

  public TableDefinition definition() {
    return definition;
  }

  public DataFile read(JsonNode add) {
    Location location = log.locate(add);
    long size = Json.required(add, "size").asLong();
    JsonNode vector = add.path("deletionVector");
    RowDeletes deletes =
        vector.path("cardinality").asLong() == 0
            ? null
            : new RowDeletes(
                VectorFiles.uniqueId(vector),
                () -> VectorFiles.read(table.storage(), table.basePath(), vector));
    long time = add.path("modificationTime").asLong();
    Partition partition = partition(add);
    String stated = add.path("stats").asText("");
    OptionalLong rows = StatisticsReader.rowCount(stated);
    DoubtedColumns doubted =
        doubts == null
            ? DoubtedColumns.NONE
            : doubts.of(rows.orElse(0), add.hasNonNull("deletionVector"));
    boolean asksFooter = !doubted.isEmpty() && table.spec().hasMirrorWithBounds();
    Supplier<FileMetrics> inFooter =
        () -> table.footers().of(location, size).metrics(definition.schema());
    Supplier<FileMetrics> metrics =
        () ->
            withoutPartitionColumns(
                statistics
                    .read(stated)
                    .map(
                        claimed ->
                            doubted.settle(
                                claimed, asksFooter ? inFooter.get().columns() : Map.of()))
                    .orElseGet(inFooter));
    return rows.isEmpty() || asksFooter
        ? DataFile.describedByFooter(location, size, time, () -> partition, deletes, metrics)
        : new DataFile(location, size, time, partition, deletes, metrics);
  }

  /** Readers take these columns from the log, whatever a file holds under their names. */
  private FileMetrics withoutPartitionColumns(FileMetrics metrics) {
    if (definition.partitioning().stream()
        .noneMatch(field -> metrics.columns().containsKey(field.column()))) {
      return metrics;
    }
    Map<ColumnPath, ColumnStatistics> columns = new HashMap<>(metrics.columns());
    definition.partitioning().forEach(field -> columns.remove(field.column()));
    return new FileMetrics(metrics.recordCount(), columns);
  }

  /** A remove action may have no values, or those of an earlier definition. */
  public Partition partitionOfRemoved(JsonNode remove) {
    boolean hasAll =
        definition.partitioning().stream()
            .allMatch(field -> remove.path("partitionValues").has(key(field)));
    return hasAll ? partition(remove) : Partition.NONE;
  }

  private Partition partition(JsonNode action) {
    List<Optional<Value>> values = new ArrayList<>();
    for (PartitionField field : definition.partitioning()) {
      JsonNode stated = action.path("partitionValues").path(key(field));
      String text = stated.asText("");
      DataType type = definition.schema().field(field.column()).type();
      try {
        values.add(
            stated.isNull() || stated.isMissingNode()
                ? Optional.empty()
                : PartitionValues.parse(type, text, table.partitionZone()));
      } catch (IllegalArgumentException | ArithmeticException | DateTimeException e) {
        throw DeltaHolds.INVALID_PARTITION_VALUE.held(text, field.column(), type);
      }
    }
    return new Partition(definition.partitioning(), values);
  }

  private String key(PartitionField field) {
    return definition.schema().field(field.column()).storedNames().get(0);
  }
}
