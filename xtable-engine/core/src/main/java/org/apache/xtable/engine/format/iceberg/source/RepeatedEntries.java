package org.apache.xtable.engine.format.iceberg.source;

import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.iceberg.Snapshot;
import org.apache.xtable.engine.format.iceberg.manifest.ManifestEntry;
import org.apache.xtable.engine.format.iceberg.metadata.Manifests;
import org.apache.xtable.engine.format.iceberg.read.RepeatedRows;
import org.apache.xtable.engine.memory.Codec;
import org.apache.xtable.engine.memory.MemoryAccount;
import org.apache.xtable.engine.memory.SpillMap;
import org.apache.xtable.engine.memory.SpillSet;
import org.apache.xtable.engine.model.DataFile;
import org.apache.xtable.engine.model.Partition;
import org.apache.xtable.engine.model.TableSchema;

/** Lists a snapshot in which a side file stands for each further entry of one data file. */
final class RepeatedEntries {

  private final MemoryAccount memory;
  private final Manifests manifests;
  private final Snapshot snapshot;
  private final Function<ManifestEntry, DataFile> reading;
  private final TableSchema schema;

  RepeatedEntries(
      MemoryAccount memory,
      Manifests manifests,
      Snapshot snapshot,
      Function<ManifestEntry, DataFile> reading,
      TableSchema schema) {
    this.memory = memory;
    this.manifests = manifests;
    this.snapshot = snapshot;
    this.reading = reading;
    this.schema = schema;
  }

  void forEachFile(Consumer<DataFile> action) {
    try (SpillMap<Long> repeats = new SpillMap<>(memory, Codec.NUMBER)) {
      forEachFirstEntry(action, repeats);
      if (!repeats.isEmpty()) {
        forEachFurtherEntry(action, repeats);
      }
    }
  }

  /** Notes each path that comes up again, with a count of zero. */
  private void forEachFirstEntry(Consumer<DataFile> action, SpillMap<Long> repeats) {
    try (SpillSet seen = new SpillSet(memory)) {
      manifests.forEachDataFile(
          snapshot,
          entry -> {
            if (seen.add(entry.location())) {
              action.accept(reading.apply(entry));
            } else {
              repeats.putIfAbsent(entry.location(), 0L);
            }
          });
    }
  }

  /** The manifests come in the same order again, so each path's first entry is the same one. */
  private void forEachFurtherEntry(Consumer<DataFile> action, SpillMap<Long> repeats) {
    Map<String, Partition> partitions = new HashMap<>();
    manifests.forEachDataFile(
        snapshot,
        entry -> {
          Long earlier = repeats.get(entry.location());
          if (earlier == null) {
            return;
          }
          repeats.put(entry.location(), earlier + 1);
          DataFile file = reading.apply(entry);
          Partition first = partitions.computeIfAbsent(entry.location(), path -> file.partition());
          memory.keepFiles(this, partitions.size());
          // Which entry comes first can change, and a mirror follows only a change of positions.
          if (!first.equals(file.partition()) || file.keyDeletes().isPresent()) {
            throw DuplicateFileCheck.heldOn(entry).endedBySideFiles(false);
          }
          if (earlier > 0) {
            action.accept(RepeatedRows.of(file, earlier.intValue(), schema));
          }
        });
    memory.release(this);
  }
}
