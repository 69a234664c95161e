package org.apache.xtable.engine.inspect;

import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.xtable.engine.api.MirrorStatus;
import org.apache.xtable.engine.api.MirrorStatus.Lag;
import org.apache.xtable.engine.api.MirrorStatus.State;
import org.apache.xtable.engine.api.SyncResult;
import org.apache.xtable.engine.api.SyncStatus;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.spi.Cursor;
import org.apache.xtable.engine.spi.MirrorSnapshot;
import org.apache.xtable.engine.spi.ReaderLag;
import org.apache.xtable.engine.spi.SourceVersion;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** How far one mirror has followed its source: the version of each, if readable, and the lag. */
final class MirrorProgress {
  static final MirrorProgress UNKNOWN = new MirrorProgress();

  private static final Logger LOG = LoggerFactory.getLogger(MirrorProgress.class);

  private @Nullable String sourceVersion;
  private @Nullable String mirrorVersion;
  private @Nullable Lag lag;
  private @Nullable ReaderLag readerLag;

  private MirrorProgress() {}

  MirrorProgress(InspectedTable table, TableFormat target) {
    Optional<MirrorSnapshot> mirror = ifReadable(() -> Optional.of(table.mirror(target)));
    Optional<Cursor> cursor = ifReadable(() -> mirror.flatMap(MirrorSnapshot::cursor));
    // Only readers that go by a pointer folder can lag, so other mirrors' contents are not opened.
    if (cursor.isPresent() && table.target(target).pointerFolder().isPresent()) {
      readerLag = ifReadable(() -> mirror.orElseThrow().contents().readerLag()).orElse(null);
    }
    Cursor seen = (readerLag == null ? cursor : readerLag.cursor()).orElse(null);
    SourceVersion head = ifReadable(table::head).orElse(null);
    mirrorVersion = seen == null ? null : seen.position().version();
    sourceVersion = head == null ? null : head.position().version();
    if (seen != null && head != null) {
      lag =
          ifReadable(() -> table.positionOf(seen, head).flatMap(head.history()::commitTimesSince))
              .map(MirrorProgress::lag)
              .orElse(null);
    }
  }

  private static <T> Optional<T> ifReadable(Supplier<Optional<T>> read) {
    try {
      return read.get();
    } catch (RuntimeException problem) {
      LOG.debug("A version cannot be read, which the dry run will report", problem);
      return Optional.empty();
    }
  }

  private static Lag lag(List<Instant> missedCommits) {
    Instant now = Instant.now();
    // The store's clock may be ahead of ours.
    Instant oldest =
        missedCommits.stream().filter(now::isAfter).min(Comparator.naturalOrder()).orElse(now);
    return Lag.of(missedCommits.size(), Duration.between(oldest, now));
  }

  /** Whether readers see an older version than the mirror's newest, which a dry run misses. */
  boolean readersLag() {
    return readerLag != null;
  }

  MirrorStatus given(SyncResult dryRun) {
    TableFormat target = dryRun.target();
    String reason;
    if (dryRun.status() != SyncStatus.UP_TO_DATE) {
      String pending =
          String.format(
              "The next sync adds %s files and removes %s.",
              dryRun.filesAdded(), dryRun.filesRemoved());
      reason = dryRun.problem().orElse(pending);
    } else if (readerLag != null) {
      reason = readerLag.description() + " The next sync mends that, if it can write there.";
    } else {
      String version = dryRun.sourceVersion().orElse(null);
      return MirrorStatus.of(
          target, State.CURRENT, version, version, Lag.NONE, null, null, dryRun.readerLimits());
    }
    String code = dryRun.code().orElse(null);
    return MirrorStatus.of(
        target,
        state(dryRun),
        sourceVersion,
        mirrorVersion,
        lag,
        code,
        reason,
        dryRun.readerLimits());
  }

  /** The state of a mirror that is not current for its readers. */
  private State state(SyncResult dryRun) {
    switch (dryRun.status()) {
      case UP_TO_DATE:
      case SYNCED:
        return mirrorVersion == null ? State.MISSING : State.BEHIND;
      case HELD:
        return State.HELD;
      case NO_SOURCE:
        return State.NO_SOURCE;
      default:
        return State.FAILED;
    }
  }
}
