package org.apache.xtable.spark.trigger;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.spark.ReadOnlyMirrorException;
import org.apache.xtable.spark.fake.CapturedLog;
import org.apache.xtable.spark.fake.FakeEngine;
import org.apache.xtable.spark.fake.FakeSession;
import org.apache.xtable.spark.sync.SyncLog;
import org.apache.xtable.spark.table.WrittenFolder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class WriteGuardTest {
  private final FakeEngine engine = new FakeEngine();
  private final WriteGuard guard =
      new WriteGuard(engine.mirrors, new FailureBarrier(new SyncLog()));

  @Test
  void aFailureOfTheGuardIsLoggedAndLetsTheCommandRun() {
    try (CapturedLog log = new CapturedLog()) {
      guard.check(
          () -> {
            throw new NoSuchMethodError("from another Spark");
          },
          new FakeSession());

      assertThat(log.errors())
          .singleElement()
          .asString()
          .contains("The job goes on", "from another Spark");
    }
  }

  @Test
  void aPlanThatWritesNoTableDoesNotLoadTheEngine() {
    guard.check(List::of, new FakeSession());

    assertThat(engine.loads).hasValue(0);
  }

  @Test
  void aPublishedEntryIsGuardedAfterItsMirrorIsGone(@TempDir Path folder) throws IOException {
    List<WrittenFolder> entry =
        List.of(new WrittenFolder(TableFormat.HUDI, folder.toString(), true));

    assertThatThrownBy(() -> guard.check(() -> entry, new FakeSession()))
        .isInstanceOf(ReadOnlyMirrorException.class)
        .hasMessageContainingAll("mirror that is gone", folder.toString());

    Files.createFile(Files.createDirectory(folder.resolve(".hoodie")).resolve("hoodie.properties"));
    assertThatCode(() -> guard.check(() -> entry, new FakeSession())).doesNotThrowAnyException();
  }
}
