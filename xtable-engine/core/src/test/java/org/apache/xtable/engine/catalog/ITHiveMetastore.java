package org.apache.xtable.engine.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.apache.xtable.engine.DefaultEngine;
import org.apache.xtable.engine.api.CatalogConnection;
import org.apache.xtable.engine.api.CatalogSpec;
import org.apache.xtable.engine.api.MirroredTable;
import org.apache.xtable.engine.api.Publication;
import org.apache.xtable.engine.api.PublicationResult;
import org.apache.xtable.engine.api.SyncResult;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.testing.Engines;
import org.apache.xtable.engine.testing.Folders;
import org.apache.xtable.engine.testing.SourceTable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

final class ITHiveMetastore extends MetastoreContract<HiveEntries> {
  @Override
  HiveEntries entries() {
    return new HiveEntries("hive");
  }

  private static CatalogSpec catalog(URI metastore) {
    return new CatalogSpec(
        "lake", CatalogSpec.Type.HIVE, Map.of("uri", metastore.toString()), Duration.ofMinutes(2));
  }

  private static CatalogConnection connect(Gate gate) {
    return new DefaultEngine()
        .connect(catalog(gate.uri()), Engines.HADOOP, Gate.class.getClassLoader());
  }

  private static MirroredTable open(Path folder, URI metastore, String name) {
    Publication entry =
        Publication.of(TableFormat.ICEBERG, catalog(metastore), List.of("default"), name);
    return Engines.open(Engines.spec(folder, TableFormat.ICEBERG).publications(List.of(entry)));
  }

  @Test
  void leavesNothingInTheFolderOfATableThatIsDroppedMeanwhile(@TempDir Path temporary)
      throws Exception {
    Path folder = temporary.resolve("orders");
    SourceTable.create(TableFormat.DELTA, folder).append("a", 1);
    try (Gate gate = new Gate(entries().uri())) {
      CompletableFuture<Boolean> aboutToCreate = gate.hold("create_table");
      CompletableFuture<SyncResult> sync =
          CompletableFuture.supplyAsync(() -> Engines.sync(open(folder, gate.uri(), "dropped")));
      aboutToCreate.get(2, TimeUnit.MINUTES);
      Folders.delete(folder);
      gate.release();

      assertThat(sync.get().publicationProblems())
          .singleElement()
          .asString()
          .contains("removed meanwhile");
    }
    // The metastore creates an entry's location.
    assertThat(folder.resolve("_iceberg")).doesNotExist();
  }

  /** As Hive does from 4.0.1 on. Thrift puts a name's length before it. */
  @Test
  void publishesToAMetastoreThatLacksGetTable(@TempDir Path folder) throws Exception {
    SourceTable source = SourceTable.create(TableFormat.DELTA, folder);
    try (Gate gate = new Gate(entries().uri())) {
      gate.rewriteRequests("\tget_table", "\tunknown_9");
      MirroredTable table = open(folder, gate.uri(), "newer");
      CatalogContract.publish(table, PublicationResult.Status.PUBLISHED);
      source.addColumn("note");
      CatalogContract.publish(table, PublicationResult.Status.PUBLISHED);
      assertThat(entries().read("default", "newer").orElseThrow().columns()).contains("note");

      assertThat(table.removeMirrors().get(0).entries()).containsExactly("lake.default.newer");
      assertThat(entries().read("default", "newer")).isEmpty();
    }
  }

  @Test
  void lookupsShareAFewSessionsAndReplaceOneThatWasCut() throws Exception {
    try (Gate gate = new Gate(entries().uri())) {
      CatalogConnection connection = connect(gate);
      ExecutorService callers = Executors.newFixedThreadPool(20);
      Callable<Boolean> lookup = () -> connection.findTable(List.of("default"), "none").isPresent();
      for (Future<Boolean> found : callers.invokeAll(Collections.nCopies(200, lookup))) {
        assertThat(found.get()).isFalse();
      }
      callers.shutdown();
      assertThat(gate.connections()).isBetween(1, 8);

      gate.cutConnections();
      assertThat(connection.findTable(List.of("default"), "none")).isEmpty();
      gate.cutConnections();
      assertThat(connection.listNamespaces(List.of(), 1)).contains("default");
    }
  }

  /** As Hive does before 2.0. */
  @Test
  void listsAMetastoreThatLacksGetTableMeta(@TempDir Path folder) throws Exception {
    entries().create("default", "listed", "EXTERNAL_TABLE", "file:" + folder, Map.of());
    try (Gate gate = new Gate(entries().uri())) {
      gate.rewriteRequests("get_table_meta", "get_table_none");
      assertThat(connect(gate).listTables(List.of("default"), false)).contains("listed");
    }
  }
}
