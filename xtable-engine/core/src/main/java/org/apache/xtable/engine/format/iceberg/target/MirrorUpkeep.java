package org.apache.xtable.engine.format.iceberg.target;

import static java.util.stream.Collectors.toCollection;
import static java.util.stream.Collectors.toList;
import static org.apache.xtable.engine.storage.io.StorageException.unlessDamaged;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.xtable.engine.api.TableSpec;
import org.apache.xtable.engine.format.iceberg.manifest.ListedManifest;
import org.apache.xtable.engine.format.iceberg.metadata.Manifests;
import org.apache.xtable.engine.format.iceberg.metadata.MetadataFile;
import org.apache.xtable.engine.format.iceberg.metadata.MetadataFolder;
import org.apache.xtable.engine.mirror.IcebergFolders;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.parallel.Parallel;
import org.apache.xtable.engine.spi.TableContext;
import org.apache.xtable.engine.storage.Storage;
import org.apache.xtable.engine.storage.io.FileInfo;

/** Expires a mirror's old snapshots, and deletes the files of ours that nothing needs any more. */
final class MirrorUpkeep {
  private static final int INTERVAL = 10;

  private final TableContext table;
  private final Storage storage;
  private final MirrorFolder home;
  private final MetadataFolder pointerFolder;

  MirrorUpkeep(TableContext table, MirrorFolder home) {
    this.table = table;
    this.storage = table.storage();
    this.home = home;
    this.pointerFolder = home.pointerFolder();
  }

  /** The snapshots that the commit of a version leaves out. */
  static List<Snapshot> snapshotsToExpire(TableMetadata metadata, int version, TableSpec spec) {
    return !isDueAt(version)
        ? List.of()
        : metadata.snapshots().stream()
            .filter(snapshot -> snapshot.sequenceNumber() <= version - spec.retainedVersions())
            .collect(toList());
  }

  static boolean isDueAt(int version) {
    return version % INTERVAL == 0;
  }

  /**
   * A mirror's history has no branches, so a file of an expired version is still needed only if the
   * oldest retained snapshot, or a catalog entry, lists it.
   */
  void deleteUnneededFiles(MetadataFile current) {
    List<List<FileInfo>> listings =
        storage.mapAtOnce(
            List.of(home.folder().location(), pointerFolder.location()), storage::list);
    List<FileInfo> metadataFiles = listings.get(0);
    List<FileInfo> copies = listings.get(1);
    storage.deleteLeftovers(metadataFiles);
    storage.deleteLeftovers(copies);
    Snapshot oldest =
        Collections.min(
            current.metadata().snapshots(), Comparator.comparingLong(Snapshot::sequenceNumber));
    long lastExpired =
        Math.min(oldest.sequenceNumber() - 1, current.version() - table.spec().retainedVersions());
    if (lastExpired < 1) {
      return;
    }
    // Empty if another driver has expired the snapshot meanwhile, or it is damaged.
    Optional<Set<String>> needed = unlessDamaged(() -> namesListedBy(current.metadata(), oldest));
    needed.ifPresent(names -> names.addAll(namesNeededByCatalogs(lastExpired)));
    Stream<FileInfo> others =
        current.cursor().stream()
            .flatMap(at -> CommitFiles.otherFolders(home.location(), at.sourceFormat()).stream())
            .flatMap(folder -> storage.list(folder).stream());
    List<Location> files =
        Stream.concat(metadataFiles.stream(), others)
            .map(FileInfo::location)
            .collect(toCollection(ArrayList::new));
    // Versions are deleted oldest first. MirrorFolder.confirm relies on that: if a version's number
    // is free again, its parent is gone too.
    Stream.concat(files.stream(), copies.stream().map(FileInfo::location))
        .filter(MetadataFile::isNumbered)
        .map(MetadataFile::versionOf)
        .filter(version -> version <= lastExpired)
        .distinct()
        .sorted()
        .forEach(
            version ->
                storage.atOnce(
                    () -> storage.delete(pointerFolder.file(version)),
                    () -> storage.delete(home.folder().file(version))));
    if (needed.isPresent()) {
      files.removeIf(file -> needed.get().contains(file.name()));
      files.removeIf(
          file -> CommitFiles.versionOf(file).filter(version -> version <= lastExpired).isEmpty());
      Parallel.forEach(files, storage::delete);
    }
  }

  /** A catalog that could not be reached still serves an old version, whose files must stay. */
  private Set<String> namesNeededByCatalogs(long lastExpired) {
    Set<String> names = new HashSet<>();
    for (FileInfo copy : storage.list(IcebergFolders.published(table.mirrorRoot()))) {
      if (MetadataFile.isMetadata(copy.location())
          && MetadataFile.versionOf(copy.location()) <= lastExpired) {
        unlessDamaged(() -> MetadataFile.read(storage, copy).metadata())
            .ifPresent(metadata -> addNamesOfCurrentSnapshot(metadata, names));
      }
    }
    return names;
  }

  private void addNamesOfCurrentSnapshot(TableMetadata metadata, Set<String> names) {
    Snapshot current = metadata.currentSnapshot();
    if (current != null && current.manifestListLocation() != null) {
      names.add(storage.locate(current.manifestListLocation()).name());
      unlessDamaged(() -> namesListedBy(metadata, current)).ifPresent(names::addAll);
    }
  }

  private Set<String> namesListedBy(TableMetadata metadata, Snapshot snapshot) {
    Manifests manifests = new Manifests(storage, metadata);
    Set<String> names = new HashSet<>();
    Consumer<String> add = path -> names.add(storage.locate(path).name());
    manifests.of(snapshot, ManifestContent.DATA).forEach(manifest -> add.accept(manifest.path()));
    List<ListedManifest> deletes = manifests.of(snapshot, ManifestContent.DELETES);
    deletes.forEach(manifest -> add.accept(manifest.path()));
    manifests.forEachEntry(deletes, file -> add.accept(file.location()));
    return names;
  }
}
