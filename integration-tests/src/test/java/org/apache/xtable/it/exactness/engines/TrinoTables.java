package org.apache.xtable.it.exactness.engines;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.apache.xtable.it.harness.Workspace;

/** The tables that Trino writes, and a way to have it run any statements. */
public final class TrinoTables {
  /** The placeholders take the location and the property for partitioning. */
  private static final String IN_BOTH_FORMATS =
      """
      CREATE TABLE types (id INT, flag BOOLEAN, big BIGINT, single REAL, wide DOUBLE, price DECIMAL(5, 2),
        vast DECIMAL(38, 10), name VARCHAR, bytes VARBINARY, day DATE, wall TIMESTAMP(6),
        box ROW(n INT, s VARCHAR), numbers ARRAY(INT), keyed MAP(VARCHAR, INT))
        WITH (location = '$folder/types');
      INSERT INTO types VALUES
        (1, false, -9000000000, REAL '-1.1', -1E300, -999.99, -1234567890123456789012345678.0123456789, '', X'00',
          DATE '1969-12-31', TIMESTAMP '1969-12-31 23:59:59.000001',
          ROW(1, 'a'), ARRAY[1, NULL], MAP(ARRAY['k'], ARRAY[1])),
        (2, true, 9000000000, REAL '3.3', 1E-1, 999.99, 1234567890123456789012345678.0123456789,
          'Zürich, and more than thirty-two characters', X'FF00', DATE '2999-12-31',
          TIMESTAMP '2024-01-01 00:00:00.000499',
          ROW(9, 'z'), ARRAY[], MAP());
      INSERT INTO types (id) VALUES (3);
      CREATE TABLE instants (id INT, ts TIMESTAMP(3) WITH TIME ZONE) WITH (location = '$folder/instants');
      INSERT INTO instants VALUES (1, TIMESTAMP '1969-12-31 23:59:59.999 UTC'),
        (2, TIMESTAMP '2024-02-29 12:00:00.123 UTC'), (3, NULL);
      CREATE TABLE partitions (id INT, part VARCHAR, day DATE)
        WITH (location = '$folder/partitions', $partitioning = ARRAY['part', 'day']);
      INSERT INTO partitions VALUES (2, 'a b', DATE '1969-12-31'), (1, 'a+b', NULL),
        (5, 'k=50%', DATE '2024-02-29'), (4, NULL, NULL);
      CREATE TABLE deletes (id INT, name VARCHAR) WITH (location = '$folder/deletes');
      INSERT INTO deletes VALUES (1, 'a'), (2, 'b'), (3, 'z'), (4, NULL);
      DELETE FROM deletes WHERE id = 1;
      UPDATE deletes SET name = 'c' WHERE id = 3""";

  private TrinoTables() {}

  static void writeIceberg(Path folder) throws IOException {
    write(
        Programs.trinoIceberg("run"),
        IN_BOTH_FORMATS
            .replace("$folder", "file://" + folder)
            .replace("$partitioning", "partitioning"));
  }

  static void writeDelta(Path folder) throws IOException {
    String checkpointed =
        """
        ;CREATE TABLE checkpoint (id INT, price DECIMAL(5, 2), name VARCHAR)
          WITH (location = '$folder/checkpoint', checkpoint_interval = 2);
        INSERT INTO checkpoint VALUES (1, -1.50, 'a');
        INSERT INTO checkpoint VALUES (2, NULL, 'z');
        INSERT INTO checkpoint VALUES (3, 2.25, NULL)""";
    write(
        Programs.trinoDelta("run"),
        (IN_BOTH_FORMATS + checkpointed)
            .replace("$folder", "local://" + folder)
            .replace("$partitioning", "partitioned_by"));
  }

  private static void write(List<String> trino, String script) throws IOException {
    List<String> statements =
        Stream.of(script.split(";", -1)).map(text -> text.replace('\n', ' ')).toList();
    assertThat(answers(trino, statements))
        .allMatch(answer -> answer.startsWith("["), "is no error");
  }

  /** A line for each statement: its sorted rows, with {@code |} between values, or its error. */
  public static List<String> answers(
      List<String> trino, List<String> statements, String... furtherArguments) throws IOException {
    Path folder = Workspace.newFolder("trino");
    Files.write(folder.resolve("statements"), statements);
    Hearing.run(
        "Trino",
        Programs.with(Programs.with(trino, "statements", "answers"), furtherArguments),
        folder);
    return Files.readAllLines(folder.resolve("answers"));
  }
}
