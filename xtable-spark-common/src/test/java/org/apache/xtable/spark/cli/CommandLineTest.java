package org.apache.xtable.spark.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.xtable.engine.api.SyncMode;
import org.apache.xtable.engine.api.SyncStatus;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.api.TableSpec;
import org.apache.xtable.spark.fake.Eventually;
import org.apache.xtable.spark.fake.FakeEngine;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CommandLineTest {
  private final Invocation cli = new Invocation();
  private final FakeEngine engine = cli.engine;
  @TempDir Path folder;

  private String datasets(String... names) throws IOException {
    String items =
        Stream.of(names)
            .map(name -> "{tableBasePath: /w/" + name + "}")
            .collect(Collectors.joining(","));
    Path draft =
        Files.writeString(
            folder.resolve("draft"), "{targetFormats: [DELTA], datasets: [" + items + "]}");
    return Files.move(draft, folder.resolve("tables.yaml"), StandardCopyOption.ATOMIC_MOVE)
        .toString();
  }

  @Test
  void apacheXTablesFlagsReachTheEngine() throws InterruptedException {
    String flags =
        "--basepath /w/t/ --sourceFormat hudi --targets=iceberg,Delta --datapath /w/t/d --tablename orders"
            + " --namespace a.b --partitionspec ts:DAY:yyyy/MM/dd --usedeltakernel true --MODE full";

    assertThat(cli.run(flags.split(" "))).isZero();

    TableSpec table = engine.lastSync().table();
    assertThat(table.name()).isEqualTo("orders");
    assertThat(table.sourceFormat()).contains(TableFormat.HUDI);
    assertThat(table.dataPath()).contains("file:/w/t/d");
    assertThat(table.namespace()).contains("a.b");
    assertThat(table.partitionSpec()).contains("ts:DAY:yyyy/MM/dd");
    assertThat(engine.lastSync().request().mode()).isEqualTo(SyncMode.FULL);
    assertThat(cli.session.lookups).hasValue(0);
    assertThat(cli.out())
        .isEqualToNormalizingNewlines(
            """
            TABLE  TARGET   STATUS  SOURCE VERSION  ADDED  REMOVED  TIME   CODE
            /w/t/  ICEBERG  SYNCED  0               3      1        12 ms  -
            /w/t/  DELTA    SYNCED  0               3      1        12 ms  -
            """);
  }

  @ParameterizedTest
  @CsvSource({"UP_TO_DATE, 0", "HELD, 3", "FAILED, 1", "NO_SOURCE, 1"})
  void theExitCodeTellsTheWorstOutcome(SyncStatus status, int exitCode) throws Exception {
    engine.behaviour = (table, target) -> table.name().equals("a") ? status : SyncStatus.SYNCED;

    assertThat(cli.run("-d", datasets("a", "b"))).isEqualTo(exitCode);
    assertThat(cli.out())
        .containsPattern("/w/a +DELTA +" + status)
        .containsPattern("/w/b +DELTA +SYNCED");
    assertThat(cli.out().contains("a is trouble")).isEqualTo(exitCode != 0);
  }

  @Test
  void tablesRunInParallelAndOnesErrorSparesTheRest() throws Exception {
    CountDownLatch allStarted = new CountDownLatch(3);
    engine.behaviour =
        (table, target) -> {
          allStarted.countDown();
          if (!allStarted.await(60, TimeUnit.SECONDS) || table.name().equals("a")) {
            throw new StackOverflowError();
          }
          return SyncStatus.SYNCED;
        };

    assertThat(cli.run("-d", datasets("a", "b", "c"), "--parallelism", "3")).isEqualTo(1);
    assertThat(cli.out()).containsSubsequence("FAILED", "SYNCED", "SYNCED", "StackOverflowError");
  }

  @Test
  void jsonCarriesAnyText() throws Exception {
    String path = "/w/\"Zürich\"\\\n😀";

    assertThat(cli.run("--basepath", path, "--targets", "HUDI", "--json", "--dry-run")).isZero();

    assertThat(cli.out()).hasLineCount(1).matches("\\p{ASCII}+");
    JsonNode report = new ObjectMapper().readTree(cli.out());
    assertThat(report.get("dry_run").booleanValue()).isTrue();
    assertThat(report.at("/results/0/table").textValue()).isEqualTo(path);
    assertThat(report.at("/results/0/files_added").intValue()).isEqualTo(3);
    assertThat(report.at("/results/0/problem").isNull()).isTrue();
    assertThat(engine.lastSync().request().dryRun()).isTrue();
  }

  @Test
  void onlyAHeldMirrorHasACode() throws Exception {
    engine.behaviour =
        (table, target) -> table.name().equals("a") ? SyncStatus.HELD : SyncStatus.SYNCED;

    cli.run("-d", datasets("a", "b"), "--json");
    assertThat(new ObjectMapper().readTree(cli.out()).findValues("code"))
        .map(JsonNode::textValue)
        .containsExactly("HUDI_LOG_FILES", null);

    cli.run("-d", datasets("a", "b"));
    assertThat(cli.out()).containsPattern("/w/a +DELTA +HELD .* HUDI_LOG_FILES\\R");
  }

  @Test
  void removeDoesNotSync() throws InterruptedException {
    cli.session.table("main.db.t", "/w/t", TableFormat.HUDI);

    assertThat(cli.run("--table", "db.t", "--targets", "DELTA", "--remove")).isZero();
    assertThat(cli.out()).containsPattern("db.t +DELTA +REMOVED");
    assertThat(engine.removals).singleElement().returns("file:/w/t", TableSpec::basePath);
    assertThat(engine.syncs).isEmpty();
  }

  @Test
  void hadoopSettingsReachTheEngine() throws Exception {
    Path xml =
        Files.writeString(
            folder.resolve("site.xml"),
            "<configuration><property><name>fs.x.key</name><value>v</value></property></configuration>");

    assertThat(cli.run("-p", xml.toString(), "-d", datasets("a"))).isZero();
    assertThat(engine.lastHadoopSettings).containsEntry("fs.x.key", "v");
  }

  @Test
  void continuousModePrintsNewsAndPicksUpNewTables() throws Exception {
    Set<String> seen = ConcurrentHashMap.newKeySet();
    engine.behaviour =
        (table, target) -> seen.add(table.name()) ? SyncStatus.SYNCED : SyncStatus.UP_TO_DATE;
    String file = datasets("a");
    ExecutorService thread = Executors.newSingleThreadExecutor();
    Future<Integer> exitCode = thread.submit(() -> cli.run("-d", file, "-m", "-t", "1", "--json"));
    try {
      Eventually.holds(() -> cli.out().contains("/w/a"));
      datasets("a", "b");
      Eventually.holds(() -> cli.out().contains("/w/b"));

      assertThat(exitCode).isNotDone();
      assertThat(cli.out()).containsOnlyOnce("\"table\":\"/w/a\"");
    } finally {
      thread.shutdownNow();
    }
  }

  @ParameterizedTest
  @CsvSource({
    "--targets DELTA, No table is given",
    "--remove, exactly one of --basepath",
    "--basepath C:\\data, forward slashes",
    "--basepath /a --max-lag 5min, --max-lag needs --status",
    "--status --max-lag 5, with its unit",
    "--basepath /a -d f, exactly one of --basepath",
    "--basepth /a, Did you mean --basepath?",
    "--basepath --targets DELTA, --basepath needs a value",
    "--basepath /a --basepath /b, given twice",
    "--basepath /my table, 'table'' follows no flag'",
    "--basepath /a --targets ORC, '--targets: expected one of'",
    "--basepath /a --parallelism 0, '--parallelism: expected a whole number'",
    "--basepath /a --remove --dry-run, exclude each other",
    "-d f --targets DELTA, exclude each other",
    "-d /no/such.yaml, /no/such.yaml does not exist",
    "--basepath /a -p /no/such.xml, Cannot read /no/such.xml"
  })
  void wrongUsageTouchesNoTable(String words, String message) throws InterruptedException {
    assertThat(cli.run(words.replace("'", "").split(" "))).isEqualTo(2);
    assertThat(cli.err()).contains(message);
    assertThat(engine.loads).hasValue(0);
  }

  @Test
  void theManualShowsTheHelpText() throws Exception {
    assertThat(cli.run("--help")).isZero();
    assertThat(Files.readString(Path.of("../docs/sql-and-command-line.md")).lines())
        .containsSequence(cli.out().lines().toList());
  }
}
