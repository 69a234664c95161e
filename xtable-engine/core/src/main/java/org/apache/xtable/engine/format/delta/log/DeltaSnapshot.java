package org.apache.xtable.engine.format.delta.log;

import com.google.auto.value.AutoValue;
import java.util.Optional;
import org.apache.xtable.engine.format.delta.log.action.CommitInfo;
import org.apache.xtable.engine.format.delta.log.action.Metadata;
import org.apache.xtable.engine.format.delta.log.action.Protocol;
import org.apache.xtable.engine.spi.Cursor;
import org.jspecify.annotations.Nullable;

/**
 * The protocol, metadata and commit of one version. Its files are read through {@link DeltaLog}.
 */
@AutoValue
public abstract class DeltaSnapshot {

  /** The commit is null when only a checkpoint of the version is left. */
  public static DeltaSnapshot of(
      long version, Protocol protocol, Metadata metadata, @Nullable CommitFile commit) {
    return new AutoValue_DeltaSnapshot(version, protocol, metadata, Optional.ofNullable(commit));
  }

  DeltaSnapshot followedBy(CommitFile next) {
    return of(
        version() + 1,
        next.protocol().orElse(protocol()),
        next.metadata().orElse(metadata()),
        next);
  }

  public abstract long version();

  public abstract Protocol protocol();

  public abstract Metadata metadata();

  public abstract Optional<CommitFile> commit();

  public CommitInfo commitInfo() {
    return commit().map(CommitFile::commitInfo).orElse(CommitInfo.NONE);
  }

  public boolean hasFeature(String feature) {
    return protocol().features().contains(feature);
  }

  public boolean isOurMirror() {
    return hasFeature(DeltaFeatures.MIRROR);
  }

  /** Whether this is our mirror, and its commit was made by another writer. */
  public boolean isForeignCommit() {
    return isOurMirror() && commit().isPresent() && commitInfo().cursor().isEmpty();
  }

  /**
   * Whether Apache XTable made the newest commit. If another writer has committed since, the table
   * has data of its own and is no mirror.
   */
  public boolean isApacheXTableMirror() {
    return metadata().property(Cursor.APACHE_XTABLE_KEY).isPresent()
        && commitInfo().isByApacheXTable();
  }
}
