package org.apache.xtable.spark.trigger;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.spark.sql.types.StructType;
import org.apache.xtable.engine.api.CatalogConnection.ParquetTable;
import org.apache.xtable.engine.api.SyncStatus;
import org.apache.xtable.spark.fake.CapturedLog;
import org.apache.xtable.spark.fake.Eventually;
import org.apache.xtable.spark.fake.FakeEngine;
import org.apache.xtable.spark.fake.FakeSession;
import org.apache.xtable.spark.settings.Parsers;
import org.apache.xtable.spark.sync.SourceTable;
import org.apache.xtable.spark.sync.SyncLog;
import org.apache.xtable.spark.sync.TableResolver;
import org.apache.xtable.spark.table.FileWrite;
import org.apache.xtable.spark.table.FileWrite.Effect;
import org.apache.xtable.spark.table.QueryTables;
import org.apache.xtable.spark.table.TableAddress;
import org.apache.xtable.spark.table.WrittenPartitions;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ParquetTriggersTest {
  private static final TableAddress FOLDER = TableAddress.ofPlainFiles("file:/w/t");
  private static final TableAddress NAME = Parsers.address("main.db.t");

  private final FakeEngine engine = new FakeEngine();
  private final CapturedLog log = new CapturedLog();
  private final FakeSession session =
      new FakeSession("targets=ICEBERG", "sync.sweepInterval=1h")
          .parquetTable("main.db.t", "/w/t", Map.of());
  private final Triggers triggers =
      new Triggers(session, engine.mirrors, new SyncLog(), Duration.ofMillis(1));

  @AfterEach
  void stop() {
    triggers.close();
    log.close();
  }

  /** One write, which runs until it is finished, and has an event once it is reported. */
  private final class Write {
    private final AtomicBoolean isRunning = new AtomicBoolean(true);
    private final TableAddress table;

    Write(TableAddress table, Effect effect, String partition) {
      this.table = table;
      FileWrite write =
          FileWrite.of(table, table.path(), effect, WrittenPartitions.of(List.of(partition)));
      triggers.writes().planned(this, List.of(write), isRunning::get);
    }

    void finish() {
      isRunning.set(false);
    }

    void report() throws InterruptedException {
      QueryTables tables = new QueryTables();
      tables.wrote(table);
      triggers.writes().ended(this, tables);
      triggers.queryEnded(tables, session, Eventually.LIMIT);
    }
  }

  private void write(TableAddress table, String partition) throws InterruptedException {
    new Write(table, Effect.ADDS_AT_END, partition).report();
  }

  private List<Optional<Set<String>>> hints() {
    return engine.syncs.stream().map(sync -> sync.request().writtenPartitions()).toList();
  }

  @ParameterizedTest
  @CsvSource({"/w/*", "db.*", "/other"})
  void aPatternDoesNotTakeScratchFiles(String tables) throws InterruptedException {
    session.set("tables=" + tables);
    write(FOLDER, "");
    assertThat(session.lookups).hasValue(0);
    write(NAME, "");
    triggers.drain();

    assertThat(engine.loads).hasValue(0);
    assertThat(log.lines()).isEmpty();
  }

  @Test
  void aListedTableIsToldWhatItLacks() throws InterruptedException {
    session.set("tables=/w/unset");
    write(TableAddress.ofPlainFiles("file:/w/unset"), "");

    assertThat(engine.syncs).isEmpty();
    assertThat(log.lines())
        .singleElement()
        .asString()
        .contains("/w/unset", "sourceFormat to PARQUET");
  }

  @Test
  void propertiesAloneCanDeclareATable() throws InterruptedException {
    session.parquetTable(
        "main.db.t", "/w/t", Map.of("xtable.targets", "HUDI", "xtable.sourceFormat", "parquet"));
    write(NAME, "");

    assertThat(engine.lastSync().request().parquetTable()).isPresent();
  }

  @ParameterizedTest
  @CsvSource({"/w/t, false", "/w/*, false", "db.t, true", "db.*, true"})
  void theDeclarationDecidesWhetherTheCatalogIsAsked(String tables, boolean isAsked)
      throws InterruptedException {
    session.set("tables=" + tables, "sourceFormat=PARQUET");
    write(FOLDER, "Day=1");
    write(NAME, "Day=2");

    assertThat(engine.syncs)
        .hasSize(2)
        .allMatch(sync -> sync.request().parquetTable().isPresent() == isAsked);
    assertThat(hints())
        .containsExactly(
            Optional.of(Set.of("Day=1")), Optional.of(Set.of("Day=2")).filter(any -> isAsked));
  }

  @ParameterizedTest
  @CsvSource({
    "area=a%2Fb/day=1, Day=1/area=a%2Fb",
    "day=__HIVE_DEFAULT_PARTITION__, Day=__HIVE_DEFAULT_PARTITION__",
    "day=01/area=a,",
    "area=a,"
  })
  void aStatementsPartitionIsSpelledAsTheCatalogDoes(String typed, String spelled)
      throws InterruptedException {
    session.set("tables=db.t", "sourceFormat=PARQUET");
    write(NAME, typed);

    assertThat(hints()).containsExactly(Optional.ofNullable(spelled).map(Set::of));
  }

  @ParameterizedTest
  @CsvSource({
    "date, 2024-01-31, true",
    "date, 2024, false",
    "boolean, true, true",
    "boolean, 1, false"
  })
  void aValueThatSparkWouldPrintOtherwiseNarrowsNothing(
      String type, String value, boolean narrows) {
    ParquetTable table =
        ParquetTable.of(new StructType().add("p", type).json(), List.of("p"), true, Map.of());

    assertThat(WrittenPartitions.of(List.of("p=" + value)).inTermsOf(table).names())
        .isEqualTo(Optional.of(Set.of("p=" + value)).filter(any -> narrows));
  }

  @ParameterizedTest
  @CsvSource({"PARQUET, true", "DELTA, false"})
  void aStatementWaitsForANamesakeOnlyIfThatIsParquet(String format, boolean waits) {
    session.set("tables=/lake/t", "sourceFormat=" + format);
    SourceTable table =
        new TableResolver(session, engine.mirrors)
            .written(TableAddress.ofPath("/lake/t"))
            .orElseThrow();
    FileWrite truncate =
        FileWrite.of(NAME, Optional.empty(), Effect.DELETES_FIRST, WrittenPartitions.ALL);

    assertThat(table.mayBeChangedBy(truncate)).isEqualTo(waits);
  }

  @Test
  void aPartitionMayBelongToATableWhoseFolderIsNamedLikeOne() {
    assertThat(WrittenPartitions.inFoldersAbove("file:/a=0/w/tenant=1/day=2"))
        .isEqualTo(
            Map.of(
                "file:/a=0/w/tenant=1", WrittenPartitions.of(List.of("day=2")),
                "file:/a=0/w", WrittenPartitions.of(List.of("tenant=1/day=2"))));
  }

  @Test
  void aSyncWaitsForAWriteInStepsAndThenCoversBoth() throws InterruptedException {
    session.set("tables=/w/t", "sourceFormat=PARQUET");
    Write overwrite = new Write(FOLDER, Effect.CHANGES_IN_STEPS, "Day=2");
    write(FOLDER, "Day=1");
    assertThat(engine.syncs).isEmpty();

    overwrite.report();
    assertThat(hints()).containsExactly(Optional.of(Set.of("Day=1", "Day=2")));
  }

  @Test
  void aSyncCoversAFinishedWriteWhoseEventIsLate() throws InterruptedException {
    session.set("tables=/w/t", "sourceFormat=PARQUET");
    Write late = new Write(FOLDER, Effect.CHANGES_IN_STEPS, "Day=2");
    late.finish();
    write(FOLDER, "Day=1");
    late.report();

    assertThat(hints().get(0)).contains(Set.of("Day=1", "Day=2"));
  }

  @Test
  void aRetryAndASweepLookAtEverything() throws InterruptedException {
    session.set("tables=/w/t", "sourceFormat=PARQUET");
    engine.behaviour =
        (table, target) -> engine.syncs.size() == 1 ? SyncStatus.FAILED : SyncStatus.SYNCED;
    write(FOLDER, "Day=1");
    Eventually.holds(() -> engine.syncs.size() == 2);
    triggers.drain();

    assertThat(hints())
        .containsExactly(Optional.of(Set.of("Day=1")), Optional.empty(), Optional.empty());
  }
}
