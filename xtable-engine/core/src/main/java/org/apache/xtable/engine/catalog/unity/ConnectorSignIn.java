package org.apache.xtable.engine.catalog.unity;

import static org.apache.xtable.engine.catalog.CatalogException.requireOption;

import java.lang.reflect.Method;
import java.util.Map;
import java.util.TreeMap;
import org.apache.iceberg.rest.ErrorHandlers;
import org.apache.iceberg.rest.auth.OAuth2Util;
import org.apache.iceberg.rest.responses.OAuthTokenResponse;
import org.apache.xtable.engine.api.CatalogSpec;
import org.apache.xtable.engine.api.support.ContextLoader;
import org.apache.xtable.engine.catalog.CatalogException;
import org.apache.xtable.engine.catalog.http.IssuedTokens;
import org.apache.xtable.engine.catalog.http.SignIn;
import org.apache.xtable.engine.catalog.http.TokenServer;

/** Signs in as the {@code auth.*} options tell Unity's Spark connector to. */
final class ConnectorSignIn {
  private static final String PREFIX = "auth.";

  private ConnectorSignIn() {}

  static SignIn of(CatalogSpec catalog, ClassLoader job) {
    // In the connector too, the older option "token" wins over a type.
    String type =
        catalog.option("token").isPresent()
            ? "static"
            : catalog.option("auth.type").orElse("static");
    if (type.equalsIgnoreCase("static")) {
      return SignIn.of(catalog);
    }
    return type.equalsIgnoreCase("oauth") ? oauth(catalog) : provided(catalog, type, job);
  }

  private static SignIn oauth(CatalogSpec catalog) {
    String uri = requireOption(catalog, "auth.oauth.uri");
    Map<String, String> client =
        OAuth2Util.basicAuthHeaders(
            requireOption(catalog, "auth.oauth.clientId")
                + ":"
                + requireOption(catalog, "auth.oauth.clientSecret"));
    Map<String, String> form =
        Map.of(
            "grant_type",
            "client_credentials",
            "scope",
            catalog.option("auth.oauth.scope").orElse("all-apis"));
    TokenServer server = new TokenServer(catalog);
    return new IssuedTokens(
        () ->
            server.postForm(
                uri, form, OAuthTokenResponse.class, client, ErrorHandlers.oauthErrorHandler()));
  }

  /** Asks the job's own {@code TokenProvider} before each request, which renews its token. */
  private static SignIn provided(CatalogSpec catalog, String className, ClassLoader jobLoader) {
    Map<String, String> options = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    catalog
        .options()
        .forEach(
            (key, value) -> {
              if (key.regionMatches(true, 0, PREFIX, 0, PREFIX.length())) {
                options.put(key.substring(PREFIX.length()), value);
              }
            });
    ContextLoader job = new ContextLoader(jobLoader);
    try {
      Class<?> type = Class.forName(className, /* initialize= */ false, jobLoader);
      Method initialize = type.getMethod("initialize", Map.class);
      Method accessToken = type.getMethod("accessToken");
      Object provider = job.call(type.getConstructor()::newInstance);
      job.run(() -> initialize.invoke(provider, options));
      return () -> OAuth2Util.authHeaders((String) job.call(() -> accessToken.invoke(provider)));
    } catch (ClassNotFoundException | NoSuchMethodException | LinkageError e) {
      throw new CatalogException(
          "The option auth.type names no public TokenProvider of the job's (" + e + ").",
          "Add its jar to the job, or set auth.type to static or oauth.");
    }
  }
}
