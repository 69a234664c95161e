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

/** How a Delta mirror presents a definition: its column mapping and its partition columns. */
final class DeltaLayout {

  /** Delta's protocol allows these in a name only under column mapping. */
  private static final Pattern NEEDS_MAPPING = Pattern.compile("[ ,;{}()\\n\\t=]");

  /** Delta adds columns of these names as it reads deletion vectors, or Spark does. */
  private static final Set<String> RESERVED_NAMES =
      Set.of(
          "__delta_internal_is_row_deleted",
          "__delta_internal_row_index",
          ColumnNames.SPARK_ROW_INDEX);

  private final TableDefinition definition;
  private final ColumnMapping mapping;
  private final List<PartitionField> partitioning;
  private final CheckedColumns checked;

  private DeltaLayout(
      TableDefinition definition, ColumnMapping mapping, List<PartitionField> partitioning) {
    this.definition = definition;
    this.mapping = mapping;
    this.partitioning = partitioning;
    this.checked = new CheckedColumns(definition, this::lookupNames);
  }

  /** Under mapping by id every file has ids, so no reader looks at names. */
  private List<String> lookupNames(Field field) {
    List<String> names = new ArrayList<>();
    if (mapping != ColumnMapping.ID) {
      names.add(physicalName(field));
      names.addAll(field.storedNames());
    }
    return names;
  }

  /** The plainest layout that can be right, so that the most readers can use the mirror. */
  static DeltaLayout preferred(TableDefinition definition) {
    TableSchema schema = definition.schema();
    requireUsableNames(schema);
    List<PartitionField> partitioning =
        definition.partitioning().stream()
            .filter(
                field ->
                    field.transform() == PartitionField.Transform.IDENTITY
                        && field.column().isTopLevel())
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

  /** The layout that a mirror has, if its entries stay right under a new definition. */
  static Optional<DeltaLayout> continuing(DeltaSnapshot mirror, TableDefinition definition) {
    requireUsableNames(definition.schema());
    DeltaLayout layout =
        new DeltaLayout(
            definition,
            ColumnMapping.of(mirror),
            mirror.metadata().partitionColumns().stream()
                .map(name -> PartitionField.identity(ColumnPath.of(name)))
                .collect(toList()));
    if (!layout.isAllowed()
        || !layout.checked.carryOnFrom(mirror.metadata().property(CheckedColumns.KEY))) {
      return Optional.empty();
    }
    // Type changes, and ids that we gave, are worked out only when every file is written.
    boolean evolvesInPlace =
        layout.mapping != ColumnMapping.NAME && !mirror.hasFeature(DeltaFeatures.TYPE_WIDENING);
    return Optional.of(layout).filter(same -> evolvesInPlace || layout.hasSchemaOf(mirror));
  }

  /** The same with a mirror's own mapping, if that presents the schema as the mirror does. */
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
        Set<Map.Entry<ColumnPath, String>> taken = new HashSet<>();
        return fields.entrySet().stream()
            .allMatch(
                field ->
                    taken.add(
                        Map.entry(
                            field.getKey().parent(),
                            physicalName(field.getValue()).toLowerCase(Locale.ROOT))));
      default:
        return fields.values().stream()
            .noneMatch(field -> NEEDS_MAPPING.matcher(field.name()).find());
    }
  }

  CheckedColumns checked() {
    return checked;
  }

  TableDefinition definition() {
    return definition;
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
    return new DeltaLayout(
        definition,
        mapping,
        partitioning.stream().filter(field -> !field.equals(dropped)).collect(toList()));
  }

  /** Mappings are tried from none over id to name. */
  Optional<DeltaLayout> withNextMapping() {
    return Stream.of(ColumnMapping.NONE, ColumnMapping.ID, ColumnMapping.NAME)
        .dropWhile(earlier -> earlier != mapping)
        .skip(1)
        .map(next -> new DeltaLayout(definition, next, partitioning))
        .filter(DeltaLayout::isAllowed)
        .findFirst();
  }
}
