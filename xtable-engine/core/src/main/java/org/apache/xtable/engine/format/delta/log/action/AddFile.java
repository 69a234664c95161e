package org.apache.xtable.engine.format.delta.log.action;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Map;
import java.util.Optional;
import org.apache.xtable.engine.spi.Json;

/** The action that makes a data file part of the table. */
public final class AddFile extends FileAction {
  public static final Kind<AddFile> KIND = new Kind<>("add", AddFile::new);

  static final String STATISTICS = "stats";

  private AddFile(JsonNode json) {
    super(KIND, json);
  }

  public static AddFile of(
      String path,
      Map<String, Optional<String>> partition,
      long size,
      long time,
      String statistics) {
    ObjectNode json = Json.object().put(PATH, path);
    ObjectNode values = json.putObject(PARTITION_VALUES);
    partition.forEach((column, value) -> values.put(column, value.orElse(null)));
    return new AddFile(
        json.put("size", size).put("modificationTime", time).put(STATISTICS, statistics));
  }

  public AddFile withVector(VectorDescriptor vector, String tag, String tagValue) {
    ObjectNode changed = copy().set(DELETION_VECTOR, vector.json);
    changed.putObject("tags").put(tag, tagValue);
    return new AddFile(changed);
  }

  public AddFile withDataChange(boolean isDataChange) {
    return new AddFile(copy().put(DATA_CHANGE, isDataChange));
  }

  /** A copy without the statistics, which takes far less memory. */
  public AddFile trimmed() {
    return new AddFile(copy().retain(PATH, PARTITION_VALUES, "size", DELETION_VECTOR, "tags"));
  }

  public long size() {
    return Json.required(json, "size").asLong();
  }

  public long modificationTime() {
    return json.path("modificationTime").asLong();
  }

  /** The statistics as JSON, or empty text if there are none. */
  public String statistics() {
    return json.path(STATISTICS).asText("");
  }

  public Optional<String> tag(String name) {
    return Optional.ofNullable(json.path("tags").path(name).asText(null));
  }
}
