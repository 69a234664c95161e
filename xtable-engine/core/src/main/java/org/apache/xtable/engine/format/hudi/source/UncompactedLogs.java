package org.apache.xtable.engine.format.hudi.source;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toList;

import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.schema.MessageType;
import org.apache.xtable.engine.format.hudi.table.CommitMetadata;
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

/** Finds the logs of a merge-on-read table that no base file covers, which only Hudi can read. */
final class UncompactedLogs {
  private static final String INSTANT = "instantTime";
  private static final String COMPLETION = "completionTime";

  private final HudiVersion version;
  private final LoadedTable table;
  private @Nullable Map<String, String> archivedCompletionTimes;
  private List<Object> lastSlice = List.of();
  private Set<String> lastBlocks = Set.of();

  UncompactedLogs(HudiVersion version) {
    this.version = version;
    this.table = version.table();
  }

  void requireNoneInActiveCommits() {
    inActiveCommits().values().stream()
        .findFirst()
        .ifPresent(
            log -> {
              throw held(log);
            });
  }

  /** When each commit was made that has rows in such logs. For an archived one, its log's time. */
  List<Instant> commitTimes() {
    Map<String, Long> times = new HashMap<>();
    inActiveCommits()
        .keySet()
        .forEach(commit -> times.put(commit.time(), commit.file().modificationTime()));
    if (!table.listArchive().isEmpty()) {
      Location root = table.context().basePath();
      new LiveFiles(version)
          .forEachArchivedLog(
              (log, base) -> {
                for (String instant : archivedInstants(log, base)) {
                  times.computeIfAbsent(
                      instant,
                      key -> table.storage().require(log.location(root)).modificationTime());
                }
              });
    }
    return times.values().stream().map(Instant::ofEpochMilli).collect(toList());
  }

  /** One such log for each active commit that has any, the newest commit first. */
  private Map<TimelineFile, SliceFile> inActiveCommits() {
    table.readAhead(version.commitsByTime().values());
    List<TimelineFile> active = new ArrayList<>(version.commitsByTime().descendingMap().values());
    active.removeIf(commit -> table.timeline().isBeforeStart(commit.time()));
    Map<FileGroup, String> newestBases = new HashMap<>();
    for (TimelineFile commit : active) {
      table.metadata(commit).logFiles().forEach(log -> newestBases.put(log.group(), ""));
      table.context().memory().keepFiles(UncompactedLogs.class, newestBases.size());
    }
    for (TimelineFile commit : version.commitsByTime().values()) {
      CommitMetadata metadata = table.metadata(commit);
      metadata.baseFiles().keySet().forEach(group -> newestBases.replace(group, commit.time()));
      metadata.replaced().forEach(newestBases::remove);
    }
    Map<TimelineFile, SliceFile> found = new LinkedHashMap<>();
    for (TimelineFile commit : active) {
      for (SliceFile log : table.metadata(commit).logFiles()) {
        // A compaction's base file covers the logs that were complete when it was requested.
        String loggedAt =
            table.properties().hasCompletionTimes() ? commit.completionTime() : log.time();
        String base = newestBases.get(log.group());
        if (base != null && base.compareTo(loggedAt) <= 0) {
          found.putIfAbsent(commit, log);
        }
      }
    }
    return found;
  }

  /** Holds the version unless the file group's base file covers a log of an archived instant. */
  void requireCompacted(SliceFile log, @Nullable SliceFile base) {
    if (!archivedInstants(log, base).isEmpty()) {
      throw held(log);
    }
  }

  /** The archived instants whose rows are in a log, or in its slice, and not in the base file. */
  private Set<String> archivedInstants(SliceFile log, @Nullable SliceFile base) {
    boolean inLiveSlice = base == null || log.time().compareTo(base.time()) >= 0;
    if (!table.properties().hasCompletionTimes()) {
      return inLiveSlice ? archivedBlocks(log) : Set.of();
    }
    return inLiveSlice || completionTime(log).compareTo(requireNonNull(base).time()) >= 0
        ? Set.of(log.time())
        : Set.of();
  }

  /** The logs of one slice usually come one after another, and have the same answer. */
  private Set<String> archivedBlocks(SliceFile log) {
    List<Object> slice = List.of(log.group(), log.time());
    if (!slice.equals(lastSlice)) {
      lastBlocks = readArchivedBlocks(log);
      lastSlice = slice;
    }
    return lastBlocks;
  }

  /** Reads the blocks, since at table version 6 a log keeps those of rolled-back commits. */
  private Set<String> readArchivedBlocks(SliceFile log) {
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
    return written;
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
