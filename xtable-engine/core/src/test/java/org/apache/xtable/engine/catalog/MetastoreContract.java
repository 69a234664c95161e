package org.apache.xtable.engine.catalog;

import static org.apache.xtable.engine.api.PublicationResult.Status.FAILED;
import static org.apache.xtable.engine.api.PublicationResult.Status.PUBLISHED;
import static org.apache.xtable.engine.api.PublicationResult.Status.UP_TO_DATE;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.xtable.engine.api.CatalogConnection;
import org.apache.xtable.engine.api.CatalogConnection.CatalogTable;
import org.apache.xtable.engine.api.MirroredTable;
import org.apache.xtable.engine.api.Publication;
import org.apache.xtable.engine.api.PublicationResult;
import org.apache.xtable.engine.api.RemovalResult;
import org.apache.xtable.engine.api.SyncRequest;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.testing.Engines;
import org.apache.xtable.engine.testing.Folders;
import org.apache.xtable.engine.testing.IcebergSourceTable;
import org.apache.xtable.engine.testing.SourceTable;
import org.apache.xtable.engine.testing.TableReader;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;

/** The contract in each format, and what only a Hive Metastore and Glue have to do. */
abstract class MetastoreContract<E extends MetastoreEntries> {
  abstract E entries();

  @Nested
  class Iceberg extends IcebergCatalogContract<E> {
    Iceberg() {
      super(entries());
    }

    @Test
    void adoptsAnEntryAtTheOldPlaceWithThePropertiesInItsMetadata() throws Exception {
      publish(table, PUBLISHED);
      TableMetadata mirror = ((BaseTable) icebergTable()).operations().current();
      Path file = folder.resolve("metadata/00007-" + UUID.randomUUID() + ".metadata.json");
      Files.writeString(
          file,
          TableMetadataParser.toJson(
              TableMetadata.buildFrom(mirror)
                  .setProperties(Map.of("comment", "All orders"))
                  .build()));
      entries.drop(database, "orders");
      entries.create(
          database,
          "orders",
          "EXTERNAL_TABLE",
          "file:" + folder,
          Map.of("table_type", "iceberg", "metadata_location", "file://" + file));

      for (String column : List.of("b", "c")) {
        evolve(column);
        publish(table, PUBLISHED);
      }

      assertServesSource();
      assertThat(icebergTable().properties()).containsEntry("comment", "All orders");
    }
  }

  @Nested
  class Delta extends CatalogContract<E> {
    Delta() {
      super(entries(), TableFormat.DELTA);
    }

    private void createEntry(String tableType, Map<String, String> parameters) throws Exception {
      publish(open(catalog(entries.uri(), Map.of()), "first_in_the_database"), PUBLISHED);
      entries.create(database, "orders", tableType, "file://" + folder + "/", parameters);
    }

    @Test
    void adoptsAnEntryThatAnotherToolMadeForTheMirror() throws Exception {
      createEntry(
          "EXTERNAL_TABLE",
          Map.of(
              "spark.sql.sources.provider",
              "DELTA",
              "external.table.purge",
              "true",
              "team",
              "sales"));

      publish(table, PUBLISHED);

      assertThat(entry().columns()).containsExactly("id", "part");
      assertThat(entry().properties())
          .containsEntry("team", "sales")
          .containsEntry("external.table.purge", "false");
    }

    @Test
    void movesAColumnToWhereOneOfAnotherTypeWas() throws Exception {
      publish(table, PUBLISHED);
      ((IcebergSourceTable) source).table().updateSchema().moveFirst("part").commit();

      publish(table, PUBLISHED);

      assertThat(entry().columns()).containsExactly("part", "id");
    }

    @Test
    void keepsTheMirrorOfASourceWhoseMetadataIsElsewhere() throws Exception {
      String file =
          ((BaseTable) ((IcebergSourceTable) source).table())
              .operations()
              .current()
              .metadataFileLocation();
      Path elsewhere = Files.copy(Path.of(file), folder.resolveSibling("00001-a.metadata.json"));
      for (String name : Folders.contents(folder).keySet()) {
        if (name.endsWith(".metadata.json")) {
          Files.delete(folder.resolve(name));
        }
      }

      assertThat(
              Engines.sync(
                      table, SyncRequest.INCREMENTAL.withIcebergMetadataFile(elsewhere.toString()))
                  .publications())
          .extracting(PublicationResult::status)
          .containsExactly(PUBLISHED);

      assertThat(TableReader.rows(format, entry().location())).hasSize(2);
    }

    @Test
    void leavesTheSourcesOwnEntryAlone() throws Exception {
      createEntry("EXTERNAL_TABLE", Map.of("table_type", "ICEBERG"));

      assertThat(
              List.of(
                  publish(table, FAILED), table.checkEntries(catalog(gate.uri(), Map.of())).get(0)))
          .allSatisfy(
              problem ->
                  assertThat(problem)
                      .contains(
                          "it is the ICEBERG table at", "the source's own folder", "orders_delta")
                      .doesNotContainIgnoringCase("drop"));
      assertThat(table.removeMirrors().get(0).entries())
          .containsExactly("lake." + database + ".first_in_the_database");
      assertThat(entries.read(database, "orders")).isPresent();
    }

    @Test
    void refusesAManagedEntry() throws Exception {
      createEntry("MANAGED_TABLE", Map.of("spark.sql.sources.provider", "delta"));

      assertThat(publish(table, FAILED)).contains("a managed table");
      assertThat(table.removeMirrors().get(0).entries())
          .containsExactly("lake." + database + ".first_in_the_database");
      assertThat(entries.read(database, "orders")).isPresent();
    }

    @Test
    void leavesTheEntryOfATableThatHasTakenTheMirrorsPlace() throws Exception {
      publish(table, PUBLISHED);
      Folders.delete(folder);
      SourceTable.create(TableFormat.DELTA, folder).append("a", 1);

      RemovalResult result =
          Engines.open(
                  spec(folder, catalog(entries.uri(), Map.of()), "orders")
                      .sourceFormat(TableFormat.ICEBERG))
              .removeMirrors()
              .get(0);

      assertThat(result.status()).isEqualTo(RemovalResult.Status.FAILED);
      assertThat(entries.read(database, "orders")).isPresent();
    }

    @Test
    void listsTablesOfAnyFormatButNoView() throws Exception {
      createEntry(
          "EXTERNAL_TABLE",
          Map.of(
              "table_type",
              "ICEBERG",
              "metadata_location",
              "file:/a.json",
              "xtable.targets",
              "DELTA"));
      for (String name : List.of("plain_1", "plain_2", "plain_3")) {
        entries.create(database, name, "EXTERNAL_TABLE", "file:" + folder, Map.of());
      }
      entries.create(
          database,
          "a_view",
          "VIRTUAL_VIEW",
          "file:" + folder,
          Map.of("table_type", "ICEBERG-VIEW"));
      CatalogConnection connection = connect(Map.of());

      assertThat(connection.listTables(List.of(database), false))
          .containsExactlyInAnyOrder(
              "first_in_the_database", "orders", "plain_1", "plain_2", "plain_3");
      assertThat(connection.listTables(List.of(database), true)).containsExactly("orders");
      assertThat(connection.listTables(List.of("none"), true)).isEmpty();
      assertThat(connection.findTable(List.of(database), "a_view")).isEmpty();
      assertThat(connection.findTable(List.of(database), "plain_1").orElseThrow().provider())
          .isEqualTo("Hive");
      CatalogTable iceberg = connection.findTable(List.of(database), "ORDERS").orElseThrow();
      assertThat(iceberg.icebergMetadataFile()).contains("file:/a.json");
      assertThat(iceberg.properties()).containsEntry("xtable.targets", "DELTA");
    }
  }

  @Nested
  class Hudi extends CatalogContract<E> {
    Hudi() {
      super(entries(), TableFormat.HUDI);
    }

    private MirroredTable withoutConsent() {
      Publication entry =
          Publication.of(format, catalog(entries.uri(), Map.of()), List.of(database), "orders");
      return Engines.open(Engines.spec(folder, format).publications(List.of(entry)));
    }

    @Test
    void createsNoEntryUnlessItsDangerIsAccepted() throws Exception {
      assertThat(publish(withoutConsent(), FAILED)).contains("hudiEntryMayDeleteSource=true");
      assertThat(withoutConsent().checkEntries(catalog(entries.uri(), Map.of())))
          .singleElement()
          .asString()
          .contains("cannot be published", "hudiEntryMayDeleteSource=true");
      assertThat(entries.read(database, "orders")).isEmpty();
    }

    @Test
    void reportsAnEntryWhoseDangerIsNotAcceptedAndKeepsItCurrent() throws Exception {
      publish(table, PUBLISHED);
      evolve("b");

      assertThat(publish(withoutConsent(), FAILED)).contains("endangers the source");
      assertThat(withoutConsent().checkEntries(catalog(entries.uri(), Map.of())))
          .singleElement()
          .asString()
          .contains("endangers the source");
      assertServesSource();
    }

    @Test
    void givesANewColumnToThePartitionsThatExist() throws Exception {
      publish(table, PUBLISHED);
      evolve("b");
      publish(table, PUBLISHED);
      source.addColumn("c");
      publish(table, PUBLISHED);

      assertThat(entries.partitionColumns(database, "orders"))
          .hasSize(2)
          .containsOnly(List.of("id", "b", "c"));
      publish(table, UP_TO_DATE);
    }

    @Test
    void addsAndDropsMorePartitionsThanABatchHolds() throws Exception {
      IntStream.range(0, 105).forEach(i -> source.append("p" + i, i));
      publish(table, PUBLISHED);
      assertServesSource();
      assertThat(entries.partitions(database, "orders"))
          .containsEntry("p7", "file:" + folder + "/part=p7");

      IntStream.range(0, 30).forEach(i -> source.overwrite("p" + i));
      publish(table, PUBLISHED);
      assertServesSource();

      source.append("p99", 1000);
      publish(table, UP_TO_DATE);
    }

    @Test
    void aSlowDriverDoesNotDropAPartitionThatHasFilesAgain() throws Exception {
      source.append("b", 3);
      publish(table, PUBLISHED);
      source.overwrite("b");

      assertSecondDriverWaits(
          entries.startOfPartitionDrop(),
          () -> {
            source.append("b", 4);
            source.append("c", 5);
          });
    }

    @Test
    void followsASourceThatLosesItsPartitioning() throws Exception {
      publish(table, PUBLISHED);
      entries.annotate(database, "orders");
      Folders.delete(folder);
      // Iceberg's data folder does not fit Hudi's layout, so this mirror has no partitions.
      SourceTable.create(TableFormat.ICEBERG, folder).append("a", 1);

      publish(table, PUBLISHED);

      assertThat(entries.partitions(database, "orders")).isEmpty();
      assertThat(entry().properties())
          .containsEntry("team", "sales")
          .doesNotContainKey("spark.sql.sources.schema.numPartCols");
    }
  }
}
