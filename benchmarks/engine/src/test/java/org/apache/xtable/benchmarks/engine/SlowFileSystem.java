package org.apache.xtable.benchmarks.engine;

import java.io.IOException;
import java.io.InterruptedIOException;
import org.apache.hadoop.fs.Path;
import org.apache.xtable.engine.testing.CountingFileSystem;

/** The local disk with 20 ms added to each call, for a process that the benchmark cannot reach. */
public final class SlowFileSystem extends CountingFileSystem {
  @Override
  protected void onCall(String verb, Path path) throws IOException {
    try {
      Thread.sleep(20);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException();
    }
  }
}
