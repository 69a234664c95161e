package org.apache.xtable.engine.format.delta;

import static org.apache.xtable.engine.api.SyncStatus.SYNCED;
import static org.apache.xtable.engine.api.SyncStatus.UP_TO_DATE;
import static org.apache.xtable.engine.api.TableFormat.DELTA;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.apache.xtable.engine.api.MirroredTable;
import org.apache.xtable.engine.api.ReaderLimit;
import org.apache.xtable.engine.api.SyncRequest;
import org.apache.xtable.engine.api.SyncResult;
import org.apache.xtable.engine.api.SyncStatus;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.api.TableSpec;
import org.apache.xtable.engine.format.delta.target.form.VectorWriter;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.spi.TableContext;
import org.apache.xtable.engine.storage.PendingFiles;
import org.apache.xtable.engine.storage.Storage;
import org.apache.xtable.engine.testing.Engines;
import org.apache.xtable.engine.testing.IcebergSourceTable;
import org.apache.xtable.engine.testing.MirroredSource;
import org.apache.xtable.engine.testing.SimulatedStore;
import org.apache.xtable.engine.testing.StoreKind;
import org.apache.xtable.engine.testing.TableReader;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Where a Delta mirror of an Iceberg table puts its deletion vectors, on each kind of store. */
class VectorPlacesTest {
  private static final String OPEN = "xtableVectors";
  private static final String HIDDEN = "_delta_log/_vectors";
  private static final String COPIES = "_delta_log/_vector_copies";
  private static final String LIMIT = "DELTA_HIDDEN_VECTORS";

  @TempDir Path temporary;
  private Path folder;
  private IcebergSourceTable source;

  @BeforeEach
  void deleteARow() {
    folder = temporary.resolve("orders");
    source = new IcebergSourceTable(folder);
    source.append("a", 1, 2, 3);
    source.deleteRows(1);
  }

  @Test
  void onHdfsTheyAreOpenAndDatedAheadAndGoWithTheMirror() throws IOException {
    MirroredTable mirror = open(spec(), StoreKind.HDFS);

    assertThat(limitsOf(sync(mirror, SYNCED))).doesNotContain(LIMIT);

    assertDatedAhead(only(folder.resolve(OPEN)));
    assertThat(filesIn(folder.resolve("_delta_log"))).hasSize(1);
    assertExact();
    mirror.removeMirrors();
    assertThat(folder.resolve(OPEN)).doesNotExist();
  }

  @Test
  void upkeepDatesThemAgainOnceACopyOfTheFolderHasLostTheDates() throws IOException {
    MirroredTable mirror = Engines.open(spec());
    sync(mirror, SYNCED);
    Path vector = only(folder.resolve(OPEN));
    Files.setLastModifiedTime(vector, FileTime.from(Instant.now()));

    appendUntilUpkeep(mirror);

    assertDatedAhead(vector);
  }

  @Test
  void onAnObjectStoreTheyAreHiddenAndLimitTrino() throws IOException {
    MirroredTable mirror = open(spec(), StoreKind.S3);
    assertThat(limitsOf(Engines.sync(mirror, SyncRequest.INCREMENTAL.withDryRun(true))))
        .contains(LIMIT);

    assertThat(limitsOf(sync(mirror, SYNCED))).contains(LIMIT);

    assertThat(filesIn(folder.resolve(HIDDEN))).hasSize(1);
    assertThat(folder.resolve(OPEN)).doesNotExist();
    assertExact();
    source.compact("a");
    sync(mirror, SYNCED);
    assertThat(limitsOf(Engines.sync(mirror, MirroredSource.FULL))).doesNotContain(LIMIT);
  }

  @ParameterizedTest
  @CsvSource({
    "ICEBERG, elsewhere, false",
    "ICEBERG, orders/_mirror, false",
    "ICEBERG, orders/mirror, true",
    "ICEBERG, orders/_part=a, true",
    "ICEBERG, written/data, true",
    "HUDI, orders, false"
  })
  void onAnObjectStoreOnlyThoseInReachOfOrphanRemovalAreHidden(
      TableFormat format, String mirrorRoot, boolean isHidden) {
    Storage storage =
        new Storage(SimulatedStore.configuration(StoreKind.GCS, call -> {}), folder.toString());
    Location lake = storage.tableFolder().parent();
    TableContext table =
        new TableContext(spec().build(), storage, storage.tableFolder(), lake.child(mirrorRoot));

    assertThat(
            PendingFiles.commit(
                storage,
                pending ->
                    new VectorWriter(table, format, 0, pending)
                        .hidesVectorOf(lake.child("written/data/1.parquet"))))
        .isEqualTo(isHidden);
  }

  @Test
  void thoseOfAnEarlierReleaseMoveAtTheNextSync() throws IOException {
    sync(open(spec(), StoreKind.S3), SYNCED);
    new MirroredSource(source, DELTA).relabelCursors(1);

    sync(open(spec(), StoreKind.HDFS), SYNCED);

    Files.delete(only(folder.resolve(HIDDEN)));
    assertExact();
  }

  @Test
  void theSettingOpensThemAndEverySyncRestoresThem() throws IOException {
    sync(open(spec(), StoreKind.S3), SYNCED);
    SyncResult opened = sync(open(spec().deltaVectorCopies(true), StoreKind.S3), SYNCED);
    assertThat(limitsOf(opened)).doesNotContain(LIMIT);

    Files.delete(only(folder.resolve(OPEN)));
    assertThatThrownBy(() -> assertExact()).hasStackTraceContaining("deletion_vector_");

    // The mirror has stored the setting.
    sync(Engines.open(spec()), UP_TO_DATE);
    assertExact();
  }

  @Test
  void upkeepDeletesAnUnusedVectorWithItsCopy() throws IOException {
    MirroredTable mirror = open(spec().deltaVectorCopies(true).retainedVersions(1), StoreKind.GCS);
    sync(mirror, SYNCED);
    source.deleteRows(2);

    appendUntilUpkeep(mirror);

    assertThat(only(folder.resolve(COPIES)).getFileName())
        .isEqualTo(only(folder.resolve(OPEN)).getFileName());
    assertExact();
  }

  @Test
  void upkeepDeletesThemAfterTheMirrorHasLostTheFeature() throws IOException {
    MirroredTable mirror = Engines.open(spec().deltaVectorCopies(true).retainedVersions(1));
    sync(mirror, SYNCED);
    source.compact("a");
    // Delta cannot have vectors beside a column of this name.
    source.addColumn("_metadata");
    sync(mirror, SYNCED);
    assertThat(TableReader.delta(folder.toString()).getTableProperties())
        .doesNotContainKey("delta.enableDeletionVectors");
    assertThat(filesIn(folder.resolve(OPEN))).hasSize(1);

    appendUntilUpkeep(mirror);

    assertThat(filesIn(folder.resolve(OPEN))).isEmpty();
    assertThat(filesIn(folder.resolve(COPIES))).isEmpty();
  }

  private TableSpec.Builder spec() {
    return Engines.spec(folder, DELTA);
  }

  private static MirroredTable open(TableSpec.Builder spec, StoreKind store) {
    return Engines.open(spec, store, call -> {});
  }

  private static SyncResult sync(MirroredTable mirror, SyncStatus expected) {
    return Engines.assertStatus(Engines.sync(mirror), expected);
  }

  private void appendUntilUpkeep(MirroredTable mirror) {
    for (int id = 10; id < 20; id++) {
      source.append("b", id);
      sync(mirror, SYNCED);
    }
  }

  private static List<String> limitsOf(SyncResult result) {
    return result.allReaderLimits().stream().map(ReaderLimit::code).toList();
  }

  private void assertExact() {
    assertThat(TableReader.rows(DELTA, folder.toString())).isEqualTo(source.rows());
  }

  private static void assertDatedAhead(Path file) throws IOException {
    assertThat(Files.getLastModifiedTime(file).toInstant()).isAfter("2037-01-01T00:00:00Z");
  }

  private static Path only(Path parent) throws IOException {
    assertThat(filesIn(parent)).hasSize(1);
    return filesIn(parent).get(0);
  }

  private static List<Path> filesIn(Path parent) throws IOException {
    try (Stream<Path> files = Files.list(parent)) {
      return files.toList();
    }
  }
}
