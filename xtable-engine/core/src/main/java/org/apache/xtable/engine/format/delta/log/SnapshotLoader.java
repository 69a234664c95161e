package org.apache.xtable.engine.format.delta.log;

import static java.util.stream.Collectors.toList;

import java.util.List;
import java.util.Objects;
import org.apache.xtable.engine.format.delta.log.action.ActionReader;
import org.apache.xtable.engine.format.delta.log.action.Metadata;
import org.apache.xtable.engine.format.delta.log.action.Protocol;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.spi.Json;
import org.apache.xtable.engine.storage.Storage;
import org.apache.xtable.engine.storage.io.FileInfo;
import org.apache.xtable.engine.storage.io.MalformedException;
import org.apache.xtable.engine.storage.io.StorageException;
import org.jspecify.annotations.Nullable;

/** Finds the protocol and metadata of one version, in as few files as it can. */
final class SnapshotLoader {
  private final DeltaLog log;
  private final Storage storage;
  private final LogListing listing;
  private final long version;
  private @Nullable Protocol protocol;
  private @Nullable Metadata metadata;

  SnapshotLoader(DeltaLog log, LogListing listing, long version) {
    this.log = log;
    this.storage = log.storage();
    this.listing = listing;
    this.version = version;
  }

  DeltaSnapshot load(LogListing.Segment segment) {
    // The commit is looked up again, because some stores give a file one modification time in a
    // listing and another in a lookup, and DeltaLog compares lookups.
    FileInfo listed = listing.commits().get(version);
    CommitFile commit =
        listed == null ? null : CommitFile.read(storage, storage.require(listed.location()));
    if (commit != null) {
      takeFrom(commit);
      takeFromChecksum(commit);
    }
    List<FileInfo> older = segment.commitsNewestFirst.stream().skip(1).collect(toList());
    Storage ahead = log.readingAhead(older);
    for (int i = 0; i < older.size() && !isComplete(); i++) {
      takeFrom(CommitFile.skim(ahead, older.get(i)));
    }
    for (int i = 0; i < segment.checkpoint.size() && !isComplete(); i++) {
      new ActionReader()
          .on(Protocol.KIND, this::take)
          .on(Metadata.KIND, this::take)
          .read(storage, segment.checkpoint.get(i));
    }
    if (protocol == null || metadata == null) {
      throw new MalformedException(
          log.folder().location(), "version " + version + " has no protocol or no metadata", null);
    }
    return DeltaSnapshot.of(version, protocol, metadata, commit);
  }

  private boolean isComplete() {
    return protocol != null && metadata != null;
  }

  private void takeFrom(CommitFile commit) {
    commit.protocol().ifPresent(this::take);
    commit.metadata().ifPresent(this::take);
  }

  /** A checksum file is optional, and counts only if it names the commit that has its number. */
  private void takeFromChecksum(CommitFile commit) {
    Location file = log.folder().checksum(version);
    String commitId = commit.commitInfo().id();
    if (isComplete() || commitId.isEmpty() || !listing.has(file)) {
      return;
    }
    storage
        .readText(file)
        .flatMap(text -> StorageException.unlessDamaged(() -> Json.parse(text)))
        .filter(checksum -> commitId.equals(checksum.path("txnId").textValue()))
        .ifPresent(
            checksum -> {
              Protocol.KIND.parse(checksum.path("protocol")).ifPresent(this::take);
              Metadata.KIND.parse(checksum.path("metadata")).ifPresent(this::take);
            });
  }

  /** Files are read newest first, so the first action of a kind counts. */
  private void take(Protocol action) {
    protocol = Objects.requireNonNullElse(protocol, action);
  }

  private void take(Metadata action) {
    metadata = Objects.requireNonNullElse(metadata, action);
  }
}
