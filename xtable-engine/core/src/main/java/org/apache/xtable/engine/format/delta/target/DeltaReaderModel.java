package org.apache.xtable.engine.format.delta.target;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.xtable.engine.format.delta.log.ColumnMapping;
import org.apache.xtable.engine.format.delta.log.DeltaHolds;
import org.apache.xtable.engine.format.delta.log.DeltaTypes;
import org.apache.xtable.engine.hold.HeldException;
import org.apache.xtable.engine.hold.Holds;
import org.apache.xtable.engine.hold.Remedy;
import org.apache.xtable.engine.model.ColumnPath;
import org.apache.xtable.engine.model.DataFile;
import org.apache.xtable.engine.model.DataType;
import org.apache.xtable.engine.parquet.ColumnBinding;
import org.apache.xtable.engine.parquet.ColumnFinder;
import org.apache.xtable.engine.parquet.MirrorReader;
import org.apache.xtable.engine.parquet.StoredColumn;
import org.jspecify.annotations.Nullable;

/**
 * Predicts which columns Delta's reader takes from a Parquet file under one layout, and refuses a
 * file that it would misread.
 */
final class DeltaReaderModel implements MirrorReader {
  private final DeltaLayout layout;
  private @Nullable ColumnBinding lastBinding;
  private Map<ColumnPath, DataType> lastNarrower = Map.of();

  DeltaReaderModel(DeltaLayout layout) {
    this.layout = layout;
  }

  @Override
  public ColumnFinder finder(StoredColumn file) {
    return (path, field, struct) ->
        layout.mapping() == ColumnMapping.ID
            ? struct.childrenWithId(field.id().orElseThrow())
            : struct.childrenNamedInAnyCase(layout.physicalName(field));
  }

  @Override
  public boolean takesFromPartition(ColumnPath column) {
    return layout.isPartitionColumn(column);
  }

  @Override
  public boolean convertsJulianDates() {
    return true;
  }

  @Override
  public RuntimeException misread(
      DataFile file, StoredColumn stored, ColumnPath column, Optional<Remedy> ownRemedy) {
    Remedy remedy = ownRemedy.orElseGet(Remedy::rewriteFiles);
    return doesNotFit(DeltaHolds.NO_MAPPING_FITS.held(column, file.location()).with(remedy));
  }

  @Override
  public void requireReadable(DataFile file, StoredColumn stored, ColumnBinding binding) {
    if (layout.mapping() == ColumnMapping.ID && !stored.hasIds()) {
      throw misread(
          file, stored, layout.schema().allFields().keySet().iterator().next(), Optional.empty());
    }
    for (Map.Entry<ColumnPath, DataType> found : narrowerTypes(binding).entrySet()) {
      DataType declared = layout.schema().field(found.getKey()).type();
      if (!DeltaTypes.widens(found.getValue(), declared)) {
        throw Holds.STORED_TYPE.held(found.getKey(), declared, file.location(), found.getValue());
      }
    }
    binding.requireDecimalsForSpark(file.location());
    if (layout.mapping() == ColumnMapping.ID) {
      binding.columns().forEach((column, found) -> requireNoSmallInteger(file, column, found));
    } else {
      // Spark narrows a filter's decimal to the width that the file stores, and then skips matching
      // rows. Only mapping by id keeps filters from reaching Parquet.
      Optional<HeldException> outgrown = binding.outgrownDecimal(file.location());
      if (outgrown.isPresent()) {
        throw doesNotFit(outgrown.get());
      }
    }
  }

  /** Under mapping by id, Spark 3 sizes a column's buffer by the file's type, and then fails. */
  private void requireNoSmallInteger(DataFile file, ColumnPath column, StoredColumn found) {
    if (found.isSmallInteger()) {
      DataType declared = layout.schema().field(column).type();
      DataType stored = DataType.of(DataType.Kind.SHORT);
      throw doesNotFit(Holds.STORED_TYPE.held(column, declared, file.location(), stored));
    }
  }

  /** The columns that a file stores with a narrower type than the schema's, and those types. */
  Map<ColumnPath, DataType> narrowerTypes(ColumnBinding binding) {
    // Files with the same columns share a binding, so the map is built once for a run of them.
    if (!binding.equals(lastBinding)) {
      lastNarrower = new LinkedHashMap<>(binding.changedTypes());
      lastNarrower.keySet().removeIf(binding::isSameToSpark);
      lastBinding = binding;
    }
    return lastNarrower;
  }

  private FileDoesNotFitException doesNotFit(HeldException ifNoMappingFits) {
    return new FileDoesNotFitException(ifNoMappingFits, layout.withNextMapping());
  }
}
