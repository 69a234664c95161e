package org.apache.xtable.it.exactness.readers;

import static org.apache.xtable.it.harness.Format.DELTA;
import static org.apache.xtable.it.harness.Format.HUDI;
import static org.apache.xtable.it.harness.Format.ICEBERG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.apache.xtable.it.exactness.fixture.SourceTable;
import org.apache.xtable.it.exactness.fixture.Sources;
import org.apache.xtable.it.harness.AvroRecords;
import org.apache.xtable.it.harness.SparkFailure;
import org.apache.xtable.it.judge.Read;

/**
 * Faults of the formats' readers, for which a mirror is held or goes without statistics. A failure
 * here means that a new release has mended one, and that the caution can go.
 */
class ITReaderLimits {
  @Sources(value = HUDI, since = "3.5")
  void icebergMisreadsTwoLevelLists(SourceTable table) {
    String path = table.path().toString();
    table.call(
        spark ->
            AvroRecords.insert(
                spark.sparkContext(),
                path,
                """
        {"type": "record", "name": "game", "fields": [
          {"name": "id", "type": "int"}, {"name": "scores", "type": {"type": "array", "items":
                  {"type": "record", "name": "score", "fields": [{"name": "n", "type": "int"}]}}}]}
        """,
                """
        {"id": 1, "scores": [{"n": 1}, {"n": 2}]}
        {"id": 2, "scores": [{"n": 3}]}
        """));
    SourceTable imported = importIntoIceberg(table, "id INT, scores ARRAY<STRUCT<n: INT>>");

    assertThat(imported.query("SELECT id FROM $t")).containsExactlyInAnyOrder("1", "2");
    assertThat(imported.query("SELECT size(scores) FROM $t LIMIT 1"))
        .as("a list with the elements of both rows")
        .containsExactly("3");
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

  @Sources(value = DELTA, since = "3.5", needs = HUDI)
  void hudiLosesRowsUnderSomeFiltersOnlyIfItHasBounds(SourceTable table) {
    table
        .create("name STRING, day DATE, x INT")
        .insert("('Zed', DATE'2024-03-05', 10), ('apple', DATE'2023-12-01', 1)");
    List<String> filters =
        List.of(
            "name LIKE 'Z%'",
            "lower(name) = 'zed'",
            "datediff(DATE'2024-03-10', day) < 30",
            "date_format(day, 'MM') = '03'",
            "x * -1 < -5");

    assertThat(countsInHudi(table.sync(), filters)).containsOnly(1L);
    assertThat(countsInHudi(table.withHudiBounds().sync(), filters)).containsOnly(0L);
    assertThat(countsInHudi(table.syncedWith(spec -> spec.hudiDataSkipping(false)).sync(), filters))
        .containsOnly(1L);
  }

  private static List<Long> countsInHudi(SourceTable table, List<String> filters) {
    Read mirror = table.read(HUDI);
    return table
        .spark()
        .call(
            sessions ->
                filters.stream()
                    .map(filter -> mirror.load(sessions).where(filter).count())
                    .toList());
  }

  /** With Iceberg's own procedure, so that no metadata of ours plays a part. */
  private static SourceTable importIntoIceberg(SourceTable files, String columns) {
    return files
        .another(ICEBERG)
        .property("write.metadata.metrics.default", "none")
        .create(columns)
        .sql("CALL ice.system.add_files('$t', 'parquet.`" + files.path() + "`')");
  }
}
