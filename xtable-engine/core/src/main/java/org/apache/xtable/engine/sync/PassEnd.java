package org.apache.xtable.engine.sync;

import static java.util.stream.Collectors.toList;

import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.xtable.engine.api.PublicationResult;
import org.apache.xtable.engine.api.SyncResult;
import org.apache.xtable.engine.api.SyncStatus;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.catalog.MirrorEntries;
import org.apache.xtable.engine.model.Position;
import org.apache.xtable.engine.spi.Source;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What follows the commits of one pass: the catalog entries, and each mirror's result. */
final class PassEnd {
  private static final Logger LOG = LoggerFactory.getLogger(PassEnd.class);

  private final KeptTable kept;
  private final MirrorRemoval removal;
  private final SyncContext sync;
  private final Map<TableFormat, Optional<MirrorEntries>> entriesByFormat =
      new EnumMap<>(TableFormat.class);

  PassEnd(KeptTable kept, MirrorRemoval removal, SyncContext sync) {
    this.kept = kept;
    this.removal = removal;
    this.sync = sync;
  }

  /** Starts to read the lists of entries, which serves a pass that finds nothing to write. */
  void readAhead() {
    if (!sync.request().dryRun() && !kept.asked().publications().isEmpty()) {
      sync.mirrors().stream()
          .flatMap(mirror -> entriesOf(mirror).stream())
          .filter(MirrorEntries::areWanted)
          .forEach(MirrorEntries::readAhead);
    }
  }

  private Optional<MirrorEntries> entriesOf(KeptMirror mirror) {
    return entriesByFormat.computeIfAbsent(
        mirror.format(), format -> kept.entriesOf(sync.table(), mirror));
  }

  /** Runs after every mirror's commit, so that a slow catalog delays none of them. */
  List<SyncResult> publish(List<MirrorRun> runs, @Nullable Position head) {
    if (sync.request().dryRun()) {
      return runs.stream().map(MirrorRun::result).collect(toList());
    }
    for (MirrorRun run : runs) {
      TableFormat format = run.mirror().format();
      if (!run.hasFailed()) {
        removal.removeExposed(format).ifPresent(run::leftTableFolder);
      }
      if (run.hasCommitted() || run.lastCursor().isPresent()) {
        kept.place().forgetSettings(format);
      }
    }
    if (kept.publisher().isEmpty()
        || (kept.asked().publications().isEmpty() && runs.stream().noneMatch(this::hasMoved))) {
      return runs.stream().map(MirrorRun::result).collect(toList());
    }
    // A catalog must not name a commit that a power cut can still undo.
    sync.table().storage().flush();
    kept.publisher().get().startSync();
    return runs.stream().map(run -> publish(run, head)).collect(toList());
  }

  /** Whether the mirror was last written in another folder, which its entries may still name. */
  private boolean hasMoved(MirrorRun run) {
    String here = sync.table().storage().portableName(sync.table().basePath());
    return run.lastCursor()
        .flatMap(cursor -> cursor.settings().basePath())
        .filter(path -> !path.equals(here))
        .isPresent();
  }

  /** A held mirror is published too, at the version that it has. */
  private SyncResult publish(MirrorRun run, @Nullable Position head) {
    SyncResult result = run.result();
    MirrorEntries entries = entriesOf(run.mirror()).orElseThrow();
    if (result.status() == SyncStatus.FAILED
        || result.sourceVersion().isEmpty()
        || !(entries.areWanted() || hasMoved(run))) {
      return result;
    }
    List<PublicationResult> published = entries.update(sync.request(), !run.mayHaveWritten());
    // Publishing writes into the table's folder, which may have been dropped meanwhile.
    if (head != null && entries.mayHaveWritten() && isGone(sync.source(), head)) {
      removal.takeBack(sync, run.mirror());
    }
    return result.with(published);
  }

  private boolean isGone(Source source, Position head) {
    try {
      return !source.stillExists(head);
    } catch (RuntimeException unreadable) {
      LOG.debug("Cannot tell whether {} still exists", kept.asked().name(), unreadable);
      return false;
    }
  }
}
