package org.apache.xtable.engine.format.iceberg.source;

import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.xtable.engine.format.iceberg.metadata.IcebergHolds;
import org.apache.xtable.engine.format.iceberg.metadata.Manifests;
import org.apache.xtable.engine.format.iceberg.read.DeleteIndex;
import org.apache.xtable.engine.format.iceberg.read.EntryReader;
import org.apache.xtable.engine.memory.MemoryAccount;
import org.apache.xtable.engine.model.DataFile;
import org.apache.xtable.engine.model.FileChangeSink;
import org.apache.xtable.engine.model.Partition;
import org.apache.xtable.engine.spi.TableContext;
import org.apache.xtable.engine.storage.Storage;
import org.jspecify.annotations.Nullable;

/**
 * What changed between a snapshot and its ancestor, found by comparing the manifests that they do
 * not share. Entries marked as deleted are not used, since some writers omit them.
 */
final class SnapshotDifference {
  private enum Kept {
    DROPPED_FILES,
    CHANGED_DELETES
  }

  private final Storage storage;
  private final MemoryAccount memory;
  private final Manifests manifests;
  private final EntryReader entries;
  private final DeleteIndex deletes;
  private final @Nullable Snapshot ancestor;
  private final Snapshot snapshot;
  private final TableMetadata metadata;

  SnapshotDifference(
      TableContext table,
      TableMetadata metadata,
      EntryReader entries,
      @Nullable Snapshot ancestor,
      Snapshot snapshot) {
    this.storage = table.storage();
    this.memory = table.memory();
    this.manifests = new Manifests(storage, metadata);
    this.entries = entries;
    this.deletes = new DeleteIndex(table, metadata, snapshot);
    this.ancestor = ancestor;
    this.snapshot = snapshot;
    this.metadata = metadata;
  }

  /** Whether the entries that a replay keeps are sure to fit in memory. */
  boolean fits() {
    long deleteEntries =
        Manifests.liveFiles(onlyIn(ancestor, snapshot, ManifestContent.DELETES))
            + Manifests.liveFiles(onlyIn(snapshot, ancestor, ManifestContent.DELETES));
    return memory.hasRoomForFiles(
        Manifests.liveFiles(onlyIn(ancestor, snapshot, ManifestContent.DATA))
            + DeleteIndex.PATHS_PER_ENTRY * deleteEntries);
  }

  void replay(FileChangeSink sink) {
    Map<String, DeleteFile> withChangedDeletes = pathsWithChangedDeletes();
    Map<String, Map.Entry<Long, Partition>> gone = filesOfDroppedManifests();
    List<ManifestFile> written = onlyIn(snapshot, ancestor, ManifestContent.DATA);
    List<ManifestFile> inherited = new ArrayList<>(manifests.of(snapshot, ManifestContent.DATA));
    inherited.removeAll(new HashSet<>(written));
    DuplicateFileCheck duplicates = new DuplicateFileCheck(manifests, snapshot);
    DuplicateSuspects repeated = new DuplicateSuspects(storage, metadata, ancestor, inherited);
    manifests.forEachDataFile(
        written,
        file -> {
          duplicates.add(file);
          Map.Entry<Long, Partition> before = gone.remove(file.location());
          boolean deletesChanged = withChangedDeletes.remove(file.location()) != null;
          if (before == null) {
            repeated.add(file);
            sink.add(read(file));
          } else if (deletesChanged || !before.getKey().equals(file.dataSequenceNumber())) {
            sink.changeDeletes(read(file));
          }
        });
    manifests.forEachDataFile(repeated.suspects(), duplicates::add);
    duplicates.requireNone();
    gone.forEach((path, before) -> sink.remove(storage.locate(path), before.getValue()));
    withChangedDeletes.keySet().removeAll(gone.keySet());
    replayUntouchedFiles(withChangedDeletes, sink);
    EnumSet.allOf(Kept.class).forEach(memory::release);
  }

  /**
   * The sequence number and partition of each file in the manifests that only the ancestor has.
   * After a rewrite of all manifests that is every file of the table, so the memory is booked.
   */
  private Map<String, Map.Entry<Long, Partition>> filesOfDroppedManifests() {
    Map<String, Map.Entry<Long, Partition>> files = new LinkedHashMap<>();
    Map<Partition, Partition> partitions = new HashMap<>();
    manifests.forEachDataFile(
        onlyIn(ancestor, snapshot, ManifestContent.DATA),
        file -> {
          Partition partition = partitions.computeIfAbsent(entries.partition(file), first -> first);
          files.put(file.location(), Map.entry(file.dataSequenceNumber(), partition));
          memory.keepFiles(Kept.DROPPED_FILES, files.size());
        });
    return files;
  }

  /** Reports the files whose deletes changed, but whose entries are in manifests that did not. */
  private void replayUntouchedFiles(Map<String, DeleteFile> left, FileChangeSink sink) {
    Predicate<ManifestFile> mayHoldOne =
        manifest ->
            left.values().stream()
                .anyMatch(
                    delete -> manifests.mayHold(manifest, delete.specId(), delete.partition()));
    List<ManifestFile> candidates =
        manifests.of(snapshot, ManifestContent.DATA).stream().filter(mayHoldOne).collect(toList());
    Manifests.Reader<org.apache.iceberg.DataFile> reader = manifests.dataReader(candidates);
    for (ManifestFile manifest : candidates) {
      if (mayHoldOne.test(manifest)) {
        reader.read(
            manifest,
            (file, addedBy) -> {
              if (left.remove(file.location()) != null) {
                sink.changeDeletes(read(file));
              }
            });
      }
    }
  }

  /** For each data file whose deletes changed, one such delete file, to tell its partition. */
  private Map<String, DeleteFile> pathsWithChangedDeletes() {
    Map<String, DeleteFile> changed = new HashMap<>();
    Consumer<DeleteFile> note =
        file -> {
          changed.put(
              DeleteIndex.identity(file),
              file.copyWithStats(Set.of(MetadataColumns.DELETE_FILE_PATH.fieldId())));
          memory.keepFiles(Kept.CHANGED_DELETES, DeleteIndex.PATHS_PER_ENTRY * changed.size());
        };
    manifests.forEachDeleteFile(onlyIn(ancestor, snapshot, ManifestContent.DELETES), note);
    manifests.forEachDeleteFile(
        onlyIn(snapshot, ancestor, ManifestContent.DELETES),
        file -> {
          if (changed.remove(DeleteIndex.identity(file)) == null) {
            if (file.content() == FileContent.EQUALITY_DELETES) {
              throw IcebergHolds.EQUALITY_DELETES.held();
            }
            note.accept(file);
          }
        });
    deletes.readAhead(changed.values());
    Map<String, DeleteFile> paths = new HashMap<>();
    changed.values().stream()
        .filter(file -> file.content() == FileContent.POSITION_DELETES)
        .forEach(file -> deletes.pathsNamedBy(file).forEach(path -> paths.put(path, file)));
    return paths;
  }

  private DataFile read(ContentFile<?> file) {
    return entries.read(file, deletes, snapshot.timestampMillis());
  }

  private List<ManifestFile> onlyIn(
      @Nullable Snapshot one, @Nullable Snapshot other, ManifestContent content) {
    Set<String> shared =
        manifests.of(other, content).stream().map(ManifestFile::path).collect(toSet());
    return manifests.of(one, content).stream()
        .filter(manifest -> !shared.contains(manifest.path()))
        .collect(toList());
  }
}
