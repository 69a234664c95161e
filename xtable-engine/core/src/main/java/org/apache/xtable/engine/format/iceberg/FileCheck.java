package org.apache.xtable.engine.format.iceberg;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.xtable.engine.model.ColumnPath;
import org.apache.xtable.engine.model.DataFile;
import org.apache.xtable.engine.model.DataType;
import org.apache.xtable.engine.model.DataType.Kind;
import org.apache.xtable.engine.model.HeldException;
import org.apache.xtable.engine.model.PartitionField;
import org.apache.xtable.engine.model.TableDefinition;
import org.apache.xtable.engine.model.TableSchema;
import org.apache.xtable.engine.parquet.ColumnBinding;
import org.apache.xtable.engine.parquet.ColumnFinder;
import org.apache.xtable.engine.parquet.Footers;
import org.apache.xtable.engine.parquet.StoredColumn;
import org.jspecify.annotations.Nullable;

/**
 * Makes sure that Iceberg's reader gets from a file what the source's reader does. Only a footer
 * shows a file's field ids, the letter case of its names, its timestamps' unit and its calendar.
 */
final class FileCheck {
  private final Footers footers;
  private final MirrorSchema mirror;
  private final TableSchema schema;
  private final List<PartitionField> partitioning;
  private @Nullable StoredColumn lastAccepted;
  private Map<ColumnPath, StoredColumn> lastColumns = Map.of();

  FileCheck(Footers footers, MirrorSchema mirror, TableDefinition definition) {
    this.footers = footers;
    this.mirror = mirror;
    this.schema = mirror.source();
    this.partitioning = definition.partitioning();
  }

  void check(DataFile file) {
    StoredColumn stored = footers.columnsOf(file);
    if (!stored.equals(lastAccepted)) {
      ColumnBinding binding = new ColumnBinding(schema, stored, finder(stored));
      requireReadable(file, stored, binding);
      lastAccepted = stored;
      lastColumns = binding.columns();
    }
    if (stored.usesJulianCalendar()) {
      lastColumns.forEach(
          (path, column) -> {
            if (!comesFromPartition(path)) {
              CalendarCheck.requireNoEarlyValue(
                  file, path, schema.field(path).type(), column, footers);
            }
          });
    }
  }

  private void requireReadable(DataFile file, StoredColumn stored, ColumnBinding binding) {
    binding
        .firstDifference(ColumnBinding.ofSource(schema, stored), this::comesFromPartition)
        .ifPresent(
            column -> {
              String reason =
                  stored.hasIds()
                      ? "under a Parquet field id that is not the table's"
                      : "under a name in other letter case";
              throw new HeldException(
                  file.location()
                      + " holds column "
                      + column
                      + " "
                      + reason
                      + ", so Iceberg would misread it.",
                  "Rewrite the table's data files.");
            });
    if (stored.hasIds()) {
      binding.columns().forEach((column, found) -> requireId(file, column, found));
    }
    binding.columns().forEach((column, found) -> requireMicroseconds(file, column, found));
    binding.columns().forEach((column, found) -> requireThreeLevels(file, column, found));
    binding
        .changedTypes()
        .forEach(
            (column, type) -> {
              DataType declared = schema.field(column).type();
              if (!comesFromPartition(column) && !promotes(type, declared)) {
                throw HeldException.storedAsOtherType(column, declared, type, file.location());
              }
            });
  }

  /** Iceberg ignores the name mapping for a file that has any id. */
  private ColumnFinder finder(StoredColumn stored) {
    if (stored.hasIds()) {
      return (path, field, candidates) -> ColumnFinder.withId(mirror.id(path), candidates);
    }
    return (path, field, candidates) ->
        field.storedNames().stream()
            .flatMap(name -> ColumnFinder.withExactName(name, candidates).stream())
            .findFirst();
  }

  private boolean comesFromPartition(ColumnPath column) {
    return partitioning.contains(PartitionField.identity(column));
  }

  private void requireId(DataFile file, ColumnPath column, StoredColumn found) {
    if (!found.id().equals(Optional.of(mirror.id(column)))) {
      throw new HeldException(
          file.location()
              + " has field ids on its columns but not on "
              + column
              + ", and Iceberg cannot read such a file.",
          "Set delta.enableIcebergCompatV2 on the table, or SET spark.sql.parquet.fieldId.write.enabled=false in the running session (Delta overrides it at start-up), and rewrite the data files.");
    }
  }

  /** Iceberg's reader takes such a column's Parquet statistics for microseconds. */
  private void requireMicroseconds(DataFile file, ColumnPath column, StoredColumn found) {
    if (found.isMillisecondTimestamp()
        && schema.scalarFields().containsKey(column)
        && !comesFromPartition(column)) {
      throw new HeldException(
          file.location()
              + " holds column "
              + column
              + " in milliseconds, and Iceberg's reader loses such rows under a filter.",
          "Rewrite the data files with microseconds (spark.sql.parquet.outputTimestampType=TIMESTAMP_MICROS, or Avro's timestamp-micros).");
    }
  }

  /** Iceberg's specification asks for three levels, and its reader runs past the end of a row. */
  private static void requireThreeLevels(DataFile file, ColumnPath column, StoredColumn found) {
    if (found.isTwoLevelList()) {
      throw new HeldException(
          file.location()
              + " holds column "
              + column
              + " as a two-level Parquet list, which Iceberg cannot read.",
          "Write with spark.hadoop.parquet.avro.write-old-list-structure=false (Hudi) or spark.sql.parquet.writeLegacyFormat=false, and rewrite the data files, such as by clustering.");
    }
  }

  private static boolean promotes(DataType stored, DataType declared) {
    switch (declared.kind()) {
      case LONG:
        return stored.kind() == Kind.INT;
      case DOUBLE:
        return stored.kind() == Kind.FLOAT;
      case DECIMAL:
        return stored.kind() == Kind.DECIMAL
            && stored.scale() == declared.scale()
            && stored.precision() <= declared.precision();
      default:
        return false;
    }
  }
}
