package org.apache.xtable.it.operations;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Optional;
import org.apache.xtable.it.harness.Prerequisites;

/** Finds the programs that these tests need besides Java. */
public final class Programs {
  private Programs() {}

  /** Skips the test if the program is not on the path, or fails it where CI requires all. */
  public static String require(String name) {
    Optional<Path> found =
        Arrays.stream(System.getenv("PATH").split(File.pathSeparator, -1))
            .map(folder -> Path.of(folder, name))
            .filter(Files::isExecutable)
            .findFirst();
    Prerequisites.require(found.isPresent(), name + " on the PATH");
    return found.orElseThrow().toString();
  }
}
