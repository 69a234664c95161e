package org.apache.xtable.engine.format.delta.log;

import java.util.Optional;
import org.apache.xtable.engine.format.delta.log.action.CommitInfo;
import org.apache.xtable.engine.format.delta.log.action.Metadata;
import org.apache.xtable.engine.format.delta.log.action.Protocol;
import org.apache.xtable.engine.spi.Cursor;
import org.jspecify.annotations.Nullable;

/**
 * The protocol, metadata and commit of one version. Its files are read through {@link DeltaLog}.
 */
public final class DeltaSnapshot {
  private final long version;
  private final Protocol protocol;
  private final Metadata metadata;
  private final @Nullable CommitFile commit;

  /** The commit is null when only a checkpoint of the version is left. */
  public DeltaSnapshot(
      long version, Protocol protocol, Metadata metadata, @Nullable CommitFile commit) {
    this.version = version;
    this.protocol = protocol;
    this.metadata = metadata;
    this.commit = commit;
  }

  DeltaSnapshot followedBy(CommitFile next) {
    return new DeltaSnapshot(
        version + 1, next.protocol().orElse(protocol), next.metadata().orElse(metadata), next);
  }

  public long version() {
    return version;
  }

  public Protocol protocol() {
    return protocol;
  }

  public Metadata metadata() {
    return metadata;
  }

  public Optional<CommitFile> commit() {
    return Optional.ofNullable(commit);
  }

  public CommitInfo commitInfo() {
    return commit == null ? CommitInfo.NONE : commit.commitInfo();
  }

  public boolean hasFeature(String feature) {
    return protocol.features().contains(feature);
  }

  public boolean isOurMirror() {
    return hasFeature(DeltaFeatures.MIRROR);
  }

  /** Whether this is our mirror, and its commit was made by another writer. */
  public boolean isForeignCommit() {
    return isOurMirror() && commit != null && commitInfo().cursor().isEmpty();
  }

  /**
   * Whether Apache XTable made the newest commit. If another writer has committed since, the table
   * has data of its own and is no mirror.
   */
  public boolean isApacheXTableMirror() {
    return metadata.property(Cursor.APACHE_XTABLE_KEY).isPresent()
        && commitInfo().isByApacheXTable();
  }
}
