package org.apache.xtable.it.exactness;

import static org.apache.xtable.it.harness.Format.DELTA;
import static org.apache.xtable.it.harness.Format.HUDI;
import static org.apache.xtable.it.harness.Format.ICEBERG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.apache.xtable.it.harness.AvroRecords;
import org.apache.xtable.it.harness.SparkFailure;

/**
 * Why some Iceberg mirrors are held: Iceberg misreads these files even when its own procedure has
 * imported them. A failure here means that a new release reads them, and that a hold can be lifted.
 */
class ITReaderLimits {
  @Sources(value = HUDI, since = "3.5")
  void icebergCannotReadTwoLevelLists(SourceTable table) {
    String path = table.path().toString();
    table.call(
        spark ->
            AvroRecords.insert(
                spark.sparkContext(),
                path,
                """
        {"type": "record", "name": "game", "fields": [
          {"name": "id", "type": "int"}, {"name": "scores", "type": {"type": "array", "items": "int"}}]}
        """,
                """
        {"id": 1, "scores": [1, 2]}
        {"id": 2, "scores": [3]}
        """));
    SourceTable imported = importIntoIceberg(table, "id INT, scores ARRAY<INT>");

    assertThat(imported.query("SELECT id FROM $t")).containsExactlyInAnyOrder("1", "2");
    assertThatThrownBy(() -> imported.query("SELECT scores FROM $t"))
        .isInstanceOf(SparkFailure.class)
        .hasMessageContaining("parquet");
  }

  @Sources(value = DELTA, since = "3.5")
  void icebergLosesMillisecondTimestampsUnderAFilter(SourceTable table) {
    table.setting("spark.sql.parquet.outputTimestampType", "TIMESTAMP_MILLIS");
    table.create("id INT, ts TIMESTAMP").insert("(1, TIMESTAMP'2023-06-01 12:00:00')");
    // With no bounds in its metadata, only the reader itself can skip the row.
    SourceTable imported = importIntoIceberg(table, "id INT, ts TIMESTAMP");

    assertThat(imported.query("SELECT year(ts) FROM $t")).containsExactly("2023");
    assertThat(imported.query("SELECT id FROM $t WHERE ts > TIMESTAMP'2020-01-01'")).isEmpty();
  }

  private static SourceTable importIntoIceberg(SourceTable files, String columns) {
    return files
        .another(ICEBERG)
        .property("write.metadata.metrics.default", "none")
        .create(columns)
        .sql("CALL ice.system.add_files('$t', 'parquet.`" + files.path() + "`')");
  }
}
