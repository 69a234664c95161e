package org.apache.xtable.engine.catalog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.xtable.engine.api.CatalogSpec;
import org.apache.xtable.engine.catalog.http.Endpoint;
import org.apache.xtable.engine.catalog.http.Exchange;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** A catalog closes the connection without a response, as some do after an error. */
class ClosedConnectionTest {
  private final List<String> requests = new CopyOnWriteArrayList<>();
  private HttpServer server;

  @AfterEach
  void stopServer() {
    server.stop(0);
  }

  @Test
  void aDeleteIsSentAgain() throws IOException {
    Endpoint endpoint = catalogThatHangsUp(1);

    assertThat(endpoint.send("DELETE", endpoint.uri() + "/tables/orders", null).status())
        .isEqualTo(204);
    assertThat(requests).containsExactly("DELETE /tables/orders", "DELETE /tables/orders");
  }

  @Test
  void aDeleteIsSentAgainOnlyFiveTimes() throws IOException {
    Endpoint endpoint = catalogThatHangsUp(6);

    assertThatThrownBy(() -> endpoint.send("DELETE", endpoint.uri() + "/tables/orders", null))
        .isInstanceOf(CatalogException.class)
        .hasMessageStartingWith("Cannot reach");
    assertThat(requests).hasSize(6);
  }

  @Test
  void aPostIsNotSentAgainSinceItMayHaveBeenApplied() throws IOException {
    Endpoint endpoint = catalogThatHangsUp(1);

    assertThatThrownBy(() -> endpoint.send("POST", endpoint.uri() + "/tables", null))
        .isInstanceOf(CatalogException.class)
        .hasMessageStartingWith("Cannot reach");
    assertThat(requests).containsExactly("POST /tables");
  }

  private Endpoint catalogThatHangsUp(int times) throws IOException {
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext(
        "/",
        exchange -> {
          requests.add(exchange.getRequestMethod() + " " + exchange.getRequestURI());
          if (requests.size() > times) {
            exchange.sendResponseHeaders(204, -1);
          }
          exchange.close();
        });
    server.start();
    CatalogSpec catalog =
        Clients.catalog(CatalogSpec.Type.REST, "http://127.0.0.1:" + server.getAddress().getPort());
    return new Endpoint(catalog, Exchange.plain(catalog), Map::of);
  }
}
