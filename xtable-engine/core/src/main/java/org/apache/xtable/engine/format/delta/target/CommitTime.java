package org.apache.xtable.engine.format.delta.target;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.xtable.engine.format.delta.log.CommitFile;
import org.apache.xtable.engine.format.delta.log.DeltaLog;
import org.apache.xtable.engine.format.delta.log.DeltaSnapshot;
import org.apache.xtable.engine.format.delta.log.WrittenCommit;
import org.apache.xtable.engine.spi.Change;

/**
 * The time of a mirror's commit, which is its source commit's. Delta 3.3 and later read it as an
 * in-commit timestamp, and earlier releases as the modification time of the commit's file.
 */
final class CommitTime {
  private static final String ENABLED_KEY = "delta.enableInCommitTimestamps";
  private static final String FROM_VERSION_KEY = "delta.inCommitTimestampEnablementVersion";
  private static final String FROM_TIME_KEY = "delta.inCommitTimestampEnablementTimestamp";

  private final Optional<DeltaSnapshot> parent;
  private final Optional<CommitFile> parentCommit;
  private final long version;
  private final long millis;

  CommitTime(Change change, Optional<DeltaSnapshot> parent, long version) {
    this.parent = parent;
    this.parentCommit = parent.flatMap(DeltaSnapshot::commit);
    this.version = version;
    // Times must increase. In a damaged log, only the present is sure to come after the others.
    long earliest =
        version == 0
            ? 0
            : parentCommit.map(commit -> commit.time() + 1).orElseGet(System::currentTimeMillis);
    this.millis = Math.max(change.commitTime().toEpochMilli(), earliest);
  }

  long millis() {
    return millis;
  }

  /** The table properties, which name the first timestamped commit if others came before it. */
  Map<String, String> properties() {
    Map<String, String> properties = new LinkedHashMap<>();
    properties.put(ENABLED_KEY, "true");
    if (parentCommit.flatMap(commit -> commit.commitInfo().inCommitTimestamp()).isPresent()) {
      for (String key : List.of(FROM_VERSION_KEY, FROM_TIME_KEY)) {
        parent
            .orElseThrow()
            .metadata()
            .property(key)
            .ifPresent(value -> properties.put(key, value));
      }
    } else if (version > 0) {
      properties.put(FROM_VERSION_KEY, Long.toString(version));
      properties.put(FROM_TIME_KEY, Long.toString(millis));
    }
    return properties;
  }

  /**
   * Dates the commit's file. The first keeps the time at which it was written, and none goes before
   * its parent: caches tell a mirror that was made again by these times.
   */
  void setOn(WrittenCommit commit, DeltaLog log) {
    parentCommit.ifPresent(
        before -> commit.date(log, Math.max(millis, before.file().modificationTime() + 1)));
  }
}
