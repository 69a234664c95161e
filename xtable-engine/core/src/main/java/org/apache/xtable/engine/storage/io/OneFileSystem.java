package org.apache.xtable.engine.storage.io;

import java.util.function.Supplier;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FilterFileSystem;
import org.apache.hadoop.fs.Path;

/** Hands one file to a library that will open files only through Hadoop. */
public final class OneFileSystem extends FilterFileSystem {
  /** The library has to ask for some path, and any gives the same file. */
  public static final String PATH = "/file";

  private final Supplier<FSDataInputStream> opening;

  public OneFileSystem(Supplier<FSDataInputStream> opening) {
    this.opening = opening;
  }

  @Override
  public FSDataInputStream open(Path path) {
    return opening.get();
  }
}
