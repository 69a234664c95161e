package org.apache.xtable.engine.format.hudi;

import static java.util.stream.Collectors.groupingBy;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.storage.Batch;

/** Finds the base files that a commit made obsolete, which Hudi does not always name. */
final class SupersededFiles {
  /**
   * Under non-blocking concurrency, a bulk insert writes to an existing group as if it were new.
   */
  private static final String FIXED_BUCKET_ID = "-0000-0000-0000-000000000000";

  private final SourceTable table;
  private final Map<String, Map<FileGroup, List<SliceFile>>> listedFolders = new HashMap<>();

  SupersededFiles(SourceTable table) {
    this.table = table;
  }

  /** Empty if a name can no longer be found, because of a clean or of archival. */
  Optional<List<SliceFile>> by(TimelineFile commit, List<TimelineFile> earlier) {
    CommitMetadata metadata = table.metadata(commit);
    listAhead(
        metadata.previousTimes().entrySet().stream()
            .filter(previous -> table.timeline().isBeforeStart(previous.getValue()))
            .map(Map.Entry::getKey)
            .filter(group -> metadata.previousName(group).isEmpty()));
    List<SliceFile> files = new ArrayList<>();
    List<Map.Entry<FileGroup, String>> byWriter =
        new ArrayList<>(metadata.previousTimes().entrySet());
    byWriter.sort(Map.Entry.comparingByValue());
    for (Map.Entry<FileGroup, String> previous : byWriter) {
      Optional<SliceFile> file =
          writtenAt(previous.getValue(), previous.getKey(), metadata, earlier);
      if (file.isEmpty() || file.get().time().compareTo(commit.time()) >= 0) {
        return Optional.empty();
      }
      files.add(file.get());
    }

    Set<FileGroup> withoutNamedFile = new HashSet<>(metadata.replaced());
    metadata.baseFiles().keySet().stream()
        .filter(group -> group.id().contains(FIXED_BUCKET_ID))
        .forEach(withoutNamedFile::add);
    withoutNamedFile.removeIf(metadata.previousTimes()::containsKey);
    Map<FileGroup, SliceFile> active = new HashMap<>();
    for (TimelineFile other : earlier) {
      noteNewest(other, withoutNamedFile, active);
    }
    List<FileGroup> archived = new ArrayList<>();
    for (FileGroup group : withoutNamedFile) {
      Optional.ofNullable(active.get(group)).ifPresentOrElse(files::add, () -> archived.add(group));
    }
    listAhead(archived.stream());
    archived.forEach(group -> newestArchived(group).ifPresent(files::add));
    // A clean may have deleted a group's newest file, and left an older one or none.
    return !archived.isEmpty() && table.reload().mayHaveCleanedUpAfter(commit.time())
        ? Optional.empty()
        : Optional.of(files);
  }

  private Optional<SliceFile> writtenAt(
      String time, FileGroup group, CommitMetadata successor, List<TimelineFile> earlier) {
    Optional<TimelineFile> writer =
        earlier.stream().filter(commit -> commit.time().equals(time)).findFirst();
    if (writer.isEmpty() && !table.timeline().isBeforeStart(time)) {
      return Optional.empty();
    }
    return successor
        .previousName(group)
        .flatMap(name -> SliceFile.of(group.folder(), name, 0, 0))
        .or(() -> writer.map(commit -> table.metadata(commit).baseFiles().get(group)))
        .or(() -> listed(group).filter(file -> file.time().equals(time)).findFirst());
  }

  /** Drops the groups that a commit has replaced already, and notes its files of the others. */
  private void noteNewest(
      TimelineFile commit, Set<FileGroup> groups, Map<FileGroup, SliceFile> newest) {
    if (!groups.isEmpty() && commit.is(TimelineFile.REPLACE_COMMIT)) {
      groups.removeIf(table.metadata(commit).replaced()::contains);
    }
    if (!groups.isEmpty() && !table.timeline().isBeforeStart(commit.time())) {
      Map<FileGroup, SliceFile> written = table.metadata(commit).baseFiles();
      for (FileGroup group : groups) {
        Optional.ofNullable(written.get(group))
            .ifPresent(file -> newest.merge(group, file, SliceFile::orNewer));
      }
    }
  }

  private Optional<SliceFile> newestArchived(FileGroup group) {
    return listed(group)
        .filter(file -> table.timeline().isBeforeStart(file.time()))
        .reduce(SliceFile::orNewer);
  }

  private void listAhead(Stream<FileGroup> groups) {
    Batch batch = new Batch();
    groups
        .map(FileGroup::folder)
        .distinct()
        .filter(folder -> !listedFolders.containsKey(folder))
        .forEach(
            folder -> batch.add(() -> list(folder), files -> listedFolders.put(folder, files)));
    batch.flush();
  }

  private Stream<SliceFile> listed(FileGroup group) {
    return listedFolders
        .computeIfAbsent(group.folder(), this::list)
        .getOrDefault(group, List.of())
        .stream();
  }

  private Map<FileGroup, List<SliceFile>> list(String folder) {
    Location root = table.context().basePath();
    return table.context().storage().list(folder.isEmpty() ? root : root.child(folder)).stream()
        .flatMap(file -> SliceFile.of(folder, file).stream())
        .filter(file -> !file.isLog())
        .collect(groupingBy(SliceFile::group));
  }
}
