package org.apache.xtable.it.harness;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.commons.io.FileUtils;

/** Folders for tables and logs, under {@code target/it}. They are kept until the next run. */
public final class Workspace {
  private static final Path ROOT = emptied(Build.target().resolve("it"));
  private static final AtomicInteger COUNT = new AtomicInteger();

  private Workspace() {}

  public static Path root() {
    return ROOT;
  }

  /** A path that no other test has, and at which nothing exists yet. */
  public static Path newPath(String name) {
    return ROOT.resolve(name + "_" + COUNT.incrementAndGet());
  }

  public static Path newFolder(String name) {
    return emptied(newPath(name));
  }

  private static Path emptied(Path folder) {
    try {
      FileUtils.deleteDirectory(folder.toFile());
      return Files.createDirectories(folder);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /**
   * A classpath entry with some classes alone, for those that spark-submit needs before the
   * application.
   */
  public static Path classFolder(Class<?>... types) {
    Path folder = newFolder("classes");
    try {
      for (Class<?> type : types) {
        String file = type.getName().replace('.', '/') + ".class";
        FileUtils.copyURLToFile(type.getResource("/" + file), folder.resolve(file).toFile());
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return folder;
  }
}
