package org.apache.xtable.engine.catalog.http;

import com.fasterxml.jackson.databind.JsonNode;
import java.net.URI;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import org.apache.iceberg.rest.BaseHTTPClient;
import org.apache.iceberg.rest.HTTPHeaders;
import org.apache.iceberg.rest.HTTPRequest;
import org.apache.iceberg.rest.ImmutableHTTPRequest;
import org.apache.iceberg.rest.RESTClient;
import org.apache.iceberg.rest.RESTResponse;
import org.apache.iceberg.rest.auth.AuthConfig;
import org.apache.iceberg.rest.auth.AuthSession;
import org.apache.iceberg.rest.auth.OAuth2Properties;
import org.apache.iceberg.rest.auth.OAuth2Util;
import org.apache.iceberg.rest.responses.ErrorResponse;
import org.apache.iceberg.rest.responses.OAuthTokenResponse;
import org.apache.xtable.engine.api.CatalogSpec;
import org.apache.xtable.engine.catalog.CatalogException;
import org.apache.xtable.engine.catalog.http.Transport.Request;

/**
 * Carries the requests of Iceberg's OAuth2 code to a token server. Iceberg's own HTTP client would
 * follow redirects, log secrets at debug level, and add 2 MB to each bundle.
 */
public final class TokenServer extends BaseHTTPClient {
  private final CatalogSpec catalog;
  private final Exchange exchange;

  public TokenServer(CatalogSpec catalog) {
    this.catalog = catalog;
    this.exchange = Exchange.plain(catalog);
  }

  /** The catalog's OAuth2 options, as Iceberg reads them, without a token or a credential. */
  public AuthConfig config() {
    return AuthConfig.builder()
        .scope(catalog.option("scope").orElse(OAuth2Properties.CATALOG_SCOPE))
        .oauth2ServerUri(catalog.option("oauth2-server-uri").orElse("v1/oauth/tokens"))
        .optionalOAuthParams(OAuth2Util.buildOptionalParam(catalog.options()))
        .build();
  }

  @Override
  protected HTTPRequest buildRequest(
      HTTPRequest.HTTPMethod method,
      String path,
      Map<String, String> query,
      Map<String, String> headers,
      Object form) {
    return ImmutableHTTPRequest.builder()
        .baseUri(URI.create(Endpoint.uriOf(catalog) + "/"))
        .method(method)
        .path(path)
        .headers(HTTPHeaders.of(headers))
        .body(form)
        .build();
  }

  @Override
  protected <T extends RESTResponse> T execute(
      HTTPRequest request,
      Class<T> type,
      Consumer<ErrorResponse> errorHandler,
      Consumer<Map<String, String>> responseHeaders) {
    Request form =
        Request.of(
            request.method().name(),
            request.baseUri().resolve(request.path()),
            "application/x-www-form-urlencoded",
            Objects.requireNonNull(request.encodedBody()));
    for (HTTPHeaders.HTTPHeader header : request.headers().entries()) {
      form = form.with(Map.of(header.name(), header.value()));
    }
    return type.cast(tokenIn(exchange.send(form).json()));
  }

  /** Iceberg's parser refuses what some servers send, such as a lifetime in quotes. */
  private static OAuthTokenResponse tokenIn(JsonNode answer) {
    if (answer.path("access_token").asText("").isEmpty()) {
      throw new CatalogException(
          "The token server's answer has no access_token.", "Check its address.");
    }
    OAuthTokenResponse.Builder token =
        OAuthTokenResponse.builder()
            .withToken(answer.get("access_token").asText())
            .withTokenType("bearer")
            .withIssuedTokenType(
                answer.path("issued_token_type").asText(OAuth2Properties.ACCESS_TOKEN_TYPE));
    int seconds = answer.path("expires_in").asInt(-1);
    return (seconds < 0 ? token : token.setExpirationInSeconds(seconds)).build();
  }

  /** Iceberg's OAuth2 code gives each request its headers itself. */
  @Override
  public RESTClient withAuthSession(AuthSession session) {
    return this;
  }

  @Override
  public void close() {}
}
