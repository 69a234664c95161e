package org.apache.xtable.engine.lifecycle;

import static org.apache.xtable.engine.api.SyncStatus.SYNCED;
import static org.apache.xtable.engine.api.TableFormat.DELTA;
import static org.apache.xtable.engine.testing.MirroredSource.FULL;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Types;
import org.apache.xtable.engine.api.MirroredTable;
import org.apache.xtable.engine.api.SyncRequest;
import org.apache.xtable.engine.spi.Json;
import org.apache.xtable.engine.testing.Engines;
import org.apache.xtable.engine.testing.IcebergSourceTable;
import org.apache.xtable.engine.testing.MirroredSource;
import org.apache.xtable.engine.testing.TableReader;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The actions and properties from which Delta derives a mirror's change feed. */
class ChangeFeedTest {
  @TempDir Path folder;
  private MirroredSource table;

  @BeforeEach
  void mirrorTwoFiles() {
    table = MirroredSource.create(DELTA, folder);
    table.source().append("a", 1, 2);
    table.source().append("b", 3);
    table.sync(SYNCED);
  }

  @ParameterizedTest
  @ValueSource(strings = {"backlog", "comparison", "restatement"})
  void eachRemoveRepeatsTheAddOfALiveFile(String way) throws IOException {
    List<Runnable> changes =
        List.of(
            () -> table.source().deleteRows(1),
            () -> table.source().overwrite("a", 4),
            // The mirror leaves the emptied file out, so its removal deletes no rows again.
            () -> table.source().deleteRows(3),
            () -> table.source().overwrite("b", 5));
    for (Runnable change : changes) {
      change.run();
      if (way.equals("comparison")) {
        table.source().append("c", 6);
        table.source().expireHistory();
      }
      table.sync(way.equals("restatement") ? FULL : SyncRequest.INCREMENTAL, SYNCED);
    }

    table.assertExact();
    Map<String, JsonNode> live = new HashMap<>();
    int removes = 0;
    for (int version = 0; version <= changes.size(); version++) {
      List<JsonNode> actions =
          Files.readAllLines(commit(version)).stream().map(Json::parse).toList();
      assertThat(named("cdc", actions)).hasSize(version == 1 ? 1 : 0);
      for (JsonNode remove : named("remove", actions)) {
        JsonNode add = live.remove(remove.get("path").asText());
        assertThat(remove.get("extendedFileMetadata").asBoolean()).isTrue();
        for (String field : List.of("size", "partitionValues", "deletionVector")) {
          assertThat(remove.get(field)).isEqualTo(add.get(field));
        }
        removes++;
      }
      named("add", actions).forEach(add -> live.put(add.get("path").asText(), add));
      assertThat(hasFeed(version)).isTrue();
    }
    assertThat(removes).isEqualTo(3);
  }

  @Test
  void theProtocolKeepsDeletionVectorsUntilTheLastHasExpired() {
    table.source().deleteRows(1);
    table.sync(SYNCED);
    table.source().compact("a");
    table.sync(FULL, SYNCED);
    assertThat(properties()).containsKey("delta.enableDeletionVectors");

    MirroredTable driver = Engines.open(table.spec().retainedVersions(1));
    for (int version = 0; version < 10; version++) {
      Engines.sync(driver, FULL);
    }
    assertThat(properties()).doesNotContainKey("delta.enableDeletionVectors");
  }

  @Test
  void aChangeOfPartitionColumnsInterruptsTheFeedAndStreams() {
    source().updateSpec().removeField("part").commit();
    table.sync(SYNCED);
    source().updateSchema().addColumn("more", Types.LongType.get()).commit();
    table.sync(SYNCED);

    assertThat(List.of(hasFeed(0), hasFeed(1), hasFeed(2))).containsExactly(true, false, true);
    assertThat(commit(1))
        .content()
        .containsPattern("remove.*_partition-columns-change-here.*\"dataChange\":true");
    assertThat(commit(2)).content().doesNotContain("remove");
    table.assertExact();
  }

  @Test
  void aRepairInterruptsTheFeed() throws IOException {
    table.sync(FULL, SYNCED);
    Files.writeString(commit(0), "{ damaged");
    table.sync(FULL, SYNCED);

    assertThat(hasFeed(2)).isFalse();
  }

  @Test
  void aTableWithOneOfTheFeedsColumnsHasNoFeed() {
    table.source().addColumn("_Change_Type");
    table.sync(SYNCED);

    assertThat(hasFeed(1)).isFalse();
    table.assertExact();
  }

  private Map<String, String> properties() {
    return TableReader.delta(folder.toString()).getTableProperties();
  }

  private Table source() {
    return ((IcebergSourceTable) table.source()).table();
  }

  private static List<JsonNode> named(String kind, List<JsonNode> actions) {
    return actions.stream()
        .filter(action -> action.has(kind))
        .map(action -> action.get(kind))
        .toList();
  }

  private Path commit(int version) {
    return folder.resolve("_delta_log/%020d.json".formatted(version));
  }

  private boolean hasFeed(int version) {
    return TableReader.delta(folder.toString(), version)
        .getTableProperties()
        .containsKey("delta.enableChangeDataFeed");
  }
}
