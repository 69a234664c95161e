package org.apache.xtable.engine.contract;

import static org.apache.xtable.engine.api.SyncStatus.SYNCED;
import static org.apache.xtable.engine.api.SyncStatus.UP_TO_DATE;
import static org.apache.xtable.engine.testing.Engines.assertStatus;
import static org.assertj.core.api.Assertions.assertThat;

import io.delta.kernel.Snapshot;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Table;
import org.apache.iceberg.expressions.Expressions;
import org.apache.xtable.engine.api.ReaderLimit;
import org.apache.xtable.engine.api.SyncRequest;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.api.Verification;
import org.apache.xtable.engine.format.iceberg.metadata.IcebergHolds;
import org.apache.xtable.engine.testing.Direction;
import org.apache.xtable.engine.testing.Engines;
import org.apache.xtable.engine.testing.IcebergSourceTable;
import org.apache.xtable.engine.testing.MirroredSource;
import org.apache.xtable.engine.testing.SimulatedStore;
import org.apache.xtable.engine.testing.StoreKind;
import org.apache.xtable.engine.testing.TableReader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class IcebergToDeltaTest extends MirrorContract {
  IcebergToDeltaTest() {
    super(Direction.ICEBERG_TO_DELTA);
  }

  private Snapshot mirror() {
    return TableReader.delta(folder.toString());
  }

  private Path commitFile(long version) {
    return new DeltaProbe(folder).commitFile(version);
  }

  private Table iceberg() {
    return ((IcebergSourceTable) source).table();
  }

  private String metadataFile() {
    return ((HasTableOperations) iceberg()).operations().current().metadataFileLocation();
  }

  @Test
  void followsARollback() {
    source.append("a", 1);
    long first = iceberg().currentSnapshot().snapshotId();
    source.append("a", 2);
    assertSyncs();
    iceberg().manageSnapshots().rollbackTo(first).commit();
    source.append("a", 3);
    assertSyncs();
    assertThat(mirrorRows()).containsExactly("1|a", "3|a");
  }

  @Test
  void aFileThatIsImportedTwiceHoldsTheMirror() throws IOException {
    source.append("a", 1);
    DataFile own = iceberg().currentSnapshot().addedDataFiles(iceberg().io()).iterator().next();
    Path copy = Files.copy(Path.of(own.location()), folder.resolve("imported.parquet"));
    DataFile imported =
        DataFiles.builder(iceberg().spec()).copy(own).withPath(copy.toString()).build();
    iceberg().newFastAppend().appendFile(imported).commit();
    assertSyncs();

    iceberg().newFastAppend().appendFile(imported).commit();

    assertThat(source.rows()).hasSize(3);
    assertThat(assertHeld(IcebergHolds.FILE_LISTED_TWICE).problem().orElseThrow())
        .contains("imported.parquet twice", "REPLACE WHERE true");
    assertThat(mirrorRows()).hasSize(2);
    iceberg().newDelete().deleteFile(imported).commit();
    assertSyncs();
  }

  @Test
  void withSideFilesEachEntryOfAFileCounts() {
    table = Engines.open(Engines.spec(folder, TableFormat.DELTA).sideFiles(true));
    source.append("a", 1);
    DataFile own = iceberg().currentSnapshot().addedDataFiles(iceberg().io()).iterator().next();
    assertSyncs();
    iceberg().newFastAppend().appendFile(own).commit();
    long second = iceberg().currentSnapshot().snapshotId();
    iceberg().newFastAppend().appendFile(own).commit();
    assertSyncs();
    assertThat(mirrorRows()).containsExactly("1|a", "1|a", "1|a");

    iceberg().manageSnapshots().rollbackTo(second).commit();
    source.append("b", 2);
    assertSyncs();
    assertThat(mirrorRows()).containsExactlyInAnyOrder("1|a", "1|a", "2|b");

    iceberg()
        .newFastAppend()
        .appendFile(
            DataFiles.builder(iceberg().spec()).copy(own).withPartitionPath("part=c").build())
        .commit();
    assertHeld(IcebergHolds.FILE_LISTED_TWICE);

    iceberg().newDelete().deleteFile(own.location()).commit();
    assertSyncs();
    assertThat(mirrorRows()).containsExactly("2|b");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aFileThatAWriterCommitsAgainHoldsTheMirror(boolean isRemote) {
    if (isRemote) {
      table =
          Engines.open(
              Engines.spec(folder, TableFormat.DELTA),
              SimulatedStore.reopenable(StoreKind.HDFS, call -> {}));
    }
    source.append("a", 1);
    DataFile own = iceberg().currentSnapshot().addedDataFiles(iceberg().io()).iterator().next();
    source.append("b", 2);
    assertSyncs();

    iceberg().newFastAppend().appendFile(own).commit();

    assertThat(source.rows()).hasSize(3);
    assertThat(assertHeld(IcebergHolds.FILE_LISTED_TWICE).problem().orElseThrow())
        .contains(own.location() + " twice");
    assertThat(mirrorRows()).hasSize(2);
  }

  @Test
  void aFileThatIsWrittenAgainUnderAPlainNameHoldsTheMirror() throws IOException {
    source.append("a", 1);
    DataFile own = iceberg().currentSnapshot().addedDataFiles(iceberg().io()).iterator().next();
    Path copy = Files.copy(Path.of(own.location()), folder.resolve("data/daily.parquet"));
    DataFile daily =
        DataFiles.builder(iceberg().spec()).copy(own).withPath(copy.toString()).build();
    iceberg().newFastAppend().appendFile(daily).commit();
    assertSyncs();

    Files.setLastModifiedTime(copy, FileTime.from(Instant.now().plusSeconds(1)));
    iceberg().newFastAppend().appendFile(daily).commit();

    assertThat(assertHeld(IcebergHolds.FILE_LISTED_TWICE).problem().orElseThrow())
        .contains("daily.parquet twice");
  }

  @Test
  void whatAFailedWriterLeftInTheMetadataFolderIsNoCatalogsFile() throws IOException {
    source.append("a", 1);
    Path metadata = folder.resolve("metadata");
    Files.copy(
        metadata.resolve("v2.metadata.json"),
        metadata.resolve("12345678-0000-4000-8000-000000000000.metadata.json"));
    Files.writeString(metadata.resolve(UUID.randomUUID() + ".gz.metadata.json"), "cut");
    source.append("b", 2);

    assertSyncs();
    assertThat(mirrorRows()).containsExactly("1|a", "2|b");
  }

  @Test
  void filesWithoutNumbersThatFollowEachOtherAreACatalogs() throws IOException {
    source.append("a", 1);
    Path metadata = folder.resolve("metadata");
    Files.writeString(
        metadata.resolve(UUID.randomUUID() + ".metadata.json"),
        Files.readString(metadata.resolve("v2.metadata.json"))
            .replace("v1.metadata.json", UUID.randomUUID() + ".metadata.json"));

    assertThat(assertHeld(IcebergHolds.CATALOG_MANAGED).problem().orElseThrow())
        .contains("A catalog keeps this Iceberg table");
  }

  @Test
  void leavesOutAFileForAsLongAsAllOfItsRowsAreDeleted() {
    source.append("a", 1, 2);
    source.append("b", 3);
    assertSyncs();
    source.deleteRows(1, 2);
    assertSyncs();
    assertThat(commitFile(mirror().getVersion()))
        .content()
        .contains("\"remove\"")
        .doesNotContain("\"add\"");
    assertThat(table.inspector(SyncRequest.INCREMENTAL).verify())
        .extracting(Verification::verdict)
        .containsExactly(Verification.Verdict.EQUAL);

    RowDelta undelete = iceberg().newRowDelta();
    iceberg().currentSnapshot().addedDeleteFiles(iceberg().io()).forEach(undelete::removeDeletes);
    undelete.commit();
    assertSyncs();
    assertThat(mirrorRows()).hasSize(3);
  }

  @Test
  void usesColumnMappingOnlyOnceAColumnIsRenamed() {
    source.append("a", 1);
    assertSyncs();
    assertThat(mirror().getProtocol().getMinReaderVersion()).isEqualTo(1);
    iceberg().updateSchema().renameColumn("id", "key").commit();
    sync(SYNCED);
    assertThat(mirror().getSchema().fieldNames()).containsExactly("key", "part");
    assertThat(mirror().getTableProperties()).containsEntry("delta.columnMapping.mode", "name");
    assertThat(physicalName("key")).isEqualTo("id");
    iceberg().updateSchema().renameColumn("key", "id").commit();
    assertSyncs();
  }

  /** Before Delta 3.2, a stream would go on without the mapping, and find no column "id". */
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aPhysicalNameChangesInsteadOfGoingWithTheMapping(boolean keepsOldFile) {
    table = Engines.open(Engines.spec(source.folder(), TableFormat.DELTA).sideFiles(keepsOldFile));
    source.append("a", 1);
    iceberg().updateSchema().renameColumn("id", "key").commit();
    sync(SYNCED);
    assertThat(physicalName("key")).isEqualTo("id");

    if (!keepsOldFile) {
      source.overwrite("a");
    }
    source.append("a", 2);
    sync(SYNCED);

    assertThat(mirror().getTableProperties()).containsEntry("delta.columnMapping.mode", "name");
    assertThat(physicalName("key")).isEqualTo("key");
    assertThat(TableReader.rows(mirror(), row -> row.getLong(0) + "|" + row.getString(1)))
        .isEqualTo(keepsOldFile ? List.of("1|a", "2|a") : List.of("2|a"));
  }

  @Test
  void aNewColumnHasThePhysicalNameThatIcebergWillWrite() {
    source.append("a", 1);
    source.addColumn("order id");
    sync(SYNCED);
    assertThat(physicalName("order id")).isEqualTo("order_x20id");
  }

  private String physicalName(String column) {
    return mirror()
        .getSchema()
        .get(column)
        .getMetadata()
        .getString("delta.columnMapping.physicalName");
  }

  @Test
  void keepsPartitionColumnsThatAStreamMayBeReading() {
    source.append("a", 1);
    assertSyncs();
    source.append(null, 2);
    assertThat(sync(SYNCED).allReaderLimits())
        .extracting(ReaderLimit::code)
        .contains("DELTA_PARTITION_FOLDERS");
    Engines.assertStatus(Engines.sync(table, MirroredSource.FULL), SYNCED);
    assertThat(mirror().getPartitionColumnNames()).containsExactly("part");
    assertThat(mirrorRows()).containsExactly("1|a", "2|null");

    table.removeMirrors();
    assertThat(sync(SYNCED).allReaderLimits())
        .extracting(ReaderLimit::code)
        .doesNotContain("DELTA_PARTITION_FOLDERS");
  }

  @Test
  void staysUnpartitionedIfAFolderOfItsFirstVersionMisspellsAValue() {
    source.append("a", 1);
    source.append(null, 2);
    assertSyncs();
    assertThat(mirror().getPartitionColumnNames()).isEmpty();

    iceberg().newDelete().deleteFromRowFilter(Expressions.isNull("part")).commit();
    Engines.assertStatus(Engines.sync(table, MirroredSource.FULL), SYNCED);
    assertThat(mirror().getPartitionColumnNames()).isEmpty();
    assertThat(mirrorRows()).containsExactly("1|a");
  }

  @Test
  void keepsThePartitioningOnRequest() {
    source.append(null, 1);
    assertSyncs();
    Engines.sync(
        Engines.open(Engines.spec(source.folder(), TableFormat.DELTA).deltaKeepPartitions(true)));
    source.append(null, 2);
    assertThat(sync(SYNCED).allReaderLimits())
        .extracting(ReaderLimit::code)
        .contains("DELTA_PARTITION_FOLDERS");
    assertThat(mirrorRows()).containsExactly("1|null", "2|null");
    assertThat(mirror().getPartitionColumnNames()).containsExactly("part");
  }

  @Test
  void keepsARenamedPartitionColumnThatWouldOtherwiseNeedAMapping() {
    source.append("a", 1);
    iceberg().updateSchema().renameColumn("part", "region").commit();
    sync(SYNCED);
    assertThat(mirror().getPartitionColumnNames()).containsExactly("region");
    assertThat(mirror().getProtocol().getMinReaderVersion()).isEqualTo(1);
  }

  @Test
  void dropsThePartitioningForAValueThatDeltaReadsAsNull() {
    source.append("a", 1);
    assertSyncs();
    assertThat(mirror().getPartitionColumnNames()).containsExactly("part");
    source.append("", 2);
    assertSyncs();
    assertThat(mirrorRows()).containsExactly("1|a", "2|");
  }

  @Test
  void neverGuessesTheCurrentVersionOfACatalogsTable() throws IOException {
    source.append("a", 1);
    Path named =
        Files.copy(
            Path.of(metadataFile()),
            folder.resolve("metadata/00001-" + UUID.randomUUID() + ".metadata.json"));
    assertThat(assertHeld(IcebergHolds.CATALOG_MANAGED).problem().orElseThrow())
        .contains("A catalog keeps this Iceberg table");
    table = Engines.open(Engines.spec(named, TableFormat.DELTA));
    assertSyncs();
  }

  @Test
  void aStaleMetadataFileDoesNotTakeTheMirrorBack() {
    source.append("a", 1);
    String stale = metadataFile();
    source.append("a", 2);
    assertSyncs();
    assertStatus(
        Engines.sync(table, SyncRequest.INCREMENTAL.withIcebergMetadataFile(stale)), UP_TO_DATE);
    assertThat(mirrorRows()).hasSize(2);
  }

  @Test
  void rebuildsALogThatLostItsStart() throws IOException {
    source.append("a", 1);
    assertSyncs();
    source.append("a", 2);
    assertSyncs();
    Files.delete(commitFile(0));
    table = Engines.open(spec());
    assertSyncs();
  }
}
