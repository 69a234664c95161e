package org.apache.xtable.engine.mirror;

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
import java.util.function.Function;
import org.apache.xtable.engine.model.DataType;
import org.apache.xtable.engine.model.Field;
import org.apache.xtable.engine.model.PartitionField;
import org.apache.xtable.engine.model.TableDefinition;
import org.apache.xtable.engine.model.TextDigest;
import org.apache.xtable.engine.parquet.FileCheck;
import org.apache.xtable.engine.spi.Json;

/**
 * The fields that a mirror's files were checked against, as digests stored with the mirror. They
 * let a change of schema that affects no file, such as most new columns, skip reading footers.
 */
public final class CheckedColumns {
  public static final String KEY = "xtable.checkedColumns";

  private final Function<Field, List<String>> lookupNames;
  private final String table;

  /** By each top-level field's digest, the digests of the fields below it. */
  private final Map<String, Set<String>> columns = new LinkedHashMap<>();

  /** The fields that are required or have a default. A file that lacks one needs a check. */
  private final Set<String> needValues = new HashSet<>();

  private boolean filesHoldOthers;

  /**
   * The function gives the names by which the source's or the mirror's reader looks for a field.
   */
  public CheckedColumns(TableDefinition definition, Function<Field, List<String>> lookupNames) {
    this.lookupNames = lookupNames;
    ArrayNode parts = Json.object().arrayNode().add(definition.schema().lookup().name());
    for (PartitionField field : definition.partitioning()) {
      field.column().names().forEach(parts.add(field.transform().name())::add);
      parts.add(digest("", definition.schema().field(field.column())));
    }
    this.table = digest(parts);
    for (Field field : definition.schema().fields()) {
      Set<String> below = new LinkedHashSet<>();
      columns.put(collect("", field, below), below);
    }
  }

  private String collect(String parent, Field field, Set<String> below) {
    String own = digest(parent, field);
    if (field.hasDefault() || !field.nullable()) {
      needValues.add(own);
    }
    field.type().children().forEach(child -> below.add(collect(own, child, below)));
    return own;
  }

  private String digest(String parent, Field field) {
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
    lookupNames.apply(field).forEach(parts::add);
    return digest(parts);
  }

  private static String digest(ArrayNode parts) {
    return TextDigest.shortOf(Json.write(parts), Character.MAX_RADIX);
  }

  /**
   * Whether files that passed the check under a stored record would pass under these fields too. If
   * so, this record takes over whether any of them holds other columns.
   */
  public boolean carryOnFrom(Optional<String> stored) {
    JsonNode earlier = stored.map(Json::parse).orElseGet(Json::object);
    if (!earlier.path("table").asText().equals(table)) {
      return false;
    }
    boolean holdOthers = earlier.path("filesHoldOthers").asBoolean();
    Set<String> added = new HashSet<>(columns.keySet());
    columns.values().forEach(added::addAll);
    for (Map.Entry<String, JsonNode> column : earlier.path("columns").properties()) {
      Set<String> below = column.getValue().valueStream().map(JsonNode::asText).collect(toSet());
      Set<String> belowNow = columns.get(column.getKey());
      if (belowNow != null && !belowNow.containsAll(below)) {
        return false;
      }
      holdOthers |= belowNow == null;
      added.remove(column.getKey());
      added.removeAll(below);
    }
    if (!added.isEmpty() && (holdOthers || added.stream().anyMatch(needValues::contains))) {
      return false;
    }
    filesHoldOthers = holdOthers;
    return true;
  }

  /** A digest of all fields, which changes with any of them and with their order. */
  public String digest() {
    ArrayNode parts = Json.object().arrayNode().add(table);
    columns.forEach((column, below) -> below.forEach(parts.add(column)::add));
    return digest(parts);
  }

  /** The record to store, once the check has seen every file that is new to the mirror. */
  public String toJson(FileCheck check) {
    ObjectNode json =
        Json.object()
            .put("table", table)
            .put("filesHoldOthers", filesHoldOthers || check.sawOtherColumns());
    ObjectNode digests = json.putObject("columns");
    columns.forEach((column, below) -> below.forEach(digests.putArray(column)::add));
    return Json.write(json);
  }
}
