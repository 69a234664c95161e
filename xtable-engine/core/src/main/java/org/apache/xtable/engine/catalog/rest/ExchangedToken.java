package org.apache.xtable.engine.catalog.rest;

import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ScheduledExecutorService;
import org.apache.iceberg.rest.auth.AuthConfig;
import org.apache.iceberg.rest.auth.OAuth2Util;
import org.apache.iceberg.rest.auth.OAuth2Util.AuthSession;
import org.apache.xtable.engine.api.CatalogSpec;
import org.apache.xtable.engine.catalog.Timers;
import org.apache.xtable.engine.catalog.http.SignIn;
import org.apache.xtable.engine.catalog.http.TokenServer;

/**
 * A token that comes without a credential. Iceberg's own session exchanges it for a new one before
 * it expires, on a timer, since an expired token cannot be exchanged.
 */
final class ExchangedToken implements SignIn {
  private static final ScheduledExecutorService TIMER =
      Timers.named("xtable-catalog-token", Duration.ofMinutes(1));

  /** All clients share one, as a later client could not start from the token in the options. */
  private static final Map<CatalogSpec, AuthSession> STARTED = new ConcurrentHashMap<>();

  private final TokenServer server;
  private final AuthSession session;
  private final Map<String, String> given;
  private Map<String, String> sent = Map.of();
  private boolean usesGiven;

  private ExchangedToken(CatalogSpec catalog, String token) {
    this.server = new TokenServer(catalog);
    this.session = STARTED.computeIfAbsent(catalog, key -> start(key, token, server));
    this.given = OAuth2Util.authHeaders(token);
  }

  private static AuthSession start(CatalogSpec catalog, String token, TokenServer server) {
    return AuthSession.fromAccessToken(
        server,
        TIMER,
        token,
        AuthConfig.fromProperties(catalog.options()).expiresAtMillis(),
        new AuthSession(Map.of(), server.config()));
  }

  /** Empty if the catalog has no token, or turns its renewal off. */
  static Optional<SignIn> of(CatalogSpec catalog) {
    boolean isRenewed =
        catalog.option("token-refresh-enabled").map(Boolean::parseBoolean).orElse(true)
            && catalog.option("token-exchange-enabled").map(Boolean::parseBoolean).orElse(true);
    return catalog
        .option("token")
        .filter(token -> isRenewed)
        .map(token -> new ExchangedToken(catalog, token));
  }

  @Override
  public Map<String, String> headers() {
    sent = usesGiven ? given : session.headers();
    return sent;
  }

  /**
   * HTTP 419 asks for a renewal. The session gives up for good after one failed exchange, while the
   * token in the options may never expire, so that one is the last resort.
   */
  @Override
  public boolean renewAfter(int status) {

    if (status == 419) {
      session.refresh(server);
    }
    usesGiven = session.headers().equals(sent);
    return !(usesGiven && given.equals(sent));
  }
}
