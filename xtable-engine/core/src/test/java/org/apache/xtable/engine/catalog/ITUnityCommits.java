package org.apache.xtable.engine.catalog;

import static org.apache.xtable.engine.api.TableFormat.ICEBERG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.xtable.engine.DefaultEngine;
import org.apache.xtable.engine.api.CatalogConnection;
import org.apache.xtable.engine.api.CatalogSpec;
import org.apache.xtable.engine.api.MirroredTable;
import org.apache.xtable.engine.api.SyncRequest;
import org.apache.xtable.engine.api.SyncResult;
import org.apache.xtable.engine.api.SyncStatus;
import org.apache.xtable.engine.spi.Json;
import org.apache.xtable.engine.testing.Engines;
import org.apache.xtable.engine.testing.ManagedDeltaTable;
import org.apache.xtable.engine.testing.TableReader;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Mirrors a table whose commits the open-source Unity server ratifies. */
final class ITUnityCommits {
  private final UnityEntries unity = new UnityEntries();
  private final String schema = "s" + UUID.randomUUID().toString().replace("-", "");
  private final String deltaApi = "delta/v1/catalogs/main/schemas/" + schema;

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void theMirrorHasEachRatifiedCommit(boolean hasDeltaApi) throws Exception {
    JsonNode table = createManagedTable();
    String id = table.get("table-id").asText();
    Path folder = Path.of(URI.create(table.get("location").asText()));
    ManagedDeltaTable source = new ManagedDeltaTable(folder, "catalogManaged", id);
    MirroredTable mirrored = Engines.open(Engines.spec(folder, ICEBERG));
    try (Gate gate = new Gate(unity.uri())) {
      if (!hasDeltaApi) {
        gate.rewriteRequests("/delta/v1/", "/unknown_/");
      }
      CatalogSpec spec =
          new CatalogSpec(
              "main",
              unity.type(),
              Map.of("uri", gate.uri().toString()),
              CatalogSpec.DEFAULT_TIMEOUT);
      CatalogConnection catalog =
          new DefaultEngine().connect(spec, Engines.HADOOP, getClass().getClassLoader());
      SyncRequest byName =
          SyncRequest.INCREMENTAL.withCommitLookup(
              () -> catalog.ratifiedCommits(List.of(schema), "orders"));
      assertThat(catalog.ratifiedCommits(List.of(schema), "orders").latestVersion()).isZero();

      source.writer().append("a", 1);
      String first = source.stageLastCommit();
      update(id, addCommit(1, first));
      source.writer().append("b", 2);
      update(id, addCommit(2, source.stageLastCommit()));
      source.publish(Map.of(1L, first));
      update(id, "{\"action\":\"set-latest-backfilled-version\",\"latest-published-version\":1}");
      source.writer().append("c", 3);
      String proposed = source.stageLastCommit();

      SyncResult result = Engines.assertStatus(Engines.sync(mirrored, byName), SyncStatus.SYNCED);
      assertThat(result.problem()).isEmpty();
      assertThat(TableReader.rows(ICEBERG, folder.toString())).containsExactly("1|a", "2|b");

      update(id, addCommit(3, proposed));
      Engines.assertStatus(Engines.sync(mirrored, byName), SyncStatus.SYNCED);
      assertThat(TableReader.rows(ICEBERG, folder.toString())).containsExactly("1|a", "2|b", "3|c");
      assertThatThrownBy(() -> catalog.ratifiedCommits(List.of(schema), "none"))
          .hasMessageContaining("manages the commits of no table main." + schema + ".none");
    }
  }

  /** Returns the server's description of the staged table, which has its id and folder. */
  private JsonNode createManagedTable() throws Exception {
    post("schemas", "{\"catalog_name\":\"main\",\"name\":\"" + schema + "\"}");
    JsonNode staged = post(deltaApi + "/staging-tables", "{\"name\":\"orders\"}");
    ObjectNode table =
        (ObjectNode)
            Json.parse(
                """
                {"name":"orders","table-type":"MANAGED","last-commit-timestamp-ms":1,"columns":\
                {"type":"struct","fields":[{"name":"id","type":"long","nullable":true,"metadata":{}}]}}""");
    table.set("location", staged.get("location"));
    table.set("protocol", staged.get("required-protocol"));
    table.set("properties", staged.get("required-properties"));
    post(deltaApi + "/tables", table.toString());
    return staged;
  }

  private static String addCommit(long version, String file) {
    return """
        {"action":"add-commit","commit":{"version":%1$d,"timestamp":%2$d,"file-name":"%3$s",\
        "file-size":1,"file-modification-timestamp":%2$d}}"""
        .formatted(version, System.currentTimeMillis(), file);
  }

  private void update(String id, String action) throws Exception {
    post(
        deltaApi + "/tables/orders",
        """
        {"requirements":[{"type":"assert-table-uuid","uuid":"%s"}],"updates":[%s]}"""
            .formatted(id, action));
  }

  private JsonNode post(String path, String body) throws Exception {
    return unity.call("POST", path, body).orElseThrow();
  }
}
