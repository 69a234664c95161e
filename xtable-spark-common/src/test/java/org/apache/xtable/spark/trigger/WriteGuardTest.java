package org.apache.xtable.spark.trigger;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.xtable.engine.api.TableFormat;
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
      assertThat(
              guard.refusal(
                  () -> {
                    throw new NoSuchMethodError("from another Spark");
                  },
                  new FakeSession()))
          .isEmpty();

      assertThat(log.errors())
          .singleElement()
          .asString()
          .contains("The job goes on", "from another Spark");
    }
  }

  @Test
  void aPlanThatWritesNoTableDoesNotLoadTheEngine() {
    assertThat(guard.refusal(List::of, new FakeSession())).isEmpty();

    assertThat(engine.loads).hasValue(0);
  }

  @Test
  void aPublishedEntryIsGuardedAfterItsMirrorIsGone(@TempDir Path folder) throws IOException {
    List<WrittenFolder> entry =
        List.of(WrittenFolder.of(TableFormat.HUDI, folder.toString(), true));

    assertThat(guard.refusal(() -> entry, new FakeSession()).orElseThrow())
        .contains("mirror that is gone", folder.toString());

    Files.createFile(Files.createDirectory(folder.resolve(".hoodie")).resolve("hoodie.properties"));
    assertThat(guard.refusal(() -> entry, new FakeSession())).isEmpty();
  }
}
