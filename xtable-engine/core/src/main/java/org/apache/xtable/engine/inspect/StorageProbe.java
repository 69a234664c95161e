package org.apache.xtable.engine.inspect;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.apache.xtable.engine.api.Finding;
import org.apache.xtable.engine.api.Finding.Severity;
import org.apache.xtable.engine.api.support.Causes;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.spi.TableContext;
import org.apache.xtable.engine.spi.Target;
import org.apache.xtable.engine.storage.Storage;
import org.apache.xtable.engine.storage.io.Content;
import org.apache.xtable.engine.storage.io.FileInfo;

/** Tries each folder that syncs write to, with a file that it deletes again. */
final class StorageProbe {
  private static final String CHECK = "storage";

  private final Storage storage;
  private final Location root;
  private final Optional<Location> sideFolder;

  StorageProbe(TableContext table) {
    this.storage = table.storage();
    this.root = table.mirrorRoot();
    this.sideFolder =
        Optional.of(table.sideFolder().location()).filter(folder -> table.spec().sideFiles());
  }

  /** One finding for the mirrors' root, and one for each mirror that cannot be written. */
  List<Finding> examine(List<Target> mirrors) {
    List<Finding> findings = new ArrayList<>();
    findings.add(failureIn(root).orElseGet(this::atomicity));
    for (Target mirror : mirrors) {
      try {
        foldersOf(mirror).stream()
            .map(this::failureIn)
            .flatMap(Optional::stream)
            .findFirst()
            .ifPresent(findings::add);
      } catch (RuntimeException problem) {
        findings.add(denied(problem, root));
      }
    }
    return findings;
  }

  private Finding atomicity() {
    String byLease =
        " is writable, but has no atomic create, so syncs in different processes take turns by a lease. ";
    return storage
        .whyLeases(root)
        .map(why -> Finding.of(CHECK, Severity.WARNING, root + byLease + why))
        .orElseGet(
            () ->
                Finding.of(
                    CHECK, Severity.OK, root + " is writable, and creates files atomically."));
  }

  /** The mirror's existing folders. A sync can create the others where it can create a file. */
  private List<Location> foldersOf(Target mirror) {
    List<Location> folders = new ArrayList<>();
    addTree(mirror.folder(), folders);
    sideFolder.ifPresent(folder -> addTree(folder, folders));
    // Its subfolders are left out: a partition of the source may share the pointer folder's name.
    mirror.pointerFolder().filter(storage::exists).ifPresent(folders::add);
    return folders;
  }

  private void addTree(Location folder, List<Location> folders) {
    Optional<FileInfo> found = storage.find(folder);
    found.ifPresent(any -> folders.add(folder));
    if (found.filter(FileInfo::isFolder).isPresent()) {
      storage.list(folder).stream()
          .filter(FileInfo::isFolder)
          .forEach(child -> addTree(child.location(), folders));
    }
  }

  private Optional<Finding> failureIn(Location folder) {
    try {
      if (refusesSecondWriter(folder)) {
        return Optional.empty();
      }
      String detail =
          "In "
              + folder
              + ", a file could not be created exactly once, so syncs cannot commit safely. Keep the table on another store.";
      return Optional.of(Finding.of(CHECK, Severity.ERROR, detail));
    } catch (RuntimeException problem) {
      return Optional.of(denied(problem, folder));
    }
  }

  private static Finding denied(RuntimeException problem, Location folder) {
    String remedy =
        " Give this user the right to create, read and delete files in "
            + folder
            + " and below it.";
    return Finding.of(CHECK, Severity.ERROR, Causes.describe(problem) + remedy);
  }

  private boolean refusesSecondWriter(Location folder) {
    // Every format's readers and cleaners pass over a name that starts with an underscore.
    Location probe = folder.child("_xtable_doctor_" + UUID.randomUUID());
    // Vended credentials may cover what lies in the table's folder, and not the folder's own name.
    boolean folderExisted = folder.equals(storage.tableFolder()) || storage.exists(folder);
    boolean created = storage.createIfAbsent(probe, Content.of("first"));
    try {
      return created
          && !storage.createIfAbsent(probe, Content.of("second"))
          && storage.readText(probe).equals(Optional.of("first"));
    } finally {
      storage.delete(probe);
      if (!folderExisted) {
        storage.deleteIfEmpty(folder);
      }
    }
  }
}
