package org.apache.xtable.engine.format.iceberg.metadata;

import static java.util.stream.Collectors.toCollection;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.mapping.MappedField;
import org.apache.iceberg.mapping.MappedFields;
import org.apache.iceberg.mapping.NameMapping;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.xtable.engine.spi.LimitedFiles;
import org.jspecify.annotations.Nullable;

/**
 * The lists and maps whose elements a mirror's name mapping hides from Iceberg's Spark reader. That
 * reader runs past a row's end in a two-level list, and fails only at some later row, so a query
 * with a LIMIT gets wrong values. If it finds no id for the elements, it fails before the first
 * row.
 *
 * <p>The mapping spells such elements in capitals. Spark matches its names exactly, and Trino in
 * any case.
 */
public final class HiddenElements {
  private static final Set<String> PART_NAMES = Set.of("element", "key", "value");

  private final Set<Integer> collections;

  private HiddenElements(Set<Integer> collections) {
    this.collections = collections;
  }

  /** Those of a mirror's version, which follow from its schema and its reader limits. */
  public static HiddenElements of(TableMetadata mirror) {
    return of(mirror.schema(), Optional.ofNullable(mirror.properties().get(LimitedFiles.KEY)));
  }

  /** Takes the limits in their stored form. */
  public static HiddenElements of(Schema schema, Optional<String> storedLimits) {
    // Most mirrors have some limit, and few have this one.
    Optional<String> limits =
        storedLimits.filter(text -> text.contains(IcebergLimits.TWO_LEVEL_LIST.code()));
    return new HiddenElements(
        LimitedFiles.limitsOf(limits).stream()
            .filter(limit -> limit.code().equals(IcebergLimits.TWO_LEVEL_LIST.code()))
            .flatMap(limit -> limit.columns().stream())
            .flatMap(column -> Stream.ofNullable(schema.asStruct().field(column)))
            .flatMap(HiddenElements::hideableIn)
            .collect(toSet()));
  }

  /** Whether hiding its elements makes Spark fail on this list or map, and leaves Trino exact. */
  public static boolean canHide(Schema schema, int collection) {
    return schema.columns().stream()
        .flatMap(HiddenElements::hideableIn)
        .anyMatch(id -> id == collection);
  }

  /** Spark loads an inner struct whole, whatever ids it finds there. */
  private static Stream<Integer> hideableIn(NestedField column) {
    List<NestedField> candidates =
        column.type().isStructType() ? column.type().asStructType().fields() : List.of(column);
    return candidates.stream()
        .filter(field -> field.type().isNestedType() && hasNoStruct(field.type()))
        .map(NestedField::fieldId);
  }

  /** Without ids for a struct's fields, Spark would read nulls. With them, it loads the list. */
  private static boolean hasNoStruct(Type type) {
    return type.isPrimitiveType()
        || ((type.isListType() || type.isMapType())
            && type.asNestedType().fields().stream().allMatch(part -> hasNoStruct(part.type())));
  }

  public boolean containsAll(HiddenElements other) {
    return collections.containsAll(other.collections);
  }

  public NameMapping hideIn(NameMapping mapping) {
    return respell(mapping, name -> name.toUpperCase(Locale.ROOT));
  }

  /** Undoes {@link #hideIn}. */
  public NameMapping showIn(NameMapping mapping) {
    return respell(mapping, name -> name.toLowerCase(Locale.ROOT));
  }

  private NameMapping respell(NameMapping mapping, UnaryOperator<String> spelling) {
    return collections.isEmpty()
        ? mapping
        : NameMapping.of(respell(mapping.asMappedFields(), false, spelling));
  }

  private MappedFields respell(
      MappedFields fields, boolean areParts, UnaryOperator<String> spelling) {
    return MappedFields.of(
        fields.fields().stream()
            .map(
                field ->
                    MappedField.of(
                        field.id(),
                        areParts ? respell(field.names(), spelling) : field.names(),
                        respellBelow(field, spelling)))
            .collect(toList()));
  }

  private @Nullable MappedFields respellBelow(MappedField field, UnaryOperator<String> spelling) {
    return field.nestedMapping() == null
        ? null
        : respell(field.nestedMapping(), collections.contains(field.id()), spelling);
  }

  private static Set<String> respell(Set<String> names, UnaryOperator<String> spelling) {
    return names.stream()
        .map(
            name ->
                PART_NAMES.contains(name.toLowerCase(Locale.ROOT)) ? spelling.apply(name) : name)
        .collect(toCollection(LinkedHashSet::new));
  }
}
