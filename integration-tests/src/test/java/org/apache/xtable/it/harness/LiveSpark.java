package org.apache.xtable.it.harness;

import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.SocketTimeoutException;
import java.net.URI;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Semaphore;
import java.util.stream.Stream;
import org.assertj.core.api.Assertions;
import org.junit.jupiter.api.Test;
import org.opentest4j.AssertionFailedError;

/** A forked Spark that stays up, and runs the lambdas that a test sends to it. */
public final class LiveSpark implements AutoCloseable {
  /**
   * Runs in the forked JVM. What it captures and returns must be serializable: not {@code this}.
   */
  public interface Task<T> extends Serializable {
    T run(Sessions sessions) throws Exception;
  }

  private static final Map<SparkLine, LiveSpark> SHARED = new HashMap<>();

  private final SparkLine line;
  private final ForkedJvm jvm;
  private final List<Connection> connections;
  private final Set<Connection> busy = new HashSet<>();
  private final Semaphore free;

  private LiveSpark(SparkLine line, ForkedJvm jvm, List<Connection> connections) {
    this.line = line;
    this.jvm = jvm;
    this.connections = connections;
    this.free = new Semaphore(connections.size(), true);
  }

  /**
   * The line's one Spark with every format and the bundle, and with no listener. Tests share it, so
   * they do not close it and they restore the settings that they change.
   */
  public static synchronized LiveSpark shared(SparkLine line) {
    LiveSpark running = SHARED.get(line);
    if (running == null || !running.jvm.process().isAlive()) {
      SparkLaunch launch = tuned(SparkLaunch.on(line).withAllFormats().withBundle());
      // Iceberg cannot read the lists that Hudi writes by default, and only Hadoop's setting
      // counts.
      running = start(launch.conf("spark.hadoop.parquet.avro.write-old-list-structure", "false"));
      SHARED.put(line, running);
    }
    return running;
  }

  /** Trades throughput, which tiny tables do not need, for less work per query. */
  public static SparkLaunch tuned(SparkLaunch launch) {
    launch
        .conf("spark.sql.codegen.cache.maxEntries", "2000")
        .conf("spark.sql.ui.explainMode", "simple")
        .conf("spark.sql.maxPlanStringLength", "100")
        .conf("spark.broadcast.compress", "false")
        .conf("spark.locality.wait", "0")
        // VACUUM and orphan removal otherwise list a folder with 10,000 tasks.
        .conf("spark.sql.sources.parallelPartitionDiscovery.parallelism", "1");
    // The exhaustive run keeps the execution paths that users have.
    return Build.exhaustive()
        ? launch
        : launch
            .classpathLast(
                List.of(
                    Workspace.classFolder(ForklessFileSystem.class, ForklessFileSystem.Raw.class)))
            .conf("spark.hadoop.fs.file.impl", ForklessFileSystem.class.getName())
            .conf("spark.sql.adaptive.enabled", "false")
            // Hudi 0.14 cannot read without it.
            .conf("spark.sql.codegen.wholeStage", String.valueOf(!launch.line().isAtLeast("3.5")))
            .conf("spark.sql.codegen.factoryMode", "NO_CODEGEN");
  }

  public static LiveSpark start(SparkLaunch launch) {
    // Receiving a lambda links the test class that declares it.
    launch.classpathLast(
        Stream.of(Assertions.class, Test.class, AssertionFailedError.class)
            .map(type -> type.getProtectionDomain().getCodeSource().getLocation())
            .map(jar -> Path.of(URI.create(jar.toString())))
            .toList());
    try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      String port = String.valueOf(server.getLocalPort());
      ForkedJvm jvm = launch.submit(LiveSparkJob.class, port, Workspace.root().toString());
      server.setSoTimeout(500);
      return new LiveSpark(launch.line(), jvm, List.of(accept(server, jvm), accept(server, jvm)));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Connection accept(ServerSocket server, ForkedJvm jvm) throws IOException {
    while (true) {
      try {
        return new Connection(server.accept());
      } catch (SocketTimeoutException notYet) {
        if (!jvm.process().isAlive()) {
          throw jvm.failure("did not start");
        }
      }
    }
  }

  public SparkLine line() {
    return line;
  }

  /** For the log, and for signals. */
  public ForkedJvm jvm() {
    return jvm;
  }

  /** The session that the launch configured. */
  public Session session() {
    return new Session(this, Sessions::main);
  }

  /** A session with only this format's extension and catalog. */
  public Session session(Format format) {
    return new Session(this, sessions -> sessions.of(format));
  }

  /**
   * Throws {@link SparkFailure} if the task throws. Two threads can call at once; a lone caller's
   * tasks run on the job's main thread.
   */
  @SuppressWarnings("unchecked")
  public <T> T call(Task<T> task) {
    LiveSparkJob.Reply reply;
    free.acquireUninterruptibly();
    Connection connection = claim();
    try {
      reply = connection.exchange(task);
    } catch (IOException | ClassNotFoundException e) {
      jvm.close();
      throw jvm.failure("was lost: " + e);
    } finally {
      release(connection);
    }
    if (reply.stackTrace() != null) {
      throw new SparkFailure(reply.stackTrace());
    }
    return (T) reply.value();
  }

  private synchronized Connection claim() {
    return connections.stream().filter(busy::add).findFirst().orElseThrow();
  }

  private synchronized void release(Connection connection) {
    busy.remove(connection);
    free.release();
  }

  /** Lets the job return from {@code main} without {@code spark.stop()}; returns its output. */
  public String finish() {
    try {
      connections.get(0).send(null);
    } catch (IOException e) {
      throw jvm.failure("was lost: " + e);
    }
    return jvm.awaitSuccess();
  }

  /** Kills the JVM if it still runs. */
  @Override
  public void close() {
    jvm.close();
    try {
      for (Connection connection : connections) {
        connection.close();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public String toString() {
    return line.toString();
  }
}
