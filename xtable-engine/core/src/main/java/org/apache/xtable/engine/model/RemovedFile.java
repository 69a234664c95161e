package org.apache.xtable.engine.model;

import com.google.auto.value.AutoValue;

/** A file that is no longer live, with what its source could tell of it at no cost. */
@AutoValue
public abstract class RemovedFile {
  public static RemovedFile of(Location location, Partition partition, long size) {
    return new AutoValue_RemovedFile(location, partition, size);
  }

  public static RemovedFile at(Location location) {
    return of(location, Partition.NONE, 0);
  }

  public abstract Location location();

  /** {@link Partition#NONE} if it is not known. */
  public abstract Partition partition();

  /** In bytes, or 0 if it is not known. */
  public abstract long size();
}
