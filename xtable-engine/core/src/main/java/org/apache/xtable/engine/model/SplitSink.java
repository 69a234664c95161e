package org.apache.xtable.engine.model;

import java.util.function.Consumer;

/** Passes each kind of file change to a function of its own. */
public final class SplitSink implements FileChangeSink {
  private final Consumer<DataFile> added;
  private final Consumer<DataFile> changed;
  private final Consumer<RemovedFile> removed;

  public SplitSink(
      Consumer<DataFile> added, Consumer<DataFile> changed, Consumer<RemovedFile> removed) {
    this.added = added;
    this.changed = changed;
    this.removed = removed;
  }

  public static FileChangeSink onlyAdds(Consumer<DataFile> added) {
    return new SplitSink(added, file -> {}, file -> {});
  }

  @Override
  public void add(DataFile file) {
    added.accept(file);
  }

  @Override
  public void changeDeletes(DataFile file) {
    changed.accept(file);
  }

  @Override
  public void remove(RemovedFile file) {
    removed.accept(file);
  }
}
