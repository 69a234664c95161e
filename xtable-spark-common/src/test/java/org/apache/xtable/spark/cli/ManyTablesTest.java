package org.apache.xtable.spark.cli;

import static org.apache.xtable.engine.api.TableFormat.DELTA;
import static org.apache.xtable.engine.api.TableFormat.HUDI;
import static org.apache.xtable.engine.api.TableFormat.ICEBERG;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.xtable.engine.api.SyncStatus;
import org.apache.xtable.spark.fake.FakeEngine;
import org.apache.xtable.spark.fake.FakeSession;
import org.apache.xtable.spark.settings.Parsers;
import org.apache.xtable.spark.sql.ProcedureCall;
import org.apache.xtable.spark.sync.TableResolver;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Commands over patterns and lists, in SQL and on the command line. */
class ManyTablesTest {
  private final Invocation cli = new Invocation();
  private final FakeEngine engine = cli.engine;
  private final FakeSession session = cli.session;
  @TempDir Path folder;

  @BeforeEach
  void fillTheCatalog() {
    session
        .table("main.db.a", "/w/a", HUDI)
        .table("main.db.b", "/w/b", HUDI, Map.of("xtable.targets", "ICEBERG"), null)
        .table("main.db.csv", "/w/csv", null)
        .table("main.db.a_delta", "/w/a", DELTA, Map.of("xtable.mirror", "true"), null)
        .table("main.other.c", "/w/c", HUDI);
  }

  private List<String> call(String procedure, String... arguments) {
    ProcedureCall call = new ProcedureCall(procedure);
    Stream.of(arguments).forEach(argument -> call.add(null, argument.isEmpty() ? null : argument));
    return call.run(session, engine.mirrors).stream().map(FakeSession::textOf).toList();
  }

  @Test
  void aPatternOfNamesTakesTheSourcesAndPassesOverMirrorsAndOtherFormats() {
    assertThat(call("sync", "db.*", "DELTA"))
        .containsExactly(
            "DELTA|SYNCED|0|3|1|12|file:/w/a|null|null|[]|main.db.a|0|0",
            "DELTA|SYNCED|0|3|1|12|file:/w/b|null|null|[]|main.db.b|0|0");
  }

  @Test
  void withNoTargetsAPatternTakesTheTablesThatOptIn() throws InterruptedException {
    assertThat(cli.run("--table", "*.*")).isZero();

    assertThat(engine.syncedPaths()).containsExactly("/w/b");
  }

  @Test
  void aPatternOfPathsFindsATableByThePropertyInItsFolder() throws Exception {
    for (String name : List.of("in/metadata", "out/_delta_log", "notes/drafts")) {
      Files.createDirectories(folder.resolve(name));
    }
    engine.properties.put(folder + "/in", Map.of("xtable.targets", "DELTA"));

    assertThat(cli.run("--basepath", folder + "/*")).isZero();
    assertThat(engine.syncedPaths()).containsExactly(folder + "/in");
  }

  @Test
  void aGivenSourceFormatMakesNoTableOfAFolderThatHoldsNone() throws Exception {
    Files.createDirectories(folder.resolve("t/_delta_log"));
    Files.createDirectories(folder.resolve("data_of_another"));
    session.set("sourceFormat=DELTA");

    call("remove", folder + "/*", "ICEBERG");

    assertThat(engine.removals).map(table -> table.name()).containsExactly("t");
  }

  @Test
  void aDeclaredNameIsLookedUpOnceForAllTheFoldersOfAPattern() throws Exception {
    for (int i = 0; i < 10; i++) {
      Files.createDirectories(folder.resolve("t" + i + "/_delta_log"));
    }
    session.set("tables=db.a,db.b,other.c");

    assertThat(call("sync", folder + "/*", "ICEBERG")).hasSize(10);
    assertThat(session.lookups).hasValue(3);
  }

  @Test
  void withNoTableSyncTakesTheDeclaredOnesEachOnce() {
    session.set("tables=db.*,/w/a,other.c", "targets=DELTA");

    assertThat(call("sync")).hasSize(3);
    assertThat(engine.syncedPaths()).containsExactlyInAnyOrder("/w/a", "/w/b", "/w/c");
  }

  @Test
  void sqlOverSeveralTablesReturnsEveryRowWhateverFails() {
    session.table("main.db.lost", "/w/lost", HUDI);
    session.unreachable = name -> name.last().equals("lost");
    engine.behaviour =
        (table, target) -> table.name().equals("a") ? SyncStatus.HELD : SyncStatus.SYNCED;

    assertThat(call("sync", "db.*", "DELTA"))
        .satisfiesExactly(
            row ->
                assertThat(row)
                    .startsWith("DELTA|HELD|")
                    .endsWith("|HUDI_LOG_FILES|[]|main.db.a|0|0"),
            row -> assertThat(row).startsWith("DELTA|SYNCED|"),
            row ->
                assertThat(row)
                    .startsWith("null|FAILED|")
                    .contains("The catalog is down")
                    .endsWith("main.db.lost|null|null"));
  }

  @ParameterizedTest
  @CsvSource({
    "--table, nowhere.*, 'matches no Hudi, Iceberg, Delta or Paimon table'",
    "--basepath, /no/such/lake/*, 'matches no Hudi, Iceberg, Delta or Paimon table'",
    "--table, other.*, 'matches (1) is turned off, or has no target'"
  })
  void aPatternThatLeadsToNothingFails(String flag, String pattern, String reason)
      throws InterruptedException {
    assertThat(cli.run(flag, pattern)).isEqualTo(CommandLine.FAILED);

    assertThat(cli.out()).contains("FAILED " + pattern + ": ", reason);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "a.targets=none",
        "a.enabled=false",
        "tables=db.*, !db.a",
        "tables=db.*,! /w/a",
        "tables=!*.a,db.*"
      })
  void aTableThatIsTurnedOffIsPassedOverButCanBeNamedOrRemoved(String setting) {
    session.set("tables=db.*", "targets=DELTA", setting);
    assertThat(session.settings().problems()).isEmpty();

    call("sync");
    call("sync", "db.*", "DELTA");
    assertThat(engine.syncedPaths()).containsExactly("/w/b", "/w/b");
    assertThat(new TableResolver(session, engine.mirrors).written(Parsers.address("db.a")))
        .isEmpty();

    assertThat(call("sync", "db.a", "DELTA")).singleElement().asString().contains("SYNCED");
    engine.neverMirrored.add(ICEBERG);
    assertThat(call("remove", "db.*")).anyMatch(row -> row.startsWith("DELTA|REMOVED|main.db.a|"));
  }

  @Test
  void inTheDatasetFileAnEntryForOneTableWinsOverAPattern() throws Exception {
    Path file =
        Files.writeString(
            folder.resolve("d.yaml"),
            """
            targetFormats: DELTA
            datasets:
              - table: '*.*'
              - table: db.a
                enabled: no
              - table: other.c
                targets: [ICEBERG]
            """);

    assertThat(cli.run("-d", file.toString())).as(cli.err()).isZero();
    assertThat(engine.syncs)
        .map(sync -> sync.table().name() + sync.table().targets())
        .containsExactlyInAnyOrder("b[DELTA]", "c[ICEBERG]");
  }

  @Test
  void withNoTargetsACommandTakesTheMirrorsThatExist() {
    engine.neverMirrored.add(ICEBERG);
    assertThat(call("status", "other.c"))
        .singleElement()
        .asString()
        .contains("FAILED", "has no targets");

    call("sync", "other.c", "DELTA");

    for (String procedure : List.of("status", "verify", "sync")) {
      assertThat(call(procedure, "other.c")).singleElement().asString().contains("DELTA|");
    }
  }

  @Test
  void aPlanHasARowForEveryOtherFormatAndWritesNothing() throws InterruptedException {
    session
        .table("main.new.held", "/w/held", HUDI)
        .table("main.new.limited", "/w/limited", ICEBERG, Map.of("xtable.target", "DELTA"), null);

    assertThat(call("plan", "new.*", "DELTA"))
        .satisfiesExactly(
            row ->
                assertThat(row)
                    .isEqualTo("main.new.held|DELTA|HELD|2|ODD|It is odd.|[OPTIMIZE t]|[]|[]|0|0"),
            row ->
                assertThat(row)
                    .startsWith("main.new.limited|DELTA|LIMITED|2|")
                    .contains("Did you mean xtable.targets?")
                    .endsWith("[ODD: once it is odd.]|0|0"));
    assertThat(cli.run("--plan", "--table", "other.c")).isZero();
    assertThat(cli.out().lines())
        .containsSubsequence(
            "other.c  ICEBERG  EXACT    2      -",
            "other.c  DELTA    EXACT    2      -",
            "EXACT other.c DELTA: Later: ODD: once it is odd.");
    assertThat(engine.syncs).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "current, 1s, 0",
    "behind, 21min, 0",
    "behind, 15min, 4",
    "missing, 1d, 4",
    "held, 1h, 3",
    "broken, 1h, 1"
  })
  void aLongestLagDecidesTheExitCode(String table, String maxLag, int exitCode)
      throws InterruptedException {
    assertThat(
            cli.run(
                "--status", "--max-lag", maxLag, "--basepath", "/w/" + table, "--targets", "DELTA"))
        .isEqualTo(exitCode);
    assertThat(call("status", "/w/" + table, "DELTA", maxLag))
        .singleElement()
        .asString()
        .contains("|[]|" + (exitCode == 4 || exitCode == 1) + "|");
  }

  @Test
  void prometheusGetsTheTableAsALabel() throws InterruptedException {
    session.set("tables=/w/behind,/w/held,/w/\"ü\\\",db.gone", "targets=DELTA");

    cli.run("--status", "--prometheus", "--max-lag", "15min");

    assertThat(cli.out().lines())
        .containsSubsequence(
            "# TYPE xtable_mirror_state gauge",
            "xtable_mirror_state{table=\"/w/held\",target=\"DELTA\",state=\"HELD\",code=\"UNSUPPORTED_TYPE\"} 1",
            "xtable_mirror_state{table=\"/w/\\\"ü\\\\\\\"\",target=\"DELTA\",state=\"CURRENT\"} 1",
            "xtable_mirror_state{table=\"db.gone\",state=\"FAILED\"} 1",
            "xtable_mirror_lag_seconds{table=\"/w/behind\",target=\"DELTA\"} 1200",
            "xtable_mirror_late{table=\"/w/behind\",target=\"DELTA\"} 1",
            "xtable_mirror_late{table=\"/w/held\",target=\"DELTA\"} 0");
  }
}
