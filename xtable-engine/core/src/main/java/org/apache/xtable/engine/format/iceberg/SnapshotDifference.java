package org.apache.xtable.engine.format.iceberg;

import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.xtable.engine.model.DataFile;
import org.apache.xtable.engine.model.FileChangeSink;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.storage.Storage;
import org.jspecify.annotations.Nullable;

/**
 * What a snapshot changed, from the manifests that it does not share with its parent. Entries
 * marked as deleted are not relied on, as not every writer leaves them.
 */
final class SnapshotDifference {
  private final Storage storage;
  private final Manifests manifests;
  private final EntryReader entries;
  private final DeleteIndex deletes;
  private final @Nullable Snapshot parent;
  private final Snapshot snapshot;
  private final Location dataFolder;

  SnapshotDifference(
      Storage storage,
      TableMetadata metadata,
      EntryReader entries,
      @Nullable Snapshot parent,
      Snapshot snapshot) {
    this.storage = storage;
    this.manifests = new Manifests(storage, metadata);
    this.entries = entries;
    this.deletes = new DeleteIndex(storage, metadata, snapshot);
    this.parent = parent;
    this.snapshot = snapshot;
    this.dataFolder =
        storage.locate(
            metadata.property(TableProperties.WRITE_DATA_LOCATION, metadata.location() + "/data"));
  }

  void replay(FileChangeSink sink) {
    Map<String, DeleteFile> withChangedDeletes = pathsWithChangedDeletes();
    Map<String, ContentFile<?>> gone = new LinkedHashMap<>();
    manifests.forEachDataFile(
        onlyIn(parent, snapshot, ManifestContent.DATA),
        (file, addedBy) -> gone.put(file.location(), file.copyWithoutStats()));
    List<ManifestFile> written = onlyIn(snapshot, parent, ManifestContent.DATA);
    List<ManifestFile> inherited = new ArrayList<>(manifests.of(snapshot, ManifestContent.DATA));
    inherited.removeAll(new HashSet<>(written));
    DuplicateFiles duplicates = new DuplicateFiles(manifests, snapshot);
    manifests.forEachDataFile(
        written,
        (file, addedBy) -> {
          duplicates.add(file);
          ContentFile<?> before = gone.remove(file.location());
          boolean deletesChanged = withChangedDeletes.remove(file.location()) != null;
          if (before == null) {
            // Writers give their own files unique names, so only an imported one is worth a search.
            if (storage.locate(file.location()).relativeTo(dataFolder).isEmpty()) {
              duplicates.lookFor(file, inherited);
            }
            sink.add(read(file));
          } else if (deletesChanged
              || !before.dataSequenceNumber().equals(file.dataSequenceNumber())) {
            sink.changeDeletes(read(file));
          }
        });
    duplicates.requireNone();
    gone.forEach((path, file) -> sink.remove(storage.locate(path), entries.partition(file)));
    withChangedDeletes.keySet().removeAll(gone.keySet());
    replayUntouchedFiles(withChangedDeletes, sink);
  }

  /** Finds the files whose deletes changed while their entries stayed where they were. */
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

  /** Each path comes with one of its changed delete files, which tells its partition. */
  private Map<String, DeleteFile> pathsWithChangedDeletes() {
    Map<String, DeleteFile> changed = new HashMap<>();
    manifests.forEachDeleteFile(
        onlyIn(parent, snapshot, ManifestContent.DELETES),
        (file, addedBy) -> changed.put(DeleteIndex.identity(file), file.copy()));
    manifests.forEachDeleteFile(
        onlyIn(snapshot, parent, ManifestContent.DELETES),
        (file, addedBy) -> {
          if (changed.remove(DeleteIndex.identity(file)) == null) {
            if (file.content() == FileContent.EQUALITY_DELETES) {
              throw DeleteIndex.equalityDeletes();
            }
            changed.put(DeleteIndex.identity(file), file.copy());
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
