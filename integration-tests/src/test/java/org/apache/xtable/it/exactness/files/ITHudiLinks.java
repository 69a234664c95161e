package org.apache.xtable.it.exactness.files;

import static org.apache.xtable.it.exactness.fixture.Expectation.limited;
import static org.apache.xtable.it.harness.Format.DELTA;
import static org.apache.xtable.it.harness.Format.HUDI;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.xtable.it.exactness.fixture.DeltaEdits;
import org.apache.xtable.it.exactness.fixture.Expectation;
import org.apache.xtable.it.exactness.fixture.Selection;
import org.apache.xtable.it.exactness.fixture.SourceTable;
import org.apache.xtable.it.exactness.fixture.Sources;
import org.apache.xtable.it.judge.Read;

/** Files that Hudi would not find by their own folders or names. */
class ITHudiLinks {
  private static final Expectation HUDI_HAS_LINKS = limited(HUDI, "HUDI_LINKED_FILES");

  @Sources(value = DELTA, needs = HUDI)
  void randomPrefixesAndOtherSpellingsAreFoundUnderEveryFilter(SourceTable table)
      throws IOException {
    table.withHudiBounds().partitionedBy("city, n").create("id INT, city STRING, n INT");
    table.insert("(1, 'New York', 1), (2, 'Oslo', 1), (4, 'a/b', 2), (5, NULL, NULL)");
    // The first is how delta-rs spells a folder.
    moveFolder(table, "city=New York", "city=New%20York");
    moveFolder(table, "city=a%2Fb/n=2", "Xq");
    moveFolder(table, "city=__HIVE_DEFAULT_PARTITION__/n=__HIVE_DEFAULT_PARTITION__", "7z");
    // Column mapping keeps the present names in the files. Newer Delta releases also give new files
    // random prefixes.
    table.sql(
        "ALTER TABLE $t SET TBLPROPERTIES ('delta.columnMapping.mode' = 'name', 'delta.minReaderVersion' = '2', 'delta.minWriterVersion' = '5')");
    table.insert("(3, 'New York', 1), (6, 'Gone', 1)").sync();
    table
        .sql("DELETE FROM $t WHERE id = 6")
        .insert("(7, 'New York', 2)")
        .assertMirrors(HUDI_HAS_LINKS);

    // The folders that only the mirror needs must outlast this.
    table
        .setting("spark.databricks.delta.retentionDurationCheck.enabled", "false")
        .sql("VACUUM $t RETAIN 0 HOURS");

    Map.of(
            "city = 'New York'", List.of(1, 3, 7),
            "city = 'New York' AND n = 1", List.of(1, 3),
            "city = 'a/b' AND n = 2", List.of(4),
            "city IS NULL OR city = 'Oslo'", List.of(2, 5),
            "n = 2 AND id > 4", List.of(7))
        .forEach(
            (filter, ids) -> {
              if (Selection.hasHudi12(table.spark().line())) {
                assertThat(idsWhere(table, filter)).as(filter).isEqualTo(ids);
              } else {
                assertThatThrownBy(() -> idsWhere(table, filter), filter)
                    .hasMessageContaining("needs-Hudi-1.2");
              }
            });
  }

  private static void moveFolder(SourceTable table, String from, String to) throws IOException {
    DeltaEdits.reword(table, inLog(from), inLog(to));
    Files.move(table.path().resolve(from), table.path().resolve(to));
  }

  private static String inLog(String folder) {
    return folder.replace("%", "%25").replace(" ", "%20") + "/";
  }

  private static List<Integer> idsWhere(SourceTable table, String filter) {
    Read mirror = table.read(HUDI);
    return table
        .spark()
        .call(
            sessions ->
                mirror.load(sessions).where(filter).select("id").collectAsList().stream()
                    .map(row -> row.getInt(0))
                    .sorted()
                    .toList());
  }

  /** Trino gives its files no extension. */
  @Sources(value = DELTA, needs = HUDI)
  void aFileNeedsNoExtension(SourceTable table) throws IOException {
    table.create("id INT").insert("(1)").insert("(2)");
    String name =
        Path.of(table.query("SELECT input_file_name() FROM $t WHERE id = 2").get(0))
            .getFileName()
            .toString();
    DeltaEdits.reword(table, name, "20240131_000000_00001_abcde");
    Files.move(table.path().resolve(name), table.path().resolve("20240131_000000_00001_abcde"));

    table.assertMirrors(HUDI_HAS_LINKS);
  }
}
