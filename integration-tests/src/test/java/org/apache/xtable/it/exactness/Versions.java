package org.apache.xtable.it.exactness;

import static org.apache.xtable.it.harness.Format.DELTA;
import static org.apache.xtable.it.harness.Format.HUDI;
import static org.apache.xtable.it.harness.Format.ICEBERG;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.xtable.it.harness.Format;
import org.apache.xtable.it.judge.Read;

/** Time travel, as each format spells it. */
public final class Versions {
  private static final Pattern HUDI_COMMIT =
      Pattern.compile("(\\d+)(_\\d+)?\\.(replace|delta)?commit");

  private Versions() {}

  /**
   * The states of a table that go by a version's name. An Iceberg snapshot has several if the
   * schema changed while it was current, and those are told apart by their metadata files.
   */
  public static List<Read> named(Read table, String version) {
    if (table.format() != ICEBERG) {
      return List.of(at(table, version));
    }
    Path path = Path.of(table.path());
    Path folder = Files.isDirectory(path) ? path.resolve("metadata") : path.getParent();
    return TableFiles.list(folder, ".*\\.metadata\\.json").stream()
        .filter(file -> version.equals(currentSnapshot(file)))
        .map(file -> Read.of(ICEBERG, file))
        .toList();
  }

  public static Read at(Read table, String version) {
    return table.option(table.format() == HUDI ? "as.of.instant" : "versionAsOf", version);
  }

  /** The file that holds a table's newest commit. */
  public static Path newestCommit(Format format, Path table) {
    List<Path> commits =
        switch (format) {
          case DELTA -> TableFiles.list(table.resolve("_delta_log"), "\\d+\\.json");
          case HUDI -> TableFiles.list(hudiTimeline(table), HUDI_COMMIT.pattern());
          case ICEBERG -> {
            Path metadata = table.resolve("metadata");
            String hint = TableFiles.text(metadata.resolve("version-hint.text")).strip();
            yield List.of(metadata.resolve("v" + hint + ".metadata.json"));
          }
        };
    return commits.get(commits.size() - 1);
  }

  public static String newest(Format format, Path table) {
    Path commit = newestCommit(format, table);
    return format == ICEBERG
        ? currentSnapshot(commit)
        : commit.getFileName().toString().replaceAll("^0*(\\d+).*", "$1");
  }

  static Path hudiTimeline(Path table) {
    Path timeline = table.resolve(".hoodie/timeline");
    return Files.isDirectory(timeline) ? timeline : timeline.getParent();
  }

  private static String currentSnapshot(Path metadataFile) {
    return TableFiles.json(TableFiles.text(metadataFile)).path("current-snapshot-id").asText("-1");
  }
}
