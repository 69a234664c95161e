package org.apache.xtable.engine.format.hudi.source;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.schema.MessageType;
import org.apache.xtable.engine.format.hudi.table.FileGroup;
import org.apache.xtable.engine.format.hudi.table.HudiHolds;
import org.apache.xtable.engine.format.hudi.table.LogBlock;
import org.apache.xtable.engine.format.hudi.table.SliceFile;
import org.apache.xtable.engine.format.hudi.table.TimelineFile;
import org.apache.xtable.engine.hold.HeldException;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.parquet.ParquetRows;
import org.apache.xtable.engine.storage.io.FileInfo;
import org.jspecify.annotations.Nullable;

/** Holds a version of a merge-on-read table that has rows in logs, which only Hudi can read. */
final class UncompactedLogs {
  private static final String INSTANT = "instantTime";
  private static final String COMPLETION = "completionTime";

  private final HudiVersion version;
  private final LoadedTable table;
  private @Nullable Map<String, String> archivedCompletionTimes;

  UncompactedLogs(HudiVersion version) {
    this.version = version;
    this.table = version.table();
  }

  void requireNoneInActiveCommits() {
    table.readAhead(version.commitsByTime().values());
    Map<FileGroup, Map.Entry<String, SliceFile>> newestLogs = new LinkedHashMap<>();
    for (TimelineFile commit : version.commitsByTime().descendingMap().values()) {
      if (table.timeline().isBeforeStart(commit.time())) {
        break;
      }
      for (SliceFile log : table.metadata(commit).logFiles()) {
        // A compaction's base file covers the logs that were complete when it was requested.
        String loggedAt =
            table.properties().hasCompletionTimes() ? commit.completionTime() : log.time();
        newestLogs.merge(
            log.group(),
            Map.entry(loggedAt, log),
            BinaryOperator.maxBy(Map.Entry.comparingByKey()));
      }
      table.context().memory().keepFiles(UncompactedLogs.class, newestLogs.size());
    }
    for (TimelineFile commit : version.commitsByTime().values()) {
      newestLogs.values().removeIf(log -> supersedes(commit, log.getValue().group(), log.getKey()));
    }
    if (!newestLogs.isEmpty()) {
      throw held(newestLogs.values().iterator().next().getValue());
    }
  }

  private boolean supersedes(TimelineFile commit, FileGroup group, String loggedAt) {
    return (commit.time().compareTo(loggedAt) > 0
            && table.metadata(commit).baseFiles().containsKey(group))
        || (commit.is(TimelineFile.REPLACE_COMMIT)
            && table.metadata(commit).replaced().contains(group));
  }

  /** Holds the version unless the file group's base file covers a log of an archived instant. */
  void requireCompacted(SliceFile log, @Nullable SliceFile base) {
    boolean inLiveSlice = base == null || log.time().compareTo(base.time()) >= 0;
    boolean pending =
        table.properties().hasCompletionTimes()
            ? inLiveSlice || completionTime(log).compareTo(requireNonNull(base).time()) >= 0
            : inLiveSlice && holdsArchivedRows(log);
    if (pending) {
      throw held(log);
    }
  }

  /** Reads the blocks, since at table version 6 a log keeps those of rolled-back commits. */
  private boolean holdsArchivedRows(SliceFile log) {
    // Hudi appends to logs, so only a fresh listing gives their true sizes.
    Location root = table.context().basePath();
    List<FileInfo> listing = table.storage().list(log.location(root).parent());
    Set<String> written = new HashSet<>();
    Set<String> rolledBack = new HashSet<>();
    for (SliceFile other : SliceFile.allOf(log.group().folder(), listing)) {
      if (other.isLog()
          && other.group().equals(log.group())
          && other.time().compareTo(log.time()) >= 0) {
        for (LogBlock block :
            LogBlock.read(table.storage(), other.location(root), other.size(), false)) {
          block.writtenAt().ifPresent(written::add);
          block.rolledBack().ifPresent(rolledBack::add);
        }
      }
    }
    written.removeIf(time -> !table.timeline().isBeforeStart(time) || rolledBack.contains(time));
    return !written.isEmpty();
  }

  private String completionTime(SliceFile log) {
    if (archivedCompletionTimes == null) {
      archivedCompletionTimes = readArchive();
    }
    return archivedCompletionTimes.getOrDefault(log.time(), log.time());
  }

  private Map<String, String> readArchive() {
    Map<String, String> times = new HashMap<>();
    UnaryOperator<MessageType> columns =
        all -> new MessageType(all.getName(), all.getType(INSTANT), all.getType(COMPLETION));
    Consumer<Group> keep =
        row -> {
          if (row.getFieldRepetitionCount(COMPLETION) > 0) {
            times.put(row.getString(INSTANT, 0), row.getString(COMPLETION, 0));
          }
        };
    for (FileInfo file : table.listArchive()) {
      if (file.location().name().endsWith(".parquet")) {
        ParquetRows.read(table.storage(), file.location(), file.size(), columns, keep);
      }
    }
    return times;
  }

  private static HeldException held(SliceFile log) {
    return HudiHolds.LOG_FILES.held(log.group().pathOf(log.name()));
  }
}
