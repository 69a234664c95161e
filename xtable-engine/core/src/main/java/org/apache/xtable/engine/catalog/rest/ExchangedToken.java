package org.apache.xtable.engine.catalog.rest;

import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ScheduledExecutorService;
import org.apache.iceberg.rest.auth.AuthConfig;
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
  private static final Map<CatalogSpec, ExchangedToken> STARTED = new ConcurrentHashMap<>();

  private final TokenServer server;
  private final AuthSession session;

  private ExchangedToken(CatalogSpec catalog, String token) {
    this.server = new TokenServer(catalog);
    this.session =
        AuthSession.fromAccessToken(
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
        .map(token -> STARTED.computeIfAbsent(catalog, key -> new ExchangedToken(key, token)));
  }

  @Override
  public Map<String, String> headers() {
    return session.headers();
  }

  /** HTTP 419 asks for a renewal, while 401 says that the token is worth nothing. */
  @Override
  public boolean renewAfter(int status) {
    Map<String, String> refused = session.headers();
    if (status == 419) {
      session.refresh(server);
    }
    return !session.headers().equals(refused);
  }
}
