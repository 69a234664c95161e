package org.apache.xtable.engine.faults;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.hudi.common.model.HoodieCommitMetadata;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.hudi.common.table.timeline.HoodieTimeline;
import org.apache.hudi.common.table.timeline.TimelineUtils;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.types.Types;
import org.apache.xtable.engine.api.TableSpec;
import org.apache.xtable.engine.format.hudi.HudiReader;
import org.apache.xtable.engine.spi.Json;
import org.apache.xtable.engine.testing.Direction;
import org.apache.xtable.engine.testing.TableReader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Several JVMs sync the same tables on the local disk, through a schema change. */
class ITRacingProcesses {
  private static final int DRIVERS = 3;
  private static final int LAST_VERSION = Sampling.EXHAUSTIVE ? 30 : 20;
  private static final int ROUNDS = 6;

  @Test
  void aMirrorNeverForksGoesBackOrRepeatsAChange(@TempDir Path temporary) throws IOException {
    List<Subject> subjects = new ArrayList<>();
    for (Route route : Route.all()) {
      subjects.add(new Subject(route, temporary, LAST_VERSION));
    }
    int commits = 0;
    List<Integer> rounds = Sampling.indexes("Rounds of the race", ROUNDS, ROUNDS);
    for (int round : rounds) {
      // In every other round, upkeep deletes history under the feet of the slower drivers.
      boolean keepsHistory = round % 2 == 1;
      race(subjects, keepsHistory ? TableSpec.DEFAULT_RETAINED_VERSIONS : 2);
      for (Subject subject : subjects) {
        assertThat(subject.sourceVersion()).isEqualTo(LAST_VERSION);
        subject.assertCurrent();
        subject.assertSourceUnchanged();
        assertThat(Cursors.of(subject)).doesNotHaveDuplicates();
        if (keepsHistory) {
          List<Integer> history = history(subject);
          // A driver releases a version only once the mirror has the one before, so none is
          // skipped.
          assertThat(history)
              .as("%s", subject.route())
              .isEqualTo(IntStream.rangeClosed(1, LAST_VERSION).boxed().toList());
          commits += history.size();
        }
      }
    }
    System.out.printf(
        "%d syncs by %d racing processes, %d mirror commits read back%n",
        rounds.size() * DRIVERS * subjects.size() * LAST_VERSION, DRIVERS, commits);
  }

  private static void race(List<Subject> subjects, int retainedVersions) throws IOException {
    List<DriverProcess> drivers = new ArrayList<>();
    try {
      for (Subject subject : subjects) {
        subject.restoreMirror(Map.of());
        subject.setSourceTo(1);
      }
      while (drivers.size() < DRIVERS) {
        drivers.add(new DriverProcess(subjects, 1, retainedVersions));
      }
      for (DriverProcess driver : drivers) {
        driver.awaitReady();
      }
      for (DriverProcess driver : drivers) {
        driver.go();
      }
      List<Long> wins = new ArrayList<>();
      for (DriverProcess driver : drivers) {
        wins.add(driver.awaitSuccess().stream().filter(line -> line.matches("[A-Z_]+")).count());
      }
      System.out.println("Commits won by each process: " + wins);
      assertThat(wins).filteredOn(count -> count > 0).hasSizeGreaterThan(1);
    } finally {
      drivers.forEach(DriverProcess::close);
    }
  }

  /** The source version that each mirror commit equals, by time travel. */
  private static List<Integer> history(Subject subject) throws IOException {
    List<State> states =
        switch (subject.target()) {
          case DELTA -> deltaHistory(subject);
          case ICEBERG -> icebergHistory(TableReader.iceberg(subject.folder().toString()));
          case HUDI -> hudiHistory(subject.folder());
          default -> throw new IllegalArgumentException(subject.target() + " is no mirror");
        };
    return states.stream().map(subject::versionOf).toList();
  }

  private static List<State> deltaHistory(Subject subject) throws IOException {
    List<State> states = new ArrayList<>();
    int schemas = 0;
    for (Path commit : Cursors.deltaCommits(subject)) {
      io.delta.kernel.Snapshot version =
          TableReader.delta(subject.folder().toString(), states.size());
      states.add(
          new State(Set.copyOf(version.getSchema().fieldNames()), TableReader.rows(version)));
      schemas += Files.readString(commit).contains("\"schemaString\"") ? 1 : 0;
    }
    // Side files change a property in each commit.
    if (!subject.route().hasSideFiles()) {
      // A source's row deletes take a third metadata action, which turns deletion vectors on.
      boolean deletesRows =
          Set.of(Direction.ICEBERG_TO_DELTA, Direction.PAIMON_TO_DELTA)
              .contains(subject.direction());
      assertThat(schemas).as("metadata actions").isEqualTo(deletesRows ? 3 : 2);
    }
    return states;
  }

  private static List<State> icebergHistory(Table table) {
    assertThat(table.schemas()).hasSize(2);
    List<State> states = new ArrayList<>();
    for (Snapshot snapshot : table.snapshots()) {
      states.add(
          new State(
              table.schemas().get(snapshot.schemaId()).columns().stream()
                  .map(Types.NestedField::name)
                  .collect(toSet()),
              TableReader.rows(IcebergGenerics.read(table).useSnapshot(snapshot.snapshotId()))));
    }
    return states;
  }

  private static List<State> hudiHistory(Path folder) throws IOException {
    HoodieTimeline commits = Cursors.hudiCommits(folder);
    List<State> states = new ArrayList<>();
    for (HoodieInstant instant : commits.getInstants()) {
      String schema =
          TimelineUtils.getCommitMetadata(instant, commits)
              .getMetadata(HoodieCommitMetadata.SCHEMA_KEY);
      states.add(
          new State(
              Set.copyOf(Json.parse(schema).get("fields").findValuesAsText("name")),
              HudiReader.rowsAsOf(folder, instant.requestedTime())));
    }
    return states;
  }
}
