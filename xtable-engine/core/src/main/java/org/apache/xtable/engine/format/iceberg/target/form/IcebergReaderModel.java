package org.apache.xtable.engine.format.iceberg.target.form;

import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toMap;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.apache.xtable.engine.format.iceberg.metadata.HiddenElements;
import org.apache.xtable.engine.format.iceberg.metadata.IcebergHolds;
import org.apache.xtable.engine.format.iceberg.metadata.IcebergLimits;
import org.apache.xtable.engine.format.iceberg.metadata.Spellings;
import org.apache.xtable.engine.hold.HeldException;
import org.apache.xtable.engine.hold.Holds;
import org.apache.xtable.engine.hold.LimitReason;
import org.apache.xtable.engine.hold.Remedy;
import org.apache.xtable.engine.mirror.CheckedColumns;
import org.apache.xtable.engine.model.ColumnPath;
import org.apache.xtable.engine.model.DataFile;
import org.apache.xtable.engine.model.DataType;
import org.apache.xtable.engine.model.DataType.Kind;
import org.apache.xtable.engine.model.Field;
import org.apache.xtable.engine.model.PartitionField;
import org.apache.xtable.engine.model.TableDefinition;
import org.apache.xtable.engine.model.TableSchema;
import org.apache.xtable.engine.parquet.ColumnBinding;
import org.apache.xtable.engine.parquet.ColumnFinder;
import org.apache.xtable.engine.parquet.Footers;
import org.apache.xtable.engine.parquet.ImportedIds;
import org.apache.xtable.engine.parquet.MirrorReader;
import org.apache.xtable.engine.parquet.StoredColumn;
import org.apache.xtable.engine.parquet.StoredVariant;
import org.apache.xtable.engine.side.FileFit;

/** A model of how Iceberg's reader binds a Parquet file's columns to a mirror's schema. */
public final class IcebergReaderModel implements MirrorReader {
  /** Iceberg's Spark reader keeps these for its metadata columns. */
  private static final Set<String> METADATA_COLUMNS =
      Set.of(
          "_file",
          "_pos",
          "_deleted",
          "_spec_id",
          "_partition",
          "_row_id",
          "_last_updated_sequence_number");

  private final MirrorSchema mirror;
  private final TableSchema schema;
  private final List<PartitionField> partitioning;
  private final Spellings spellings;
  private final List<ColumnPath> reservedColumns;
  private boolean needsRowReader;

  /** Those of the last binding that was checked, which consecutive files share. */
  private Map<ColumnPath, LimitReason> collectionLimits = Map.of();

  private List<PartitionField> partitionsNotInFile = List.of();
  private List<ColumnPath> int96Columns = List.of();
  private boolean lacksIds;

  public IcebergReaderModel(MirrorSchema mirror, List<PartitionField> partitioning) {
    this.mirror = mirror;
    this.schema = mirror.source();
    this.partitioning = partitioning;
    this.spellings = new Spellings(mirror.nameMapping());
    this.reservedColumns = reservedNamesIn(schema).map(ColumnPath::of).collect(toList());
  }

  /** Iceberg ignores the name mapping for a file that has any id. */
  @Override
  public ColumnFinder finder(StoredColumn file) {
    return file.hasIds() || mirror.needsIdsInFiles()
        ? (path, field, struct) -> struct.childrenWithId(mirror.id(path))
        : ColumnFinder.byStoredName();
  }

  /** Which files such a mirror takes as they are. Its checks leave this model as it is. */
  public FileFit fit(Footers footers) {
    return new IcebergFit(footers, mirror, partitioning);
  }

  /** The name mapping as JSON, with every spelling that the accepted files need. */
  public String nameMapping(HiddenElements hidden) {
    return mirror.toJson(hidden.hideIn(spellings.mapping()));
  }

  @Override
  public boolean takesFromPartition(ColumnPath column) {
    return partitioning.contains(PartitionField.identity(column));
  }

  @Override
  public boolean convertsJulianDates() {
    return false;
  }

  /** Trino's {@code ParquetReader.readVariant} gives the missing parent a value too. */
  @Override
  public boolean misplacesNestedVariants() {
    return true;
  }

  /** Whether some accepted file can be read only with Iceberg's vectorized reader turned off. */
  public boolean needsRowReader() {
    return needsRowReader;
  }

  @Override
  public RuntimeException misread(
      DataFile file, StoredColumn stored, ColumnPath column, Optional<Remedy> ownRemedy) {
    HeldException hold =
        IcebergHolds.COLUMN_MISREAD
            .held(
                file.location(),
                column,
                stored.hasIds()
                    ? "a Parquet field id that is not the table's"
                    : "a name that is not its alone")
            .with(ownRemedy.orElseGet(Remedy::rewriteFiles));
    return stored.hasIds()
        ? new ImportedIds.OtherIdsException(hold, ColumnBinding.ofSource(schema, stored))
        : hold;
  }

  @Override
  public void findLimits(
      DataFile file, ColumnBinding binding, BiConsumer<LimitReason, ColumnPath> found) {
    collectionLimits.forEach((column, reason) -> found.accept(reason, column));
    if (lacksIds) {
      found.accept(IcebergLimits.NO_FIELD_IDS, ColumnPath.ROOT);
    }
    int96Columns.forEach(column -> found.accept(IcebergLimits.INT96, column));
    for (PartitionField field : partitionsNotInFile) {
      if (file.partition().value(field).isPresent()) {
        found.accept(IcebergLimits.PARTITION_NOT_IN_FILES, field.column());
      }
    }
    binding
        .changedTypes()
        .forEach(
            (column, stored) -> {
              if (differsInTextMark(stored, schema.field(column).type())) {
                found.accept(IcebergLimits.TEXT_MARK, column);
              }
            });
    reservedColumns.forEach(column -> found.accept(IcebergLimits.RESERVED_NAME, column));
    binding
        .variants()
        .forEach(
            (column, group) -> {
              if (group.isShredded()) {
                found.accept(IcebergLimits.SHREDDED_VARIANT, column);
              } else if (binding.isInMap(column)) {
                found.accept(IcebergLimits.VARIANT_IN_MAP, column);
              }
            });
  }

  @Override
  public void requireReadable(DataFile file, StoredColumn stored, ColumnBinding binding) {
    collectionLimits = new CollectionModel(mirror).limits(file, stored, binding);
    partitionsNotInFile = partitionsNotIn(stored);
    int96Columns =
        binding.columns().keySet().stream()
            .filter(column -> binding.column(column).isInt96())
            .collect(toList());
    lacksIds = !stored.hasIds();
    if (lacksIds) {
      addSpellings(file, stored, binding);
    }
    binding.columns().forEach((column, found) -> requireMicroseconds(file, column, found));
    binding.changedTypes().forEach((column, type) -> requirePromotion(file, column, type, binding));
    binding.missingFields().forEach(column -> requireOptional(file, column));
    needsRowReader |=
        binding.columns().keySet().stream()
            .anyMatch(column -> defeatsVectorizedReader(column, binding));
    // The vectorized reader fails on such a file even in a query that leaves the variant out.
    needsRowReader |=
        StoredVariant.annotatedIn(stored)
            .anyMatch(group -> !group.isTopLevel() || group.isShredded());
  }

  private List<PartitionField> partitionsNotIn(StoredColumn stored) {
    ColumnFinder finder = finder(stored);
    return partitioning.stream()
        .filter(
            field ->
                field.transform() == PartitionField.Transform.IDENTITY
                    && field.column().isTopLevel())
        .filter(
            field -> finder.find(field.column(), schema.field(field.column()), stored).isEmpty())
        .collect(toList());
  }

  /**
   * Iceberg's vectorized reader is used only for top-level columns. It fails on binary of a fixed
   * length, and in 1.5 and 1.6 it garbles INT96 with nulls once a dictionary overflows. In 1.12 it
   * takes a string of 16 bytes for a UUID, unless the file marks it as text.
   */
  private boolean defeatsVectorizedReader(ColumnPath column, ColumnBinding binding) {
    Kind kind = schema.field(column).type().kind();
    return column.isTopLevel()
        && (binding.column(column).isInt96()
            || ((kind == Kind.BINARY || kind == Kind.STRING)
                && binding.changedTypes().containsKey(column)));
  }

  private void addSpellings(DataFile file, StoredColumn stored, ColumnBinding binding) {
    // The parts of a list or map are found by their places, whatever a file calls them.
    List<ColumnPath> respelled =
        binding.columns().keySet().stream()
            .filter(
                column ->
                    column.isTopLevel() || !schema.field(column.parent()).type().isCollection())
            .filter(column -> !spellings.lists(mirror.id(column), binding.column(column).name()))
            .collect(toList());
    if (!respelled.isEmpty()
        && !spellings.add(
            respelled.stream()
                .collect(toMap(mirror::id, column -> binding.column(column).name())))) {
      throw misread(file, stored, respelled.get(0), Optional.empty());
    }
  }

  /** Iceberg filters row groups as if a timestamp's statistics were always in microseconds. */
  private void requireMicroseconds(DataFile file, ColumnPath column, StoredColumn found) {
    if (found.isMillisecondTimestamp() && schema.scalarFields().containsKey(column)) {
      throw IcebergHolds.MILLISECONDS.held(file.location(), column);
    }
  }

  private void requireOptional(DataFile file, ColumnPath column) {
    if (mirror.schema().findField(mirror.id(column)).isRequired()) {
      throw IcebergHolds.REQUIRED_COLUMN_MISSING
          .held(file.location(), column)
          .endedBySideFiles(schema.field(column).defaultValue().isPresent());
    }
  }

  /** Iceberg picks a column's reader by the file's annotation, where Spark goes by the schema. */
  private void requirePromotion(
      DataFile file, ColumnPath column, DataType stored, ColumnBinding binding) {
    DataType declared = schema.field(column).type();
    boolean isReadable = promotes(stored, declared) || differsInTextMark(stored, declared);
    if (!isReadable || binding.column(column).isInt96()) {
      throw Holds.STORED_TYPE.held(column, declared, file.location(), stored);
    }
  }

  private static boolean differsInTextMark(DataType stored, DataType declared) {
    return (stored.kind() == Kind.BINARY && declared.kind() == Kind.STRING)
        || (stored.kind() == Kind.STRING && declared.kind() == Kind.BINARY);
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
      case BINARY:
        return stored.kind() == Kind.FIXED;
      case TIMESTAMP:
      case TIMESTAMP_NTZ:
        return stored.kind() == Kind.TIMESTAMP || stored.kind() == Kind.TIMESTAMP_NTZ;
      default:
        return false;
    }
  }

  /**
   * A column that gains a reserved name changes no file, but the limit is found by checking them.
   */
  public static CheckedColumns checkedColumns(TableDefinition definition) {
    return new CheckedColumns(
        definition, Field::storedNames, reservedNamesIn(definition.schema()).collect(toList()));
  }

  private static Stream<String> reservedNamesIn(TableSchema schema) {
    return schema.fields().stream().map(Field::name).filter(METADATA_COLUMNS::contains);
  }
}
