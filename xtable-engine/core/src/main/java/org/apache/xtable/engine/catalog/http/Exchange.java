package org.apache.xtable.engine.catalog.http;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.ConnectException;
import java.net.NoRouteToHostException;
import java.net.UnknownHostException;
import java.net.http.HttpTimeoutException;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import javax.net.ssl.SSLException;
import org.apache.xtable.engine.api.CatalogSpec;
import org.apache.xtable.engine.catalog.CatalogException;
import org.apache.xtable.engine.catalog.Secrets;
import org.apache.xtable.engine.catalog.http.Transport.Reply;
import org.apache.xtable.engine.catalog.http.Transport.Request;

/** Sends a request with a catalog's own headers, and again while its failure may pass. */
public final class Exchange {
  private static final String HEADER_PREFIX = "header.";
  private static final int MAX_DOUBLINGS = 6;
  private static final double JITTER = 0.1;

  /** What sending again at once would not mend. */
  private static final List<Class<? extends IOException>> LASTING =
      List.of(
          InterruptedIOException.class,
          HttpTimeoutException.class,
          UnknownHostException.class,
          ConnectException.class,
          NoRouteToHostException.class,
          SSLException.class);

  private final CatalogSpec catalog;
  private final Transport transport;
  private final RetryPolicy policy;
  private final int maxRetries;
  private final Map<String, String> headers = new HashMap<>();

  public Exchange(CatalogSpec catalog, Transport transport, RetryPolicy policy) {
    this.catalog = catalog;
    this.transport = transport;
    this.policy = policy;
    this.maxRetries = RetryPolicy.maxRetries(catalog);
    catalog
        .options()
        .forEach(
            (key, value) -> {
              if (key.regionMatches(true, 0, HEADER_PREFIX, 0, HEADER_PREFIX.length())) {
                headers.put(key.substring(HEADER_PREFIX.length()), value);
              }
            });
  }

  /** An exchange with the JDK's client and the usual retries. */
  public static Exchange plain(CatalogSpec catalog) {
    return new Exchange(catalog, new JdkTransport(catalog), new RetryPolicy() {});
  }

  /** How requests are signed, if they are. */
  public Optional<String> signature() {
    return transport.signature();
  }

  /** Returns the last reply, whatever its status. */
  public CatalogResponse send(Request request) {
    Optional<String> token =
        Optional.ofNullable(request.headers().get("Authorization"))
            .map(header -> header.substring(header.indexOf(' ') + 1));
    try {
      Reply reply = untilSettled(request.with(headers).with(request.headers()));
      return new CatalogResponse(request, reply, text -> Secrets.hide(catalog, token, text));
    } catch (IOException e) {
      throw new CatalogException(
          "Cannot reach " + request.uri() + " (" + e + ").",
          "Check that the catalog is up, and its uri.");
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException(e);
    }
  }

  /** No pause outlasts the timeout, so the caller gets the server's error and not a timeout. */
  private Reply untilSettled(Request request) throws IOException, InterruptedException {
    Instant deadline = Instant.now().plus(catalog.timeout());
    for (int retries = 0; ; retries++) {
      Reply reply;
      try {
        reply = transport.send(request);
      } catch (IOException e) {
        if (retries == maxRetries
            || !policy.isRepeatable(request)
            || Instant.now().isAfter(deadline)
            || LASTING.stream().anyMatch(type -> type.isInstance(e))) {
          throw e;
        }
        continue;
      }
      if (retries == maxRetries || !policy.mayPass(request, reply)) {
        return reply;
      }
      Duration pause = askedPause(reply).orElse(backoff(retries));
      if (Instant.now().plus(pause).isAfter(deadline)) {
        return reply;
      }
      Thread.sleep(pause.toMillis());
    }
  }

  private static Optional<Duration> askedPause(Reply reply) {
    return reply
        .headers()
        .firstValue("Retry-After")
        .filter(text -> text.matches("\\d{1,12}"))
        .map(seconds -> Duration.ofSeconds(Long.parseLong(seconds)))
        .or(() -> reply.dateIn("Retry-After").map(date -> Duration.between(Instant.now(), date)))
        .filter(pause -> pause.compareTo(Duration.ZERO) > 0);
  }

  private Duration backoff(int retries) {
    long millis = policy.firstPause().toMillis() << Math.min(retries, MAX_DOUBLINGS);
    return Duration.ofMillis(
        millis + (long) (millis * ThreadLocalRandom.current().nextDouble(JITTER)));
  }
}
