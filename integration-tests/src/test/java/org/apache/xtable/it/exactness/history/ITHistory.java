package org.apache.xtable.it.exactness.history;

import static org.apache.xtable.it.exactness.fixture.Expectation.held;
import static org.apache.xtable.it.harness.Format.DELTA;
import static org.apache.xtable.it.harness.Format.HUDI;
import static org.apache.xtable.it.harness.Format.ICEBERG;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.FileUtils;
import org.apache.xtable.engine.api.SyncStatus;
import org.apache.xtable.it.exactness.TableFiles;
import org.apache.xtable.it.exactness.Versions;
import org.apache.xtable.it.exactness.fixture.IcebergEdits;
import org.apache.xtable.it.exactness.fixture.SourceTable;
import org.apache.xtable.it.exactness.fixture.Sources;
import org.apache.xtable.it.harness.Format;
import org.apache.xtable.it.judge.Contents;
import org.apache.xtable.it.judge.Judge;
import org.apache.xtable.it.judge.Read;

/** Sources whose history is not a line of new commits. */
class ITHistory {
  @Sources(ICEBERG)
  void rollbackThenMoreInserts(SourceTable table) {
    String first = table.create("id INT").insert("(1)").version();
    table.insert("(2)").sync();
    table.sql("CALL ice.system.rollback_to_snapshot('$t', " + first + ")").assertMirrors();
    table.insert("(3)").sync();
    table.sql("CALL ice.system.rollback_to_snapshot('$t', " + first + ")");
    table.insert("(4)").insert("(5)").assertMirrors();
  }

  @Sources(ICEBERG)
  void rollbackBringsFilesBackUnderANewSchema(SourceTable table) {
    String first = table.create("id INT").insert("(1)").sync().version();
    table.sql("INSERT OVERWRITE $t VALUES (2)").sync();
    table.sql("ALTER TABLE $t ADD COLUMN name STRING");
    table.sql("CALL ice.system.rollback_to_snapshot('$t', " + first + ")").assertMirrors();
  }

  @Sources(ICEBERG)
  void branchesAndStagedSnapshotsShowOnlyOncePublished(SourceTable table) {
    table.property("write.wap.enabled", "true").create("id INT").insert("(1)").sync();
    table.sql("ALTER TABLE $t CREATE BRANCH audit", "INSERT INTO $t.branch_audit VALUES (2)");
    table.setting("spark.wap.id", "staged").insert("(3)");
    assertThat(table.contents().rows()).containsExactly("id=1");
    table.assertMirrors();

    table.sql("CALL ice.system.publish_changes('$t', 'staged')");
    assertThat(table.contents().rows()).containsExactly("id=1", "id=3");
    table.assertMirrors();
  }

  @Sources(DELTA)
  void restoreUndoesRowsAndColumns(SourceTable table) {
    table.create("id INT").insert("(1), (2)").sync();
    table.sql("DELETE FROM $t WHERE id = 1", "ALTER TABLE $t ADD COLUMN name STRING");
    table.insert("(3, 'c')").sync();
    table.sql("RESTORE TABLE $t TO VERSION AS OF 1").assertMirrors();
  }

  @Sources
  void tableRecreatedUnderItsOldMirrors(SourceTable table) throws IOException {
    table.create("id INT, name STRING").insert("(1, 'a')").sync();
    if (table.format() == HUDI) {
      table.sql("DROP TABLE $t");
    }
    String metadata =
        switch (table.format()) {
          case DELTA -> "_delta_log";
          case ICEBERG -> "metadata";
          case HUDI -> ".hoodie";
        };
    FileUtils.deleteDirectory(table.path().resolve(metadata).toFile());
    for (Path file : TableFiles.list(table.path(), ".*\\.parquet")) {
      Files.delete(file);
    }
    String row = "SELECT 7 AS id, 1.5D AS amount, 70 AS name";
    if (table.format() == DELTA) {
      // Delta's CREATE TABLE takes any folder that is not empty for a table.
      table.save(row, "append", Map.of());
    } else {
      table.create("id INT, amount DOUBLE, name INT").sql("INSERT INTO $t " + row);
    }
    table.assertMirrors();
  }

  @Sources(
      value = {DELTA, ICEBERG},
      since = "3.5")
  void tableReplacedWithOtherColumns(SourceTable table) {
    table.partitionedBy("part").create("id INT, part STRING").insert("(1, 'a')").sync();
    table.sql(
        "REPLACE TABLE $t USING %s PARTITIONED BY (day) AS SELECT 'x' AS id, DATE'2024-02-29' AS day"
            .formatted(table.format().id()));
    table.assertMirrors();
  }

  @Sources(value = DELTA, since = "3.5", needs = HUDI)
  void aMirrorIsHeldAtAVersionFromBeforeTheTableWasReplaced(SourceTable table) {
    table.create("id INT").insert("(1)");
    table.sql("REPLACE TABLE $t USING delta AS SELECT CAST(2 AS TINYINT) AS id");
    assertThat(table.assertMirrors(held(HUDI, "HUDI_SMALL_INTEGER")).get(HUDI).sourceVersion())
        .isEqualTo("1");
  }

  @Sources(DELTA)
  void logExpiredPastTheCursor(SourceTable table) throws IOException {
    table.property("delta.checkpointInterval", "4").create("id INT").insert("(1), (2)").sync();
    table.sql("DELETE FROM $t WHERE id = 1").insert("(3)").insert("(4)").insert("(5)");
    for (Path file : TableFiles.list(table.path().resolve("_delta_log"), "0*[0-3]\\..*")) {
      Files.delete(file);
    }
    table.assertMirrors();
  }

  @Sources(ICEBERG)
  void snapshotsExpiredPastTheCursor(SourceTable table) {
    table.create("id INT").insert("(1), (2)").sync();
    table.sql("DELETE FROM $t WHERE id = 1").insert("(3)").insert("(4)");
    IcebergEdits.apply(
        table, iceberg -> iceberg.expireSnapshots().expireOlderThan(Long.MAX_VALUE).commit());
    assertThat(table.query("SELECT count(*) FROM $t.snapshots")).containsExactly("1");
    table.assertMirrors();
  }

  @Sources
  void emptyAndEmptiedTables(SourceTable table) {
    table.partitionedBy("part").create("id INT, part STRING").assertMirrors();
    table.insert("(1, 'a'), (2, 'b')").sync();
    table.sql("DELETE FROM $t WHERE id > 0").assertMirrors();

    Map<Path, Long> before = TableFiles.checksums(table.path());
    assertThat(table.syncedByANewDriver().mirrors().sync().values())
        .as("a sync with nothing new")
        .allMatch(result -> result.status() == SyncStatus.UP_TO_DATE);
    assertThat(TableFiles.checksums(table.path())).isEqualTo(before);
  }

  @Sources
  void mirrorsTravelBackToEachSyncedVersion(SourceTable table) {
    table.create("id INT, name STRING");
    Map<Read, Contents> history = new LinkedHashMap<>();
    for (String change :
        List.of(
            "INSERT INTO $t VALUES (1, 'a'), (2, 'b')", "UPDATE $t SET name = 'c' WHERE id = 1")) {
      table.sql(change).sync();
      Contents contents = table.contents();
      for (Format target : table.targets()) {
        history.put(
            Versions.at(table.read(target), Versions.newest(target, table.path())), contents);
        if (table.format() != DELTA) {
          assertThat(TableFiles.text(Versions.newestCommit(target, table.path())))
              .as("the mirror's commit names the source's")
              .contains(table.version());
        }
      }
    }
    table.sql("DELETE FROM $t WHERE id = 2").sync();

    Judge judge = new Judge(table.spark(), Judge.Depth.ROWS);
    history.forEach((version, contents) -> judge.assertExact(contents, version));
  }
}
