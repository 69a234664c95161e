package org.apache.xtable.engine.format.delta.log.action;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import org.apache.xtable.engine.spi.Json;

/** The action that takes a data file out of the table. */
public final class RemoveFile extends FileAction {
  public static final Kind<RemoveFile> KIND = new Kind<>("remove", RemoveFile::new);

  private RemoveFile(JsonNode json) {
    super(KIND, json);
  }

  public static RemoveFile of(LogicalFile file, long time, boolean isDataChange) {
    ObjectNode json = Json.object().put(PATH, file.path);
    if (file.vector != null) {
      json.set(DELETION_VECTOR, file.vector.json);
    }
    return new RemoveFile(json.put("deletionTimestamp", time).put(DATA_CHANGE, isDataChange));
  }

  /** Deletes the rows of a file, with all that the change feed needs to read them. */
  public static RemoveFile withRowsOf(AddFile add, long time) {
    ObjectNode json = of(add.logicalFile(), time, true).copy().put("extendedFileMetadata", true);
    json.put("size", add.size()).putObject(PARTITION_VALUES);
    add.json.path(PARTITION_VALUES).forEachEntry(json.withObjectProperty(PARTITION_VALUES)::set);
    return new RemoveFile(json);
  }
}
