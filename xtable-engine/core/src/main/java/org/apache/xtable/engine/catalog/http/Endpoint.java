package org.apache.xtable.engine.catalog.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpTimeoutException;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.xtable.engine.api.CatalogSpec;
import org.apache.xtable.engine.catalog.CatalogException;
import org.apache.xtable.engine.catalog.Secrets;
import org.apache.xtable.engine.spi.Json;
import org.jspecify.annotations.Nullable;

/**
 * Exchanges JSON with a catalog over HTTP, signed with a token or with OAuth2 client credentials.
 */
public final class Endpoint {
  /** Follows no redirect, which could take a token elsewhere. Its threads are daemons. */
  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  private static final String HEADER_PREFIX = "header.";
  private static final int MAX_TRIES = 4;
  private static final int FIRST_PAUSE_MILLIS = 200;

  private final CatalogSpec catalog;
  private final String uri;
  private final Optional<String> credential;
  private Optional<String> token;

  public Endpoint(CatalogSpec catalog) {
    this.catalog = catalog;
    this.uri =
        catalog
            .option("uri")
            .orElseThrow(() -> CatalogException.missingOption(catalog, "uri"))
            .replaceFirst("/+$", "");
    this.token = catalog.option("token", "auth.token");
    this.credential =
        catalog
            .option("client-secret")
            .map(secret -> catalog.option("client-id").orElse("") + ":" + secret)
            .or(() -> catalog.option("credential"));
  }

  /** Has no trailing slash. */
  public String uri() {
    return uri;
  }

  /** Makes any text one part of a path or a query. */
  public static String escape(String text) {
    return URLEncoder.encode(text, UTF_8).replace("+", "%20");
  }

  public CatalogResponse get(String url) {
    return send("GET", url, null);
  }

  /**
   * Reads a listing to its end. One whose parent does not exist has no pages.
   *
   * @param url ends where a page's token goes
   * @param tokenField the field of a page that holds the next one's token
   */
  public void forEachPage(String url, String tokenField, Consumer<JsonNode> action) {
    String page = "";
    do {
      CatalogResponse response = get(url + escape(page));
      if (response.status() == 404 && page.isEmpty()) {
        return;
      }
      JsonNode json = response.json();
      action.accept(json);
      String next = Objects.toString(json.path(tokenField).textValue(), "");
      if (!next.isEmpty() && next.equals(page)) {
        throw new CatalogException(
            "The server answers a request for the next page with the same one.",
            "Check the server's log.");
      }
      page = next;
    } while (!page.isEmpty());
  }

  public CatalogResponse send(String method, String url, @Nullable JsonNode body) {
    if (token.isEmpty()) {
      token = credential.map(this::fetchToken);
    }
    CatalogResponse response = sendSigned(method, url, body);
    if (response.status() == 401 && credential.isPresent()) {
      token = credential.map(this::fetchToken);
      response = sendSigned(method, url, body);
    }
    return response;
  }

  private CatalogResponse sendSigned(String method, String url, @Nullable JsonNode body) {
    HttpRequest.Builder request = request(url).header("Content-Type", "application/json");
    token.ifPresent(value -> request.setHeader("Authorization", "Bearer " + value));
    request.method(
        method, body == null ? BodyPublishers.noBody() : BodyPublishers.ofString(Json.write(body)));
    return exchange(request.build());
  }

  private String fetchToken(String idAndSecret) {
    int colon = idAndSecret.indexOf(':');
    StringJoiner form = new StringJoiner("&").add("grant_type=client_credentials");
    if (colon > 0) {
      form.add("client_id=" + escape(idAndSecret.substring(0, colon)));
    }
    form.add("client_secret=" + escape(idAndSecret.substring(colon + 1)));
    form.add("scope=" + escape(catalog.option("scope").orElse("catalog")));
    Stream.of("audience", "resource")
        .forEach(
            key -> catalog.option(key).ifPresent(value -> form.add(key + "=" + escape(value))));
    HttpRequest request =
        request(catalog.option("oauth2-server-uri").orElse(uri + "/v1/oauth/tokens"))
            .header("Content-Type", "application/x-www-form-urlencoded")
            .POST(BodyPublishers.ofString(form.toString()))
            .build();
    return exchange(request).json().required("access_token").asText();
  }

  private HttpRequest.Builder request(String url) {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create(url)).timeout(catalog.timeout().multipliedBy(2));
    for (Map.Entry<String, String> option : catalog.options().entrySet()) {
      if (option.getKey().regionMatches(true, 0, HEADER_PREFIX, 0, HEADER_PREFIX.length())) {
        request.setHeader(option.getKey().substring(HEADER_PREFIX.length()), option.getValue());
      }
    }
    return request;
  }

  private CatalogResponse exchange(HttpRequest request) {
    try {
      for (int tries = 1; ; tries++) {
        HttpResponse<String> response = transmit(request);
        boolean isBusy =
            response.statusCode() == 429
                || (response.statusCode() == 503 && request.method().equals("GET"));
        if (!isBusy || tries == MAX_TRIES) {
          return new CatalogResponse(response, text -> Secrets.hide(catalog, token, text));
        }
        Thread.sleep((long) FIRST_PAUSE_MILLIS << (tries - 1));
      }
    } catch (IOException e) {
      throw new CatalogException(
          "Cannot reach " + request.uri() + " (" + e + ").",
          "Check that the catalog is up, and its uri.");
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException(e);
    }
  }

  /**
   * Sends a DELETE again if the connection fails, since servers may close one after an error. The
   * JDK's {@code HttpClient} does that for a GET but not for a DELETE, which is as safe to repeat.
   */
  private static HttpResponse<String> transmit(HttpRequest request)
      throws IOException, InterruptedException {
    try {
      return HTTP.send(request, HttpResponse.BodyHandlers.ofString());
    } catch (IOException e) {
      if (e instanceof HttpTimeoutException || !request.method().equals("DELETE")) {
        throw e;
      }
      return HTTP.send(request, HttpResponse.BodyHandlers.ofString());
    }
  }
}
