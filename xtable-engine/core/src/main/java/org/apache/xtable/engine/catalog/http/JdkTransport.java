package org.apache.xtable.engine.catalog.http;

import java.io.IOException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Map;
import org.apache.xtable.engine.api.CatalogSpec;
import org.apache.xtable.engine.catalog.CatalogException;

/** Sends requests as they are, with the JDK's client. */
public final class JdkTransport implements Transport {
  /** Its threads are daemons. */
  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  private final Duration timeout;

  public JdkTransport(CatalogSpec catalog) {
    this.timeout = catalog.timeout().multipliedBy(2);
  }

  @Override
  public Reply send(Request request) throws IOException, InterruptedException {
    HttpRequest.Builder builder =
        HttpRequest.newBuilder(request.uri())
            .timeout(timeout)
            .method(
                request.method(),
                request.body().isEmpty()
                    ? BodyPublishers.noBody()
                    : BodyPublishers.ofString(request.body()));
    for (Map.Entry<String, String> header : request.headers().entrySet()) {
      try {
        builder.setHeader(header.getKey(), header.getValue());
      } catch (IllegalArgumentException quotesTheValue) {
        throw new CatalogException(
            "The header " + header.getKey() + " cannot be sent.",
            "Check the catalog's token and headers for line breaks and reserved names.");
      }
    }
    HttpResponse<String> response =
        HTTP.send(builder.build(), HttpResponse.BodyHandlers.ofString());
    return Reply.of(response.statusCode(), response.headers(), response.body());
  }
}
