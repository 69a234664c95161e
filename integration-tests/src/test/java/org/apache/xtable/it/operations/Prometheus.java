package org.apache.xtable.it.operations;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.xtable.it.harness.Build;
import org.apache.xtable.it.harness.ForkedJvm;
import org.apache.xtable.it.harness.Workspace;

/** A real Prometheus on loopback, with the configuration and rules in {@code monitoring/}. */
final class Prometheus implements AutoCloseable {
  private static final Path SHIPPED = Build.root().resolve("monitoring");

  private final String address;
  private final ForkedJvm process;

  /** Scrapes a driver's metrics. */
  Prometheus(String driver) throws IOException {
    this(
        Files.readString(SHIPPED.resolve("prometheus.yml"))
            .replace("127.0.0.1:4040", driver)
            .replace("15s", "1s"),
        "alerts.yml");
  }

  Prometheus(String configuration, String rules) throws IOException {
    String program = Programs.require("prometheus");
    Path folder = Workspace.newFolder("prometheus");
    Files.copy(SHIPPED.resolve(rules), folder.resolve(rules));
    Files.writeString(folder.resolve("prometheus.yml"), configuration);
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      address = "127.0.0.1:" + free.getLocalPort();
    }
    process =
        ForkedJvm.start(
            List.of(
                program,
                "--config.file=prometheus.yml",
                "--storage.tsdb.path=data",
                "--web.listen-address=" + address),
            Map.of(),
            folder);
  }

  /**
   * Waits until a query gives series, which a slow scrape may put off, and returns their labels.
   */
  List<JsonNode> awaitSeries(String query) {
    List<JsonNode> series = new ArrayList<>();
    Instant deadline = Instant.now().plusSeconds(90);
    process.await(
        "a result of " + query,
        () ->
            series.addAll(
                    ask("query?query=" + URLEncoder.encode(query, UTF_8)).findValues("metric"))
                || Instant.now().isAfter(deadline));
    assertThat(series).as(query).isNotEmpty();
    return series;
  }

  List<String> ruleQueries() {
    return ask("rules").findValuesAsText("query");
  }

  private JsonNode ask(String request) {
    try {
      return new ObjectMapper()
          .readTree(Web.get("http://" + address + "/api/v1/" + request).orElse("{}"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() {
    process.close();
  }
}
