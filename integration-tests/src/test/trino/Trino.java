import static java.util.stream.Collectors.joining;

import io.trino.Session;
import io.trino.spi.Plugin;
import io.trino.testing.DistributedQueryRunner;
import io.trino.testing.MaterializedRow;
import io.trino.testing.QueryRunner;
import io.trino.testing.TestingSession;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.apache.xtable.it.exactness.engines.Protocol;
import org.apache.xtable.it.exactness.engines.SqlDialect;

/**
 * An in-process Trino on loopback, with one catalog. Its arguments are a mode and two files: {@code
 * read} speaks the readers' protocol, and {@code run} writes a line for each line of statements.
 */
final class Trino {
  private static final SqlDialect SQL = new SqlDialect("\"", "TIMESTAMP '? UTC'", "REAL");

  private final QueryRunner runner;

  Trino(Plugin plugin, String connector, Map<String, String> properties) throws Exception {
    // Trino's threads would keep a failed run alive.
    Thread.currentThread()
        .setUncaughtExceptionHandler(
            (thread, failure) -> {
              failure.printStackTrace();
              System.exit(1);
            });
    Session session =
        TestingSession.testSessionBuilder().setCatalog(connector).setSchema("mirrors").build();
    runner = DistributedQueryRunner.builder(session).setWorkerCount(0).build();
    runner.installPlugin(plugin);
    runner.createCatalog(connector, connector, properties);
    runner.execute("CREATE SCHEMA IF NOT EXISTS mirrors");
  }

  /** Serves the arguments, and ends the JVM. */
  void serve(String[] arguments, Function<Protocol.Copy, String> registration) throws Exception {
    if (arguments[0].equals("read")) {
      Set<String> registered = new HashSet<>();
      Protocol.serve(
          arguments[1],
          arguments[2],
          (table, question) -> {
            if (!registered.contains(table.name())) {
              runner.execute(registration.apply(table));
              registered.add(table.name());
            }
            return rows(SQL.select(table.name(), question)).stream()
                .map(row -> Protocol.plain(row, Trino::toJdk))
                .toList();
          });
      Runtime.getRuntime().halt(0);
    }
    run(arguments[1], arguments[2]);
  }

  /** Answers a file of statements, and ends the JVM. */
  void run(String statements, String output) throws IOException {
    Files.write(
        Path.of(output), Files.readAllLines(Path.of(statements)).stream().map(this::line).toList());
    Runtime.getRuntime().halt(0);
  }

  private List<MaterializedRow> rows(String statement) {
    return runner.execute(statement).getMaterializedRows();
  }

  private static Object toJdk(Object value) {
    return value instanceof MaterializedRow row ? row.getFields() : value;
  }

  private String line(String statement) {
    try {
      return rows(statement).stream()
          .map(row -> row.getFields().stream().map(String::valueOf).collect(joining("|")))
          .sorted()
          .toList()
          .toString();
    } catch (RuntimeException failure) {
      failure.printStackTrace();
      return failure.toString().lines().findFirst().orElseThrow();
    }
  }
}
