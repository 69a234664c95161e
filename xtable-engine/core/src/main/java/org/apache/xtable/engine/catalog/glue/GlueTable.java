package org.apache.xtable.engine.catalog.glue;

import static java.util.stream.Collectors.toList;
import static org.apache.xtable.engine.catalog.glue.GlueApi.ALREADY_EXISTS;
import static org.apache.xtable.engine.catalog.glue.GlueApi.CONCURRENT_CHANGE;
import static org.apache.xtable.engine.catalog.glue.GlueApi.NOT_FOUND;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.iceberg.relocated.com.google.common.collect.Lists;
import org.apache.xtable.engine.catalog.CatalogException;
import org.apache.xtable.engine.catalog.metastore.Metastore;
import org.apache.xtable.engine.catalog.metastore.Metastore.StoredPartition;
import org.apache.xtable.engine.catalog.metastore.MetastoreColumn;
import org.apache.xtable.engine.catalog.metastore.TableContent;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.spi.Json;

/** One table of Glue, as it was read. */
final class GlueTable implements Metastore.StoredTable<ObjectNode> {
  private static final String EXTERNAL = "EXTERNAL_TABLE";
  private static final String STORAGE = "StorageDescriptor";
  private static final int DELETE_BATCH_SIZE = 25;

  private final GlueApi glue;
  private final ObjectNode table;

  GlueTable(GlueApi glue, ObjectNode table) {
    this.glue = glue;
    this.table = table;
  }

  /** Glue's UpdateTable replaces the whole definition, so what others set is repeated. */
  static ObjectNode withContent(ObjectNode table, TableContent content) {
    ObjectNode input =
        table
            .deepCopy()
            .retain("Name", "Description", "Owner", "Retention", STORAGE)
            .put("TableType", EXTERNAL);
    content.parameters().forEach(input.putObject("Parameters")::put);
    addColumns(
        input.putArray("PartitionKeys"), content.partitionKeys(), table.path("PartitionKeys"));
    ObjectNode storage = input.withObjectProperty(STORAGE).put("Location", content.location());
    addColumns(storage.putArray("Columns"), content.columns(), table.path(STORAGE).path("Columns"));
    content
        .serdeParameters()
        .forEach(storage.withObjectProperty("SerdeInfo").putObject("Parameters")::put);
    if (content.parameter(TableContent.METADATA_LOCATION).isPresent()) {
      // An Iceberg mirror's data is one level above its location, and credentials must cover it.
      storage
          .putArray("AdditionalLocations")
          .add(new Location(content.location()).parent().toString());
    }
    return input;
  }

  private static void addColumns(ArrayNode result, List<MetastoreColumn> columns, JsonNode before) {
    for (MetastoreColumn column : columns) {
      ObjectNode entry =
          before
              .valueStream()
              .filter(old -> old.path("Name").asText().equalsIgnoreCase(column.name()))
              .findFirst()
              .map(JsonNode::<ObjectNode>deepCopy)
              .orElseGet(Json::object);
      entry.put("Name", column.name()).put("Type", column.type()).put("Comment", column.comment());
      result.add(entry.removeNulls());
    }
  }

  private static List<MetastoreColumn> columnsIn(JsonNode columns) {
    return columns
        .valueStream()
        .map(
            column ->
                new MetastoreColumn(
                    column.path("Name").asText(),
                    column.path("Type").asText(""),
                    column.path("Comment").textValue()))
        .collect(toList());
  }

  private static StoredPartition<ObjectNode> partitionIn(JsonNode partition) {
    JsonNode storage = partition.path(STORAGE);
    return new StoredPartition<>(
        (ObjectNode) partition,
        Json.requiredTexts(partition, "Values"),
        storage.path("Location").asText(""),
        columnsIn(storage.path("Columns")));
  }

  @Override
  public TableContent content() {
    JsonNode storage = table.path(STORAGE);
    return TableContent.of(
        storage.path("Location").asText(""),
        Json.texts(table.path("Parameters")),
        Json.texts(storage.at("/SerdeInfo/Parameters")),
        columnsIn(storage.path("Columns")),
        columnsIn(table.path("PartitionKeys")));
  }

  @Override
  public boolean isExternal() {
    return table.path("TableType").asText(EXTERNAL).equalsIgnoreCase(EXTERNAL);
  }

  static boolean isView(JsonNode table) {
    return table.path("TableType").asText().endsWith("_VIEW");
  }

  @Override
  public boolean isView() {
    return isView(table);
  }

  private ObjectNode inDatabase() {
    return Json.object().set("DatabaseName", table.get("DatabaseName"));
  }

  private ObjectNode aboutPartitions() {
    return inDatabase().set("TableName", table.get("Name"));
  }

  @Override
  public void drop() {
    // If it is not found, another driver was first.
    glue.send("DeleteTable", inDatabase().set("Name", table.get("Name")))
        .requireSuccessOr(NOT_FOUND);
  }

  @Override
  public String inputFormat() {
    return table.path(STORAGE).path("InputFormat").asText("");
  }

  @Override
  public boolean updatesAtomically() {
    return true;
  }

  @Override
  public boolean update(TableContent content) {
    ObjectNode request =
        inDatabase()
            .put("VersionId", table.path("VersionId").textValue())
            // Each archived version counts against a quota of the account.
            .put("SkipArchive", true)
            .set("TableInput", withContent(table, content));
    return glue.send("UpdateTable", request.removeNulls())
        .outputUnless(CONCURRENT_CHANGE, NOT_FOUND)
        .isPresent();
  }

  @Override
  public void forEachPage(boolean withColumns, Consumer<List<StoredPartition<ObjectNode>>> action) {
    glue.forEachPage(
        "GetPartitions",
        aboutPartitions().put("ExcludeColumnSchema", !withColumns),
        page ->
            action.accept(
                page.path("Partitions")
                    .valueStream()
                    .map(GlueTable::partitionIn)
                    .collect(toList())));
  }

  @Override
  public void giveTableColumns(List<ObjectNode> partitions) {
    ObjectNode request = aboutPartitions();
    ArrayNode entries = request.putArray("Entries");
    for (ObjectNode partition : partitions) {
      ObjectNode input = partition.deepCopy().retain("Values", "Parameters", STORAGE);
      input.withObjectProperty(STORAGE).set("Columns", table.path(STORAGE).get("Columns"));
      entries
          .addObject()
          .<ObjectNode>set("PartitionValueList", partition.get("Values"))
          .set("PartitionInput", input);
    }
    sendBatch("BatchUpdatePartition", request, NOT_FOUND);
  }

  @Override
  public void addPartitions(Map<List<String>, String> locations) {
    ObjectNode request = aboutPartitions();
    ArrayNode inputs = request.putArray("PartitionInputList");
    locations.forEach(
        (values, location) -> {
          ObjectNode input = inputs.addObject();
          values.forEach(input.putArray("Values")::add);
          input.set(
              STORAGE, table.withObjectProperty(STORAGE).deepCopy().put("Location", location));
        });
    sendBatch("BatchCreatePartition", request, ALREADY_EXISTS);
  }

  @Override
  public void dropPartitions(List<List<String>> partitions) {
    for (List<List<String>> batch : Lists.partition(partitions, DELETE_BATCH_SIZE)) {
      ObjectNode request = aboutPartitions();
      ArrayNode dropped = request.putArray("PartitionsToDelete");
      batch.forEach(values -> values.forEach(dropped.addObject().putArray("Values")::add));
      sendBatch("BatchDeletePartition", request, NOT_FOUND);
    }
  }

  /** Glue answers a batch with success even when some of its partitions failed. */
  private void sendBatch(String action, ObjectNode request, String harmlessCode) {
    for (JsonNode error : glue.send(action, request).output().path("Errors")) {
      String code = error.at("/ErrorDetail/ErrorCode").asText();
      if (!code.equals(harmlessCode)) {
        throw new CatalogException(
            String.format(
                "Glue refused the partition %s with %s (%s).",
                error.path(error.has("PartitionValues") ? "PartitionValues" : "PartitionValueList"),
                code,
                error.at("/ErrorDetail/ErrorMessage").asText()),
            "Check the job's permissions and the account's quotas.");
      }
    }
  }
}
