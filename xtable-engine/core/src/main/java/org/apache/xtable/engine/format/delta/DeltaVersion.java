package org.apache.xtable.engine.format.delta;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.xtable.engine.model.ChangeKind;
import org.apache.xtable.engine.model.DataFile;
import org.apache.xtable.engine.model.FileChangeSink;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.model.Partition;
import org.apache.xtable.engine.model.Position;
import org.apache.xtable.engine.model.TableDefinition;
import org.apache.xtable.engine.spi.History;
import org.apache.xtable.engine.spi.SourceCommit;
import org.apache.xtable.engine.spi.SourceVersion;

/** One version of a Delta source, and the commit that made it. */
final class DeltaVersion implements SourceVersion {
  /**
   * The operations that add only new files. Others, such as CLONE or COMPUTE STATS, may add a file
   * that is live already, which only a comparison can tell.
   */
  private static final Set<String> ADD_ONLY_NEW_FILES =
      Set.of(
          "WRITE",
          "STREAMING UPDATE",
          "COPY INTO",
          "MERGE",
          "UPDATE",
          "DELETE",
          "OPTIMIZE",
          "REORG",
          "RESTORE",
          "REPLACE TABLE AS SELECT",
          "CREATE OR REPLACE TABLE AS SELECT");

  /** What a file with no statistics takes in a checkpoint. */
  private static final int FEW_BYTES_PER_FILE = 50;

  private final DeltaLog log;
  private final DeltaSnapshot snapshot;
  private final Function<DeltaSnapshot, AddReader> readers;

  DeltaVersion(DeltaLog log, DeltaSnapshot snapshot, Function<DeltaSnapshot, AddReader> readers) {
    this.log = log;
    this.snapshot = snapshot;
    this.readers = readers;
  }

  /** The time tells a commit from one of the same number that was deleted by hand. */
  @Override
  public Position position() {
    String version = Long.toString(snapshot.version());
    return new Position(
        snapshot.tableId(),
        version + "@" + snapshot.commitInfo().path("timestamp").asText(),
        version);
  }

  @Override
  public TableDefinition definition() {
    return readers.apply(snapshot).definition();
  }

  @Override
  public void forEachFile(Consumer<DataFile> action) {
    AddReader reader = readers.apply(snapshot);
    log.forEachAdd(snapshot.version(), add -> action.accept(reader.read(add)));
  }

  @Override
  public boolean mayHaveMoreFilesThan(long count) {
    return log.bytesOf(snapshot.version()) / FEW_BYTES_PER_FILE > count;
  }

  @Override
  public Optional<List<SourceCommit>> commitsSince(Position earlier) {
    long start = Long.parseLong(earlier.version());
    Optional<DeltaSnapshot> current =
        start > snapshot.version()
            ? Optional.empty()
            : log.at(start).filter(found -> at(found).position().equals(earlier));
    List<SourceCommit> commits = new ArrayList<>();
    while (current.isPresent() && current.get().version() < snapshot.version()) {
      current = log.after(current.get()).filter(DeltaVersion::addsOnlyNewFiles);
      current.ifPresent(next -> commits.add(at(next).new Commit(next.commit().orElseThrow())));
    }
    return current.map(reached -> commits);
  }

  @Override
  public History history() {
    return new DeltaHistory(log, snapshot.version(), this::at);
  }

  @Override
  public Optional<SourceVersion> previous() {
    return snapshot.version() == 0
        ? Optional.empty()
        : log.at(snapshot.version() - 1).map(this::at);
  }

  private DeltaVersion at(DeltaSnapshot other) {
    return new DeltaVersion(log, other, readers);
  }

  private static boolean addsOnlyNewFiles(DeltaSnapshot snapshot) {
    return snapshot
        .commit()
        .filter(
            commit ->
                !commit.hasAdds()
                    || ADD_ONLY_NEW_FILES.contains(commit.commitInfo().path("operation").asText()))
        .isPresent();
  }

  private final class Commit implements SourceCommit {
    private final CommitFile file;

    Commit(CommitFile file) {
      this.file = file;
    }

    @Override
    public SourceVersion version() {
      return DeltaVersion.this;
    }

    @Override
    public ChangeKind kind() {
      return file.kind();
    }

    @Override
    public void replay(FileChangeSink sink) {
      AddReader reader = readers.apply(snapshot);
      Map<Location, Partition> removed = new LinkedHashMap<>();
      file.forEachRemove(
          remove ->
              removed.put(
                  log.locate(remove),
                  file.metadata().isPresent()
                      ? Partition.NONE
                      : reader.partitionOfRemoved(remove)));
      file.forEachAdd(
          add -> {
            DataFile added = reader.read(add);
            if (removed.remove(added.location()) == null) {
              sink.add(added);
            } else {
              sink.changeDeletes(added);
            }
          });
      removed.forEach(sink::remove);
    }
  }
}
