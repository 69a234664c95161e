package org.apache.xtable.engine.sync;

import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.xtable.engine.model.DataFile;
import org.apache.xtable.engine.model.FileChangeSink;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.model.Partition;
import org.apache.xtable.engine.spi.MemoryBudget;

/** Sums changes, so that a file that came and went leaves no trace. */
final class NetChanges implements FileChangeSink {
  /** The sum does not fit in memory. */
  static final class Overflow extends RuntimeException {
    private static final long serialVersionUID = 1L;
  }

  private final MemoryBudget memory;

  /** A file with its source's whole entry takes as much memory as about this many bare paths. */
  private final long pathsPerFile;

  private final Map<Location, DataFile> added = new LinkedHashMap<>();
  private final Map<Location, DataFile> changed = new LinkedHashMap<>();
  private final Map<Location, Partition> removed = new LinkedHashMap<>();

  NetChanges(MemoryBudget memory, int columns) {
    this.memory = memory;
    this.pathsPerFile = 5L + columns / 2;
  }

  @Override
  public void add(DataFile file) {
    boolean cameBack = removed.remove(file.location()) != null;
    (cameBack ? changed : added).put(file.location(), file);
    requireRoom();
  }

  @Override
  public void changeDeletes(DataFile file) {
    (added.containsKey(file.location()) ? added : changed).put(file.location(), file);
    requireRoom();
  }

  @Override
  public void remove(Location file, Partition partition) {
    if (added.remove(file) == null) {
      changed.remove(file);
      removed.put(file, partition);
      requireRoom();
    }
  }

  private void requireRoom() {
    if (!memory.hasRoomFor(pathsPerFile * (added.size() + changed.size()) + removed.size())) {
      throw new Overflow();
    }
  }

  void drainTo(FileChangeSink sink) {
    removed.forEach(sink::remove);
    drain(changed, sink::changeDeletes);
    drain(added, sink::add);
  }

  /** Lets go of each file, which keeps its statistics once a target has parsed them. */
  private static void drain(Map<Location, DataFile> files, Consumer<DataFile> action) {
    for (Iterator<DataFile> left = files.values().iterator(); left.hasNext(); left.remove()) {
      action.accept(left.next());
    }
  }
}
