package org.apache.xtable.engine.faults;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.hudi.common.table.timeline.HoodieTimeline;
import org.apache.hudi.common.table.timeline.TimelineUtils;
import org.apache.hudi.storage.hadoop.HadoopStorageConfiguration;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadataParser;
import org.apache.xtable.engine.spi.Cursor;
import org.apache.xtable.engine.spi.Json;
import org.apache.xtable.engine.testing.Engines;
import org.apache.xtable.engine.testing.TableReader;

/**
 * The cursors of a mirror's retained commits, oldest first. One that recurs is a repeated change.
 */
final class Cursors {
  private Cursors() {}

  static List<String> of(Subject subject) throws IOException {
    List<String> cursors =
        switch (subject.target()) {
          case DELTA -> ofDelta(subject);
          case ICEBERG -> ofIceberg(subject.folder());
          case HUDI -> ofHudi(subject.folder());
          default -> throw new IllegalArgumentException(subject.target() + " is no mirror");
        };
    // The generation differs in every commit, and would hide a repeated change.
    return cursors.stream().map(text -> Cursor.parse(text).withGeneration(0).toJson()).toList();
  }

  static List<Path> deltaCommits(Subject subject) {
    return subject.mirrorFiles().stream()
        .filter(file -> file.getFileName().toString().matches("\\d+\\.json"))
        .sorted()
        .toList();
  }

  static HoodieTimeline hudiCommits(Path folder) {
    return HoodieTableMetaClient.builder()
        .setConf(new HadoopStorageConfiguration(Engines.HADOOP))
        .setBasePath(folder.toString())
        .build()
        .getCommitsTimeline();
  }

  private static List<String> ofDelta(Subject subject) throws IOException {
    List<String> cursors = new ArrayList<>();
    for (Path commit : deltaCommits(subject)) {
      cursors.add(Json.parse(Files.readAllLines(commit).get(0)).findValue(Cursor.KEY).asText());
    }
    return cursors;
  }

  private static List<String> ofIceberg(Path folder) throws IOException {
    Table table = TableReader.iceberg(folder.toString());
    List<String> cursors = new ArrayList<>();
    Snapshot previous = null;
    for (Snapshot snapshot : table.snapshots()) {
      // An overwrite may name a parent that does not exist, to stop incremental scans.
      if (previous != null
          && !(snapshot.operation().equals("overwrite")
              && table.snapshot(snapshot.parentId()) == null)) {
        assertThat(snapshot.parentId())
            .as("snapshots, all in one line")
            .isEqualTo(previous.snapshotId());
      }
      // Later metadata files leave a snapshot's cursor out.
      Path own =
          Path.of(
              table.location().replaceFirst("^\\w+:(//[^/]*)?", ""),
              "metadata",
              "v" + snapshot.sequenceNumber() + ".metadata.json");
      cursors.add(
          TableMetadataParser.fromJson(Files.readString(own))
              .snapshot(snapshot.snapshotId())
              .summary()
              .get(Cursor.KEY));
      previous = snapshot;
    }
    assertThat(previous).isEqualTo(table.currentSnapshot());
    return cursors;
  }

  private static List<String> ofHudi(Path folder) throws IOException {
    HoodieTimeline commits = hudiCommits(folder);
    List<String> cursors = new ArrayList<>();
    for (HoodieInstant instant : commits.getInstants()) {
      cursors.add(TimelineUtils.getCommitMetadata(instant, commits).getMetadata(Cursor.KEY));
    }
    return cursors;
  }
}
