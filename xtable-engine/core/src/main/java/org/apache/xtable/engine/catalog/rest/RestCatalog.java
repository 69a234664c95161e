package org.apache.xtable.engine.catalog.rest;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.TableProperties;
import org.apache.xtable.engine.api.CatalogConnection.CatalogTable;
import org.apache.xtable.engine.api.CatalogSpec;
import org.apache.xtable.engine.api.Publication;
import org.apache.xtable.engine.catalog.Catalog;
import org.apache.xtable.engine.catalog.CatalogException;
import org.apache.xtable.engine.catalog.CatalogLocations;
import org.apache.xtable.engine.catalog.IcebergEntry;
import org.apache.xtable.engine.catalog.PublishAttempt;
import org.apache.xtable.engine.catalog.http.CatalogResponse;
import org.apache.xtable.engine.catalog.http.Endpoint;
import org.apache.xtable.engine.mirror.IcebergFolders;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.model.TextDigest;
import org.apache.xtable.engine.spi.Json;
import org.apache.xtable.engine.spi.MirrorDescription;
import org.apache.xtable.engine.spi.TableContext;
import org.apache.xtable.engine.storage.Storage;
import org.apache.xtable.engine.storage.vended.StorageGrant;

/**
 * An Iceberg REST catalog. Iceberg's own catalog class is not used, as it needs thread pools that
 * are gone while the driver exits.
 */
public final class RestCatalog implements Catalog {
  private final CatalogSpec spec;
  private final Endpoint endpoint;
  private final String api;
  private final String namespaces;
  private final String separator;
  private final String pageSize;
  private final boolean canRegister;
  private final Map<String, String> settings = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

  public RestCatalog(CatalogSpec spec) {
    this.spec = spec;
    this.endpoint = RestAccess.open(spec);
    JsonNode config = config();
    settings.putAll(Json.texts(config.path("defaults")));
    settings.putAll(spec.options());
    settings.putAll(Json.texts(config.path("overrides")));
    String prefix = setting("prefix").map(text -> "/" + text).orElse("");
    this.api = setting("uri").orElseThrow().replaceFirst("/+$", "") + "/v1" + prefix;
    this.namespaces = api + "/namespaces";
    this.separator = setting("namespace-separator").orElse("%1F");
    this.pageSize = setting("rest-page-size").orElse("1000");
    JsonNode served = config.path("endpoints");
    this.canRegister =
        served.isEmpty()
            || served.valueStream().anyMatch(path -> path.asText().endsWith("/register"));
  }

  private JsonNode config() {
    String query =
        spec.option("warehouse").map(name -> "?warehouse=" + Endpoint.escape(name)).orElse("");
    return endpoint.get(endpoint.uri() + "/v1/config" + query).json();
  }

  private Optional<String> setting(String key) {
    return Optional.ofNullable(settings.get(key)).filter(value -> !value.isEmpty());
  }

  @Override
  public String check() {
    return endpoint.check(namespaces + "?pageToken=&pageSize=1");
  }

  @Override
  public void listNamespaces(List<String> parent, int depth, Consumer<List<String>> pages) {
    String url = namespaces + (parent.isEmpty() ? "?" : "?parent=" + levels(parent) + "&");
    // A server without nested namespaces may ignore the parent, and list those at the top.
    list(
        url,
        page ->
            pages.accept(
                page.path("namespaces")
                    .valueStream()
                    .filter(child -> child.size() == parent.size() + 1)
                    .map(child -> child.get(parent.size()).asText())
                    .collect(toList())));
  }

  @Override
  public void listTables(
      List<String> namespace, boolean onlyIceberg, Consumer<List<String>> pages) {
    if (!namespace.isEmpty()) {
      list(
          namespace(namespace) + "/tables?",
          page ->
              pages.accept(
                  page.path("identifiers")
                      .valueStream()
                      .map(table -> table.path("name").asText())
                      .collect(toList())));
    }
  }

  private void list(String url, Consumer<JsonNode> action) {
    endpoint.forEachPage(
        url + "pageSize=" + Endpoint.escape(pageSize) + "&pageToken=", "next-page-token", action);
  }

  @Override
  public Optional<CatalogTable> findTable(List<String> namespace, String table) {
    CatalogResponse loaded = endpoint.get(table(namespace, table) + "?snapshots=refs");
    if (loaded.status() == 404) {
      return Optional.empty();
    }
    JsonNode json = loaded.json();
    return Optional.of(
        CatalogTable.of(
            json.requiredAt("/metadata/location").asText(),
            "iceberg",
            Json.texts(json.at("/metadata/properties")),
            json.path("metadata-location").textValue()));
  }

  @Override
  public StorageGrant vend(List<String> namespace, String table) {
    Map<String, String> wish = Map.of(VendedOptions.DELEGATION, "vended-credentials");
    return VendedOptions.in(
        endpoint.get(table(namespace, table) + "?snapshots=refs", wish).json(), settings);
  }

  @Override
  public boolean drop(Publication name, Location root, Storage storage) {
    CatalogResponse loaded = endpoint.get(table(name) + "?snapshots=refs");
    boolean isOurs =
        namesLostFile(loaded, root, storage)
            || (loaded.status() != 404
                && CatalogLocations.isSame(
                    loaded.json().at("/metadata/location").asText(), IcebergFolders.home(root)));
    return isOurs && drop(name).hasDeleted();
  }

  @Override
  public boolean hasEntry(Publication name, TableContext table) {
    CatalogResponse loaded = endpoint.get(table(name));
    boolean exists =
        namesLostFile(loaded, table.mirrorRoot(), table.storage())
            || ourMetadata(loaded, name, table).isPresent();
    if (!exists) {
      requireRegistration();
    }
    return exists;
  }

  /** No table has a new UUID, and no server can register a metadata file that does not exist. */
  @Override
  public void requireRightToWrite(Publication name, TableContext table, boolean exists) {
    if (exists) {
      ObjectNode commit = Json.object();
      commit
          .putArray("requirements")
          .addObject()
          .put("type", "assert-table-uuid")
          .put("uuid", UUID.randomUUID().toString());
      commit.putArray("updates");
      endpoint
          .send("POST", table(name), commit)
          .requireAllowed("change the entry", "the right to commit to that table");
    } else {
      Location missing =
          IcebergFolders.published(table.mirrorRoot())
              .child("_xtable_doctor_" + UUID.randomUUID() + ".metadata.json");
      register(name, missing.toString(), false)
          .requireAllowed(
              "create the entry",
              "the right to register tables in that namespace, and allow the mirror's location there");
    }
  }

  private void requireRegistration() {
    if (!canRegister) {
      throw CatalogException.lasting(
          "The server says that it cannot register a table that exists already, as a mirror does.",
          "Publish to another catalog. For AWS Glue, define one of type glue.");
    }
  }

  private static Optional<TableMetadata> ourMetadata(
      CatalogResponse loaded, Publication name, TableContext table) {
    if (loaded.status() == 404) {
      return Optional.empty();
    }
    TableMetadata existing = TableMetadataParser.fromJson(loaded.json().required("metadata"));
    Location root = table.mirrorRoot();
    // Apache XTable's mirror has the root as its location.
    if (!CatalogLocations.isSame(existing.location(), IcebergFolders.home(root))
        && !CatalogLocations.isSame(existing.location(), root)) {
      throw CatalogException.foreignEntry(name, "the table at " + existing.location());
    }
    return Optional.of(existing);
  }

  @Override
  public Outcome publish(PublishAttempt attempt) {
    Publication name = attempt.publication();
    CatalogResponse loaded = endpoint.get(table(name));
    Location root = attempt.table().mirrorRoot();
    boolean isUnloadable = namesLostFile(loaded, root, attempt.table().storage());
    TableMetadata existing =
        isUnloadable ? null : ourMetadata(loaded, name, attempt.table()).orElse(null);
    if (existing == null) {
      requireRegistration();
    }
    IcebergEntry entry = new IcebergEntry(attempt, existing);
    if (attempt.isCurrent(entry::isAt)) {
      return Outcome.UNCHANGED;
    }
    MirrorDescription mirror = attempt.readMirror();
    if (entry.isAt(mirror)) {
      return Outcome.UNCHANGED;
    }
    TableMetadata wanted = entry.updatedTo(mirror, ownProperties(root));
    String file = entry.store(wanted);
    attempt.madeProgress();
    Publication spare = spareName(name, root);
    if (existing == null && !isUnloadable) {
      // A driver that was killed while it replaced the entry may have left the spare name behind.
      drop(spare);
      return registerInNamespace(name, file).outcomeOfWrite();
    }
    if (existing != null) {
      JsonNode commit = TableCommit.relabelling(existing, wanted).orElse(null);
      if (commit != null && endpoint.send("POST", table(name), commit).isSuccess()) {
        return Outcome.WRITTEN;
      }
      commit = TableCommit.between(existing, wanted).orElse(null);
      if (commit != null) {
        return endpoint.send("POST", table(name), commit).outcomeOfWrite();
      }
    }
    Supplier<CatalogResponse> replacing = () -> replace(name, spare, file, isUnloadable);
    return attempt.exclusively(
        () -> attempt.isOvertaken() ? Outcome.LOST : replacing.get().outcomeOfWrite());
  }

  /**
   * Whether the server cannot load the entry because its metadata file was deleted with the mirror.
   * The path in the server's error is then the only proof that the entry is ours.
   */
  private static boolean namesLostFile(CatalogResponse loaded, Location root, Storage storage) {
    Location home = IcebergFolders.home(root);
    String withoutScheme = home.toString().substring(home.toString().indexOf(':'));
    return loaded
        .findInError(
            Pattern.compile(Pattern.quote(withoutScheme) + "/(\\w+/[\\w.-]+\\.metadata\\.json)"))
        .filter(file -> !storage.exists(home.child(file.group(1))))
        .isPresent();
  }

  private static Map<String, String> ownProperties(Location root) {
    return Map.of(
        // A catalog vends credentials for the table's location and this path, which has the data.
        TableProperties.WRITE_DATA_LOCATION,
        root.toString(),
        // Should anyone write through the entry, their files stay out of the source's partitions.
        TableProperties.OBJECT_STORE_ENABLED,
        "true",
        // The server writes a metadata file of its own for each commit.
        TableProperties.METADATA_DELETE_AFTER_COMMIT_ENABLED,
        "true");
  }

  private CatalogResponse registerInNamespace(Publication name, String file) {
    CatalogResponse response = register(name, file, false);
    if (response.status() != 404) {
      return response;
    }
    CatalogResponse created = response;
    for (int depth = 1; depth <= name.namespace().size(); depth++) {
      ObjectNode namespace = Json.object();
      name.namespace().subList(0, depth).forEach(namespace.putArray("namespace")::add);
      created = endpoint.send("POST", namespaces, namespace);
    }
    // A server may answer the loser of a race for the namespace with any error, and not only 409.
    CatalogResponse again = register(name, file, false);
    if (again.status() == 404 && created.status() != 409) {
      created.requireSuccess();
    }
    return again;
  }

  /** A temporary name, whose digest avoids other tables' names and is the same in every sync. */
  private Publication spareName(Publication name, Location root) {
    UUID digest = TextDigest.of(name.table() + " " + root);
    String spare = "xtable_replaced_" + Long.toHexString(digest.getMostSignificantBits());
    return Publication.of(name.format(), spec, name.namespace(), spare);
  }

  /**
   * Tries to overwrite the entry, which keeps its grants. If the server cannot, the new entry is
   * registered under a spare name first, so that the old one stays if the server refuses the new.
   */
  private CatalogResponse replace(
      Publication name, Publication spare, String file, boolean isUnloadable) {
    CatalogResponse overwritten = register(name, file, true);
    if (overwritten.isSuccess()
        || (!isUnloadable && !Set.of(400, 406, 409, 501).contains(overwritten.status()))) {
      return overwritten;
    }
    drop(spare);
    register(spare, file, false).requireSuccess();
    CatalogResponse dropped = drop(name);
    boolean isFree = dropped.isSuccess() || dropped.status() == 404;
    CatalogResponse renamed = isFree ? rename(spare, name) : dropped;
    if (renamed.isSuccess()) {
      return renamed;
    }
    drop(spare);
    return isFree ? register(name, file, false) : dropped;
  }

  private CatalogResponse drop(Publication name) {
    return endpoint.send("DELETE", table(name) + "?purgeRequested=false", null);
  }

  private CatalogResponse rename(Publication from, Publication to) {
    ObjectNode request = Json.object();
    ObjectNode source = request.putObject("source").put("name", from.table());
    from.namespace().forEach(source.putArray("namespace")::add);
    ObjectNode destination = request.putObject("destination").put("name", to.table());
    to.namespace().forEach(destination.putArray("namespace")::add);
    return endpoint.send("POST", api + "/tables/rename", request);
  }

  private CatalogResponse register(Publication name, String file, boolean overwrite) {
    ObjectNode request = Json.object().put("name", name.table()).put("metadata-location", file);
    String url = namespace(name.namespace()) + "/register";
    return endpoint.send("POST", url, overwrite ? request.put("overwrite", true) : request);
  }

  private String levels(List<String> namespace) {
    return namespace.stream().map(Endpoint::escape).collect(joining(separator));
  }

  private String namespace(List<String> namespace) {
    return namespaces + "/" + levels(namespace);
  }

  private String table(Publication name) {
    return table(name.namespace(), name.table());
  }

  private String table(List<String> namespace, String table) {
    return namespace(namespace) + "/tables/" + Endpoint.escape(table);
  }
}
