package org.apache.xtable.engine.testing;

import static java.util.Objects.requireNonNull;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.CommonPathCapabilities;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FSDataOutputStreamBuilder;
import org.apache.hadoop.fs.FSInputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FilterFileSystem;
import org.apache.hadoop.fs.Options;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.util.Progressable;
import org.apache.xtable.engine.testing.StoreCall.Verb;

/**
 * The local disk with another store's rules, and a hook around each call. It takes the place of the
 * {@code file} scheme for one driver, so a reader can open the same paths without it.
 */
public final class SimulatedStore extends FilterFileSystem {
  private static final String CONDITIONAL = "fs.option.create.conditional.overwrite";
  private static final String KIND_KEY = "simulated.kind";
  private static final String HOOK_KEY = "simulated.hook";
  private static final String REOPENABLE_KEY = "simulated.reopenable";
  private static final Map<String, StoreCall.Hook> HOOKS = new ConcurrentHashMap<>();

  private StoreKind kind = StoreKind.UNKNOWN;
  private StoreCall.Hook hook = call -> {};

  private interface Operation<T> {
    T run() throws IOException;
  }

  public SimulatedStore() {
    super(PlainLocalFileSystem.raw());
  }

  /** Serves one driver, which takes the hook over. */
  public static Configuration configuration(StoreKind kind, StoreCall.Hook hook) {
    String key = UUID.randomUUID().toString();
    HOOKS.put(key, hook);
    Configuration configuration = new Configuration(false);
    configuration.set("fs.file.impl", SimulatedStore.class.getName());
    configuration.setBoolean("fs.file.impl.disable.cache", true);
    configuration.setEnum(KIND_KEY, kind);
    configuration.set(HOOK_KEY, key);
    return configuration;
  }

  /** Serves a driver that opens its table more than once. The hook is never let go. */
  public static Configuration reopenable(StoreKind kind, StoreCall.Hook hook) {
    Configuration configuration = configuration(kind, hook);
    configuration.setBoolean(REOPENABLE_KEY, true);
    return configuration;
  }

  /** Ages every intent file by a minute. Returns whether there was one. */
  public static boolean expireLeases(java.nio.file.Path folder) {
    try (Stream<java.nio.file.Path> files = Files.walk(folder)) {
      List<java.nio.file.Path> intents = files.filter(StoreCall::isIntent).toList();
      for (java.nio.file.Path intent : intents) {
        Files.setLastModifiedTime(intent, FileTime.from(Instant.now().minusSeconds(60)));
      }
      return !intents.isEmpty();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void initialize(URI name, Configuration configuration) throws IOException {
    super.initialize(name, configuration);
    kind = configuration.getEnum(KIND_KEY, kind);
    String key = configuration.get(HOOK_KEY);
    hook =
        requireNonNull(
            configuration.getBoolean(REOPENABLE_KEY, false) ? HOOKS.get(key) : HOOKS.remove(key),
            "opened twice");
  }

  private <T> T call(Verb verb, Path path, Operation<T> operation) throws IOException {
    StoreCall call = new StoreCall(verb, local(path));
    hook.before(call);
    T result = operation.run();
    hook.after(call);
    return result;
  }

  @Override
  public String getScheme() {
    return kind.scheme();
  }

  @Override
  public boolean hasPathCapability(Path path, String capability) {
    return (kind == StoreKind.S3_CONDITIONAL && capability.equals(CONDITIONAL))
        || (kind == StoreKind.ABFS && capability.equals(CommonPathCapabilities.FS_ACLS));
  }

  @Override
  public FileStatus getFileStatus(Path path) throws IOException {
    return call(Verb.STAT, path, () -> fs.getFileStatus(path));
  }

  @Override
  public FileStatus[] listStatus(Path path) throws IOException {
    return call(Verb.LIST, path, () -> fs.listStatus(path));
  }

  @Override
  public boolean delete(Path path, boolean recursive) throws IOException {
    return call(Verb.DELETE, path, () -> fs.delete(path, recursive));
  }

  @Override
  public FSDataInputStream open(Path path, int bufferSize) throws IOException {
    return new FSDataInputStream(
        new Download(path, call(Verb.OPEN, path, () -> fs.open(path, bufferSize))));
  }

  @Override
  public boolean rename(Path from, Path to) throws IOException {
    return call(Verb.RENAME, to, () -> move(local(from), local(to), kind.hasAtomicCreate()));
  }

  @Override
  @SuppressWarnings("deprecation")
  protected void rename(Path from, Path to, Options.Rename... options) throws IOException {
    if (kind == StoreKind.HDFS) {
      call(Verb.RENAME, to, () -> move(local(from), local(to), false));
    } else {
      super.rename(from, to, options);
    }
  }

  private static boolean move(java.nio.file.Path from, java.nio.file.Path to, boolean exclusively)
      throws IOException {
    if (!exclusively) {
      Files.move(from, to, StandardCopyOption.ATOMIC_MOVE);
      return true;
    }
    try {
      Files.createLink(to, from);
    } catch (FileAlreadyExistsException taken) {
      return false;
    }
    Files.delete(from);
    return true;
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
    return upload(path, !overwrite && kind == StoreKind.GCS);
  }

  @Override
  public FSDataOutputStreamBuilder<?, ?> createFile(Path path) {
    return new Builder(path);
  }

  private FSDataOutputStream upload(Path path, boolean exclusively) throws IOException {
    return call(
        Verb.CREATE, path, () -> new FSDataOutputStream(new Upload(path, exclusively), null));
  }

  private static java.nio.file.Path local(Path path) {
    return java.nio.file.Path.of(path.toUri().getPath());
  }

  private final class Builder extends FSDataOutputStreamBuilder<FSDataOutputStream, Builder> {
    Builder(Path path) {
      super(SimulatedStore.this, path);
    }

    @Override
    public Builder getThisBuilder() {
      return this;
    }

    @Override
    public FSDataOutputStream build() throws IOException {
      return upload(getPath(), getOptions().getBoolean(CONDITIONAL, false));
    }
  }

  /** An object grows out of sight, and a file under its own name. */
  private final class Upload extends OutputStream {
    private final Path path;
    private final boolean exclusively;
    private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    private boolean isClosed;

    Upload(Path path, boolean exclusively) throws IOException {
      this.path = path;
      this.exclusively = exclusively;
      if (!kind.holdsObjects()) {
        store(local(path));
      }
    }

    @Override
    public void write(int value) throws IOException {
      write(new byte[] {(byte) value}, 0, 1);
    }

    @Override
    public void write(byte[] source, int offset, int length) throws IOException {
      Operation<Boolean> append =
          () -> {
            bytes.write(source, offset, length);
            return true;
          };
      boolean unused = bytes.size() == 0 ? call(Verb.WRITE, path, append) : append.run();
    }

    @Override
    public void close() throws IOException {
      if (!isClosed) {
        isClosed = true;
        call(Verb.CLOSE, path, this::complete);
      }
    }

    private java.nio.file.Path complete() throws IOException {
      if (!kind.holdsObjects()) {
        return store(local(path));
      }
      java.nio.file.Path hidden = store(Files.createTempFile("upload", null));
      Files.createDirectories(local(path).getParent());
      if (!move(hidden, local(path), exclusively)) {
        Files.delete(hidden);
        throw new org.apache.hadoop.fs.FileAlreadyExistsException("412 Precondition Failed");
      }
      return local(path);
    }

    private java.nio.file.Path store(java.nio.file.Path file) throws IOException {
      Files.createDirectories(file.getParent());
      return Files.write(file, bytes.toByteArray());
    }
  }

  private final class Download extends FSInputStream {
    private final Path path;
    private final FSDataInputStream input;
    private boolean hasBegun;

    Download(Path path, FSDataInputStream input) {
      this.path = path;
      this.input = input;
    }

    private int read(Operation<Integer> operation) throws IOException {
      if (hasBegun) {
        return operation.run();
      }
      hasBegun = true;
      return call(Verb.READ, path, operation);
    }

    @Override
    public int read() throws IOException {
      return read(input::read);
    }

    @Override
    public int read(byte[] bytes, int offset, int length) throws IOException {
      return read(() -> input.read(bytes, offset, length));
    }

    @Override
    public void seek(long position) throws IOException {
      input.seek(position);
    }

    @Override
    public long getPos() throws IOException {
      return input.getPos();
    }

    @Override
    public boolean seekToNewSource(long position) {
      return false;
    }

    @Override
    public void close() throws IOException {
      input.close();
    }
  }
}
