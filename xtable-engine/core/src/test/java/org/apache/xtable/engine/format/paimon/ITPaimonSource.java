package org.apache.xtable.engine.format.paimon;

import static org.apache.xtable.engine.api.TableFormat.DELTA;
import static org.apache.xtable.engine.api.TableFormat.HUDI;
import static org.apache.xtable.engine.api.TableFormat.ICEBERG;
import static org.apache.xtable.engine.api.TableFormat.PAIMON;
import static org.apache.xtable.paimon.PaimonTable.row;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.schema.Schema;
import org.apache.paimon.schema.SchemaChange;
import org.apache.paimon.types.DataTypes;
import org.apache.xtable.engine.api.MirroredTable;
import org.apache.xtable.engine.api.SyncRequest;
import org.apache.xtable.engine.api.SyncStatus;
import org.apache.xtable.engine.format.paimon.table.PaimonHolds;
import org.apache.xtable.engine.hold.Holds;
import org.apache.xtable.engine.testing.Engines;
import org.apache.xtable.engine.testing.Folders;
import org.apache.xtable.engine.testing.RowFile;
import org.apache.xtable.engine.testing.TableReader;
import org.apache.xtable.paimon.PaimonTable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What only a Paimon source does: its holds with their remedies, its layouts, and its upkeep. */
class ITPaimonSource {
  private static final String EXHAUSTIVE = "xtable.exhaustive";

  private Path folder;
  private PaimonTable table;
  private PaimonMirrors mirrors;

  @BeforeEach
  void chooseFolder(@TempDir Path warehouse) {
    folder = warehouse.resolve("shop.db/orders");
  }

  private static Schema.Builder columns() {
    return Schema.newBuilder()
        .column("id", DataTypes.BIGINT())
        .column("part", DataTypes.STRING())
        .column("v", DataTypes.INT());
  }

  private static Schema.Builder keyed() {
    return columns().primaryKey("id").option("bucket", "1");
  }

  private PaimonTable create(Schema.Builder schema, String... options) {
    table = PaimonTable.create(folder, schema, options);
    mirrors = new PaimonMirrors(table, false);
    return table;
  }

  private PaimonMirrors withSideFiles() {
    return new PaimonMirrors(table, true);
  }

  @Test
  void overlappingFilesHoldTheMirrorsUntilAFullCompaction() {
    create(keyed()).insert(row(1L, "a", 1), row(3L, "a", 3)).insert(row(4L, "a", 4));
    mirrors.assertExact();
    assertThat(TableReader.columns(DELTA, folder.toString())).containsExactly("id", "part", "v");
    assertThat(mirrors.open().inspector(SyncRequest.INCREMENTAL).plan())
        .allSatisfy(
            plan ->
                assertThat(plan.later()).anyMatch(text -> text.startsWith("PAIMON_NEEDS_MERGE")));
    List<String> before = mirrors.rowsOf(ICEBERG);

    table.insert(row(3L, "b", 30)).delete(row(4L, "a"));
    assertThat(mirrors.assertHeld(PaimonHolds.NEEDS_MERGE))
        .contains("shares a range of keys", "full compaction", "With sideFiles=true");
    assertThat(mirrors.rowsOf(ICEBERG)).isEqualTo(before);

    table.compact();
    mirrors.assertExact();
  }

  @Test
  void aCommitAfterARollbackIsNotTakenForTheOneWhoseIdItHas() {
    create(columns()).insert(row(1L, "a")).insert(row(2L, "a"));
    MirroredTable driver = mirrors.open();
    driver.sync(SyncRequest.INCREMENTAL);

    table.load().rollbackTo(1);
    table.insert(row(3L, "b"));

    assertThat(driver.sync(SyncRequest.INCREMENTAL))
        .allSatisfy(mirrors::assertCurrent)
        .allMatch(result -> result.sourceVersion().equals(Optional.of("2")));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void paimonsUpkeepAndTheMirrorsLeaveEachOtherAlone(boolean hasSideFiles) {
    create(columns().partitionKeys("part"), "snapshot.clean-empty-directories=true")
        .insert(row(1L, "a"), row(2L, "b"))
        .insert(row(3L, "a"));
    mirrors = new PaimonMirrors(table, hasSideFiles);
    mirrors.assertExact();
    Map<String, UUID> before = Folders.contents(folder);
    assertThat(table.cleanOrphans()).isZero();
    assertThat(Folders.contents(folder)).isEqualTo(before);

    table
        .compactAppended(partition -> true)
        .withCommitter(commit -> commit.truncatePartitions(List.of(Map.of("part", "b"))));
    mirrors.assertExact();
    Map<String, UUID> ofMirrors = Folders.contents(folder);
    ofMirrors.keySet().removeIf(file -> file.matches("(snapshot|manifest|part=./bucket-0)/[^.].*"));
    table.expire().cleanOrphans();

    assertThat(Folders.contents(folder)).containsAllEntriesOf(ofMirrors);
    assertThat(folder.resolve("part=b/bucket-0")).doesNotExist();
    assertThat(mirrors.sync())
        .allSatisfy(mirrors::assertCurrent)
        .allMatch(result -> result.status() == SyncStatus.UP_TO_DATE);
    assertThat(mirrors.rowsOf(HUDI)).containsExactly("1|a", "3|a");
  }

  @Test
  void paimonsOwnIcebergMetadataKeepsItsFolder() {
    create(columns()).insert(row(1L, "a"));
    mirrors.assertExact();
    table.alter(SchemaChange.setOption("metadata.iceberg.storage", "table-location"));
    MirroredTable iceberg = Engines.open(Engines.spec(folder, ICEBERG).sourceFormat(PAIMON));
    Engines.assertHeld(Engines.sync(iceberg), PaimonHolds.ICEBERG_METADATA);

    iceberg.removeMirrors();
    Engines.assertHeld(Engines.sync(iceberg), PaimonHolds.ICEBERG_METADATA);
    assertThat(folder.resolve("metadata")).doesNotExist();
    table.insert(row(2L, "a"));
    Map<String, UUID> paimons = Folders.contents(folder.resolve("metadata"));
    Engines.assertHeld(Engines.sync(iceberg), Holds.FOREIGN_TABLE);
    mirrors.assertHeld(Holds.SEVERAL_SOURCES);
    Engines.open(Engines.spec(folder, DELTA, HUDI).sourceFormat(PAIMON))
        .sync(SyncRequest.INCREMENTAL)
        .forEach(mirrors::assertCurrent);
    String dataPath = folder.resolve("mirrors").toString();
    Engines.assertStatus(
        Engines.sync(
            Engines.open(Engines.spec(folder, ICEBERG).sourceFormat(PAIMON).dataPath(dataPath))),
        SyncStatus.SYNCED);

    assertThat(TableReader.rows(ICEBERG, dataPath)).containsExactly("1|a", "2|a");
    assertThat(Folders.contents(folder.resolve("metadata"))).isEqualTo(paimons);
  }

  @EnabledIfSystemProperty(named = EXHAUSTIVE, matches = "true")
  @ParameterizedTest
  @ValueSource(strings = {"deletion-vectors.enabled=true", "merge-engine=first-row"})
  void filesOnLevel0ShowOnlyOnceACompactionHasTakenThemUp(String option) {
    create(keyed(), option).insert(row(1L, "a", 1));
    table
        .alter(SchemaChange.setOption("write-only", "true"))
        .insert(row(1L, "b", 2), row(2L, "b", 2));
    mirrors.assertExact();
    assertThat(mirrors.rowsOf(HUDI)).containsExactly("1|a");

    table.compact();
    mirrors.assertExact();
    assertThat(mirrors.rowsOf(HUDI)).hasSize(2);
  }

  @EnabledIfSystemProperty(named = EXHAUSTIVE, matches = "true")
  @Test
  void filesOfAPostponedBucketDoNotShow() {
    create(keyed(), "bucket=-2").insert(row(1L, "a"));
    assertThat(table.files()).hasSize(1);
    mirrors.assertExact();
    assertThat(mirrors.rowsOf(DELTA)).isEmpty();
  }

  @EnabledIfSystemProperty(named = EXHAUSTIVE, matches = "true")
  @ParameterizedTest
  @ValueSource(
      strings = {
        "data-file.path-directory=data",
        "data-file.external-paths=file:$elsewhere;data-file.external-paths.strategy=round-robin;index-file-in-data-file-dir=true",
        "index-file-in-data-file-dir=true;deletion-vectors.bitmap64=true",
        "row-tracking.enabled=true",
        "partition.default-name=none;file.suffix.include.compression=true;file-index.bloom-filter.columns=id"
      })
  void filesAndVectorsAreFoundInEachLayout(String options) {
    String all =
        options.replace("$elsewhere", folder.resolveSibling("elsewhere").toString())
            + ";deletion-vectors.enabled=true";
    create(columns().partitionKeys("part"), all.split(";", -1))
        .insert(
            row(1L, "a/b:c%{é}"), row(2L, "a/b:c%{é}"), row(3L, null), row(4L, " "), row(5L, ""))
        .deleteWhere(row -> row[0].equals(2L));
    Engines.open(Engines.spec(folder, DELTA, ICEBERG))
        .sync(SyncRequest.INCREMENTAL)
        .forEach(mirrors::assertCurrent);
  }

  @EnabledIfSystemProperty(named = EXHAUSTIVE, matches = "true")
  @Test
  void theMainBranchIsMirroredAlsoAfterAFastForward() {
    create(columns()).insert(row(1L, "a"));
    table.load().createTag("start");
    table.load().createBranch("other", "start");
    table.insert(row(2L, "main"));
    table.commit(
        table.load().switchToBranch("other").newBatchWriteBuilder(),
        write -> write.write(GenericRow.of(3L, null, null)));
    mirrors.assertExact();
    assertThat(mirrors.rowsOf(HUDI)).containsExactly("1|a", "2|main");

    table.load().fastForward("other");
    mirrors.assertExact();
    assertThat(mirrors.rowsOf(HUDI)).containsExactly("1|a", "3|null");
  }

  @EnabledIfSystemProperty(named = EXHAUSTIVE, matches = "true")
  @ParameterizedTest
  @CsvSource({
    "scan.fallback-branch, other",
    "scan.snapshot-id, 1",
    "fields.v.default-value, 7",
    "query-auth.enabled, true",
    "deletion-vectors.merge-on-read, true"
  })
  void anOptionForReadersHoldsTheMirrorsUntilItIsReset(String key, String value) {
    create(columns()).insert(row(1L, "a"));
    table.load().createBranch("other");
    table.alter(SchemaChange.setOption(key, value));
    assertThat(mirrors.assertHeld(PaimonHolds.READ_OPTION)).contains(key);

    table.alter(SchemaChange.removeOption(key));
    mirrors.assertExact();
  }

  @EnabledIfSystemProperty(named = EXHAUSTIVE, matches = "true")
  @Test
  void dataEvolutionAndNewerMetadataHoldTheMirrors() throws IOException {
    create(columns(), "row-tracking.enabled=true", "data-evolution.enabled=true")
        .insert(row(1L, "a"));
    mirrors.assertHeld(PaimonHolds.READ_OPTION);

    Folders.delete(folder);
    create(columns()).insert(row(1L, "a"));
    Path snapshot = folder.resolve("snapshot/snapshot-1");
    Files.writeString(
        snapshot, Files.readString(snapshot).replace("\"version\" : 3", "\"version\" : 4"));
    assertThat(mirrors.assertHeld(PaimonHolds.UNKNOWN_FEATURE)).contains("version 4");
  }

  @EnabledIfSystemProperty(named = EXHAUSTIVE, matches = "true")
  @Test
  void aNumberThatItsNewTypeCannotHoldGetsNoSideFile() {
    create(columns())
        .insert(row(1L, "a", 1000))
        .alter(SchemaChange.updateColumnType("v", DataTypes.DECIMAL(3, 0)));
    withSideFiles().assertHeld(Holds.UNCLEAR_VALUES);

    table.alter(SchemaChange.updateColumnType("v", DataTypes.DECIMAL(4, 0)));
    withSideFiles().assertExact();
  }

  @EnabledIfSystemProperty(named = EXHAUSTIVE, matches = "true")
  @Test
  void aDefaultIsOnlyForWriters() {
    create(columns())
        .insert(row(1L, "a"))
        .alter(SchemaChange.updateColumnDefaultValue(new String[] {"v"}, "7"))
        .insert(row(2L, "a"));
    mirrors.assertExact();
    assertThat(mirrors.rowsOf(DELTA)).containsExactly("id=1, part=a, v=null", "id=2, part=a, v=7");
  }

  @EnabledIfSystemProperty(named = EXHAUSTIVE, matches = "true")
  @Test
  void aCastThatNoMirrorShowsHoldsThemUntilARewrite() {
    create(columns()).insert(row(1L, "long text"));
    mirrors.assertExact();
    table.alter(SchemaChange.updateColumnType("part", DataTypes.VARCHAR(4)));
    assertThat(mirrors.assertHeld(PaimonHolds.TYPE_CHANGED))
        .contains("VARCHAR(4)", "With sideFiles=true");

    table.overwrite(table.rows());
    mirrors.assertExact();
    assertThat(mirrors.rowsOf(HUDI)).containsExactly("1|long");
  }

  @EnabledIfSystemProperty(named = EXHAUSTIVE, matches = "true")
  @ParameterizedTest
  @ValueSource(
      strings = {
        "fields.v.aggregate-function=max",
        "fields.v.aggregate-function=min",
        "fields.default-aggregate-function=last_value"
      })
  void sideFilesAggregate(String function) {
    create(keyed(), "merge-engine=aggregation", function)
        .insert(row(1L, "a", 5), row(2L, "a", 1))
        .insert(row(1L, null, 3), row(2L, "b", null))
        .insert(row(1L, "c", 4));
    withSideFiles().assertExact();
  }

  @EnabledIfSystemProperty(named = EXHAUSTIVE, matches = "true")
  @ParameterizedTest
  @CsvSource({
    "aggregation, fields.v.aggregate-function=product",
    "partial-update, fields.v.sequence-group=part"
  })
  void aMergeThatOnlyPaimonCanDoIsHeldWithSideFilesToo(String engine, String option) {
    create(keyed(), "merge-engine=" + engine, option)
        .insert(row(1L, "a", 5))
        .insert(row(1L, "b", 3));
    assertThat(withSideFiles().assertHeld(PaimonHolds.NEEDS_MERGE))
        .doesNotContain("sideFiles=true");

    table.compact();
    withSideFiles().assertExact();
  }

  @EnabledIfSystemProperty(named = EXHAUSTIVE, matches = "true")
  @Test
  void aFileThatIsCommittedTwiceHoldsTheMirrorsUntilARollback() {
    create(columns()).insert(row(1L, "a"));
    table.adopt(folder.resolve("bucket-0").resolve(table.files().get(0).fileName()), 1);
    assertThat(table.rows()).hasSize(2);
    mirrors.assertHeld(PaimonHolds.FILE_LISTED_TWICE);

    table.load().rollbackTo(1);
    mirrors.assertExact();
  }

  @EnabledIfSystemProperty(named = EXHAUSTIVE, matches = "true")
  @Test
  void aFileWithoutFieldIdsIsFoundByItsOldNamesUnlessOneWasTakenAgain() {
    create(columns());
    RowFile file =
        RowFile.write(
            folder.resolve("bucket-0"),
            "message row { optional int64 id; optional binary part (STRING); }",
            "a",
            1,
            2);
    table.adopt(file.path(), 2);
    table.alter(SchemaChange.renameColumn("part", "city"));
    // Iceberg's plain Java reader ignores a name mapping, so Spark judges that mirror.
    Engines.open(Engines.spec(folder, DELTA))
        .sync(SyncRequest.INCREMENTAL)
        .forEach(mirrors::assertCurrent);

    table.alter(SchemaChange.addColumn("part", DataTypes.STRING()));
    MirroredTable two = Engines.open(Engines.spec(folder, DELTA, ICEBERG));
    two.sync(SyncRequest.INCREMENTAL)
        .forEach(result -> Engines.assertHeld(result, PaimonHolds.OTHER_COLUMN));
    table.overwrite(table.rows());
    two.sync(SyncRequest.INCREMENTAL).forEach(mirrors::assertCurrent);
  }
}
