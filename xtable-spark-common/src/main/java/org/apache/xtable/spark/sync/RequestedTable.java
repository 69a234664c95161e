package org.apache.xtable.spark.sync;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.apache.spark.sql.SparkSession;
import org.apache.xtable.engine.api.Finding;
import org.apache.xtable.engine.api.Inspector;
import org.apache.xtable.engine.api.RemovalResult;
import org.apache.xtable.engine.api.SyncRequest;
import org.apache.xtable.engine.api.SyncResult;
import org.apache.xtable.engine.api.SyncStatus;
import org.apache.xtable.engine.api.Verification;
import org.apache.xtable.spark.rows.RowVerifier;
import org.apache.xtable.spark.settings.InvalidSettingException;
import org.apache.xtable.spark.settings.SettingValues;
import org.apache.xtable.spark.settings.Settings;
import org.apache.xtable.spark.table.CatalogEntry;
import org.apache.xtable.spark.table.TableAddress;
import org.apache.xtable.spark.table.TableLocation;

/** A table that the user names in SQL, in the Java API or on the command line. */
public final class RequestedTable {
  private final SourceTable table;
  private final Mirrors mirrors;
  private final Reach reach;

  /** Looks one table up. Throws {@link InvalidSettingException} if the request is wrong. */
  public RequestedTable(
      JobSession session,
      Mirrors mirrors,
      TableAddress address,
      SettingValues overrides,
      Purpose purpose) {
    this(
        new TableResolver(session, mirrors)
            .requested(address, overrides, Reach.NAMED, purpose)
            .get(),
        mirrors,
        Reach.NAMED);
  }

  private RequestedTable(SourceTable table, Mirrors mirrors, Reach reach) {
    this.table = table;
    this.mirrors = mirrors;
    this.reach = reach;
  }

  /** Empty for a pattern's match that is no source. */
  public static Optional<RequestedTable> find(
      TableResolver resolver,
      Mirrors mirrors,
      TableAddress address,
      SettingValues overrides,
      Reach reach,
      Purpose purpose) {
    return resolver
        .requested(address, overrides, reach, purpose)
        .map(table -> new RequestedTable(table, mirrors, reach));
  }

  public TableLocation location() {
    return table.location();
  }

  /** False for a table that the command is to pass over. */
  public boolean hasTargets() {
    return !(reach == Reach.MATCHED ? table.targets() : table.layers().targets()).isEmpty();
  }

  public List<String> unknownProperties() {
    return table.layers().unknownProperties();
  }

  /** Returns each target's result, whatever it is. */
  public List<SyncResult> trySync(SyncRequest request) {
    List<SyncResult> results = nonEmpty(mirrors.sync(table, withExecutors(request)));
    if (!request.dryRun()) {
      results.forEach(result -> SyncLog.logIfCurrent(table, result));
    }
    return results;
  }

  /** Throws {@link SyncException} unless all is current. A dry run returns a hold instead. */
  public List<SyncResult> sync(SyncRequest request) {
    List<SyncResult> results = trySync(request);
    String problems =
        results.stream()
            .filter(result -> !SyncLog.isCurrent(result))
            .filter(result -> !(request.dryRun() && result.status() == SyncStatus.HELD))
            .map(result -> SyncLog.codeOf(result) + result)
            .collect(joining(" "));
    String lagging = problems.isEmpty() ? "catalog entry" : "mirror";
    if (problems.isEmpty()) {
      problems =
          results.stream()
              .flatMap(result -> result.publicationProblems().stream())
              .collect(joining(" "));
    }
    if (!problems.isEmpty()) {
      throw new SyncException(
          "Not every " + lagging + " of " + table + " is current. " + problems, results);
    }
    return results;
  }

  /** Returns each target's result, whatever it is. */
  public List<RemovalResult> tryRemove() {
    return nonEmpty(mirrors.remove(table));
  }

  /** Throws {@link IllegalStateException} if a mirror could not be removed. */
  public List<RemovalResult> remove() {
    List<RemovalResult> results = tryRemove();
    List<String> problems =
        results.stream()
            .filter(result -> result.status() == RemovalResult.Status.FAILED)
            .map(result -> result.target() + ": " + result.problem().orElse(""))
            .collect(toList());
    if (!problems.isEmpty()) {
      throw new IllegalStateException(
          "Not every mirror of " + table + " was removed. " + String.join(" ", problems));
    }
    return results;
  }

  private SyncRequest withExecutors(SyncRequest request) {
    JobSession session = table.session();
    return session
        .cluster()
        .map(
            cluster ->
                request.withCluster(cluster, session.settings().get(Settings.DRIVER_FOOTERS)))
        .orElse(request);
  }

  /** Asks a question that has an answer for each target. */
  public <T> List<T> inspect(Function<Inspector, List<T>> question) {
    return nonEmpty(question.apply(mirrors.inspector(table)));
  }

  /** Compares each mirror's metadata with the source's, and then, if asked, their rows. */
  public List<Verification> verify(boolean readsRows) {
    List<Verification> ofMetadata = inspect(Inspector::verify);
    if (!readsRows) {
      return ofMetadata;
    }
    JobSession session = table.session();
    SparkSession spark =
        session
            .spark()
            .orElseThrow(() -> new IllegalStateException("Comparing rows takes a Spark session."));
    RowVerifier rows =
        new RowVerifier(
            spark,
            session.classLoader(),
            table.entry().map(CatalogEntry::name),
            () -> mirrors.vendedCredentials(table));
    return ofMetadata.stream().map(rows::verify).collect(toList());
  }

  /** The doctor's findings on the table, its properties and its catalogs. */
  public List<Finding> diagnose(CatalogChecks checks) {
    List<Finding> findings = new ArrayList<>(inspect(Inspector::diagnose));
    unknownProperties()
        .forEach(
            problem -> findings.add(Finding.of("properties", Finding.Severity.ERROR, problem)));
    findings.addAll(mirrors.checkCatalogs(table, checks));
    return findings;
  }

  private <T> List<T> nonEmpty(List<T> results) {
    if (results.isEmpty() && reach != Reach.MATCHED) {
      throw new InvalidSettingException(
          "The only target of "
              + table
              + " is its own format, or its property xtable.targets is none. Name another one.");
    }
    return results;
  }
}
