package org.apache.xtable.engine.cost;

import static org.apache.xtable.engine.api.SyncStatus.SYNCED;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.LongStream;
import org.apache.xtable.engine.api.MirroredTable;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.testing.Engines;
import org.apache.xtable.engine.testing.IcebergSourceTable;
import org.apache.xtable.engine.testing.Rendezvous;
import org.apache.xtable.engine.testing.SourceTable;
import org.apache.xtable.engine.testing.StoreCall;
import org.apache.xtable.engine.testing.StoreKind;
import org.apache.xtable.engine.testing.TableReader;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Deletes that are mirrored already cost a later sync nothing. */
class RowDeleteCostTest {
  private static final int FILES = 4;

  @TempDir Path folder;
  private final List<String> opened = new CopyOnWriteArrayList<>();
  private IcebergSourceTable source;
  private MirroredTable watched;

  @BeforeEach
  void mirrorSomeDeletes() {
    source = new IcebergSourceTable(folder);
    watched =
        Engines.open(
            Engines.spec(folder, TableFormat.DELTA),
            StoreKind.HDFS,
            call -> {
              if (call.verb() == StoreCall.Verb.OPEN) {
                opened.add(call.path().getFileName().toString());
              }
            });

    for (int file = 0; file < FILES; file++) {
      source.append("p" + file, 10L * file, 10L * file + 1, 10L * file + 2);
      source.deleteRows(10L * file);
      sync(watched);
    }
    opened.clear();
  }

  private void sync(MirroredTable driver) {
    Engines.assertStatus(Engines.sync(driver), SYNCED);
    assertThat(TableReader.rows(TableFormat.DELTA, folder.toString())).isEqualTo(source.rows());
  }

  private List<String> deleteManifests() {
    return source.table().currentSnapshot().deleteManifests(source.table().io()).stream()
        .map(manifest -> Path.of(manifest.path()).getFileName().toString())
        .toList();
  }

  @Test
  void anAppendReadsNoDeleteManifest() {
    source.append("p0", 100);
    sync(watched);
    assertThat(deleteManifests()).hasSize(FILES).doesNotContainAnyElementsOf(opened);
  }

  @Test
  void aDeleteReadsNeitherOtherPartitionsDeletesNorTheMirrorsLog() {
    source.deleteRows(1);
    sync(watched);
    assertThat(deleteManifests()).hasSize(FILES + 1).filteredOn(opened::contains).hasSize(2);
    assertThat(opened).filteredOn(name -> name.matches("\\d{20}\\..*")).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"ICEBERG, DELTA, xtableVectors", "DELTA, ICEBERG, _iceberg/deletes"})
  void theDeletesOfOneCommitAreWrittenTogether(
      TableFormat format, TableFormat target, String deletesFolder, @TempDir Path other) {
    SourceTable table = SourceTable.create(format, other);
    Rendezvous writes = new Rendezvous(FILES);
    MirroredTable mirror =
        Engines.open(
            Engines.spec(other, target),
            StoreKind.HDFS,
            call -> {
              if (call.verb() == StoreCall.Verb.CREATE
                  && call.path().getParent().endsWith(deletesFolder)) {
                writes.arrive();
              }
            });
    LongStream.range(0, FILES).forEach(id -> table.append("a", id, id + FILES));
    Engines.assertStatus(Engines.sync(mirror), SYNCED);
    table.deleteRows(LongStream.range(0, FILES).toArray());

    Engines.assertStatus(Engines.sync(mirror), SYNCED);

    assertThat(writes.isComplete()).isTrue();
    assertThat(TableReader.rows(target, other.toString())).hasSize(FILES).isEqualTo(table.rows());
  }

  @Test
  void vectorsThatAnotherDriverChangedAreRemovedAsTheyAreNow() {
    source.deleteRows(1, 11);
    sync(Engines.open(Engines.spec(folder, TableFormat.DELTA)));
    source.overwrite("p0", 7);
    source.deleteRows(12);
    sync(watched);
  }
}
