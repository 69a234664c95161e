package org.apache.xtable.engine;

import static java.util.stream.Collectors.toList;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.hadoop.conf.Configuration;
import org.apache.xtable.engine.api.CatalogSpec;
import org.apache.xtable.engine.api.CatalogSpec.SourceEntry;
import org.apache.xtable.engine.api.Finding;
import org.apache.xtable.engine.api.Inspector;
import org.apache.xtable.engine.api.MirrorStatus;
import org.apache.xtable.engine.api.MirroredTable;
import org.apache.xtable.engine.api.RemovalResult;
import org.apache.xtable.engine.api.SyncRequest;
import org.apache.xtable.engine.api.SyncResult;
import org.apache.xtable.engine.api.SyncStatus;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.api.TableSpec;
import org.apache.xtable.engine.api.Verification;
import org.apache.xtable.engine.storage.io.StorageException;
import org.apache.xtable.engine.storage.vended.LentGrants;
import org.apache.xtable.engine.storage.vended.VendedConfiguration;

/**
 * A table whose catalog may vend credentials. Work that fails with those is tried again with the
 * job's own, since a catalog may let the job only read what the job itself may write.
 */
final class VendedTable implements MirroredTable {
  private final TableCredentials credentials;
  private final MirroredTable table;
  private volatile boolean usesOwn;

  private VendedTable(
      TableCredentials credentials,
      Configuration job,
      Function<Configuration, MirroredTable> open) {
    this.credentials = credentials;
    this.table =
        open.apply(
            new VendedConfiguration(
                job, () -> usesOwn ? Optional.empty() : credentials.grant().stores()));
  }

  /** Opens the table with the job's configuration, or with one that adds its own credentials. */
  static MirroredTable open(
      TableSpec spec, Configuration job, Function<Configuration, MirroredTable> open) {
    Optional<SourceEntry> entry =
        TableCredentials.mayBeVendedFor(spec) ? spec.catalogs().vendingEntry() : Optional.empty();
    return entry.isEmpty()
        ? open.apply(job)
        : new VendedTable(TableCredentials.of(entry.get(), spec, job), job, open);
  }

  @Override
  public List<SyncResult> sync(SyncRequest request) {
    List<SyncResult> results = syncWithEither(request);
    // A publication writes to the folder even when the mirror is current, and fails on its own.
    boolean isUnpublished =
        results.stream().anyMatch(result -> !result.publicationProblems().isEmpty());
    return isUnpublished && using(credentials::turnToOwn) ? syncWithEither(request) : results;
  }

  private List<SyncResult> syncWithEither(SyncRequest request) {
    return withEither(
        () -> table.sync(request),
        VendedTable::failedOnStorage,
        (first, second) -> failedOnStorage(first) ? second : first,
        failed -> {
          String advice = credentials.explainFailure(/* mayProbe= */ !request.dryRun());
          return failed.stream()
              .map(result -> failedOnStorage(result) ? result.withAdvice(advice) : result)
              .collect(toList());
        });
  }

  private static boolean failedOnStorage(SyncResult result) {
    return result.status() == SyncStatus.FAILED
        && result.cause().filter(StorageException::isStoreFailure).isPresent();
  }

  @Override
  public List<RemovalResult> removeMirrors() {
    return withEither(
        table::removeMirrors, result -> result.status() == RemovalResult.Status.FAILED);
  }

  private <R> List<R> withEither(Supplier<List<R>> work, Predicate<R> failed) {
    return withEither(
        work, failed, (first, second) -> failed.test(first) ? second : first, results -> results);
  }

  /**
   * Starts with the credentials that last served, and tries the others after a failure.
   *
   * @param merge joins a target's two results, if the second try succeeds
   * @param explain gets the results with the vended credentials, if nothing succeeds
   */
  private <R> List<R> withEither(
      Supplier<List<R>> work,
      Predicate<R> failed,
      BinaryOperator<R> merge,
      Function<List<R>, List<R>> explain) {
    return using(
        () -> {
          boolean ownFirst = usesOwn;
          List<R> first = work.get();
          if (first.stream().noneMatch(failed)) {
            return first;
          }
          List<R> vended = first;
          if (credentials.grant().stores().isPresent()) {
            usesOwn = !ownFirst;
            List<R> second = work.get();
            if (second.stream().noneMatch(failed)) {
              credentials.preferOwn(usesOwn);
              return merged(first, second, merge);
            }
            vended = ownFirst ? second : first;
          }
          // Credentials that were merely revoked must not be blamed for lacking a right.
          credentials.grant().doubt();
          List<R> explained = explain.apply(vended);
          credentials.forget();
          return explained;
        });
  }

  /** A try that could not tell the source's format has a result for that format too. */
  private static <R> List<R> merged(List<R> first, List<R> second, BinaryOperator<R> merge) {
    List<R> merged = new ArrayList<>(second);
    for (int index = 0; first.size() == second.size() && index < first.size(); index++) {
      merged.set(index, merge.apply(first.get(index), second.get(index)));
    }
    return merged;
  }

  private <T> T using(Supplier<T> work) {
    usesOwn = credentials.prefersOwn();
    return credentials.grant().during(work);
  }

  @Override
  public Survey survey() {
    return using(table::survey);
  }

  @Override
  public boolean holdsMirror(TableFormat format) {
    return using(() -> table.holdsMirror(format));
  }

  @Override
  public List<String> checkEntries(CatalogSpec catalog) {
    return using(() -> table.checkEntries(catalog));
  }

  @Override
  public Optional<String> vendedCredentials() {
    return using(
        () -> credentials.grant().stores().map(stores -> LentGrants.textOf(stores.grant())));
  }

  @Override
  public Inspector inspector(SyncRequest request) {
    Inspector inspector = table.inspector(request);
    return new Inspector() {
      @Override
      public List<MirrorStatus> status() {
        return withEither(inspector::status, status -> status.state() == MirrorStatus.State.FAILED);
      }

      @Override
      public List<Verification> verify() {
        return withEither(
            inspector::verify, found -> found.verdict() == Verification.Verdict.UNVERIFIED);
      }

      @Override
      public List<Plan> plan() {
        return withEither(inspector::plan, plan -> failedOnStorage(plan.dryRun()));
      }

      @Override
      public List<Finding> diagnose() {
        Finding ofCredentials = using(credentials::examine);
        boolean preferredOwn = credentials.prefersOwn();
        List<Finding> others =
            withEither(
                inspector::diagnose,
                finding -> finding.severity() == Finding.Severity.ERROR,
                (first, second) -> second,
                same -> same);
        List<Finding> findings = new ArrayList<>(others);
        findings.add(
            0,
            !preferredOwn && credentials.prefersOwn()
                ? credentials.ownServeBecause("cannot reach all of its files")
                : ofCredentials);
        return findings;
      }
    };
  }
}
