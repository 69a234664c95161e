package org.apache.xtable.engine.format.iceberg.target;

import static java.util.stream.Collectors.toList;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.xtable.engine.format.iceberg.metadata.Drafts;
import org.apache.xtable.engine.format.iceberg.metadata.MetadataFile;
import org.apache.xtable.engine.format.iceberg.metadata.MetadataFolder;
import org.apache.xtable.engine.storage.Draft;
import org.apache.xtable.engine.storage.Storage;
import org.apache.xtable.engine.storage.io.Content;
import org.apache.xtable.engine.storage.io.FileInfo;
import org.jspecify.annotations.Nullable;

/**
 * The copies of a mirror's metadata files in {@code <base>/metadata}, which let readers load the
 * base path. Delta's VACUUM deletes that folder, so nothing else lives there and every sync
 * restores it.
 */
final class BasePathPointer {
  private final Storage storage;
  private final MirrorFolder home;
  private final MetadataFolder folder;

  /** The version that the pointer was last seen to name, or 0 if it has to be read again. */
  private int confirmedVersion;

  /** The newest file in the mirror's own folder whose copy is known to be equal. */
  private @Nullable FileInfo copied;

  BasePathPointer(Storage storage, MirrorFolder home) {
    this.storage = storage;
    this.home = home;
    this.folder = home.pointerFolder();
  }

  /** Reads the pointer's newest metadata. Empty if the hint still names the version last seen. */
  Optional<MetadataFile> inspect() {
    if (confirmedVersion > 0 && hintNames(folder, confirmedVersion)) {
      return Optional.empty();
    }
    confirmedVersion = 0;
    return folder.newestReadable();
  }

  /** If so, the mirror's own folder has lost versions, and the pointer has to be read after all. */
  boolean wasAheadOf(int homeVersion) {
    return confirmedVersion > homeVersion;
  }

  void forget() {
    confirmedVersion = 0;
  }

  /** Makes the pointer name a version, with no gap before it. Returns whether anything changed. */
  boolean update(MetadataFile current) {
    int version = current.version();
    int from = confirmedVersion;
    if (from == version) {
      return false;
    }
    confirmedVersion = 0;
    boolean onlyTrails = from > 0 && from < version;
    boolean isStale =
        onlyTrails
            || restoreCopies()
            || storage
                .mapAtOnce(List.of(folder, home.folder()), each -> hintNames(each, version))
                .contains(false);
    if (isStale) {
      Content hint = Content.of(Integer.toString(version));
      Runnable copying =
          () ->
              IntStream.rangeClosed(onlyTrails ? from + 1 : version + 1, version)
                  .forEach(this::copy);
      // One copy takes no longer than the old hint's deletion, so readers miss the hint no longer.
      Supplier<Draft> drafting =
          () -> {
            Draft draft = storage.draftReplacement(folder.hint(), hint);
            return from == version - 1 ? draft.clearingName() : draft;
          };
      pointWithHint(() -> Drafts.publishAfter(storage, List.of(copying), drafting), hint);
    }
    confirmedVersion = version;
    return isStale;
  }

  /** Also replaces the hint in the mirror's own folder, which on a disk shares a flush. */
  private void pointWithHint(Runnable pointing, Content hint) {
    if (!storage.isLocal(folder.location())) {
      storage.atOnce(pointing, () -> storage.replace(home.folder().hint(), hint));
      return;
    }
    try (Draft own = storage.draftReplacement(home.folder().hint(), hint)) {
      pointing.run();
      own.publishUnflushed();
    }
  }

  /** Writes just the hint in the mirror's own folder, for a source that can have no pointer. */
  boolean updateOnlyHome(int version) {
    boolean isStale = !hintNames(home.folder(), version);
    if (isStale) {
      storage.replace(home.folder().hint(), Content.of(Integer.toString(version)));
    }
    return isStale;
  }

  /** Copies the newest first, so that a reader who lists the folder meanwhile gets that one. */
  private boolean restoreCopies() {
    List<List<Integer>> listed =
        storage.mapAtOnce(
            List.of(folder, home.folder()), each -> each.versions().collect(toList()));
    List<Integer> missing = new ArrayList<>(listed.get(1));
    missing.removeAll(new HashSet<>(listed.get(0)));
    missing.forEach(this::copy);
    return !missing.isEmpty();
  }

  /** Replaces the copies that differ from their originals. */
  void repairAll() {
    home.folder().versions().forEach(this::repair);
  }

  private boolean repair(int version) {
    Optional<String> original =
        storage
            .readText(home.folder().file(version))
            .filter(text -> !storage.readText(folder.file(version)).orElse(text).equals(text));
    original.ifPresent(text -> storage.replace(folder.file(version), Content.of(text)));
    return original.isPresent();
  }

  /**
   * Copies the newest version again if it was replaced. Where only a lease guards commits, a paused
   * writer can overwrite a file after it was copied. Readers load only the newest, so that
   * suffices.
   */
  boolean repairIfReplaced(MetadataFile current) {
    boolean repaired =
        !current.file().equals(copied)
            && storage.mayLoseWrites(folder.location())
            && repair(current.version());
    copied = current.file();
    return repaired;
  }

  private boolean hintNames(MetadataFolder where, int version) {
    return storage.readText(where.hint()).equals(Optional.of(Integer.toString(version)));
  }

  private void copy(int version) {
    Optional<MetadataFile> known = home.current().filter(current -> current.version() == version);
    Optional<String> text =
        known.map(MetadataFile::json).or(() -> storage.readText(home.folder().file(version)));
    if (text.isEmpty()) {
      return;
    }
    if (storage.createCopy(folder.file(version), Content.of(text.get()))) {
      known.ifPresent(current -> copied = current.file());
    } else if (!storage.readText(folder.file(version)).orElse(text.get()).equals(text.get())) {
      // Another file has the copy's name, and readers of the base path would load that one.
      MetadataFile found = MetadataFile.read(storage, storage.require(folder.file(version)));
      if (!found.isOurCommit()) {
        throw found.foreignCommitHold();
      }
      repair(version);
    }
  }

  /** Deletes file by file, since a Hudi partition named "metadata" would share this folder. */
  void remove() {
    confirmedVersion = 0;
    if (leaveOtherTable()) {
      return;
    }
    for (FileInfo file : storage.list(folder.location())) {
      String name = file.location().name();
      if (name.matches(
          "\\.?(.*\\.metadata\\.json|version-hint\\.text|.*\\.avro)(\\.crc|\\..*\\.tmp)?")) {
        storage.delete(file.location());
      }
    }
    storage.deleteIfEmpty(folder.location());
  }

  /**
   * A driver that was paused can put its copy into an Iceberg table that was created at the path
   * meanwhile. If the folder has such a table, this deletes only what is ours, and returns true.
   */
  private boolean leaveOtherTable() {
    List<FileInfo> files = folder.metadataFiles();
    if (files.isEmpty()
        || folder
            .readUnlessDamaged(files.get(files.size() - 1))
            .filter(MetadataFile::isMirror)
            .isPresent()) {
      return false;
    }
    List<FileInfo> copies = new ArrayList<>();
    Set<String> mirrors = new HashSet<>();
    Set<String> tables = new HashSet<>();
    for (FileInfo file : files) {
      MetadataFile read = folder.readUnlessDamaged(file).orElse(null);
      if (read != null && read.isMirror()) {
        copies.add(file);
        mirrors.add(read.metadata().uuid());
      } else if (read != null) {
        tables.add(read.metadata().uuid());
      }
    }
    // The first file of Apache XTable's mirror has no mark, but shares its UUID with those that do.
    if (mirrors.containsAll(tables)) {
      return false;
    }
    for (FileInfo copy : copies) {
      // Without a hint, Iceberg takes the newest file.
      if (hintNames(folder, MetadataFile.versionOf(copy.location()))) {
        storage.delete(folder.hint());
      }
      storage.delete(copy.location());
    }
    return true;
  }
}
