package org.apache.xtable.engine.storage.store;

import static java.util.stream.Collectors.toList;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.hadoop.fs.EtagSource;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.util.functional.FutureIO;
import org.apache.xtable.engine.api.support.Causes;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.storage.io.FileInfo;
import org.apache.xtable.engine.storage.io.StoreFailure;
import org.apache.xtable.engine.storage.s3.ConditionalPuts;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A Hadoop file system whose calls fail only with a missing file or a {@link StoreFailure}. */
public final class Connector {
  private static final Logger LOG = LoggerFactory.getLogger(Connector.class);

  private static final Pattern REPLACED =
      Pattern.compile("RemoteFileChangedException|, 412, GET, |Blocklist for .* has changed");

  private final FileSystem fileSystem;
  private final boolean isLocal;

  /** Whether the JDK's answers about a file are the connector's, which may map paths itself. */
  private final boolean isPlainDisk;

  Connector(FileSystem fileSystem) {
    this.fileSystem = fileSystem;
    this.isLocal = fileSystem instanceof RawLocalFileSystem && nativeScheme().equals("file");
    this.isPlainDisk = isLocal && !overrides("pathToFile", Path.class);
  }

  /** Whether the connector has its own version of a method of Hadoop's base classes. */
  boolean overrides(String method, Class<?>... parameters) {
    for (Class<?> type = fileSystem.getClass();
        type != FileSystem.class && type != RawLocalFileSystem.class;
        type = type.getSuperclass()) {
      try {
        return type.getDeclaredMethod(method, parameters) != null;
      } catch (NoSuchMethodException inherited) {
        LOG.trace("{} inherits {}", type, method);
      } catch (LinkageError unknown) {
        // Reflection loads the types of all methods, and a connector may lack an optional library.
        return true;
      }
    }
    return false;
  }

  static Path path(Location location) {
    return new Path(location.toString());
  }

  FileSystem fileSystem() {
    return fileSystem;
  }

  /** The scheme that the connector was written for. A job may register it under any other. */
  String nativeScheme() {
    try {
      return fileSystem.getScheme();
    } catch (UnsupportedOperationException unnamed) {
      return fileSystem.getUri().getScheme();
    }
  }

  public boolean isLocal() {
    return isLocal;
  }

  /** Whether the JDK's own file calls can reach a location. */
  boolean isOnDisk(Location location) {
    return isLocal() && location.toString().startsWith(LocalWrites.PREFIX);
  }

  private boolean isPlain(Location location) {
    return isPlainDisk && isOnDisk(location);
  }

  boolean has(String capability, Location location) throws IOException {
    return StoreFailure.guard(() -> fileSystem.hasPathCapability(path(location), capability));
  }

  public Optional<FileInfo> find(Location file) throws IOException {
    if (isPlain(file)) {
      return StoreFailure.guard(() -> LocalReads.find(file));
    }
    try {
      return Optional.of(
          info(file, StoreFailure.guard(() -> fileSystem.getFileStatus(path(file)))));
    } catch (FileNotFoundException e) {
      return Optional.empty();
    }
  }

  public List<FileInfo> list(Location folder) throws IOException {
    if (isOnDisk(folder)) {
      return StoreFailure.guard(() -> LocalReads.list(folder));
    }
    try {
      return Arrays.stream(StoreFailure.guard(() -> fileSystem.listStatus(path(folder))))
          .map(status -> info(folder.child(status.getPath().getName()), status))
          .collect(toList());
    } catch (FileNotFoundException e) {
      return List.of();
    }
  }

  public FSDataInputStream open(Location file) throws IOException {
    try {
      return openOnce(file);
    } catch (FileNotFoundException e) {
      if (!isLocalFile(file)) {
        throw e;
      }
    }
    // Java reports a denied read, and too many open files, as a missing file.
    try {
      return openOnce(file);
    } catch (FileNotFoundException e) {
      throw isLocalFile(file) ? new StoreFailure(e) : e;
    }
  }

  /**
   * Whether a read failed because another driver replaced the file after it was opened. S3A and
   * ABFS then ask for the old version in vain, and HDFS finds other blocks.
   */
  public static boolean wasReplacedMeanwhile(IOException problem) {
    return Causes.chain(problem).stream().map(Throwable::toString).anyMatch(REPLACED.asPredicate());
  }

  public FSDataInputStream openForRanges(Location file, long size) throws IOException {
    if (isOnDisk(file)) {
      return guarded(() -> new FSDataInputStream(LocalReads.open(file, size)));
    }
    // Not for a subclass or wrapper of S3A, where openFile would bypass an overridden open.
    return fileSystem.getClass().getName().equals(ConditionalPuts.S3A)
        ? guarded(() -> openWithoutLookup(file, size))
        : open(file);
  }

  /** hadoop-aws 3.4 sends no HEAD request for a file whose length it is told. */
  private FSDataInputStream openWithoutLookup(Location file, long size) throws IOException {
    return FutureIO.awaitFuture(
        fileSystem
            .openFile(path(file))
            .opt("fs.option.openfile.length", Long.toString(size))
            .build());
  }

  private boolean isLocalFile(Location file) throws IOException {
    return isLocal() && find(file).filter(found -> !found.isFolder()).isPresent();
  }

  private FSDataInputStream openOnce(Location file) throws IOException {
    return guarded(
        () ->
            isPlain(file)
                ? new FSDataInputStream(LocalReads.open(file))
                : fileSystem.open(path(file)));
  }

  private static FSDataInputStream guarded(StoreFailure.Call<FSDataInputStream> opening)
      throws IOException {
    return new FSDataInputStream(new GuardedInput(StoreFailure.guard(opening)));
  }

  OutputStream overwrite(Location file) throws IOException {
    return new GuardedOutput(StoreFailure.guard(() -> fileSystem.create(path(file), true)));
  }

  public void delete(Location location, boolean recursive) throws IOException {
    boolean deleted =
        StoreFailure.guard(
            () ->
                (isPlain(location) && !recursive)
                    ? LocalWrites.file(location).delete()
                    : fileSystem.delete(path(location), recursive));
    // The local file system gives the same answer for a missing file and for a refusal.
    if (!deleted && isLocal() && find(location).isPresent()) {
      throw new StoreFailure(new IOException("The file system refused"));
    }
  }

  void setModificationTime(Location file, long millis) throws IOException {
    StoreFailure.guard(
        () -> {
          if (!(isPlain(file) && LocalWrites.file(file).setLastModified(millis))) {
            fileSystem.setTimes(path(file), millis, -1);
          }
          return file;
        });
  }

  /** Only logs a failure, since the file is complete without it. */
  public void trySetModificationTime(Location file, long millis) {
    try {
      setModificationTime(file, millis);
    } catch (IOException e) {
      LOG.debug("Could not set the time of {}", file, e);
    }
  }

  /** Deletes a temporary file, and only logs a failure. */
  void discard(Location file) {
    try {
      delete(file, false);
    } catch (IOException e) {
      LOG.debug("Could not delete {}", file, e);
    }
  }

  private static FileInfo info(Location location, FileStatus status) {
    return FileInfo.of(
        location,
        status.getLen(),
        status.getModificationTime(),
        status.isDirectory(),
        status instanceof EtagSource ? ((EtagSource) status).getEtag() : null);
  }
}
