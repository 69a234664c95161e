package org.apache.xtable.engine.format.delta.target;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.xtable.engine.format.delta.log.DeltaLog;
import org.apache.xtable.engine.format.delta.log.DeltaPaths;
import org.apache.xtable.engine.format.delta.log.DeltaSnapshot;
import org.apache.xtable.engine.format.delta.log.action.AddFile;
import org.apache.xtable.engine.format.delta.log.action.LogicalFile;
import org.apache.xtable.engine.format.delta.log.action.RemoveFile;
import org.apache.xtable.engine.memory.SpillSet;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.model.RemovedFile;
import org.apache.xtable.engine.parallel.Parallel;
import org.apache.xtable.engine.spi.TableContext;
import org.apache.xtable.engine.storage.io.FileInfo;

/**
 * Makes the remove actions of a difference. Delta's change feed reads a removed file by the size
 * and partition values in its action. They come from the source, else from storage, else from the
 * log.
 */
final class Removals implements AutoCloseable {
  /** For more files than this, reading the log is cheaper than asking for each size. */
  private static final int MAX_LOOKUPS = 10_000;

  private final TableContext table;
  private final DeltaLog log;
  private final DeltaSnapshot parent;
  private final VectorIndex vectors;
  private final AddWriter adds;
  private final long now = System.currentTimeMillis();
  private final List<RemovedFile> withoutSize = new ArrayList<>();
  private final SpillSet undescribed;

  Removals(
      TableContext table, DeltaLog log, DeltaSnapshot parent, VectorIndex vectors, AddWriter adds) {
    this.table = table;
    this.log = log;
    this.parent = parent;
    this.vectors = vectors;
    this.adds = adds;
    this.undescribed = new SpillSet(table.memory());
  }

  /** Whether the mirror has a file that its source had. It lacks those with no live rows. */
  boolean isLive(Location file) {
    return !TableActions.leavesOutFiles(parent) || vectors.isLive(file);
  }

  /** The action for a file whose rows stay in the table. */
  RemoveFile ofRewritten(Location file) {
    LogicalFile live =
        vectors
            .find(file)
            .map(AddFile::logicalFile)
            .orElseGet(() -> new LogicalFile(DeltaPaths.encode(table.mirrorRoot(), file), null));
    return RemoveFile.of(live, now, false);
  }

  /** Passes on the action for a file whose rows go, at the latest in {@link #flush}. */
  void write(RemovedFile file, Consumer<RemoveFile> output) {
    // The feed has shown the rows of a file that is left out as deleted already.
    if (!isLive(file.location())) {
      return;
    }
    Optional<AddFile> add = vectors.find(file.location()).or(() -> adds.earlierActionOf(file));
    if (add.isPresent() && add.get().size() > 0) {
      output.accept(RemoveFile.withRowsOf(add.get(), now));
    } else if (add.isPresent() && withoutSize.size() < MAX_LOOKUPS) {
      withoutSize.add(file);
    } else {
      undescribed.add(log.keyOf(file.location()));
    }
  }

  void flush(Consumer<RemoveFile> output) {
    List<RemovedFile> sized =
        undescribed.isEmpty() ? Parallel.map(withoutSize, this::withSize) : withoutSize;
    for (RemovedFile file : sized) {
      if (file.size() > 0) {
        output.accept(RemoveFile.withRowsOf(adds.earlierActionOf(file).orElseThrow(), now));
      } else {
        undescribed.add(log.keyOf(file.location()));
      }
    }
    if (!undescribed.isEmpty()) {
      log.forEachBareAdd(
          parent.version(),
          add -> {
            if (undescribed.contains(log.keyOf(log.locate(add)))) {
              output.accept(RemoveFile.withRowsOf(add, now));
            }
          });
    }
  }

  @Override
  public void close() {
    undescribed.close();
  }

  private RemovedFile withSize(RemovedFile file) {
    long size = table.storage().find(file.location()).map(FileInfo::size).orElse(0L);
    return RemovedFile.of(file.location(), file.partition(), size);
  }
}
