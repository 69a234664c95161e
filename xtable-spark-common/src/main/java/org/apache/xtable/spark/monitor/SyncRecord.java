package org.apache.xtable.spark.monitor;

import com.google.auto.value.AutoValue;
import java.time.Instant;
import java.util.Optional;
import org.apache.xtable.engine.api.SyncResult;
import org.apache.xtable.engine.api.SyncStatus;
import org.jspecify.annotations.Nullable;

/** How a sync by this driver left one mirror. Immutable. */
@AutoValue
abstract class SyncRecord {

  static SyncRecord of(
      String table, SyncResult result, Instant endedAt, @Nullable Instant behindSince) {
    return new AutoValue_SyncRecord(table, result, endedAt, Optional.ofNullable(behindSince));
  }

  abstract String table();

  abstract SyncResult result();

  abstract Instant endedAt();

  /** When the oldest sync began that has not brought the mirror up to date. */
  abstract Optional<Instant> behindSince();

  boolean needsAttention() {
    return fellShort(result()) || isUnpublished();
  }

  /** Whether a catalog entry failed to publish, so that its readers may see an older version. */
  boolean isUnpublished() {
    return !result().publicationProblems().isEmpty();
  }

  static boolean fellShort(SyncResult result) {
    return result.status() == SyncStatus.HELD || result.status() == SyncStatus.FAILED;
  }

  /** This record while another sync runs, whose time counts as lag until it ends. */
  SyncRecord syncingSince(Instant start) {
    return of(table(), result(), endedAt(), behindSince().orElse(start));
  }
}
