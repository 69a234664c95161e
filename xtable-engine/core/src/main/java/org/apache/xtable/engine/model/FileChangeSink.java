package org.apache.xtable.engine.model;

/** Receives the difference between two versions. Each file comes once, in no given order. */
public interface FileChangeSink {
  void add(DataFile file);

  /** A file stays, with other deleted rows than before. */
  void changeDeletes(DataFile file);

  void remove(RemovedFile file);
}
