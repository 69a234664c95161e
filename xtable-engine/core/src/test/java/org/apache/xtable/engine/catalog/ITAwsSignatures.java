package org.apache.xtable.engine.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.xtable.engine.api.CatalogSpec.Type.GLUE;
import static org.apache.xtable.engine.api.CatalogSpec.Type.REST;
import static org.apache.xtable.engine.api.PublicationResult.Status.FAILED;
import static org.apache.xtable.engine.api.PublicationResult.Status.PUBLISHED;
import static org.apache.xtable.engine.api.TableFormat.DELTA;
import static org.apache.xtable.engine.api.TableFormat.ICEBERG;
import static org.apache.xtable.engine.catalog.CatalogContract.publish;
import static org.apache.xtable.engine.catalog.Clients.catalog;
import static org.apache.xtable.engine.catalog.Clients.connect;
import static org.apache.xtable.engine.catalog.Clients.publishing;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.Scanner;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.xtable.engine.api.CatalogSpec;
import org.apache.xtable.engine.api.MirroredTable;
import org.apache.xtable.engine.api.PublicationResult;
import org.apache.xtable.engine.catalog.Front.Answer;
import org.apache.xtable.engine.catalog.Front.Call;
import org.apache.xtable.engine.catalog.aws.AwsTransport;
import org.apache.xtable.engine.testing.Engines;
import org.apache.xtable.engine.testing.SourceTable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Glue and REST catalogs behind a server that verifies each request's signature. */
final class ITAwsSignatures {
  private static final String REGION = "eu-west-1";
  private static final String ROLE = "arn:aws:iam::000000000000:role/made-up";

  private static final String CONTAINER_KEYS =
      """
      {"Version":1,"AccessKeyId":"role-key","SecretAccessKey":"role-secret","Token":"role-token",
       "Expiration":"2100-01-01T00:00:00Z"}""";
  private static final String SSO_KEYS =
      """
      {"roleCredentials":{"accessKeyId":"role-key","secretAccessKey":"role-secret",
       "sessionToken":"role-token","expiration":4102444800000}}""";

  private final Properties before = (Properties) System.getProperties().clone();
  @TempDir private Path folder;

  /** The SDK reads these before its environment, so it finds nothing of this machine's. */
  @BeforeEach
  void hideOwnProfiles() {
    System.setProperty("aws.configFile", folder.resolve("config").toString());
    System.setProperty("aws.sharedCredentialsFile", folder.resolve("credentials").toString());
  }

  @AfterEach
  void restoreProperties() {
    System.setProperties(before);
  }

  private static SignatureCheck ownKey(String service) {
    return new SignatureCheck("made-up-key", "made-up-secret", "", REGION, service);
  }

  private static Front guarded(SignatureCheck check, Front.Handler behind) throws IOException {
    return new Front(
        call -> {
          Optional<Answer> refusal = check.refusalOf(call);
          return refusal.isPresent() ? refusal.get() : behind.answer(call);
        });
  }

  /** Iceberg's server, under the path and the prefix that AWS gives its own. */
  private static Front.Handler restAt(String prefix, String moreConfig) {
    URI server = Server.uriOf("rest");
    return call ->
        call.path().equals("/iceberg/v1/config")
            ? new Answer(200, "{\"overrides\":{\"prefix\":\"%s\"}%s}".formatted(prefix, moreConfig))
            : call.passTo(
                server + call.target().toString().replace("/iceberg/v1/" + prefix, "/v1"),
                List.of(),
                "Authorization",
                "Bearer made-up-token");
  }

  private static CatalogSpec signedRest(Front front, String service, String secret) {
    return catalog(
        REST,
        front.uri() + "/iceberg",
        "warehouse",
        "arn:aws:s3tables:eu-west-1:000000000000:bucket/my bucket",
        "rest.sigv4-enabled",
        "true",
        "rest.signing-name",
        service,
        "rest.signing-region",
        REGION,
        "rest.access-key-id",
        "made-up-key",
        "rest.secret-access-key",
        secret);
  }

  @ParameterizedTest
  @CsvSource({
    "glue, catalogs/000000000000",
    "s3tables, arn%3Aaws%3As3tables%3Aeu-west-1%3A000000000000%3Abucket%2Flake"
  })
  void signsEveryKindOfRestRequest(String service, String prefix) throws Exception {
    SourceTable source = SourceTable.create(DELTA, folder.resolve("orders"));
    try (Front front = guarded(ownKey(service), restAt(prefix, ""))) {
      CatalogSpec catalog = signedRest(front, service, "made-up-secret");
      MirroredTable table =
          publishing(folder.resolve("orders"), ICEBERG, catalog, service, "süd", "orders");

      source.append("a", 1);
      publish(table, PUBLISHED);
      source.append("b", 2);
      publish(table, PUBLISHED);

      assertThat(connect(catalog).listNamespaces(List.of(service), 2)).containsExactly("süd");
      assertThat(connect(catalog).findTable(List.of(service, "süd"), "orders")).isPresent();
      assertThat(table.removeMirrors().get(0).entries()).hasSize(1);
      assertThat(front.calls).extracting(Call::method).contains("GET", "POST", "DELETE");
      assertThat(connect(signedRest(front, service, "wrong-secret")).check().orElseThrow())
          .contains("HTTP 403", "The signature does not match");
    }
  }

  @Test
  void saysThatARestCatalogCannotRegisterTables() throws Exception {
    SourceTable.create(DELTA, folder.resolve("orders")).append("a", 1);
    String endpoints = ",\"endpoints\":[\"GET /v1/{prefix}/namespaces\"]";
    try (Front front = guarded(ownKey("glue"), restAt("catalogs/0", endpoints))) {
      CatalogSpec catalog = signedRest(front, "glue", "made-up-secret");
      MirroredTable table = publishing(folder.resolve("orders"), ICEBERG, catalog, "db", "none");

      assertThat(publish(table, FAILED)).contains("cannot register", "type glue");
      assertThat(table.checkEntries(catalog))
          .singleElement()
          .asString()
          .contains("cannot register");
    }
  }

  @Test
  void signsEachCallOfGlueAndMovesNoTokenIntoAnError() throws Exception {
    SourceTable.create(DELTA, folder.resolve("orders")).append("a", 1);
    String stub = Server.uriOf("glue").toString();
    System.setProperty("aws.region", REGION);
    System.setProperty("aws.accessKeyId", "made-up-key");
    System.setProperty("aws.secretAccessKey", "made-up-secret");
    try (Front front =
        guarded(
            ownKey("glue"), call -> call.passTo(stub, List.of("X-Amz-Target", "Authorization")))) {
      System.setProperty("aws.endpointUrlGlue", front.uri());
      CatalogSpec bare = new CatalogSpec("lake", GLUE, Map.of(), Duration.ofMinutes(2));

      publish(publishing(folder.resolve("orders"), ICEBERG, bare, "signed", "orders"), PUBLISHED);

      System.setProperty("aws.sessionToken", "wrong-token");
      assertThat(connect(bare).check().orElseThrow())
          .contains("InvalidSignatureException", "Token: ***");
    }
  }

  /** The JDK's server would put its own date on an answer. */
  @Test
  void signsAgainByTheClockOfAServerThatIsFarAhead() throws Exception {
    try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      CatalogSpec catalog =
          catalog(
              GLUE,
              "http://127.0.0.1:" + server.getLocalPort(),
              "region",
              REGION,
              "access-key-id",
              "made-up-key",
              "secret-access-key",
              "made-up-secret");
      server.setSoTimeout(60_000);
      Future<Optional<String>> problem = CompletableFuture.supplyAsync(connect(catalog)::check);

      assertThat(answerFrom2100(server, 403)).doesNotContain("X-Amz-Date: 2100");
      assertThat(answerFrom2100(server, 200)).contains("X-Amz-Date: 2100");
      assertThat(problem.get()).isEmpty();
    }
  }

  private static String answerFrom2100(ServerSocket server, int status) throws IOException {
    try (Socket client = server.accept()) {
      String request = new Scanner(client.getInputStream(), UTF_8).useDelimiter("}").next();
      String answer =
          "HTTP/1.1 %d\r\nDate: Tue, 01 Jun 2100 00:00:00 GMT\r\nConnection: close\r\n\r\n{}";
      client.getOutputStream().write(answer.formatted(status).getBytes(UTF_8));
      return request;
    }
  }

  /** Answers for STS, SSO, a container's agent, and Glue, which admits only their keys. */
  private static Front aws() throws IOException {
    SignatureCheck role =
        new SignatureCheck("role-key", "role-secret", "role-token", REGION, "glue");
    Front front =
        new Front(
            call -> {
              if (call.method().equals("GET")) {
                return new Answer(
                    200, call.path().equals("/container") ? CONTAINER_KEYS : SSO_KEYS);
              }
              String action = call.form().getOrDefault("Action", "");
              if (action.isEmpty()) {
                return role.refusalOf(call).orElse(new Answer(200, "{}"));
              }
              Answer keys =
                  new Answer(
                      200,
                      """
                      <%1$sResponse><%1$sResult><Credentials><AccessKeyId>role-key</AccessKeyId>
                      <SecretAccessKey>role-secret</SecretAccessKey><SessionToken>role-token</SessionToken>
                      <Expiration>2100-01-01T00:00:00Z</Expiration></Credentials></%1$sResult></%1$sResponse>
                      """
                          .formatted(action));
              return action.equals("AssumeRole")
                  ? ownKey("sts").refusalOf(call).orElse(keys)
                  : keys;
            });
    for (String service : List.of("Sts", "Sso", "SsoOidc")) {
      System.setProperty("aws.endpointUrl" + service, front.uri());
    }
    return front;
  }

  @Test
  void takesARoleAndARegionFromAProfile() throws Exception {
    Files.writeString(
        folder.resolve("config"),
        """
        [default]
        region = %s
        role_arn = %s
        source_profile = own
        [profile own]
        aws_access_key_id = made-up-key
        aws_secret_access_key = made-up-secret
        """
            .formatted(REGION, ROLE));
    try (Front aws = aws()) {
      assertThat(connect(catalog(GLUE, aws.uri(), "profile", "default")).check()).isEmpty();
      assertThat(aws.calls.get(0).form()).containsEntry("RoleArn", ROLE);
    }
  }

  @Test
  void signsInWithAWebIdentity() throws Exception {
    Path identity = Files.writeString(folder.resolve("identity"), "made-up-identity");
    System.setProperty("aws.webIdentityTokenFile", identity.toString());
    System.setProperty("aws.roleArn", ROLE);
    System.setProperty("aws.region", REGION);
    try (Front aws = aws()) {
      assertThat(connect(catalog(GLUE, aws.uri())).check()).isEmpty();
      assertThat(aws.calls.get(0).form()).containsEntry("WebIdentityToken", "made-up-identity");
    }
  }

  @Test
  void takesKeysFromAContainersAgent() throws Exception {
    try (Front aws = aws()) {
      System.setProperty("aws.containerCredentialsFullUri", aws.uri() + "/container");

      assertThat(connect(catalog(GLUE, aws.uri(), "region", REGION)).check()).isEmpty();
    }
  }

  @Test
  void takesKeysFromAProfilesProcess() throws Exception {
    Path keys =
        Files.writeString(
            folder.resolve("keys"), CONTAINER_KEYS.replace("\"Token", "\"SessionToken"));
    Files.writeString(folder.resolve("config"), "[profile own]\ncredential_process = cat " + keys);
    try (Front aws = aws()) {
      assertThat(connect(catalog(GLUE, aws.uri(), "region", REGION, "profile", "own")).check())
          .isEmpty();
    }
  }

  @Test
  void assumesTheRoleThatIcebergsOptionsName() throws Exception {
    try (Front aws = aws()) {
      CatalogSpec catalog =
          catalog(
              GLUE,
              aws.uri(),
              "client.factory",
              "org.apache.iceberg.aws.AssumeRoleAwsClientFactory",
              "client.assume-role.arn",
              ROLE,
              "client.assume-role.region",
              REGION,
              "client.assume-role.external-id",
              "partner",
              "access-key-id",
              "made-up-key",
              "secret-access-key",
              "made-up-secret");

      assertThat(connect(catalog).check()).isEmpty();
      assertThat(aws.calls.get(0).form()).containsEntry("ExternalId", "partner");
    }
  }

  @ParameterizedTest
  @CsvSource({"fips-eu-west-1", "eu-west-1-fips"})
  void signsForTheRegionBehindAFipsName(String name) throws Exception {
    try (Front front = guarded(ownKey("glue"), call -> new Answer(200, "{}"))) {
      CatalogSpec catalog = glue(front, name);

      assertThat(connect(catalog).check()).isEmpty();
      assertThat(AwsTransport.to("glue", catalog).glueEndpoint())
          .hasHost("glue-fips.eu-west-1.amazonaws.com");
    }
  }

  private static CatalogSpec glue(Front front, String region) {
    return catalog(
        GLUE,
        front.uri(),
        "region",
        region,
        "access-key-id",
        "made-up-key",
        "secret-access-key",
        "made-up-secret");
  }

  @Test
  void theDoctorFindsThatGlueLetsTheJobOnlyRead() throws Exception {
    SourceTable.create(DELTA, folder.resolve("orders")).append("a", 1);
    Front.Handler readOnly =
        call ->
            new Answer(
                400,
                "{\"__type\":\"%s\"}"
                    .formatted(
                        call.header("X-Amz-Target").contains(".Get")
                            ? "EntityNotFoundException"
                            : "AccessDeniedException"));
    try (Front front = guarded(ownKey("glue"), readOnly)) {
      CatalogSpec catalog = glue(front, REGION);

      assertThat(
              publishing(folder.resolve("orders"), ICEBERG, catalog, "db", "orders")
                  .checkEntries(catalog))
          .singleElement()
          .asString()
          .contains("may not", "glue:UpdateTable");
    }
  }

  @Test
  void theDoctorFindsThatARestCatalogLetsTheJobOnlyRead() throws Exception {
    SourceTable.create(DELTA, folder.resolve("orders")).append("a", 1);
    AtomicBoolean mayWrite = new AtomicBoolean();
    Front.Handler server = restAt("catalogs/0", "");
    try (Front front =
        guarded(
            ownKey("glue"),
            call ->
                mayWrite.get() || call.method().equals("GET")
                    ? server.answer(call)
                    : new Answer(403, "{}"))) {
      CatalogSpec catalog = signedRest(front, "glue", "made-up-secret");
      MirroredTable table =
          publishing(folder.resolve("orders"), ICEBERG, catalog, "rights", "orders");

      assertThat(table.checkEntries(catalog))
          .singleElement()
          .asString()
          .contains("may not create the entry", "Grant");
      assertThat(Engines.sync(table).publications())
          .singleElement()
          .matches(PublicationResult::isWorthRetrying);
      mayWrite.set(true);
      publish(table, PUBLISHED);
      mayWrite.set(false);
      assertThat(table.checkEntries(catalog))
          .singleElement()
          .asString()
          .contains("may not change the entry", "Grant");
    }
  }
}
