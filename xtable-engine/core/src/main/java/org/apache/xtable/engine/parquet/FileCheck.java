package org.apache.xtable.engine.parquet;

import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import org.apache.xtable.engine.hold.HeldException;
import org.apache.xtable.engine.hold.Holds;
import org.apache.xtable.engine.hold.LimitReason;
import org.apache.xtable.engine.hold.LimitSink;
import org.apache.xtable.engine.hold.Remedy;
import org.apache.xtable.engine.model.ColumnPath;
import org.apache.xtable.engine.model.DataFile;
import org.apache.xtable.engine.model.PartitionField;
import org.apache.xtable.engine.model.TableSchema;
import org.jspecify.annotations.Nullable;

/**
 * Checks that a mirror's reader gets the same values from each file as the source's reader. Only
 * the footer can tell, since a table's history can expire and says nothing of imported files.
 */
public final class FileCheck {
  private final Footers footers;
  private final TableSchema schema;
  private final MirrorReader reader;
  private final LimitSink limits;
  private final ValueCheck values;

  private @Nullable StoredColumn lastStored;
  private Optional<TableSchema> lastOwnSchema = Optional.empty();
  private @Nullable ColumnBinding lastBinding;

  /** A column that files of the last layout lack, and for which the source shows a default. */
  private @Nullable ColumnPath lastDefaulted;

  private boolean sawOtherColumns;

  /** The check of the values of side files, which depends on their own schema. */
  private Map.@Nullable Entry<TableSchema, ValueCheck> ofSideFiles;

  public FileCheck(Footers footers, TableSchema schema, MirrorReader reader, LimitSink limits) {
    this.footers = footers;
    this.schema = schema;
    this.reader = reader;
    this.limits = limits;
    this.values = new ValueCheck(schema, schema.lookup(), reader);
    footers.readAheadFor(reader, values);
  }

  /** Goes on in a later sync, with all that it has learnt of the files so far. */
  public void resume() {
    footers.readAheadFor(reader, values);
  }

  /**
   * Returns the columns that both readers take. Consecutive files of one schema get the same
   * object.
   */
  public ColumnBinding check(DataFile file) {
    StoredColumn stored = footers.columnsOf(file);
    try {
      return check(file, stored);
    } catch (HeldException hold) {
      throw hold.endedBySideFiles(hold.isEndedBySideFiles() && isCopyable(file, stored, hold));
    }
  }

  /** A side file is not copied again, nor a column that the source's own reader cannot take. */
  private boolean isCopyable(DataFile file, StoredColumn stored, HeldException hold) {
    return file.ownSchema().isEmpty()
        && (!hold.code().equals(Holds.STORED_TYPE.code())
            || new ColumnBinding(
                    schema,
                    stored,
                    ColumnFinder.ofSource(schema, stored),
                    path -> file.partition().has(PartitionField.identity(path)))
                .isConvertible());
  }

  private ColumnBinding check(DataFile file, StoredColumn stored) {
    ColumnBinding binding =
        lastBinding != null && stored.equals(lastStored) && file.ownSchema().equals(lastOwnSchema)
            ? lastBinding
            : bind(file, stored);
    for (PartitionField field : file.partition().fields()) {
      requirePartitionValue(file, field, binding);
    }
    if (lastDefaulted != null && file.metrics().recordCount() > 0) {
      throw Holds.COLUMN_DEFAULT
          .held(file.location(), lastDefaulted)
          .endedBySideFiles(schema.field(lastDefaulted).defaultValue().isPresent());
    }
    BiConsumer<LimitReason, ColumnPath> found = limits.checking(file.location());
    file.ownSchema().map(this::valuesOf).orElse(values).check(file, stored, footers, found);
    reader.findLimits(file, binding, found);
    sawOtherColumns |= file.mayLeaveOutColumns();
    return binding;
  }

  /** Whether a checked file has a column that no field reads, but a field added later might. */
  public boolean sawOtherColumns() {
    return sawOtherColumns;
  }

  private ValueCheck valuesOf(TableSchema own) {
    if (ofSideFiles == null || !ofSideFiles.getKey().equals(own)) {
      ofSideFiles = Map.entry(own, new ValueCheck(own, schema.lookup(), reader));
    }
    return ofSideFiles.getValue();
  }

  private ColumnBinding bind(DataFile file, StoredColumn stored) {
    Set<ColumnPath> nulls = reader.unreadNulls(file, stored);
    Predicate<ColumnPath> skipped = path -> reader.takesFromPartition(path) || nulls.contains(path);
    ColumnFinder ofSource =
        file.ownSchema()
            .map(ColumnFinder::ofSideFile)
            .orElseGet(() -> ColumnFinder.ofSource(schema, stored));
    ColumnBinding source = new ColumnBinding(schema, stored, ofSource, skipped);
    ColumnBinding mirror = new ColumnBinding(schema, stored, reader.finder(stored), skipped);
    ColumnPath misread = source.firstDifference(mirror).orElse(null);
    if (misread != null) {
      throw reader.misread(file, stored, misread, remedyForImport(stored, misread, source, mirror));
    }
    mirror.emptiedStructs().forEach(column -> requireOutsideCollections(file, column, mirror));
    mirror
        .variants()
        .forEach((column, group) -> group.requireKnownLayout(file.location(), column, schema));
    if (file.ownSchema().isEmpty()) {
      mirror.requireTrueUnits();
    }
    reader.requireReadable(file, stored, mirror);

    sawOtherColumns |= mirror.leavesColumnsUnread();
    // The next file of this layout may have values where this one has nulls.
    lastStored = nulls.isEmpty() ? stored : null;
    lastOwnSchema = file.ownSchema();
    lastBinding = mirror;
    lastDefaulted =
        mirror.missingFields().stream()
            .filter(column -> schema.field(column).hasDefault())
            .findFirst()
            .orElse(null);
    return mirror;
  }

  /**
   * The remedy for an imported file in which Iceberg itself does not find a column. The usual one,
   * a rewrite, would replace the column's values with nulls.
   */
  private Optional<Remedy> remedyForImport(
      StoredColumn stored, ColumnPath column, ColumnBinding source, ColumnBinding mirror) {
    StoredColumn found = mirror.columns().get(column);
    if (schema.lookup().isSparks()
        || stored.hasIds()
        || found == null
        || (schema.lookup() == TableSchema.Lookup.BY_ID_OR_EXACT_NAME
            && source.columns().containsKey(column))) {
      return Optional.empty();
    }
    return Optional.of(
        Remedy.of(
            "Iceberg does not read those values either. Add the file's name for the column to the table's name mapping.",
            sql -> sql.addStoredName(schema.field(column).id().orElseThrow(), found.name())));
  }

  /** Spark reads no column for such a list or map, and so cannot tell an empty one from null. */
  private void requireOutsideCollections(DataFile file, ColumnPath struct, ColumnBinding binding) {
    if (!schema.isOutsideCollections(struct)) {
      throw Holds.EMPTIED_STRUCT
          .held(struct, file.location())
          .endedBySideFiles(binding.keepsEmptiedStructs());
    }
  }

  private void requirePartitionValue(DataFile file, PartitionField field, ColumnBinding binding) {
    if (field.transform() == PartitionField.Transform.IDENTITY
        && !reader.takesFromPartition(field.column())
        && !binding.columns().containsKey(field.column())
        && file.partition().value(field).isPresent()) {
      throw reader.needsPartition(
          field, Holds.PARTITION_NOT_STORED.held(field.column(), file.location()));
    }
  }
}
