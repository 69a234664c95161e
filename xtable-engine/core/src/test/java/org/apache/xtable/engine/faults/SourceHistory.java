package org.apache.xtable.engine.faults;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.format.hudi.HudiSourceTable;
import org.apache.xtable.engine.testing.Direction;
import org.apache.xtable.engine.testing.Folders;
import org.apache.xtable.engine.testing.ParquetSourceTable;
import org.apache.xtable.engine.testing.SourceTable;

/** Writes the versions of a {@link Subject}'s source. No two have the same columns and rows. */
final class SourceHistory {
  static final int SCHEMA_CHANGE = 3;

  private static final Pattern COMMIT_FILE =
      Pattern.compile(
          "\\d+\\.(json|parquet)|v\\d+\\.metadata\\.json|\\d{17}[._].*|(schema|snapshot)-\\d+");

  /** Hudi's writer is slow, and its metadata holds no absolute path, so its table is copied. */
  private static final Map<Boolean, List<Version>> HUDI_VERSIONS = new HashMap<>();

  private static final int LAST_HUDI_VERSION = 30;

  /** What a version reads as, and the files that it added, by their paths from the table. */
  private record Version(State state, Map<Path, byte[]> newFiles) {}

  private SourceHistory() {}

  /** Writes the source and its {@link Backlog}, and returns what each version reads as. */
  static List<State> write(Route route, Path folder, int lastVersion) throws IOException {
    Direction direction = route.direction();
    List<Version> versions =
        direction.source() == TableFormat.HUDI
            ? copyHudi(route, folder, lastVersion)
            : commit(route, folder, lastVersion);

    for (int version = 0; version <= lastVersion; version++) {
      Backlog.holdBack(
          folder,
          version,
          versions.get(version).newFiles().keySet().stream()
              .map(folder::resolve)
              .filter(
                  file ->
                      Backlog.logFolder(direction.source(), folder, file).equals(file.getParent()))
              .filter(file -> COMMIT_FILE.matcher(file.getFileName().toString()).matches())
              .toList());
    }
    List<State> states = versions.stream().map(Version::state).toList();
    assertThat(states).doesNotHaveDuplicates();
    return states;
  }

  private static synchronized List<Version> copyHudi(Route route, Path folder, int lastVersion)
      throws IOException {
    if (!HUDI_VERSIONS.containsKey(route.hasSideFiles())) {
      HUDI_VERSIONS.put(route.hasSideFiles(), commit(route, folder, LAST_HUDI_VERSION));
      Folders.delete(folder);
    }
    List<Version> versions =
        List.copyOf(HUDI_VERSIONS.get(route.hasSideFiles()).subList(0, lastVersion + 1));
    for (Version version : versions) {
      for (Map.Entry<Path, byte[]> file : version.newFiles().entrySet()) {
        Path copy = folder.resolve(file.getKey());
        Files.createDirectories(copy.getParent());
        Files.write(copy, file.getValue());
      }
    }
    return versions;
  }

  private static List<Version> commit(Route route, Path folder, int lastVersion)
      throws IOException {
    Direction direction = route.direction();
    SourceTable source =
        route.hasSideFiles() && direction.source() == TableFormat.HUDI
            ? HudiSourceTable.mergeOnRead(folder)
            : SourceTable.create(direction.source(), folder);
    List<Version> versions = new ArrayList<>();
    Set<Path> seen = new HashSet<>();
    for (int version = 0; version <= lastVersion; version++) {
      if (direction.source() == TableFormat.PARQUET) {
        addOneFile(route, folder, version);
      } else if (route.hasSideFiles()) {
        needAnotherSideFile(source, version);
      } else if (version == 1) {
        source.append("a", 1, 2, 3, 4);
      } else if (version == SCHEMA_CHANGE) {
        source.addColumn("note");
      } else if (direction.target() != TableFormat.HUDI && (version == 4 || version == 6)) {
        source.deleteRows(version / 2);
      } else if (version > 0) {
        source.overwrite("b", 100 + version);
      }
      // Paimon's reader would fail on a hint that names a snapshot which is held back.
      Files.deleteIfExists(folder.resolve("snapshot/LATEST"));
      Map<Path, byte[]> newFiles = new TreeMap<>();
      try (Stream<Path> tree = Files.walk(folder)) {
        for (Path file : tree.filter(Files::isRegularFile).filter(seen::add).toList()) {
          newFiles.put(folder.relativize(file), Files.readAllBytes(file));
        }
      }
      versions.add(
          new Version(
              new State(State.columnsOf(direction.source(), folder), source.rows()), newFiles));
    }
    return versions;
  }

  /**
   * A folder changes at once only by one file. Hudi needs a copy of each that has a small integer.
   */
  private static void addOneFile(Route route, Path folder, int version) {
    String columns =
        ParquetSourceTable.ID
            + (route.hasSideFiles() ? "optional int32 small (INTEGER(16,true));" : "")
            + (version >= SCHEMA_CHANGE ? "optional binary note (STRING);" : "");
    ParquetSourceTable.write(
        folder.resolve("part=b/" + version + ".parquet"), columns, 100 + version);
  }

  private static void needAnotherSideFile(SourceTable source, int version) {
    if (version == 1) {
      source.append("a", LongStream.rangeClosed(1, 2 * LAST_HUDI_VERSION).toArray());
    } else if (version == SCHEMA_CHANGE) {
      source.addColumn("note");
    } else if (version == 2 && source.format() == TableFormat.HUDI) {
      // The key that exists goes to a log, whose side file then changes with every delete.
      source.append("a", 1, 100);
    } else if (version > 0) {
      source.deleteRows(version);
    }
  }
}
