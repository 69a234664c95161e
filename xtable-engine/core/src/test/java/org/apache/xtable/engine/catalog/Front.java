package org.apache.xtable.engine.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URLDecoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;

/** An HTTP server on loopback that answers as a test says, or passes a request on to a real one. */
final class Front implements AutoCloseable {
  private static final HttpClient CLIENT =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  /** A request as it arrived. */
  record Call(String method, URI target, Headers headers, String body, Instant time) {
    String header(String name) {
      return Objects.toString(headers.getFirst(name), "");
    }

    String path() {
      return target.getRawPath();
    }

    Map<String, String> form() {
      Map<String, String> fields = new HashMap<>();
      for (String field : body.split("&", -1)) {
        String[] parts = field.split("=", 2);
        fields.put(parts[0], parts.length == 1 ? "" : URLDecoder.decode(parts[1], UTF_8));
      }
      return fields;
    }

    /** Sends it to a URL, with the named headers of its own and with further ones. */
    Answer passTo(String url, List<String> kept, String... more) throws Exception {
      HttpRequest.Builder request =
          HttpRequest.newBuilder(URI.create(url))
              .method(method, HttpRequest.BodyPublishers.ofString(body))
              .header("Content-Type", header("Content-Type"));
      kept.forEach(name -> request.header(name, header(name)));
      HttpResponse<String> response =
          CLIENT.send(
              (more.length == 0 ? request : request.headers(more)).build(),
              HttpResponse.BodyHandlers.ofString());
      return new Answer(response.statusCode(), response.body());
    }
  }

  record Answer(int status, String body, Map<String, String> headers) {
    Answer(int status, String body) {
      this(status, body, Map.of());
    }
  }

  interface Handler {
    Answer answer(Call call) throws Exception;
  }

  final List<Call> calls = new CopyOnWriteArrayList<>();
  private final HttpServer server;

  Front(Handler handler) throws IOException {
    System.setProperty("sun.net.httpserver.nodelay", "true");
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext("/", exchange -> serve(exchange, handler));
    server.start();
  }

  private void serve(HttpExchange exchange, Handler handler) throws IOException {
    Call call =
        new Call(
            exchange.getRequestMethod(),
            exchange.getRequestURI(),
            exchange.getRequestHeaders(),
            new String(exchange.getRequestBody().readAllBytes(), UTF_8),
            Instant.now());
    calls.add(call);
    Answer answer;
    try {
      answer = handler.answer(call);
    } catch (Exception | AssertionError e) {
      answer = new Answer(418, e.toString());
    }
    answer.headers().forEach(exchange.getResponseHeaders()::set);
    byte[] body = answer.body().getBytes(UTF_8);
    exchange.sendResponseHeaders(answer.status(), body.length == 0 ? -1 : body.length);
    exchange.getResponseBody().write(body);
    exchange.close();
  }

  String uri() {
    return "http://127.0.0.1:" + server.getAddress().getPort();
  }

  List<Call> callsTo(String endOfPath) {
    return calls.stream().filter(call -> call.path().endsWith(endOfPath)).toList();
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
