package org.apache.xtable.spark;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.xtable.engine.api.PublicApi;
import org.apache.xtable.engine.api.SyncMode;
import org.apache.xtable.engine.api.SyncRequest;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.spark.command.Command;
import org.apache.xtable.spark.compatibility.Adapters;
import org.apache.xtable.spark.result.Layout;
import org.apache.xtable.spark.result.ResultRow;
import org.apache.xtable.spark.settings.Parsers;
import org.apache.xtable.spark.settings.SettingValues;
import org.apache.xtable.spark.settings.Settings;
import org.apache.xtable.spark.sync.JobSession;
import org.apache.xtable.spark.sync.Mirrors;
import org.apache.xtable.spark.sync.SparkJobSession;
import org.apache.xtable.spark.table.TableAddress;

/**
 * The procedures of {@code CALL xtable.…} for JVM code, over any number of tables. Each method does
 * its work at once, and returns the procedure's rows. A table that fails gets a row.
 *
 * <pre>{@code
 * XTable.tables(spark, "db.*").targets(TableFormat.ICEBERG).plan().show();
 * }</pre>
 *
 * <p>Instances are immutable, and may be kept and shared between threads.
 */
@PublicApi
public final class XTables {
  private final SparkSession spark;
  private final Optional<TableAddress> tables;
  private final SettingValues settings;
  private final SyncRequest request;

  XTables(SparkSession spark, Optional<TableAddress> tables) {
    this(spark, tables, SettingValues.NONE, SyncRequest.INCREMENTAL);
  }

  private XTables(
      SparkSession spark,
      Optional<TableAddress> tables,
      SettingValues settings,
      SyncRequest request) {
    this.spark = spark;
    this.tables = tables;
    this.settings = settings;
    this.request = request;
  }

  public XTables targets(TableFormat... targets) {
    return setting(Settings.TARGETS.name(), Parsers.names(targets, ","));
  }

  /** Sets a table setting for each of the tables, by the last part of its name. */
  public XTables setting(String name, String value) {
    return new XTables(spark, tables, settings.with(Settings.ofTable(name), value, name), request);
  }

  public XTables mode(SyncMode mode) {
    return new XTables(spark, tables, settings, request.withMode(mode));
  }

  public XTables dryRun(boolean dryRun) {
    return new XTables(spark, tables, settings, request.withDryRun(dryRun));
  }

  /** Tells what each mirror would be, and what would hold it later. Writes nothing. */
  public Dataset<Row> plan() {
    return run(Layout.PLAN, command -> command);
  }

  public Dataset<Row> sync() {
    return run(Layout.SYNC, command -> command.requesting(request));
  }

  public Dataset<Row> status() {
    return run(Layout.STATUS, command -> command);
  }

  /** Also fills the column {@code late}. */
  public Dataset<Row> status(Duration maxLag) {
    return run(Layout.STATUS, command -> command.allowingLag(Optional.of(maxLag)));
  }

  public Dataset<Row> verify() {
    return run(Layout.VERIFY, command -> command);
  }

  /** Like {@link #verify}, and also compares every row. */
  public Dataset<Row> verifyRows() {
    return run(Layout.VERIFY, command -> command.readingRows(true));
  }

  public Dataset<Row> doctor() {
    return run(Layout.DOCTOR, command -> command);
  }

  /**
   * Deletes the mirrors' metadata and their catalog entries.
   *
   * @throws IllegalStateException if this is a dry run
   * @throws IllegalArgumentException for the declared tables, since a removal must name its own
   */
  public Dataset<Row> remove() {
    if (request.dryRun()) {
      throw new IllegalStateException("A removal has no dry run. Nothing was removed.");
    }
    return run(Layout.REMOVE, command -> command);
  }

  private Dataset<Row> run(Layout layout, UnaryOperator<Command> options) {
    JobSession session =
        new SparkJobSession(spark, Adapters.loadForNames(), SparkJobSession.callersClassLoader());
    List<ResultRow> rows =
        options.apply(new Command(layout)).run(session, Mirrors.OF_THIS_JVM, tables, settings);
    return spark.createDataFrame(layout.forSql(rows), layout.schema());
  }
}
