package org.apache.xtable.engine.catalog.http;

import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.iceberg.rest.auth.AuthConfig;
import org.apache.iceberg.rest.auth.OAuth2Util;
import org.apache.iceberg.rest.responses.OAuthTokenResponse;
import org.apache.xtable.engine.api.CatalogSpec;
import org.jspecify.annotations.Nullable;

/** Gets a new token shortly before the last one expires, and when a server refuses it. */
public final class IssuedTokens implements SignIn {
  private static final Duration LONGEST_LEAD = Duration.ofMinutes(5);

  private final Supplier<OAuthTokenResponse> issuer;
  private @Nullable String token;
  private Instant renewal = Instant.MAX;

  public IssuedTokens(Supplier<OAuthTokenResponse> issuer) {
    this.issuer = issuer;
  }

  /** Empty if the catalog has no client credentials. A token that it has serves first. */
  public static Optional<SignIn> forClientCredentials(CatalogSpec catalog) {
    return catalog
        .option("client-secret")
        .map(secret -> catalog.option("client-id").map(id -> id + ":").orElse("") + secret)
        .or(() -> catalog.option("credential"))
        .map(
            credential -> {
              TokenServer server = new TokenServer(catalog);
              AuthConfig config = server.config();
              IssuedTokens tokens =
                  new IssuedTokens(
                      () ->
                          OAuth2Util.fetchToken(
                              server,
                              Map.of(),
                              credential,
                              config.scope(),
                              config.oauth2ServerUri(),
                              config.optionalOAuthParams()));
              tokens.token = SignIn.tokenOf(catalog).orElse(null);
              return tokens;
            });
  }

  @Override
  public Map<String, String> headers() {
    Instant now = Instant.now();
    if (token == null || now.isAfter(renewal)) {
      OAuthTokenResponse issued = issuer.get();
      token = issued.token();
      renewal = lifetime(issued, now).map(time -> now.plus(lessLead(time))).orElse(Instant.MAX);
    }
    return OAuth2Util.authHeaders(token);
  }

  /** A token that is a JWT tells its own expiry. */
  private static Optional<Duration> lifetime(OAuthTokenResponse issued, Instant start) {
    return Optional.ofNullable(issued.expiresInSeconds())
        .map(Duration::ofSeconds)
        .or(() -> claimedExpiry(issued.token()).map(end -> Duration.between(start, end)));
  }

  private static Optional<Instant> claimedExpiry(String token) {
    try {
      return Optional.ofNullable(AuthConfig.builder().token(token).build().expiresAtMillis())
          .map(Instant::ofEpochMilli);
    } catch (IllegalArgumentException noJwt) {
      return Optional.empty();
    }
  }

  private static Duration lessLead(Duration lifetime) {
    Duration tenth = lifetime.dividedBy(10);
    return lifetime.minus(tenth.compareTo(LONGEST_LEAD) < 0 ? tenth : LONGEST_LEAD);
  }

  @Override
  public String describe() {
    return "with OAuth2, whose tokens it renews";
  }

  @Override
  public boolean renewAfter(int status) {
    token = null;
    return true;
  }
}
