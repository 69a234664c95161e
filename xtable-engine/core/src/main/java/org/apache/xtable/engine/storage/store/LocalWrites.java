package org.apache.xtable.engine.storage.store;

import java.io.BufferedOutputStream;
import java.io.File;
import java.io.FileNotFoundException;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.nio.file.StandardCopyOption;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.storage.io.Content;
import org.apache.xtable.engine.storage.io.StoreFailure;

/** Writes to a local disk. Commits are hard links, since a rename would overwrite. */
final class LocalWrites implements FileWrites {
  static final String PREFIX = "file:";

  private static final int BUFFER_BYTES = 64 * 1024;

  /** Makes hard links, which FAT disks and most FUSE mounts refuse to do. */
  interface Links {
    void create(Path link, Path existing) throws IOException;
  }

  private final Location tableFolder;
  private final Links links;
  private final Unflushed unflushed;
  private volatile boolean linkWasMade;
  private volatile boolean linkWasRefused;

  LocalWrites(Location tableFolder, Links links, Unflushed.Device device) {
    this.unflushed = new Unflushed(device);
    this.tableFolder = tableFolder;
    this.links = links;
  }

  @Override
  public OutputStream create(Location file) throws IOException {
    return new BufferedOutputStream(new GuardedOutput(open(file)), BUFFER_BYTES) {
      @Override
      public void close() throws IOException {
        super.close();
        unflushed.add(path(file));
        unflushed.add(path(file.parent()));
      }
    };
  }

  /** A stream, because an interrupt would close a FileChannel. */
  private FileOutputStream open(Location file) throws IOException {
    return StoreFailure.guard(
        () -> {
          createFolder(file.parent());
          try {
            return new FileOutputStream(file(file));
          } catch (FileNotFoundException refused) {
            // Every refusal has this type, which would pass for a missing file. NIO tells the real
            // one.
            Files.newOutputStream(path(file)).close();
            throw new IOException(refused.getMessage());
          }
        });
  }

  @Override
  public Draft draft(Location file) {
    return new LocalDraft(file);
  }

  @Override
  public boolean mayLoseWrites() {
    return linkWasRefused && !linkWasMade;
  }

  /** Flushes new names. Doing so only when something relies on them halves a commit's waits. */
  void flush() throws IOException {
    unflushed.flushAll();
  }

  /** Never recreates a dropped table's folder, which would fail the job's next CREATE. */
  private void createFolder(Location folder) throws IOException {
    if (file(folder).isDirectory()) {
      return;
    }
    if (folder.equals(tableFolder)) {
      throw new FileNotFoundException(folder + " no longer exists");
    }
    createFolder(folder.parent());
    try {
      Files.createDirectory(path(folder));
    } catch (FileAlreadyExistsException e) {
      if (!Files.isDirectory(path(folder))) {
        throw new IOException(folder + " is not a folder", e);
      }
    }
    unflushed.add(path(folder.parent()));
  }

  private static void discard(Location file) {
    boolean unused = file(file).delete();
  }

  static File file(Location location) {
    return new File(location.toString().substring(PREFIX.length()));
  }

  static Path path(Location location) {
    return Paths.get(location.toString().substring(PREFIX.length()));
  }

  private final class LocalDraft implements Draft {
    private final Location file;
    private final Location temporary;
    private boolean byLink = true;

    LocalDraft(Location file) {
      this.file = file;
      this.temporary = Leftovers.temporaryBeside(file);
    }

    @Override
    public void write(Content content) throws IOException {
      try (OutputStream output = new DraftOutput(open(temporary), BUFFER_BYTES)) {
        content.writeTo(output);
      }
      unflushed.add(path(temporary));
    }

    @Override
    public void makeDurable() throws IOException {
      // The previous commit must be on the device too, and another process may have made it.
      unflushed.add(path(file.parent()));
      unflushed.flushAll();
    }

    /** Tries a link to a spare name first, as Java gives no type to a refusal of all links. */
    @Override
    public boolean isExclusive() {
      if (!linkWasMade) {
        Location spare = Leftovers.temporaryBeside(file);
        try {
          links.create(path(spare), path(temporary));
          linkWasMade = true;
          discard(spare);
        } catch (IOException | UnsupportedOperationException refused) {
          linkWasRefused = true;
          byLink = false;
        }
      }
      return byLink;
    }

    @Override
    public void publish() throws IOException {
      try {
        if (byLink) {
          StoreFailure.guardAction(() -> links.create(path(file), path(temporary)));
        } else {
          StoreFailure.guard(() -> Files.move(path(temporary), path(file)));
        }
      } finally {
        unflushed.add(path(file.parent()));
      }
      dropStaleChecksum();
    }

    @Override
    public void replace() throws IOException {
      dropStaleChecksum();
      StoreFailure.guard(
          () -> Files.move(path(temporary), path(file), StandardCopyOption.ATOMIC_MOVE));
      unflushed.add(path(file.parent()));
    }

    /** Hadoop's readers would check our bytes against a .crc file that an earlier writer left. */
    private void dropStaleChecksum() {
      discard(file.parent().child("." + file.name() + ".crc"));
    }

    @Override
    public void close() {
      discard(temporary);
    }
  }
}
