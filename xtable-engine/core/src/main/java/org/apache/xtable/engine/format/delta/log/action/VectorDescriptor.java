package org.apache.xtable.engine.format.delta.log.action;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import org.apache.xtable.engine.spi.Json;

/**
 * The part of a file action that says where the positions of the file's deleted rows are stored.
 */
public final class VectorDescriptor {
  /** The storage type of a vector whose bytes are in the descriptor. */
  public static final String INLINE = "i";

  /** The storage type of a vector in a file that is named by its path. */
  public static final String BY_PATH = "p";

  /** The storage type of a vector in a file that is named by a folder of the table and a UUID. */
  public static final String BY_UUID = "u";

  final JsonNode json;

  VectorDescriptor(JsonNode json) {
    this.json = json;
  }

  public static VectorDescriptor byUuid(String folderAndUuid, int offset, int size, long rows) {
    ObjectNode json =
        Json.object().put("storageType", BY_UUID).put("pathOrInlineDv", folderAndUuid);
    json.put("offset", offset).put("sizeInBytes", size).put("cardinality", rows);
    return new VectorDescriptor(json);
  }

  public String storageType() {
    return Json.required(json, "storageType").asText();
  }

  public String pathOrBytes() {
    return Json.required(json, "pathOrInlineDv").asText();
  }

  public long offset() {
    return json.path("offset").asLong();
  }

  public int sizeInBytes() {
    return Json.required(json, "sizeInBytes").asInt();
  }

  /** The number of deleted rows. */
  public long cardinality() {
    return json.path("cardinality").asLong();
  }

  /** The id by which the protocol tells two vectors of one file apart. */
  public String uniqueId() {
    return json.path("storageType").asText()
        + json.path("pathOrInlineDv").asText()
        + (json.hasNonNull("offset") ? "@" + offset() : "");
  }
}
