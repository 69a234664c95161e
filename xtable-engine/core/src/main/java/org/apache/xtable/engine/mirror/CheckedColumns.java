package org.apache.xtable.engine.mirror;

import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.apache.xtable.engine.model.DataType;
import org.apache.xtable.engine.model.Field;
import org.apache.xtable.engine.model.PartitionField;
import org.apache.xtable.engine.model.TableDefinition;
import org.apache.xtable.engine.model.TextDigest;
import org.apache.xtable.engine.spi.Json;

/**
 * The fields that a mirror's files were checked against, as digests stored with the mirror. They
 * let a change of schema that affects no file, such as most new columns, skip reading footers.
 */
public final class CheckedColumns {
  public static final String KEY = "xtable.checkedColumns";

  /** Limits the remembered digests of all tables together to a few megabytes. */
  private static final int MAX_REMEMBERED_FIELDS = 5000;

  /** Recent digests, by their inputs. Schemas seldom change, and a wide one is slow to digest. */
  private static final Map<List<Object>, Digests> REMEMBERED = new ConcurrentHashMap<>();

  private final Digests digests;
  private boolean filesHoldOthers;

  /** {@code lookupNames} gives the names under which readers look for a field in a file. */
  public CheckedColumns(TableDefinition definition, Function<Field, List<String>> lookupNames) {
    this(definition, lookupNames, List.of());
  }

  /**
   * Any change of {@code notableNames}, the columns whose name alone matters, checks every file.
   */
  public CheckedColumns(
      TableDefinition definition,
      Function<Field, List<String>> lookupNames,
      List<String> notableNames) {
    List<List<String>> names =
        definition.schema().allFields().values().stream().map(lookupNames).collect(toList());
    List<Object> key = List.of(definition, names, notableNames);
    Digests known = REMEMBERED.get(key);
    this.digests = known != null ? known : new Digests(definition, lookupNames, notableNames);
    if (known == null && digests.fields <= MAX_REMEMBERED_FIELDS) {
      int remembered = REMEMBERED.values().stream().mapToInt(other -> other.fields).sum();
      if (remembered + digests.fields > MAX_REMEMBERED_FIELDS) {
        REMEMBERED.clear();
      }
      REMEMBERED.put(key, digests);
    }
  }

  private CheckedColumns(Digests digests) {
    this.digests = digests;
  }

  /** For another commit with the same fields. */
  public CheckedColumns copy() {
    return new CheckedColumns(digests);
  }

  private static String digestOf(ArrayNode parts) {
    return TextDigest.shortOf(Json.write(parts), Character.MAX_RADIX);
  }

  /**
   * Whether files that passed the check against the stored fields would pass against these too. If
   * so, this also copies the stored flag that some file has columns which no field reads.
   */
  public boolean carryOnFrom(Optional<String> stored) {
    for (boolean flag : new boolean[] {false, true}) {
      if (digests.toJson(flag).equals(stored.orElse(null))) {
        filesHoldOthers = flag;
        return true;
      }
    }
    JsonNode earlier = stored.map(Json::parse).orElseGet(Json::object);
    if (!earlier.path("table").asText().equals(digests.table)) {
      return false;
    }
    boolean holdOthers = earlier.path("filesHoldOthers").asBoolean();
    Set<String> added = new HashSet<>(digests.columns.keySet());
    digests.columns.values().forEach(added::addAll);
    for (Map.Entry<String, JsonNode> column : earlier.path("columns").properties()) {
      Set<String> below = column.getValue().valueStream().map(JsonNode::asText).collect(toSet());
      Set<String> belowNow = digests.columns.get(column.getKey());
      if (belowNow != null && !belowNow.containsAll(below)) {
        return false;
      }
      holdOthers |= belowNow == null;
      added.remove(column.getKey());
      added.removeAll(below);
    }
    if (!added.isEmpty() && (holdOthers || added.stream().anyMatch(digests.needValues::contains))) {
      return false;
    }
    filesHoldOthers = holdOthers;
    return true;
  }

  /** A digest of all fields, which changes with any of them and with their order. */
  public String digest() {
    ArrayNode parts = Json.object().arrayNode().add(digests.table);
    digests.columns.forEach((column, below) -> below.forEach(parts.add(column)::add));
    return digestOf(parts);
  }

  /** The record to store, once the check has seen every file that is new to the mirror. */
  public String toJson(boolean sawOtherColumns) {
    return digests.toJson(filesHoldOthers || sawOtherColumns);
  }

  /** The digests of one definition. Not changed once built, so that threads can share them. */
  private static final class Digests {
    final int fields;
    final String table;
    private final String withOthers;
    private final String withoutOthers;

    /** By each top-level field's digest, the digests of the fields below it. */
    final Map<String, Set<String>> columns = new LinkedHashMap<>();

    /** The fields that are required or have a default. A file that lacks one needs a check. */
    final Set<String> needValues = new HashSet<>();

    Digests(
        TableDefinition definition,
        Function<Field, List<String>> lookupNames,
        List<String> notableNames) {
      this.fields = definition.schema().allFields().size();
      ArrayNode parts = Json.object().arrayNode().add(definition.schema().lookup().name());
      for (PartitionField field : definition.partitioning()) {
        field.column().names().forEach(parts.add(field.transform().name())::add);
        parts.add(digest("", definition.schema().field(field.column()), lookupNames));
      }
      notableNames.forEach(parts::add);
      this.table = digestOf(parts);
      for (Field field : definition.schema().fields()) {
        Set<String> below = new LinkedHashSet<>();
        columns.put(collect("", field, below, lookupNames), below);
      }
      ObjectNode json = Json.object().put("table", table).put("filesHoldOthers", false);
      ObjectNode stored = json.putObject("columns");
      columns.forEach((column, below) -> below.forEach(stored.putArray(column)::add));
      this.withoutOthers = Json.write(json);
      this.withOthers = Json.write(json.put("filesHoldOthers", true));
    }

    String toJson(boolean filesHoldOthers) {
      return filesHoldOthers ? withOthers : withoutOthers;
    }

    private String collect(
        String parent, Field field, Set<String> below, Function<Field, List<String>> names) {
      String own = digest(parent, field, names);
      if (field.hasDefault() || !field.nullable()) {
        needValues.add(own);
      }
      field.type().children().forEach(child -> below.add(collect(own, child, below, names)));
      return own;
    }

    private static String digest(String parent, Field field, Function<Field, List<String>> names) {
      DataType type = field.type();
      ArrayNode parts =
          Json.object()
              .arrayNode()
              .add(parent)
              .add(field.id().orElse(null))
              .add(type.kind().name())
              .add(type.precision())
              .add(type.scale())
              .add(field.nullable())
              .add(field.hasDefault());
      field.defaultValue().ifPresent(value -> parts.add(value.toString()));
      if (field.charWidth() > 0) {
        parts.add(field.charWidth());
      }
      if (field.countsMilliseconds()) {
        parts.add("milliseconds");
      }
      names.apply(field).forEach(parts::add);
      return digestOf(parts);
    }
  }
}
