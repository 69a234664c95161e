package org.apache.xtable.engine.spi;

import org.apache.xtable.engine.model.TooLargeException;

/** Stops a sync before the files that it keeps track of take the heap that the job needs. */
public final class MemoryBudget {
  /** A path of ordinary length, with its entry in a hash map. */
  public static final long BYTES_PER_FILE = 400;

  private long limit = Long.MAX_VALUE;

  void setLimit(long bytes) {
    limit = bytes;
  }

  /** For memory that only saves time. Even a sync with no limit keeps half the heap clear of it. */
  public boolean hasRoomFor(long files) {
    return files <= Math.min(limit, Runtime.getRuntime().maxMemory() / 2) / BYTES_PER_FILE;
  }

  public long maxFiles() {
    return limit / BYTES_PER_FILE;
  }

  public void requireRoomFor(long files) {
    if (files > maxFiles()) {
      throw new TooLargeException(
          "This sync has to keep track of more than "
              + maxFiles()
              + " files, which would take over "
              + (limit >> 20)
              + " MiB of the heap that belongs to the job. Run it from the command line, org.apache.xtable.spark.XTableSparkSync, or give the driver more memory.");
    }
  }
}
