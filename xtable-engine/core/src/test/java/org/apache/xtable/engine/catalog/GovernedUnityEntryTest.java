package org.apache.xtable.engine.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.xtable.engine.api.CatalogSpec;
import org.apache.xtable.engine.api.Publication;
import org.apache.xtable.engine.api.PublicationResult;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.testing.Engines;
import org.apache.xtable.engine.testing.SourceTable;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The open-source server has no filters or masks, so a stub without the Delta API stands in. */
class GovernedUnityEntryTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          a row filter  | "row_filter":{"function_name":"f"}                      | []
          a column mask | "columns":[{"name":"id","mask":{"function_name":"f"}}] | []
          an owner      | "owner":"finance"                                       | []
          grants        | "owner":null | [{"principal":"all","privileges":["SELECT"]}]
          """)
  void isOnlyRead(String what, String fields, String grants, @TempDir Path folder)
      throws IOException {
    SourceTable.create(TableFormat.ICEBERG, folder).append("a", 1);
    String entry =
        "{\"table_type\":\"EXTERNAL\",\"data_source_format\":\"DELTA\",\"storage_location\":\"%s\",%s}"
            .formatted(folder.toUri(), fields);
    List<String> methods = new CopyOnWriteArrayList<>();
    HttpServer server =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext(
        "/",
        exchange -> {
          methods.add(exchange.getRequestMethod());
          String path = exchange.getRequestURI().getPath();
          String answer =
              path.contains("/permissions/") ? "{\"privilege_assignments\":" + grants + "}" : entry;
          exchange.sendResponseHeaders(path.contains("/delta/") ? 404 : 200, 0);
          exchange.getResponseBody().write(answer.getBytes(UTF_8));
          exchange.close();
        });
    server.start();
    try {
      CatalogSpec catalog =
          new CatalogSpec(
              "uc",
              CatalogSpec.Type.UNITY,
              Map.of("uri", "http://127.0.0.1:" + server.getAddress().getPort()),
              Duration.ofMinutes(1));
      Publication name = Publication.of(TableFormat.DELTA, catalog, List.of("sales"), "orders");

      assertThat(
              CatalogContract.publish(
                  Engines.open(Engines.spec(folder, TableFormat.DELTA).publications(List.of(name))),
                  PublicationResult.Status.FAILED))
          .contains(what, "keeps its old columns");
      assertThat(methods).containsOnly("GET");
    } finally {
      server.stop(0);
    }
  }
}
