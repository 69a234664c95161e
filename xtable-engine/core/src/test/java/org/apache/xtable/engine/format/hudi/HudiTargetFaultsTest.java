package org.apache.xtable.engine.format.hudi;

import static org.apache.xtable.engine.format.hudi.FakeSource.IN_FILES;
import static org.apache.xtable.engine.format.hudi.FakeSource.IN_FOLDERS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.apache.hadoop.conf.Configuration;
import org.apache.hudi.common.table.timeline.HoodieTimeline;
import org.apache.hudi.common.table.timeline.TimelineUtils;
import org.apache.xtable.engine.api.TableSpec;
import org.apache.xtable.engine.storage.io.CommitUnknownException;
import org.apache.xtable.engine.storage.io.StorageException;
import org.apache.xtable.engine.testing.CountingFileSystem;
import org.apache.xtable.engine.testing.Engines;
import org.apache.xtable.engine.testing.Folders;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A mirror whose writer dies, stalls or has rivals. */
class HudiTargetFaultsTest {
  private static final String A = "part=a/1.parquet";
  private static final String B = "part=b/2.parquet";
  private static final String C = "part=c/3.parquet";

  @TempDir Path temporary;

  /** Lets a test step in before each storage call. */
  public static final class InterruptedFileSystem extends CountingFileSystem {
    private interface Hook {
      void run(String verb) throws IOException;
    }

    private static volatile Hook hook = verb -> {};

    @Override
    protected void onCall(String verb, org.apache.hadoop.fs.Path path) throws IOException {
      hook.run(verb);
    }

    @Override
    public String getScheme() {
      return "interrupted";
    }
  }

  private static TableSpec.Builder spec(Object folder, int version) {
    return Engines.spec(folder).hudiTableVersion(version).retainedVersions(1);
  }

  private static MirrorDriver interrupted(
      Path folder, int version, InterruptedFileSystem.Hook hook) {
    Configuration hadoop = new Configuration(Engines.HADOOP);
    hadoop.set("fs.interrupted.impl", InterruptedFileSystem.class.getName());
    InterruptedFileSystem.hook = hook;
    return new MirrorDriver(spec("interrupted:" + folder, version), hadoop);
  }

  private Path mirrorOf(int version, String... paths) throws IOException {
    Path folder = Files.createTempDirectory(temporary, "table");
    new MirrorDriver(spec(folder, version)).sync(1, IN_FOLDERS, A, B);
    new MirrorDriver(spec(folder, version)).sync(2, IN_FOLDERS, paths);
    return folder;
  }

  /** The source version that the mirror's newest complete commit claims to equal. */
  private static String namedVersion(Path folder) throws IOException {
    HoodieTimeline commits =
        HudiReader.metaClient(folder).getCommitsTimeline().filterCompletedInstants();
    return TimelineUtils.getCommitMetadata(commits.lastInstant().get(), commits)
        .getMetadata("xtable.sourceVersion");
  }

  /** Returns false once the sync gets through with so many writes to spare. */
  private static boolean diesAfter(
      int writes, Path folder, int version, Consumer<MirrorDriver> sync) {
    AtomicInteger left = new AtomicInteger(writes);
    MirrorDriver dying =
        interrupted(
            folder,
            version,
            verb -> {
              boolean changesWhatShows = verb.equals("rename") || verb.equals("delete");
              if (changesWhatShows && left.getAndDecrement() <= 0) {
                throw new IOException("killed");
              }
            });
    try {
      sync.accept(dying);
    } catch (StorageException | CommitUnknownException killed) {
      assertThat(killed).hasRootCauseMessage("killed");
    }
    return left.get() < 0;
  }

  @ParameterizedTest
  @CsvSource({"6, " + C, "9, " + A})
  void isReadableWhereverACommitDies(int version, String next) throws IOException {
    int writes = 0;
    for (boolean died = true; died; writes++) {
      Path folder = mirrorOf(version, B);

      died = diesAfter(writes, folder, version, dying -> dying.sync(3, IN_FOLDERS, next));
      assertThat(HudiReader.files(folder))
          .as("after %d", writes)
          .containsExactly(namedVersion(folder).equals("3") ? next : B);

      new MirrorDriver(spec(folder, version)).sync(3, IN_FOLDERS, next);
      assertThat(HudiReader.files(folder)).as("after %d", writes).containsExactly(next);
      // Only the newest commit's archive may stay.
      assertThat(Folders.contents(folder).keySet())
          .filteredOn(path -> path.contains(".xtable-"))
          .hasSizeLessThan(2);
    }
    assertThat(writes).isGreaterThan(5);
  }

  @Test
  void isRightOrRefusesReadersWhereverARebuildDies() throws IOException {
    String moved = "data/" + C;
    int refusals = 0;
    boolean died = true;
    for (int writes = 0; died; writes++) {
      Path folder = mirrorOf(6, B);
      died = diesAfter(writes, folder, 6, dying -> dying.sync(3, IN_FILES, moved));
      Path properties = folder.resolve(".hoodie/hoodie.properties");
      if (!Files.exists(properties)) {
        refusals++;
      } else if (Files.readString(properties).contains("REBUILT")) {
        assertThatThrownBy(() -> HudiReader.files(folder)).hasMessageContaining("BEING_REBUILT");
        refusals++;
      } else {
        assertThat(HudiReader.files(folder))
            .as("after %d", writes)
            .containsExactly(refusals == 0 ? B : moved);
      }

      new MirrorDriver(spec(folder, 6)).sync(3, IN_FILES, moved);
      assertThat(HudiReader.files(folder)).as("after %d", writes).containsExactly(moved);
    }
    assertThat(refusals).isPositive();
  }

  @Test
  void appearsWholeWhereverItsFirstCommitDies() throws IOException {
    boolean died = true;
    for (int writes = 0; died; writes++) {
      Path folder = Files.createTempDirectory(temporary, "table");
      died = diesAfter(writes, folder, 9, dying -> dying.sync(1, IN_FOLDERS, A));
      if (Files.exists(folder.resolve(".hoodie/hoodie.properties"))) {
        assertThat(HudiReader.files(folder)).containsExactly(A);
      }
      new MirrorDriver(spec(folder, 9)).sync(1, IN_FOLDERS, A);
      assertThat(HudiReader.files(folder)).as("after %d", writes).containsExactly(A);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {6, 9})
  void aWriterThatStallsAtAnyCallCannotUndoLaterCommits(int version) throws IOException {
    AtomicInteger left = new AtomicInteger(-1);
    for (int calls = 0; left.get() < 0; calls++) {
      Path folder = mirrorOf(version, B);
      MirrorDriver rival = new MirrorDriver(spec(folder, version));
      left.set(calls);
      interrupted(
              folder,
              version,
              verb -> {
                if (left.getAndDecrement() == 0) {
                  rival.sync(4, IN_FOLDERS, C);
                  rival.sync(5, IN_FOLDERS, B, C);
                }
              })
          .sync(3, IN_FOLDERS, C);
      if (left.get() < 0) {
        assertThat(HudiReader.files(folder)).as("after %d", calls).containsExactly(B, C);
        assertThat(rival.read().cursor()).contains(FakeSource.cursor(5));
      }
    }
  }

  @Test
  void rivalsCommitEachVersionOnce() throws Exception {
    int versions = 25;
    ExecutorService pool = Executors.newFixedThreadPool(3);
    Callable<Void> rival =
        () -> {
          MirrorDriver driver = new MirrorDriver(Engines.spec(temporary));
          for (int version = 1; version <= versions; version++) {
            syncUntilKnown(driver, version);
          }
          return null;
        };
    try {
      for (Future<Void> result : pool.invokeAll(List.of(rival, rival, rival))) {
        result.get();
      }
    } finally {
      pool.shutdown();
    }
    assertThat(HudiReader.files(temporary)).containsExactly("part=a/" + versions + ".parquet", B);
    assertThat(HudiReader.metaClient(temporary).getCommitsTimeline().countInstants())
        .isEqualTo(versions);
  }

  /** A rival may clear a staged commit before its loser reads it back. A sync then goes again. */
  private static void syncUntilKnown(MirrorDriver driver, int version) {
    for (int attempt = 1; ; attempt++) {
      try {
        driver.sync(version, IN_FOLDERS, B, "part=a/" + version + ".parquet");
        return;
      } catch (CommitUnknownException unknown) {
        if (attempt == 3) {
          throw unknown;
        }
      }
    }
  }
}
