package org.apache.xtable.engine.format.iceberg.target;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * Remembers hashes of the files that each manifest of a mirror lists, at four bytes a file. Entries
 * are not sorted by partition, so without it a removal would have to read nearly every manifest.
 */
final class ManifestIndex {
  private final Map<String, int[]> hashesByManifest = new HashMap<>();

  /** Only the name counts, so that every spelling of a path has the same hash. */
  static int hash(String path) {
    int hash = 0;
    for (int i = path.lastIndexOf('/') + 1; i < path.length(); i++) {
      hash = 31 * hash + path.charAt(i);
    }
    return hash;
  }

  void put(String manifest, IntStream hashes) {
    hashesByManifest.put(manifest, hashes.sorted().toArray());
  }

  /** The hashes are sorted. Empty for a manifest that this process has neither written nor read. */
  Optional<Boolean> mayList(String manifest, int[] hashes) {
    return Optional.ofNullable(hashesByManifest.get(manifest))
        .map(
            listed ->
                listed.length < hashes.length ? overlap(listed, hashes) : overlap(hashes, listed));
  }

  private static boolean overlap(int[] few, int[] many) {
    return Arrays.stream(few).anyMatch(hash -> Arrays.binarySearch(many, hash) >= 0);
  }

  void retain(Set<String> manifests) {
    hashesByManifest.keySet().retainAll(manifests);
  }
}
