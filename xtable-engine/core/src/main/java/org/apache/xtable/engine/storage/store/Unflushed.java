package org.apache.xtable.engine.storage.store;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.AsynchronousFileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.xtable.engine.parallel.Parallel;
import org.apache.xtable.engine.storage.io.StoreFailure;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The local files and folders whose changes a power cut could still undo. They are flushed together
 * before a commit names them, which lets the file system serve all with one write of its journal.
 */
final class Unflushed {
  private static final Logger LOG = LoggerFactory.getLogger(Unflushed.class);

  /** Returns once a file's bytes, or a folder's names, are on the device. */
  interface Device {
    void flush(Path path) throws IOException;
  }

  private final Device device;
  private final Set<Path> paths = new HashSet<>();

  Unflushed(Device device) {
    this.device = device;
  }

  /** Uses an asynchronous channel, because an interrupt would close a FileChannel. */
  static void force(Path path) throws IOException {
    try (AsynchronousFileChannel channel =
        AsynchronousFileChannel.open(path, StandardOpenOption.READ)) {
      channel.force(false);
    }
  }

  synchronized void add(Path path) {
    paths.add(path);
  }

  synchronized void flushAll() throws IOException {
    List<Path> all = List.copyOf(paths);
    try {
      Parallel.forEach(all, this::flush);
    } catch (UncheckedIOException e) {
      throw new StoreFailure(requireNonNull(e.getCause()));
    }
    paths.clear();
  }

  /** Fails only for a file, as some mounts have no way to flush a folder. */
  private void flush(Path path) {
    try {
      device.flush(path);
    } catch (NoSuchFileException discarded) {
      LOG.trace("{} was deleted before any commit named it", path);
    } catch (IOException e) {
      if (Files.isRegularFile(path)) {
        throw new UncheckedIOException(e);
      }
      LOG.debug("Could not flush the folder {}", path, e);
    }
  }
}
