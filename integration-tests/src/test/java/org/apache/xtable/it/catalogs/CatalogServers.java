package org.apache.xtable.it.catalogs;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.xtable.it.harness.Build;
import org.apache.xtable.it.harness.ForkedJvm;
import org.apache.xtable.it.harness.SparkLaunch;
import org.apache.xtable.it.harness.Workspace;

/** The four catalogs of {@code scripts/catalog-server}, on loopback. */
final class CatalogServers implements AutoCloseable {
  private static final Pattern LISTENING = Pattern.compile("Listening at (\\S+)\\R");
  private static final String UNITY_API = "/api/2.1/unity-catalog/";

  private final Map<String, ForkedJvm> servers = new HashMap<>();

  CatalogServers() {
    this(List.of("unity", "hive", "rest", "glue"));
  }

  CatalogServers(List<String> kinds) {
    for (String kind : kinds) {
      Path folder = Workspace.newFolder(kind);
      String script = Build.root().resolve("scripts/catalog-server").toString();
      servers.put(
          kind, ForkedJvm.start(List.of(script, kind, folder.toString()), Map.of(), folder));
    }
  }

  String uri(String kind) {
    ForkedJvm server = servers.get(kind);
    server.await("listening", () -> LISTENING.matcher(server.output()).find());
    return LISTENING.matcher(server.output()).results().findFirst().orElseThrow().group(1);
  }

  /** Defines Iceberg's catalog {@code lake}. */
  SparkLaunch withRestCatalog(SparkLaunch launch) {
    return launch
        .conf("spark.sql.catalog.lake", "org.apache.iceberg.spark.SparkCatalog")
        .conf("spark.sql.catalog.lake.type", "rest")
        .conf("spark.sql.catalog.lake.uri", uri("rest"))
        .conf("spark.sql.catalog.lake.token", "made-up-token")
        .conf("spark.sql.catalog.lake.cache-enabled", "false");
  }

  /** The folder, or the Iceberg metadata file, that an entry in Glue names. */
  String locationInGlue(String database, String name) {
    JsonNode table =
        callGlue("GetTable", "{\"DatabaseName\":\"%s\",\"Name\":\"%s\"}".formatted(database, name))
            .get("Table");
    return table
        .at("/Parameters/metadata_location")
        .asText(table.at("/StorageDescriptor/Location").asText());
  }

  /** As Iceberg's own client does, which copies none of the table's properties. */
  void registerIcebergInGlue(String database, String name, Path folder, String metadataFile) {
    callGlue("CreateDatabase", "{\"DatabaseInput\":{\"Name\":\"%s\"}}".formatted(database));
    callGlue(
        "CreateTable",
        """
    {"DatabaseName":"%s","TableInput":{"Name":"%s","TableType":"EXTERNAL_TABLE","StorageDescriptor":{"Location":"%s"},
    "Parameters":{"table_type":"ICEBERG","metadata_location":"%s"}}}"""
            .formatted(database, name, folder, metadataFile));
  }

  private JsonNode callGlue(String action, String request) {
    return send(
        post(uri("glue"), request)
            .header("X-Amz-Target", "AWSGlue." + action)
            .header("Authorization", "Credential=made-up-key/"));
  }

  List<String> namesInUnity(String schema) {
    URI tables =
        URI.create(uri("unity") + UNITY_API + "tables?catalog_name=main&schema_name=" + schema);
    List<String> names = new ArrayList<>();
    send(HttpRequest.newBuilder(tables))
        .get("tables")
        .forEach(table -> names.add(table.get("name").asText()));
    return names;
  }

  String locationInUnity(String schema, String name) {
    URI table = URI.create(uri("unity") + UNITY_API + "tables/main." + schema + "." + name);
    return send(HttpRequest.newBuilder(table)).get("storage_location").asText();
  }

  void createSchemaInUnity(String schema) {
    send(
        post(
            uri("unity") + UNITY_API + "schemas",
            "{\"catalog_name\":\"main\",\"name\":\"%s\"}".formatted(schema)));
  }

  /** Registers a Delta table in a schema that exists. */
  void registerInUnity(String schema, String name, Path folder) {
    send(
        post(
            uri("unity") + UNITY_API + "tables",
            """
            {"catalog_name":"main","schema_name":"%s","name":"%s","table_type":"EXTERNAL",
            "data_source_format":"DELTA","storage_location":"%s","columns":[]}\
            """
                .formatted(schema, name, folder.toUri())));
  }

  private static HttpRequest.Builder post(String url, String json) {
    return HttpRequest.newBuilder(URI.create(url))
        .header("Content-Type", "application/json")
        .POST(HttpRequest.BodyPublishers.ofString(json));
  }

  private static JsonNode send(HttpRequest.Builder request) {
    HttpResponse<String> response =
        HttpClient.newHttpClient()
            .sendAsync(
                request.version(HttpClient.Version.HTTP_1_1).build(),
                HttpResponse.BodyHandlers.ofString())
            .join();
    assertThat(response.statusCode()).as(response.body()).isEqualTo(200);
    try {
      return new ObjectMapper().readTree(response.body());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() {
    servers.values().forEach(ForkedJvm::close);
  }
}
