package org.apache.xtable.engine.sync.change;

import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.xtable.engine.memory.MemoryAccount;
import org.apache.xtable.engine.model.DataFile;
import org.apache.xtable.engine.model.FileChangeSink;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.model.RemovedFile;
import org.jspecify.annotations.Nullable;

/** Adds up several commits' changes. A file that is added and then removed is left out. */
public final class NetChanges implements FileChangeSink {
  /** The sum does not fit in memory. */
  public static final class Overflow extends RuntimeException {
    private static final long serialVersionUID = 1L;
  }

  private final MemoryAccount memory;

  private final Map<Location, DataFile> added = new LinkedHashMap<>();
  private final Map<Location, DataFile> changed = new LinkedHashMap<>();
  private final Map<Location, RemovedFile> removed = new LinkedHashMap<>();

  private long fileBytes;

  NetChanges(MemoryAccount memory) {
    this.memory = memory;
  }

  @Override
  public void add(DataFile file) {
    boolean cameBack = removed.remove(file.location()) != null;
    put(cameBack ? changed : added, file);
  }

  @Override
  public void changeDeletes(DataFile file) {
    put(added.containsKey(file.location()) ? added : changed, file);
  }

  @Override
  public void remove(RemovedFile file) {
    if (!forget(added.remove(file.location()))) {
      forget(changed.remove(file.location()));
      removed.put(file.location(), file);
      requireRoom();
    }
  }

  private void put(Map<Location, DataFile> files, DataFile file) {
    forget(files.put(file.location(), file));
    fileBytes += file.heapBytes();
    requireRoom();
  }

  private boolean forget(@Nullable DataFile file) {
    fileBytes -= file == null ? 0 : file.heapBytes();
    return file != null;
  }

  private void requireRoom() {
    if (!memory.tryKeepFiles(this, fileBytes / MemoryAccount.BYTES_PER_FILE + removed.size())) {
      throw new Overflow();
    }
  }

  void drainTo(FileChangeSink sink) {
    removed.values().forEach(sink::remove);
    drain(changed, sink::changeDeletes);
    drain(added, sink::add);
  }

  /** Removes each file as it is passed on, since a file grows once its statistics are parsed. */
  private static void drain(Map<Location, DataFile> files, Consumer<DataFile> action) {
    for (Iterator<DataFile> left = files.values().iterator(); left.hasNext(); left.remove()) {
      action.accept(left.next());
    }
  }
}
