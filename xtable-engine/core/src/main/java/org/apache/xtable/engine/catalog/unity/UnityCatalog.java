package org.apache.xtable.engine.catalog.unity;

import static java.util.stream.Collectors.toList;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.hadoop.fs.Path;
import org.apache.xtable.engine.api.CatalogConnection.CatalogTable;
import org.apache.xtable.engine.api.CatalogConnection.RatifiedCommits;
import org.apache.xtable.engine.api.CatalogSpec;
import org.apache.xtable.engine.api.Publication;
import org.apache.xtable.engine.catalog.Catalog;
import org.apache.xtable.engine.catalog.CatalogException;
import org.apache.xtable.engine.catalog.CatalogLocations;
import org.apache.xtable.engine.catalog.PublishAttempt;
import org.apache.xtable.engine.catalog.http.CatalogResponse;
import org.apache.xtable.engine.catalog.http.Endpoint;
import org.apache.xtable.engine.catalog.http.Exchange;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.spi.Json;
import org.apache.xtable.engine.spi.MirrorDescription;
import org.apache.xtable.engine.spi.TableContext;
import org.apache.xtable.engine.storage.Storage;
import org.apache.xtable.engine.storage.vended.StorageGrant;

/** Unity Catalog, which holds Delta mirrors as external tables. */
public final class UnityCatalog implements Catalog {
  private static final String API_PATH = "/api/2.1/unity-catalog";

  private final Endpoint endpoint;
  private final String api;
  private final String defaultCatalog;

  public UnityCatalog(CatalogSpec spec, ClassLoader job) {
    this.endpoint = new Endpoint(spec, Exchange.plain(spec), ConnectorSignIn.of(spec, job));
    this.api = endpoint.uri().endsWith(API_PATH) ? endpoint.uri() : endpoint.uri() + API_PATH;
    this.defaultCatalog = spec.option("warehouse").orElse(spec.name());
  }

  @Override
  public String check() {
    return endpoint.check(api + "/catalogs?max_results=1");
  }

  @Override
  public void listNamespaces(List<String> parent, int depth, Consumer<List<String>> pages) {
    if (depth == 2 && parent.isEmpty()) {
      list("catalogs", "", any -> true, pages);
    } else if (depth <= 2) {
      list(
          "schemas",
          "catalog_name=" + Endpoint.escape(depth == 1 ? defaultCatalog : parent.get(0)) + "&",
          any -> true,
          pages);
    }
  }

  @Override
  public void listTables(
      List<String> namespace, boolean onlyIceberg, Consumer<List<String>> pages) {
    List<String> schema = fullName(namespace, "*");
    String query =
        String.format(
            "catalog_name=%s&schema_name=%s&omit_columns=true&",
            Endpoint.escape(schema.get(0)), Endpoint.escape(schema.get(1)));
    list("tables", query, entry -> !isView(entry), pages);
  }

  /**
   * With {@code max_results=0} the server chooses a page's size. Without it, Databricks sends all.
   */
  private void list(
      String kind, String query, Predicate<JsonNode> isWanted, Consumer<List<String>> pages) {
    endpoint.forEachPage(
        api + "/" + kind + "?" + query + "max_results=0&page_token=",
        "next_page_token",
        page ->
            pages.accept(
                page.path(kind)
                    .valueStream()
                    .filter(isWanted)
                    .map(item -> item.path("name").asText())
                    .collect(toList())));
  }

  private static boolean isView(JsonNode entry) {
    return entry.path("table_type").asText().endsWith("VIEW");
  }

  @Override
  public Optional<CatalogTable> findTable(List<String> namespace, String table) {
    return find(fullName(namespace, table))
        .filter(entry -> !isView(entry) && entry.hasNonNull("storage_location"))
        .map(
            entry ->
                CatalogTable.of(
                    locationOf(entry),
                    entry.path("data_source_format").asText(),
                    Json.texts(entry.path("properties")),
                    null));
  }

  @Override
  public RatifiedCommits ratifiedCommits(List<String> namespace, String table) {
    List<String> name = fullName(namespace, table);
    UnityCommits commits = new UnityCommits(endpoint);
    return commits
        .fromDeltaApi(inDeltaApi(name))
        .or(() -> find(name).flatMap(entry -> commits.fromPreviewApi(api, entry)))
        .orElseThrow(
            () ->
                new CatalogException(
                    "It manages the commits of no table " + String.join(".", name) + ".",
                    "Name the table as the catalog that manages it does."));
  }

  @Override
  public StorageGrant vend(List<String> namespace, String table) {
    JsonNode entry = endpoint.get(api + "/tables/" + dotted(fullName(namespace, table))).json();
    return new UnityCredentials(endpoint, api).of(entry, locationOf(entry));
  }

  private String inDeltaApi(List<String> name) {
    return String.format(
        "%s/delta/v1/catalogs/%s/schemas/%s/tables/%s",
        api,
        Endpoint.escape(name.get(0)),
        Endpoint.escape(name.get(1)),
        Endpoint.escape(name.get(2)));
  }

  /** The catalog, the schema and the table. */
  private List<String> fullName(List<String> namespace, String table) {
    if (namespace.isEmpty() || namespace.size() > 2) {
      throw CatalogException.lasting(
          "Unity Catalog has no name like " + String.join(".", namespace) + "." + table + ".",
          "Give schema.table or catalog.schema.table after the name of the definition.");
    }
    return List.of(
        namespace.size() == 2 ? namespace.get(0) : defaultCatalog,
        namespace.get(namespace.size() - 1),
        table);
  }

  private Optional<JsonNode> find(List<String> name) {
    CatalogResponse response = endpoint.get(api + "/tables/" + dotted(name));
    return response.status() == 404 ? Optional.empty() : Optional.of(response.json());
  }

  private static String dotted(List<String> name) {
    return Endpoint.escape(String.join(".", name));
  }

  private static String locationOf(JsonNode entry) {
    String text = entry.path("storage_location").asText("");
    try {
      return new Path(new URI(text)).toString();
    } catch (URISyntaxException notEscaped) {
      return text;
    }
  }

  @Override
  public boolean hasEntry(Publication name, TableContext table) {
    return findOurs(name, table.mirrorRoot()).isPresent();
  }

  /** No table has a new UUID, and Unity takes no name with a space or a slash. */
  @Override
  public void requireRightToWrite(Publication entry, TableContext table, boolean exists) {
    List<String> name = fullName(entry.namespace(), entry.table());
    if (exists) {
      ObjectNode request = Json.object();
      request
          .putArray("requirements")
          .addObject()
          .put("type", "assert-table-uuid")
          .put("uuid", UUID.randomUUID().toString());
      request
          .putArray("updates")
          .addObject()
          .put("action", "remove-properties")
          .putArray("removals")
          .add("xtable.doctor");
      endpoint
          .send("POST", inDeltaApi(name), request)
          .requireAllowed("change the entry", "MODIFY and SELECT on the table");
    } else {
      ObjectNode request = newEntry(name, table.mirrorRoot()).put("name", "xtable doctor/probe");
      request.putArray("columns");
      endpoint
          .send("POST", api + "/tables", request)
          .requireAllowed(
              "create the entry",
              "USE CATALOG, USE SCHEMA and CREATE TABLE, and CREATE EXTERNAL TABLE on the mirror's location");
    }
  }

  private static ObjectNode newEntry(List<String> name, Location root) {
    ObjectNode entry =
        Json.object()
            .put("catalog_name", name.get(0))
            .put("schema_name", name.get(1))
            .put("name", name.get(2))
            .put("table_type", "EXTERNAL")
            .put("data_source_format", "DELTA")
            .put(
                "storage_location",
                CatalogLocations.forCloud(new Path(root.toString()).toUri().toString()));
    entry.putObject("properties").put(CatalogTable.MIRROR, "true");
    return entry;
  }

  private Optional<JsonNode> findOurs(Publication name, Location root) {
    Optional<JsonNode> found = find(fullName(name.namespace(), name.table()));
    if (found.isPresent() && !serves(found.get(), root)) {
      throw CatalogException.foreignEntry(
          name, "the " + kindOf(found.get()) + " table at " + locationOf(found.get()));
    }
    return found;
  }

  private static boolean serves(JsonNode entry, Location root) {
    return kindOf(entry).equals("EXTERNAL DELTA")
        && CatalogLocations.isSame(locationOf(entry), root);
  }

  private static String kindOf(JsonNode entry) {
    return entry.path("table_type").asText() + " " + entry.path("data_source_format").asText();
  }

  @Override
  public boolean drop(Publication entry, Location root, Storage storage) {
    List<String> name = fullName(entry.namespace(), entry.table());
    return find(name).filter(found -> serves(found, root)).isPresent() && delete(name);
  }

  /** Unity deletes no file of an external table. */
  private boolean delete(List<String> name) {
    return endpoint.send("DELETE", api + "/tables/" + dotted(name), null).hasDeleted();
  }

  @Override
  public Outcome publish(PublishAttempt attempt) {
    List<String> name = fullName(attempt.publication().namespace(), attempt.publication().table());
    Location root = attempt.table().mirrorRoot();
    Optional<JsonNode> found = findOurs(attempt.publication(), root);
    if (found.isEmpty()) {
      ObjectNode entry = newEntry(name, root);
      return create(entry, new UnityColumns(attempt.readMirror(), entry).forTablesApi());
    }
    JsonNode entry = found.get();
    Predicate<MirrorDescription> fits = mirror -> new UnityColumns(mirror, entry).areInEntry();
    if (attempt.isCurrent(fits) || fits.test(attempt.readMirror())) {
      return Outcome.UNCHANGED;
    }
    // Both ways to change columns replace all of them, which would drop their masks.
    if (entry.hasNonNull("row_filter")
        || entry.path("columns").valueStream().anyMatch(column -> column.hasNonNull("mask"))) {
      throw wouldLose("a row filter or a column mask", attempt);
    }
    return update(name, entry, attempt)
        .orElseGet(
            () ->
                attempt.exclusively(
                    () -> find(name).equals(found) ? replace(name, entry, attempt) : Outcome.LOST));
  }

  /**
   * Sends one request at a time. The open-source server lets two simultaneous ones create the same
   * name twice, after which neither works.
   */
  private Outcome create(ObjectNode entry, JsonNode columns) {
    synchronized (UnityCatalog.class) {
      entry.set("columns", columns);
      CatalogResponse response = endpoint.send("POST", api + "/tables", entry);
      if (response.status() == 404) {
        ObjectNode schema =
            entry.deepCopy().retain("catalog_name").set("name", entry.get("schema_name"));
        CatalogResponse created = endpoint.send("POST", api + "/schemas", schema);
        if (!created.mentions("ALREADY_EXISTS")) {
          created.requireSuccess();
        }
        response = endpoint.send("POST", api + "/tables", entry);
      }
      if (response.mentions("ALREADY_EXISTS")) {
        return Outcome.LOST;
      }
      response.requireSuccess();
      return Outcome.WRITTEN;
    }
  }

  /** Whether the server has no Delta API, or that does not serve this table or request. */
  static boolean isRefusedByDeltaApi(CatalogResponse response) {
    return Set.of(400, 404, 405, 501).contains(response.status());
  }

  /** Changes the columns in place. Empty if the server has no Delta API, or refuses this change. */
  private Optional<Outcome> update(List<String> name, JsonNode entry, PublishAttempt attempt) {
    String url = inDeltaApi(name);
    CatalogResponse response = endpoint.get(url);
    if (response.isSuccess()) {
      ObjectNode request = Json.object();
      ArrayNode requirements = request.putArray("requirements");
      requirements.addObject().put("type", "assert-table-uuid").set("uuid", entry.get("table_id"));
      JsonNode etag = response.json().at("/metadata/etag");
      requirements.addObject().put("type", "assert-etag").set("etag", etag);
      request.set("updates", new UnityColumns(attempt.readMirror(), entry).asDeltaApiUpdates());
      response = endpoint.send("POST", url, request);
    }
    return isRefusedByDeltaApi(response)
        ? Optional.empty()
        : Optional.of(response.outcomeOfWrite());
  }

  /**
   * Drops the entry, but not its files, and creates it again with its comment and properties. An
   * owner or grants would be lost, and restoring them could fail, so such an entry is refused.
   */
  private Outcome replace(List<String> name, JsonNode entry, PublishAttempt attempt) {
    if (!entry.path("owner").asText("").isEmpty()) {
      throw wouldLose("an owner", attempt);
    }
    JsonNode permissions = endpoint.get(api + "/permissions/table/" + dotted(name)).json();
    if (!permissions.path("privilege_assignments").isEmpty()) {
      throw wouldLose("grants", attempt);
    }
    JsonNode columns = new UnityColumns(attempt.readMirror(), entry).forTablesApi();
    boolean unused = delete(name);
    ObjectNode kept =
        entry
            .<ObjectNode>deepCopy()
            .retain(
                "catalog_name",
                "schema_name",
                "name",
                "table_type",
                "data_source_format",
                "storage_location",
                "comment",
                "properties");
    try {
      return create(kept, columns);
    } catch (CatalogException refused) {
      create(kept, entry.path("columns"));
      throw refused;
    }
  }

  private static CatalogException wouldLose(String what, PublishAttempt attempt) {
    return CatalogException.lasting(
        "The mirror's columns have changed, and the entry has "
            + what
            + ", which a change by us could lose. So it keeps its old columns.",
        "Have its owner update the columns in the catalog. Or: "
            + CatalogException.anotherName(attempt.publication()));
  }
}
