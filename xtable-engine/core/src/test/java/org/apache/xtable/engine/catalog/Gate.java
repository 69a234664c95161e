package org.apache.xtable.engine.catalog;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** A relay on loopback in front of a server, which a test can shut or hold up. */
final class Gate implements AutoCloseable {
  private final URI server;
  private final ServerSocket listener;
  private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
  private final CompletableFuture<Boolean> holding = new CompletableFuture<>();
  private final CompletableFuture<Boolean> released = new CompletableFuture<>();
  private volatile boolean shut;
  private volatile UnaryOperator<String> rewriting = UnaryOperator.identity();
  private volatile @Nullable String heldText;

  Gate(URI server) throws IOException {
    this.server = server;
    this.listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    inBackground(
        () -> {
          while (!listener.isClosed()) {
            accept(listener.accept());
          }
        });
  }

  URI uri() {
    return URI.create(server.getScheme() + "://127.0.0.1:" + listener.getLocalPort());
  }

  /** While it is shut, every request has its connection closed. */
  void setShut(boolean value) {
    shut = value;
  }

  /** Holds back the requests that contain the text. The future completes at the first. */
  CompletableFuture<Boolean> hold(String text) {
    heldText = text;
    return holding;
  }

  void rewriteRequests(String text, String replacement) {
    rewriting = request -> request.replace(text, replacement);
  }

  void alsoRewriteRequests(String text, String replacement) {
    UnaryOperator<String> earlier = rewriting;
    rewriting = request -> earlier.apply(request).replace(text, replacement);
  }

  /** How many connections have been made to it. */
  int connections() {
    return sockets.size() / 2;
  }

  void cutConnections() throws IOException {
    for (Socket socket : sockets) {
      socket.close();
    }
  }

  void release() {
    released.complete(true);
  }

  private void accept(Socket client) throws IOException {
    Socket upstream = new Socket(server.getHost(), server.getPort());
    sockets.addAll(List.of(client, upstream));
    inBackground(() -> relay(client, upstream, true));
    inBackground(() -> relay(upstream, client, false));
  }

  private void relay(Socket from, Socket to, boolean isRequest) throws IOException {
    try (from;
        to) {
      to.setTcpNoDelay(true);
      byte[] buffer = new byte[1 << 16];
      for (int count = from.getInputStream().read(buffer);
          count > 0 && !shut;
          count = from.getInputStream().read(buffer)) {
        String text = heldText;
        String chunk = new String(buffer, 0, count, ISO_8859_1);
        if (isRequest && text != null && chunk.contains(text)) {
          holding.complete(true);
          released.join();
        }
        to.getOutputStream()
            .write((isRequest ? rewriting.apply(chunk) : chunk).getBytes(ISO_8859_1));
      }
    }
  }

  private interface Traffic {
    void run() throws IOException;
  }

  private static void inBackground(Traffic traffic) {
    Thread thread =
        new Thread(
            () -> {
              try {
                traffic.run();
              } catch (IOException closed) {
                // A socket was closed, which is how every relay ends.
              }
            });
    thread.setDaemon(true);
    thread.start();
  }

  @Override
  public void close() throws IOException {
    listener.close();
    cutConnections();
    release();
  }
}
