package org.apache.xtable.engine.format.delta.source;

import static java.util.stream.Collectors.toList;

import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.api.VersionPair.TableVersion;
import org.apache.xtable.engine.format.delta.log.CommitFile;
import org.apache.xtable.engine.format.delta.log.DeltaLog;
import org.apache.xtable.engine.format.delta.log.DeltaSnapshot;
import org.apache.xtable.engine.format.delta.read.AddReader;
import org.apache.xtable.engine.model.DataFile;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.model.Position;
import org.apache.xtable.engine.model.TableDefinition;
import org.apache.xtable.engine.spi.History;
import org.apache.xtable.engine.spi.SourceCommit;
import org.apache.xtable.engine.spi.SourceVersion;

/** One version of a Delta source, and the commits that led to it. */
final class DeltaVersion implements SourceVersion, History {
  /** The memory account counts in paths, and a kept commit takes at most as much as this many. */
  private static final long PATHS_PER_COMMIT = 100;

  private final DeltaLog log;
  private final DeltaSnapshot snapshot;
  private final Function<DeltaSnapshot, AddReader> readers;

  /** Whether a catalog, which was not asked, may have later versions than the log. */
  private final boolean mayBeLate;

  /** The answers of {@link #commitsSince}, because mirrors usually ask for the same position. */
  private final Map<Position, Optional<List<SourceCommit>>> backlogs = new HashMap<>();

  DeltaVersion(
      DeltaLog log,
      DeltaSnapshot snapshot,
      Function<DeltaSnapshot, AddReader> readers,
      boolean mayBeLate) {
    this.log = log;
    this.snapshot = snapshot;
    this.readers = readers;
    this.mayBeLate = mayBeLate;
  }

  /**
   * Includes the commit's time, to notice if a commit was deleted by hand and its number used
   * again.
   */
  @Override
  public Position position() {
    String version = Long.toString(snapshot.version());
    return new Position(
        snapshot.metadata().id(), version + "@" + snapshot.commitInfo().timestamp(), version);
  }

  @Override
  public TableDefinition definition() {
    return reader().definition();
  }

  @Override
  public Optional<Instant> commitTime() {
    return snapshot.commit().map(CommitFile::time).map(Instant::ofEpochMilli);
  }

  AddReader reader() {
    return readers.apply(snapshot);
  }

  @Override
  public void forEachFile(Consumer<DataFile> action) {
    AddReader reader = reader();
    log.forEachAdd(snapshot.version(), add -> action.accept(reader.read(add)));
  }

  @Override
  public Optional<List<SourceCommit>> commitsSince(Position earlier) {
    return backlogs.computeIfAbsent(earlier, this::readBacklog);
  }

  private Optional<List<SourceCommit>> readBacklog(Position earlier) {
    long start = Long.parseLong(earlier.version());
    long unread = snapshot.version() - start - DeltaLog.REMEMBERED_SNAPSHOTS;
    if (start > snapshot.version()
        || !log.storage().memory().tryKeepFiles(DeltaVersion.class, unread * PATHS_PER_COMMIT)) {
      return Optional.empty();
    }
    List<DeltaSnapshot> versions = log.between(start, snapshot);
    if (versions.isEmpty() || !at(versions.get(0)).position().equals(earlier)) {
      return Optional.empty();
    }
    List<SourceCommit> commits = new ArrayList<>();
    for (DeltaSnapshot version : versions.subList(1, versions.size())) {
      CommitFile commit = version.commit().orElseThrow();
      if (!DeltaCommit.addsOnlyNewFiles(commit)) {
        return Optional.empty();
      }
      commits.add(new DeltaCommit(log, at(version), commit));
    }
    return Optional.of(commits);
  }

  /** Another sync may have had the later version from the catalog, which never takes one back. */
  @Override
  public boolean isBehind(Position position) {
    return mayBeLate && Long.parseLong(position.version()) > snapshot.version();
  }

  @Override
  public History history() {
    return this;
  }

  @Override
  public Optional<SourceVersion> versionAt(Position earlier) {
    return versionAt(Long.parseLong(earlier.version()))
        .filter(version -> version.position().equals(earlier));
  }

  private Optional<SourceVersion> versionAt(long version) {
    return log.at(version).map(this::at);
  }

  @Override
  public Optional<TableVersion> addressOf(Position earlier, Location basePath) {
    return Optional.of(TableVersion.of(TableFormat.DELTA, basePath.toString(), earlier.version()));
  }

  @Override
  public Optional<List<Instant>> commitTimesSince(Position earlier) {
    long start = Long.parseLong(earlier.version());
    if (start > snapshot.version() || versionAt(earlier).isEmpty()) {
      return Optional.empty();
    }
    return Optional.of(
        log.list().commits().subMap(start, false, snapshot.version(), true).values().stream()
            .map(commit -> Instant.ofEpochMilli(commit.modificationTime()))
            .collect(toList()));
  }

  @Override
  public Optional<SourceVersion> previous() {
    return snapshot.version() == 0 ? Optional.empty() : versionAt(snapshot.version() - 1);
  }

  private DeltaVersion at(DeltaSnapshot other) {
    return new DeltaVersion(log, other, readers, mayBeLate);
  }
}
