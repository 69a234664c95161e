package org.apache.xtable.spark.command;

import static java.util.stream.Collectors.toList;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.xtable.engine.api.Finding;
import org.apache.xtable.engine.api.Inspector;
import org.apache.xtable.engine.api.SyncRequest;
import org.apache.xtable.engine.api.SyncResult;
import org.apache.xtable.engine.api.support.Causes;
import org.apache.xtable.spark.result.Layout;
import org.apache.xtable.spark.result.ResultRow;
import org.apache.xtable.spark.settings.Declaration;
import org.apache.xtable.spark.settings.InvalidSettingException;
import org.apache.xtable.spark.settings.JobSettings;
import org.apache.xtable.spark.settings.SettingValues;
import org.apache.xtable.spark.settings.Settings;
import org.apache.xtable.spark.sync.CatalogChecks;
import org.apache.xtable.spark.sync.JobSession;
import org.apache.xtable.spark.sync.Mirrors;
import org.apache.xtable.spark.sync.Purpose;
import org.apache.xtable.spark.sync.Reach;
import org.apache.xtable.spark.sync.RequestedTable;
import org.apache.xtable.spark.sync.SyncLog;
import org.apache.xtable.spark.table.TableAddress;

/** One run of a command, such as {@code sync} or {@code status}, over any number of tables. */
public final class Command {
  /** A table's work is mostly waiting for storage, so many go at once. */
  private static final int DEFAULT_PARALLELISM = 32;

  /** The status of a current table is only waiting. */
  private static final int STATUS_PARALLELISM = 64;

  private final Layout layout;
  private final CatalogChecks catalogs = new CatalogChecks();
  private SyncRequest request = SyncRequest.INCREMENTAL;
  private boolean readsRows;
  private Optional<Duration> maxLag = Optional.empty();
  private boolean listsEntries;

  public Command(Layout layout) {
    this.layout = layout;
  }

  /** For {@code sync}. */
  public Command requesting(SyncRequest sync) {
    request = sync;
    return this;
  }

  /** For {@code sync}: gives each catalog entry a row, and not just a sentence if it fails. */
  public Command listingEntries() {
    listsEntries = true;
    return this;
  }

  /** For {@code verify}. */
  public Command readingRows(boolean wanted) {
    readsRows = wanted;
    return this;
  }

  /** For {@code status}. */
  public Command allowingLag(Optional<Duration> longest) {
    maxLag = longest;
    return this;
  }

  /** How many tables to work on at once. Each {@code verify} may fill a share of the heap. */
  public int parallelism(JobSettings settings) {
    if (layout == Layout.VERIFY || settings.has(Settings.THREADS)) {
      return settings.get(Settings.THREADS);
    }
    return layout == Layout.STATUS ? STATUS_PARALLELISM : DEFAULT_PARALLELISM;
  }

  /** The job's own tables, for a request that names none, under the caller's settings. */
  public List<Declaration> declaredTables(JobSession job, SettingValues callers) {
    if (layout == Layout.REMOVE) {
      throw new InvalidSettingException("A removal needs a table or a pattern.");
    }
    List<Declaration> declared = job.settings().declarations();
    if (declared.isEmpty() && layout != Layout.DOCTOR) {
      throw new InvalidSettingException(
          "No table is given, and spark.xtable.tables and spark.xtable.config lead to none. "
              + String.join(" ", job.settings().problems()));
    }
    return declared.stream()
        .map(table -> new Declaration(table.address(), callers))
        .collect(toList());
  }

  /**
   * Runs for SQL or Java, with its progress in the log. With no table, it takes the declared ones.
   */
  public List<ResultRow> run(
      JobSession job, Mirrors mirrors, Optional<TableAddress> table, SettingValues callers) {
    if (table.isPresent() && !table.get().isPattern()) {
      String name = table.get().toString();
      List<ResultRow> rows = ofJob(job);
      rows.addAll(
          orFailed(
              name,
              () ->
                  ofTable(
                      name, new RequestedTable(job, mirrors, table.get(), callers, purpose()))));
      return rows;
    }
    List<Declaration> entries =
        table
            .map(pattern -> Collections.singletonList(new Declaration(pattern, callers)))
            .orElseGet(() -> declaredTables(job, callers));
    try {
      return run(
          job,
          mirrors,
          entries,
          Reach.LISTED,
          new ParallelPass(
              parallelism(job.settings()), ParallelPass.PROGRESS_INTERVAL, SyncLog::progress));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException(
          "The command was interrupted. Run it again for the tables that are left.", e);
    }
  }

  /** A table that fails gets a row, and stops no other. */
  public List<ResultRow> run(
      JobSession job, Mirrors mirrors, List<Declaration> entries, Reach reach, ParallelPass pass)
      throws InterruptedException {
    List<Selection.Item> tables = new Selection(job, mirrors, purpose()).of(entries, reach, pass);
    List<ResultRow> rows = ofJob(job);
    pass.run(tables, this::ofItem, "done", own -> own.stream().anyMatch(ResultRow::isFailure))
        .forEach(rows::addAll);
    return rows;
  }

  private Purpose purpose() {
    switch (layout) {
      case SYNC:
        return Purpose.SYNC;
      case REMOVE:
        return Purpose.REMOVE;
      case PLAN:
        return Purpose.PLAN;
      default:
        return Purpose.INSPECT;
    }
  }

  /** The rows about the job itself, which only the doctor has. */
  private List<ResultRow> ofJob(JobSession job) {
    List<ResultRow> rows = new ArrayList<>();
    if (layout == Layout.DOCTOR) {
      JobChecks.run(job.settings()).forEach(finding -> rows.add(ResultRow.of(null, finding)));
      ClusterChecks.run(job).forEach(finding -> rows.add(ResultRow.of(null, finding)));
    }
    return rows;
  }

  private List<ResultRow> ofItem(Selection.Item item) {
    String name = item.toString();
    return item.failure()
        .map(cause -> ofFailure(name, cause))
        .orElseGet(() -> orFailed(name, () -> ofTable(name, item.table())));
  }

  private List<ResultRow> orFailed(String table, Supplier<List<ResultRow>> work) {
    try {
      return work.get();
    } catch (RuntimeException | Error e) {
      return ofFailure(table, e);
    }
  }

  private List<ResultRow> ofTable(String name, RequestedTable table) {
    List<ResultRow> rows = new ArrayList<>();
    switch (layout) {
      case SYNC:
        table.trySync(request).forEach(result -> rows.addAll(ofSync(name, result)));
        break;
      case REMOVE:
        table.tryRemove().forEach(result -> rows.add(ResultRow.of(name, result)));
        break;
      case PLAN:
        table
            .inspect(Inspector::plan)
            .forEach(
                plan -> rows.add(ResultRow.of(name, plan).alsoSaying(table.unknownProperties())));
        break;
      case STATUS:
        table
            .inspect(Inspector::status)
            .forEach(status -> rows.add(ResultRow.of(name, status, maxLag)));
        break;
      case VERIFY:
        table.verify(readsRows).forEach(result -> rows.add(ResultRow.of(name, result)));
        break;
      case DOCTOR:
        table.diagnose(catalogs).forEach(finding -> rows.add(ResultRow.of(name, finding)));
        break;
    }
    return rows;
  }

  private List<ResultRow> ofSync(String name, SyncResult result) {
    List<ResultRow> rows = new ArrayList<>();
    rows.add(
        ResultRow.of(name, result)
            .alsoSaying(listsEntries ? Collections.emptyList() : result.publicationProblems()));
    if (listsEntries) {
      result.publications().forEach(entry -> rows.add(ResultRow.of(name, result.target(), entry)));
    }
    return rows;
  }

  private List<ResultRow> ofFailure(String table, Throwable failure) {
    String reason = Causes.describe(failure);
    if (!(failure instanceof InvalidSettingException)) {
      reason += " Check the table's name or path, and access to its catalog and storage.";
    }
    if (layout == Layout.DOCTOR) {
      return Collections.singletonList(
          ResultRow.of(table, Finding.of("table", Finding.Severity.ERROR, reason)));
    }
    return Collections.singletonList(
        layout == Layout.VERIFY
            ? ResultRow.unverified(table, reason)
            : ResultRow.failed(table, reason));
  }
}
