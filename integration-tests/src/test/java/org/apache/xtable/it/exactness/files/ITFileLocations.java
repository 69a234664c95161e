package org.apache.xtable.it.exactness.files;

import static org.apache.xtable.it.exactness.fixture.Expectation.held;
import static org.apache.xtable.it.exactness.fixture.Expectation.limited;
import static org.apache.xtable.it.harness.Format.DELTA;
import static org.apache.xtable.it.harness.Format.HUDI;
import static org.apache.xtable.it.harness.Format.ICEBERG;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.net.URI;
import java.util.List;
import org.apache.xtable.it.exactness.TableFiles;
import org.apache.xtable.it.exactness.Versions;
import org.apache.xtable.it.exactness.fixture.Expectation;
import org.apache.xtable.it.exactness.fixture.IcebergEdits;
import org.apache.xtable.it.exactness.fixture.Mirrors;
import org.apache.xtable.it.exactness.fixture.SourceTable;
import org.apache.xtable.it.exactness.fixture.Sources;
import org.apache.xtable.it.harness.BundleSync;
import org.apache.xtable.it.harness.Workspace;
import org.apache.xtable.it.judge.Read;

/** Data files that are not simply under the table's folder. */
class ITFileLocations {
  private static final Expectation HUDI_HAS_LINKS = limited(HUDI, "HUDI_LINKED_FILES");

  @Sources(DELTA)
  void shallowCloneKeepsItsFilesElsewhere(SourceTable table) {
    SourceTable origin = table.another(DELTA).inFolder("the origin");
    origin.partitionedBy("part").create("id INT, part STRING").insert("(1, 'a b'), (2, '50%')");
    table.sql("CREATE TABLE $t SHALLOW CLONE " + origin.name()).insert("(3, 'a b')");
    table.assertMirrors(HUDI_HAS_LINKS);
  }

  @Sources(value = DELTA, since = "3.5")
  void shallowCloneKeepsItsDeletionVectorsElsewhere(SourceTable table) {
    SourceTable origin = table.another(DELTA).inFolder("the origin").mergeOnRead();
    origin.create("id INT").insert("(1), (2), (3)").sql("DELETE FROM $t WHERE id = 2");
    table.sql("CREATE TABLE $t SHALLOW CLONE " + origin.name());
    table.assertMirrors(held(HUDI, "HUDI_ROW_DELETES"));
  }

  @Sources(value = ICEBERG, since = "3.4")
  void aFileThatIsCommittedTwiceIsHeldUntilItIsRewritten(SourceTable table) {
    table.partitionedBy("part").create("id INT, part STRING").insert("(1, 'a'), (2, 'b')").sync();
    IcebergEdits.listAFileAgain(table);
    table.followRemedy(DELTA, "ICEBERG_FILE_LISTED_TWICE").assertMirrors();
  }

  /** The imported files have no field ids, and lack their partition column. */
  @Sources(ICEBERG)
  void importedFilesKeepTheirPartitionValues(SourceTable table) {
    String imported = table.path().resolve("imported").toString();
    table.partitionedBy("part").create("id INT, part STRING");
    table.call(
        spark -> {
          spark
              .sql("SELECT * FROM VALUES (1, 'a'), (2, 'b') AS rows(id, part)")
              .write()
              .partitionBy("part")
              .parquet(imported);
          return true;
        });
    table.sql("CALL ice.system.add_files('$t', 'parquet.`" + imported + "`')").insert("(3, 'a')");
    table.assertMirrors(HUDI_HAS_LINKS);

    table.sql("ALTER TABLE $t DROP PARTITION FIELD part").insert("(4, 'c')").insert("(5, NULL)");
    table.assertMirrors(held(HUDI, "PARTITION_NOT_STORED"));

    table.sql("INSERT INTO $t SELECT /*+ COALESCE(1) */ * FROM VALUES (6, 'c'), (7, 'd')");
    table.assertMirrors(held(HUDI, "PARTITION_NOT_STORED"), held(DELTA, "PARTITION_NOT_STORED"));
    table.followRemedy(DELTA, "PARTITION_NOT_STORED").assertMirrors();
  }

  @Sources(ICEBERG)
  void dataPathOutsideTheTable(SourceTable table) {
    table.property("write.data.path", Workspace.newPath("other files").toString());
    table.create("id INT").insert("(1), (2)").assertMirrors(HUDI_HAS_LINKS);
  }

  @Sources(ICEBERG)
  void filesNamedS3UnderAnS3aRoot(SourceTable table) {
    table.call(
        spark -> {
          for (String scheme : List.of("s3", "s3a")) {
            spark
                .sparkContext()
                .hadoopConfiguration()
                .set("fs." + scheme + ".impl", LocalBucket.class.getName());
          }
          return true;
        });
    table.property("write.data.path", "s3://bucket" + table.path() + "/data");
    table.create("id INT").insert("(1), (2)");
    assertThat(table.query("SELECT file_path FROM $t.files")).allMatch(p -> p.startsWith("s3://"));

    new Mirrors(table.spark(), Read.of(ICEBERG, "s3a://bucket" + table.path()), spec -> spec)
        .assertSynced();
  }

  @Sources({HUDI, ICEBERG})
  void deltaMirrorNamesItsFilesRelatively(SourceTable table) {
    table.partitionedBy("part").create("id INT, part STRING").insert("(1, 'a b')");
    new BundleSync(table.spark(), table.path().toString(), List.of(DELTA), spec -> spec).run();

    List<JsonNode> files =
        TableFiles.deltaActions(Versions.newestCommit(DELTA, table.path()), "add");
    assertThat(files).hasSize(1);
    URI file = URI.create(files.get(0).get("path").asText());
    assertThat(file).hasScheme(null);
    assertThat(file.getPath()).doesNotStartWith("/");
    assertThat(table.path().resolve(file.getPath())).isRegularFile();
  }

  @Sources(ICEBERG)
  void mirrorsGoToTheDataPathWhenItIsSet(SourceTable table) {
    String data = table.path().resolve("data").toString();
    table
        .syncedWith(spec -> spec.dataPath(data))
        .partitionedBy("part")
        .create("id INT, part STRING");
    assertThat(table.insert("(1, 'a'), (2, 'b')").assertMirrors().values())
        .allSatisfy(result -> assertThat(result.location()).endsWith("/data"));
  }
}
