package org.apache.xtable.engine.format.hudi.source;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toList;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.xtable.engine.format.hudi.table.HudiHolds;
import org.apache.xtable.engine.format.hudi.table.SliceFile;
import org.apache.xtable.engine.format.hudi.table.TimelineFile;
import org.apache.xtable.engine.model.ColumnPath;
import org.apache.xtable.engine.model.DataType;
import org.apache.xtable.engine.model.DataType.Kind;
import org.apache.xtable.engine.model.Field;
import org.apache.xtable.engine.model.TableSchema;
import org.apache.xtable.engine.spi.Json;

/**
 * The schemas of a table that uses Hudi's schema on read. Its files carry no field ids: a column is
 * found under the name that its id had when the file was written.
 */
final class SchemaHistory {
  private static final String SCHEMA_KEY = "latest_schema";
  private static final String VERSION_ID = "version_id";

  /** By the instant that introduced a schema, then a struct's id, then a field's id: its name. */
  private final NavigableMap<Long, Map<Integer, Map<Integer, String>>> schemas = new TreeMap<>();

  /** The schemas in whose files a column's name belongs to another field, with that column. */
  private final Map<Long, ColumnPath> ambiguous = new HashMap<>();

  private final JsonNode current;
  private final Map<Long, TableSchema> asWritten = new HashMap<>();

  /** The names under which files hold a field. */
  private interface Naming {
    List<String> of(ColumnPath path, int parentId, int id);
  }

  private SchemaHistory(LoadedTable table, JsonNode current) {
    this.current = current;
    table
        .readSchemaHistory()
        .ifPresent(text -> Json.parse(text).path("schemas").forEach(this::add));
    add(current);
    schemas.tailMap(current.path(VERSION_ID).asLong(), false).clear();
  }

  /** Empty for a table that does not use schema on read. */
  static Optional<SchemaHistory> of(HudiVersion version) {
    return newestSchema(version).map(json -> new SchemaHistory(version.table(), Json.parse(json)));
  }

  /**
   * Gives each field its earlier names. Where a name has had two owners, side files take the place
   * of the older files, and the fields need none. Without side files, such a file holds the
   * version.
   */
  List<Field> withStoredNames(List<Field> fields, HudiVersion version) {
    List<Field> named = rename(ColumnPath.ROOT, fields, -1, current, this::storedNames);
    if (!reusesNames()) {
      return named;
    }
    if (version.table().context().spec().sideFiles()) {
      return fields;
    }
    LiveFiles.forEach(version, slice -> slice.base().ifPresent(this::requireUnambiguous));
    return named;
  }

  /** Known once {@link #withStoredNames} has run. */
  boolean reusesNames() {
    return !ambiguous.isEmpty();
  }

  /** The present schema, in which each field's stored name is the one that it has in a file. */
  TableSchema asWrittenIn(SliceFile file, TableSchema present) {
    return asWritten.computeIfAbsent(
        versionOf(file),
        versionId -> {
          Map<Integer, Map<Integer, String>> then = requireNonNull(schemas.get(versionId));
          return present.withFields(
              rename(
                  ColumnPath.ROOT,
                  present.fields(),
                  -1,
                  current,
                  (path, parentId, id) ->
                      List.of(
                          nameAmong(
                              then.getOrDefault(parentId, Map.of()),
                              id,
                              present.field(path).name()))));
        });
  }

  /** A field that did not exist yet gets a name that no column has, if its own was another's. */
  private static String nameAmong(Map<Integer, String> siblings, int id, String present) {
    boolean wasTaken = siblings.values().stream().anyMatch(present::equalsIgnoreCase);
    return siblings.getOrDefault(id, wasTaken ? present + " (absent)" : present);
  }

  /** Searches older commits too, since table services and some writers record no such schema. */
  static Optional<String> newestSchema(HudiVersion version) {
    Map.Entry<String, TimelineFile> newest = version.commitsByTime().lastEntry();
    if (newest == null) {
      return Optional.empty();
    }
    Optional<String> recorded = version.table().metadata(newest.getValue()).extra(SCHEMA_KEY);
    if (recorded.isPresent()) {
      return recorded;
    }
    Collection<TimelineFile> commits = version.commitsByTime().values();
    KnownSchemas known = version.table().schemas();
    known.noteWithoutIds(newest.getValue());
    if (known.haveNoIds(commits)) {
      return Optional.empty();
    }
    if (version.table().schemaFiles().isEmpty()) {
      commits.forEach(known::noteWithoutIds);
      return Optional.empty();
    }
    return version.newestFirst().flatMap(commit -> commit.extra(SCHEMA_KEY).stream()).findFirst();
  }

  private void add(JsonNode schema) {
    Map<Integer, Map<Integer, String>> structs = new HashMap<>();
    index(-1, schema, structs);
    schemas.put(schema.path(VERSION_ID).asLong(), structs);
  }

  private static void index(int id, JsonNode type, Map<Integer, Map<Integer, String>> structs) {
    for (JsonNode field : type.path("fields")) {
      int fieldId = field.path("id").asInt();
      structs.computeIfAbsent(id, key -> new HashMap<>()).put(fieldId, field.path("name").asText());
      index(fieldId, field.path("type"), structs);
    }
    for (String part : List.of(Field.ELEMENT, Field.VALUE)) {
      if (type.has(part)) {
        index(type.path(part + "_id").asInt(), type.path(part), structs);
      }
    }
  }

  private List<Field> rename(
      ColumnPath parent, List<Field> fields, int parentId, JsonNode struct, Naming naming) {
    Map<String, JsonNode> declared = new HashMap<>();
    struct.path("fields").forEach(field -> declared.put(field.path("name").asText(), field));
    List<Field> result = new ArrayList<>();
    for (Field field : fields) {
      JsonNode json = declared.get(field.name());
      if (json == null) {
        result.add(field);
        continue;
      }
      ColumnPath path = parent.child(field.name());
      int id = json.path("id").asInt();
      Field renamed = renameInside(path, field, id, json.path("type"), naming);
      result.add(renamed.withStoredNames(naming.of(path, parentId, id)));
    }
    return result;
  }

  private Field renameInside(ColumnPath path, Field field, int id, JsonNode type, Naming naming) {
    DataType renamed = field.type();
    List<Field> children = renamed.children();
    if (renamed.kind() == Kind.STRUCT) {
      renamed = DataType.struct(rename(path, children, id, type, naming));
    } else if (renamed.kind() == Kind.LIST) {
      renamed = DataType.list(renamePart(path, children.get(0), type, naming));
    } else if (renamed.kind() == Kind.MAP) {
      renamed = DataType.map(children.get(0), renamePart(path, children.get(1), type, naming));
    }
    return field.withType(renamed).withStoredNames(List.of(field.name()));
  }

  private Field renamePart(ColumnPath parent, Field part, JsonNode collection, Naming naming) {
    int id = collection.path(part.name() + "_id").asInt();
    return renameInside(parent.child(part.name()), part, id, collection.path(part.name()), naming);
  }

  private List<String> storedNames(ColumnPath path, int parentId, int id) {
    List<String> names =
        schemas.values().stream()
            .map(structs -> structs.getOrDefault(parentId, Map.of()).get(id))
            .filter(Objects::nonNull)
            .distinct()
            .collect(toList());
    for (var schema : schemas.entrySet()) {
      for (var other : schema.getValue().getOrDefault(parentId, Map.of()).entrySet()) {
        if (other.getKey() != id && names.stream().anyMatch(other.getValue()::equalsIgnoreCase)) {
          ambiguous.putIfAbsent(schema.getKey(), path);
        }
      }
    }
    return names;
  }

  private long versionOf(SliceFile file) {
    return Objects.requireNonNullElse(
        schemas.floorKey(Long.parseLong(file.time())), schemas.firstKey());
  }

  private void requireUnambiguous(SliceFile file) {
    ColumnPath column = ambiguous.get(versionOf(file));
    if (column != null) {
      throw HudiHolds.NAME_REUSED.held(column, file.name());
    }
  }
}
