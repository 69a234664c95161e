package org.apache.xtable.engine.sync;

import static java.util.stream.Collectors.toList;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.hadoop.conf.Configuration;
import org.apache.xtable.engine.api.MirroredTable;
import org.apache.xtable.engine.api.PublicationResult;
import org.apache.xtable.engine.api.RemovalResult;
import org.apache.xtable.engine.api.SyncRequest;
import org.apache.xtable.engine.api.SyncResult;
import org.apache.xtable.engine.api.SyncStatus;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.api.TableSpec;
import org.apache.xtable.engine.catalog.MirrorEntries;
import org.apache.xtable.engine.catalog.Publisher;
import org.apache.xtable.engine.hold.CannotSyncException;
import org.apache.xtable.engine.hold.HeldException;
import org.apache.xtable.engine.hold.Holds;
import org.apache.xtable.engine.memory.MemoryAccount;
import org.apache.xtable.engine.model.Position;
import org.apache.xtable.engine.parallel.Parallel;
import org.apache.xtable.engine.spi.Cursor;
import org.apache.xtable.engine.spi.Formats;
import org.apache.xtable.engine.spi.Source;
import org.apache.xtable.engine.spi.TableContext;
import org.apache.xtable.engine.sync.change.SourceThread;
import org.apache.xtable.engine.sync.change.Version;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Syncs all mirrors of one table, and turns whatever goes wrong into a result. {@link #pass} has
 * the steps of a sync, in order.
 */
public final class TableSync {
  private static final Logger LOG = LoggerFactory.getLogger(TableSync.class);
  private static final int MAX_PASSES = 6;

  private final TableSpec spec;
  private final Configuration configuration;
  private final Formats formats;
  private final Optional<Publisher> publisher;
  private final SideOffers offers;
  private final MirrorPlace place;
  private @Nullable OpenTable openTable;

  /** The spec, with the settings that it leaves out as the mirrors had them when last read. */
  private TableSpec filledIn;

  /** One for each target, used while the mirrors have stored different settings. */
  private final Map<TableFormat, TableSync> apart = new EnumMap<>(TableFormat.class);

  /** The source version that mirrors were last written for. */
  private @Nullable Position lastWritten;

  private Consumer<SeenMirror> observer = seen -> {};

  public TableSync(
      TableSpec spec, Configuration configuration, Formats formats, Optional<Publisher> publisher) {
    this.spec = spec;
    this.filledIn = spec;
    this.place = new MirrorPlace(spec);
    this.configuration = configuration;
    this.formats = formats;
    this.publisher = publisher;
    this.offers = new SideOffers(context -> new OpenTable(context, configuration, formats));
  }

  /**
   * Has each sync pass on what it read of each mirror, so that an inspection need not read it
   * again.
   */
  public synchronized TableSync observedBy(Consumer<SeenMirror> taker) {
    observer = taker;
    return this;
  }

  /** Whether what a hold says of side files goes by every file, or by a sample as usual. */
  public synchronized TableSync offeringByAllFiles(boolean byAll) {
    offers.checkAllFiles(byAll);
    return this;
  }

  public synchronized List<SyncResult> sync(SyncRequest request) {
    try {
      for (int passes = 0; passes < MAX_PASSES; passes++) {
        OpenTable table = open();
        table.context().serve(request);
        Optional<SyncContext> sync = table.prepare(request);
        Optional<List<SyncResult>> results =
            sync.isEmpty()
                ? Optional.of(forEachTarget(Optional.empty(), SyncReport::noSource))
                : pass(table, sync.get());
        if (results.isPresent()) {
          return results.get();
        }
      }
      throw new CannotSyncException(
          "The table is being dropped and created again faster than it can be read");
    } catch (MirroredTable.OtherProperties other) {
      throw other;
    } catch (RuntimeException | Error problem) {
      return forEachTarget(
          spec.sourceFormat(),
          report ->
              report.stoppedBy(
                  problem,
                  Optional::empty,
                  file -> openTable != null && openTable.mirror(report.target()).owns(file)));
    } finally {
      // Lets go of the request's executors, and of the footers that were read.
      if (openTable != null) {
        openTable.context().serve(SyncRequest.INCREMENTAL);
      }
    }
  }

  /**
   * Empty if the source was replaced or the settings were not as assumed, which calls for another
   * pass.
   */
  private Optional<List<SyncResult>> pass(OpenTable table, SyncContext sync) {
    List<MirrorRun> runs =
        sync.mirrors().stream().map(mirror -> new MirrorRun(sync, mirror)).collect(toList());
    SourceThread source = new SourceThread(sync.table(), sync.source(), sync.request());
    Optional<Version> head;
    try (MemoryAccount.Membership unused = sync.table().memory().joinDriver()) {
      // The cursors are read first, so that no mirror is ever ahead of the head that we see.
      Parallel.forEach(runs, MirrorRun::readCursor);
      Optional<TableSpec> wanted = KeptSettings.fillIn(place.spec(), lastCursors(runs));
      if (!wanted.equals(Optional.of(filledIn))) {
        return withOtherSettings(wanted, sync);
      }
      sync.source().beforeHead(lastCursors(runs).values());
      try {
        head = source.head();
      } catch (RuntimeException problem) {
        return problem instanceof HeldException && movesMirrors(table, sync)
            ? Optional.empty()
            : withUnreadableHead(table, sync, runs, problem);
      }
      if (head.isEmpty()) {
        return withoutHead(table, sync);
      }
      if (movesMirrors(table, sync)) {
        return Optional.empty();
      }
      requireAssumedProperties(sync);
      commitAndMaintain(sync, runs, source, head.get());
      if (wasDroppedUnderUs(sync, runs, head.get().position())
          || runs.stream().anyMatch(MirrorRun::metNewSettings)) {
        return Optional.empty();
      }
    }
    List<MirrorRun> wanted = runs.stream().filter(run -> !run.staysRemoved()).collect(toList());
    return Optional.of(publish(sync, wanted, head.get().position()));
  }

  /** Whether the source calls for its mirrors to lie elsewhere than this pass took them to. */
  private boolean movesMirrors(OpenTable table, SyncContext sync) {
    if (!place.moves(table, sync)) {
      return false;
    }
    filledIn = place.spec();
    openTable = null;
    return true;
  }

  private Map<TableFormat, Cursor> lastCursors(List<MirrorRun> runs) {
    Map<TableFormat, Cursor> cursors = new EnumMap<>(TableFormat.class);
    for (MirrorRun run : runs) {
      TableFormat format = run.mirror().format();
      run.lastCursor()
          .or(() -> place.exposedCursor(format))
          .ifPresent(at -> cursors.put(format, at));
    }
    return cursors;
  }

  private Optional<List<SyncResult>> withOtherSettings(
      Optional<TableSpec> wanted, SyncContext sync) {
    if (wanted.isPresent()) {
      filledIn = wanted.get();
      openTable = null;
      return Optional.empty();
    }
    List<SyncResult> results = new ArrayList<>();
    for (KeptMirror mirror : sync.mirrors()) {
      results.addAll(
          apart
              .computeIfAbsent(
                  mirror.format(),
                  target ->
                      new TableSync(spec.withOnly(target), configuration, formats, publisher)
                          .observedBy(observer)
                          .offeringByAllFiles(offers.checksAllFiles()))
              .sync(sync.request()));
    }
    return Optional.of(results);
  }

  private static void requireAssumedProperties(SyncContext sync) {
    Map<String, String> found = TableSpec.oursAmong(sync.source().lastProperties());
    if (!sync.request().assumedProperties().orElse(found).equals(found)) {
      throw new MirroredTable.OtherProperties(found);
    }
  }

  private void commitAndMaintain(
      SyncContext sync, List<MirrorRun> runs, SourceThread source, Version head) {
    PartitionZones.choose(sync.table(), head.position(), lastCursors(runs).values().stream());
    source.serve(
        runs.stream()
            .<Runnable>map(run -> () -> run.commitAndMaintain(source, head))
            .collect(toList()));
    if (!sync.request().dryRun() && runs.stream().anyMatch(MirrorRun::hasCommitted)) {
      sync.source().afterMirroring();
    }
    runs.stream()
        .filter(MirrorRun::isSideUpkeepDue)
        .findFirst()
        .ifPresent(MirrorRun::deleteUnneededSideFiles);
  }

  private boolean wasDroppedUnderUs(SyncContext sync, List<MirrorRun> runs, Position head) {
    if (sync.request().dryRun() || runs.stream().noneMatch(MirrorRun::mayHaveWritten)) {
      return false;
    }
    lastWritten = head;
    return takeBackIfDropped(sync, head);
  }

  /** Removes a dropped source's mirrors, as leftover files would fail the job's next CREATE. */
  private boolean takeBackIfDropped(SyncContext sync, Position written) {
    if (sync.source().stillExists(written)) {
      return false;
    }
    lastWritten = null;
    sync.mirrors().forEach(mirror -> takeBack(sync, mirror));
    return true;
  }

  /** The entries stay, with their grants, as the table may be created again. */
  private void takeBack(SyncContext sync, KeptMirror mirror) {
    mirror
        .remove()
        .problem()
        .ifPresentOrElse(
            LOG::debug,
            () ->
                entriesOf(sync.table(), mirror)
                    .filter(MirrorEntries::areWanted)
                    .ifPresent(MirrorEntries::forget));
    place.forgetSettings(mirror.format());
    place.deleteIfEmpty(sync.table());
  }

  private Optional<MirrorEntries> entriesOf(TableContext table, KeptMirror mirror) {
    return publisher.map(
        present -> new MirrorEntries(present, table, mirror.format(), mirror::target));
  }

  /** Runs after every mirror's commit, so that a slow catalog delays none of them. */
  private List<SyncResult> publish(
      SyncContext sync, List<MirrorRun> runs, @Nullable Position head) {
    runs.forEach(run -> observer.accept(run.seen()));
    runs.forEach(run -> run.explainHold(offers));
    if (!sync.request().dryRun()) {
      runs.stream()
          .filter(run -> !run.hasFailed())
          .forEach(run -> removeExposed(run.mirror().format()).ifPresent(run::leftTableFolder));
      runs.stream()
          .filter(run -> run.hasCommitted() || run.lastCursor().isPresent())
          .forEach(run -> place.forgetSettings(run.mirror().format()));
    }
    if (publisher.isEmpty()
        || sync.request().dryRun()
        || (spec.publications().isEmpty() && runs.stream().noneMatch(run -> hasMoved(sync, run)))) {
      return runs.stream().map(MirrorRun::result).collect(toList());
    }
    // A catalog must not name a commit that a power cut can still undo.
    sync.table().storage().flush();
    publisher.get().startSync();
    return runs.stream().map(run -> publish(sync, run, head)).collect(toList());
  }

  /** Whether the mirror was last written in another folder, which its entries may still name. */
  private static boolean hasMoved(SyncContext sync, MirrorRun run) {
    String here = sync.table().storage().portableName(sync.table().basePath());
    return run.lastCursor()
        .flatMap(cursor -> cursor.settings().basePath())
        .filter(path -> !path.equals(here))
        .isPresent();
  }

  /** A held mirror is published too, at the version that it has. */
  private SyncResult publish(SyncContext sync, MirrorRun run, @Nullable Position head) {
    SyncResult result = run.result();
    MirrorEntries entries = entriesOf(sync.table(), run.mirror()).orElseThrow();
    if (result.status() == SyncStatus.FAILED
        || result.sourceVersion().isEmpty()
        || !(entries.areWanted() || hasMoved(sync, run))) {
      return result;
    }
    List<PublicationResult> published = entries.update(sync.request());
    // Publishing writes into the table's folder, which may have been dropped meanwhile.
    if (head != null && entries.mayHaveWritten() && isGone(sync.source(), head)) {
      takeBack(sync, run.mirror());
    }
    return result.with(published);
  }

  private boolean isGone(Source source, Position head) {
    try {
      return !source.stillExists(head);
    } catch (RuntimeException unreadable) {
      LOG.debug("Cannot tell whether {} still exists", spec.name(), unreadable);
      return false;
    }
  }

  private Optional<List<SyncResult>> withUnreadableHead(
      OpenTable table, SyncContext sync, List<MirrorRun> runs, RuntimeException problem) {
    if (problem instanceof HeldException && table.hasNewFormat(sync)) {
      return Optional.empty();
    }
    if (problem instanceof HeldException
        && ((HeldException) problem).code().equals(Holds.SOURCE_IS_MIRROR.code())) {
      requireNoOtherFormat(table, sync);
    }
    runs.forEach(run -> run.stop(problem));
    return Optional.of(publish(sync, runs, null));
  }

  private Optional<List<SyncResult>> withoutHead(OpenTable table, SyncContext sync) {
    // A folder is deleted file by file, so the check after our last write may have come too soon.
    if (!sync.request().dryRun() && lastWritten != null) {
      takeBackIfDropped(sync, lastWritten);
    }
    if (table.hasNewFormat(sync)) {
      return Optional.empty();
    }
    requireNoOtherFormat(table, sync);
    return Optional.of(forEachTarget(Optional.of(sync.sourceFormat()), SyncReport::noSource));
  }

  private static void requireNoOtherFormat(OpenTable table, SyncContext sync) {
    List<TableFormat> found = table.formatsInFolder();
    if (!found.isEmpty() && !found.contains(sync.sourceFormat())) {
      throw Holds.WRONG_SOURCE_FORMAT.held(
          sync.sourceFormat(), sync.table().basePath(), found.get(0));
    }
  }

  public synchronized List<RemovalResult> removeMirrors() {
    try {
      OpenTable found = open();
      publisher.ifPresent(Publisher::startSync);
      Optional<SyncContext> sync = found.prepare(SyncRequest.INCREMENTAL);
      sync.ifPresent(source -> movesMirrors(found, source));
      OpenTable table = open();
      return OpenTable.targets(spec, sync.map(SyncContext::sourceFormat))
          .map(
              format -> {
                Optional<RemovalResult> exposed = removeExposed(format);
                RemovalResult result = remove(table, format);
                place.forgetSettings(format);
                place.deleteIfEmpty(table.context());
                return exposed
                    .filter(
                        first ->
                            first.status() == RemovalResult.Status.FAILED
                                || result.status() == RemovalResult.Status.NO_MIRROR)
                    .orElse(result);
              })
          .collect(toList());
    } catch (RuntimeException problem) {
      return forEachTarget(spec.sourceFormat(), report -> report.removalFailed(problem));
    }
  }

  private Optional<RemovalResult> removeExposed(TableFormat format) {
    return place.removeExposed(format, table -> remove(table, format));
  }

  private RemovalResult remove(OpenTable table, TableFormat format) {
    KeptMirror mirror = table.mirror(format);
    return entriesOf(table.context(), mirror).map(mirror::removeWith).orElseGet(mirror::remove);
  }

  private OpenTable open() {
    if (openTable == null || openTable.context().storage().linkHasMoved()) {
      openTable = new OpenTable(filledIn, configuration, formats);
    }
    return openTable;
  }

  private <R> List<R> forEachTarget(
      Optional<TableFormat> sourceFormat, Function<SyncReport, R> result) {
    return OpenTable.targets(spec, sourceFormat)
        .map(target -> result.apply(new SyncReport(spec, target)))
        .collect(toList());
  }
}
