package org.apache.xtable.engine.format.delta.log.action;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Optional;
import org.apache.xtable.engine.spi.Json;

/** An action that names a file. */
public abstract class FileAction extends Action {
  static final String PATH = "path";
  static final String PARTITION_VALUES = "partitionValues";
  static final String DELETION_VECTOR = "deletionVector";
  static final String DATA_CHANGE = "dataChange";

  FileAction(Kind<?> kind, JsonNode json) {
    super(kind, json);
  }

  /** A URI, which may be relative to the table's folder. */
  public String path() {
    return Json.required(json, PATH).asText();
  }

  public Optional<VectorDescriptor> vector() {
    JsonNode vector = json.path(DELETION_VECTOR);
    return vector.isObject() ? Optional.of(new VectorDescriptor(vector)) : Optional.empty();
  }

  public LogicalFile logicalFile() {
    return new LogicalFile(path(), vector().orElse(null));
  }

  /** False if the commit only moves rows between files, so that streams can skip the action. */
  public boolean isDataChange() {
    return json.path(DATA_CHANGE).asBoolean(true);
  }

  public boolean hasPartitionValue(String physicalName) {
    return json.path(PARTITION_VALUES).has(physicalName);
  }

  /** Empty if the value is null or absent. */
  public Optional<String> partitionValue(String physicalName) {
    return Optional.ofNullable(json.path(PARTITION_VALUES).path(physicalName).asText(null));
  }
}
