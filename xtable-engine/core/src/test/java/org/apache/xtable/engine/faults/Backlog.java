package org.apache.xtable.engine.faults;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.api.TableSpec;
import org.apache.xtable.engine.testing.Engines;

/**
 * A source that is written in advance, with its commit files held back beside it. Releasing a
 * version is as atomic as a real commit, costs nothing, and can be done by any process.
 */
final class Backlog {
  private final Route route;
  private final Path folder;

  /** For each version, its files in the table. The last of them completes the commit. */
  private final List<List<Path>> commitFiles = new ArrayList<>();

  /** Opens a source whose versions have all been passed to {@link #holdBack}. */
  Backlog(Route route, Path folder) throws IOException {
    this.route = route;
    this.folder = folder;
    TableFormat format = route.direction().source();
    for (int version = 0; Files.exists(heldFolder(folder, version)); version++) {
      // By name, a Hudi instant's requested and inflight files come before its completed one.
      try (Stream<Path> held = Files.list(heldFolder(folder, version))) {
        commitFiles.add(
            held.map(file -> logFolder(format, folder, file).resolve(file.getFileName()))
                .sorted()
                .toList());
      }
    }
  }

  /** The folder in which a format keeps a commit file of this name. */
  static Path logFolder(TableFormat format, Path table, Path commitFile) {
    return table.resolve(
        switch (format) {
          case PARQUET -> "part=b";
          case DELTA -> "_delta_log";
          case ICEBERG -> "metadata";
          case HUDI -> ".hoodie/timeline";
          case PAIMON ->
              commitFile.getFileName().toString().startsWith("schema") ? "schema" : "snapshot";
        });
  }

  static void holdBack(Path table, int version, List<Path> commitFiles) throws IOException {
    Path held = Files.createDirectory(heldFolder(table, version));
    for (Path file : commitFiles) {
      Files.createLink(held.resolve(file.getFileName()), file);
    }
  }

  private static Path heldFolder(Path table, int version) {
    return table.resolveSibling(table.getFileName() + "-commit-" + version);
  }

  Route route() {
    return route;
  }

  TableSpec.Builder spec() {
    TableSpec.Builder spec = Engines.spec(folder, route.direction().target());
    return route.hasSideFiles() ? spec.sideFiles(true) : spec;
  }

  int lastVersion() {
    return commitFiles.size() - 1;
  }

  List<Path> commitFiles(int version) {
    return commitFiles.get(version);
  }

  boolean isReleased(int version) {
    List<Path> files = commitFiles(version);
    return Files.exists(files.get(files.size() - 1));
  }

  /** Does nothing if the version has been released. */
  void release(int version) {
    for (Path file : commitFiles(version)) {
      try {
        Files.createLink(file, heldFolder(folder, version).resolve(file.getFileName()));
      } catch (FileAlreadyExistsException byAnotherProcess) {
        // It is the same file.
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  void withdraw(int version) {
    try {
      for (Path file : commitFiles(version)) {
        Files.deleteIfExists(file);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
