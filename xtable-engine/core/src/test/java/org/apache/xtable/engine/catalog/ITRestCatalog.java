package org.apache.xtable.engine.catalog;

import static org.apache.xtable.engine.api.PublicationResult.Status.FAILED;
import static org.apache.xtable.engine.api.PublicationResult.Status.PUBLISHED;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.xtable.engine.api.CatalogConnection;
import org.apache.xtable.engine.api.MirroredTable;
import org.apache.xtable.engine.api.Publication;
import org.apache.xtable.engine.spi.Json;
import org.apache.xtable.engine.testing.Engines;
import org.apache.xtable.engine.testing.MirroredSource;
import org.junit.jupiter.api.Test;

final class ITRestCatalog extends IcebergCatalogContract<RestEntries> {
  ITRestCatalog() {
    super(new RestEntries());
  }

  private MirroredTable signedWith(Map<String, String> options) {
    return open(catalog(entries.uri(), options), "orders");
  }

  @Test
  void signsInWithOAuth2AgainWheneverItsTokenExpires() throws Exception {
    table = signedWith(Map.of("token", "", "credential", "client:made-up-secret"));
    for (String column : List.of("b", "c", "d", "e")) {
      evolve(column);
      publish(table, PUBLISHED);
    }
    assertServesSource();
  }

  @Test
  void keepsRejectedSecretsOutOfTheError() {
    for (Map<String, String> options :
        List.of(
            Map.of("token", "wrong-one"),
            Map.of("token", "", "credential", "client:wrong-one"),
            Map.of("token", "", "client-id", "client", "client-secret", "wrong-one"),
            Map.of("token", "", "header.Authorization", "Bearer wrong-one"))) {
      assertThat(publish(signedWith(options), FAILED))
          .contains("HTTP 401", "***", "token or credential")
          .doesNotContain("wrong-one");
    }
    assertThat(publish(signedWith(Map.of("token", "wrong-one\nwrong-two")), FAILED))
        .doesNotContain("wrong-");
  }

  @Test
  void namesTheDataFolderForVendedCredentials() throws Exception {
    publish(table, PUBLISHED);

    assertThat(entry().properties()).containsEntry("write.data.path", "file:" + folder);
  }

  @Test
  void commitsToTheEntryAndDoesNotReplaceIt() throws Exception {
    publish(table, PUBLISHED);
    entries.annotate(database, "orders");
    evolve("b");

    publish(table, PUBLISHED);

    assertThat(entry().location()).contains("/_iceberg/catalog/");
    assertThat(
            icebergTable()
                .schemas()
                .get(icebergTable().currentSnapshot().schemaId())
                .findField("b"))
        .isNotNull();
  }

  @Test
  void commitsASnapshotThatIsFarOlderThanTheEntry() throws Exception {
    source.append("b", 20);
    for (File commit : folder.resolve("_delta_log").toFile().listFiles()) {
      Files.setLastModifiedTime(
          commit.toPath(), FileTime.from(Instant.now().minus(Duration.ofDays(1))));
    }
    publish(table, PUBLISHED);

    Engines.sync(table, MirroredSource.FULL);

    assertThat(entry().location()).contains("/_iceberg/catalog/");
    assertThat(icebergTable().snapshots()).hasSize(2);
    assertServesSource();
  }

  @Test
  void reportsASnapshotThatSomeoneCommittedThroughTheCatalog() throws Exception {
    publish(table, PUBLISHED);
    String commit =
        """
        {"requirements":[],"updates":[{"action":"add-snapshot","snapshot":{"snapshot-id":7,"sequence-number":2,
        "timestamp-ms":%d,"manifest-list":"none.avro","summary":{"operation":"append"}}},
        {"action":"set-snapshot-ref","ref-name":"main","type":"branch","snapshot-id":7}]}\
        """
            .formatted(System.currentTimeMillis());
    assertThat(entries.call("POST", database + "/tables/orders", commit)).isPresent();

    assertThat(publish(table, FAILED)).contains("Something else committed snapshot 7");
  }

  @Test
  void adoptsAnEntryThatApacheXTableMadeAtTheBasePath() throws Exception {
    publish(table, PUBLISHED);
    ObjectNode metadata =
        (ObjectNode) Json.parse(Files.readString(folder.resolve("metadata/v1.metadata.json")));
    metadata.put("location", "file:" + folder).putObject("properties").put("team", "sales");
    ((ObjectNode) metadata.at("/snapshots/0/summary"))
        .retain("operation")
        .put("XTABLE_METADATA", "{}");
    Path file =
        Files.writeString(folder.resolveSibling("00001-old.metadata.json"), metadata.toString());
    assertThat(entries.call("DELETE", database + "/tables/orders", "")).isPresent();
    assertThat(
            entries.call(
                "POST",
                database + "/register",
                Json.object()
                    .put("name", "orders")
                    .put("metadata-location", file.toString())
                    .toString()))
        .isPresent();
    evolve("b");

    publish(table, PUBLISHED);

    assertServesSource();
    assertThat(entry().properties())
        .containsEntry("team", "sales")
        .containsEntry("gc.enabled", "false");
  }

  @Test
  void keepsAnEntryWhoseSuccessorTheServerRefuses() throws Exception {
    publish(table, PUBLISHED);
    String location = entry().location();
    gate.rewriteRequests("/register ", "/unknown_ ");
    MirroredTable rebuilt =
        Engines.open(spec(folder, catalog(gate.uri(), Map.of()), "orders").icebergFormatVersion(3));
    evolve("b");

    assertThat(publish(rebuilt, FAILED)).contains("/register was answered with HTTP 400");
    assertThat(entry().location()).isEqualTo(location);

    gate.rewriteRequests("/tables/rename ", "/tables/absent ");
    publish(rebuilt, PUBLISHED);
    assertServesSource();
    assertThat(entries.call("GET", database + "/tables", "").orElseThrow().findValuesAsText("name"))
        .containsExactly("orders");
  }

  @Test
  void keepsUpWithAServerThatRefusesToRelabelASnapshot() throws Exception {
    gate.rewriteRequests("\"operation\":\"overwrite\"", "\"operation\":[\"refused\"]");
    table = Engines.open(spec(folder, catalog(gate.uri(), Map.of()), "orders").retainedVersions(3));

    publishVersions(10);

    assertServesSource();
    assertThat(icebergTable().snapshots())
        .hasSize(3)
        .allMatch(snapshot -> snapshot.operation().equals("append"));
  }

  @Test
  void createsNestedNamespaces() throws Exception {
    Publication nested =
        Publication.of(
            format, catalog(entries.uri(), Map.of()), List.of(database, "europe"), "orders");

    publish(Engines.open(Engines.spec(folder, format).publications(List.of(nested))), PUBLISHED);

    assertThat(entries.read(database + "%1Feurope", "orders")).isPresent();
  }

  @Test
  void listsNestedNamespacesPageByPage() {
    List<Publication> names =
        Stream.of("eu.a", "eu.b", "eu.c", "us.a", "asia.a")
            .map(name -> name.split("\\.", 2))
            .map(
                parts ->
                    Publication.of(
                        format,
                        catalog(entries.uri(), Map.of()),
                        List.of(database, parts[0]),
                        parts[1]))
            .toList();
    assertThat(
            Engines.sync(Engines.open(Engines.spec(folder, format).publications(names)))
                .publicationProblems())
        .isEmpty();
    CatalogConnection connection = connect(Map.of("rest-page-size", "2"));

    assertThat(connection.listNamespaces(List.of(database), 2))
        .containsExactlyInAnyOrder("eu", "us", "asia");
    assertThat(connection.listNamespaces(List.of("none"), 2)).isEmpty();
    assertThat(connection.listTables(List.of(database, "eu"), false))
        .containsExactlyInAnyOrder("a", "b", "c");
    assertThat(connection.findTable(List.of(database, "eu"), "b").orElseThrow().properties())
        .containsEntry("gc.enabled", "false");
  }
}
