package org.apache.xtable.engine.format.delta;

import static java.util.stream.Collectors.toList;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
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

  private @Nullable StoredColumn lastAccepted;
  private Map<ColumnPath, DataType> lastNarrower = Map.of();

  FileCheck(Footers footers, DeltaLayout layout) {
    this.footers = footers;
    this.layout = layout;
    this.schema = layout.schema();
    boolean namesMatter = layout.mapping() != ColumnMapping.ID && schema.mayDrift(Drift.NAMES);
    this.filesMayDiffer = namesMatter || schema.mayDrift(Drift.TYPES) || schema.mayDrift(Drift.IDS);
  }

  boolean needsFooter(DataFile file) {
    return filesMayDiffer || !partitionColumnsLeftToFile(file).isEmpty();
  }

  /** Returns the types that the file holds in place of their columns' wider ones. */
  Map<ColumnPath, DataType> check(DataFile file) {
    if (!needsFooter(file)) {
      return Map.of();
    }
    List<ColumnPath> neededFromFile = partitionColumnsLeftToFile(file);
    StoredColumn stored = footers.columnsOf(file);
    if (neededFromFile.isEmpty() && stored.equals(lastAccepted)) {
      return lastNarrower;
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
    Map<ColumnPath, DataType> narrower = new LinkedHashMap<>(binding.changedTypes());
    narrower.keySet().removeIf(layout::isPartitionColumn);
    narrower.forEach((column, type) -> requireWidening(file, column, type));
    if (layout.mapping() != ColumnMapping.ID) {
      binding.requireRoomForDecimals(file.location(), layout::isPartitionColumn);
    }
    lastAccepted = stored;
    lastNarrower = narrower;
    return narrower;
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

  private void requireWidening(DataFile file, ColumnPath column, DataType stored) {
    DataType declared = schema.field(column).type();
    if (!DeltaTypes.widens(stored, declared)) {
      throw HeldException.storedAsOtherType(column, declared, stored, file.location());
    }
  }
}
