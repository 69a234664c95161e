package org.apache.xtable.engine.model;

/** Receives the difference between two versions. Each file comes once, in no given order. */
public interface FileChangeSink {
  void add(DataFile file);

  /** A file stays, with other deleted rows than before. */
  void changeDeletes(DataFile file);

  void remove(RemovedFile file);

  /**
   * Takes a check that throws if the change is refused. A sink may first make storage calls of its
   * own, and another thread may meanwhile ask the source whether it still exists.
   */
  default void checkLater(Runnable check) {
    check.run();
  }
}
