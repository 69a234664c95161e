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

  private static final String ID = "id";
  private static final String NAME = "name";
  private static final String SCHEMA = "schemaString";
  private static final String CREATED_TIME = "createdTime";
  private static final String FORMAT = "format";
  private static final String PROVIDER = "provider";
  private static final String PARTITION_COLUMNS = "partitionColumns";
  private static final String PROPERTIES = "configuration";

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
    ObjectNode json =
        Json.object()
            .put(ID, earlier.map(Metadata::id).orElseGet(() -> UUID.randomUUID().toString()))
            .put(NAME, earlier.map(old -> old.json.path(NAME).textValue()).orElse(defaultName))
            .put(SCHEMA, schema)
            .put(
                CREATED_TIME,
                earlier
                    .map(old -> old.json.path(CREATED_TIME).asLong())
                    .orElseGet(System::currentTimeMillis));
    json.putObject(FORMAT).put(PROVIDER, "parquet").putObject("options");
    partitionColumns.forEach(json.putArray(PARTITION_COLUMNS)::add);
    properties.forEach(json.putObject(PROPERTIES)::put);
    return new Metadata(json);
  }

  public String id() {
    return Json.required(json, ID).asText();
  }

  public String fileFormat() {
    return json.path(FORMAT).path(PROVIDER).asText("parquet");
  }

  /** The schema as JSON. */
  public String schema() {
    return json.path(SCHEMA).asText("{}");
  }

  public List<String> partitionColumns() {
    return texts(json.path(PARTITION_COLUMNS));
  }

  public Optional<String> property(String key) {
    return Optional.ofNullable(json.path(PROPERTIES).path(key).textValue());
  }

  public Map<String, String> properties() {
    return json.path(PROPERTIES)
        .propertyStream()
        .collect(toMap(Map.Entry::getKey, property -> property.getValue().asText()));
  }
}
