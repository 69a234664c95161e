package org.apache.xtable.spark.cli;

import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.xtable.engine.api.SyncRequest;
import org.apache.xtable.engine.api.SyncResult;
import org.apache.xtable.engine.api.SyncStatus;
import org.apache.xtable.engine.api.support.Causes;
import org.apache.xtable.spark.inspect.Inspection;
import org.apache.xtable.spark.result.Column;
import org.apache.xtable.spark.result.Layout;
import org.apache.xtable.spark.result.ResultRow;
import org.apache.xtable.spark.settings.Declaration;
import org.apache.xtable.spark.settings.InvalidSettingException;
import org.apache.xtable.spark.settings.Parsers;
import org.apache.xtable.spark.settings.Settings;
import org.apache.xtable.spark.sync.JobSession;
import org.apache.xtable.spark.sync.Mirrors;
import org.apache.xtable.spark.sync.RequestedTable;
import org.apache.xtable.spark.sync.SyncLog;

/** Runs one invocation of {@code XTableSparkSync}. */
public final class CommandLine {
  public static final int SUCCESS = 0;
  public static final int FAILED = 1;
  public static final int BAD_USAGE = 2;
  public static final int HELD = 3;

  private static final int DEFAULT_INTERVAL_SECONDS = 5;
  private static final Duration PROGRESS_INTERVAL = Duration.ofSeconds(10);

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
        "Exit codes: 0 success, 1 a target failed, 2 wrong flags or files, 3 a target is held");
  }

  private int run(Arguments arguments) throws InterruptedException {
    SyncRequest request = arguments.request();
    int pause =
        arguments
            .value(Flag.CONTINUOUS_INTERVAL, Parsers::positive)
            .orElse(DEFAULT_INTERVAL_SECONDS);
    int parallelism =
        arguments
            .value(Flag.PARALLELISM, Parsers::positive)
            .orElse(job.settings().get(Settings.THREADS));
    Optional<IcebergCatalogSession> catalog =
        arguments
            .text(Flag.ICEBERG_CATALOG_CONFIG)
            .map(file -> new IcebergCatalogSession(job, file));
    Function<Declaration, RequestedTable> resolve =
        table ->
            catalog.isPresent()
                ? catalog.get().resolve(table, mirrors)
                : new RequestedTable(job, mirrors, table.address(), table.values());
    ParallelPass pass = new ParallelPass(parallelism, PROGRESS_INTERVAL, err);
    if (arguments.layout() != Layout.SYNC) {
      return inspect(arguments, pass, resolve);
    }
    Function<Declaration, List<ResultRow>> work =
        table -> work(table.toString(), resolve.apply(table), arguments.has(Flag.REMOVE), request);
    List<Declaration> tables = arguments.tables(job.hadoopConfiguration());
    List<ResultRow> rows = pass.run(tables, work, CommandLine::failed);
    print(rows, arguments);
    while (arguments.has(Flag.CONTINUOUS_MODE)) {
      TimeUnit.SECONDS.sleep(pause);
      tables = reread(arguments, tables);
      List<ResultRow> previous = rows;
      rows = pass.run(tables, work, CommandLine::failed);
      print(news(rows, previous), arguments);
    }
    return exitCode(rows);
  }

  private int inspect(
      Arguments arguments, ParallelPass pass, Function<Declaration, RequestedTable> resolve)
      throws InterruptedException {
    Inspection inspection = new Inspection(arguments.layout(), arguments.has(Flag.ROWS));
    List<Declaration> tables =
        arguments.tableFlags() > 0
            ? arguments.tables(job.hadoopConfiguration())
            : inspection.declaredTables(job).stream()
                .map(address -> new Declaration(address, arguments.tableSettings()))
                .collect(toList());
    List<ResultRow> rows = new ArrayList<>(inspection.ofJob(job));
    rows.addAll(
        pass.run(
            tables,
            table -> inspection.ofTable(table.toString(), resolve.apply(table)),
            inspection::ofFailure));
    print(rows, arguments);
    return exitCode(rows);
  }

  private static List<ResultRow> work(
      String name, RequestedTable table, boolean remove, SyncRequest request) {
    List<ResultRow> rows = new ArrayList<>();
    if (remove) {
      table.tryRemove().forEach(result -> rows.add(ResultRow.of(name, result)));
      return rows;
    }
    for (SyncResult result : table.trySync(request)) {
      rows.add(ResultRow.of(name, result));
      result.publications().forEach(entry -> rows.add(ResultRow.of(name, result.target(), entry)));
    }
    return rows;
  }

  private static ResultRow failed(String table, Throwable cause) {
    return ResultRow.failed(table, Causes.describe(cause));
  }

  private List<Declaration> reread(Arguments arguments, List<Declaration> lastGood) {
    try {
      return arguments.tables(job.hadoopConfiguration());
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
    if (!rows.isEmpty()) {
      Report report = new Report(arguments.layout(), rows, arguments.has(Flag.DRY_RUN));
      out.println(arguments.has(Flag.JSON) ? report.json() : report.text());
    }
  }

  private static int exitCode(List<ResultRow> rows) {
    if (rows.stream().anyMatch(ResultRow::isFailure)) {
      return FAILED;
    }
    return rows.stream().anyMatch(row -> row.is(SyncStatus.HELD)) ? HELD : SUCCESS;
  }

  private void addHadoopSettings(String file) {
    Configuration hadoop = job.hadoopConfiguration();
    Configuration added = new Configuration(false);
    Path path = new Path(file);
    try (InputStream in = path.getFileSystem(hadoop).open(path)) {
      added.addResource(in, file);
      added.forEach(entry -> hadoop.set(entry.getKey(), entry.getValue()));
    } catch (IOException | RuntimeException e) {
      throw new InvalidSettingException(
          "Cannot read " + file + " as Hadoop XML: " + e.getMessage());
    }
  }
}
