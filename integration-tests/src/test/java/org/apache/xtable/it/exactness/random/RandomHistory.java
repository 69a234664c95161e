package org.apache.xtable.it.exactness.random;

import static java.util.stream.Collectors.joining;
import static org.apache.xtable.it.exactness.fixture.Expectation.exactOrHeld;
import static org.apache.xtable.it.harness.Format.DELTA;
import static org.apache.xtable.it.harness.Format.HUDI;
import static org.apache.xtable.it.harness.Format.ICEBERG;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.xtable.it.exactness.fixture.Expectation;
import org.apache.xtable.it.exactness.fixture.SourceTable;
import org.apache.xtable.it.harness.Format;
import org.apache.xtable.it.harness.Session;

/** Makes random changes to a table. The same seed gives the same statements. */
final class RandomHistory {
  private static final String STRUCT = "STRUCT<n: INT>";
  private static final String GROWN_STRUCT = "STRUCT<n: INT, m: STRING>";
  private static final List<String> TRANSFORMS =
      List.of("part", "bucket(2, id)", "truncate(1, part)");
  private static final List<String> PARTITIONS = List.of("'a'", "'b c'", "'50%'", "NULL");
  private static final Map<String, List<String>> VALUES =
      new TreeMap<>(
          Map.of(
              "INT",
              List.of("-2147483648", "0", "7"),
              "BIGINT",
              List.of("-5000000000", "1", "9007199254740993"),
              "DOUBLE",
              List.of("'NaN'", "-1.5", "1e300", "'-Infinity'"),
              "DECIMAL(20, 3)",
              List.of("-0.001", "12345678901234567.891"),
              "STRING",
              List.of("''", "'Zürich'", "concat(repeat('z', 40), 'a')"),
              "DATE",
              List.of("'1969-12-31'", "'2024-02-29'"),
              "TIMESTAMP",
              List.of("'1969-12-31 23:59:59.9995'", "'2024-01-01 00:00:00.0005'"),
              STRUCT,
              List.of("named_struct('n', 1)", "named_struct('n', NULL)"),
              GROWN_STRUCT,
              List.of("named_struct('n', 2, 'm', 'x')", "named_struct('n', NULL, 'm', NULL)")));

  private record Column(String name, String type) {}

  /** A version to roll back to. */
  private record Savepoint(String version, List<Column> columns, boolean partitioned) {}

  private final SourceTable table;
  private final Random random;
  private final List<String> statements = new ArrayList<>();
  private final List<Savepoint> savepoints = new ArrayList<>();
  private final Set<String> possibleHolds = new HashSet<>();
  private final boolean mergeOnRead;
  private final boolean renames;
  private List<Column> columns = new ArrayList<>();
  private boolean partitioned;
  private String icebergField = "part";
  private int nextId;

  RandomHistory(SourceTable table, long seed) {
    this.table = table;
    // Neighbouring seeds start alike, so one draw mixes them.
    this.random = new Random(new Random(seed).nextLong());
    this.mergeOnRead = random.nextBoolean() && table.spark().line().isAtLeast("3.4");
    // Delta before 3.2 refuses a mirror in which a column has taken the name of another.
    this.renames =
        table.format() != HUDI
            && random.nextBoolean()
            && (table.format() == DELTA || table.spark().line().isAtLeast("3.5"));
    this.partitioned = random.nextBoolean();
    if (mergeOnRead) {
      table.mergeOnRead();
    }
    if (renames && table.format() == DELTA) {
      table.property("delta.columnMapping.mode", pick(List.of("name", "id")));
      possibleHolds.add("HUDI_COLUMN_RENAMED");
    }
    if (table.format() == ICEBERG && table.spark().line().isAtLeast("3.5")) {
      table.property("format-version", pick(List.of("2", "3")));
    }
    if (partitioned) {
      table.partitionedBy("part");
    }
    // Hudi cannot roll back past a compaction of its own metadata table.
    table.setting("hoodie.metadata.compact.max.delta.commits", "1000");
    columns.add(new Column("c0", pick(List.copyOf(VALUES.keySet()))));
    table.create("id INT, c0 " + columns.get(0).type() + ", part STRING");
    statements.add(
        "-- merge on read: " + mergeOnRead + ", partitioned: " + partitioned + ", " + columns);
    insert();
    if (mergeOnRead && table.format() == HUDI) {
      // Any later write may go to a log file, even an insert.
      possibleHolds.add("HUDI_LOG_FILES");
    }
  }

  /** A mirror must be exact until a statement that can hold it has run. */
  Expectation[] expectations() {
    List<Format> holdable = table.format() == HUDI ? List.of(DELTA, ICEBERG) : List.of(HUDI);
    return holdable.stream()
        .map(target -> exactOrHeld(target, possibleHolds))
        .toArray(Expectation[]::new);
  }

  boolean chance(int percent) {
    return random.nextInt(100) < percent;
  }

  void change() {
    switch (random.nextInt(14)) {
      case 0, 1 -> insert();
      case 2, 3 -> changeRows("DELETE FROM $t WHERE id % 3 = " + random.nextInt(3));
      case 4 -> update();
      case 5 -> run("INSERT OVERWRITE $t " + newRows());
      case 6 -> addColumn();
      case 7 -> renameOrDropColumn();
      case 8 -> changePartitioning();
      case 9 -> compact();
      case 10, 11 -> changeColumn();
      default -> rollBack();
    }
  }

  private void insert() {
    run("INSERT INTO $t " + newRows());
    savepoints.add(new Savepoint(table.version(), List.copyOf(columns), partitioned));
  }

  /** Selects new rows, with the columns in the table's order. */
  private String newRows() {
    List<String> names = table.call(readColumnNames(table.name()));
    List<String> rows = new ArrayList<>();
    for (int row = random.nextInt(4); row >= 0; row--) {
      Map<String, String> values = new HashMap<>();
      values.put("id", String.valueOf(nextId++));
      values.put("part", "CAST(" + pick(PARTITIONS) + " AS STRING)");
      columns.forEach(column -> values.put(column.name(), value(column)));
      rows.add(
          names.stream()
              .filter(values::containsKey)
              .map(values::get)
              .collect(joining(", ", "(", ")")));
    }
    return "SELECT /*+ COALESCE(1) */ * FROM VALUES " + String.join(", ", rows);
  }

  private static Session.Query<List<String>> readColumnNames(String name) {
    return spark -> List.of(spark.table(name).columns());
  }

  private void update() {
    Column column = pick(columns);
    changeRows(
        "UPDATE $t SET %s = %s WHERE id %% 2 = %d"
            .formatted(column.name(), value(column), random.nextInt(2)));
  }

  private void changeRows(String statement) {
    run(statement);
    if (mergeOnRead && table.format() != HUDI) {
      possibleHolds.add("HUDI_ROW_DELETES");
    }
  }

  private void addColumn() {
    Column column = new Column(freeName(), pick(List.copyOf(VALUES.keySet())));
    run("ALTER TABLE $t ADD COLUMNS (" + column.name() + " " + column.type() + ")");
    columns.add(column);
  }

  private void renameOrDropColumn() {
    if (!renames) {
      addColumn();
      return;
    }
    possibleHolds.add("HUDI_COLUMN_RENAMED");
    String name = freeName();
    Column column = columns.remove(random.nextInt(columns.size()));
    if (columns.isEmpty() || random.nextBoolean()) {
      run("ALTER TABLE $t RENAME COLUMN " + column.name() + " TO " + name);
      columns.add(new Column(name, column.type()));
    } else {
      run("ALTER TABLE $t DROP COLUMN " + column.name());
    }
  }

  /** Grows a struct, widens a number, or moves a column. */
  private void changeColumn() {
    int place = random.nextInt(columns.size());
    String name = columns.get(place).name();
    String type = columns.get(place).type();
    if (table.format() == HUDI) {
      update();
    } else if (type.equals(STRUCT)) {
      run("ALTER TABLE $t ADD COLUMNS (" + name + ".m STRING)");
      columns.set(place, new Column(name, GROWN_STRUCT));
    } else if (type.equals("INT")
        && table.format() == ICEBERG
        && table.spark().line().isAtLeast("4.0")) {
      run("ALTER TABLE $t ALTER COLUMN " + name + " TYPE BIGINT");
      columns.set(place, new Column(name, "BIGINT"));
    } else {
      run("ALTER TABLE $t ALTER COLUMN " + name + pick(List.of(" FIRST", " AFTER id")));
    }
  }

  private void changePartitioning() {
    switch (table.format()) {
      case HUDI -> insert();
      case ICEBERG -> {
        icebergField = partitioned ? icebergField : pick(TRANSFORMS);
        run(
            "ALTER TABLE $t "
                + (partitioned ? "DROP" : "ADD")
                + " PARTITION FIELD "
                + icebergField);
        partitioned = !partitioned;
      }
      case DELTA -> {
        partitioned = !partitioned;
        String layout = partitioned ? "PARTITIONED BY (part)" : "";
        run(
            "REPLACE TABLE $t USING delta "
                + layout
                + table.propertiesClause()
                + " AS SELECT * FROM $t");
        // RESTORE cannot cross a replacement of a column-mapped table.
        savepoints.clear();
      }
    }
  }

  private void compact() {
    if (table.format() == HUDI && !mergeOnRead) {
      run("CALL run_clustering(table => '$t')");
    } else if (table.format() == DELTA && random.nextBoolean()) {
      run("OPTIMIZE $t");
    } else if (table.format() != DELTA || mergeOnRead) {
      statements.add("-- compact");
      table.compact();
    }
  }

  private void rollBack() {
    if (table.format() == HUDI) {
      // Hudi rolls back only its newest commit.
      insert();
      table.mirrors().sync();
      run("CALL rollback_to_instant(table => '$t', instant_time => '" + table.version() + "')");
    } else if (savepoints.isEmpty()) {
      insert();
    } else if (table.format() == ICEBERG) {
      run("CALL ice.system.set_current_snapshot('$t', " + pick(savepoints).version() + ")");
    } else {
      Savepoint savepoint = pick(savepoints);
      run("RESTORE TABLE $t TO VERSION AS OF " + savepoint.version());
      columns = new ArrayList<>(savepoint.columns());
      partitioned = savepoint.partitioned();
    }
  }

  /** The lowest unused name, so that the names of dropped and renamed columns come back. */
  private String freeName() {
    return Stream.iterate(0, number -> number + 1)
        .map(number -> "c" + number)
        .filter(name -> columns.stream().noneMatch(column -> column.name().equals(name)))
        .findFirst()
        .orElseThrow();
  }

  private String value(Column column) {
    return "CAST("
        + (chance(20) ? "NULL" : pick(VALUES.get(column.type())))
        + " AS "
        + column.type()
        + ")";
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  private void run(String statement) {
    statements.add(statement);
    table.sql(statement);
  }

  void note(String text) {
    statements.add("-- " + text);
  }

  @Override
  public String toString() {
    return String.join("\n", statements);
  }
}
