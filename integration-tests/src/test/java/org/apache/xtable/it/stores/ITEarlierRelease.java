package org.apache.xtable.it.stores;

import static org.apache.xtable.it.harness.Format.DELTA;
import static org.apache.xtable.it.harness.Format.ICEBERG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import org.apache.xtable.engine.api.SyncStatus;
import org.apache.xtable.it.harness.Build;
import org.apache.xtable.it.harness.BundleSync;
import org.apache.xtable.it.harness.ForkedJvm;
import org.apache.xtable.it.harness.Format;
import org.apache.xtable.it.harness.LiveSpark;
import org.apache.xtable.it.harness.Rotating;
import org.apache.xtable.it.harness.SparkLaunch;
import org.apache.xtable.it.harness.SparkLine;
import org.apache.xtable.it.harness.Workspace;
import org.apache.xtable.it.stores.S3Gateway.Call;
import org.junit.jupiter.api.Test;

/** A real driver of the last release, which has only leases on S3, beside one of this build. */
@Rotating
class ITEarlierRelease {
  private static final String RELEASE = "ccbd606";

  @Test
  void aNewDriverWaitsForAnOldOnesCommitAndIsThenLeftAlone() throws IOException {
    Path released = releasedBundle();
    try (S3Gateway s3 = new S3Gateway();
        LiveSpark job = LiveSpark.start(LiveSpark.tuned(client(s3).withAllFormats().withBundle()));
        LiveSpark old = LiveSpark.start(client(s3).jars(List.of(released)))) {
      Tables tables = new Tables(job);
      for (Format source : List.of(DELTA, ICEBERG)) {
        String folder = "/" + S3Gateway.LAKE + "/" + source.id();
        String path = "s3a:/" + folder;
        String commits = folder + ITS3Connectors.COMMITS.get(source == DELTA ? ICEBERG : DELTA);
        BundleSync earlier = Tables.sync(old, source, path);
        BundleSync later = Tables.sync(job, source, path);
        tables.append(source, path);
        assertThat(earlier.runInAnyRelease()).containsOnlyKeys(source.others());

        tables.append(source, path);
        syncWhileOldCommitIsInFlight(s3, commits, earlier, later);
        tables.assertMirrored(source, path);

        tables.append(source, path);
        assertThat(earlier.runInAnyRelease()).as("mirrors that the old driver moved").isEmpty();
        Tables.assertStatus(later.run(), SyncStatus.SYNCED);
        tables.assertMirrored(source, path);
        assertThat(s3.calls(commits))
            .filteredOn(call -> call.method().equals("PUT") && call.status() == 200)
            .extracting(Call::path)
            .hasSize(4)
            .doesNotHaveDuplicates();
      }
    }
  }

  /** Had the new driver not waited for the lease, the old one's put would replace its commit. */
  private static void syncWhileOldCommitIsInFlight(
      S3Gateway s3, String commits, BundleSync earlier, BundleSync later) {
    Semaphore paused = new Semaphore(0);
    Semaphore resumed = new Semaphore(0);
    s3.trap(
        request -> request.method().equals("PUT"),
        commits,
        (request, server) -> {
          paused.release();
          resumed.acquire();
          return server.answer(request);
        });
    CompletableFuture<?> old = Tables.start(earlier::runInAnyRelease);
    earlier.driver().jvm().await("its commit", () -> paused.tryAcquire() || old.isDone());

    String intents = commits.substring(0, commits.lastIndexOf('/')) + "/(.*/)?\\.intent-.*";
    int before = s3.calls(intents).size();
    CompletableFuture<Map<Format, BundleSync.Result>> waiting = Tables.start(later::run);
    later
        .driver()
        .jvm()
        .await("the lease", () -> s3.calls(intents).size() > before || waiting.isDone());
    assertThat(waiting).isNotDone();

    resumed.release();
    old.join();
    Tables.assertStatus(waiting.join(), SyncStatus.SYNCED);
  }

  private static SparkLaunch client(S3Gateway s3) {
    return s3.client(SparkLine.SPARK_3_5).part("s3").conf("spark.hadoop.xtable.lease.term", "5m");
  }

  private static Path releasedBundle() {
    Path folder = Workspace.newFolder("release");
    List<String> lookUp = List.of("git", "-C", Build.root().toString(), "cat-file", "-e", RELEASE);
    assumeTrue(
        ForkedJvm.start(lookUp, Map.of(), folder).awaitExit() == 0,
        "This checkout lacks the released commit");
    String script = Build.root().resolve("scripts/build-commit").toString();
    String output =
        ForkedJvm.start(List.of(script, RELEASE), Map.of(), folder).awaitSuccess().strip();
    return Path.of(output.substring(output.lastIndexOf(Build.root().toString())));
  }
}
