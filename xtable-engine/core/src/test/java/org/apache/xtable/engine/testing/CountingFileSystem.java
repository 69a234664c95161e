package org.apache.xtable.engine.testing;

import java.io.IOException;
import java.net.URI;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.LockSupport;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.util.Progressable;

/**
 * The local disk under the scheme {@code counted}, with HDFS's exclusive rename. It records every
 * call, and can delay each as an object store would.
 */
public class CountingFileSystem extends FileSystem {
  public static final String SCHEME = "counted";

  private static final Collection<String> CALLS = new ConcurrentLinkedQueue<>();
  private static volatile Duration latency = Duration.ZERO;

  private final RawLocalFileSystem disk = PlainLocalFileSystem.raw();

  public static String pathOf(java.nio.file.Path folder) {
    return SCHEME + ":" + folder;
  }

  /** The calls since the last time, each as a verb and a path. */
  public static List<String> takeCalls() {
    List<String> calls = List.copyOf(CALLS);
    CALLS.clear();
    return calls;
  }

  public static void setLatency(Duration delay) {
    latency = delay;
  }

  /** Runs before each call. */
  protected void onCall(String verb, Path path) throws IOException {
    String call = verb + " " + path.toUri().getPath();
    CALLS.add(call);
    RoundTrips.hold(call);
    for (long end = System.nanoTime() + latency.toNanos(); System.nanoTime() < end; ) {
      LockSupport.parkNanos(end - System.nanoTime());
    }
  }

  @Override
  public void initialize(URI name, Configuration configuration) throws IOException {
    super.initialize(name, configuration);
    setConf(configuration);
    disk.initialize(URI.create("file:///"), configuration);
  }

  @Override
  public String getScheme() {
    return SCHEME;
  }

  @Override
  public URI getUri() {
    return URI.create(getScheme() + ":///");
  }

  @Override
  public FSDataInputStream open(Path path, int bufferSize) throws IOException {
    onCall("open", path);
    return disk.open(local(path), bufferSize);
  }

  @Override
  public FSDataOutputStream create(
      Path path,
      FsPermission permission,
      boolean overwrite,
      int bufferSize,
      short replication,
      long blockSize,
      Progressable progress)
      throws IOException {
    onCall("create", path);
    return disk.create(local(path), overwrite, bufferSize, replication, blockSize, progress);
  }

  @Override
  public FSDataOutputStream append(Path path, int bufferSize, Progressable progress) {
    throw new UnsupportedOperationException("Object stores cannot append");
  }

  @Override
  public boolean rename(Path from, Path to) throws IOException {
    onCall("rename", to);
    try {
      Files.createLink(Paths.get(to.toUri().getPath()), Paths.get(from.toUri().getPath()));
    } catch (FileAlreadyExistsException e) {
      return false;
    }
    return disk.delete(local(from), false);
  }

  @Override
  public boolean delete(Path path, boolean recursive) throws IOException {
    onCall("delete", path);
    return disk.delete(local(path), recursive);
  }

  @Override
  public FileStatus[] listStatus(Path path) throws IOException {
    onCall("list", path);
    return Arrays.stream(disk.listStatus(local(path))).map(this::own).toArray(FileStatus[]::new);
  }

  @Override
  public boolean mkdirs(Path path, FsPermission permission) throws IOException {
    onCall("mkdirs", path);
    return disk.mkdirs(local(path));
  }

  @Override
  public FileStatus getFileStatus(Path path) throws IOException {
    onCall("stat", path);
    return own(disk.getFileStatus(local(path)));
  }

  @Override
  public void setWorkingDirectory(Path path) {
    throw new UnsupportedOperationException("Paths are absolute");
  }

  @Override
  public Path getWorkingDirectory() {
    return new Path(getScheme() + ":///");
  }

  private FileStatus own(FileStatus status) {
    return new FileStatus(
        status.getLen(),
        status.isDirectory(),
        1,
        status.getBlockSize(),
        status.getModificationTime(),
        new Path(getScheme(), null, status.getPath().toUri().getPath()));
  }

  private static Path local(Path path) {
    return new Path("file", null, path.toUri().getPath());
  }
}
