package org.apache.xtable.it.exactness.history;

import static org.apache.xtable.it.harness.Format.HUDI;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import org.apache.xtable.it.exactness.TableFiles;
import org.apache.xtable.it.exactness.Versions;
import org.apache.xtable.it.exactness.fixture.SourceTable;
import org.apache.xtable.it.exactness.fixture.Sources;

/** Hudi sources whose live files do not follow from the highest instant. */
class ITHudiTimeline {
  private static final String COLUMNS = "id INT, name STRING, part STRING";

  @Sources(HUDI)
  void rollbackAndRestoreToASavepoint(SourceTable table) {
    table.partitionedBy("part").create(COLUMNS).insert("(1, 'a', 'x')");
    String saved = table.version();
    table.sql("CALL create_savepoint(table => '$t', commit_time => '" + saved + "')");
    table.sql("UPDATE $t SET name = 'b' WHERE id = 1").insert("(2, 'c', 'y')").sync();

    table.sql("CALL rollback_to_instant(table => '$t', instant_time => '" + table.version() + "')");
    assertThat(table.contents().rows()).hasSize(1);
    table.assertMirrors();

    table.sql("CALL rollback_to_savepoint(table => '$t', instant_time => '" + saved + "')");
    assertThat(table.query("SELECT name FROM $t")).containsExactly("a");
    table.assertMirrors();
  }

  @Sources(HUDI)
  void replaceCommitsHideTheFilesTheyReplace(SourceTable table) {
    table.partitionedBy("part").create(COLUMNS);
    table.insert("(1, 'a', 'x'), (2, 'b', 'y'), (3, 'c', 'z')").sync();
    table.sql(
        "INSERT OVERWRITE $t PARTITION (part = 'x') VALUES (4, 'd')",
        "INSERT OVERWRITE $t PARTITION (part = 'x') VALUES (5, 'e')");
    table.assertMirrors();
    table.sql("CALL run_clustering(table => '$t', order => 'id')").sync();
    table.sql("ALTER TABLE $t DROP PARTITION (part = 'y')").assertMirrors();
    table.setting("hoodie.datasource.overwrite.mode", "static");
    table.sql("INSERT OVERWRITE $t VALUES (6, 'f', 'w')").assertMirrors();
  }

  @Sources(HUDI)
  void cleanedAndArchivedPastTheCursor(SourceTable table) {
    table
        .setting("hoodie.metadata.enable", "false")
        .setting("hoodie.cleaner.policy", "KEEP_LATEST_FILE_VERSIONS")
        .setting("hoodie.cleaner.fileversions.retained", "1")
        .setting("hoodie.keep.min.commits", "2")
        .setting("hoodie.keep.max.commits", "3")
        .setting("hoodie.commits.archival.batch", "1");
    table.partitionedBy("part").create(COLUMNS).insert("(1, 'a', 'x'), (2, 'b', 'y')").sync();
    Path cursor = Versions.newestCommit(HUDI, table.path());

    table.insert("(3, 'c', 'z')");
    for (int update = 0; update < 8 && Files.exists(cursor); update++) {
      table.sql("UPDATE $t SET name = 'v" + update + "' WHERE id = 1");
    }
    assertThat(cursor).doesNotExist();
    assertThat(TableFiles.list(table.path().resolve("part=x"), ".*parquet")).hasSize(1);
    table.assertMirrors();
  }

  @Sources(
      value = HUDI,
      each = {"6", "9"})
  void earlierCommitThatFinishesLaterShowsOnlyThen(SourceTable table, String tableVersion)
      throws IOException {
    table.setting("hoodie.metadata.enable", "false");
    table
        .property("hoodie.write.table.version", tableVersion)
        .property("hoodie.table.version", tableVersion);
    table.partitionedBy("part").create(COLUMNS).insert("(1, 'a', 'x')").sync();
    table.insert("(2, 'slow', 'x'), (3, 'slow', 'y')");
    Path slow = Versions.newestCommit(HUDI, table.path());
    table.insert("(4, 'fast', 'z')");

    // Without its completed file, an instant is a write that still runs, or that failed.
    byte[] completion = Files.readAllBytes(slow);
    Files.delete(slow);
    assertThat(table.contents().rows()).hasSize(2);
    table.assertMirrors();

    String now =
        DateTimeFormatter.ofPattern("yyyyMMddHHmmssSSS").format(LocalDateTime.now(ZoneOffset.UTC));
    String completedNow = slow.getFileName().toString().replaceAll("_\\d+", "_" + now);
    TableFiles.overwrite(slow.resolveSibling(completedNow), completion);
    assertThat(table.contents().rows()).hasSize(4);
    table.assertMirrors();
  }

  @Sources(value = HUDI, since = "3.5")
  void aBulkInsertMaySupersedeABucketsFileWithoutNamingIt(SourceTable table) {
    table
        .mergeOnRead()
        .property("hoodie.index.type", "BUCKET")
        .property("hoodie.bucket.index.num.buckets", "1")
        .property("hoodie.metadata.enable", "false")
        .property("hoodie.write.concurrency.mode", "NON_BLOCKING_CONCURRENCY_CONTROL")
        .property(
            "hoodie.write.lock.provider",
            "org.apache.hudi.client.transaction.lock.InProcessLockProvider")
        .setting("hoodie.spark.sql.insert.into.operation", "bulk_insert");
    table.create("id INT, name STRING").insert("(1, 'a')").sync();

    table.insert("(2, 'b')").assertMirrors();
  }
}
