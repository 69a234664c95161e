package org.apache.xtable.engine.format.delta.log.action;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import org.apache.xtable.engine.spi.Json;

/**
 * The action that names a file of changed rows. The change feed reads it, and nothing else does.
 */
public final class ChangeFile extends FileAction {
  private static final Kind<ChangeFile> KIND = new Kind<>("cdc", ChangeFile::new);

  private ChangeFile(JsonNode json) {
    super(KIND, json);
  }

  /** Names a file that does not exist. Its size is not 0, since Spark skips an empty file. */
  public static ChangeFile missing(String path, List<String> partitionKeys) {
    ObjectNode json = Json.object().put(PATH, path).put("size", 1).put(DATA_CHANGE, false);
    partitionKeys.forEach(json.putObject(PARTITION_VALUES)::putNull);
    return new ChangeFile(json);
  }
}
