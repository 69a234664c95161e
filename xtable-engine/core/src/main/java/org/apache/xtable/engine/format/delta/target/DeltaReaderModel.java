package org.apache.xtable.engine.format.delta.target;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toList;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.apache.xtable.engine.format.delta.log.ColumnMapping;
import org.apache.xtable.engine.format.delta.log.DeltaHolds;
import org.apache.xtable.engine.format.delta.log.DeltaLimits;
import org.apache.xtable.engine.format.delta.log.DeltaTypes;
import org.apache.xtable.engine.format.delta.target.form.FolderNames;
import org.apache.xtable.engine.hold.HeldException;
import org.apache.xtable.engine.hold.Holds;
import org.apache.xtable.engine.hold.LimitReason;
import org.apache.xtable.engine.hold.Remedy;
import org.apache.xtable.engine.model.ColumnPath;
import org.apache.xtable.engine.model.DataFile;
import org.apache.xtable.engine.model.DataType;
import org.apache.xtable.engine.model.Field;
import org.apache.xtable.engine.model.PartitionField;
import org.apache.xtable.engine.parquet.ColumnBinding;
import org.apache.xtable.engine.parquet.ColumnFinder;
import org.apache.xtable.engine.parquet.MirrorReader;
import org.apache.xtable.engine.parquet.StoredColumn;
import org.apache.xtable.engine.parquet.StoredVariant;
import org.jspecify.annotations.Nullable;

/**
 * Predicts which columns Delta's reader takes from a Parquet file under one layout, and refuses a
 * file that it would misread.
 */
final class DeltaReaderModel implements MirrorReader {
  private final DeltaLayout layout;
  private final List<ColumnPath> zonedTimestamps;

  private @Nullable StoredColumn lastStored;
  private @Nullable ColumnBinding lastBinding;
  private Map<ColumnPath, DataType> lastNarrower = Map.of();
  private boolean sawRenamedColumn;
  private boolean sawReusedName;
  private boolean sawUnfilterableValue;
  private boolean sawVariant;
  private boolean lastFileIsAnnotated;
  private List<ColumnPath> lastMisnamedFields = List.of();

  DeltaReaderModel(DeltaLayout layout) {
    this.layout = layout;
    this.zonedTimestamps =
        layout.schema().allFields().keySet().stream()
            .filter(
                column -> layout.schema().field(column).type().kind() == DataType.Kind.TIMESTAMP)
            .collect(toList());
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
  public RuntimeException needsPartition(PartitionField field, HeldException hold) {
    return new FileDoesNotFitException(hold, layout.withPartitionField(field));
  }

  @Override
  public boolean convertsJulianDates() {
    return true;
  }

  /** Under mapping by id a filter names the physical column, which only a side file has. */
  @Override
  public void requireUnfiltered(StoredColumn stored, ColumnPath column, HeldException hold) {
    Field topLevel = layout.schema().field(ColumnPath.of(column.names().get(0)));
    if (layout.mapping() != ColumnMapping.ID
        || !stored.childrenNamedInAnyCase(layout.physicalName(topLevel)).isEmpty()) {
      throw doesNotFit(hold);
    }
    sawUnfilterableValue = true;
  }

  @Override
  public RuntimeException misread(
      DataFile file, StoredColumn stored, ColumnPath column, Optional<Remedy> ownRemedy) {
    Remedy remedy = ownRemedy.orElseGet(Remedy::rewriteFiles);
    return new FileDoesNotFitException(
        DeltaHolds.NO_MAPPING_FITS.held(column, file.location()).with(remedy),
        ownRemedy.isPresent()
            ? layout.withNextMapping()
            : layout.withNamesIn(stored).or(layout::withNextMapping));
  }

  @Override
  public void findLimits(
      DataFile file, ColumnBinding binding, BiConsumer<LimitReason, ColumnPath> found) {
    zonedTimestamps.stream()
        .filter(
            column ->
                takesFromPartition(column) || mayHaveMicroseconds(binding.columns().get(column)))
        .forEach(column -> found.accept(DeltaLimits.MICROSECONDS, column));
    if (layout.mapping() == ColumnMapping.ID) {
      found.accept(DeltaLimits.MAPPED_BY_ID, ColumnPath.ROOT);
      lastMisnamedFields.forEach(field -> found.accept(DeltaLimits.RENAMED_FIELDS, field));
    }
    if (layout.keepsMisspelledFolders(file)
        && !FolderNames.leaveValuesTo(file, requireNonNull(lastStored), layout.partitioning())) {
      found.accept(DeltaLimits.PARTITION_FOLDERS, ColumnPath.ROOT);
    }
    Set<ColumnPath> variants = binding.variants().keySet();
    variants.forEach(column -> found.accept(DeltaLimits.VARIANT_ORDER, column));
    if (lastFileIsAnnotated) {
      // If the variant's column was dropped, the limit names those that are left.
      (variants.isEmpty() ? binding.columns().keySet() : variants)
          .forEach(column -> found.accept(DeltaLimits.ANNOTATED_VARIANT, column));
    }
    binding.binaryDecimals().forEach(column -> found.accept(DeltaLimits.BINARY_DECIMAL, column));
  }

  private static boolean mayHaveMicroseconds(@Nullable StoredColumn timestamp) {
    return timestamp != null && !timestamp.isMillisecondTimestamp();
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
    if (binding.binaryDecimals().stream().anyMatch(binding.changedTypes()::containsKey)) {
      // The way round their limit is known to be exact only where no type was widened.
      binding.requireDecimalsForSpark(file.location());
    }
    lastStored = stored;
    sawVariant |= !binding.variants().isEmpty();
    lastFileIsAnnotated = StoredVariant.annotatedIn(stored).findAny().isPresent();
    layout.schema().scalarFields().keySet().forEach(column -> noteName(column, stored, binding));
    if (layout.mapping() == ColumnMapping.ID) {
      binding.columns().forEach((column, found) -> requireNoSmallInteger(file, column, found));
      lastMisnamedFields =
          layout.schema().allFields().keySet().stream()
              .filter(field -> isMisnamed(field, binding))
              .collect(toList());
    } else {
      // Spark narrows a filter's decimal to the width that the file stores, and then skips matching
      // rows. Only mapping by id keeps filters from reaching Parquet.
      Optional<HeldException> outgrown = binding.outgrownDecimal(file.location());
      if (outgrown.isPresent()) {
        throw doesNotFit(outgrown.get());
      }
    }
  }

  /** Whether a struct's field is another by its physical name, which Trino goes by, than by id. */
  private boolean isMisnamed(ColumnPath field, ColumnBinding binding) {
    StoredColumn struct = binding.columns().get(field.parent());
    return struct != null
        && layout.schema().field(field.parent()).type().kind() == DataType.Kind.STRUCT
        && !struct
            .childrenNamedInAnyCase(layout.physicalName(layout.schema().field(field)))
            .equals(Stream.ofNullable(binding.columns().get(field)).collect(toList()));
  }

  private void noteName(ColumnPath column, StoredColumn file, ColumnBinding binding) {
    Stream<StoredColumn> named = Stream.of(file);
    for (String name : column.names()) {
      named = named.flatMap(parent -> parent.childrenNamedInAnyCase(name).stream());
    }
    List<StoredColumn> namesakes = named.collect(toList());
    StoredColumn own = binding.columns().get(column);
    boolean isPartition = takesFromPartition(column);
    sawRenamedColumn |=
        layout.mapping() != ColumnMapping.NONE
            && (isPartition ? namesakes.isEmpty() : own != null && !namesakes.contains(own));
    sawReusedName |= !isPartition && namesakes.stream().anyMatch(namesake -> !namesake.equals(own));
  }

  /** A field of the last file that Trino would misread. */
  Optional<ColumnPath> misnamedField() {
    return lastMisnamedFields.stream().findFirst();
  }

  boolean sawVariant() {
    return sawVariant;
  }

  /** Whether a file holds a column under an earlier name, which a new column might take. */
  boolean sawRenamedColumn() {
    return sawRenamedColumn;
  }

  /**
   * Whether a file holds one column under the name of another, or a value that Parquet's filters
   * miss. Before Delta 3.2, {@code DeltaParquetFileFormat} gives Parquet its filters by the table's
   * names, and so loses rows.
   */
  boolean needsPhysicalFilters() {
    return sawReusedName || sawUnfilterableValue;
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
