package org.apache.xtable.engine.catalog.http;

import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.rest.auth.OAuth2Util;
import org.apache.xtable.engine.api.CatalogSpec;

/** How a client tells a catalog who it is. */
public interface SignIn {
  /** The headers for the next request. */
  Map<String, String> headers();

  /** What it signs in with, as the end of a sentence. */
  default String describe() {
    return headers().isEmpty() ? "with no token" : "with a token or password";
  }

  /** Takes the status with which the headers were refused. It is true if others may serve. */
  default boolean renewAfter(int status) {
    return false;
  }

  /** With the catalog's client credentials if it has any, and otherwise with its token, if any. */
  static SignIn of(CatalogSpec catalog) {
    return IssuedTokens.forClientCredentials(catalog)
        .orElseGet(() -> () -> OAuth2Util.authHeaders(tokenOf(catalog).orElse(null)));
  }

  static Optional<String> tokenOf(CatalogSpec catalog) {
    return catalog.option("token", "auth.token");
  }
}
