package org.apache.xtable.spark.monitor;

import java.time.Instant;
import java.util.Optional;
import org.apache.xtable.engine.api.SyncResult;
import org.apache.xtable.engine.api.SyncStatus;
import org.jspecify.annotations.Nullable;

/** How a sync by this driver left one mirror. Immutable. */
final class SyncRecord {
  private final String table;
  private final SyncResult result;
  private final Instant endedAt;
  private final @Nullable Instant behindSince;

  SyncRecord(String table, SyncResult result, Instant endedAt, @Nullable Instant behindSince) {
    this.table = table;
    this.result = result;
    this.endedAt = endedAt;
    this.behindSince = behindSince;
  }

  String table() {
    return table;
  }

  SyncResult result() {
    return result;
  }

  Instant endedAt() {
    return endedAt;
  }

  /** When the oldest sync began that has not brought the mirror up to date. */
  Optional<Instant> behindSince() {
    return Optional.ofNullable(behindSince);
  }

  boolean needsAttention() {
    return fellShort(result) || isUnpublished();
  }

  /** Whether a catalog entry failed to publish, so that its readers may see an older version. */
  boolean isUnpublished() {
    return !result.publicationProblems().isEmpty();
  }

  static boolean fellShort(SyncResult result) {
    return result.status() == SyncStatus.HELD || result.status() == SyncStatus.FAILED;
  }

  /** This record while another sync runs, whose time counts as lag until it ends. */
  SyncRecord syncingSince(Instant start) {
    return new SyncRecord(table, result, endedAt, behindSince().orElse(start));
  }
}
