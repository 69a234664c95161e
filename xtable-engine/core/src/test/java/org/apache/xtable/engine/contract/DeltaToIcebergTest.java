package org.apache.xtable.engine.contract;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.apache.xtable.engine.api.SyncStatus.SYNCED;
import static org.apache.xtable.engine.api.SyncStatus.UP_TO_DATE;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.expressions.Expressions;
import org.apache.xtable.engine.api.SyncRequest;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.model.ChangeKind;
import org.apache.xtable.engine.testing.Direction;
import org.apache.xtable.engine.testing.Engines;
import org.apache.xtable.engine.testing.Folders;
import org.apache.xtable.engine.testing.TableReader;
import org.junit.jupiter.api.Test;

class DeltaToIcebergTest extends MirrorContract {
  DeltaToIcebergTest() {
    super(Direction.DELTA_TO_ICEBERG);
  }

  private Table mirror() {
    return TableReader.iceberg(folder.toString());
  }

  @Test
  void restoresThePointerForALongLivedReader() {
    source.append("a", 1);
    assertSyncs();
    Table reader = mirror();
    source.append("a", 2);
    assertSyncs();
    source.append("a", 3);
    assertSyncs();
    Folders.delete(folder.resolve("metadata"));
    assertThat(TableReader.rows(TableFormat.ICEBERG, folder.resolve("_iceberg").toString()))
        .hasSize(3);
    sync(UP_TO_DATE);
    reader.refresh();
    assertThat(TableReader.rows(IcebergGenerics.read(reader))).hasSize(3);
  }

  @Test
  void carriesOnFromThePointerWhenItsHomeIsLost() {
    source.append("a", 1);
    assertSyncs();
    UUID id = mirror().uuid();
    Folders.delete(folder.resolve("_iceberg"));
    assertSyncs();
    assertThat(mirror().uuid()).isEqualTo(id);
  }

  @Test
  void takesBackAPointerThatOutlivedItsTable() {
    source.append("a", 1);
    assertSyncs();
    Stream.of("_delta_log", "_iceberg", "part=a").map(folder::resolve).forEach(Folders::delete);
    table.sync(SyncRequest.INCREMENTAL);
    assertThat(folder).isEmptyDirectory();
  }

  /** Iceberg rejects metadata that is over a minute older than its snapshot. */
  @Test
  void datesItsMetadataByTheEndOfACommit() {
    for (int version = 1; version <= 2; version++) {
      source.append("a", version);
      assertSyncs();
      TableMetadata metadata = ((HasTableOperations) mirror()).operations().current();
      assertThat(metadata.lastUpdatedMillis())
          .isEqualTo(metadata.currentSnapshot().timestampMillis());
      assertThat(metadata.previousFiles()).hasSize(version - 1);
    }
  }

  @Test
  void writesVectorsInFormatVersion3() {
    source.append("a", 1, 2, 3);
    source.deleteRows(1);
    assertSyncs();
    table = Engines.open(spec().icebergFormatVersion(3));
    sync(SYNCED);
    source.deleteRows(2);
    assertSyncs();
    FileScanTask task = mirror().newScan().planFiles().iterator().next();
    assertThat(task.deletes())
        .singleElement()
        .satisfies(deletes -> assertThat(deletes.format()).isEqualTo(FileFormat.PUFFIN));
  }

  @Test
  void hasOneSpecAndSkipsFilesByStatistics() {
    source.append("a", 1, 2);
    source.append("a", 10, 20);
    source.append("b", 15);
    assertSyncs();
    assertThat(mirror().specs()).hasSize(1);
    assertThat(
            mirror()
                .newScan()
                .filter(
                    Expressions.and(
                        Expressions.equal("part", "a"), Expressions.greaterThan("id", 5)))
                .planFiles())
        .hasSize(1);
  }

  @Test
  void findsTheOneFileAmongManyThatSpellsAColumnDifferently() throws IOException {
    for (int id = 0; id < 70; id++) {
      source.append(id == 35 ? "odd" : "a", id);
    }
    Path file = folder.resolve("part=odd").toFile().listFiles()[0].toPath();
    // Thrift puts a name's length before it.
    Files.writeString(file, Files.readString(file, ISO_8859_1).replace("\2id", "\2ID"), ISO_8859_1);

    assertSyncs();
    source.addColumn("note");
    source.append("a", 70);
    assertSyncs();
    assertThat(mirror().properties().get("schema.name-mapping.default"))
        .contains("[\"id\",\"ID\"]");
  }

  @Test
  void aComparisonThatOnlyAddsFilesIsAnAppendForStreams() throws IOException {
    source.append("a", 1);
    assertSyncs();
    source.append("a", 2);
    source.append("a", 3);
    source.expireHistory();
    table = Engines.open(spec());
    assertSyncs();
    assertThat(probe.commitKinds()).containsExactly(ChangeKind.APPEND, ChangeKind.APPEND);
  }

  @Test
  void mergesSmallManifests() {
    for (int id = 0; id < 40; id++) {
      source.append("a", id);
      sync(SYNCED);
    }
    assertThat(mirror().currentSnapshot().allManifests(mirror().io())).hasSizeLessThan(8);
    assertThat(mirror().currentSnapshot().summary()).containsEntry("total-records", "40");
    assertThat(mirrorRows()).isEqualTo(source.rows());
  }
}
