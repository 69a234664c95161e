package org.apache.xtable.engine.format.delta.target;

import static java.util.stream.Collectors.toList;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.xtable.engine.format.delta.log.ColumnMapping;
import org.apache.xtable.engine.format.delta.log.DeltaFeatures;
import org.apache.xtable.engine.format.delta.log.DeltaHolds;
import org.apache.xtable.engine.format.delta.log.DeltaSnapshot;
import org.apache.xtable.engine.hold.ColumnNames;
import org.apache.xtable.engine.mirror.CheckedColumns;
import org.apache.xtable.engine.model.ColumnPath;
import org.apache.xtable.engine.model.Field;
import org.apache.xtable.engine.model.PartitionField;
import org.apache.xtable.engine.model.TableDefinition;
import org.apache.xtable.engine.model.TableSchema;
import org.apache.xtable.engine.model.TableSchema.Lookup;

/**
 * The two choices that a Delta mirror makes for a table: its column mapping and its partition
 * columns.
 */
final class DeltaLayout {
  /** Delta allows these characters in a column's name only under column mapping. */
  private static final Pattern NEEDS_MAPPING = Pattern.compile("[ ,;{}()\\n\\t=]");

  /** Delta and Spark add columns of these names while they apply deletion vectors. */
  private static final Set<String> RESERVED_NAMES =
      Set.of(
          "__delta_internal_is_row_deleted",
          "__delta_internal_row_index",
          ColumnNames.SPARK_ROW_INDEX);

  private final TableDefinition definition;
  private final ColumnMapping mapping;
  private final List<PartitionField> partitioning;
  private final CheckedColumns checked;

  /** The partition fields that some file has no value for, and that are not to be tried again. */
  private final Set<PartitionField> unfit;

  private DeltaLayout(
      TableDefinition definition, ColumnMapping mapping, List<PartitionField> partitioning) {
    this(definition, mapping, partitioning, Set.of());
  }

  private DeltaLayout(
      TableDefinition definition,
      ColumnMapping mapping,
      List<PartitionField> partitioning,
      Set<PartitionField> unfit) {
    this.unfit = unfit;
    this.definition = definition;
    this.mapping = mapping;
    this.partitioning = partitioning;
    this.checked = new CheckedColumns(definition, this::lookupNames);
  }

  /** The names by which readers look for a field. Under a mapping, old ones filter by its own. */
  private List<String> lookupNames(Field field) {
    List<String> names =
        new ArrayList<>(mapping == ColumnMapping.NONE ? List.of() : List.of(field.name()));
    if (mapping != ColumnMapping.ID) {
      names.add(physicalName(field));
      names.addAll(field.storedNames());
    }
    return names;
  }

  /** The simplest layout that the schema allows, because more readers support a simpler one. */
  static DeltaLayout preferred(TableDefinition definition) {
    TableSchema schema = definition.schema();
    requireUsableNames(schema);
    List<PartitionField> partitioning =
        definition.partitioning().stream()
            .filter(field -> field.transform() == PartitionField.Transform.IDENTITY)
            .filter(field -> field.column().isTopLevel())
            .distinct()
            .collect(toList());
    if (partitioning.size() == schema.fields().size() && definition.filesHoldPartitionColumns()) {
      // Readers expect at least one column to come from the files.
      partitioning = List.of();
    }
    DeltaLayout plain = new DeltaLayout(definition, ColumnMapping.NONE, partitioning);
    return plain.isAllowed()
        ? plain
        : plain.withNextMapping().orElseThrow(() -> DeltaHolds.NAME_REUSED.held());
  }

  private static void requireUsableNames(TableSchema schema) {
    ColumnNames names = new ColumnNames(schema, false);
    names.requireNoneReserved(RESERVED_NAMES, "Delta's reader");
    names.requireDistinctInAnyCase();
  }

  /**
   * The mirror's present layout, if its add actions stay correct under a new definition. Empty if
   * the mirror has to be restated.
   */
  static Optional<DeltaLayout> continuing(DeltaSnapshot mirror, TableDefinition definition) {
    requireUsableNames(definition.schema());
    List<PartitionField> partitioning =
        mirror.metadata().partitionColumns().stream()
            .map(name -> PartitionField.identity(ColumnPath.of(name)))
            .collect(toList());
    DeltaLayout layout = new DeltaLayout(definition, ColumnMapping.of(mirror), partitioning);
    if (!layout.isAllowed()
        || !partitioning.stream().allMatch(layout::hasColumnOf)
        || !layout.checked.carryOnFrom(mirror.metadata().property(CheckedColumns.KEY))) {
      return Optional.empty();
    }
    // Recorded type changes, and the ids that we assign under mapping by name, are worked out only
    // in a restatement. A mirror that has either needs one for any change of its schema.
    boolean evolvesInPlace =
        layout.mapping != ColumnMapping.NAME && !mirror.hasFeature(DeltaFeatures.TYPE_WIDENING);
    return Optional.of(layout).filter(same -> evolvesInPlace || layout.hasSchemaOf(mirror));
  }

  /**
   * This layout with the mirror's present mapping instead, if that leaves the mirror's schema
   * unchanged.
   */
  Optional<DeltaLayout> withMappingOf(DeltaSnapshot mirror) {
    return Optional.of(new DeltaLayout(definition, ColumnMapping.of(mirror), partitioning))
        .filter(same -> same.mapping != mapping && same.isAllowed() && same.hasSchemaOf(mirror));
  }

  private boolean hasSchemaOf(DeltaSnapshot mirror) {
    return DeltaSchemaWriter.isSchemaOf(this, mirror.metadata());
  }

  private boolean isAllowed() {
    Map<ColumnPath, Field> fields = schema().allFields();
    switch (mapping) {
      case ID:
        return schema().lookup() != Lookup.BY_NAME;
      case NAME:
        Set<ColumnPath> distinct = new HashSet<>();
        fields.forEach(
            (path, field) ->
                distinct.add(path.parent().child(physicalName(field).toLowerCase(Locale.ROOT))));
        return distinct.size() == fields.size();
      default:
        return fields.values().stream()
            .noneMatch(field -> NEEDS_MAPPING.matcher(field.name()).find());
    }
  }

  CheckedColumns checked() {
    return checked;
  }

  TableSchema schema() {
    return definition.schema();
  }

  ColumnMapping mapping() {
    return mapping;
  }

  List<PartitionField> partitioning() {
    return partitioning;
  }

  boolean isPartitionColumn(ColumnPath column) {
    return partitioning.contains(PartitionField.identity(column));
  }

  /** The name under which the log keeps a struct field's statistics and partition values. */
  String physicalName(Field field) {
    switch (mapping) {
      case ID:
        // Readers push filters down by this name, so it must not be that of any stored column.
        return "col-" + field.id().orElseThrow();
      case NAME:
        return field.storedNames().stream().findFirst().orElse(field.name());
      default:
        return field.name();
    }
  }

  DeltaLayout withoutPartitionField(PartitionField dropped) {
    List<PartitionField> others = new ArrayList<>(partitioning);
    others.remove(dropped);
    Set<PartitionField> tried = new HashSet<>(unfit);
    tried.add(dropped);
    return new DeltaLayout(definition, mapping, others, tried);
  }

  /** Adds a field by which the source was partitioned once. Empty if Delta cannot have it. */
  Optional<DeltaLayout> withPartitionField(PartitionField earlier) {
    List<PartitionField> all = new ArrayList<>(partitioning);
    all.add(earlier);
    return hasColumnOf(earlier) && !unfit.contains(earlier) && all.size() < schema().fields().size()
        ? Optional.of(new DeltaLayout(definition, mapping, all, unfit))
        : Optional.empty();
  }

  private boolean hasColumnOf(PartitionField field) {
    return field.column().isTopLevel() && schema().scalarFields().containsKey(field.column());
  }

  /** Whether some files may lack a partition column, so that the mirror cannot do without it. */
  boolean mayNeedPartitions() {
    return !definition.filesHoldPartitionColumns();
  }

  /** The layout with the next mapping that the schema allows, in the order none, id, name. */
  Optional<DeltaLayout> withNextMapping() {
    return Stream.of(ColumnMapping.NONE, ColumnMapping.ID, ColumnMapping.NAME)
        .dropWhile(earlier -> earlier != mapping)
        .skip(1)
        .map(next -> new DeltaLayout(definition, next, partitioning, unfit))
        .filter(DeltaLayout::isAllowed)
        .findFirst();
  }
}
