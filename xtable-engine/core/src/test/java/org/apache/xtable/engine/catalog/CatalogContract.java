package org.apache.xtable.engine.catalog;

import static java.util.stream.Collectors.toSet;
import static org.apache.xtable.engine.api.PublicationResult.Status.FAILED;
import static org.apache.xtable.engine.api.PublicationResult.Status.PUBLISHED;
import static org.apache.xtable.engine.api.PublicationResult.Status.UP_TO_DATE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.StaticTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.hadoop.HadoopFileIO;
import org.apache.xtable.engine.DefaultEngine;
import org.apache.xtable.engine.api.CatalogConnection;
import org.apache.xtable.engine.api.CatalogConnection.CatalogTable;
import org.apache.xtable.engine.api.CatalogSpec;
import org.apache.xtable.engine.api.CatalogSpec.JobCatalogs;
import org.apache.xtable.engine.api.MirroredTable;
import org.apache.xtable.engine.api.Publication;
import org.apache.xtable.engine.api.PublicationResult;
import org.apache.xtable.engine.api.RemovalResult;
import org.apache.xtable.engine.api.SyncMode;
import org.apache.xtable.engine.api.SyncRequest;
import org.apache.xtable.engine.api.SyncResult;
import org.apache.xtable.engine.api.SyncStatus;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.api.TableSpec;
import org.apache.xtable.engine.format.hudi.HudiWriter;
import org.apache.xtable.engine.testing.Engines;
import org.apache.xtable.engine.testing.Folders;
import org.apache.xtable.engine.testing.RoundTrips;
import org.apache.xtable.engine.testing.SimulatedStore;
import org.apache.xtable.engine.testing.SourceTable;
import org.apache.xtable.engine.testing.StoreCall;
import org.apache.xtable.engine.testing.StoreKind;
import org.apache.xtable.engine.testing.TableReader;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What holds for every catalog and each format that it can hold. */
abstract class CatalogContract<E extends Entries> {
  final E entries;
  final TableFormat format;
  final String database = "sales_" + UUID.randomUUID().toString().replace("-", "");
  Path folder;
  SourceTable source;
  Gate gate;
  MirroredTable table;

  CatalogContract(E entries, TableFormat format) {
    this.entries = entries;
    this.format = format;
  }

  @BeforeEach
  void createSource(@TempDir Path temporary) throws IOException {
    folder = temporary.resolve("my orders");
    source = newSource(folder);
    gate = new Gate(entries.uri());
    table = open(catalog(gate.uri(), Map.of()), "orders");
  }

  @AfterEach
  void closeGate() throws IOException {
    gate.close();
  }

  SourceTable newSource(Path path) {
    SourceTable created =
        SourceTable.create(
            format == TableFormat.DELTA ? TableFormat.ICEBERG : TableFormat.DELTA, path);
    created.append("a", 1, 2);
    return created;
  }

  CatalogSpec catalog(URI uri, Map<String, String> overrides) {
    Map<String, String> options = new HashMap<>(entries.options());
    options.put("uri", uri.toString());
    options.putAll(overrides);
    options.values().removeIf(String::isEmpty);
    return new CatalogSpec("lake", entries.type(), options, Duration.ofMinutes(2));
  }

  TableSpec.Builder spec(Path path, CatalogSpec catalog, String name) {
    return Engines.spec(path, format)
        .publications(
            List.of(
                Publication.of(format, catalog, List.of(database), name)
                    .acceptingSourceDeletion()));
  }

  MirroredTable open(CatalogSpec catalog, String name) {
    return Engines.open(spec(folder, catalog, name));
  }

  /** Returns the problem, if there is one. */
  static String publish(MirroredTable mirrored, PublicationResult.Status expected) {
    SyncResult result = Engines.sync(mirrored);
    assertThat(result.problem()).isEmpty();
    assertThat(result.publications())
        .as("%s", result.publicationProblems())
        .extracting(PublicationResult::status)
        .containsExactly(expected);
    return String.join("", result.publicationProblems());
  }

  Entries.Entry entry() throws Exception {
    return entries.read(database, "orders").orElseThrow();
  }

  Table icebergTable() throws Exception {
    return new BaseTable(
        new StaticTableOperations(entry().location(), new HadoopFileIO(Engines.HADOOP)), "orders");
  }

  /** Reads the table from where the entry says that it is, with the format's own library. */
  void assertServesSource() throws Exception {
    switch (format) {
      case ICEBERG ->
          assertThat(TableReader.rows(IcebergGenerics.read(icebergTable())))
              .isEqualTo(source.rows());
      case DELTA ->
          assertThat(TableReader.rows(format, entry().location())).isEqualTo(source.rows());
      case HUDI ->
          assertThat(((MetastoreEntries) entries).partitions(database, "orders").keySet())
              .isEqualTo(
                  source.rows().stream()
                      .map(
                          row ->
                              row.split("\\|", 2)[1].replace("null", "__HIVE_DEFAULT_PARTITION__"))
                      .collect(toSet()));
      default -> throw new AssertionError(format + " is no mirror");
    }
  }

  /** A commit that changes the entry in every format. */
  void evolve(String column) {
    source.addColumn(column);
    source.append(column, 100L + column.hashCode());
  }

  @Test
  void followsAppendsDeletesAndSchemaChanges() throws Exception {
    publish(table, PUBLISHED);
    assertServesSource();
    assertThat(entry().columns()).containsExactly("id", "part");

    source.append("b", 3);
    source.append(null, 4);
    publish(table, format == TableFormat.DELTA ? UP_TO_DATE : PUBLISHED);
    assertServesSource();

    source.overwrite("a");
    publish(table, format == TableFormat.DELTA ? UP_TO_DATE : PUBLISHED);
    assertServesSource();

    source.addColumn("note");
    publish(table, PUBLISHED);
    assertServesSource();
    assertThat(entry().columns()).containsExactlyInAnyOrder("id", "part", "note");
    assertThat(entry().version() + entry().properties())
        .doesNotContain("org.apache.xtable", "made-up");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void followsAMirrorOutOfAHudiSourcesListing(boolean isMovedWithoutTheCatalog) throws Exception {
    assumeTrue(format != TableFormat.HUDI);
    folder = folder.resolveSibling("escaped");
    source = SourceTable.create(TableFormat.HUDI, folder);
    source.append("a", 1);
    CatalogSpec catalog = catalog(entries.uri(), Map.of());
    publish(open(catalog, "orders"), PUBLISHED);
    HudiWriter.escapePartitions(folder);
    if (isMovedWithoutTheCatalog) {
      Engines.assertStatus(
          Engines.sync(Engines.open(Engines.spec(folder, format))), SyncStatus.SYNCED);
    }

    assertThat(Engines.sync(open(catalog, "orders")).publications())
        .extracting(PublicationResult::status)
        .containsExactly(PUBLISHED);

    assertThat(entry().location()).contains("/.hoodie/xtable");
    assertServesSource();
    publish(open(catalog, "orders"), UP_TO_DATE);
  }

  @Test
  void writesNothingWhenNothingChangedOrInADryRun() throws Exception {
    assertThat(Engines.sync(table, SyncRequest.INCREMENTAL.withDryRun(true)).publications())
        .isEmpty();
    assertThat(entries.read(database, "orders")).isEmpty();
    publish(table, PUBLISHED);
    String version = entry().version();
    Map<String, UUID> files = Folders.contents(folder);

    publish(table, UP_TO_DATE);
    publish(open(catalog(entries.uri(), Map.of()), "orders"), UP_TO_DATE);

    assertThat(entry().version()).isEqualTo(version);
    assertThat(Folders.contents(folder)).isEqualTo(files);
  }

  /**
   * A metastore's Iceberg entry names a file, which is read to see that it is whole and current.
   */
  @Test
  void nothingNewCostsNoStorageRoundTripButThatOfAnEntrysOwnFile() {
    MirroredTable published =
        Engines.open(
            spec(folder, catalog(entries.uri(), Map.of()), "orders"),
            StoreKind.HDFS,
            RoundTrips.OF_OBJECTS);
    publish(published, PUBLISHED);
    publish(published, UP_TO_DATE);
    MirroredTable plain =
        Engines.open(Engines.spec(folder, format), StoreKind.HDFS, RoundTrips.OF_OBJECTS);
    Engines.sync(plain);
    int withoutCatalog = RoundTrips.of(() -> Engines.sync(plain)).size();

    assertThat(RoundTrips.of(() -> publish(published, UP_TO_DATE)))
        .hasSizeBetween(1, withoutCatalog + (format == TableFormat.ICEBERG ? 1 : 0));
  }

  @Test
  void keepsWhatOthersAddedThroughCommitsAndARebuild() throws Exception {
    publish(table, PUBLISHED);
    entries.annotate(database, "orders");
    evolve("b");
    publish(table, PUBLISHED);
    assertServesSource();
    assertThat(entry().columns()).contains("id: The key", "b");

    if (format == TableFormat.ICEBERG) {
      // Removal would also delete the metadata file in which a REST server keeps the additions.
      table =
          Engines.open(
              spec(folder, catalog(entries.uri(), Map.of()), "orders").icebergFormatVersion(3));
    } else {
      Folders.delete(folder.resolve(format == TableFormat.DELTA ? "_delta_log" : ".hoodie"));
    }
    evolve("c");
    publish(table, PUBLISHED);

    assertServesSource();
    assertThat(entry().columns()).contains("id: The key", "c");
    assertThat(entry().properties()).containsEntry("team", "sales");
    publish(table, UP_TO_DATE);
  }

  @Test
  void followsASourceThatWasCreatedAgain() throws Exception {
    evolve("b");
    evolve("c");
    publish(table, PUBLISHED);

    Folders.delete(folder);
    source = newSource(folder);
    source.addColumn("c");
    publish(table, PUBLISHED);

    assertServesSource();
    assertThat(entry().columns()).containsExactlyInAnyOrder("id", "part", "c");
  }

  @Test
  void leavesAnotherTablesEntryAlone() throws Exception {
    Path other = folder.resolveSibling("my orders too");
    newSource(other);
    publish(Engines.open(spec(other, catalog(entries.uri(), Map.of()), "orders")), PUBLISHED);
    String version = entry().version();

    assertThat(publish(table, FAILED))
        .contains(
            "Table orders",
            "lake." + database + ".orders",
            "not this mirror's",
            "my orders too",
            "another name")
        .doesNotContainIgnoringCase("drop");
    assertThat(table.checkEntries(catalog(gate.uri(), Map.of())))
        .singleElement()
        .asString()
        .contains("not this mirror's");
    assertThat(Engines.sync(table).publications())
        .singleElement()
        .returns(false, PublicationResult::isWorthRetrying);
    assertThat(entry().version()).isEqualTo(version);

    MirroredTable advised =
        open(catalog(entries.uri(), Map.of()), "orders_" + format.name().toLowerCase(Locale.ROOT));
    publish(advised, PUBLISHED);
    assertThat(advised.checkEntries(catalog(entries.uri(), Map.of()))).isEmpty();
  }

  @Test
  void theDoctorsCheckOfRightsChangesNothing() throws Exception {
    CatalogSpec catalog = catalog(gate.uri(), Map.of());
    publish(open(catalog, "neighbour"), PUBLISHED);

    assertThat(table.checkEntries(catalog)).isEmpty();
    assertThat(Clients.connect(catalog).listTables(List.of(database), false))
        .containsExactly("neighbour");

    publish(table, PUBLISHED);
    Object version = entry().version();
    assertThat(table.checkEntries(catalog)).isEmpty();
    assertThat(entry().version()).isEqualTo(version);
  }

  @Test
  void droppingTheEntryLeavesTheSourceIntact() throws Exception {
    Map<String, UUID> files = Folders.contents(folder);
    publish(table, PUBLISHED);

    entries.drop(database, "orders");

    assertThat(Folders.contents(folder)).containsAllEntriesOf(files);
    assertThat(
            Engines.sync(table, SyncRequest.INCREMENTAL.withMode(SyncMode.FULL))
                .publicationProblems())
        .isEmpty();
    assertServesSource();
  }

  @Test
  void anOutageFailsOnlyThePublicationWhichThenCatchesUpWithNoNewCommit() throws Exception {
    publish(table, PUBLISHED);
    evolve("b");
    gate.setShut(true);

    SyncResult result = Engines.assertStatus(Engines.sync(table), SyncStatus.SYNCED);
    assertThat(result.publicationProblems())
        .singleElement()
        .asString()
        .contains("Catalog lake", "is up");
    assertThat(entry().columns()).doesNotContain("b");

    gate.setShut(false);
    publish(table, PUBLISHED);
    assertServesSource();
    assertThat(entry().columns()).contains("b");
  }

  @Test
  void givesUpOnACatalogThatDoesNotAnswer() {
    CatalogSpec patient = catalog(gate.uri(), Map.of());
    CatalogSpec hasty =
        new CatalogSpec("lake", patient.type(), patient.options(), Duration.ofMillis(300));
    CompletableFuture<Boolean> unused = gate.hold("");

    List<Publication> both =
        Stream.of("orders", "second")
            .map(name -> Publication.of(format, hasty, List.of(database), name))
            .toList();

    assertThat(
            Engines.sync(Engines.open(Engines.spec(folder, format).publications(both)))
                .publicationProblems())
        .hasSize(2)
        .allSatisfy(
            problem ->
                assertThat(problem)
                    .contains("did not answer within 300 ms", "spark.xtable.catalog.lake.timeout"));
    assertThat(gate.connections()).as("waits for the two entries").isLessThan(2);
  }

  @Test
  void aSlowDriverDoesNotUndoAFasterOnesEntry() throws Exception {
    publish(table, PUBLISHED);
    evolve("b");
    if (entries.hasConditionalWrites()) {
      assertSlowWriteIsRefused();
    } else {
      assertSecondDriverWaits(entries.startOfWrite(), () -> evolve("c"));
    }
    assertThat(entry().columns()).contains("c");
  }

  /** While the first driver's request is held up, a second one with a newer mirror steps back. */
  void assertSecondDriverWaits(String heldRequest, Runnable newerCommit) throws Exception {
    CompletableFuture<Boolean> aboutToWrite = gate.hold(heldRequest);
    CompletableFuture<SyncResult> slow = inBackground(table);
    aboutToWrite.get(2, TimeUnit.MINUTES);
    String version = entry().version();
    newerCommit.run();
    CompletableFuture<Boolean> steppedBack = new CompletableFuture<>();
    Configuration store =
        SimulatedStore.configuration(
            StoreKind.HDFS,
            call -> {
              if (call.isOfLease() && call.verb() == StoreCall.Verb.DELETE) {
                steppedBack.complete(true);
              }
            });
    CompletableFuture<SyncResult> fast =
        inBackground(Engines.open(spec(folder, catalog(entries.uri(), Map.of()), "orders"), store));
    CompletableFuture.anyOf(steppedBack, fast).get(2, TimeUnit.MINUTES);

    assertThat(entry().version()).isEqualTo(version);
    gate.release();
    assertThat(slow.get().publicationProblems()).isEmpty();
    assertThat(fast.get().publicationProblems()).isEmpty();
    assertServesSource();
  }

  private static CompletableFuture<SyncResult> inBackground(MirroredTable driver) {
    return CompletableFuture.supplyAsync(
        () -> Engines.sync(driver), task -> new Thread(task).start());
  }

  private void assertSlowWriteIsRefused() throws Exception {
    CompletableFuture<Boolean> aboutToWrite = gate.hold(entries.startOfWrite());
    CompletableFuture<SyncResult> slow = inBackground(table);
    aboutToWrite.get(2, TimeUnit.MINUTES);
    evolve("c");
    publish(open(catalog(entries.uri(), Map.of()), "orders"), PUBLISHED);
    String version = entry().version();

    gate.release();

    // A write that was repaired afterwards would count as PUBLISHED.
    assertThat(slow.get().publications())
        .extracting(PublicationResult::status)
        .containsExactly(UP_TO_DATE);
    assertThat(entry().version()).isEqualTo(version);
    assertServesSource();
  }

  @Test
  void racingDriversAgreeOnANewEntry() throws Exception {
    Engines.sync(Engines.open(Engines.spec(folder, format)));
    List<CompletableFuture<SyncResult>> drivers =
        Stream.generate(() -> open(catalog(entries.uri(), Map.of()), "orders"))
            .limit(3)
            .map(CatalogContract::inBackground)
            .toList();

    assertThat(drivers.stream().flatMap(driver -> driver.join().publicationProblems().stream()))
        .isEmpty();
    assertServesSource();
  }

  CatalogConnection connect(Map<String, String> options) {
    return new DefaultEngine()
        .connect(catalog(gate.uri(), options), Engines.HADOOP, getClass().getClassLoader());
  }

  @Test
  void listsAndFindsAnEntryThatCanBeToldFromASource() throws Exception {
    publish(table, PUBLISHED);
    CatalogConnection connection = connect(Map.of());

    assertThat(connection.listNamespaces(List.of(), 1)).contains(database);
    assertThat(connection.listTables(List.of(database), false)).containsExactly("orders");
    assertThat(connection.listTables(List.of("none"), false)).isEmpty();
    assertThat(connection.findTable(List.of(database), "none")).isEmpty();
    assertThat(connection.findTable(List.of("none"), "orders")).isEmpty();
    CatalogTable found = connection.findTable(List.of(database), "orders").orElseThrow();
    assertThat(found.provider()).isEqualToIgnoringCase(format.name());
    if (format == TableFormat.ICEBERG) {
      assertThat(found.location()).isEqualTo("file:" + folder + "/_iceberg");
      assertThat(found.icebergMetadataFile()).contains(entry().location());
    } else {
      assertThat(found.location()).isEqualTo("file:" + folder);
      assertThat(found.properties()).containsEntry("xtable.mirror", "true");
    }
  }

  /** A job that defines the catalog, and has the source under these names. */
  private JobCatalogs jobWith(String... sourceNames) {
    return new JobCatalogs() {
      @Override
      public CatalogSpec named(String name, TableFormat held) {
        assertThat(name).isEqualTo("lake");
        return catalog(gate.uri(), Map.of());
      }

      @Override
      public boolean namesSource(List<String> name) {
        return List.of(sourceNames).contains(String.join(".", name));
      }
    };
  }

  private RemovalResult removeWithoutPublications(Path path, JobCatalogs job) {
    return Engines.open(Engines.spec(path, format).catalogs(job)).removeMirrors().get(0);
  }

  /** Syncs the source under a name, in a new driver whose entries are named after it. */
  private List<String> syncAs(String name, JobCatalogs job) {
    Publication entry =
        Publication.of(format, catalog(gate.uri(), Map.of()), List.of(database), name)
            .acceptingSourceDeletion()
            .namedBy("lake.sales.{table}");
    return outcomes(
        Engines.sync(
            Engines.open(Engines.spec(folder, format).publications(List.of(entry)).catalogs(job)),
            SyncRequest.INCREMENTAL.withCatalogName(List.of("main", "db", name))));
  }

  private List<String> outcomes(SyncResult result) {
    return result.publications().stream()
        .map(entry -> entry.toString().replace("lake." + database + ".", ""))
        .toList();
  }

  @Test
  void removalDropsTheEntriesOnRecordOnceTheirCatalogIsDefinedAndUp() throws Exception {
    Map<String, UUID> files = Folders.contents(folder);
    String name = "lake." + database + ".orders";
    publish(table, PUBLISHED);
    assertThat(folder.resolve(".xtable-entries-" + format.name().toLowerCase(Locale.ROOT)))
        .content()
        .doesNotContain("made-up", "127.0.0.1");

    gate.setShut(true);
    RemovalResult refused = removeWithoutPublications(folder, jobWith());
    assertThat(refused.status()).isEqualTo(RemovalResult.Status.FAILED);
    assertThat(refused.problem().orElseThrow()).contains(name, "is up");
    assertServesSource();
    gate.setShut(false);

    RemovalResult partial = removeWithoutPublications(folder, JobCatalogs.NONE);
    assertThat(partial.status()).isEqualTo(RemovalResult.Status.REMOVED);
    assertThat(partial.entries()).isEmpty();
    assertThat(partial.problem().orElseThrow())
        .contains(name + " was not dropped", "no catalog named lake");

    RemovalResult rest = removeWithoutPublications(folder, jobWith());
    assertThat(rest.problem()).isEmpty();
    assertThat(rest.entries()).containsExactly(name);
    assertThat(connect(Map.of()).listTables(List.of(database), false)).isEmpty();
    assertThat(Folders.contents(folder)).isEqualTo(files);
  }

  @Test
  void removalDropsOnlyAnEntryThatIsThisMirrors() throws Exception {
    publish(table, PUBLISHED);
    entries.drop(database, "orders");
    Path other = folder.resolveSibling("my orders too");
    newSource(other);
    Map<String, UUID> files = Folders.contents(other);
    MirroredTable successor = Engines.open(spec(other, catalog(entries.uri(), Map.of()), "orders"));
    publish(successor, PUBLISHED);

    RemovalResult result = table.removeMirrors().get(0);
    assertThat(result.problem()).isEmpty();
    assertThat(result.entries()).isEmpty();
    publish(successor, UP_TO_DATE);

    // As an earlier release left it.
    Files.delete(other.resolve(".xtable-entries-" + format.name().toLowerCase(Locale.ROOT)));
    assertThat(successor.removeMirrors().get(0).entries()).hasSize(1);
    assertThat(entries.read(database, "orders")).isEmpty();
    assertThat(Folders.contents(other)).isEqualTo(files);
  }

  @Test
  void aRenameInPlaceDropsTheOldEntryAndASecondNameDoesNot() throws Exception {
    assertThat(syncAs("orders", jobWith("main.db.orders"))).containsExactly("orders PUBLISHED");
    assertThat(syncAs("alias", jobWith("main.db.orders", "main.db.alias")))
        .containsExactly("alias PUBLISHED");
    Map<String, UUID> files = Folders.contents(folder);
    files.keySet().removeIf(file -> file.startsWith(".xtable-entries"));

    JobCatalogs renamed = jobWith("main.db.alias");
    gate.setShut(true);
    assertThat(syncAs("alias", renamed)).containsExactly("orders FAILED", "alias FAILED");
    gate.setShut(false);
    assertThat(syncAs("alias", renamed)).containsExactly("orders DROPPED", "alias UP_TO_DATE");
    assertThat(syncAs("alias", renamed)).containsExactly("alias UP_TO_DATE");
    assertThat(connect(Map.of()).listTables(List.of(database), false)).containsExactly("alias");
    assertThat(Folders.contents(folder)).containsAllEntriesOf(files);
  }

  /** An Iceberg source cannot be moved, since it names its files by their whole paths. */
  private Path movableSource() {
    Path path = folder.resolveSibling("before");
    SourceTable.create(format == TableFormat.DELTA ? TableFormat.HUDI : TableFormat.DELTA, path)
        .append("a", 1, 2);
    publish(Engines.open(spec(path, catalog(gate.uri(), Map.of()), "orders")), PUBLISHED);
    return path;
  }

  @Test
  void aMovedFolderLeavesNoEntryAtTheOldPlace() throws Exception {
    Path moved = Files.move(movableSource(), folder.resolveSibling("after"));

    assertThat(
            outcomes(
                Engines.sync(Engines.open(spec(moved, catalog(gate.uri(), Map.of()), "orders")))))
        .containsExactly("orders DROPPED", "orders PUBLISHED");
    assertThat(connect(Map.of()).findTable(List.of(database), "orders").orElseThrow().location())
        .contains("/after");

    Path again = Files.move(moved, folder.resolveSibling("later"));
    assertThat(
            outcomes(Engines.sync(Engines.open(Engines.spec(again, format).catalogs(jobWith())))))
        .containsExactly("orders DROPPED");
    assertThat(connect(Map.of()).listTables(List.of(database), false)).isEmpty();
    assertThat(
            TableReader.rows(
                format == TableFormat.ICEBERG ? TableFormat.ICEBERG : TableFormat.DELTA,
                again.toString()))
        .hasSize(2);
  }

  @Test
  void aCopiedFolderLeavesTheOriginalsEntryAlone() throws Exception {
    Path original = movableSource();
    String version = entry().version();
    Path synced = folder.resolveSibling("synced");
    Path removed = folder.resolveSibling("removed");
    for (Path copy : List.of(synced, removed)) {
      for (String file : Folders.contents(original).keySet()) {
        Files.createDirectories(copy.resolve(file).getParent());
        Files.copy(original.resolve(file), copy.resolve(file));
      }
    }

    assertThat(
            outcomes(
                Engines.sync(Engines.open(spec(synced, catalog(gate.uri(), Map.of()), "copy")))))
        .containsExactly("copy PUBLISHED");
    assertThat(removeWithoutPublications(synced, jobWith()).entries())
        .containsExactly("lake." + database + ".copy");
    assertThat(removeWithoutPublications(removed, jobWith()).entries()).isEmpty();
    assertThat(entry().version()).isEqualTo(version);
  }

  @Test
  void checksTheConnection() {
    CatalogConnection connection = connect(Map.of());

    assertThat(connection.check()).isEmpty();
    gate.setShut(true);
    assertThat(connection.check())
        .hasValueSatisfying(problem -> assertThat(problem).contains("Catalog lake", "is up"));
  }
}
