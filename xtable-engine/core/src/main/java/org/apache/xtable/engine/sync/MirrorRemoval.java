package org.apache.xtable.engine.sync;

import static java.util.stream.Collectors.toList;

import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.apache.xtable.engine.api.RemovalResult;
import org.apache.xtable.engine.api.SyncRequest;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.catalog.MirrorEntries;
import org.apache.xtable.engine.catalog.Publisher;
import org.apache.xtable.engine.model.Position;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Removes a table's mirrors: when asked to, when they move, and when the source is dropped. */
final class MirrorRemoval {
  private static final Logger LOG = LoggerFactory.getLogger(MirrorRemoval.class);

  private final KeptTable kept;
  private final MirrorPlace place;

  /** The source version that mirrors were last written for. */
  private @Nullable Position lastWritten;

  MirrorRemoval(KeptTable kept) {
    this.kept = kept;
    this.place = kept.place();
  }

  List<RemovalResult> removeAll() {
    try {
      OpenTable found = kept.open();
      kept.publisher().ifPresent(Publisher::startSync);
      Optional<SyncContext> sync = found.prepare(SyncRequest.INCREMENTAL);
      sync.ifPresent(source -> kept.movesMirrors(found, source));
      OpenTable table = kept.open();
      return OpenTable.targets(kept.asked(), sync.map(SyncContext::sourceFormat))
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
      return kept.forEachTarget(
          kept.asked().sourceFormat(), report -> report.removalFailed(problem));
    }
  }

  Optional<RemovalResult> removeExposed(TableFormat format) {
    return place.removeExposed(format, table -> remove(table, format));
  }

  private RemovalResult remove(OpenTable table, TableFormat format) {
    KeptMirror mirror = table.mirror(format);
    return kept.entriesOf(table.context(), mirror)
        .map(mirror::removeWith)
        .orElseGet(mirror::remove);
  }

  void wroteFor(Position head) {
    lastWritten = head;
  }

  /**
   * Removes the mirrors that were written for a source that has been dropped since, as leftover
   * files would fail the job's next CREATE. Returns whether it was dropped.
   */
  boolean takeBackUnless(Predicate<Position> stillExists, SyncContext sync) {
    if (lastWritten == null || stillExists.test(lastWritten)) {
      return false;
    }
    lastWritten = null;
    sync.mirrors().forEach(mirror -> takeBack(sync, mirror));
    return true;
  }

  /** The entries stay, with their grants, as the table may be created again. */
  void takeBack(SyncContext sync, KeptMirror mirror) {
    mirror
        .remove()
        .problem()
        .ifPresentOrElse(
            LOG::debug,
            () ->
                kept.entriesOf(sync.table(), mirror)
                    .filter(MirrorEntries::areWanted)
                    .ifPresent(MirrorEntries::forget));
    place.forgetSettings(mirror.format());
    place.deleteIfEmpty(sync.table());
  }
}
