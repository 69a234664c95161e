package org.apache.xtable.engine.format.hudi.target;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.Set;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;
import java.util.zip.ZipInputStream;
import java.util.zip.ZipOutputStream;
import org.apache.xtable.engine.format.hudi.table.TableProperties;
import org.apache.xtable.engine.format.hudi.target.state.CommitFiles;
import org.apache.xtable.engine.format.hudi.target.state.MirrorFolder;
import org.apache.xtable.engine.format.hudi.target.state.MirrorListing;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.storage.Storage;
import org.apache.xtable.engine.storage.io.BorrowedOutput;
import org.apache.xtable.engine.storage.io.MalformedException;
import org.apache.xtable.engine.storage.io.StorageException;
import org.jspecify.annotations.Nullable;

/**
 * All files of one commit in a single zip archive, named after the commit's parent. Only one writer
 * can create that name, which Hudi's own file names, made from the time, cannot ensure. Any writer
 * that finds the archive may unpack it, and every step of that is safe to repeat.
 */
final class StagedCommit {

  private static final Set<String> REPLACED_NAMES = Set.of(TableProperties.FILE_NAME, "index.json");

  /** The archive is cut, or is not one that a sync wrote. */
  static final class DamagedException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    DamagedException(Location archive, @Nullable Exception cause) {
      super(archive + " is not a whole commit", cause);
    }
  }

  private final Storage storage;
  private final Location folder;
  private final String parent;

  /** Stands for the commit on top of the head that the mirror had when it was read. */
  StagedCommit(Storage storage, MirrorFolder mirror) {
    this.storage = storage;
    this.folder = mirror.location();
    this.parent = mirror.listing().headTime();
  }

  Location location() {
    return folder.child(MirrorListing.STAGED_PREFIX + parent);
  }

  /** Supplies the files of a commit. */
  interface Entries {
    void writeTo(CommitFiles archive) throws IOException;
  }

  /** Returns false if another writer has staged a commit on the same parent. */
  boolean stage(Entries entries) {
    return storage.createIfAbsent(location(), output -> pack(entries, output));
  }

  private static void pack(Entries entries, OutputStream output) throws IOException {
    try (ZipOutputStream archive = new ZipOutputStream(new BorrowedOutput(output))) {
      archive.setLevel(Deflater.NO_COMPRESSION);
      entries.writeTo(
          (path, content) -> {
            archive.putNextEntry(new ZipEntry(path));
            content.writeTo(new BorrowedOutput(archive));
          });
    }
  }

  /** Unpacks the archive. Returns false if the parent is no longer the mirror's head. */
  boolean publish() {
    try (var archive = new ZipInputStream(new BufferedInputStream(storage.open(location())))) {
      // A finished commit's archive is deleted, so a slow writer can create the name again. We open
      // the archive before we check the head, so that we never unpack such a late one.
      if (!new MirrorListing(storage, folder).headTime().equals(parent)) {
        return false;
      }
      ZipEntry entry = archive.getNextEntry();
      if (entry == null) {
        throw new DamagedException(location(), null);
      }
      for (; entry != null; entry = archive.getNextEntry()) {
        unpack(entry.getName(), archive);
      }
      return true;
    } catch (IOException e) {
      return failed(new StorageException("read", location(), e));
    } catch (StorageException e) {
      return failed(e);
    }
  }

  private boolean failed(StorageException problem) {
    if (problem.isMissingFile() && !storage.exists(location())) {
      return false;
    }
    if (problem.getCause() instanceof ZipException || problem.getCause() instanceof EOFException) {
      throw new DamagedException(location(), problem.getCause());
    }
    throw problem;
  }

  static boolean leadsUpwards(String path) {
    return Arrays.asList(path.split("/", -1)).contains("..");
  }

  private void unpack(String path, InputStream content) throws IOException {
    if (leadsUpwards(path)) {
      throw new DamagedException(location(), null);
    }
    if (path.equals(GuardFiles.ENTRY)) {
      try {
        GuardFiles.unpack(new String(content.readAllBytes(), UTF_8), storage, folder.parent());
      } catch (MalformedException e) {
        throw new DamagedException(location(), e);
      }
      return;
    }
    Location file = folder.child(path);
    if (REPLACED_NAMES.contains(file.name())) {
      storage.replace(file, content::transferTo);
    } else {
      storage.createCopy(file, content::transferTo);
    }
  }

  void discard() {
    storage.delete(location());
  }
}
