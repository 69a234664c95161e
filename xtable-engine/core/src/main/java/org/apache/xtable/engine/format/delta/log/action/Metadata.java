package org.apache.xtable.engine.format.delta.log.action;

import static java.util.stream.Collectors.toMap;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.apache.xtable.engine.spi.Json;

/** The action that holds the table's identity, schema, partition columns and properties. */
public final class Metadata extends Action {
  public static final Kind<Metadata> KIND = new Kind<>("metaData", Metadata::new);

  private Metadata(JsonNode json) {
    super(KIND, json);
  }

  /**
   * The metadata of a table of Parquet files, with the identity of its earlier metadata, if any.
   */
  public static Metadata of(
      Optional<Metadata> earlier,
      String defaultName,
      String schema,
      List<String> partitionColumns,
      Map<String, String> properties) {
    String id = earlier.map(Metadata::id).orElseGet(() -> UUID.randomUUID().toString());
    String name = earlier.map(old -> old.json.path("name").textValue()).orElse(defaultName);
    Optional<Long> created = earlier.map(old -> old.json.path("createdTime").asLong());
    ObjectNode json = Json.object().put("id", id).put("name", name).put("schemaString", schema);
    json.put("createdTime", created.orElseGet(System::currentTimeMillis));
    json.putObject("format").put("provider", "parquet").putObject("options");
    partitionColumns.forEach(json.putArray("partitionColumns")::add);
    properties.forEach(json.putObject("configuration")::put);
    return new Metadata(json);
  }

  public String id() {
    return Json.required(json, "id").asText();
  }

  public String fileFormat() {
    return json.path("format").path("provider").asText("parquet");
  }

  /** The schema as JSON. */
  public String schema() {
    return json.path("schemaString").asText("{}");
  }

  public List<String> partitionColumns() {
    return texts(json.path("partitionColumns"));
  }

  public Optional<String> property(String key) {
    return Optional.ofNullable(json.path("configuration").path(key).textValue());
  }

  public Map<String, String> properties() {
    return json.path("configuration")
        .propertyStream()
        .collect(toMap(Map.Entry::getKey, property -> property.getValue().asText()));
  }
}
