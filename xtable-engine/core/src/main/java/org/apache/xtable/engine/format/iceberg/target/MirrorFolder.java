package org.apache.xtable.engine.format.iceberg.target;

import static org.apache.xtable.engine.storage.io.StorageException.unlessDamaged;

import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.iceberg.TableMetadata;
import org.apache.xtable.engine.format.iceberg.metadata.MetadataFile;
import org.apache.xtable.engine.format.iceberg.metadata.MetadataFolder;
import org.apache.xtable.engine.mirror.IcebergFolders;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.storage.Storage;
import org.apache.xtable.engine.storage.io.Content;
import org.apache.xtable.engine.storage.io.FileInfo;

/** The {@code _iceberg} folder of a mirror. A commit is the creation of a metadata file in it. */
final class MirrorFolder {
  private final Storage storage;
  private final Location location;
  private final MetadataFolder folder;
  private final MetadataFolder pointerFolder;
  private final KnownManifests manifests = new KnownManifests();
  private final KnownPlan plan = new KnownPlan();

  MirrorFolder(Storage storage, Location mirrorRoot) {
    this.storage = storage;
    this.location = IcebergFolders.home(mirrorRoot);
    this.folder = new MetadataFolder(storage, location.child(MetadataFolder.NAME));
    this.pointerFolder = new MetadataFolder(storage, mirrorRoot.child(MetadataFolder.NAME));
  }

  Location location() {
    return location;
  }

  MetadataFolder folder() {
    return folder;
  }

  MetadataFolder pointerFolder() {
    return pointerFolder;
  }

  /** The folder in which those who load the mirror by a path look for its version. */
  MetadataFolder entranceOf(MetadataFile commit) {
    return commit.cursor().map(at -> IcebergFolders.hasPointer(at.sourceFormat())).orElse(true)
        ? pointerFolder
        : folder;
  }

  KnownPlan plan() {
    return plan;
  }

  KnownManifests manifests() {
    return manifests;
  }

  Optional<MetadataFile> read() {
    return folder.latest(/* mayBeCompressed= */ false);
  }

  /** The newest metadata as last read or committed. */
  Optional<MetadataFile> current() {
    return folder.known();
  }

  /** Whether the mirror has moved on: the next version exists, or this one has expired. */
  boolean hasPassed(int version) {
    List<Boolean> exists =
        storage.mapAtOnce(List.of(folder.file(version), folder.file(version + 1)), storage::exists);
    return !exists.get(0) || exists.get(1);
  }

  boolean holds(MetadataFile metadata) {
    return metadata.file().location().parent().equals(folder.location());
  }

  /** Empty if that commit is gone or damaged. Holds the mirror if a newer release made it. */
  Optional<MetadataFile> lastCommitOfOursUpTo(MetadataFile newest) {
    if (newest.isOurCommit()) {
      return Optional.of(newest).filter(this::holds);
    }
    return newest
        .ourVersion()
        .flatMap(version -> storage.find(folder.file(version)))
        .flatMap(file -> unlessDamaged(() -> MetadataFile.read(storage, file)))
        .filter(file -> unlessDamaged(file::cursor).flatMap(cursor -> cursor).isPresent());
  }

  void forget() {
    folder.remember(null);
  }

  /**
   * Copies in the versions that someone committed in the pointer's folder. Readers look for one
   * version after another, and would stop at a gap.
   */
  void fillUpTo(int version) {
    int newest = current().map(MetadataFile::version).orElse(version);
    for (int missing = newest + 1; missing <= version; missing++) {
      Location copy = folder.file(missing);
      Optional<String> original = storage.readText(pointerFolder.file(missing));
      original.ifPresent(text -> storage.createIfAbsent(copy, Content.of(text)));
    }
  }

  /**
   * Undoes a new commit whose parent is gone. Its version was then free only because upkeep, or the
   * table's removal, had deleted the real one. Returns whether the commit stands.
   */
  boolean confirm(Optional<MetadataFile> parent, int version, TableMetadata metadata, byte[] json) {
    forget();
    Location file = folder.file(version);
    AtomicBoolean isOrphan = new AtomicBoolean();
    AtomicReference<FileInfo> found = new AtomicReference<>();
    AtomicBoolean wasReplaced = new AtomicBoolean();
    storage.atOnce(
        () -> isOrphan.set(parent.map(this::isGone).orElseGet(() -> precedesGap(version))),
        () -> storage.find(file).ifPresent(found::set),
        () -> wasReplaced.set(storage.mayLoseWrites(folder.location()) && differs(file, json)));
    if (isOrphan.get()) {
      storage.delete(file);
      return false;
    }
    if (wasReplaced.get()) {
      return false;
    }
    FileInfo stored = found.get();
    folder.remember(
        new MetadataFile(stored == null ? storage.require(file) : stored, metadata, json));
    return true;
  }

  /** The pointer's copy is made from memory, so a late writer's file must not pass for ours. */
  private boolean differs(Location file, byte[] json) {
    return unlessDamaged(() -> MetadataFile.bytesOf(storage, file, json.length))
        .filter(stored -> !Arrays.equals(stored, json))
        .isPresent();
  }

  private boolean isGone(MetadataFile parent) {
    Optional<FileInfo> now = storage.find(parent.file().location());
    return now.isEmpty() || now.get().size() != parent.file().size();
  }

  /** For a commit without a parent: a gap before later versions shows that its own had expired. */
  private boolean precedesGap(int version) {
    return folder.versions().anyMatch(other -> other > version)
        && !storage.exists(folder.file(version + 1));
  }
}
