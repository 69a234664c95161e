package org.apache.xtable.it.exactness.engines;

import static org.apache.xtable.it.harness.Format.DELTA;
import static org.apache.xtable.it.harness.Format.HUDI;
import static org.apache.xtable.it.harness.Format.ICEBERG;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.apache.xtable.it.exactness.fixture.SourceTable;
import org.apache.xtable.it.harness.Format;
import org.apache.xtable.it.harness.Rotating;
import org.junit.jupiter.api.Test;

/** Trino's Hudi connector lists folders, and so can read no mirror. */
@Rotating
class ITTrinoHudi {
  private static final List<String> QUERIES =
      List.of(
          "SELECT id, part FROM %s",
          "SELECT count(*) FROM %s",
          "SELECT id FROM %s WHERE part = 'b'",
          "SELECT DISTINCT part FROM %s",
          "SELECT part FROM %s WHERE id = 1 LIMIT 1");

  @Test
  void itReadsHudisOwnTableAndNoRowOfAMirror() throws IOException {
    List<SourceTable> tables =
        List.of(
            write(table(HUDI).partitionedBy("part")),
            write(table(ICEBERG).partitionedBy("part")).sync(),
            write(table(DELTA)).sync(),
            write(table(DELTA).partitionedBy("part")).sync(),
            write(table(DELTA).partitionedBy("part").syncedWith(spec -> spec.hudiTableVersion(9)))
                .sync(),
            write(table(ICEBERG).partitionedBy("part").syncedWith(spec -> spec.sideFiles(true)))
                .sync());

    List<String> answers =
        TrinoTables.answers(
            Programs.trinoHudi(),
            tables.stream().flatMap(ITTrinoHudi::queries).toList(),
            tables.stream().map(table -> table.path().toString()).toArray(String[]::new));

    assertThat(answers)
        .hasSize(tables.size() * QUERIES.size())
        .startsWith("[1|a, 2|b]", "[2]", "[2]", "[a, b]", "[a]");
    assertThat(answers.subList(QUERIES.size(), 2 * QUERIES.size()))
        .as("where the folder has only the guard")
        .allMatch(answer -> answer.contains("Malformed Parquet file"));
    // HudiSplitSource may end its splits before it reports that the listing failed on a name.
    assertThat(answers.subList(2 * QUERIES.size(), answers.size()))
        .filteredOn(answer -> !answer.equals("[]") && !answer.equals("[0]"))
        .isNotEmpty()
        .allMatch(answer -> answer.contains("Failed to generate splits"));
  }

  private static SourceTable table(Format source) {
    return new SourceTable(TableSet.LINE, source, "trino_hudi");
  }

  private static SourceTable write(SourceTable table) {
    return table.create("id INT, part STRING").insert("(1, 'a'), (2, 'b')");
  }

  private static Stream<String> queries(SourceTable table) {
    String name = table.path().getFileName().toString().replaceAll("\\W", "_");
    return QUERIES.stream().map(query -> query.formatted(name));
  }
}
