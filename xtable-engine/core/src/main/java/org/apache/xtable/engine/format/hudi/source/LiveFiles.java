package org.apache.xtable.engine.format.hudi.source;

import static java.util.stream.Collectors.toList;

import java.io.FileNotFoundException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.apache.xtable.engine.format.hudi.table.CommitMetadata;
import org.apache.xtable.engine.format.hudi.table.FileGroup;
import org.apache.xtable.engine.format.hudi.table.GroupMap;
import org.apache.xtable.engine.format.hudi.table.SliceFile;
import org.apache.xtable.engine.format.hudi.table.TimelineFile;
import org.apache.xtable.engine.memory.Codec;
import org.apache.xtable.engine.memory.SpillSorter;
import org.apache.xtable.engine.storage.io.StorageException;
import org.jspecify.annotations.Nullable;

/**
 * Finds a version's file slices. It takes their files from the active commits, which never name the
 * leftovers of failed tasks, and the rest from {@link ArchivedFiles}.
 */
final class LiveFiles implements AutoCloseable {
  private final HudiVersion version;
  private final LoadedTable table;
  private final UncompactedLogs logs;
  private final GroupMap<SliceFile> active;
  private final GroupMap<Boolean> replaced;

  private LiveFiles(HudiVersion version) {
    this.version = version;
    this.table = version.table();
    this.logs = new UncompactedLogs(version);
    this.active = new GroupMap<>(table.context().memory(), SliceFile.CODEC);
    this.replaced = new GroupMap<>(table.context().memory(), Codec.FLAG);
    table.readAhead(version.commitsByTime().values());
    // Newest first, so that a file which is obsolete is never stored.
    for (TimelineFile commit : version.commitsByTime().descendingMap().values()) {
      CommitMetadata metadata = table.metadata(commit);
      for (FileGroup group : metadata.replaced()) {
        replaced.put(group, true);
        active.remove(group);
      }
      if (!table.timeline().isBeforeStart(commit.time())) {
        for (SliceFile file : metadata.baseFiles().values()) {
          if (!replaced.containsKey(file.group())) {
            active.putIfAbsent(file.group(), file);
          }
        }
      }
    }
  }

  @Override
  public void close() {
    active.close();
    replaced.close();
  }

  /** Passes each log of an archived instant, with the base file of its group if there is one. */
  static void forEachArchivedLog(
      HudiVersion version, BiConsumer<SliceFile, @Nullable SliceFile> action) {
    try (LiveFiles live = new LiveFiles(version)) {
      new ArchivedFiles(version.table())
          .forEachFolder(null, files -> live.visitPartition(files, base -> {}, action));
    }
  }

  static void forEach(HudiVersion version, Consumer<LiveSlice> action) {
    try (LiveFiles live = new LiveFiles(version)) {
      live.forEach(action);
    }
  }

  private void forEach(Consumer<LiveSlice> action) {
    if (version.commitsByTime().isEmpty()) {
      return;
    }
    Map<FileGroup, LiveSlice> logged =
        table.mergesLogs() ? logs.slicesOfActiveCommits(group -> true) : new HashMap<>();
    new ArchivedFiles(table).forEachFolder(null, files -> visitArchived(files, logged, action));
    requireNothingCleaned();
    visitOthers(active.values(), logged, action);
  }

  /** The slices of some file groups, of a table whose logs are merged. */
  static List<LiveSlice> slicesOf(
      HudiVersion version, Set<FileGroup> groups, SupersededFiles archive) {
    try (LiveFiles live = new LiveFiles(version)) {
      return live.slicesOf(groups, archive);
    }
  }

  private List<LiveSlice> slicesOf(Set<FileGroup> groups, SupersededFiles archive) {
    List<LiveSlice> slices = new ArrayList<>();
    Map<FileGroup, LiveSlice> logged = logs.slicesOfActiveCommits(groups::contains);
    visitArchived(archive.archivedIn(groups), logged, slices::add);
    visitOthers(
        groups.stream().map(active::get).filter(Objects::nonNull).collect(toList()),
        logged,
        slices::add);
    return slices;
  }

  private void visitArchived(
      List<SliceFile> files, Map<FileGroup, LiveSlice> logged, Consumer<LiveSlice> action) {
    visitPartition(
        files,
        base -> action.accept(take(base, logged)),
        (log, base) -> {
          if (table.holdsOnLogs()) {
            logs.requireCompacted(log, base);
          } else if (table.mergesLogs()) {
            logs.addArchived(log, base, logged);
          }
        });
  }

  /** Passes on the slices of active base files, and then those that are left with no base file. */
  private void visitOthers(
      Collection<SliceFile> bases, Map<FileGroup, LiveSlice> logged, Consumer<LiveSlice> action) {
    try (var byFolder = new SpillSorter<>(table.context().memory(), SliceFile.CODEC)) {
      bases.forEach(base -> byFolder.add(base.group().folder(), base));
      byFolder.forEach(base -> action.accept(take(base.getValue(), logged)));
    }
    logged.values().stream()
        .sorted(Comparator.comparing(slice -> slice.group().folder()))
        .forEach(action);
  }

  private static LiveSlice take(SliceFile base, Map<FileGroup, LiveSlice> logged) {
    return Objects.requireNonNullElseGet(
            logged.remove(base.group()), () -> new LiveSlice(base.group()))
        .over(base);
  }

  private void visitPartition(
      List<SliceFile> files,
      Consumer<SliceFile> action,
      BiConsumer<SliceFile, @Nullable SliceFile> onLog) {
    Map<FileGroup, SliceFile> newest = new HashMap<>();
    for (SliceFile file : files) {
      if (!file.isLog()
          && !replaced.containsKey(file.group())
          && !active.containsKey(file.group())) {
        newest.merge(file.group(), file, SliceFile::orNewer);
      }
    }
    for (SliceFile file : files) {
      if (file.isLog() && !replaced.containsKey(file.group())) {
        onLog.accept(file, active.getOrDefault(file.group(), newest.get(file.group())));
      }
    }
    newest.values().forEach(action);
  }

  /** Fails if Hudi's cleaner may have run during the listing, which would then lack files. */
  private void requireNothingCleaned() {
    LoadedTable now = table.reload();
    List<TimelineFile> later = new ArrayList<>(now.timeline().commits());
    later.removeIf(commit -> version.commitsByTime().containsKey(commit.time()));
    if (now.mayHaveCleanedUpAfterAny(later) && !now.listArchive().isEmpty()) {
      String reason = "Hudi cleaned this version's files while it was being read";
      throw new StorageException(
          "list", table.context().basePath(), new FileNotFoundException(reason));
    }
  }
}
