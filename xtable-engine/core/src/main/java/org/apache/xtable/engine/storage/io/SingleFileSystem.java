package org.apache.xtable.engine.storage.io;

import java.util.function.Supplier;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FilterFileSystem;
import org.apache.hadoop.fs.Path;

/** Shows one file of known length to a library that reads only through Hadoop's file systems. */
public final class SingleFileSystem extends FilterFileSystem {
  private final Supplier<FSDataInputStream> opening;

  public SingleFileSystem(Supplier<FSDataInputStream> opening) {
    this.opening = opening;
  }

  @Override
  public FSDataInputStream open(Path ignored) {
    return opening.get();
  }
}
