package org.apache.xtable.engine.catalog.http;

import java.time.Duration;
import java.util.Set;
import org.apache.xtable.engine.api.CatalogSpec;
import org.apache.xtable.engine.catalog.CatalogException;
import org.apache.xtable.engine.catalog.http.Transport.Reply;
import org.apache.xtable.engine.catalog.http.Transport.Request;

/** Which requests are sent again. The defaults are the rules of Iceberg's own REST client. */
public interface RetryPolicy {
  /** Whether the request may be sent again though the server may have applied it. */
  default boolean isRepeatable(Request request) {
    return !request.method().equals("POST");
  }

  /** Whether a later try may get a better reply. */
  default boolean mayPass(Request request, Reply reply) {
    return reply.status() == 429
        || (reply.status() == 503 && reply.headers().firstValue("Retry-After").isPresent())
        || (isRepeatable(request) && Set.of(408, 500, 502, 503, 504).contains(reply.status()));
  }

  /** Each later pause is twice as long as the one before. */
  default Duration firstPause() {
    return Duration.ofSeconds(1);
  }

  /** How often a request is sent again at most. */
  static int maxRetries(CatalogSpec catalog) {
    String text = catalog.option("rest.client.max-retries").orElse("5");
    if (!text.matches("\\d{1,6}")) {
      throw new CatalogException(
          "The option rest.client.max-retries is " + text + ".", "Give a whole number.");
    }
    return Integer.parseInt(text);
  }
}
