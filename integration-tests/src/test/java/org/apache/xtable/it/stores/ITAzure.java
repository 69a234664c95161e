package org.apache.xtable.it.stores;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.xtable.it.harness.Format.DELTA;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.xtable.engine.api.SyncStatus;
import org.apache.xtable.it.harness.Rotating;
import org.apache.xtable.it.harness.SparkLaunch;
import org.apache.xtable.it.harness.SparkLine;
import org.apache.xtable.it.stores.LoopbackServer.Request;
import org.apache.xtable.it.stores.LoopbackServer.Response;
import org.junit.jupiter.api.Test;

/**
 * hadoop-azure 3.3.4 and 3.4.2: ABFS against a {@link DataLakeServer}, and WASB against Azurite.
 */
@Rotating
class ITAzure extends StoreContract {
  private static final String KEY =
      Base64.getEncoder().encodeToString("made-up-account-key".getBytes(UTF_8));

  private static final String EMULATOR = "emulator.invalid";

  private final DataLakeServer lake = new DataLakeServer();
  private final AtomicBoolean replacesHint = new AtomicBoolean();
  private LoopbackServer server;

  @Override
  void startStore() throws IOException {
    server = closedAtTheEnd(new LoopbackServer(this::answer));
  }

  /** A file that was replaced has another tag than the one that its reader asks for. */
  private Response answer(Request request) throws IOException {
    boolean readsHint =
        request.method().equals("GET") && request.uri().getPath().endsWith("/version-hint.text");
    return lake.answer(
        readsHint && replacesHint.getAndSet(false)
            ? new Request("GET", request.uri(), Map.of("If-Match", "earlier"), request.body())
            : request);
  }

  /** With a key and an endpoint, the connector asks no other host. */
  @Override
  SparkLaunch client(SparkLine line) {
    return SparkLaunch.on(line)
        .part("azure")
        .conf("spark.hadoop.fs.azure.storage.emulator.account.name", EMULATOR)
        .conf("spark.hadoop.fs.azure.abfs.endpoint", server.address())
        .conf("spark.hadoop.fs.azure.always.use.https", "false")
        .conf("spark.hadoop.fs.azure.account.auth.type", "SharedKey")
        .conf("spark.hadoop.fs.azure.account.key", KEY);
  }

  @Override
  String root() {
    return rootIn(DataLakeServer.HIERARCHICAL);
  }

  private static String rootIn(String fileSystem) {
    return "abfs://" + fileSystem + "@account.dfs.invalid";
  }

  @Override
  List<String> secrets() {
    return List.of(KEY);
  }

  @Test
  void aLeaseLetsOneOfTwoProcessesCommitWithoutAHierarchicalNamespace() {
    assertThat(race(rootIn("flat"))).contains("storage WARNING", "no atomic create");
  }

  @Test
  void aLeaseLetsOneOfTwoProcessesCommitToBlobStorage() {
    closedAtTheEnd(new StoreServer("azurite"));

    assertThat(race("wasb://lake@" + EMULATOR)).contains("storage WARNING", "no atomic create");
  }

  @Test
  void aFileThatIsReplacedWhileItIsReadIsReadAgain() {
    String path = root() + "/replaced";
    tables.append(DELTA, path);
    Tables.assertStatus(Tables.sync(job, DELTA, path).run(), SyncStatus.SYNCED);
    replacesHint.set(true);

    Tables.assertStatus(asRival(DELTA, path).run(), SyncStatus.UP_TO_DATE);

    assertThat(replacesHint).isFalse();
  }
}
