package org.apache.xtable.engine.lifecycle;

import static org.apache.xtable.engine.api.SyncStatus.SYNCED;
import static org.apache.xtable.engine.api.TableFormat.DELTA;
import static org.apache.xtable.engine.api.TableFormat.ICEBERG;
import static org.apache.xtable.engine.testing.MirroredSource.FULL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.types.Types;
import org.apache.xtable.engine.api.SyncRequest;
import org.apache.xtable.engine.api.SyncResult;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.hold.Holds;
import org.apache.xtable.engine.spi.Json;
import org.apache.xtable.engine.testing.Engines;
import org.apache.xtable.engine.testing.IcebergSourceTable;
import org.apache.xtable.engine.testing.MirroredSource;
import org.apache.xtable.engine.testing.TableReader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** What a mirror's streams meet when all of its entries are written again. */
class RestatementTest {
  private static final String ENDS = "the stream ends";

  @TempDir Path folder;

  /** Has two commits, and a file with a deleted row. */
  private MirroredSource mirrored(TableFormat target) {
    MirroredSource table = MirroredSource.create(target, folder);
    table.source().append("a", 1, 2);
    table.source().append("b", 3);
    table.sync(SYNCED);
    table.source().deleteRows(2);
    table.sync(SYNCED);
    return table;
  }

  private Table iceberg() {
    return TableReader.iceberg(folder.toString());
  }

  /** The partition folder of each file that a stream is given after those two commits. */
  private List<String> streamed(TableFormat target) throws IOException {
    List<String> files = new ArrayList<>();
    if (target == ICEBERG) {
      Table mirror = iceberg();
      for (Snapshot snapshot : mirror.snapshots()) {
        if (snapshot.sequenceNumber() > 2 && snapshot.operation().equals("overwrite")) {
          files.add(ENDS);
        } else if (snapshot.sequenceNumber() > 2 && snapshot.operation().equals("append")) {
          snapshot.addedDataFiles(mirror.io()).forEach(file -> files.add(file.location()));
        }
      }
    } else {
      for (int version = 2;
          version <= TableReader.delta(folder.toString()).getVersion();
          version++) {
        for (String line :
            Files.readAllLines(folder.resolve("_delta_log/%020d.json".formatted(version)))) {
          JsonNode action = Json.parse(line);
          if (action.findPath("dataChange").asBoolean()) {
            files.add(action.has("remove") ? ENDS : action.findPath("path").asText());
          }
        }
      }
    }
    return files.stream().map(file -> file.replaceAll(".*(part=\\w).*", "$1")).toList();
  }

  @ParameterizedTest
  @CsvSource({"DELTA, true", "DELTA, false", "ICEBERG, true", "ICEBERG, false"})
  void streamsGetOnlyTheNewRows(TableFormat target, boolean isFull) throws IOException {
    MirroredSource table = mirrored(target);
    List<Runnable> changes =
        List.of(
            () -> {},
            () -> table.source().append("c", 4),
            () -> {
              table.source().compact("b");
              table.source().append("d", 5);
            });

    for (Runnable change : changes) {
      change.run();
      if (!isFull) {
        table.relabelCursors(1);
      }
      table.sync(isFull ? FULL : SyncRequest.INCREMENTAL, SYNCED);
      table.assertExact();
    }

    assertThat(streamed(target)).containsExactly("part=c", "part=d");
  }

  @ParameterizedTest
  @EnumSource(names = {"DELTA", "ICEBERG"})
  void streamsEndIfRowsHaveGone(TableFormat target) throws IOException {
    MirroredSource table = mirrored(target);
    table.source().deleteRows(1);

    table.sync(FULL, SYNCED);

    table.assertExact();
    assertThat(streamed(target)).contains(ENDS);
  }

  @ParameterizedTest
  @CsvSource({
    "'\"size\":', '\"size\":1'",
    "'\"part\":\"b\"', '\"part\":null'",
    "'\\\"id\\\":3', '\\\"id\\\":4'",
    "'\"size\":', '\"baseRowId\":7,\"size\":'"
  })
  void aFullSyncWritesADeltaEntryAgainOnlyIfItDiffers(String written, String edited)
      throws IOException {
    MirroredSource table = mirrored(DELTA);
    Path first = folder.resolve("_delta_log/%020d.json".formatted(0));
    List<JsonNode> right = wholeFilesAddedBy(0, "part=b");
    table.sync(FULL, SYNCED);
    assertThat(wholeFilesAddedBy(2, "")).isEmpty();

    Files.writeString(first, Files.readString(first).replace(written, edited));
    table.sync(FULL, SYNCED);

    assertThat(wholeFilesAddedBy(3, "")).hasSize(1).isEqualTo(right);
    table.assertExact();
  }

  private List<JsonNode> wholeFilesAddedBy(int version, String partition) throws IOException {
    return Files.readAllLines(folder.resolve("_delta_log/%020d.json".formatted(version))).stream()
        .map(line -> Json.parse(line).path("add"))
        .filter(add -> add.has("path") && !add.has("deletionVector"))
        .filter(add -> add.path("path").asText().contains(partition))
        .map(add -> ((ObjectNode) add).<JsonNode>without(List.of("dataChange", "modificationTime")))
        .toList();
  }

  @Test
  void aDeltaMirrorKeepsAMappingThatItNoLongerNeeds() {
    MirroredSource table = mirrored(DELTA);
    Table source = ((IcebergSourceTable) table.source()).table();
    source.updateSchema().addColumn("needs mapping", Types.LongType.get()).commit();
    table.sync(SYNCED);
    source.updateSchema().deleteColumn("needs mapping").commit();
    table.sync(SYNCED);

    table.sync(FULL, SYNCED);

    assertThat(TableReader.delta(folder.toString()).getTableProperties())
        .containsEntry("delta.columnMapping.mode", "name");
    table.assertExact();
  }

  @Test
  void streamsEndIfTheDeltaLogCannotTellWhatTheyHaveSeen() throws IOException {
    MirroredSource table = mirrored(DELTA);
    Files.writeString(folder.resolve("_delta_log/%020d.json".formatted(0)), "{ damaged");

    table.sync(FULL, SYNCED);

    table.assertExact();
    assertThat(streamed(DELTA)).contains(ENDS);
  }

  @Test
  void icebergRefusesAnAppendByPathAndAFullSyncSaysWhatItDiscards() throws IOException {
    MirroredSource table = mirrored(ICEBERG);
    DataFile foreign =
        DataFiles.builder(iceberg().spec())
            .withPath(folder.resolve("foreign.parquet").toString())
            .withPartitionPath("part=z")
            .withFileSizeInBytes(1)
            .withRecordCount(7)
            .build();
    assertThatThrownBy(() -> iceberg().newAppend().appendFile(foreign).commit())
        .hasMessageContaining("path-based tables cannot relocate metadata");
    table.assertExact();

    iceberg().updateProperties().remove(TableProperties.WRITE_METADATA_LOCATION).commit();
    iceberg().newAppend().appendFile(foreign).commit();
    assertThat(table.assertHeld(Holds.FOREIGN_COMMIT).problem().orElseThrow())
        .contains("7 added rows", "mode => 'FULL'");
    SyncResult rebuilt = table.sync(FULL, SYNCED);

    assertThat(rebuilt.problem().orElseThrow()).contains("is rebuilt without", "7 added rows");
    assertThat(rebuilt.filesRemoved()).isEqualTo(1);
    table.assertExact();
    assertThat(iceberg().snapshots()).hasSize(3);
    assertThat(streamed(ICEBERG)).isEmpty();
  }

  @Test
  void aStaleMetadataFileWithAnEarlierCursorDoesNotTakeTheMirrorBack() throws IOException {
    MirroredSource table = mirrored(DELTA);
    table.relabelCursors(1);

    Engines.sync(
        table.open(),
        SyncRequest.INCREMENTAL.withIcebergMetadataFile(
            folder.resolve("metadata/v2.metadata.json").toString()));

    table.assertExact();
  }
}
