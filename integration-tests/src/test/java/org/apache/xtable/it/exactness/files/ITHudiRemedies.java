package org.apache.xtable.it.exactness.files;

import static org.apache.xtable.it.harness.Format.DELTA;
import static org.apache.xtable.it.harness.Format.HUDI;
import static org.apache.xtable.it.harness.Format.ICEBERG;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.apache.xtable.it.exactness.fixture.SourceTable;
import org.apache.xtable.it.exactness.fixture.Sources;
import org.apache.xtable.it.harness.BundleSync;

/** Runs the statements that end each hold of a Hudi source or mirror, as its error gives them. */
class ITHudiRemedies {
  @Sources(
      value = HUDI,
      each = {"6", "9"},
      since = "3.5")
  void compactionEndsAHoldForLogs(SourceTable table, String version) {
    table
        .mergeOnRead()
        .property("hoodie.write.table.version", version)
        .property("hoodie.table.version", version)
        .setting("hoodie.metadata.enable", "false");
    table
        .create("id INT, name STRING")
        .insert("(1, 'a'), (2, 'b')")
        .sql("UPDATE $t SET name = 'c' WHERE id = 1");
    if (version.equals("6")) {
      table
          .setting("hoodie.compact.inline.max.delta.commits", "1")
          .sql("SCHEDULE COMPACTION ON $t");
      table
          .setting("hoodie.compact.inline.max.delta.commits", "5")
          .sql("DELETE FROM $t WHERE id = 2");
    }
    List<String> rows = table.query("SELECT id, name FROM $t");

    table.followRemedy(DELTA, "HUDI_LOG_FILES").assertMirrors();

    assertThat(table.query("SELECT id, name FROM $t")).isEqualTo(rows);
    assertThat(table.path().resolve(".hoodie/hoodie.properties"))
        .content()
        .contains("hoodie.table.version=" + version);
  }

  @Sources(value = HUDI, since = "3.5")
  void clusteringIsNotAdvisedWhereItWouldLoseValues(SourceTable table) {
    table
        .setting("hoodie.schema.on.read.enable", "true")
        .setting("hoodie.datasource.write.schema.allow.auto.evolution.column.drop", "true");
    table.create("id INT, a STRING, b STRING").insert("(1, 'dropped', 'kept')");
    table.sql("ALTER TABLE $t DROP COLUMN a", "ALTER TABLE $t RENAME COLUMN b TO a");

    BundleSync.Result result = table.mirrors().sync().get(DELTA);
    assertThat(result.code()).isEqualTo("HUDI_NAME_REUSED");
    assertThat(result.problem()).contains("Do not cluster").doesNotContain("To end the hold");

    // If this fails, a new release has mended its clustering, and the advice can go.
    table.sql("CALL run_clustering(table => '$t')");
    assertThat(table.query("SELECT a FROM $t")).containsExactly("dropped");
  }

  @Sources(value = HUDI, since = "3.5")
  void clusteringEndsAHoldForAFloatThatBecameADouble(SourceTable table) {
    Map<String, String> options =
        Map.of(
            "hoodie.table.name",
            "floats",
            "hoodie.parquet.small.file.limit",
            "0",
            "hoodie.metadata.record.index.enable",
            "true",
            "hoodie.datasource.write.recordkey.field",
            "id");
    table
        .save("SELECT 1 AS id, 0.1F AS f", "append", options)
        .save("SELECT 2 AS id, 0.2D AS f", "append", options);
    List<String> values = valuesOf(table);

    table.followRemedy(DELTA, "FLOAT_WIDENED").assertMirrors();

    assertThat(valuesOf(table)).isEqualTo(values);
    assertThat(table.path().resolve(".hoodie/metadata/record_index")).isDirectory();
  }

  private static List<String> valuesOf(SourceTable table) {
    String path = table.path().toString();
    return table.call(
        spark ->
            spark.read().format("hudi").load(path).select("id", "f").collectAsList().stream()
                .map(row -> row.mkString("|"))
                .sorted()
                .toList());
  }

  @Sources(
      value = {DELTA, ICEBERG},
      since = "3.4",
      needs = HUDI)
  void aRewriteEndsAHoldForDeletedRows(SourceTable table) {
    table.mergeOnRead().create("id INT").insert("(1), (2)").sql("DELETE FROM $t WHERE id = 1");

    table.followRemedy(HUDI, "HUDI_ROW_DELETES").assertMirrors();
  }

  @Sources(value = ICEBERG, needs = HUDI)
  void aRewriteEndsAHoldForFilesInAnotherStore(SourceTable table) {
    table.call(
        spark -> {
          spark
              .sparkContext()
              .hadoopConfiguration()
              .set("fs.s3a.impl", LocalBucket.class.getName());
          return true;
        });
    table
        .property("write.data.path", "s3a://bucket" + table.path() + "-elsewhere")
        .create("id INT")
        .insert("(1), (2)");

    table.followRemedy(HUDI, "HUDI_FILE_OUTSIDE").assertMirrors();
  }
}
