package org.apache.xtable.benchmarks.spark;

import static java.util.stream.Collectors.joining;
import static org.apache.xtable.it.harness.Format.HUDI;
import static org.apache.xtable.it.harness.Format.ICEBERG;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.xtable.it.harness.Format;

/** The tables of the headline benchmark, as the SQL with which Spark writes and changes them. */
enum TableShape {
  USUAL("2,000 files of 52 columns", 2000, 100, 52, 10),
  DELETES("The same, with deleted rows in every file", 2000, 100, 52, 10),
  WIDE("200 files of 1,000 columns", 200, 10, 1000, 10),
  LARGE("8 files of several row groups", 8, 2, 52, 250_000);

  private static final int ROW_GROUP_BYTES = 16 << 20;

  private final String title;
  private final int files;
  private final int partitions;
  private final int columns;
  private final long rows;

  TableShape(String title, int files, int partitions, int columns, long rowsPerFile) {
    this.title = title;
    this.files = files;
    this.partitions = partitions;
    this.columns = columns;
    this.rows = files * rowsPerFile;
  }

  String title() {
    return title;
  }

  int files() {
    return files;
  }

  /** Hudi has no deleted rows in its base files. */
  boolean suits(Format format) {
    return this != DELETES || format != HUDI;
  }

  List<String> creation(Format format, Path location) {
    String name = name(format, location);
    List<String> statements = new ArrayList<>();
    statements.add("SET parquet.block.size=" + ROW_GROUP_BYTES);
    // Spark would otherwise split a large partition of Iceberg's among several tasks.
    statements.add("SET spark.sql.adaptive.enabled=false");
    statements.add("SET hoodie.spark.sql.insert.into.operation=bulk_insert");
    statements.add(
        "CREATE TABLE %s (id BIGINT, %s, part INT) USING %s PARTITIONED BY (part) %s TBLPROPERTIES (%s)"
            .formatted(
                name,
                IntStream.range(2, columns)
                    .mapToObj(column -> "c" + column + (column % 2 == 0 ? " STRING" : " BIGINT"))
                    .collect(joining(", ")),
                format.id(),
                format == ICEBERG ? "" : "LOCATION '" + location + "'",
                properties(format)));
    // Each task writes a file in every partition, but Iceberg gathers a partition in one file.
    statements.add(insert(format, name, 0, rows, files / partitions) + " SORT BY part");
    if (this == DELETES) {
      statements.add(
          format == ICEBERG
              ? "DELETE FROM %s WHERE id < %d".formatted(name, files)
              : "DELETE FROM %s WHERE id %% %d < %d"
                  .formatted(name, rows * partitions / files, partitions));
    }
    return statements;
  }

  /** A commit that inserts one row, or deletes one. */
  String change(Format format, Path location, int number) {
    String name = name(format, location);
    return this == DELETES
        ? "DELETE FROM %s WHERE id = %d".formatted(name, rows - number)
        : insert(format, name, rows + number, rows + number + 1, 1);
  }

  private String insert(Format format, String name, long from, long to, int tasks) {
    return "INSERT INTO %s SELECT id, %s, cast(id %% %d AS INT) AS part FROM range(%d, %d, 1, %d)"
        .formatted(
            name,
            IntStream.range(2, columns)
                .mapToObj(
                    column ->
                        (column % 2 == 0 ? "hex(xxhash64(id, %d))" : "id * %d").formatted(column))
                .collect(joining(", ")),
            format == ICEBERG ? files : partitions,
            from,
            to,
            tasks);
  }

  private String properties(Format format) {
    return switch (format) {
      case HUDI -> "primaryKey = 'id', 'hoodie.parquet.block.size' = '" + ROW_GROUP_BYTES + "'";
      case DELTA -> "'delta.enableDeletionVectors' = '" + (this == DELETES) + "'";
      case ICEBERG ->
          "'write.delete.mode' = 'merge-on-read', 'write.parquet.row-group-size-bytes' = '"
              + ROW_GROUP_BYTES
              + "'";
    };
  }

  private static String name(Format format, Path location) {
    return (format == ICEBERG ? Format.ICEBERG_CATALOG + "." : "") + location.getFileName();
  }
}
