package org.apache.xtable.engine.sync;

import java.util.LinkedHashMap;
import java.util.Map;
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

  /** A file with its source's whole entry takes as much memory as about this many bare paths. */
  private static final long PATHS_PER_FILE = 10;

  private final MemoryBudget memory;
  private final Map<Location, DataFile> added = new LinkedHashMap<>();
  private final Map<Location, DataFile> changed = new LinkedHashMap<>();
  private final Map<Location, Partition> removed = new LinkedHashMap<>();

  NetChanges(MemoryBudget memory) {
    this.memory = memory;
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
    if (!memory.hasRoomFor(PATHS_PER_FILE * (added.size() + changed.size()) + removed.size())) {
      throw new Overflow();
    }
  }

  void replay(FileChangeSink sink) {
    removed.forEach(sink::remove);
    changed.values().forEach(sink::changeDeletes);
    added.values().forEach(sink::add);
  }
}
