package org.apache.xtable.it.stores;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.xtable.it.harness.LiveSpark;
import org.apache.xtable.it.harness.Rotating;
import org.apache.xtable.it.harness.SparkLaunch;
import org.apache.xtable.it.harness.SparkLine;
import org.apache.xtable.it.stores.LoopbackServer.Request;
import org.apache.xtable.it.stores.LoopbackServer.Response;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

/** Google's connector in versions 2.2 and 4.0, against a {@link CloudStorageServer}. */
@Rotating
class ITGoogle extends StoreContract {
  private static final String SETTING = "spark.hadoop.fs.gs.";

  private final CloudStorageServer bucket = new CloudStorageServer();
  private final AtomicReference<@Nullable Runnable> beforeLastByte = new AtomicReference<>();
  private LoopbackServer server;

  @Override
  void startStore() throws IOException {
    server = closedAtTheEnd(new LoopbackServer(this::answer));
  }

  private Response answer(Request request) throws IOException {
    Runnable rivalsTurn =
        request.parameter("upload_id").isEmpty() ? null : beforeLastByte.getAndSet(null);
    if (rivalsTurn != null) {
      rivalsTurn.run();
    }
    return bucket.answer(request);
  }

  /** Without credentials, the connector asks no metadata server and no other host. */
  @Override
  SparkLaunch client(SparkLine line) {
    return SparkLaunch.on(line)
        .part("gcs")
        .environment("NO_GCE_CHECK", "true")
        .environment("GCE_METADATA_HOST", server.address())
        .conf(SETTING + "impl", "com.google.cloud.hadoop.fs.gcs.GoogleHadoopFileSystem")
        .conf(
            "spark.hadoop.fs.AbstractFileSystem.gs.impl",
            "com.google.cloud.hadoop.fs.gcs.GoogleHadoopFS")
        .conf(SETTING + "storage.root.url", "http://" + server.address() + "/")
        .conf(SETTING + "auth.type", "UNAUTHENTICATED")
        .conf(SETTING + "auth.service.account.enable", "false")
        .conf(SETTING + "auth.null.enable", "true")
        .conf(SETTING + "client.type", "HTTP_API_CLIENT")
        .conf(SETTING + "max.requests.per.batch", "1")
        .conf(SETTING + "copy.max.requests.per.batch", "1")
        // Each upload otherwise allocates 64 MB.
        .conf(SETTING + "outputstream.upload.chunk.size", String.valueOf(8 << 20));
  }

  @Override
  String root() {
    return "gs://" + CloudStorageServer.BUCKET;
  }

  @Test
  void aPausedUploadDoesNotReplaceARivalsCommit() {
    for (List<LiveSpark> drivers : List.of(List.of(job, rival), List.of(rival, job))) {
      String file = root() + "/paused/" + drivers.get(0);
      beforeLastByte.set(() -> EngineStorage.createIfAbsent(drivers.get(1), file, "b", 100));

      assertThat(EngineStorage.createIfAbsent(drivers.get(0), file, "a", 100)).isFalse();
    }
  }
}
