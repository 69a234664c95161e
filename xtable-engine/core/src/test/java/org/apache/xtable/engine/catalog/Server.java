package org.apache.xtable.engine.catalog;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A server that one of the scripts runs, until the tests end. */
final class Server {
  private static final Map<List<String>, Server> STARTED = new HashMap<>();
  private static final Pattern LISTENING = Pattern.compile("Listening at (\\S+)\\R");

  private final Process process;
  private final Path folder;
  private final Path log;

  private Server(String script, String kind, String... arguments) {
    try {
      folder = Files.createTempDirectory(Path.of("target").toAbsolutePath(), kind);
      log = folder.resolve("server.log");
      List<String> command =
          new ArrayList<>(List.of("../../scripts/" + script, kind, folder.toString()));
      command.addAll(List.of(arguments));
      process =
          new ProcessBuilder(command)
              .redirectErrorStream(true)
              .redirectOutput(log.toFile())
              .start();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static URI uriOf(String kind) {
    return started(kind).uri();
  }

  static Server started(String kind, String... arguments) {
    return shared("catalog-server", kind, arguments);
  }

  static Server kdc(String... principals) {
    return shared("store-server", "kdc", principals);
  }

  private static synchronized Server shared(String script, String kind, String... arguments) {
    Server server =
        STARTED.computeIfAbsent(
            List.of(kind, String.join(" ", arguments)), key -> new Server(script, kind, arguments));
    server.awaitAddress();
    return server;
  }

  URI uri() {
    return URI.create(awaitAddress());
  }

  Path folder() {
    return folder;
  }

  private String awaitAddress() {
    Instant deadline = Instant.now().plus(Duration.ofMinutes(10));
    try {
      while (process.isAlive() && Instant.now().isBefore(deadline)) {
        Matcher line = LISTENING.matcher(Files.readString(log));
        if (line.find()) {
          return line.group(1);
        }
        LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(100));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    throw new AssertionError("The server did not start. See " + log);
  }
}
