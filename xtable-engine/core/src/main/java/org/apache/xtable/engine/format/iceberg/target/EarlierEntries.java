package org.apache.xtable.engine.format.iceberg.target;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.ManifestContent;
import org.apache.xtable.engine.memory.MemoryAccount;
import org.apache.xtable.engine.model.TextDigest;

/**
 * Tells which of the entries that are written again stand for rows that the mirror had already.
 * Those keep the snapshot that first added them, so that a stream does not meet them twice.
 */
final class EarlierEntries<F extends ContentFile<F>> {
  /** About this many digests with their origins take the memory of one bare path. */
  private static final int ORIGINS_PER_PATH = 3;

  /** When an entry was first added. */
  static final class Origin {
    final long snapshotId;
    final long dataSequenceNumber;
    final long fileSequenceNumber;

    Origin(long snapshotId, ContentFile<?> entry) {
      this.snapshotId = snapshotId;
      this.dataSequenceNumber = entry.dataSequenceNumber();
      this.fileSequenceNumber = entry.fileSequenceNumber();
    }
  }

  private final ManifestContent content;
  private final Function<F, String> rows;
  private final MemoryAccount memory;
  private final Map<UUID, Origin> unmatched = new HashMap<>();

  /** The function gives equal texts for two entries that stand for the same rows. */
  EarlierEntries(ManifestContent content, Function<F, String> rows, MemoryAccount memory) {
    this.content = content;
    this.rows = rows;
    this.memory = memory;
  }

  void hadEntry(F entry, long addedBy) {
    unmatched.put(digest(entry), new Origin(addedBy, entry));
    memory.keepFiles(content, unmatched.size() / ORIGINS_PER_PATH);
  }

  /** Each earlier entry is handed out once. */
  Optional<Origin> takeOriginOf(F entry) {
    return unmatched.isEmpty()
        ? Optional.empty()
        : Optional.ofNullable(unmatched.remove(digest(entry)));
  }

  boolean hasUnmatched() {
    return !unmatched.isEmpty();
  }

  private UUID digest(F entry) {
    return TextDigest.of(rows.apply(entry));
  }
}
