package org.apache.xtable.engine.format.iceberg.source;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.iceberg.Snapshot;
import org.apache.xtable.engine.format.iceberg.manifest.ManifestEntry;
import org.apache.xtable.engine.format.iceberg.metadata.Manifests;
import org.apache.xtable.engine.format.iceberg.read.RepeatedRows;
import org.apache.xtable.engine.memory.MemoryAccount;
import org.apache.xtable.engine.model.DataFile;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.model.TableSchema;
import org.apache.xtable.engine.parquet.keys.LongCodes;

/** Lists a snapshot in which a side file stands for each further entry of one data file. */
final class RepeatedEntries {
  /** A file with its statistics takes the memory of about this many paths. */
  private static final long PATHS_PER_FILE = 10;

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
    Set<Long> repeated = forEachFirstEntry(action);
    if (repeated.isEmpty()) {
      return;
    }
    // The manifests come in the same order again, so each hash's first entry is the same one.
    Map<Long, DataFile> firsts = new HashMap<>();
    Map<Location, Integer> counts = new HashMap<>();
    manifests.forEachDataFile(
        snapshot,
        entry -> {
          long hash = DuplicateFileCheck.hash(entry);
          if (!repeated.contains(hash)) {
            return;
          }
          DataFile file = reading.apply(entry);
          DataFile first = firsts.putIfAbsent(hash, file);
          if (first == null) {
            memory.keepFiles(this, PATHS_PER_FILE * firsts.size());
            return;
          }
          // Which entry comes first can change, and a mirror follows only a change of positions.
          if (!first.partition().equals(file.partition())
              || first.keyDeletes().isPresent()
              || file.keyDeletes().isPresent()) {
            throw DuplicateFileCheck.heldOn(entry).endedBySideFiles(false);
          }
          action.accept(
              RepeatedRows.of(file, counts.merge(file.location(), 1, Integer::sum), schema));
        });
    memory.release(this);
  }

  /** Returns the hashes of the paths that came up again. */
  private Set<Long> forEachFirstEntry(Consumer<DataFile> action) {
    LongCodes seen = LongCodes.startingSmall();
    AtomicInteger count = new AtomicInteger();
    Set<Long> repeated = new HashSet<>();
    manifests.forEachDataFile(
        snapshot,
        entry -> {
          long hash = DuplicateFileCheck.hash(entry);
          if (seen.add(hash) == count.get()) {
            count.incrementAndGet();
            action.accept(reading.apply(entry));
          } else {
            repeated.add(hash);
          }
          memory.keep(this, seen.heapBytes() + MemoryAccount.BYTES_PER_FILE * repeated.size());
        });
    memory.release(this);
    return repeated;
  }
}
