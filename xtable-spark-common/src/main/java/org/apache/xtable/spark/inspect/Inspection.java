package org.apache.xtable.spark.inspect;

import java.util.ArrayList;
import java.util.List;
import org.apache.xtable.engine.api.Finding;
import org.apache.xtable.engine.api.Inspector;
import org.apache.xtable.engine.api.support.Causes;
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
  private final boolean readsRows;
  private final CatalogChecks catalogs = new CatalogChecks();

  /** Takes the layout of one of the three. Only {@code verify} can read rows. */
  public Inspection(Layout layout, boolean readsRows) {
    this.layout = layout;
    this.readsRows = readsRows;
  }

  /** The rows about the job itself, which only the doctor has. */
  public List<ResultRow> ofJob(JobSession job) {
    List<ResultRow> rows = new ArrayList<>();
    if (layout == Layout.DOCTOR) {
      JobChecks.run(job.settings()).forEach(finding -> rows.add(ResultRow.of(null, finding)));
    }
    return rows;
  }

  public List<ResultRow> ofTable(String name, RequestedTable table) {
    List<ResultRow> rows = new ArrayList<>();
    if (layout == Layout.STATUS) {
      table.inspect(Inspector::status).forEach(status -> rows.add(ResultRow.of(name, status)));
    } else if (layout == Layout.VERIFY) {
      table.verify(readsRows).forEach(result -> rows.add(ResultRow.of(name, result)));
    } else {
      table.inspect(Inspector::diagnose).forEach(finding -> rows.add(ResultRow.of(name, finding)));
      table.checkCatalogs(catalogs).forEach(finding -> rows.add(ResultRow.of(name, finding)));
    }
    return rows;
  }

  /** The row of a table that could not be inspected. */
  public ResultRow ofFailure(String table, Throwable failure) {
    String reason = Causes.describe(failure);
    if (!(failure instanceof InvalidSettingException)) {
      reason += " Check the table's name or path, and access to its catalog and storage.";
    }
    if (layout == Layout.DOCTOR) {
      return ResultRow.of(table, Finding.of("table", Finding.Severity.ERROR, reason));
    }
    return layout == Layout.VERIFY
        ? ResultRow.unverified(table, reason)
        : ResultRow.failed(table, reason);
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
