package org.apache.xtable.engine.catalog.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import java.net.URI;
import java.net.URLEncoder;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import org.apache.xtable.engine.api.CatalogSpec;
import org.apache.xtable.engine.catalog.CatalogException;
import org.apache.xtable.engine.catalog.http.Transport.Request;
import org.apache.xtable.engine.spi.Json;
import org.jspecify.annotations.Nullable;

/** Exchanges JSON with a catalog that it is signed in to. */
public final class Endpoint {
  private final String uri;
  private final Exchange exchange;
  private final SignIn signIn;

  public Endpoint(CatalogSpec catalog, Exchange exchange, SignIn signIn) {
    this.uri = uriOf(catalog);
    this.exchange = exchange;
    this.signIn = signIn;
  }

  public static String uriOf(CatalogSpec catalog) {
    return CatalogException.requireOption(catalog, "uri").replaceFirst("/+$", "");
  }

  /** Has no trailing slash. */
  public String uri() {
    return uri;
  }

  /** Requires that a GET succeeds, and says how it signed in. */
  public String check(String url) {
    get(url).requireSuccess();
    return exchange.signature().orElseGet(signIn::describe);
  }

  /** Makes any text one part of a path or a query. */
  public static String escape(String text) {
    return URLEncoder.encode(text, UTF_8).replace("+", "%20");
  }

  public CatalogResponse get(String url) {
    return get(url, Map.of());
  }

  public CatalogResponse get(String url, Map<String, String> headers) {
    return send(request("GET", url, null).with(headers));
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
        throw CatalogException.repeatedPage();
      }
      page = next;
    } while (!page.isEmpty());
  }

  public CatalogResponse send(String method, String url, @Nullable JsonNode body) {
    return send(request(method, url, body));
  }

  private CatalogResponse send(Request request) {
    CatalogResponse response = exchange.send(request.with(signIn.headers()));
    int status = response.status();
    return (status == 401 || status == 419) && signIn.renewAfter(status)
        ? exchange.send(request.with(signIn.headers()))
        : response;
  }

  private static Request request(String method, String url, @Nullable JsonNode body) {
    return Request.of(
        method, URI.create(url), "application/json", body == null ? "" : Json.write(body));
  }
}
