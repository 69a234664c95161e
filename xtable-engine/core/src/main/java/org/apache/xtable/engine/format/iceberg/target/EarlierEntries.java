package org.apache.xtable.engine.format.iceberg.target;

import java.util.Optional;
import java.util.function.Function;
import org.apache.xtable.engine.format.iceberg.manifest.ManifestEntry;
import org.apache.xtable.engine.memory.Codec;
import org.apache.xtable.engine.memory.MemoryAccount;
import org.apache.xtable.engine.memory.RecordReader;
import org.apache.xtable.engine.memory.RecordWriter;
import org.apache.xtable.engine.memory.SpillMap;
import org.jspecify.annotations.Nullable;

/**
 * The entries that a mirror had before a commit that writes all of them again. An entry for the
 * same rows keeps the snapshot that first added it, so that a stream does not read them twice.
 */
final class EarlierEntries implements AutoCloseable {
  private static final Codec<Origin> ORIGIN =
      Codec.of((record, origin) -> origin.write(record), Origin::new);

  /** When an entry was first added. */
  static final class Origin {
    final long snapshotId;
    final long dataSequenceNumber;
    final @Nullable Long fileSequenceNumber;

    Origin(RecordReader record) {
      this.snapshotId = record.number();
      this.dataSequenceNumber = record.number();
      this.fileSequenceNumber = record.flag() ? record.number() : null;
    }

    void write(RecordWriter record) {
      record.putLong(snapshotId).putLong(dataSequenceNumber).putFlag(fileSequenceNumber != null);
      if (fileSequenceNumber != null) {
        record.putLong(fileSequenceNumber);
      }
    }

    Origin(ManifestEntry entry) {
      this.snapshotId = entry.snapshotId();
      this.dataSequenceNumber = entry.dataSequenceNumber();
      this.fileSequenceNumber = entry.fileSequenceNumber();
    }
  }

  private final Function<ManifestEntry, String> rows;

  private final SpillMap<Origin> unmatched;

  /** The function gives equal texts for two entries that stand for the same rows. */
  EarlierEntries(Function<ManifestEntry, String> rows, MemoryAccount memory) {

    this.rows = rows;
    this.unmatched = new SpillMap<>(memory, ORIGIN);
  }

  void hadEntry(ManifestEntry entry) {
    unmatched.put(rows.apply(entry), new Origin(entry));
  }

  /** Returns the origin of the earlier entry for the same rows, and forgets that entry. */
  Optional<Origin> takeOriginOf(ManifestEntry entry) {
    return unmatched.isEmpty()
        ? Optional.empty()
        : Optional.ofNullable(unmatched.remove(rows.apply(entry)));
  }

  boolean hasUnmatched() {
    return !unmatched.isEmpty();
  }

  @Override
  public void close() {
    unmatched.close();
  }
}
