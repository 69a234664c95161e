package org.apache.xtable.engine.sync.change;

import org.apache.xtable.engine.memory.MemoryAccount;
import org.apache.xtable.engine.memory.SpillSet;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.spi.DeleteResolver;
import org.apache.xtable.engine.spi.MirrorSnapshot;
import org.jspecify.annotations.Nullable;

/** The files of a mirror that has no row deletes. They are listed when first asked for. */
final class WholeFiles implements DeleteResolver.Mirrored {
  private final MirrorSnapshot mirror;
  private final MemoryAccount memory;
  private @Nullable SpillSet files;

  WholeFiles(MirrorSnapshot mirror, MemoryAccount memory) {
    this.mirror = mirror;
    this.memory = memory;
  }

  @Override
  public boolean takesDeletes() {
    return false;
  }

  @Override
  public boolean lacks(Location file) {
    if (files == null) {
      SpillSet listed = new SpillSet(memory);
      mirror.forEachFile((each, deletes) -> listed.add(each.toString()));
      files = listed;
    }
    return !files.contains(file.toString());
  }

  void release() {
    if (files != null) {
      files.close();
      files = null;
    }
  }
}
