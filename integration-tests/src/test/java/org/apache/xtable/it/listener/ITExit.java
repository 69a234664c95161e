package org.apache.xtable.it.listener;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.Stream;
import org.apache.xtable.it.harness.Build;
import org.apache.xtable.it.harness.ForkedJvm;
import org.apache.xtable.it.harness.Format;
import org.apache.xtable.it.harness.LiveSpark;
import org.apache.xtable.it.harness.SparkLaunch;
import org.apache.xtable.it.harness.SparkLine;
import org.apache.xtable.it.judge.Judge;
import org.apache.xtable.it.listener.ExitJob.Exit;
import org.apache.xtable.it.listener.FaultyFileSystem.Fault;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Mirrors are current after every orderly exit. The debounce is an hour and the tables opt in by
 * their property, so all syncing, and for most even loading the engine, happens during the exit.
 */
class ITExit {
  private static final SparkLine LINE = SparkLine.SPARK_3_5;

  private static Warehouse slowTable;
  private static ForkedJvm slowJob;

  /** It mostly sleeps, so it does that while the other tests run. */
  @BeforeAll
  static void startTheSlowJob() {
    slowTable = Warehouse.create(Format.ICEBERG);
    slowJob = submit(faulty(Fault.SLOW), slowTable, Exit.RETURN);
  }

  @AfterAll
  static void aLastSyncMayTakeLongerThanSparksHook() {
    try (ForkedJvm job = slowJob) {
      assertThat(job.awaitSuccess()).doesNotContain("ERROR XTable", "timeout");
      assertThat(slowTable.judged("t")).hasSize(3);
    }
  }

  static Stream<Arguments> exits() {
    Stream<Arguments> chosen =
        Stream.of(
            Arguments.of(LINE, Format.ICEBERG, Exit.STOP),
            Arguments.of(LINE, Format.ICEBERG, Exit.EXCEPTION),
            Arguments.of(LINE, Format.DELTA, Exit.SIGTERM),
            Arguments.of(SparkLine.SPARK_4_0, Format.ICEBERG, Exit.SYSTEM_EXIT));
    Stream<Arguments> more =
        Stream.of(
            Arguments.of(LINE, Format.HUDI, Exit.RETURN),
            Arguments.of(SparkLine.SPARK_4_0, Format.DELTA, Exit.STOP),
            Arguments.of(SparkLine.SPARK_4_0, Format.ICEBERG, Exit.STOP),
            Arguments.of(SparkLine.of("3.3_2.12"), Format.DELTA, Exit.SYSTEM_EXIT),
            Arguments.of(SparkLine.of("4.1_2.13"), Format.ICEBERG, Exit.SIGTERM));
    return Build.exhaustive() ? Stream.concat(chosen, more) : chosen;
  }

  @ParameterizedTest(name = "{2} of a {1} job on Spark {0}")
  @MethodSource("exits")
  void mirrorsAreCurrentAndTheExitCodeIsTheJobs(SparkLine line, Format format, Exit exit) {
    Warehouse db = Warehouse.create(format);
    try (ForkedJvm job = submit(debounced(line, format), db, exit)) {
      if (exit == Exit.SIGTERM) {
        job.awaitOutput(ExitJob.DONE);
        job.process().destroy();
      }

      assertThat(job.awaitExit()).isEqualTo(exit.code);
      assertThat(job.output())
          .containsSubsequence(ExitJob.DONE, "Synced")
          .doesNotContain("ERROR XTable");
    }
    assertThat(db.judged("t")).hasSize(3);
  }

  @Test
  @EnabledIfSystemProperty(named = "xtable.exhaustive", matches = "true")
  void aLastSyncMayTakeThatLongAfterSigtermToo() {
    Warehouse db = Warehouse.create(Format.ICEBERG);
    try (ForkedJvm job = submit(faulty(Fault.SLOW), db, Exit.SIGTERM)) {
      job.awaitOutput(ExitJob.DONE);
      job.process().destroy();
      assertThat(job.awaitExit()).isEqualTo(Exit.SIGTERM.code);
      assertThat(job.output()).doesNotContain("ERROR XTable", "timeout");
    }
    assertThat(db.judged("t")).hasSize(3);
  }

  @Test
  void anErrorInTheEngineLeavesTheJobAlone() {
    Warehouse db = Warehouse.create(Format.ICEBERG);
    try (ForkedJvm job =
        submit(faulty(Fault.ERROR).conf("spark.xtable.sync.async", "false"), db, Exit.RETURN)) {
      assertThat(job.awaitSuccess())
          .contains(ExitJob.DONE, "OutOfMemoryError: injected", "left behind: " + db.name("t"))
          .containsOnlyOnce("the DELTA mirror could not be synced");
    }
    assertThat(new Judge(LiveSpark.shared(LINE)).contents(db.source("t")).rows()).hasSize(3);
  }

  private static SparkLaunch debounced(SparkLine line, Format format) {
    return ListeningJob.listening(line, format)
        .conf("spark.xtable.sync.async", "true")
        .conf("spark.xtable.sync.debounce", "1h")
        .conf("spark.xtable.sync.maxDelay", "1h");
  }

  private static SparkLaunch faulty(Fault fault) {
    return debounced(LINE, Format.ICEBERG)
        .conf(FaultyFileSystem.SETTING, FaultyFileSystem.class.getName())
        .classpathLast(List.of(Build.applicationJar()))
        .jvmOptions("-D" + FaultyFileSystem.FAULT_PROPERTY + "=" + fault);
  }

  private static ForkedJvm submit(SparkLaunch launch, Warehouse db, Exit exit) {
    return launch.submit(ExitJob.class, db.format().name(), db.folder(), exit.name());
  }
}
