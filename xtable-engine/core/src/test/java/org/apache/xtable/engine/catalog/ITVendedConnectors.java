package org.apache.xtable.engine.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.xtable.engine.catalog.Front.Answer;
import org.apache.xtable.engine.catalog.Front.Call;
import org.apache.xtable.engine.storage.vended.GrantedStores;
import org.apache.xtable.engine.storage.vended.StorageGrant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/** Each cloud's real connector sends the vended credentials, and not those of the job. */
@EnabledIfSystemProperty(named = "xtable.exhaustive", matches = "true")
final class ITVendedConnectors {
  private static List<Call> callsOf(String part, String... options) throws Exception {
    try (Front store =
        new Front(
            call ->
                call.target().toString().contains("list-type")
                    ? new Answer(
                        200,
                        "<ListBucketResult><IsTruncated>false</IsTruncated></ListBucketResult>")
                    : new Answer(404, ""))) {
      assertThat(Forked.run(LookUp.class, part, part, store.uri(), String.join(" ", options)))
          .containsEntry("exists", "false");
      return store.calls;
    }
  }

  @Test
  void s3() throws Exception {
    assertThat(
            callsOf(
                "s3",
                "s3.access-key-id",
                "vended-key",
                "s3.secret-access-key",
                "vended-secret",
                "s3.session-token",
                "vended-token",
                "s3.path-style-access",
                "true",
                "client.region",
                "eu-west-1"))
        .isNotEmpty()
        .allSatisfy(
            call -> {
              assertThat(call.header("Authorization")).contains("=vended-key/", "/eu-west-1/s3/");
              assertThat(call.header("X-Amz-Security-Token")).isEqualTo("vended-token");
              assertThat(call.target().toString()).contains("orders");
            });
  }

  @Test
  void azure() throws Exception {
    assertThat(callsOf("azure", "adls.sas-token.account", "sv=1&sig=vended"))
        .isNotEmpty()
        .allSatisfy(
            call -> {
              assertThat(call.target().getQuery()).contains("sig=vended");
              assertThat(call.header("Authorization")).isEmpty();
            });
  }

  @Test
  void google() throws Exception {
    assertThat(callsOf("gcs", "gcs.oauth2.token", "vended-token"))
        .isNotEmpty()
        .allSatisfy(
            call -> assertThat(call.header("Authorization")).isEqualTo("Bearer vended-token"));
  }

  /** Looks for a file, given the cloud, the store's address and the vended options. */
  static final class LookUp {
    private LookUp() {}

    public static void main(String[] arguments) throws Exception {
      String store = arguments[1];
      Configuration job = new Configuration();
      job.set("fs.s3a.endpoint", store);
      job.set("fs.s3a.access.key", "own-key");
      job.set("fs.s3a.secret.key", "own-secret");
      job.set("fs.azure.abfs.endpoint", store.replace("http://", ""));
      job.set("fs.azure.always.use.https", "false");
      job.set("fs.azure.account.hns.enabled", "true");
      job.set("fs.azure.account.key", "b3duLWtleQ==");
      job.set("fs.gs.impl", "com.google.cloud.hadoop.fs.gcs.GoogleHadoopFileSystem");
      job.set("fs.gs.storage.root.url", store + "/");
      job.set("fs.gs.status.parallel.enable", "false");
      // Without these, a connector that passed over the vended token would ask the metadata server.
      job.set("fs.gs.auth.service.account.enable", "false");
      job.set("fs.gs.auth.null.enable", "true");
      Map<String, String> options = new HashMap<>();
      String[] given = arguments[2].split(" ", -1);
      for (int index = 0; index < given.length; index += 2) {
        options.put(given[index], given[index + 1]);
      }
      String folder =
          Map.of(
                      "s3",
                      "s3a://lake",
                      "azure",
                      "abfs://lake@account.dfs.localhost",
                      "gcs",
                      "gs://lake")
                  .get(arguments[0])
              + "/orders";
      StorageGrant grant =
          StorageGrant.of(folder, Map.of("", options), StorageGrant.NO_EXPIRY, false);
      try (GrantedStores stores = new GrantedStores(grant, job)) {
        Path file = new Path(folder, "file");
        System.out.println("exists=" + stores.fileSystem(file).orElseThrow().exists(file));
      }
      System.exit(0);
    }
  }
}
