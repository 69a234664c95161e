package org.apache.xtable.engine.sync;

import static java.util.stream.Collectors.toList;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.xtable.engine.api.PublicationResult;
import org.apache.xtable.engine.api.RemovalResult;
import org.apache.xtable.engine.api.SyncRequest;
import org.apache.xtable.engine.api.SyncResult;
import org.apache.xtable.engine.api.SyncStatus;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.api.TableSpec;
import org.apache.xtable.engine.catalog.Publisher;
import org.apache.xtable.engine.hold.CannotSyncException;
import org.apache.xtable.engine.hold.HeldException;
import org.apache.xtable.engine.hold.Holds;
import org.apache.xtable.engine.memory.MemoryAccount;
import org.apache.xtable.engine.model.Position;
import org.apache.xtable.engine.parallel.Parallel;
import org.apache.xtable.engine.spi.Formats;
import org.apache.xtable.engine.spi.SourceVersion;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Syncs all mirrors of one table, and turns whatever goes wrong into a result. */
public final class TableSync {
  private static final Logger LOG = LoggerFactory.getLogger(TableSync.class);
  private static final int MAX_ROUNDS = 3;

  private final TableSpec spec;
  private final Configuration configuration;
  private final Formats formats;
  private @Nullable OpenTable openTable;

  /** The source's head as this sync read it. */
  private @Nullable Position lastRead;

  /** The source version that mirrors were last written for. */
  private @Nullable Position lastWritten;

  public TableSync(TableSpec spec, Configuration configuration, Formats formats) {
    this.spec = spec;
    this.configuration = configuration;
    this.formats = formats;
  }

  /** The request's limits stay in force until the next sync, or the end of publishing. */
  public synchronized List<SyncResult> sync(SyncRequest asked) {
    try {
      OpenTable table = open();
      SyncRequest request = table.complete(asked);
      table.context().serve(request);
      try (MemoryAccount.Membership unused = table.context().memory().joinDriver()) {
        for (int round = 0; round < MAX_ROUNDS; round++) {
          Optional<List<SyncResult>> results = syncRound(table, request);
          if (results.isPresent()) {
            if (!spec.publications().isEmpty()) {
              table.context().storage().flush();
            }
            return results.get();
          }
        }
      }
      throw new CannotSyncException(
          "The table is being dropped and created again faster than it can be read");
    } catch (RuntimeException | Error problem) {
      return forEachTarget(spec.sourceFormat(), report -> report.stoppedBy(problem));
    }
  }

  /** Publishes after every mirror's commit, so that a slow catalog delays none. */
  public synchronized List<SyncResult> syncAndPublish(SyncRequest request, Publisher publisher) {
    try {
      List<SyncResult> results = sync(request);
      publisher.startSync();
      return results.stream()
          .map(result -> request.dryRun() ? result : published(result, publisher, request))
          .collect(toList());
    } finally {
      if (openTable != null) {
        openTable.context().serve(SyncRequest.INCREMENTAL);
      }
    }
  }

  /** A held mirror is published too, at the version that it has. */
  private SyncResult published(SyncResult result, Publisher publisher, SyncRequest request) {
    if (result.status() == SyncStatus.FAILED || result.sourceVersion().isEmpty()) {
      return result;
    }
    MirrorSync mirror = open().mirror(result.target());
    List<PublicationResult> entries =
        publisher.publish(open().context(), result.target(), mirror::describe, request.mode());
    // Publishing writes into the table's folder, which may have been dropped.
    if (entries.stream().anyMatch(entry -> entry.status() != PublicationResult.Status.UP_TO_DATE)
        && sourceIsGone(request)) {
      mirror.remove().problem().ifPresent(LOG::debug);
    }
    return result.with(entries);
  }

  private boolean sourceIsGone(SyncRequest request) {
    try {
      return open()
          .sourceFormat(request)
          .filter(format -> lastRead != null && !open().source(format).stillExists(lastRead))
          .isPresent();
    } catch (RuntimeException unreadable) {
      LOG.debug("Cannot tell whether {} still exists", spec.name(), unreadable);
      return false;
    }
  }

  /** Empty if the source was dropped or replaced meanwhile. */
  private Optional<List<SyncResult>> syncRound(OpenTable table, SyncRequest request) {
    lastRead = null;
    Optional<TableFormat> format = table.sourceFormat(request);
    if (format.isEmpty()) {
      return Optional.of(forEachTarget(format, SyncReport::noSource));
    }
    // Mirrors are read before the source, so that no mirror is ever ahead of the head we saw.
    List<MirrorSync.Run> runs =
        Parallel.map(
            targets(format).map(table::mirror).collect(toList()), mirror -> mirror.start(request));
    SourceReader source =
        new SourceReader(
            format.get(), table.source(format.get()), request, table.context().footers());
    runs.forEach(run -> run.wordRemediesFor(source));
    Optional<SourceVersion> head;
    try {
      head = source.head();
    } catch (HeldException held) {
      return table.detectAgain(request) ? Optional.empty() : Optional.of(stopped(runs, held));
    } catch (RuntimeException failure) {
      return Optional.of(stopped(runs, failure));
    }
    if (head.isEmpty()) {
      // A folder is deleted file by file, so the check after our last write may have come too soon.
      if (!request.dryRun()
          && lastWritten != null
          && !table.source(format.get()).stillExists(lastWritten)) {
        takeBack(table, format);
      }
      return table.detectAgain(request)
          ? Optional.empty()
          : Optional.of(withoutSource(table, format.get()));
    }
    lastRead = head.get().position();
    PartitionZones.choose(
        table.context(), lastRead, runs.stream().flatMap(run -> run.lastCursor().stream()));
    List<SyncResult> results = MirrorThreads.finish(runs, source, head.get());
    if (request.dryRun() || runs.stream().allMatch(MirrorSync.Run::wroteNothing)) {
      return Optional.of(results);
    }
    lastWritten = head.get().position();
    if (source.stillExists(head.get())) {
      return Optional.of(results);
    }
    takeBack(table, format);
    return Optional.empty();
  }

  /** What we wrote into a dropped table's folder would fail the job's next CREATE. */
  private void takeBack(OpenTable table, Optional<TableFormat> sourceFormat) {
    lastWritten = null;
    targets(sourceFormat)
        .map(target -> table.mirror(target).remove())
        .forEach(removal -> removal.problem().ifPresent(LOG::debug));
  }

  private static List<SyncResult> stopped(List<MirrorSync.Run> runs, RuntimeException problem) {
    return runs.stream().map(run -> run.stoppedBy(problem)).collect(toList());
  }

  private List<SyncResult> withoutSource(OpenTable table, TableFormat expected) {
    List<TableFormat> found = table.formatsInFolder();
    if (!found.isEmpty() && !found.contains(expected)) {
      throw Holds.WRONG_SOURCE_FORMAT.held(expected, table.context().basePath(), found.get(0));
    }
    return forEachTarget(Optional.of(expected), SyncReport::noSource);
  }

  public synchronized List<RemovalResult> removeMirrors() {
    try {
      OpenTable table = open();
      return targets(table.sourceFormat(table.complete(SyncRequest.INCREMENTAL)))
          .map(target -> table.mirror(target).remove())
          .collect(toList());
    } catch (RuntimeException problem) {
      return targets(spec.sourceFormat())
          .map(target -> new SyncReport(spec, target).removalFailed(problem))
          .collect(toList());
    }
  }

  public synchronized Map<String, String> sourceProperties() {
    OpenTable table = open();
    return table
        .sourceFormat(table.complete(SyncRequest.INCREMENTAL))
        .map(format -> table.source(format).properties())
        .orElse(Map.of());
  }

  private OpenTable open() {
    if (openTable == null || openTable.context().storage().linkHasMoved()) {
      openTable = new OpenTable(spec, configuration, formats);
    }
    return openTable;
  }

  private Stream<TableFormat> targets(Optional<TableFormat> sourceFormat) {
    return spec.targets().stream().filter(target -> !sourceFormat.equals(Optional.of(target)));
  }

  private List<SyncResult> forEachTarget(
      Optional<TableFormat> sourceFormat, Function<SyncReport, SyncResult> result) {
    return targets(sourceFormat)
        .map(target -> result.apply(new SyncReport(spec, target)))
        .collect(toList());
  }
}
