package org.apache.xtable.it.stores;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URLDecoder;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Stream;

/** An HTTP server on a free port of 127.0.0.1. A handler that throws breaks the connection. */
final class LoopbackServer implements AutoCloseable {
  static final String HOST = "127.0.0.1";
  static final ObjectMapper JSON = new ObjectMapper();

  interface Handler {
    Response answer(Request request) throws IOException, InterruptedException;
  }

  /** A header or parameter that is absent reads as empty. */
  @SuppressWarnings("ArrayRecordComponent")
  record Request(String method, URI uri, Map<String, String> headers, byte[] body) {
    String header(String name) {
      return headers.getOrDefault(name, "");
    }

    String parameter(String name) {
      return Stream.ofNullable(uri.getRawQuery())
          .flatMap(query -> Stream.of(query.split("&", -1)))
          .filter(pair -> pair.startsWith(name + "="))
          .map(pair -> URLDecoder.decode(pair.substring(name.length() + 1), UTF_8))
          .findFirst()
          .orElse("");
    }
  }

  @SuppressWarnings("ArrayRecordComponent")
  record Response(int status, Map<String, String> headers, byte[] body) {
    static Response of(int status) {
      return new Response(status, Map.of(), new byte[0]);
    }

    static Response json(int status, Object value) throws IOException {
      return new Response(
          status, Map.of("Content-Type", "application/json"), JSON.writeValueAsBytes(value));
    }

    /** The part of a file that a request's range asks for. */
    static Response part(Request request, byte[] file) {
      if (request.header("Range").isEmpty()) {
        return new Response(200, Map.of(), file);
      }
      String[] ends = request.header("Range").substring("bytes=".length()).split("-", 2);
      int from = Integer.parseInt(ends[0]);
      int to =
          ends[1].isEmpty()
              ? file.length
              : (int) Math.min(file.length, Long.parseLong(ends[1]) + 1);
      return from >= file.length
          ? of(416)
          : new Response(206, Map.of(), Arrays.copyOfRange(file, from, to))
              .with("Content-Range", "bytes " + from + "-" + (to - 1) + "/" + file.length);
    }

    Response with(String header, String value) {
      Map<String, String> more = new HashMap<>(headers);
      more.put(header, value);
      return new Response(status, more, body);
    }
  }

  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final HttpServer server;

  LoopbackServer(Handler handler) throws IOException {
    this(handler, Optional.empty());
  }

  /** With a certificate, it speaks HTTPS. */
  LoopbackServer(Handler handler, Optional<LoopbackCertificate> certificate) throws IOException {
    // Each answer would otherwise wait 40 ms for an acknowledgement.
    System.setProperty("sun.net.httpserver.nodelay", "true");
    InetSocketAddress address = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
    if (certificate.isPresent()) {
      HttpsServer secured = HttpsServer.create(address, 0);
      secured.setHttpsConfigurator(new HttpsConfigurator(certificate.get().ofServer()));
      server = secured;
    } else {
      server = HttpServer.create(address, 0);
    }
    server.setExecutor(threads);
    server.createContext("/", exchange -> serve(exchange, handler));
    server.start();
  }

  /** The host and the port. */
  String address() {
    return HOST + ":" + server.getAddress().getPort();
  }

  private static void serve(HttpExchange exchange, Handler handler) throws IOException {
    Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    exchange.getRequestHeaders().forEach((name, values) -> headers.put(name, values.get(0)));
    String method = exchange.getRequestMethod();
    Response response;
    try (InputStream body = exchange.getRequestBody()) {
      response =
          handler.answer(
              new Request(method, exchange.getRequestURI(), headers, body.readAllBytes()));
    } catch (InterruptedException e) {
      throw new IOException("The server is stopping", e);
    } catch (RuntimeException bug) {
      System.err.println(
          "Could not answer " + method + " " + exchange.getRequestURI() + ": " + bug);
      response = Response.of(400);
    }
    response.headers().forEach(exchange.getResponseHeaders()::set);
    boolean isEmpty = method.equals("HEAD") || response.body().length == 0;
    try (exchange) {
      exchange.sendResponseHeaders(response.status(), isEmpty ? -1 : response.body().length);
      if (!isEmpty) {
        exchange.getResponseBody().write(response.body());
      }
    }
  }

  @Override
  public void close() {
    server.stop(0);
    threads.shutdownNow();
  }
}
