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
  static final MirrorProgress UNKNOWN = new MirrorProgress(null, null, null, null);

  private static final Logger LOG = LoggerFactory.getLogger(MirrorProgress.class);

  private final @Nullable String sourceVersion;
  private final @Nullable String mirrorVersion;
  private final @Nullable Lag lag;
  private final @Nullable ReaderLag readerLag;

  private MirrorProgress(
      @Nullable String sourceVersion,
      @Nullable String mirrorVersion,
      @Nullable Lag lag,
      @Nullable ReaderLag readerLag) {
    this.sourceVersion = sourceVersion;
    this.mirrorVersion = mirrorVersion;
    this.lag = lag;
    this.readerLag = readerLag;
  }

  static MirrorProgress of(InspectedTable table, TableFormat target) {
    Optional<MirrorSnapshot> mirror = ifReadable(() -> Optional.of(table.mirror(target)));
    // Readers can lag only where they go by a pointer folder. Other mirrors are not opened for
    // this.
    Optional<ReaderLag> readerLag =
        ifReadable(
            () ->
                mirror
                    .filter(found -> found.cursor().isPresent())
                    .filter(found -> table.target(target).pointerFolder().isPresent())
                    .flatMap(found -> found.contents().readerLag()));
    Optional<Cursor> cursor =
        readerLag
            .map(ReaderLag::cursor)
            .orElseGet(() -> ifReadable(() -> mirror.flatMap(MirrorSnapshot::cursor)));
    Optional<SourceVersion> head = ifReadable(table::head);
    Optional<List<Instant>> missed =
        ifReadable(
            () ->
                head.flatMap(
                    newest ->
                        cursor
                            .flatMap(at -> table.positionOf(at, newest))
                            .flatMap(newest.history()::commitTimesSince)));
    return new MirrorProgress(
        head.map(newest -> newest.position().version()).orElse(null),
        cursor.map(at -> at.position().version()).orElse(null),
        missed.map(MirrorProgress::lag).orElse(null),
        readerLag.orElse(null));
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
    return new Lag(missedCommits.size(), Duration.between(oldest, now));
  }

  /** Whether readers see an older version than the mirror's newest, which a dry run misses. */
  boolean readersLag() {
    return readerLag != null;
  }

  MirrorStatus given(SyncResult dryRun) {
    if (dryRun.status() == SyncStatus.UP_TO_DATE && readerLag != null) {
      return new MirrorStatus(
          dryRun.target(),
          state(SyncStatus.SYNCED),
          sourceVersion,
          mirrorVersion,
          lag,
          null,
          readerLag.description() + " The next sync mends that, if it can write there.");
    }
    if (dryRun.status() == SyncStatus.UP_TO_DATE) {
      String version = dryRun.sourceVersion().orElse(null);
      return new MirrorStatus(
          dryRun.target(), State.CURRENT, version, version, Lag.NONE, null, null);
    }
    String reason =
        dryRun
            .problem()
            .orElse(
                "The next sync adds "
                    + dryRun.filesAdded()
                    + " files and removes "
                    + dryRun.filesRemoved()
                    + ".");
    return new MirrorStatus(
        dryRun.target(),
        state(dryRun.status()),
        sourceVersion,
        mirrorVersion,
        lag,
        dryRun.code().orElse(null),
        reason);
  }

  private State state(SyncStatus dryRun) {
    switch (dryRun) {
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
