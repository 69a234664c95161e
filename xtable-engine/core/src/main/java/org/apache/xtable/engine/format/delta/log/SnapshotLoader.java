package org.apache.xtable.engine.format.delta.log;

import static java.util.stream.Collectors.toList;

import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import org.apache.xtable.engine.format.delta.log.action.ActionReader;
import org.apache.xtable.engine.format.delta.log.action.Metadata;
import org.apache.xtable.engine.format.delta.log.action.Protocol;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.parallel.Parallel;
import org.apache.xtable.engine.spi.Json;
import org.apache.xtable.engine.storage.Storage;
import org.apache.xtable.engine.storage.io.FileInfo;
import org.apache.xtable.engine.storage.io.MalformedException;
import org.apache.xtable.engine.storage.io.StorageException;
import org.jspecify.annotations.Nullable;

/** Finds the protocol and metadata of one version, in as few files as it can. */
final class SnapshotLoader {
  /** Smaller commits are fetched ahead anyway, and take no time to skim. */
  private static final long LARGE_COMMIT_BYTES = 1 << 20;

  private static final int LARGE_COMMITS_AT_ONCE = 4;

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
    for (int first = 0; first < older.size() && !isComplete(); ) {
      int count = older.get(first).size() < LARGE_COMMIT_BYTES ? 1 : LARGE_COMMITS_AT_ONCE;
      List<FileInfo> files = older.subList(first, Math.min(older.size(), first + count));
      for (Supplier<CommitFile> skimmed : Parallel.map(files, file -> skim(ahead, file))) {
        if (!isComplete()) {
          takeFrom(skimmed.get());
        }
      }
      first += count;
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

  /** Keeps a failure until the commit is asked for, since a newer one may make it needless. */
  private Supplier<CommitFile> skim(Storage ahead, FileInfo file) {
    try {
      CommitFile commit = CommitFile.skim(file.size() > LARGE_COMMIT_BYTES ? storage : ahead, file);
      return () -> commit;
    } catch (StorageException | MalformedException failure) {
      return () -> {
        throw failure;
      };
    }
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
