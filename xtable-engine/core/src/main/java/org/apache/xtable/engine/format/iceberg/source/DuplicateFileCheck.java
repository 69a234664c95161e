package org.apache.xtable.engine.format.iceberg.source;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toSet;

import java.util.HashSet;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.relocated.com.google.common.hash.Hashing;
import org.apache.xtable.engine.format.iceberg.manifest.ManifestEntry;
import org.apache.xtable.engine.format.iceberg.metadata.IcebergHolds;
import org.apache.xtable.engine.format.iceberg.metadata.Manifests;
import org.apache.xtable.engine.hold.HeldException;

/**
 * Finds a data file that a snapshot lists twice, as it does after a repeated import. Iceberg's
 * readers then return its rows twice, which no other format can. Takes eight bytes a file.
 */
final class DuplicateFileCheck {
  private final Manifests manifests;
  private final Snapshot snapshot;
  private final LongStream.Builder hashes = LongStream.builder();

  DuplicateFileCheck(Manifests manifests, Snapshot snapshot) {
    this.manifests = manifests;
    this.snapshot = snapshot;
  }

  void add(ManifestEntry file) {
    hashes.add(hash(file));
  }

  void requireNone() {
    long[] sorted = hashes.build().sorted().toArray();
    Set<Long> repeated =
        IntStream.range(1, sorted.length)
            .filter(i -> sorted[i] == sorted[i - 1])
            .mapToObj(i -> sorted[i])
            .collect(toSet());
    if (repeated.isEmpty()) {
      return;
    }
    Set<String> paths = new HashSet<>();
    manifests.forEachDataFile(
        snapshot,
        file -> {
          if (repeated.contains(hash(file)) && !paths.add(file.location())) {
            throw heldOn(file);
          }
        });
  }

  static HeldException heldOn(ManifestEntry file) {
    return IcebergHolds.FILE_LISTED_TWICE
        .held(file.location())
        .endedBy(sql -> ((IcebergStatements) sql).replaceRows());
  }

  static long hash(ManifestEntry file) {
    return Hashing.farmHashFingerprint64().hashString(file.location(), UTF_8).asLong();
  }
}
