package org.apache.xtable.engine.format.iceberg.target;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import org.apache.iceberg.ManifestContent;
import org.apache.xtable.engine.format.iceberg.manifest.ManifestEntry;
import org.apache.xtable.engine.memory.MemoryAccount;
import org.apache.xtable.engine.model.TextDigest;
import org.jspecify.annotations.Nullable;

/**
 * The entries that a mirror had before a commit that writes all of them again. An entry for the
 * same rows keeps the snapshot that first added it, so that a stream does not read them twice.
 */
final class EarlierEntries {
  /** This many digests with their origins take about the memory of one data file's path. */
  private static final int ORIGINS_PER_PATH = 3;

  /** When an entry was first added. */
  static final class Origin {
    final long snapshotId;
    final long dataSequenceNumber;
    final @Nullable Long fileSequenceNumber;

    Origin(ManifestEntry entry) {
      this.snapshotId = entry.snapshotId();
      this.dataSequenceNumber = entry.dataSequenceNumber();
      this.fileSequenceNumber = entry.fileSequenceNumber();
    }
  }

  private final ManifestContent content;
  private final Function<ManifestEntry, String> rows;
  private final MemoryAccount memory;
  private final Map<UUID, Origin> unmatched = new HashMap<>();

  /** The function gives equal texts for two entries that stand for the same rows. */
  EarlierEntries(
      ManifestContent content, Function<ManifestEntry, String> rows, MemoryAccount memory) {
    this.content = content;
    this.rows = rows;
    this.memory = memory;
  }

  void hadEntry(ManifestEntry entry) {
    unmatched.put(digest(entry), new Origin(entry));
    memory.keepFiles(content, unmatched.size() / ORIGINS_PER_PATH);
  }

  /** Returns the origin of the earlier entry for the same rows, and forgets that entry. */
  Optional<Origin> takeOriginOf(ManifestEntry entry) {
    return unmatched.isEmpty()
        ? Optional.empty()
        : Optional.ofNullable(unmatched.remove(digest(entry)));
  }

  boolean hasUnmatched() {
    return !unmatched.isEmpty();
  }

  private UUID digest(ManifestEntry entry) {
    return TextDigest.of(rows.apply(entry));
  }
}
