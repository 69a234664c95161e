package org.apache.xtable.it.stores;

import static org.apache.xtable.it.harness.Format.DELTA;
import static org.apache.xtable.it.harness.Format.HUDI;
import static org.apache.xtable.it.harness.Format.ICEBERG;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import org.apache.xtable.engine.api.SyncStatus;
import org.apache.xtable.it.harness.BundleSync;
import org.apache.xtable.it.harness.Format;
import org.apache.xtable.it.harness.LiveSpark;
import org.apache.xtable.it.harness.Rotating;
import org.apache.xtable.it.harness.SparkLaunch;
import org.apache.xtable.it.harness.SparkLine;
import org.apache.xtable.it.stores.S3Gateway.Call;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/** The atomic commit with each hadoop-aws. Its rival is the job, which has 3.3.4. */
@ParameterizedClass
@MethodSource("connectors")
@Rotating
class ITS3Connectors {
  private static final int PART_SIZE = 5 << 20;
  private static final String BUCKET = "spark.hadoop.fs.s3a.bucket.";
  static final Map<Format, String> COMMITS =
      Map.of(
          DELTA, "/_delta_log/\\d+\\.json",
          ICEBERG, "/_iceberg/metadata/v\\d+\\.metadata\\.json",
          HUDI, "/\\.hoodie/\\.xtable-commit-after-.*");

  private static final String KMS_KEY = "arn:aws:kms:us-east-1:000000000000:key/made-up";
  private static final String OWN_KEY = Base64.getEncoder().encodeToString(new byte[32]);

  private static S3Gateway s3;
  private static LoopbackCertificate certificate;
  private static LoopbackServer secured;
  private static LiveSpark job;
  private static Tables tables;
  private static LiveSpark driver;

  /** A version of hadoop-aws, and the part of a Spark line that has it. */
  record Connector(String version, String line, String part) {
    boolean isAtLeast(String other) {
      return version.compareTo(other) >= 0;
    }
  }

  private final Connector connector;

  ITS3Connectors(Connector connector) {
    this.connector = connector;
  }

  static List<Connector> connectors() {
    String chosen = System.getProperty("xtable.connectors", "");
    return List.of(
            new Connector("3.3.2", "3.3_2.12", "s3"),
            new Connector("3.3.4", "3.5_2.12", "s3"),
            new Connector("3.3.6", "3.5_2.12", "hadoop-3.3.6"),
            new Connector("3.4.1", "4.0_2.13", "s3"),
            new Connector("3.4.2", "4.1_2.13", "s3"),
            new Connector("3.5.0", "4.2_2.13", "s3"),
            new Connector("3.5.0", "4.3_2.13", "s3"))
        .stream()
        .filter(connector -> chosen.isEmpty() || chosen.contains(connector.version()))
        .toList();
  }

  @BeforeAll
  static void startStore() throws IOException {
    s3 = new S3Gateway();
    certificate = new LoopbackCertificate();
    secured = s3.securedBy(certificate);
    job =
        LiveSpark.start(
            LiveSpark.tuned(
                s3.client(SparkLine.SPARK_3_5).part("s3").withAllFormats().withBundle()));
    tables = new Tables(job);
  }

  @BeforeParameterizedClassInvocation
  static void startDriver(Connector connector) {
    SparkLine line = SparkLine.of(connector.line());
    SparkLaunch launch =
        s3.client(line)
            .classpathFirst(line.jars(connector.part()))
            .withBundle()
            .conf("spark.hadoop.fs.s3a.multipart.size", String.valueOf(PART_SIZE))
            // The SDK then passes a slowdown on after a retry or two.
            .conf("spark.hadoop.fs.s3a.attempts.maximum", "1")
            .conf("spark.hadoop.fs.s3a.encryption.algorithm", "AES256")
            .conf("spark.hadoop.fs.s3a.acl.default", "Private")
            .conf("spark.hadoop.fs.s3a.create.storage.class", "reduced_redundancy")
            .conf("spark.hadoop.fs.s3.impl", WrappedS3.class.getName())
            .conf(BUCKET + S3Gateway.SHARED + ".create.conditional.enabled", "false");
    encrypt(launch, S3Gateway.KMS, "SSE-KMS", KMS_KEY);
    encrypt(launch, S3Gateway.CUSTOMER_KEY, "SSE-C", OWN_KEY);
    driver = LiveSpark.start(certificate.trustedBy(launch));
  }

  private static void encrypt(SparkLaunch launch, String bucket, String algorithm, String key) {
    launch
        .conf(BUCKET + bucket + ".endpoint", "https://" + secured.address())
        .conf(BUCKET + bucket + ".connection.ssl.enabled", "true")
        .conf(BUCKET + bucket + ".encryption.algorithm", algorithm)
        .conf(BUCKET + bucket + ".encryption.key", key);
  }

  @AfterParameterizedClassInvocation
  static void stopDriver() {
    if (driver != null) {
      driver.close();
    }
  }

  @AfterAll
  static void stopStore() {
    if (job != null) {
      job.close();
    }
    secured.close();
    s3.close();
  }

  @Test
  void eachCommitHasOneWriterThroughRacesPausesAndLostAnswers() {
    for (Format source : List.of(DELTA, ICEBERG)) {
      String path = path(S3Gateway.LAKE, source.id());
      BundleSync own = Tables.sync(driver, source, path);
      BundleSync rival = Tables.sync(job, source, path);

      tables.race(source, path, 1, own, rival);
      int intents = intents(path).size();

      tables.race(source, path, 2, own, rival);
      pauseWhileRivalCommits(source, path, own, rival);
      loseAnswers(source, path, own);

      assertThat(intents(path)).as("leases after the first commit").hasSize(intents);
      // A Hudi mirror deletes each staged commit, whose name a late driver may then take.
      Format target = source == DELTA ? ICEBERG : DELTA;
      assertThat(s3.calls(pattern(path) + COMMITS.get(target)))
          .filteredOn(call -> call.method().equals("PUT") && call.status() == 200)
          .allMatch(Call::isConditional)
          .extracting(Call::path)
          .hasSize(5)
          .doesNotHaveDuplicates();
      tables.assertMirroredCommitByCommit(source, path);
      assertThat(own.diagnose()).anyMatch(finding -> finding.startsWith("storage OK"));
    }
  }

  /** The driver's commits reach the server only after the rival has made the same ones. */
  private static void pauseWhileRivalCommits(
      Format source, String path, BundleSync own, BundleSync rival) {
    Semaphore paused = new Semaphore(0);
    Semaphore resumed = new Semaphore(0);
    for (Format target : source.others()) {
      s3.trap(
          pattern(path) + COMMITS.get(target),
          (request, server) -> {
            paused.release();
            resumed.acquire();
            return server.answer(request);
          });
    }
    tables.append(source, path);
    CompletableFuture<Map<Format, BundleSync.Result>> late = Tables.start(own::run);
    driver.jvm().await("its commits", () -> paused.availablePermits() == 2 || late.isDone());

    Tables.assertStatus(rival.run(), SyncStatus.SYNCED);
    resumed.release(2);

    Tables.assertStatus(late.join(), SyncStatus.UP_TO_DATE);
  }

  /** Each commit is stored and its answer lost, so the connector repeats it and is refused. */
  private static void loseAnswers(Format source, String path, BundleSync own) {
    for (Format target : source.others()) {
      s3.trap(pattern(path) + COMMITS.get(target), ITS3Connectors::storeAndFail);
    }
    tables.append(source, path);

    Tables.assertStatus(own.run(), SyncStatus.SYNCED);

    assertThat(s3.hasUnsprungTraps()).isFalse();
  }

  private static LoopbackServer.Response storeAndFail(
      LoopbackServer.Request request, LoopbackServer.Handler server)
      throws IOException, InterruptedException {
    server.answer(request);
    return S3Gateway.error(503, "SlowDown");
  }

  @Test
  void aRepeatedPutThatHadSucceededCountsAsTheWritersOwn() {
    String file = path(S3Gateway.LAKE, "repeated");
    s3.trap(pattern(file), ITS3Connectors::storeAndFail);

    assertThat(create(file, "a")).isTrue();

    assertThat(conditionalStatuses(file)).containsExactly(200, 412);
  }

  @Test
  void aPutIsRepeatedAfterConflictsAndSlowdowns() {
    String file = path(S3Gateway.LAKE, "busy");
    for (int times = 0; times < 2; times++) {
      s3.trap(
          pattern(file), (request, server) -> S3Gateway.error(409, "ConditionalRequestConflict"));
    }
    for (int times = 0; times < 4; times++) {
      s3.trap(pattern(file), (request, server) -> S3Gateway.error(503, "SlowDown"));
    }

    assertThat(create(file, "a")).isTrue();
    assertThat(create(file, "b")).isFalse();

    assertThat(conditionalStatuses(file)).containsExactly(200, 412);
  }

  @Test
  void aMultipartUploadIsConditionalAndStartsAgainAfterAConflict() {
    String file = path(S3Gateway.LAKE, "large/file");
    s3.trap(pattern(file), (request, server) -> S3Gateway.error(409, "ConditionalRequestConflict"));

    assertThat(EngineStorage.createIfAbsent(driver, file, "a", PART_SIZE + 1)).isTrue();
    assertThat(EngineStorage.createIfAbsent(driver, file, "b", PART_SIZE + 1)).isFalse();

    assertThat(conditionalStatuses(file)).containsExactly(200, 412);
    List<Call> calls = s3.calls(pattern(file));
    assertThat(calls)
        .filteredOn(call -> call.method().equals("POST") && !call.isConditional())
        .as("uploads that were started")
        .hasSize(3);
    assertThat(
            calls.stream().filter(call -> call.method().equals("DELETE")).map(Call::uri).distinct())
        .as("uploads that were aborted")
        .hasSize(2);
  }

  @Test
  void aCommitHasTheJobsEncryptionAclAndStorageClass() {
    Map<String, String> headers = headersOfACommitTo(S3Gateway.LAKE);
    assertThat(headers.get("x-amz-server-side-encryption")).isEqualTo("AES256");
    assertThat(headers.get("x-amz-acl")).isEqualTo("private");
    assertThat(headers.get("x-amz-storage-class"))
        .isEqualTo(connector.isAtLeast("3.3.5") ? "REDUCED_REDUNDANCY" : null);
  }

  @Test
  void aCommitHasTheJobsKmsKeyOrItsOwnKey() {
    Map<String, String> kms = headersOfACommitTo(S3Gateway.KMS);
    Map<String, String> own = headersOfACommitTo(S3Gateway.CUSTOMER_KEY);

    assertThat(kms.get("x-amz-server-side-encryption")).isEqualTo("aws:kms");
    assertThat(kms.get("x-amz-server-side-encryption-aws-kms-key-id")).isEqualTo(KMS_KEY);
    assertThat(own.get("x-amz-server-side-encryption-customer-algorithm")).isEqualTo("AES256");
    assertThat(own.get("x-amz-server-side-encryption-customer-key")).isEqualTo(OWN_KEY);
  }

  private Map<String, String> headersOfACommitTo(String bucket) {
    String file = path(bucket, "settings");
    assertThat(create(file, "a")).isTrue();
    assertThat(create(file, "b")).isFalse();
    return s3.calls(pattern(file)).stream()
        .filter(Call::isConditional)
        .findFirst()
        .orElseThrow()
        .headers();
  }

  @Test
  void aServerThatDoesNotEnforceTheConditionIsFoundOutOnceAndGetsLeases() {
    for (String bucket : List.of(S3Gateway.IGNORING, S3Gateway.REJECTING)) {
      String folder = path(bucket, "log");

      assertThat(create(folder + "/1", "a")).isTrue();
      assertThat(create(folder + "/1", "b")).isFalse();

      assertThat(intents(folder)).hasSize(2);
      assertThat(s3.calls(pattern(folder) + "/.*")).filteredOn(Call::isConditional).hasSize(1);
      assertThat(tables.count(folder + "/*")).as("files, with any probe").isOne();
    }
  }

  @Test
  void aConnectorWithOtherInternalsGetsLeases() {
    String folder = path(S3Gateway.LAKE, "wrapped");
    String file = folder.replace("s3a:", "s3:") + "/1";

    assertThat(create(file, "a")).isTrue();
    assertThat(create(file, "b")).isFalse();

    assertThat(intents(folder)).hasSize(2);
    assertThat(s3.calls(pattern(folder) + "/.*")).noneMatch(Call::isConditional);
  }

  /** Its rivals may have only leases, or only the condition. */
  @Test
  void aDriverThatIsToldToTakeLeasesStillSendsTheCondition() {
    String folder = path(S3Gateway.SHARED, "log");

    assertThat(create(folder + "/1", "a")).isTrue();

    assertThat(intents(folder)).hasSize(1);
    assertThat(conditionalStatuses(folder + "/1")).containsExactly(200);
  }

  private static boolean create(String file, String letter) {
    return EngineStorage.createIfAbsent(driver, file, letter, 100);
  }

  private static List<Integer> conditionalStatuses(String file) {
    return s3.calls(pattern(file)).stream().filter(Call::isConditional).map(Call::status).toList();
  }

  private static List<Call> intents(String folder) {
    return s3.calls(pattern(folder) + ".*/\\.intent-.*").stream()
        .filter(call -> call.method().equals("PUT"))
        .toList();
  }

  private String path(String bucket, String name) {
    return "s3a://"
        + bucket
        + "/"
        + (connector.line() + "-" + connector.version()).replace('.', '-')
        + "/"
        + name;
  }

  private static String pattern(String path) {
    return path.substring("s3a:/".length());
  }
}
