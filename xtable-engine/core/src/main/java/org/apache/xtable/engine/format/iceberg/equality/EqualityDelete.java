package org.apache.xtable.engine.format.iceberg.equality;

import static java.util.stream.Collectors.toList;

import java.util.List;
import java.util.Objects;
import java.util.UUID;
import org.apache.xtable.engine.format.iceberg.manifest.ManifestEntry;
import org.apache.xtable.engine.model.TextDigest;

/** One equality delete file of a snapshot. */
final class EqualityDelete {
  final ManifestEntry file;
  final EqualityKey key;

  /** The same object for the delete files of one partition, and another for the global ones. */
  final Object scope;

  final UUID digest;
  private final List<KeyBounds> bounds;

  EqualityDelete(ManifestEntry file, EqualityKey key, Object scope) {
    this.file = file.withoutStatistics();
    this.key = key;
    this.scope = scope;
    this.digest = TextDigest.of(file.location() + "\n" + key.identity());
    this.bounds = boundsOf(file, key);
  }

  static List<KeyBounds> boundsOf(ManifestEntry file, EqualityKey key) {
    return key.fields().stream().map(field -> new KeyBounds(field, file)).collect(toList());
  }

  /**
   * The sequence number of the commit that added a file. If that is not known, it counts as new.
   */
  static long addedAt(ManifestEntry file) {
    return Objects.requireNonNullElse(file.fileSequenceNumber(), Long.MAX_VALUE);
  }

  long addedAt() {
    return addedAt(file);
  }

  long sequenceNumber() {
    return file.dataSequenceNumber();
  }

  KeyBounds firstBounds() {
    return bounds.get(0);
  }

  boolean mayMatch(List<KeyBounds> ofDataFile) {
    for (int column = 0; column < bounds.size(); column++) {
      if (!bounds.get(column).mayShareAValueWith(ofDataFile.get(column))) {
        return false;
      }
    }
    return true;
  }
}
