package org.apache.xtable.it.exactness.random;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.xtable.it.exactness.TableFiles;

/** A Delta table whose log is written directly, as CONVERT and writers other than Spark do. */
final class ImportingDelta implements ImportingTable {
  private static final JsonNodeFactory JSON = JsonNodeFactory.instance;

  private final Path folder;
  private final Table keeper;
  private final boolean isPartitioned;
  private final String id = UUID.randomUUID().toString();
  private final Map<Integer, String> physicalNames = new HashMap<>();
  private String mapping;
  private int version;

  ImportingDelta(Path folder, Schema schema, boolean isPartitioned, String mapping) {
    this.folder = folder;
    this.keeper = new ImportingIceberg(Path.of(folder + "-schema"), schema, false).schemaKeeper();
    this.isPartitioned = isPartitioned;
    this.mapping = mapping;
    folder.resolve("_delta_log").toFile().mkdirs();
    schemaChanged();
  }

  @Override
  public Table schemaKeeper() {
    return keeper;
  }

  @Override
  public String storedName(NestedField field) {
    return mapping.equals("none") || field.name().equals(RandomRows.PARTITION)
        ? field.name()
        : physicalNames.getOrDefault(field.fieldId(), "stored-" + field.fieldId());
  }

  @Override
  public ForeignFile.Ids ids() {
    return mapping.equals("none") ? ForeignFile.Ids.NONE : ForeignFile.Ids.ALL;
  }

  @Override
  public boolean storesPartitionColumn() {
    return !isPartitioned;
  }

  @Override
  public Path newFile(String name) {
    return folder.resolve(isPartitioned ? "part=1" : "").resolve(name);
  }

  @Override
  public void add(Path file) {
    ObjectNode add =
        JSON.objectNode()
            .put("path", folder.relativize(file).toString())
            .put("size", file.toFile().length())
            .put("modificationTime", 1)
            .put("dataChange", true);
    ObjectNode values = add.putObject("partitionValues");
    if (isPartitioned) {
      values.put(RandomRows.PARTITION, "1");
    }
    if (version % 2 == 0) {
      add.put("stats", "{\"numRecords\":" + RandomRows.ROWS + "}");
    }
    commit("{\"add\":" + add + "}");
  }

  @Override
  public void schemaChanged() {
    ObjectNode metadata =
        JSON.objectNode()
            .put("id", id)
            .put("schemaString", type(keeper.schema().asStruct()).toString());
    metadata.putObject("format").put("provider", "parquet").putObject("options");
    ArrayNode partitionColumns = metadata.putArray("partitionColumns");
    if (isPartitioned) {
      partitionColumns.add(RandomRows.PARTITION);
    }
    metadata
        .putObject("configuration")
        .put("delta.columnMapping.mode", mapping)
        .put("delta.columnMapping.maxColumnId", "1000");
    commit(
        """
        {"protocol":{"minReaderVersion":3,"minWriterVersion":7,"readerFeatures":%1$s,"writerFeatures":%1$s}}
        {"metaData":%2$s}"""
            .formatted("[\"columnMapping\",\"timestampNtz\"]", metadata));
  }

  @Override
  public String tend(Random random) {
    if (mapping.equals("none")) {
      TypeUtil.indexById(keeper.schema().asStruct())
          .forEach((fieldId, field) -> physicalNames.put(fieldId, field.name()));
      mapping = "name";
    }
    schemaChanged();
    return "column mapping " + mapping;
  }

  private void commit(String actions) {
    String info = "{\"commitInfo\":{\"timestamp\":" + version + ",\"operation\":\"WRITE\"}}\n";
    TableFiles.overwrite(
        folder.resolve("_delta_log/%020d.json".formatted(version++)),
        (info + actions + "\n").getBytes(UTF_8));
  }

  private JsonNode type(Type type) {
    return switch (type.typeId()) {
      case STRUCT -> struct(type.asStructType().fields());
      case LIST ->
          JSON.objectNode()
              .put("type", "array")
              .put("containsNull", true)
              .set("elementType", type(type.asListType().elementType()));
      case MAP ->
          JSON.objectNode()
              .put("type", "map")
              .put("keyType", "string")
              .put("valueContainsNull", true)
              .set("valueType", type(type.asMapType().valueType()));
      case INTEGER -> JSON.textNode("integer");
      case TIMESTAMP ->
          JSON.textNode(
              type.equals(Types.TimestampType.withZone()) ? "timestamp" : "timestamp_ntz");
      default -> JSON.textNode(type.toString().replace(" ", ""));
    };
  }

  private JsonNode struct(List<NestedField> fields) {
    ObjectNode struct = JSON.objectNode().put("type", "struct");
    ArrayNode array = struct.putArray("fields");
    for (NestedField field : fields) {
      ObjectNode json = array.addObject().put("name", field.name()).put("nullable", true);
      json.set("type", type(field.type()));
      ObjectNode metadata = json.putObject("metadata");
      if (!mapping.equals("none")) {
        metadata
            .put("delta.columnMapping.id", field.fieldId())
            .put("delta.columnMapping.physicalName", storedName(field));
      }
      if (field.initialDefault() != null) {
        metadata.put("EXISTS_DEFAULT", field.initialDefault().toString());
      }
    }
    return struct;
  }
}
