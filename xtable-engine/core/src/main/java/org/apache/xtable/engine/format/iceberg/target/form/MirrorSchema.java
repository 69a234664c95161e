package org.apache.xtable.engine.format.iceberg.target.form;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.iceberg.Schema;
import org.apache.iceberg.mapping.MappedField;
import org.apache.iceberg.mapping.MappedFields;
import org.apache.iceberg.mapping.NameMapping;
import org.apache.iceberg.mapping.NameMappingParser;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.xtable.engine.format.iceberg.metadata.IcebergHolds;
import org.apache.xtable.engine.format.iceberg.metadata.IcebergValues;
import org.apache.xtable.engine.format.iceberg.metadata.Spellings;
import org.apache.xtable.engine.hold.ColumnNames;
import org.apache.xtable.engine.model.ColumnPath;
import org.apache.xtable.engine.model.DataType;
import org.apache.xtable.engine.model.Field;
import org.apache.xtable.engine.model.TableSchema;
import org.apache.xtable.engine.spi.Json;
import org.jspecify.annotations.Nullable;

/**
 * A mirror's Iceberg schema and name mapping. The source's field ids are used if it has them, since
 * its files do too. Otherwise a stored name keeps the id that it was first given, dropped or not,
 * as the one mapping has to serve every retained snapshot.
 */
public final class MirrorSchema {
  /** Leaves room for the ids that the source will give to its future columns. */
  private static final int FIRST_ID_BESIDE_SOURCE_IDS = 1_000_000;

  private final TableSchema source;
  private final boolean usesSourceIds;
  private final boolean needsIdsInFiles;
  private final Map<ColumnPath, Integer> ids = new HashMap<>();
  private final Schema schema;
  private final NameMapping nameMapping;
  private final NameMapping earlierMapping;
  private int lastId;
  private Map.@Nullable Entry<NameMapping, String> mappingText;

  /**
   * Thrown if a field id would change its meaning. It ends the work at once, since Iceberg cannot
   * even build a mapping that has an id twice.
   */
  private static final class Contradiction extends RuntimeException {
    private static final long serialVersionUID = 1L;
  }

  private MirrorSchema(
      TableSchema source, NameMapping earlierMapping, int lastColumnId, boolean mayCopy) {
    requireUsableNames(source);
    this.source = source;
    this.earlierMapping = earlierMapping;
    this.usesSourceIds =
        hasIds(DataType.struct(source.fields()))
            && source.allFields().values().stream()
                .flatMap(field -> field.id().stream())
                .allMatch(new HashSet<>()::add);
    this.needsIdsInFiles =
        mayCopy && usesSourceIds && !addStoredNames("", source.fields(), new HashSet<>());
    this.lastId =
        usesSourceIds ? Math.max(lastColumnId, FIRST_ID_BESIDE_SOURCE_IDS - 1) : lastColumnId;
    MappedFields mapped =
        assignIds(ColumnPath.ROOT, source.fields(), earlierMapping.asMappedFields());
    requireDistinctStoredNames("", mapped, new HashSet<>());
    this.nameMapping = NameMapping.of(mapped);
    this.schema = new Schema(fields(ColumnPath.ROOT, source.fields(), false));
  }

  private static void requireUsableNames(TableSchema source) {

    new ColumnNames(source, false).requireDistinctInAnyCase();
    Map<String, Long> spellings =
        source.allFields().keySet().stream().collect(groupingBy(MirrorSchema::dotted, counting()));
    Set<ColumnPath> withDots = new HashSet<>();
    for (ColumnPath path : source.allFields().keySet()) {
      if (spellings.getOrDefault(dotted(path), 0L) > 1) {
        for (ColumnPath part = path; !part.equals(ColumnPath.ROOT); part = part.parent()) {
          if (part.name().contains(".")) {
            withDots.add(part);
          }
        }
      }
    }
    new ColumnNames(source, true).requireNone(withDots::contains, IcebergHolds.DOTTED_NAME::held);
  }

  private static String dotted(ColumnPath path) {
    return String.join(".", path.names()).toLowerCase(Locale.ROOT);
  }

  /** Iceberg indexes the mapping by full dotted names, so no two fields may share one. */
  private void requireDistinctStoredNames(String prefix, MappedFields fields, Set<String> taken) {
    for (MappedField field : fields.fields()) {
      for (String name : field.names()) {
        if (!taken.add(prefix + name)) {
          if (earlierMapping.asMappedFields().size() > 0) {
            throw new Contradiction();
          }
          throw IcebergHolds.NAME_REUSED.held(prefix + name);
        }
        if (field.nestedMapping() != null) {
          requireDistinctStoredNames(prefix + name + ".", field.nestedMapping(), taken);
        }
      }
    }
  }

  /** Returns false once a full dotted name comes up twice. */
  private static boolean addStoredNames(String prefix, List<Field> fields, Set<String> taken) {
    return fields.stream()
        .allMatch(
            field ->
                field.storedNames().stream()
                    .allMatch(
                        name ->
                            taken.add(prefix + name)
                                && addStoredNames(
                                    prefix + name + ".", field.type().children(), taken)));
  }

  /** Whether no mapping can have the stored names, so that files without ids have to be copied. */
  boolean needsIdsInFiles() {
    return needsIdsInFiles;
  }

  public static MirrorSchema fresh(TableSchema source, boolean mayCopy) {
    return new MirrorSchema(source, NameMapping.of(List.of()), 0, mayCopy);
  }

  /** Empty if entries and snapshots written under the earlier mapping would be misread. */
  public static Optional<MirrorSchema> continuing(
      TableSchema source, NameMapping earlierMapping, int lastColumnId, boolean mayCopy) {
    try {
      return Optional.of(new MirrorSchema(source, earlierMapping, lastColumnId, mayCopy));
    } catch (Contradiction e) {
      return Optional.empty();
    }
  }

  public TableSchema source() {
    return source;
  }

  public Schema schema() {
    return schema;
  }

  public NameMapping nameMapping() {
    return nameMapping;
  }

  /** The stored form of this schema's mapping, or of one that a commit has made from it. */
  String toJson(NameMapping mapping) {
    // A mapping equals only itself.
    if (mappingText == null || !mappingText.getKey().equals(mapping)) {
      mappingText = Map.entry(mapping, Json.write(Json.parse(NameMappingParser.toJson(mapping))));
    }
    return mappingText.getValue();
  }

  public int id(ColumnPath column) {
    return requireNonNull(ids.get(column));
  }

  private static boolean hasIds(DataType type) {
    return type.children().stream()
        .allMatch(field -> (type.isCollection() || field.id().isPresent()) && hasIds(field.type()));
  }

  private MappedFields assignIds(
      ColumnPath parent, List<Field> fields, @Nullable MappedFields earlier) {
    List<MappedField> leftOver = new ArrayList<>(earlier == null ? List.of() : earlier.fields());
    List<MappedField> mapped = new ArrayList<>();
    for (Field given : fields) {
      Field field = needsIdsInFiles ? given.withStoredNames(List.of(given.name())) : given;
      Optional<MappedField> before =
          leftOver.stream()
              .filter(candidate -> !Collections.disjoint(candidate.names(), field.storedNames()))
              .findFirst();
      before.ifPresent(leftOver::remove);
      Optional<Integer> earlierId = before.map(MappedField::id);
      Optional<Integer> sourceId = usesSourceIds ? field.id() : Optional.empty();
      int id = sourceId.or(() -> earlierId).orElseGet(() -> ++lastId);
      if (earlierId.isPresent() ? earlierId.get() != id : earlierMapping.find(id) != null) {
        throw new Contradiction();
      }
      ColumnPath path = parent.child(field.name());
      ids.put(path, id);
      MappedFields children =
          assignIds(
              path, field.type().children(), before.map(MappedField::nestedMapping).orElse(null));
      Set<String> spellings = Spellings.of(field, before.orElse(null));
      mapped.add(MappedField.of(id, spellings, children.size() == 0 ? null : children));
    }
    Set<String> names = new HashSet<>();
    mapped.forEach(field -> names.addAll(field.names()));
    leftOver.removeIf(field -> !Collections.disjoint(field.names(), names));
    if (leftOver.stream().anyMatch(field -> Spellings.areAlike(field.names(), names))) {
      // A later file may need that spelling, and Trino, which ignores case, fails on such a
      // mapping.
      throw new Contradiction();
    }
    mapped.addAll(leftOver);
    return MappedFields.of(mapped);
  }

  /**
   * Makes the fields of an optional struct optional too. Before 1.10.1, Iceberg's filters assume
   * that a required field is never null, even where its struct is.
   */
  private List<Types.NestedField> fields(
      ColumnPath parent, List<Field> fields, boolean inOptionalStruct) {
    List<Types.NestedField> result = new ArrayList<>();
    for (Field field : fields) {
      ColumnPath path = parent.child(field.name());
      boolean isOptional = field.nullable() || inOptionalStruct;
      result.add(
          Types.NestedField.builder()
              .withId(id(path))
              .withName(field.name())
              .isOptional(isOptional)
              .ofType(type(path, field.type(), isOptional))
              .withDoc(field.comment().orElse(null))
              .build());
    }
    return result;
  }

  private Type type(ColumnPath path, DataType type, boolean isOptional) {
    List<Types.NestedField> parts =
        fields(path, type.children(), isOptional && type.kind() == DataType.Kind.STRUCT);
    switch (type.kind()) {
      case BYTE:
      case SHORT:
        return Types.IntegerType.get();
      case DECIMAL:
        return Types.DecimalType.of(type.precision(), type.scale());
      case FIXED:
        return Types.FixedType.ofLength(type.length());
      case VARIANT:
        return Types.VariantType.get();
      case LIST:
        Types.NestedField element = parts.get(0);
        return element.isOptional()
            ? Types.ListType.ofOptional(element.fieldId(), element.type())
            : Types.ListType.ofRequired(element.fieldId(), element.type());
      case MAP:
        Types.NestedField key = parts.get(0);
        Types.NestedField value = parts.get(1);
        return value.isOptional()
            ? Types.MapType.ofOptional(key.fieldId(), value.fieldId(), key.type(), value.type())
            : Types.MapType.ofRequired(key.fieldId(), value.fieldId(), key.type(), value.type());
      case STRUCT:
        return Types.StructType.of(parts);
      default:
        return requireNonNull(IcebergValues.SIMPLE_TYPES.get(type.kind()));
    }
  }
}
