package org.apache.xtable.engine.format.hudi.source;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toList;

import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.schema.MessageType;
import org.apache.xtable.engine.format.hudi.table.CommitMetadata;
import org.apache.xtable.engine.format.hudi.table.FileGroup;
import org.apache.xtable.engine.format.hudi.table.HudiHolds;
import org.apache.xtable.engine.format.hudi.table.LogBlock;
import org.apache.xtable.engine.format.hudi.table.SliceFile;
import org.apache.xtable.engine.format.hudi.table.Timeline;
import org.apache.xtable.engine.format.hudi.table.TimelineFile;
import org.apache.xtable.engine.hold.HeldException;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.parquet.ParquetRows;
import org.apache.xtable.engine.storage.io.FileInfo;
import org.jspecify.annotations.Nullable;

/** Finds the logs of a merge-on-read table that no base file covers. */
final class UncompactedLogs {
  private static final String INSTANT = "instantTime";
  private static final String COMPLETION = "completionTime";

  private final HudiVersion version;
  private final LoadedTable table;
  private @Nullable Map<String, String> archivedCompletionTimes;
  private List<Object> lastSlice = List.of();
  private Map<SliceFile, Set<String>> lastBlocks = Map.of();

  UncompactedLogs(HudiVersion version) {
    this.version = version;
    this.table = version.table();
  }

  void requireNoneInActiveCommits() {
    forEachInActiveCommits(
        (commit, log) -> {
          throw held(log);
        });
  }

  /** The slices that active commits have such logs in, as yet without their base files. */
  Map<FileGroup, LiveSlice> slicesOfActiveCommits(Predicate<FileGroup> isWanted) {
    Map<FileGroup, LiveSlice> slices = new HashMap<>();
    AtomicLong count = new AtomicLong();
    forEachInActiveCommits(
        (commit, log) -> {
          if (isWanted.test(log.group())) {
            slices.computeIfAbsent(log.group(), LiveSlice::new).addLog(log, commit.time());
            table.context().memory().keepFiles(LiveSlice.class, count.incrementAndGet());
          }
        });
    return slices;
  }

  /** Adds a log of an archived instant to its slice, unless the base file covers it. */
  void addArchived(SliceFile log, @Nullable SliceFile base, Map<FileGroup, LiveSlice> slices) {
    archivedInstants(log, base)
        .forEach(
            (file, instants) ->
                instants.forEach(
                    instant ->
                        slices.computeIfAbsent(log.group(), LiveSlice::new).addLog(file, instant)));
  }

  /** When each commit was made that has rows in such logs. For an archived one, its log's time. */
  List<Instant> commitTimes() {
    Map<String, Long> times = new HashMap<>();
    forEachInActiveCommits(
        (commit, log) -> times.put(commit.time(), commit.file().modificationTime()));
    if (!table.listArchive().isEmpty()) {
      Location root = table.context().basePath();
      LiveFiles.forEachArchivedLog(
          version,
          (log, base) -> {
            for (Set<String> instants : archivedInstants(log, base).values()) {
              for (String instant : instants) {
                times.computeIfAbsent(
                    instant, key -> table.storage().require(log.location(root)).modificationTime());
              }
            }
          });
    }
    return times.values().stream().map(Instant::ofEpochMilli).collect(toList());
  }

  /** Passes on each such log of each active commit, the newest commit first. */
  private void forEachInActiveCommits(BiConsumer<TimelineFile, SliceFile> action) {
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

    for (TimelineFile commit : active) {
      for (SliceFile log : table.metadata(commit).logFiles()) {
        // A compaction's base file covers the logs that were complete when it was requested.
        String loggedAt =
            table.properties().hasCompletionTimes() ? commit.completionTime() : log.time();
        String base = newestBases.get(log.group());
        if (base != null && base.compareTo(loggedAt) <= 0) {
          action.accept(commit, log);
        }
      }
    }
  }

  /** Holds the version unless the file group's base file covers a log of an archived instant. */
  void requireCompacted(SliceFile log, @Nullable SliceFile base) {
    if (!archivedInstants(log, base).isEmpty()) {
      throw held(log);
    }
  }

  /** For a log, or each of its slice, the archived instants whose rows the base file lacks. */
  private Map<SliceFile, Set<String>> archivedInstants(SliceFile log, @Nullable SliceFile base) {
    boolean inLiveSlice = base == null || log.time().compareTo(base.time()) >= 0;
    if (!table.properties().hasCompletionTimes()) {
      return inLiveSlice ? archivedBlocks(log) : Map.of();
    }
    return inLiveSlice || completionTime(log).compareTo(requireNonNull(base).time()) >= 0
        ? Map.of(log, Set.of(log.time()))
        : Map.of();
  }

  /** The logs of one slice usually come one after another, and have the same answer. */
  private Map<SliceFile, Set<String>> archivedBlocks(SliceFile log) {
    List<Object> slice = List.of(log.group(), log.time());
    if (!slice.equals(lastSlice)) {
      lastBlocks = readArchivedBlocks(log);
      lastSlice = slice;
    }
    return lastBlocks;
  }

  /** Reads the blocks, since at table version 6 a log keeps those of rolled-back commits. */
  private Map<SliceFile, Set<String>> readArchivedBlocks(SliceFile log) {
    // Hudi appends to logs, so only a fresh listing gives their true sizes.
    Location root = table.context().basePath();
    List<FileInfo> listing = table.storage().list(log.location(root).parent());
    Map<SliceFile, Set<String>> written = new HashMap<>();
    Set<String> rolledBack = new HashSet<>();
    for (SliceFile other : SliceFile.allOf(log.group().folder(), listing)) {
      if (other.isLog()
          && other.group().equals(log.group())
          && other.time().compareTo(log.time()) >= 0) {
        for (LogBlock block :
            LogBlock.read(table.storage(), other.location(root), other.size(), false)) {
          block
              .writtenAt()
              .ifPresent(time -> written.computeIfAbsent(other, key -> new HashSet<>()).add(time));
          block.rolledBack().ifPresent(rolledBack::add);
        }
      }
    }
    Timeline timeline = table.timeline();
    for (Set<String> times : written.values()) {
      times.removeIf(
          time ->
              !timeline.isBeforeStart(time)
                  || timeline.isPending(time)
                  || rolledBack.contains(time));
    }
    written.values().removeIf(Set::isEmpty);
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

  private HeldException held(SliceFile log) {
    return HudiHolds.LOG_FILES
        .held(log.group().pathOf(log.name()))
        .endedBySideFiles(table.mergeRules().obstacle().isEmpty());
  }
}
