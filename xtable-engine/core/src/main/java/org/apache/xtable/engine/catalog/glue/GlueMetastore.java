package org.apache.xtable.engine.catalog.glue;

import static java.util.stream.Collectors.toList;
import static org.apache.xtable.engine.catalog.glue.GlueApi.ALREADY_EXISTS;
import static org.apache.xtable.engine.catalog.glue.GlueApi.CONCURRENT_CHANGE;
import static org.apache.xtable.engine.catalog.glue.GlueApi.NOT_FOUND;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.xtable.engine.api.CatalogSpec;
import org.apache.xtable.engine.catalog.CatalogLocations;
import org.apache.xtable.engine.catalog.metastore.HiveStorageFormat;
import org.apache.xtable.engine.catalog.metastore.Metastore;
import org.apache.xtable.engine.catalog.metastore.TableContent;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.spi.Json;

/** The AWS Glue Data Catalog. */
public final class GlueMetastore implements Metastore {
  private final GlueApi glue;

  public GlueMetastore(CatalogSpec catalog) {
    this.glue = new GlueApi(catalog);
  }

  @Override
  public String spell(Location location) {
    return CatalogLocations.forCloud(location.toString());
  }

  @Override
  public String check() {
    glue.send("GetDatabases", Json.object().put("MaxResults", 1)).requireSuccessOr();
    return glue.signIn();
  }

  @Override
  public boolean mayStayOpen() {
    return false;
  }

  @Override
  public boolean hasLostConnection(RuntimeException problem) {
    return false;
  }

  @Override
  public void listDatabases(Consumer<List<String>> pages) {
    glue.forEachPage(
        "GetDatabases",
        Json.object(),
        page -> pages.accept(names(page.path("DatabaseList"), any -> true)));
  }

  @Override
  public void listTables(String database, boolean onlyIceberg, Consumer<List<String>> pages) {
    Predicate<JsonNode> isWanted =
        table ->
            !GlueTable.isView(table)
                && (!onlyIceberg
                    || table.at("/Parameters/table_type").asText().equalsIgnoreCase("iceberg"));
    glue.forEachPage(
        "GetTables",
        in(database),
        page -> pages.accept(names(page.path("TableList"), isWanted)),
        NOT_FOUND);
  }

  private static List<String> names(JsonNode items, Predicate<JsonNode> isWanted) {
    return items
        .valueStream()
        .filter(isWanted)
        .map(item -> item.path("Name").asText())
        .collect(toList());
  }

  private static ObjectNode in(String database) {
    return Json.object().put("DatabaseName", database);
  }

  @Override
  public Optional<StoredTable<?>> find(String database, String name) {
    return glue.send("GetTable", in(database).put("Name", name))
        .outputUnless(NOT_FOUND)
        .map(answer -> new GlueTable(glue, (ObjectNode) answer.required("Table")));
  }

  /** IAM decides before Glue finds that the table, or that version of it, does not exist. */
  @Override
  public void requireRightToUpdate(String database, String name) {
    ObjectNode input =
        glue.send("GetTable", in(database).put("Name", name))
            .outputUnless(NOT_FOUND)
            .map(answer -> (ObjectNode) answer.required("Table"))
            .map(table -> GlueTable.withContent(table, new GlueTable(glue, table).content()))
            .orElseGet(() -> Json.object().put("Name", name));
    ObjectNode request =
        in(database)
            .put("VersionId", String.valueOf(Integer.MAX_VALUE))
            .put("SkipArchive", true)
            .set("TableInput", input);
    glue.send("UpdateTable", request)
        .requireAllowed("change the entry", "glue:CreateTable and glue:UpdateTable on it");
  }

  @Override
  public boolean create(
      String database, String name, TableContent content, HiveStorageFormat format) {
    ObjectNode table = Json.object().put("Name", name);
    table
        .putObject("StorageDescriptor")
        .put("InputFormat", format.input())
        .put("OutputFormat", format.output())
        .putObject("SerdeInfo")
        .put("SerializationLibrary", format.serde());
    ObjectNode request = in(database).set("TableInput", GlueTable.withContent(table, content));
    GlueApi.Answer answer = glue.send("CreateTable", request);
    if (answer.isError(NOT_FOUND)) {
      ObjectNode creation = Json.object().set("DatabaseInput", Json.object().put("Name", database));
      glue.send("CreateDatabase", creation).requireSuccessOr(ALREADY_EXISTS, CONCURRENT_CHANGE);
      answer = glue.send("CreateTable", request);
    }
    return answer.outputUnless(ALREADY_EXISTS, CONCURRENT_CHANGE).isPresent();
  }

  /** The client holds no thread or connection, and keeps its credentials for the next session. */
  @Override
  public void close() {}
}
