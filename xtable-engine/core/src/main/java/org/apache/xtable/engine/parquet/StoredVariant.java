package org.apache.xtable.engine.parquet;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.parquet.schema.LogicalTypeAnnotation.VariantLogicalTypeAnnotation;
import org.apache.xtable.engine.convert.Conversion;
import org.apache.xtable.engine.convert.Conversions;
import org.apache.xtable.engine.hold.HeldException;
import org.apache.xtable.engine.hold.Holds;
import org.apache.xtable.engine.model.ColumnPath;
import org.apache.xtable.engine.model.DataType;
import org.apache.xtable.engine.model.DataType.Kind;
import org.apache.xtable.engine.model.Field;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.model.TableSchema;

/**
 * The group in which a file holds a variant. It has the encoded {@code metadata} and {@code value},
 * and if the writer shredded the values, a {@code typed_value} with their common parts.
 */
public final class StoredVariant {
  public static final String METADATA = "metadata";
  public static final String VALUE = "value";
  public static final String TYPED_VALUE = "typed_value";

  private final StoredColumn group;

  StoredVariant(StoredColumn group) {
    this.group = group;
  }

  /**
   * The groups of a file that have Parquet's logical type for variants, whether or not the table
   * still has their columns. Spark 4.0 does not write that type.
   */
  public static Stream<StoredVariant> annotatedIn(StoredColumn parent) {
    return parent.parquetType().getLogicalTypeAnnotation() instanceof VariantLogicalTypeAnnotation
        ? Stream.of(new StoredVariant(parent))
        : parent.children().stream().flatMap(StoredVariant::annotatedIn);
  }

  public boolean isTopLevel() {
    return group.parquetPath().size() == 1;
  }

  public boolean isShredded() {
    return group.children().stream().anyMatch(part -> part.name().equals(TYPED_VALUE));
  }

  /** The Parquet column that has a value wherever the variant has. */
  List<String> pathOfMetadata() {
    List<String> path = new ArrayList<>(group.parquetPath());
    path.add(METADATA);
    return path;
  }

  /** Holds the mirror unless Spark's reader and Iceberg's both know every part of the group. */
  void requireKnownLayout(Location file, ColumnPath path, TableSchema source) {
    Optional<StoredColumn> unknown = unknownPart(StoredVariant::isKnownScalar);
    if (unknown.isPresent()) {
      throw heldOn(file, path, unknown.get()).endedBySideFiles(unknownTo(source).isEmpty());
    }
  }

  /** Holds the mirror unless the source's own reader knows them, as a copy has to follow it. */
  void requireKnownToSource(Location file, ColumnPath path, TableSchema source) {
    Optional<StoredColumn> unknown = unknownTo(source);
    if (unknown.isPresent()) {
      throw heldOn(file, path, unknown.get()).endedBySideFiles(false);
    }
  }

  private static HeldException heldOn(Location file, ColumnPath path, StoredColumn part) {
    return Holds.VARIANT_LAYOUT.held(
        file, path, part.parquetType().toString().replaceAll("\\s+", " "));
  }

  private Optional<StoredColumn> unknownTo(TableSchema source) {
    return unknownPart(
        source.lookup().isSparks()
            ? StoredVariant::isKnownToSpark
            : StoredVariant::isKnownToIceberg);
  }

  /** What the source's reader makes of a shredded scalar's values, before it encodes them. */
  public static Conversion conversionOf(StoredColumn scalar, TableSchema source) {
    return scalar
        .primitiveType()
        .filter(type -> Set.of(Kind.DATE, Kind.TIMESTAMP, Kind.TIMESTAMP_NTZ).contains(type.kind()))
        .flatMap(
            type ->
                new Conversions(source, scalar.parquetType().asPrimitiveType(), scalar.calendar())
                    .of(Optional.of(type), Field.of(scalar.name(), type, true)))
        .orElse(Conversion.NONE);
  }

  private Optional<StoredColumn> unknownPart(Predicate<StoredColumn> isKnown) {
    boolean isVariant =
        group.isNestedAs(Kind.STRUCT)
            && group.children().size() > 1
            && group.children().stream().anyMatch(part -> isBytes(part, METADATA));
    return isVariant ? unknownPart(group, Set.of(METADATA, VALUE), isKnown) : Optional.of(group);
  }

  /** Searches the group of one value, which may have the named parts beside its typed value. */
  private static Optional<StoredColumn> unknownPart(
      StoredColumn value, Set<String> encoded, Predicate<StoredColumn> isKnown) {
    if (!value.isNestedAs(Kind.STRUCT)) {
      return Optional.of(value);
    }
    return value.children().stream()
        .filter(part -> encoded.stream().noneMatch(name -> isBytes(part, name)))
        .flatMap(
            part ->
                (part.name().equals(TYPED_VALUE)
                        ? unknownPartOfTyped(part, isKnown)
                        : Optional.of(part))
                    .stream())
        .findFirst();
  }

  private static Optional<StoredColumn> unknownPartOfTyped(
      StoredColumn typed, Predicate<StoredColumn> isKnown) {
    if (!typed.isNestedAs(Kind.STRUCT) && !isStandardList(typed)) {
      return isKnown.test(typed) ? Optional.empty() : Optional.of(typed);
    }
    return typed.children().stream()
        .flatMap(member -> unknownPart(member, Set.of(VALUE), isKnown).stream())
        .findFirst();
  }

  /** Iceberg's reader looks for the repeated group by its name. */
  private static boolean isStandardList(StoredColumn column) {
    return column.isNestedAs(Kind.LIST)
        && !column.isTwoLevelList()
        && column.parquetType().asGroupType().containsField("list");
  }

  private static boolean isKnownScalar(StoredColumn column) {
    Kind kind = column.primitiveType().map(DataType::kind).orElse(null);
    boolean isConverted =
        (kind == Kind.DATE || kind == Kind.TIMESTAMP) && column.calendar().isJulian(false);
    return isKnownToSpark(column) && isKnownToIceberg(column) && !isConverted;
  }

  /** Spark lacks UUIDs, times and nanoseconds here. */
  private static boolean isKnownToSpark(StoredColumn column) {
    return column.primitiveType().filter(type -> type.kind() != Kind.FIXED).isPresent();
  }

  /** Iceberg has those, and lacks Spark's older encodings. */
  private static boolean isKnownToIceberg(StoredColumn column) {
    return column.standInType().isPresent()
        || (isKnownToSpark(column) && !column.isInt96() && !column.isMillisecondTimestamp());
  }

  private static boolean isBytes(StoredColumn part, String name) {
    return part.name().equals(name)
        && part.primitiveType().filter(type -> type.kind() == Kind.BINARY).isPresent();
  }
}
