package org.apache.xtable.engine.format.delta;

import static java.util.stream.Collectors.toList;

import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.xtable.engine.model.ColumnPath;
import org.apache.xtable.engine.model.DataFile;
import org.apache.xtable.engine.model.DataType;
import org.apache.xtable.engine.model.HeldException;
import org.apache.xtable.engine.model.PartitionField;
import org.apache.xtable.engine.model.TableSchema;
import org.apache.xtable.engine.model.TableSchema.Drift;
import org.apache.xtable.engine.parquet.ColumnBinding;
import org.apache.xtable.engine.parquet.Footers;
import org.apache.xtable.engine.parquet.StoredColumn;
import org.jspecify.annotations.Nullable;

/** Makes sure that a Delta reader of a layout gets from each file what the source's reader does. */
final class FileCheck {
  private final Footers footers;
  private final DeltaLayout layout;
  private final TableSchema schema;
  private final boolean filesMayDiffer;
  private final Map<ColumnPath, Set<DataType>> narrowerTypes = new LinkedHashMap<>();

  private @Nullable StoredColumn lastAccepted;

  FileCheck(Footers footers, DeltaLayout layout) {
    this.footers = footers;
    this.layout = layout;
    this.schema = layout.schema();
    boolean namesMatter = layout.mapping() != ColumnMapping.ID && schema.mayDrift(Drift.NAMES);
    this.filesMayDiffer = namesMatter || schema.mayDrift(Drift.TYPES) || schema.mayDrift(Drift.IDS);
  }

  /** The types that the checked files hold in place of their columns' wider ones. */
  Map<ColumnPath, Set<DataType>> narrowerTypes() {
    return narrowerTypes;
  }

  boolean needsFooter(DataFile file) {
    return filesMayDiffer || !partitionColumnsLeftToFile(file).isEmpty();
  }

  void check(DataFile file) {
    if (!needsFooter(file)) {
      return;
    }
    List<ColumnPath> neededFromFile = partitionColumnsLeftToFile(file);
    StoredColumn stored = footers.columnsOf(file);
    if (neededFromFile.isEmpty() && stored.equals(lastAccepted)) {
      return;
    }
    ColumnBinding binding = new ColumnBinding(schema, stored, layout.finder());
    Optional<ColumnPath> misread =
        binding.firstDifference(ColumnBinding.ofSource(schema, stored), layout::isPartitionColumn);
    if (misread.isPresent()) {
      throw new Misfit(
          "Column "
              + misread.get()
              + " was renamed or replaced, and no Delta column mapping finds it in all files, such as "
              + file.location()
              + ".",
          "Rewrite the table's data files.",
          layout.withNextMapping());
    }
    for (ColumnPath column : neededFromFile) {
      if (!binding.columns().containsKey(column)) {
        throw new HeldException(
            "Partition column "
                + column
                + " is not stored in "
                + file.location()
                + ", and Delta cannot take all of its values from the log.",
            "Rewrite the table's data files with the column in them.");
      }
    }
    binding.changedTypes().forEach((column, type) -> noteStoredType(file, column, type));
    if (layout.mapping() != ColumnMapping.ID) {
      binding.requireRoomForDecimals(file.location(), layout::isPartitionColumn);
    }
    lastAccepted = stored;
  }

  private List<ColumnPath> partitionColumnsLeftToFile(DataFile file) {
    if (layout.definition().filesHoldPartitionColumns()) {
      return List.of();
    }
    return file.partition().fields().stream()
        .filter(
            field ->
                field.transform() == PartitionField.Transform.IDENTITY
                    && !layout.isPartitionColumn(field.column())
                    && file.partition().value(field).isPresent())
        .map(PartitionField::column)
        .collect(toList());
  }

  private void noteStoredType(DataFile file, ColumnPath column, DataType stored) {
    DataType declared = schema.field(column).type();
    if (layout.isPartitionColumn(column)) {
      return;
    }
    if (!DeltaTypes.widens(stored, declared)) {
      throw HeldException.storedAsOtherType(column, declared, stored, file.location());
    }
    narrowerTypes.computeIfAbsent(column, key -> new LinkedHashSet<>()).add(stored);
  }
}
