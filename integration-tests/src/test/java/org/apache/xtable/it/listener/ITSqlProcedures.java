package org.apache.xtable.it.listener;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.xtable.it.harness.Build;
import org.apache.xtable.it.harness.Format;
import org.apache.xtable.it.harness.LiveSpark;
import org.apache.xtable.it.harness.Session;
import org.apache.xtable.it.harness.SparkLaunch;
import org.apache.xtable.it.harness.SparkLine;
import org.apache.xtable.it.harness.Workspace;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;
import scala.Function1;
import scala.runtime.BoxedUnit;

/** {@code CALL xtable.…}, alone and beside each format's extension. */
@ParameterizedClass(name = "Spark {0}")
@MethodSource("lines")
class ITSqlProcedures {
  static final String EXTENSION = "org.apache.xtable.spark.XTableExtensions";

  private static LiveSpark spark;

  private final SparkLine line;
  private final Warehouse db = Warehouse.create(Format.ICEBERG);
  private final String path = db.path("t");

  ITSqlProcedures(SparkLine line) {
    this.line = line;
  }

  /** Spark 4.1 has a parser of its own. */
  static List<SparkLine> lines() {
    return Build.exhaustive()
        ? SparkLine.withSeveralFormats()
        : List.of(SparkLine.SPARK_3_5, SparkLine.of("4.1_2.13"));
  }

  @BeforeParameterizedClassInvocation
  static void startSpark(SparkLine line) {
    SparkLaunch launch = LiveSpark.tuned(SparkLaunch.on(line).withAllFormats().withBundle());
    spark =
        LiveSpark.start(
            launch
                .conf("spark.sql.catalog.ice", "org.apache.iceberg.spark.SparkCatalog")
                .conf("spark.sql.catalog.ice.type", "hadoop")
                .conf("spark.sql.catalog.ice.warehouse", Workspace.root().toString()));
  }

  @AfterParameterizedClassInvocation
  static void endSpark() {
    spark.close();
  }

  @BeforeEach
  void createTable() {
    spark.session().sql(db.createTable("t", "") + " AS SELECT id FROM range(0, 3, 1, 1)");
  }

  private static List<String> sql(List<String> extensions, String... statements) {
    return query(
        extensions,
        session -> {
          Dataset<Row> last = null;
          for (String statement : statements) {
            last = session.sql(statement);
          }
          return last;
        });
  }

  private static List<String> query(List<String> extensions, Session.Query<Dataset<Row>> query) {
    return spark.call(
        sessions ->
            query.run(newSession(extensions)).collectAsList().stream()
                .map(row -> row.mkString("|"))
                .toList());
  }

  @SuppressWarnings("unchecked")
  private static SparkSession newSession(List<String> extensions)
      throws ReflectiveOperationException {
    SparkSession.clearActiveSession();
    SparkSession.clearDefaultSession();
    SparkSession.Builder builder = SparkSession.builder();
    for (String name : extensions) {
      ClassLoader loader = Thread.currentThread().getContextClassLoader();
      builder.withExtensions(
          (Function1<SparkSessionExtensions, BoxedUnit>)
              loader.loadClass(name).getConstructor().newInstance());
    }
    return builder.getOrCreate();
  }

  @Test
  void aDryRunASyncARepairAndARemoval() throws IOException {
    List<String> ours = List.of(EXTENSION);
    String snapshot =
        spark.session().sql("SELECT snapshot_id FROM " + db.name("t") + ".snapshots").get(0);
    String row =
        "DELTA\\|%s\\|"
            + snapshot
            + "\\|%s\\|\\d+\\|file:"
            + path
            + "\\|null\\|null\\|\\w+\\(\\)\\|.+";

    assertThat(
            sql(
                ours,
                "CALL xtable.sync(table => '"
                    + db.name("t")
                    + "', targets => 'delta', dry_run => true)"))
        .singleElement()
        .asString()
        .startsWith("DELTA|SYNCED|");
    assertThat(db.hasMirror("t")).isFalse();

    assertThat(sql(ours, "call XTABLE.SYNC('" + path + "', 'DELTA'); -- by path"))
        .singleElement()
        .asString()
        .matches(row.formatted("SYNCED", "1\\|0"));
    assertThat(
            sql(
                ours,
                "USE " + db.database(),
                "SET spark.xtable.targets=DELTA",
                "CALL xtable.sync('t')"))
        .singleElement()
        .asString()
        .matches(row.formatted("UP_TO_DATE", "0\\|0"));

    Path commit = Path.of(path, "_delta_log/00000000000000000000.json");
    Files.write(
        commit,
        Files.readAllLines(commit).stream()
            .filter(action -> !action.startsWith("{\"add\""))
            .toList());
    Files.deleteIfExists(commit.resolveSibling("." + commit.getFileName() + ".crc"));
    sql(ours, "CALL xtable.sync('" + path + "', 'DELTA', 'FULL')");
    assertThat(db.judged("t", Format.DELTA)).hasSize(3);

    assertThat(sql(ours, "CALL xtable.remove('" + path + "', 'DELTA,HUDI')"))
        .map(text -> text.replaceFirst("(\\w+\\|\\w+).*", "$1"))
        .containsExactly("HUDI|NO_MIRROR", "DELTA|REMOVED");
    assertThat(db.hasMirror("t")).isFalse();
    assertThat(spark.session().sql("SELECT sum(id) FROM " + db.name("t"))).containsExactly("3");
  }

  @Test
  void aCallThatCannotBeHonouredThrows() {
    List<String> ours = List.of(EXTENSION);

    assertThatThrownBy(() -> sql(ours, "CALL xtable.sync('" + db.path("absent") + "', 'DELTA')"))
        .hasMessageContaining("NO_SOURCE");
    assertThatThrownBy(() -> sql(ours, "CALL xtable.sync('nowhere.t', 'DELTA')"))
        .hasMessageContaining("have no table nowhere.t");
    assertThatThrownBy(() -> sql(ours, "CALL xtable.sync('" + path + "', array('DELTA'))"))
        .hasMessageContaining("takes constant strings");
  }

  @Test
  void theExtensionTurnsOnTheListener() {
    sql(
        List.of(EXTENSION),
        "SET spark.xtable.tables=" + path,
        "SET spark.xtable.targets=DELTA",
        "INSERT INTO " + db.name("t") + " VALUES (3)");

    spark.jvm().awaitOutput("Synced " + db.name("t") + " to DELTA");
  }

  @Test
  void parametersWorkInOurCallsAndInOtherSql() {
    assumeTrue(line.isAtLeast("3.5"), "Parameters have their present form from Spark 3.5");
    Map<String, Object> named = Map.of("table", path, "n", 20);
    Object[] positional = {path, "DELTA"};
    List<String> ours = List.of(EXTENSION);

    assertThat(query(ours, session -> session.sql("SELECT :n + 1", named))).containsExactly("21");
    assertThat(
            query(
                ours,
                session ->
                    session.sql(
                        "CALL xtable.sync(table => :table, targets => concat('DEL', 'TA'))",
                        named)))
        .singleElement()
        .asString()
        .startsWith("DELTA|SYNCED|");
    assertThat(query(ours, session -> session.sql("CALL xtable.sync(?, ?)", positional)))
        .singleElement()
        .asString()
        .startsWith("DELTA|UP_TO_DATE|");
  }

  @Test
  void itWorksBeforeOrAfterEachFormatsExtension() {
    String call =
        "CALL xtable.sync(table => '"
            + path
            + "', targets => 'DELTA', mode => 'FULL', dry_run => true)";
    for (Format format : line.formats()) {
      String theirs =
          switch (format) {
            case HUDI -> "CALL help(cmd => 'run_clean')";
            case ICEBERG -> "CALL ice.system.ancestors_of('" + db.name("t") + "')";
            case DELTA -> "DESCRIBE DETAIL '" + path + "'";
          };
      Session.Query<Dataset<Row>> probe =
          format == Format.DELTA
              ? session ->
                  session.sql(
                      "SELECT '"
                          + session.sessionState().sqlParser().parsePlan(theirs).getClass()
                          + "'")
              : session -> session.sql(theirs);
      List<String> withoutUs = query(List.of(format.extension()), probe);

      for (List<String> order :
          List.of(List.of(EXTENSION, format.extension()), List.of(format.extension(), EXTENSION))) {
        assertThat(sql(order, call))
            .as("%s", order)
            .singleElement()
            .asString()
            .startsWith("DELTA|SYNCED|");
        assertThat(query(order, probe)).as("%s", order).isNotEmpty().isEqualTo(withoutUs);
      }
    }
  }
}
