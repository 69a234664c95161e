package org.apache.xtable.it.exactness.columns;

import static org.apache.xtable.it.exactness.fixture.Expectation.held;
import static org.apache.xtable.it.harness.Format.DELTA;
import static org.apache.xtable.it.harness.Format.HUDI;
import static org.apache.xtable.it.harness.Format.ICEBERG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.xtable.it.exactness.TableFiles;
import org.apache.xtable.it.exactness.fixture.DeltaEdits;
import org.apache.xtable.it.exactness.fixture.SourceTable;
import org.apache.xtable.it.exactness.fixture.Sources;
import org.apache.xtable.it.harness.Format;
import org.apache.xtable.it.judge.Contents;
import org.apache.xtable.it.judge.Judge;
import org.apache.xtable.it.judge.Read;

/** Bounds that are never narrow, and still narrow enough to skip files. */
class ITStatistics {
  @Sources
  void timestampBetweenMillisecondsIsFoundInAnyZone(SourceTable table) {
    table
        .withHudiBounds()
        .create("id INT, ts TIMESTAMP")
        .insert("(1, TIMESTAMP'2024-01-01 00:00:00.000500')");
    table.assertMirrors();
    Contents contents = table.contents();
    for (Format target : table.targets()) {
      table.judge().assertExact(contents, table.read(target).inZone("America/Los_Angeles"));
    }
  }

  /** The log is as delta-rs writes it. */
  @Sources(DELTA)
  void roundedDecimalsAndAnEmptyPartitionAreFound(SourceTable table) throws IOException {
    table
        .withHudiBounds()
        .partitionedBy("p")
        .create("d DECIMAL(38, 18), p STRING")
        .insert("(2.000000000000000001, 'x')");
    DeltaEdits.reword(table, "2.000000000000000001", "2.0");
    DeltaEdits.reword(table, "\"p\":\"x\"", "\"p\":\"\"");
    DeltaEdits.reword(table, "p=x/", "p=/");
    Files.move(table.path().resolve("p=x"), table.path().resolve("p="));
    assertThat(table.contents().rows()).singleElement().asString().contains("p=''");
    table.assertMirrors(held(HUDI, "HUDI_PARTITION_FOLDERS").saying("p=/"));
  }

  @Sources(DELTA)
  void aPartitionValueOfAnotherTypeIsHeldUntilTheTableIsRewritten(SourceTable table) {
    table.partitionedBy("p").create("id INT, p INT").insert("(1, 7)");
    DeltaEdits.reword(table, "\"p\":\"7\"", "\"p\":\"7.0\"");
    table
        .followRemedy(held(ICEBERG, "DELTA_INVALID_PARTITION_VALUE").saying("7.0"))
        .assertMirrors();
  }

  @Sources
  void negativeAndWideDecimalsAreFound(SourceTable table) {
    table
        .withHudiBounds()
        .partitionedBy("id")
        .create("small DECIMAL(5, 2), wide DECIMAL(38, 10), id INT");
    table.insert(
        """
        (-1.29, -9999999999999999999999999999.9999999999, 1), (-0.01, -0.0000000001, 2),
        (1.28, 1234567890123456789012345678.0000000001, 3)
        """);
    table.mirrors().judgeAt(Judge.Depth.EDGES);
    table.assertMirrors();
  }

  @Sources
  void nanInfinitiesAndNegativeZeroAreFound(SourceTable table) {
    table.withHudiBounds().partitionedBy("file").create("id INT, d DOUBLE, f FLOAT, file INT");
    table.sql(
        """
        INSERT INTO $t SELECT /*+ COALESCE(1) */ id, double(text), float(text), file FROM VALUES
          (1, '1', 1), (2, 'NaN', 1), (3, 'NaN', 2), (4, '-Infinity', 3), (5, 'Infinity', 3),
          (6, '-0.0', 4), (7, '2', 5) AS rows(id, text, file)
        """);
    table.mirrors().judgeAt(Judge.Depth.EDGES);
    table.assertMirrors();
  }

  @Sources
  void longStringsThatDifferAtTheEndAreFound(SourceTable table) {
    String prefix = "x".repeat(40);
    String highest = Character.toString(Character.MAX_CODE_POINT).repeat(40);
    table.withHudiBounds().partitionedBy("file").create("id INT, s STRING, file INT");
    table.insert(
        "(1, '%1$sa', 1), (2, '%1$sb', 1), (3, '%1$s😀', 2), (4, '%2$sz', 3), (5, '\uFFFD', 4), (6, '😀', 4)"
            .formatted(prefix, highest));
    table.mirrors().judgeAt(Judge.Depth.EDGES);
    table.assertMirrors();
  }

  @Sources(
      value = {DELTA, ICEBERG},
      each = {"none", "counts"})
  void countsAreRightWithoutBounds(SourceTable table, String statistics) {
    if (table.format() == ICEBERG) {
      table.property("write.metadata.metrics.default", statistics);
    } else if (statistics.equals("none")) {
      table.setting("spark.databricks.delta.stats.collect", "false");
    } else {
      table.property("delta.dataSkippingNumIndexedCols", "0");
    }
    table
        .withHudiBounds()
        .create("id INT, name STRING")
        .insert("(1, 'a'), (2, NULL), (3, 'c')")
        .assertMirrors();
  }

  @Sources(
      value = {DELTA, ICEBERG},
      since = "4.0",
      needs = HUDI)
  void hudiBoundsStayRightWhenColumnsAreWidenedAndAdded(SourceTable table) {
    if (table.format() == DELTA) {
      table.property("delta.enableTypeWidening", "true");
    }
    table.withHudiBounds().create("id INT, n INT").insert("(1, -7), (2, 3)").sync();
    table.sql("ALTER TABLE $t ALTER COLUMN n TYPE BIGINT", "ALTER TABLE $t ADD COLUMN name STRING");
    table.insert("(3, 5000000000, 'a')").mirrors().judgeAt(Judge.Depth.EDGES);
    table.assertMirrors();
  }

  /** Wrecks every file but one, so that a reader survives only the filters that skip the others. */
  @Sources(since = "3.5")
  void selectiveFiltersSkipWhatTheSourceSkips(SourceTable table) {
    table.withHudiBounds().setting("hoodie.parquet.small.file.limit", "0");
    table.create(
        "id INT, big BIGINT, d DOUBLE, money DECIMAL(12, 2), s STRING, day DATE, ts TIMESTAMP, "
            + "info STRUCT<n: INT>");
    String row =
        "(%1$d, %1$d, %1$d.5, %1$d.25, 's%1$d', DATE'202%1$d-01-01', TIMESTAMP'202%1$d-01-01', named_struct('n', %1$d))";
    table.insert(row.formatted(1)).insert(row.formatted(3));
    List<Path> others = dataFiles(table);
    table.insert(row.formatted(2)).sync();
    others.forEach(file -> TableFiles.overwrite(file, new byte[(int) file.toFile().length()]));

    String unskippable = "hash(id) = hash(2)";
    List<String> filters =
        List.of(
            unskippable,
            "id = 2",
            "big = 2",
            "d = 2.5D",
            "money = 2.25",
            "s = 's2'",
            "day = DATE'2022-01-01'",
            "ts = TIMESTAMP'2022-01-01'",
            "info.n = 2");
    List<String> skipping = survivedFilters(table, table.format(), filters);
    assertThat(skipping).contains("id = 2", "s = 's2'").doesNotContain(unskippable);
    Map<Format, List<String>> notSkipping = new EnumMap<>(Format.class);
    for (Format target : table.targets()) {
      List<String> failed = new ArrayList<>(skipping);
      failed.removeAll(survivedFilters(table, target, skipping));
      if (target == HUDI) {
        // Hudi's reader loads statistics for top-level columns only.
        failed.remove("info.n = 2");
      }
      notSkipping.put(target, failed);
    }
    assertThat(notSkipping).allSatisfy((target, failed) -> assertThat(failed).isEmpty());
  }

  /** Hudi cannot take Iceberg's folders for partitions. */
  @Sources(value = ICEBERG, since = "3.5", needs = HUDI)
  void aHudiMirrorSkipsOtherPartitionsByDefault(SourceTable table) {
    table.partitionedBy("day").create("id INT, day DATE");
    table.insert("(1, DATE'2021-01-01'), (2, DATE'2022-01-01')").sync();
    TableFiles.list(table.path().resolve("data/day=2021-01-01"), "[^.].*")
        .forEach(file -> TableFiles.overwrite(file, new byte[(int) file.toFile().length()]));

    assertThat(survivedFilters(table, HUDI, List.of("day > DATE'2021-06-01'", "id = 2")))
        .containsExactly("day > DATE'2021-06-01'");
  }

  private static List<Path> dataFiles(SourceTable table) {
    Path folder = table.format() == ICEBERG ? table.path().resolve("data") : table.path();
    return TableFiles.list(folder, "[^.].*\\.parquet");
  }

  private static List<String> survivedFilters(
      SourceTable table, Format reader, List<String> filters) {
    Read read = table.read(reader);
    return table
        .spark()
        .call(
            sessions -> {
              Dataset<Row> rows = read.load(sessions);
              return filters.stream()
                  .filter(
                      filter ->
                          catchThrowable(
                                  () -> assertThat(rows.where(filter).collectAsList()).hasSize(1))
                              == null)
                  .toList();
            });
  }
}
