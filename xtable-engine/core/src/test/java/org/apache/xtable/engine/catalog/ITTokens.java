package org.apache.xtable.engine.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.xtable.engine.api.CatalogSpec.Type.REST;
import static org.apache.xtable.engine.api.CatalogSpec.Type.UNITY;
import static org.apache.xtable.engine.catalog.Clients.catalog;
import static org.apache.xtable.engine.catalog.Clients.connect;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.xtable.engine.api.CatalogConnection;
import org.apache.xtable.engine.api.CatalogSpec;
import org.apache.xtable.engine.catalog.Front.Answer;
import org.apache.xtable.engine.catalog.Front.Call;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** How clients get tokens and renew them. The server numbers those that it issues. */
final class ITTokens {
  private final AtomicInteger issued = new AtomicInteger();
  private final Set<String> timedOut = ConcurrentHashMap.newKeySet();
  private final Set<String> unknown = ConcurrentHashMap.newKeySet();
  private volatile String lifetime = "3600";
  @AutoClose private Front server;

  @BeforeEach
  void startServer() throws IOException {
    server = new Front(this::answer);
  }

  private Answer answer(Call call) {
    if (call.path().endsWith("/tokens")) {
      return new Answer(
          200,
          "{\"access_token\":\"issued-%d\",\"expires_in\":%s}"
              .formatted(issued.incrementAndGet(), lifetime));
    }
    String token = call.header("Authorization");
    if (unknown.contains(token)) {
      return new Answer(401, token + " is unknown");
    }
    return timedOut.contains(token) ? new Answer(419, token + " is old") : new Answer(200, "{}");
  }

  private String tokenOfACheck(CatalogConnection connection) {
    assertThat(connection.check()).isEmpty();
    return server.calls.get(server.calls.size() - 1).header("Authorization");
  }

  private static String basic(String nameAndSecret) {
    return "Basic " + Base64.getEncoder().encodeToString(nameAndSecret.getBytes(UTF_8));
  }

  @Test
  void aTokenServesUntilTheServerSays419() {
    CatalogConnection connection = connect(catalog(REST, server.uri(), "credential", "id:s&cret"));

    assertThat(tokenOfACheck(connection)).isEqualTo("Bearer issued-1");
    assertThat(tokenOfACheck(connection)).isEqualTo("Bearer issued-1");
    timedOut.add("Bearer issued-1");
    assertThat(tokenOfACheck(connection)).isEqualTo("Bearer issued-2");
    assertThat(server.callsTo("/v1/oauth/tokens").get(1).form())
        .containsEntry("client_id", "id")
        .containsEntry("client_secret", "s&cret")
        .containsEntry("scope", "catalog");

    timedOut.addAll(Set.of("Bearer issued-2", "Bearer issued-3"));
    assertThat(connection.check().orElseThrow()).contains("HTTP 419", "Bearer *** is old");
  }

  @Test
  void aTokenIsReplacedBeforeItExpires() throws InterruptedException {
    lifetime = "\"1\"";
    CatalogConnection connection = connect(catalog(REST, server.uri(), "credential", "id:secret"));
    String first = tokenOfACheck(connection);

    Thread.sleep(950);

    assertThat(tokenOfACheck(connection)).isNotEqualTo(first);
  }

  @Test
  void aTokenWithoutACredentialIsExchangedWhileNoOneAsks() throws InterruptedException {
    CatalogSpec catalog =
        catalog(REST, server.uri(), "token", "given", "token-expires-in-ms", "1000");
    tokenOfACheck(connect(catalog));

    Instant deadline = Instant.now().plus(Duration.ofMinutes(1));
    while (server.callsTo("/tokens").isEmpty() && Instant.now().isBefore(deadline)) {
      Thread.sleep(50);
    }
    timedOut.add("Bearer given");

    assertThat(server.callsTo("/tokens").get(0).form())
        .containsEntry("grant_type", "urn:ietf:params:oauth:grant-type:token-exchange")
        .containsEntry("subject_token", "given");
    assertThat(tokenOfACheck(connect(catalog))).startsWith("Bearer issued-");
  }

  @Test
  void aTokenWithoutACredentialIsExchangedAfter419UnlessThatIsTurnedOff() {
    timedOut.add("Bearer given");

    assertThat(tokenOfACheck(connect(catalog(REST, server.uri(), "token", "given"))))
        .isEqualTo("Bearer issued-1");
    CatalogSpec fixed =
        catalog(REST, server.uri(), "token", "given", "token-refresh-enabled", "false");
    assertThat(connect(fixed).check().orElseThrow()).contains("HTTP 419");
  }

  @Test
  void theGivenTokenServesAgainOnceTheOneThatItWasExchangedForIsLost() {
    CatalogConnection connection = connect(catalog(REST, server.uri(), "token", "lasting"));
    timedOut.add("Bearer lasting");
    assertThat(tokenOfACheck(connection)).isEqualTo("Bearer issued-1");
    timedOut.clear();

    unknown.add("Bearer issued-1");
    assertThat(tokenOfACheck(connection)).isEqualTo("Bearer lasting");

    unknown.add("Bearer lasting");

    assertThat(connection.check().orElseThrow()).contains("HTTP 401", "Bearer *** is unknown");
  }

  @Test
  void aTokenMayLookLikeAJwtAndBeNone() {
    assertThat(tokenOfACheck(connect(catalog(REST, server.uri(), "token", "v1.a~b.c"))))
        .isEqualTo("Bearer v1.a~b.c");
  }

  @Test
  void aRestCatalogTakesAPassword() {
    CatalogSpec catalog =
        catalog(
            REST,
            server.uri(),
            "rest.auth.type",
            "basic",
            "rest.auth.basic.username",
            "etl",
            "rest.auth.basic.password",
            "made-up");

    assertThat(tokenOfACheck(connect(catalog))).isEqualTo(basic("etl:made-up"));
  }

  @Test
  void unityTakesTheOAuthOptionsOfItsConnector() {
    CatalogSpec catalog =
        catalog(
            UNITY,
            server.uri(),
            "auth.type",
            "oauth",
            "auth.oauth.uri",
            server.uri() + "/oidc/tokens",
            "auth.oauth.clientid",
            "etl",
            "auth.oauth.clientSecret",
            "made-up");

    assertThat(tokenOfACheck(connect(catalog))).isEqualTo("Bearer issued-1");
    Call request = server.callsTo("/oidc/tokens").get(0);
    assertThat(request.header("Authorization")).isEqualTo(basic("etl:made-up"));
    assertThat(request.form())
        .isEqualTo(Map.of("grant_type", "client_credentials", "scope", "all-apis"));
    assertThat(connect(catalog(UNITY, server.uri(), "auth.type", "oauth")).check().orElseThrow())
        .contains("Set spark.xtable.catalog.lake.auth.oauth.uri");
  }

  @Test
  void unityAsksATokenProviderOfTheJobs() {
    CatalogConnection connection =
        connect(
            catalog(
                UNITY,
                server.uri(),
                "auth.type",
                CountingProvider.class.getName(),
                "auth.stem",
                "own"));

    assertThat(tokenOfACheck(connection)).isEqualTo("Bearer own-1");
    assertThat(tokenOfACheck(connection)).matches("Bearer own-[2-9]");
    assertThat(connect(catalog(UNITY, server.uri(), "auth.type", "com.example.No")).check())
        .hasValueSatisfying(problem -> assertThat(problem).contains("com.example.No", "its jar"));
  }

  /** Has the methods of Unity's {@code TokenProvider}. */
  public static final class CountingProvider {
    private String stem = "";
    private int count;

    public void initialize(Map<String, String> options) {
      stem = options.get("stem");
    }

    public String accessToken() {
      return stem + "-" + ++count;
    }
  }
}
