package org.apache.xtable.engine.catalog;

import static org.apache.xtable.engine.api.CatalogSpec.Type.REST;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.time.Duration;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.apache.xtable.engine.api.CatalogSpec;
import org.apache.xtable.engine.catalog.Front.Answer;
import org.apache.xtable.engine.catalog.http.Endpoint;
import org.apache.xtable.engine.catalog.http.Exchange;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Which requests are sent again, and when. */
@EnabledIfSystemProperty(named = "xtable.exhaustive", matches = "true")
final class ITRestRetries {
  @AutoClose private Front server;

  /** The server gives these answers, and then succeeds. Returns the status that the client sees. */
  private int send(String method, List<Answer> answers, String... options) throws IOException {
    Iterator<Answer> next = answers.iterator();
    server = new Front(call -> next.hasNext() ? next.next() : new Answer(200, "{}"));
    CatalogSpec catalog = Clients.catalog(REST, server.uri(), options);
    return new Endpoint(catalog, Exchange.plain(catalog), Map::of)
        .send(method, server.uri(), null)
        .status();
  }

  private static Answer busy(int status, String retryAfter) {
    return new Answer(status, "", Map.of("Retry-After", retryAfter));
  }

  private Duration pauseBefore(int call) {
    return Duration.between(server.calls.get(call - 1).time(), server.calls.get(call).time());
  }

  @Test
  void aReadIsSentAgainAfterPausesThatDouble() throws IOException {
    List<Answer> failures = List.of(new Answer(502, ""), new Answer(500, ""), new Answer(504, ""));

    assertThat(send("GET", failures, "rest.client.max-retries", "2")).isEqualTo(504);
    assertThat(pauseBefore(1)).isGreaterThanOrEqualTo(Duration.ofSeconds(1));
    assertThat(pauseBefore(2)).isGreaterThanOrEqualTo(Duration.ofSeconds(2));
  }

  @ParameterizedTest
  @CsvSource({"POST, 500", "POST, 502", "POST, 503", "POST, 504", "GET, 400", "GET, 501"})
  void whatMayHaveBeenAppliedOrCannotPassIsSentOnce(String method, int status) throws IOException {
    assertThat(send(method, List.of(new Answer(status, "")))).isEqualTo(status);
    assertThat(server.calls).hasSize(1);
  }

  @Test
  void aCommitWaitsAsLongAsTheServerAsks() throws IOException {
    assertThat(send("POST", List.of(busy(503, "2")))).isEqualTo(200);
    assertThat(pauseBefore(1)).isGreaterThanOrEqualTo(Duration.ofSeconds(2));
  }

  @Test
  void aThrottledCommitIsSentAgain() throws IOException {
    assertThat(send("POST", List.of(busy(429, "soon")))).isEqualTo(200);
  }

  @Test
  void aPauseBeyondTheTimeoutIsNotBegun() throws IOException {
    String inAnHour =
        DateTimeFormatter.RFC_1123_DATE_TIME.format(ZonedDateTime.now(ZoneOffset.UTC).plusHours(1));

    assertThat(send("GET", List.of(busy(429, inAnHour)))).isEqualTo(429);
    assertThat(server.calls).hasSize(1);
  }
}
