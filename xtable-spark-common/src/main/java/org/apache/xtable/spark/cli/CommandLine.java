package org.apache.xtable.spark.cli;

import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.xtable.engine.api.SyncStatus;
import org.apache.xtable.spark.command.Command;
import org.apache.xtable.spark.command.ParallelPass;
import org.apache.xtable.spark.result.Column;
import org.apache.xtable.spark.result.ResultRow;
import org.apache.xtable.spark.settings.Declaration;
import org.apache.xtable.spark.settings.InvalidSettingException;
import org.apache.xtable.spark.settings.Parsers;
import org.apache.xtable.spark.sync.JobSession;
import org.apache.xtable.spark.sync.Mirrors;
import org.apache.xtable.spark.sync.SyncLog;

/** Runs one invocation of {@code XTableSparkSync}. */
public final class CommandLine {
  public static final int SUCCESS = 0;
  public static final int FAILED = 1;
  public static final int BAD_USAGE = 2;
  public static final int HELD = 3;
  public static final int LATE = 4;

  private static final int DEFAULT_INTERVAL_SECONDS = 5;

  private final JobSession job;
  private final Mirrors mirrors;
  private final PrintStream out;
  private final PrintStream err;

  /**
   * Takes a job whose Hadoop configuration may be changed, as {@code --hadoopConfig} adds to it.
   */
  public CommandLine(JobSession job, Mirrors mirrors, PrintStream out, PrintStream err) {
    this.job = job;
    this.mirrors = mirrors;
    this.out = out;
    this.err = err;
  }

  /** Returns the exit code. In continuous mode, ends only when it is interrupted. */
  public int run(String... words) throws InterruptedException {
    try {
      Arguments arguments = new Arguments(words);
      if (arguments.has(Flag.HELP)) {
        printHelp();
        return SUCCESS;
      }
      job.settings().problems().forEach(problem -> err.println(SyncLog.oneLine(problem)));
      arguments.text(Flag.HADOOP_CONFIG).ifPresent(this::addHadoopSettings);
      return run(arguments);
    } catch (IllegalArgumentException e) {
      err.println(SyncLog.oneLine(e.getMessage() + " See --help."));
      return BAD_USAGE;
    } catch (IllegalStateException e) {
      err.println(SyncLog.oneLine(String.valueOf(e.getMessage())));
      return FAILED;
    }
  }

  private void printHelp() {
    out.println(
        "Usage: spark-submit --class org.apache.xtable.spark.XTableSparkSync BUNDLE.jar FLAG...");
    out.println();
    Arrays.stream(Flag.values()).map(Flag::helpLine).forEach(out::println);
    out.println();
    out.println(
        "Exit codes: 0 success, 1 a target failed, 2 wrong flags or files, 3 a target is held, 4 one is late");
  }

  private int run(Arguments arguments) throws InterruptedException {
    Command command = arguments.command();
    int pause =
        arguments
            .value(Flag.CONTINUOUS_INTERVAL, Parsers::positive)
            .orElse(DEFAULT_INTERVAL_SECONDS);
    int parallelism =
        arguments
            .value(Flag.PARALLELISM, Parsers::positive)
            .orElse(command.parallelism(job.settings()));
    ParallelPass pass = new ParallelPass(parallelism, ParallelPass.PROGRESS_INTERVAL, err::println);
    Optional<IcebergCatalogSession> catalog =
        arguments
            .text(Flag.ICEBERG_CATALOG_CONFIG)
            .map(file -> new IcebergCatalogSession(job, file));
    JobSession session = catalog.isPresent() ? catalog.get() : job;
    Supplier<List<Declaration>> listed =
        () -> {
          List<Declaration> given =
              arguments.tableFlags() > 0
                  ? arguments.tables(job.hadoopConfiguration())
                  : command.declaredTables(job, arguments.tableSettings());
          return catalog.map(own -> own.byName(given)).orElse(given);
        };

    List<Declaration> tables = listed.get();
    List<ResultRow> rows = command.run(session, mirrors, tables, arguments.reach(), pass);
    print(rows, arguments);
    while (arguments.has(Flag.CONTINUOUS_MODE)) {
      TimeUnit.SECONDS.sleep(pause);
      tables = reread(listed, tables);
      List<ResultRow> previous = rows;
      rows = command.run(session, mirrors, tables, arguments.reach(), pass);
      print(news(rows, previous), arguments);
    }
    return exitCode(rows);
  }

  private List<Declaration> reread(Supplier<List<Declaration>> listed, List<Declaration> lastGood) {
    try {
      return listed.get();
    } catch (InvalidSettingException e) {
      err.println(SyncLog.oneLine(e.getMessage() + " Going on with the tables as last read."));
      return lastGood;
    }
  }

  /** Leaves out the mirrors that were current already, and the problems that were just printed. */
  private static List<ResultRow> news(List<ResultRow> rows, List<ResultRow> previous) {
    Function<ResultRow, List<?>> summary =
        row ->
            Stream.of(Column.TABLE, Column.TARGET, Column.ENTRY, Column.STATUS, Column.PROBLEM)
                .map(row::get)
                .collect(toList());
    Set<List<?>> known = previous.stream().map(summary).collect(toSet());
    return rows.stream()
        .filter(row -> !row.is(SyncStatus.UP_TO_DATE))
        .filter(row -> row.is(SyncStatus.SYNCED) || !known.contains(summary.apply(row)))
        .collect(toList());
  }

  private void print(List<ResultRow> rows, Arguments arguments) {
    if (arguments.has(
        Flag.PROMETHEUS)) { // The format is UTF-8, whatever the encoding of standard output.
      byte[] page = PrometheusText.of(rows).getBytes(StandardCharsets.UTF_8);
      out.write(page, 0, page.length);
      out.flush();
    } else if (!rows.isEmpty()) {
      Report report = new Report(arguments.layout(), rows, arguments.has(Flag.DRY_RUN));
      out.println(arguments.has(Flag.JSON) ? report.json() : report.text());
    }
  }

  private static int exitCode(List<ResultRow> rows) {
    if (rows.stream().anyMatch(ResultRow::isFailure)) {
      return FAILED;
    }
    if (rows.stream().anyMatch(row -> row.is(SyncStatus.HELD))) {
      return HELD;
    }
    return rows.stream().anyMatch(ResultRow::isLate) ? LATE : SUCCESS;
  }

  private void addHadoopSettings(String file) {
    Configuration hadoop = job.hadoopConfiguration();
    Configuration added = new Configuration(false);
    Path path = new Path(Parsers.parse(Parsers::path, file, Flag.HADOOP_CONFIG.toString()));
    try (InputStream in = path.getFileSystem(hadoop).open(path)) {
      added.addResource(in, file);
      added.forEach(entry -> hadoop.set(entry.getKey(), entry.getValue()));
    } catch (IOException | RuntimeException e) {
      throw new InvalidSettingException(
          "Cannot read " + file + " as Hadoop XML: " + e.getMessage());
    }
  }
}
