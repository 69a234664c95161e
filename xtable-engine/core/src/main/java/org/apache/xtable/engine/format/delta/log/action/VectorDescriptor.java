package org.apache.xtable.engine.format.delta.log.action;

import com.fasterxml.jackson.databind.JsonNode;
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

  private static final String STORAGE_TYPE = "storageType";
  private static final String PATH_OR_BYTES = "pathOrInlineDv";
  private static final String OFFSET = "offset";
  private static final String SIZE = "sizeInBytes";
  private static final String CARDINALITY = "cardinality";

  final JsonNode json;

  VectorDescriptor(JsonNode json) {
    this.json = json;
  }

  public static VectorDescriptor byUuid(String folderAndUuid, int offset, int size, long rows) {
    return new VectorDescriptor(
        Json.object()
            .put(STORAGE_TYPE, BY_UUID)
            .put(PATH_OR_BYTES, folderAndUuid)
            .put(OFFSET, offset)
            .put(SIZE, size)
            .put(CARDINALITY, rows));
  }

  public String storageType() {
    return Json.required(json, STORAGE_TYPE).asText();
  }

  public String pathOrBytes() {
    return Json.required(json, PATH_OR_BYTES).asText();
  }

  public long offset() {
    return json.path(OFFSET).asLong();
  }

  public int sizeInBytes() {
    return Json.required(json, SIZE).asInt();
  }

  /** The number of deleted rows. */
  public long cardinality() {
    return json.path(CARDINALITY).asLong();
  }

  /** The id by which the protocol tells two vectors of one file apart. */
  public String uniqueId() {
    return json.path(STORAGE_TYPE).asText()
        + json.path(PATH_OR_BYTES).asText()
        + (json.hasNonNull(OFFSET) ? "@" + offset() : "");
  }
}
