package org.apache.xtable.spark.inspect;

import static java.util.stream.Collectors.toList;

import java.util.Collections;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.apache.xtable.engine.api.Causes;
import org.apache.xtable.engine.api.Finding;
import org.apache.xtable.engine.api.Inspector;
import org.apache.xtable.spark.result.Layout;
import org.apache.xtable.spark.result.ResultRow;
import org.apache.xtable.spark.settings.InvalidSettingException;
import org.apache.xtable.spark.sync.CatalogChecks;
import org.apache.xtable.spark.sync.JobSession;
import org.apache.xtable.spark.sync.RequestedTable;
import org.apache.xtable.spark.table.TableAddress;

/** One run of {@code status}, {@code verify} or {@code doctor}, over any number of tables. */
public final class Inspection {
  private final Layout layout;
  private final BiFunction<String, RequestedTable, Stream<ResultRow>> ofTable;
  private final BiFunction<String, String, ResultRow> ofFailure;

  private Inspection(
      Layout layout,
      BiFunction<String, RequestedTable, Stream<ResultRow>> ofTable,
      BiFunction<String, String, ResultRow> ofFailure) {
    this.layout = layout;
    this.ofTable = ofTable;
    this.ofFailure = ofFailure;
  }

  public static Inspection status() {
    return new Inspection(
        Layout.STATUS,
        (name, table) ->
            table.inspect(Inspector::status).stream().map(status -> ResultRow.of(name, status)),
        ResultRow::failed);
  }

  public static Inspection verify(boolean readsRows) {
    return new Inspection(
        Layout.VERIFY,
        (name, table) -> table.verify(readsRows).stream().map(result -> ResultRow.of(name, result)),
        ResultRow::unverified);
  }

  public static Inspection doctor() {
    CatalogChecks catalogs = new CatalogChecks();
    return new Inspection(
        Layout.DOCTOR,
        (name, table) ->
            Stream.concat(
                    table.inspect(Inspector::diagnose).stream(),
                    table.checkCatalogs(catalogs).stream())
                .map(finding -> ResultRow.of(name, finding)),
        (name, reason) -> ResultRow.of(name, new Finding("table", Finding.Severity.ERROR, reason)));
  }

  public Layout layout() {
    return layout;
  }

  /** The rows about the job itself, which only the doctor has. */
  public List<ResultRow> ofJob(JobSession job) {
    return layout == Layout.DOCTOR
        ? JobChecks.run(job.settings()).stream()
            .map(finding -> ResultRow.of(null, finding))
            .collect(toList())
        : Collections.emptyList();
  }

  public List<ResultRow> ofTable(String name, RequestedTable table) {
    return ofTable.apply(name, table).collect(toList());
  }

  /** The row of a table that could not be inspected. */
  public ResultRow ofFailure(String table, Throwable failure) {
    String advice =
        failure instanceof InvalidSettingException
            ? ""
            : " Check the table's name or path, and access to its catalog and storage.";
    return ofFailure.apply(table, Causes.describe(failure) + advice);
  }

  /** The tables of the job's settings, for a request that names none. */
  public List<TableAddress> declaredTables(JobSession job) {
    List<TableAddress> tables = DeclaredTables.of(job);
    if (tables.isEmpty() && layout != Layout.DOCTOR) {
      throw new InvalidSettingException(
          "No table is given, and spark.xtable.tables and spark.xtable.config lead to none. "
              + String.join(" ", job.settings().problems()));
    }
    return tables;
  }
}
