package org.apache.xtable.engine.sync;

import static java.util.stream.Collectors.toList;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.hadoop.conf.Configuration;
import org.apache.xtable.engine.api.MirroredTable;
import org.apache.xtable.engine.api.RemovalResult;
import org.apache.xtable.engine.api.SyncRequest;
import org.apache.xtable.engine.api.SyncResult;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.api.TableSpec;
import org.apache.xtable.engine.catalog.Publisher;
import org.apache.xtable.engine.hold.CannotSyncException;
import org.apache.xtable.engine.hold.HeldException;
import org.apache.xtable.engine.hold.Holds;
import org.apache.xtable.engine.memory.MemoryAccount;
import org.apache.xtable.engine.model.Position;
import org.apache.xtable.engine.spi.Cursor;
import org.apache.xtable.engine.spi.Formats;
import org.apache.xtable.engine.sync.change.SourceThread;
import org.apache.xtable.engine.sync.change.Version;
import org.jspecify.annotations.Nullable;

/**
 * Syncs all mirrors of one table, and turns whatever goes wrong into a result. {@link #pass} has
 * the steps of a sync, in order.
 */
public final class TableSync {
  private static final int MAX_PASSES = 6;

  private final TableSpec spec;
  private final Configuration configuration;
  private final Formats formats;
  private final SideOffers offers;
  private final KeptTable kept;
  private final MirrorRemoval removal;

  /** One for each target, used while the mirrors have stored different settings. */
  private final Map<TableFormat, TableSync> apart = new EnumMap<>(TableFormat.class);

  /** The cursors as the last pass left them. */
  private Map<TableFormat, Cursor> seenCursors = Map.of();

  private Consumer<SeenMirror> observer = seen -> {};

  public TableSync(
      TableSpec spec, Configuration configuration, Formats formats, Optional<Publisher> publisher) {
    this(
        spec,
        configuration,
        formats,
        publisher,
        wanted -> new OpenTable(wanted, configuration, formats));
  }

  /** Goes on with a table that an inspection has opened, and with all that it has read. */
  public TableSync(OpenTable table, Configuration configuration, Formats formats) {
    this(
        table.context().spec(),
        configuration,
        formats,
        Optional.empty(),
        wanted ->
            wanted.equals(table.context().spec())
                ? table
                : new OpenTable(wanted, configuration, formats));
  }

  private TableSync(
      TableSpec spec,
      Configuration configuration,
      Formats formats,
      Optional<Publisher> publisher,
      Function<TableSpec, OpenTable> opener) {
    this.spec = spec;
    this.configuration = configuration;
    this.formats = formats;
    this.kept = new KeptTable(spec, opener, publisher);
    this.removal = new MirrorRemoval(kept);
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
        OpenTable table = kept.open();
        table.context().serve(request);
        Optional<SyncContext> sync = table.prepare(request);
        Optional<List<SyncResult>> results =
            sync.isEmpty()
                ? Optional.of(kept.forEachTarget(Optional.empty(), SyncReport::noSource))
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
      return kept.forEachTarget(
          spec.sourceFormat(),
          report ->
              report.stoppedBy(
                  problem,
                  Optional::empty,
                  file ->
                      kept.ifOpen()
                          .filter(open -> open.mirror(report.target()).owns(file))
                          .isPresent()));
    } finally {
      // Lets go of the request's executors, and of the footers that were read.
      kept.ifOpen().ifPresent(open -> open.context().serve(SyncRequest.INCREMENTAL));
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
    PassStart start = new PassStart(sync, runs, source, kept.place());
    PassEnd end = new PassEnd(kept, removal, sync);
    Optional<Version> head;
    try (MemoryAccount.Membership unused = sync.table().memory().joinDriver()) {
      end.readAhead();
      Supplier<Optional<Version>> readHead = start.read(seenCursors);
      seenCursors = start.cursors();
      Optional<TableSpec> wanted = KeptSettings.fillIn(kept.place().spec(), seenCursors);
      if (wanted.filter(kept::hasSettings).isEmpty()) {
        return withOtherSettings(wanted, sync);
      }
      try {
        head = readHead.get();
      } catch (RuntimeException problem) {
        return startsAgainAfter(problem, table, sync)
            ? Optional.empty()
            : Optional.of(stop(runs, problem, end));
      }
      if (head.isEmpty()) {
        return withoutHead(table, sync);
      }
      if (kept.movesMirrors(table, sync)) {
        return Optional.empty();
      }
      requireAssumedProperties(sync);
      PartitionZones.choose(sync.table(), head.get().position(), seenCursors.values().stream());
      commitAndMaintain(sync, runs, source, head.get());
      seenCursors = start.cursorsAfterCommits();
      if (wasDroppedUnderUs(sync, runs, source, head.get().position())
          || runs.stream().anyMatch(MirrorRun::metNewSettings)) {
        return Optional.empty();
      }
    }
    List<MirrorRun> wanted = runs.stream().filter(run -> !run.staysRemoved()).collect(toList());
    return Optional.of(finish(wanted, head.get().position(), end));
  }

  private Optional<List<SyncResult>> withOtherSettings(
      Optional<TableSpec> wanted, SyncContext sync) {
    if (wanted.isPresent()) {
      kept.reopenWith(wanted.get());
      return Optional.empty();
    }
    List<SyncResult> results = new ArrayList<>();
    for (KeptMirror mirror : sync.mirrors()) {
      results.addAll(
          apart
              .computeIfAbsent(
                  mirror.format(),
                  target ->
                      new TableSync(spec.withOnly(target), configuration, formats, kept.publisher())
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

  private boolean wasDroppedUnderUs(
      SyncContext sync, List<MirrorRun> runs, SourceThread source, Position head) {
    if (sync.request().dryRun() || runs.stream().noneMatch(MirrorRun::mayHaveWritten)) {
      return false;
    }
    removal.wroteFor(head);
    return removal.takeBackUnless(source.watch()::existsAfterWrites, sync);
  }

  private List<SyncResult> finish(List<MirrorRun> runs, @Nullable Position head, PassEnd end) {
    runs.forEach(run -> observer.accept(run.seen()));
    runs.forEach(run -> run.explainHold(offers));
    return end.publish(runs, head);
  }

  private List<SyncResult> stop(List<MirrorRun> runs, RuntimeException problem, PassEnd end) {
    runs.forEach(run -> run.stop(problem));
    return finish(runs, null, end);
  }

  /** A head may be held only because the mirrors' place or the source's format has changed. */
  private boolean startsAgainAfter(RuntimeException problem, OpenTable table, SyncContext sync) {
    if (!(problem instanceof HeldException)) {
      return false;
    }
    if (kept.movesMirrors(table, sync) || table.hasNewFormat(sync)) {
      return true;
    }
    if (((HeldException) problem).code().equals(Holds.SOURCE_IS_MIRROR.code())) {
      requireNoOtherFormat(table, sync);
    }
    return false;
  }

  private Optional<List<SyncResult>> withoutHead(OpenTable table, SyncContext sync) {
    // A folder is deleted file by file, so the check after our last write may have come too soon.
    if (!sync.request().dryRun()) {
      removal.takeBackUnless(sync.source()::stillExists, sync);
    }
    if (table.hasNewFormat(sync)) {
      return Optional.empty();
    }
    requireNoOtherFormat(table, sync);
    return Optional.of(kept.forEachTarget(Optional.of(sync.sourceFormat()), SyncReport::noSource));
  }

  private static void requireNoOtherFormat(OpenTable table, SyncContext sync) {
    List<TableFormat> found = table.formatsInFolder();
    if (!found.isEmpty() && !found.contains(sync.sourceFormat())) {
      throw Holds.WRONG_SOURCE_FORMAT.held(
          sync.sourceFormat(), sync.table().basePath(), found.get(0));
    }
  }

  public synchronized List<RemovalResult> removeMirrors() {
    return removal.removeAll();
  }
}
