package org.apache.xtable.engine.format.delta.log.action;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;
import java.util.zip.Checksum;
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

  /**
   * A checksum of all that a reader takes from the action, but for its vector, its tags and its
   * time, which some sources do not keep. Two CRCs are many times faster than a digest.
   */
  public long fingerprint() {
    StringBuilder fields = new StringBuilder(path());
    fields.append('\0').append(json.path("size").asText());
    fields.append('\0').append(json.size() - (json.has(DATA_CHANGE) ? 1 : 0));
    for (Map.Entry<String, JsonNode> value : json.path(PARTITION_VALUES).properties()) {
      fields.append('\0').append(value.getKey()).append(value.getValue().isNull() ? '\0' : '\1');
      fields.append(value.getValue().asText());
    }
    Checksum high = new CRC32C();
    Checksum low = new CRC32();
    for (String text : List.of(fields.append('\0').toString(), statistics())) {
      byte[] bytes = text.getBytes(UTF_8);
      high.update(bytes);
      low.update(bytes);
    }
    return high.getValue() << Integer.SIZE | low.getValue();
  }

  /** The action as text, without the statistics, which take most of the room. */
  public String toBareText() {
    return Json.write(copy().retain(PATH, PARTITION_VALUES, "size", DELETION_VECTOR, "tags"));
  }

  public static AddFile ofText(String text) {
    return new AddFile(Json.parse(text));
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
