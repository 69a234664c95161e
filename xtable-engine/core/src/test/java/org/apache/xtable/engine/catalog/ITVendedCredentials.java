package org.apache.xtable.engine.catalog;

import static org.apache.xtable.engine.api.CatalogSpec.Type.REST;
import static org.apache.xtable.engine.api.CatalogSpec.Type.UNITY;
import static org.apache.xtable.engine.api.SyncStatus.FAILED;
import static org.apache.xtable.engine.api.SyncStatus.SYNCED;
import static org.apache.xtable.engine.api.TableFormat.DELTA;
import static org.apache.xtable.engine.api.TableFormat.HUDI;
import static org.apache.xtable.engine.api.TableFormat.ICEBERG;
import static org.apache.xtable.engine.testing.Engines.assertStatus;
import static org.apache.xtable.engine.testing.Engines.sync;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.util.concurrent.Uninterruptibles;
import java.io.Closeable;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.PrivilegedAction;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.xtable.engine.DefaultEngine;
import org.apache.xtable.engine.api.CatalogSpec;
import org.apache.xtable.engine.api.Cluster;
import org.apache.xtable.engine.api.Finding;
import org.apache.xtable.engine.api.Finding.Severity;
import org.apache.xtable.engine.api.Inspector;
import org.apache.xtable.engine.api.MirrorStatus;
import org.apache.xtable.engine.api.MirroredTable;
import org.apache.xtable.engine.api.Publication;
import org.apache.xtable.engine.api.PublicationResult;
import org.apache.xtable.engine.api.RemovalResult;
import org.apache.xtable.engine.api.SyncRequest;
import org.apache.xtable.engine.api.SyncResult;
import org.apache.xtable.engine.api.SyncStatus;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.api.TableSpec;
import org.apache.xtable.engine.api.Verification;
import org.apache.xtable.engine.catalog.Front.Answer;
import org.apache.xtable.engine.catalog.Front.Call;
import org.apache.xtable.engine.catalog.KeyedBucket.Rights;
import org.apache.xtable.engine.storage.io.HiddenSecrets;
import org.apache.xtable.engine.storage.io.StoreFailure;
import org.apache.xtable.engine.task.LocalCluster;
import org.apache.xtable.engine.testing.Engines;
import org.apache.xtable.engine.testing.SourceTable;
import org.apache.xtable.engine.testing.TableReader;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Syncs in a job whose only access to a bucket is what a stub of each catalog vends. */
final class ITVendedCredentials {
  private static final AtomicInteger VENDED = new AtomicInteger();

  @TempDir private Path root;
  @AutoClose private Front catalog;
  private SourceTable orders;
  private volatile Duration lifetime = Duration.ofHours(1);
  private volatile boolean mayWrite = true;
  private volatile boolean isRefusing;
  private volatile boolean onlySigns;

  @BeforeEach
  void start() throws IOException {
    catalog = new Front(this::answer);
    orders = source("orders");
    KeyedBucket.USED_TOKENS.clear();
  }

  @AfterEach
  void resetBucket() {
    KeyedBucket.beforeEachCall = () -> {};
    KeyedBucket.mayDecrypt = token -> true;
  }

  private SourceTable source(String name) {
    SourceTable source = SourceTable.create(DELTA, root.resolve(name));
    source.append("a", 1, 2);
    return source;
  }

  private Answer answer(Call call) {
    if (call.path().endsWith("/v1/config")) {
      return new Answer(200, "{}");
    }
    if (isRefusing) {
      return new Answer(403, "{\"message\":\"No access to data\"}");
    }
    if (call.path().endsWith("/temporary-table-credentials")) {
      if (!mayWrite && call.body().contains("READ_WRITE")) {
        return new Answer(403, "{}");
      }
      String token = vend(call.body().replaceFirst(".*\"table_id\":\"(\\w+)\".*", "$1"));
      return json(
          "{'aws_temp_credentials':{'access_key_id':'key-id','secret_access_key':'key-secret',"
              + "'session_token':'%s'},'expiration_time':%d}",
          token, KeyedBucket.RIGHTS.get(token).expiry().toEpochMilli());
    }
    String name = call.path().replaceFirst(".*[./]", "");
    String location = "s3://lake" + root.resolve(name);
    if (call.path().contains("unity-catalog")) {
      return json("{'table_id':'%s','storage_location':'%s'}", name, location);
    }
    assertThat(call.header("X-Iceberg-Access-Delegation")).isEqualTo("vended-credentials");
    if (onlySigns) {
      return json(
          "{'metadata':{'location':'%s'},'config':{'s3.remote-signing-enabled':'true'}}", location);
    }
    String token = vend(name);
    return json(
        "{'metadata':{'location':'%s'},'config':{'s3.access-key-id':'key-id','s3.session-token':'outranked'},"
            + "'storage-credentials':[{'prefix':'%1$s','config':{'s3.access-key-id':'key-id',"
            + "'s3.session-token':'%s','s3.session-token-expires-at-ms':'%d'}}]}",
        location, token, KeyedBucket.RIGHTS.get(token).expiry().toEpochMilli());
  }

  @SuppressWarnings("AnnotateFormatMethod")
  private static Answer json(String format, Object... values) {
    return new Answer(200, format.replace('\'', '"').formatted(values));
  }

  private String vend(String table) {
    String token = "vended-%s-%06d".formatted(table, VENDED.incrementAndGet());
    KeyedBucket.RIGHTS.put(
        token, new Rights(root.resolve(table), mayWrite, Instant.now().plus(lifetime)));
    return token;
  }

  private TableSpec.Builder spec(CatalogSpec.Type type, String name, TableFormat target) {
    return Engines.spec("s3a://lake" + root.resolve(name), target)
        .sourceFormat(DELTA)
        .catalogs(Clients.vending(Clients.catalog(type, catalog.uri()), "sales", name));
  }

  private static MirroredTable open(TableSpec.Builder spec) {
    return Engines.open(spec, KeyedBucket.job("none"));
  }

  private MirroredTable openWithOwnRights(TableSpec.Builder spec, Path folder) {
    KeyedBucket.RIGHTS.put("own" + folder, new Rights(folder, true, Instant.MAX));
    return Engines.open(spec, KeyedBucket.job("own" + folder));
  }

  private static List<Finding> diagnose(MirroredTable table) {
    return table.inspector(SyncRequest.INCREMENTAL).diagnose();
  }

  @ParameterizedTest
  @EnumSource(names = {"REST", "UNITY"})
  void eachTableIsSyncedWithItsOwnCredentialsWhichNoFileHolds(CatalogSpec.Type type)
      throws IOException {
    SourceTable events = source("events");
    MirroredTable table = open(spec(type, "orders", HUDI));

    assertStatus(sync(table), SYNCED);
    assertStatus(sync(open(spec(type, "events", HUDI))), SYNCED);
    orders.append("b", 3);
    assertStatus(sync(table), SYNCED);
    assertStatus(sync(open(spec(type, "orders", ICEBERG))), SYNCED);

    assertThat(TableReader.rows(HUDI, orders.folder().toString())).isEqualTo(orders.rows());
    assertThat(TableReader.rows(HUDI, events.folder().toString())).isEqualTo(events.rows());
    assertThat(KeyedBucket.USED_TOKENS).hasSize(2);
    try (Stream<Path> files = Files.walk(root)) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        assertThat(Files.readString(file, StandardCharsets.ISO_8859_1))
            .doesNotContain("vended-", "key-secret");
      }
    }
    assertThat(diagnose(table)).extracting(Finding::severity).containsOnly(Severity.OK);
    assertThat(diagnose(table).get(0).detail()).contains("vends for lake.sales.orders", "59 min");
    assertThat(table.removeMirrors().get(0).status()).isEqualTo(RemovalResult.Status.REMOVED);
    assertStatus(sync(open(Engines.spec("s3a://lake" + orders.folder(), HUDI))), FAILED);
  }

  @ParameterizedTest
  @EnumSource(names = {"REST", "UNITY"})
  void aSyncOutlastsItsFirstCredentials(CatalogSpec.Type type) {
    lifetime = Duration.ofSeconds(3);
    AtomicInteger calls = new AtomicInteger();
    KeyedBucket.beforeEachCall =
        () -> LockSupport.parkNanos(calls.incrementAndGet() <= 16 ? 200_000_000 : 0);

    assertStatus(sync(open(spec(type, "orders", ICEBERG))), SYNCED);

    assertThat(KeyedBucket.USED_TOKENS).hasSizeGreaterThan(1);
    assertThat(KeyedBucket.OPEN)
        .filteredOn(bucket -> KeyedBucket.USED_TOKENS.contains(bucket.token()))
        .hasSize(1);
  }

  @Test
  void credentialsThatWereRevokedAreReplacedByTheNextSync() {
    MirroredTable table = open(spec(REST, "orders", ICEBERG));
    assertStatus(sync(table), SYNCED);
    orders.append("b", 3);
    KeyedBucket.RIGHTS.keySet().removeAll(KeyedBucket.USED_TOKENS);

    assertStatus(sync(table), FAILED);
    assertStatus(sync(table), SYNCED);
  }

  @ParameterizedTest
  @EnumSource(names = {"REST", "UNITY"})
  void credentialsThatCannotWriteAreNamedAndNeverQuoted(CatalogSpec.Type type) {
    mayWrite = false;
    MirroredTable table = open(spec(type, "orders", ICEBERG));

    SyncResult result = assertStatus(sync(table), FAILED);

    String cannotWrite = "can write the mirror's folder s3a://lake" + orders.folder();
    StringWriter trace = new StringWriter();
    result.cause().orElseThrow().printStackTrace(new PrintWriter(trace));
    assertThat(result.problem().orElseThrow())
        .contains("vends for lake.sales.orders", cannotWrite, "dataPath");
    assertThat(result + " " + trace + diagnose(table))
        .contains("token ***")
        .doesNotContain("vended-");
    assertThat(diagnose(table).get(0))
        .returns(Severity.ERROR, Finding::severity)
        .satisfies(finding -> assertThat(finding.detail()).contains(cannotWrite));

    mayWrite = true;
    assertThat(diagnose(table).get(0).severity()).isEqualTo(Severity.OK);
    assertStatus(sync(table), SYNCED);
  }

  @ParameterizedTest
  @EnumSource(names = {"REST", "UNITY"})
  void aDataPathOutsideTheTableIsWrittenWithTheJobsOwn(CatalogSpec.Type type) {
    mayWrite = false;
    // Its name starts with the prefix that the REST catalog gives.
    Path mirrors = root.resolve("orders_mirrors");
    TableSpec.Builder spec =
        spec(type, "orders", ICEBERG).dataPath("s3a://lake" + mirrors + "/orders");

    assertStatus(sync(openWithOwnRights(spec, mirrors)), SYNCED);

    assertThat(mirrors.resolve("orders/_iceberg")).isDirectory();
  }

  @Test
  void aJobThatMayWriteOnItsOwnIsNotStoppedByACatalogThatLetsItOnlyRead() {
    mayWrite = false;
    MirroredTable table = openWithOwnRights(spec(UNITY, "orders", ICEBERG), root);
    assertStatus(sync(table), SYNCED);
    KeyedBucket.USED_TOKENS.clear();
    orders.append("b", 3);

    assertStatus(sync(table), SYNCED);

    assertThat(KeyedBucket.USED_TOKENS).containsExactly("own" + root);
    assertThat(diagnose(table)).extracting(Finding::severity).containsOnly(Severity.OK);
  }

  /** A current mirror, whose files the vended credentials can look up and write, but not read. */
  private Inspector inspectorOfEncryptedFiles() {
    assertStatus(
        sync(openWithOwnRights(Engines.spec("s3a://lake" + orders.folder(), ICEBERG), root)),
        SYNCED);
    KeyedBucket.mayDecrypt = token -> token.startsWith("own");
    return openWithOwnRights(spec(UNITY, "orders", ICEBERG), root)
        .inspector(SyncRequest.INCREMENTAL);
  }

  @Test
  void statusTurnsToTheJobsOwnAsASyncDoes() {
    assertThat(inspectorOfEncryptedFiles().status())
        .extracting(MirrorStatus::state)
        .containsExactly(MirrorStatus.State.CURRENT);
  }

  @Test
  void verifyTurnsToTheJobsOwnAsASyncDoes() {
    assertThat(inspectorOfEncryptedFiles().verify())
        .extracting(Verification::verdict)
        .containsExactly(Verification.Verdict.EQUAL);
  }

  @Test
  void aPlanTurnsToTheJobsOwnAsASyncDoes() {
    assertStatus(inspectorOfEncryptedFiles().plan().get(0).dryRun(), SyncStatus.UP_TO_DATE);
  }

  @Test
  void theDoctorTurnsToTheJobsOwnAsASyncDoes() {
    List<Finding> findings = inspectorOfEncryptedFiles().diagnose();

    assertThat(findings).extracting(Finding::severity).containsOnly(Severity.OK);
    assertThat(findings.get(0).detail()).startsWith("Syncs use the job's own");
  }

  @Test
  void eachUserGetsCredentialsOfTheirOwn() {
    for (String user : List.of("alice", "bob")) {
      PrivilegedAction<SyncResult> sync = () -> sync(open(spec(UNITY, "orders", ICEBERG)));
      orders.append(user, 3);
      assertStatus(UserGroupInformation.createRemoteUser(user).doAs(sync), SYNCED);
    }

    assertThat(KeyedBucket.USED_TOKENS).hasSize(2);
  }

  @Test
  void theReportOfAMissingFileQuotesNoSecret() {
    StoreFailure.Action opening =
        () -> {
          throw new FileNotFoundException("404 for /a?sig=made-up-signature");
        };

    try (HiddenSecrets unused = HiddenSecrets.of(List.of("made-up-signature"))) {
      assertThatThrownBy(() -> StoreFailure.guardAction(opening))
          .isInstanceOf(FileNotFoundException.class)
          .hasMessageEndingWith("404 for /a?sig=***");
    }
  }

  @Test
  void aCurrentMirrorIsPublishedWithTheJobsOwnIfOnlyThoseCanWrite() {
    TableSpec.Builder byPath = Engines.spec("s3a://lake" + orders.folder(), ICEBERG);
    assertStatus(sync(openWithOwnRights(byPath, root)), SYNCED);
    mayWrite = false;
    GlueEntries glue = new GlueEntries();
    Map<String, String> options = new HashMap<>(glue.options());
    options.put("uri", glue.uri().toString());
    CatalogSpec aws = new CatalogSpec("aws", glue.type(), options, Duration.ofMinutes(2));
    Publication entry = Publication.of(ICEBERG, aws, List.of("vended"), "orders");

    CatalogContract.publish(
        openWithOwnRights(spec(UNITY, "orders", ICEBERG).publications(List.of(entry)), root),
        PublicationResult.Status.PUBLISHED);
  }

  @Test
  void aRefusalToVendMattersOnlyToAJobWithoutCredentials() {
    isRefusing = true;

    assertThat(sync(open(spec(REST, "orders", ICEBERG))).problem().orElseThrow())
        .contains("vends none for lake.sales.orders", "No access to data");
    MirroredTable table = openWithOwnRights(spec(REST, "orders", ICEBERG), root);
    assertStatus(sync(table), SYNCED);
    int requests = catalog.calls.size();
    orders.append("b", 3);
    assertStatus(sync(table), SYNCED);
    assertThat(catalog.calls).hasSize(requests);
  }

  @Test
  void anotherTablesCredentialsAreNotTaken() {
    TableSpec.Builder spec =
        spec(REST, "orders", ICEBERG)
            .catalogs(Clients.vending(Clients.catalog(REST, catalog.uri()), "sales", "events"));

    assertThat(sync(open(spec)).problem().orElseThrow()).contains("/events, and not at s3a://");
  }

  @Test
  void executorsGetTheCredentialsWithTheirTasks() {
    orders.append("b", 3);
    LocalCluster executors = new LocalCluster(KeyedBucket.job("none"));
    List<byte[]> answers = new ArrayList<>();
    Cluster recording =
        split -> {
          answers.addAll(executors.run(split));
          return answers;
        };

    assertStatus(
        sync(
            open(spec(UNITY, "orders", ICEBERG)),
            SyncRequest.INCREMENTAL.withCluster(recording, 0)),
        SYNCED);

    // The driver would have read a footer itself that an executor was denied.
    assertThat(answers)
        .isNotEmpty()
        .noneMatch(answer -> new String(answer, StandardCharsets.ISO_8859_1).contains("403 for"));
  }

  @Test
  void workThatOutlastsAnExecutorsCredentialsGoesOutAgainWithNewOnes() {
    lifetime = Duration.ofSeconds(2);
    orders.append("b", 3);
    LocalCluster executors = new LocalCluster(KeyedBucket.job("none"));
    List<Boolean> denials = new ArrayList<>();
    Cluster slowAtFirst =
        split -> {
          List<byte[]> parts = split.apply(1);
          if (denials.isEmpty()) {
            Uninterruptibles.sleepUninterruptibly(lifetime.toMillis() + 1, TimeUnit.MILLISECONDS);
            lifetime = Duration.ofHours(1);
          }
          List<byte[]> answers = executors.run(most -> parts);
          denials.add(new String(answers.get(0), StandardCharsets.ISO_8859_1).contains("403 for"));
          return answers;
        };

    assertStatus(
        sync(
            open(spec(UNITY, "orders", ICEBERG)),
            SyncRequest.INCREMENTAL.withCluster(slowAtFirst, 0)),
        SYNCED);

    assertThat(denials).containsExactly(true, false);
  }

  @Test
  void aSparkReaderGetsAFileSystemOnlyForWhatTheCredentialsCover() throws IOException {
    String credentials = open(spec(UNITY, "orders", ICEBERG)).vendedCredentials().orElseThrow();
    Function<String, Optional<Closeable>> opening =
        path ->
            new DefaultEngine()
                .vendedFileSystem(
                    credentials,
                    URI.create(path),
                    KeyedBucket.job("none"),
                    getClass().getClassLoader());
    String log = "s3a://lake" + orders.folder() + "/_delta_log";

    FileSystem files = (FileSystem) opening.apply(log).orElseThrow();

    assertThat(files.exists(new org.apache.hadoop.fs.Path(log))).isTrue();
    assertThat(opening.apply(log + "/other")).containsSame(files);
    assertThat(opening.apply("s3a://lake" + root.resolve("events"))).isEmpty();
  }

  @Test
  void remoteSigningIsNamedWithItsRemedy() {
    onlySigns = true;
    MirroredTable table = open(spec(REST, "orders", ICEBERG));

    assertThat(
            List.of(
                assertStatus(sync(table), FAILED).problem().orElseThrow(),
                diagnose(table).get(0).detail()))
        .allSatisfy(
            text ->
                assertThat(text)
                    .contains(
                        "lake.sales.orders", "remote signing", "credential vending", "fs.s3a"));
    assertStatus(sync(openWithOwnRights(spec(REST, "orders", ICEBERG), root)), SYNCED);
  }
}
