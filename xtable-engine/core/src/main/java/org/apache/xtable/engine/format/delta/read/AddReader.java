package org.apache.xtable.engine.format.delta.read;

import java.time.DateTimeException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.apache.xtable.engine.convert.CharPadding;
import org.apache.xtable.engine.format.delta.log.DeltaFeatures;
import org.apache.xtable.engine.format.delta.log.DeltaHolds;
import org.apache.xtable.engine.format.delta.log.DeltaLog;
import org.apache.xtable.engine.format.delta.log.DeltaSnapshot;
import org.apache.xtable.engine.format.delta.log.PartitionValues;
import org.apache.xtable.engine.format.delta.log.VectorFiles;
import org.apache.xtable.engine.format.delta.log.action.AddFile;
import org.apache.xtable.engine.format.delta.log.action.FileAction;
import org.apache.xtable.engine.format.delta.log.action.RemoveFile;
import org.apache.xtable.engine.format.delta.log.action.VectorDescriptor;
import org.apache.xtable.engine.model.ColumnPath;
import org.apache.xtable.engine.model.ColumnStatistics;
import org.apache.xtable.engine.model.DataFile;
import org.apache.xtable.engine.model.DataType;
import org.apache.xtable.engine.model.Field;
import org.apache.xtable.engine.model.FileMetrics;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.model.Partition;
import org.apache.xtable.engine.model.PartitionField;
import org.apache.xtable.engine.model.RowDeletes;
import org.apache.xtable.engine.model.TableDefinition;
import org.apache.xtable.engine.model.Value;
import org.apache.xtable.engine.parquet.DoubtedColumns;
import org.apache.xtable.engine.spi.TableContext;
import org.jspecify.annotations.Nullable;

/** Turns the add actions of one table definition into the model's files. */
public final class AddReader {
  private final TableContext table;
  private final DeltaLog log;
  private final DeltaSnapshot snapshot;
  private final TableDefinition definition;
  private final StatisticsReader statistics;

  /** Null for a mirror. */
  private final @Nullable UntrustedStatistics untrusted;

  /** A mirror is read with its statistics as they stand, so that a check can find wrong ones. */
  public AddReader(TableContext table, DeltaLog log, DeltaSnapshot snapshot, boolean isSource) {
    DeltaFeatures.requireKnown(snapshot.protocol());
    this.table = table;
    this.log = log;
    this.snapshot = snapshot;
    this.definition = DeltaSchemaReader.read(snapshot);
    this.statistics =
        new StatisticsReader(
            definition.schema(),
            snapshot,
            isSource,
            !isSource || table.spec().hasMirrorWithBounds());
    this.untrusted = isSource ? new UntrustedStatistics(definition) : null;
  }

  public boolean canRead(DeltaSnapshot other) {
    return snapshot.metadata().equals(other.metadata())
        && snapshot.protocol().equals(other.protocol());
  }

  public TableDefinition definition() {
    return definition;
  }

  public DataFile read(AddFile add) {
    Location location = log.locate(add);
    long size = add.size();
    RowDeletes deletes =
        add.vector().filter(vector -> vector.cardinality() != 0).map(this::deletes).orElse(null);
    long time = add.modificationTime();
    Partition partition = partition(add);
    String stated = add.statistics();
    OptionalLong rows = StatisticsReader.rowCount(stated);
    DoubtedColumns doubted =
        untrusted == null
            ? DoubtedColumns.NONE
            : untrusted.of(rows.orElse(0), add.vector().isPresent());
    boolean asksFooter = !doubted.isEmpty() && table.spec().hasMirrorWithBounds();
    Supplier<FileMetrics> inFooter =
        () -> table.footers().of(location, size).metrics(definition.schema());
    UnaryOperator<FileMetrics> settle =
        claimed -> doubted.settle(claimed, asksFooter ? inFooter.get().columns() : Map.of());
    Supplier<FileMetrics> metrics =
        () -> withoutPartitionColumns(statistics.read(stated).map(settle).orElseGet(inFooter));
    return rows.isEmpty() || asksFooter
        ? DataFile.describedByFooter(location, size, time, () -> partition, deletes, metrics)
        : new DataFile(location, size, time, partition, deletes, metrics);
  }

  private RowDeletes deletes(VectorDescriptor vector) {
    return new RowDeletes(
        vector.uniqueId(), () -> VectorFiles.read(table.storage(), table.basePath(), vector));
  }

  /**
   * Drops the statistics of partition columns. Readers take those columns' values from the log,
   * even if a file stores others.
   */
  private FileMetrics withoutPartitionColumns(FileMetrics metrics) {
    if (definition.partitioning().stream()
        .noneMatch(field -> metrics.columns().containsKey(field.column()))) {
      return metrics;
    }
    Map<ColumnPath, ColumnStatistics> columns = new HashMap<>(metrics.columns());
    definition.partitioning().forEach(field -> columns.remove(field.column()));
    return new FileMetrics(metrics.recordCount(), columns);
  }

  /**
   * The partition of a removed file. It is unknown if the action has no values, which are optional,
   * or has those of an earlier partitioning.
   */
  public Partition partitionOfRemoved(RemoveFile remove) {
    boolean hasAll =
        definition.partitioning().stream().allMatch(field -> remove.hasPartitionValue(key(field)));
    return hasAll ? partition(remove) : Partition.NONE;
  }

  private Partition partition(FileAction action) {
    List<Optional<Value>> values = new ArrayList<>();
    for (PartitionField field : definition.partitioning()) {
      Optional<String> stated = action.partitionValue(key(field));
      Field column = definition.schema().field(field.column());
      DataType type = column.type();
      try {
        values.add(
            stated
                .map(text -> padded(text, column))
                .flatMap(text -> PartitionValues.parse(type, text, table.partitionZone())));
      } catch (IllegalArgumentException | ArithmeticException | DateTimeException e) {
        throw DeltaHolds.INVALID_PARTITION_VALUE.held(stated.orElse(""), field.column(), type);
      }
    }
    return Partition.of(definition.partitioning(), values);
  }

  /**
   * Side files give a CHAR its spaces, so the partition that a mirror states must have them too.
   */
  private String padded(String text, Field column) {
    return column.charWidth() > 0 && table.spec().sideFiles()
        ? CharPadding.pad(text, column.charWidth())
        : text;
  }

  private String key(PartitionField field) {
    return definition.schema().field(field.column()).storedNames().get(0);
  }
}
