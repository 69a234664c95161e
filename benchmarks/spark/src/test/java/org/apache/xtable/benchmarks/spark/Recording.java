package org.apache.xtable.benchmarks.spark;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;

/**
 * What each commit did to a table's folder, so that any number of drivers can meet the same commits
 * with no writer beside them. Files are kept as hard links, since no format changes one in place.
 */
record Recording(Path folder) {
  /** Whether that many commits were recorded whole. */
  boolean has(int commits) {
    return Files.exists(deletions(commits - 1));
  }

  /** Records how the table differs from the commits before this one. */
  void add(int commit, Path table) throws IOException {
    Map<Path, Path> before = new HashMap<>();
    for (int earlier = 0; earlier < commit; earlier++) {
      for (Path file : filesIn(additions(earlier))) {
        before.put(file, additions(earlier).resolve(file));
      }
      Files.readAllLines(deletions(earlier)).forEach(file -> before.remove(Path.of(file)));
    }
    FileUtils.deleteDirectory(additions(commit).toFile());
    for (Path file : filesIn(table)) {
      Path recorded = before.remove(file);
      if (recorded == null || !Files.isSameFile(recorded, table.resolve(file))) {
        link(table.resolve(file), additions(commit).resolve(file));
      }
    }
    List<String> deleted = new ArrayList<>();
    before.keySet().forEach(file -> deleted.add(file.toString()));
    Files.write(deletions(commit), deleted);
  }

  /** Applies a commit to a table that has those before it. The first starts the table anew. */
  void replay(int commit, Path table) throws IOException {
    if (commit == 0) {
      FileUtils.deleteDirectory(table.toFile());
    }
    for (Path file : filesIn(additions(commit))) {
      link(additions(commit).resolve(file), table.resolve(file));
    }
    for (String file : Files.readAllLines(deletions(commit))) {
      Files.delete(table.resolve(file));
    }
  }

  private Path additions(int commit) {
    return folder.resolve(String.valueOf(commit));
  }

  private Path deletions(int commit) {
    return folder.resolve(commit + ".deleted");
  }

  private static List<Path> filesIn(Path root) throws IOException {
    try (Stream<Path> paths = Files.walk(root)) {
      return paths.filter(Files::isRegularFile).map(root::relativize).toList();
    }
  }

  private static void link(Path existing, Path link) throws IOException {
    Files.createDirectories(link.getParent());
    Files.deleteIfExists(link);
    Files.createLink(link, existing);
  }
}
