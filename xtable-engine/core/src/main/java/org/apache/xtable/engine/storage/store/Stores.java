package org.apache.xtable.engine.storage.store;

import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import java.nio.file.Files;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.ChecksumFileSystem;
import org.apache.hadoop.fs.CommonPathCapabilities;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.storage.s3.ConditionalPuts;
import org.apache.xtable.engine.storage.vended.GrantedStores;
import org.apache.xtable.engine.storage.vended.StorageGrant;
import org.apache.xtable.engine.storage.vended.VendedConfiguration;
import org.jspecify.annotations.Nullable;

/** Opens the job's file systems, and knows the safe way to write to each. */
public final class Stores {
  public static final Set<String> S3_SCHEMES = Set.of("s3", "s3a", "s3n");

  /** The Hadoop setting by which a user declares that a store's rename never overwrites. */
  private static final String EXCLUSIVE_RENAME_KEY = "xtable.rename.exclusive";

  static final Set<String> HDFS_SCHEMES = Set.of("hdfs", "webhdfs", "swebhdfs");
  private static final Set<String> ABFS_SCHEMES = Set.of("abfs", "abfss");

  private final Configuration configuration;
  private final Map<String, FileSystem> uncached = new ConcurrentHashMap<>();
  private final Set<Location> sharedWithLeases = ConcurrentHashMap.newKeySet();
  private final AtomicLong writesSoFar = new AtomicLong();
  private final Map<Location, AtomicCreation> expected = new ConcurrentHashMap<>();
  private final LocalWrites localWrites;
  private final SymbolicLinks links;

  /** The local disk's connector. A look-up in Hadoop's cache costs as much as a local read. */
  private volatile @Nullable Connector disk;

  private volatile @Nullable String folderWithoutScheme;

  private volatile @Nullable Duration leaseTerm;

  public Stores(Configuration configuration, String tableFolder) {
    this.configuration = configuration;
    this.links = new SymbolicLinks(qualify(new Path(tableFolder)));
    this.localWrites = new LocalWrites(links.tableFolder(), Files::createLink, Unflushed::force);
  }

  public ClassLoader jobClasses() {
    return configuration.getClassLoader();
  }

  public Location tableFolder() {
    return links.tableFolder();
  }

  public void flush() throws IOException {
    localWrites.flush();
  }

  public SymbolicLinks links() {
    return links;
  }

  public Location qualify(Path path) {
    URI uri = path.toUri();
    if (uri.getScheme() != null && uri.getAuthority() != null) {
      return new Location(path.toString());
    }
    return new Location(fileSystem(path).makeQualified(path).toString());
  }

  /** The table's folder as a bare path, if the default file system has it, and else as it is. */
  public String folderWithoutScheme() {
    String known = folderWithoutScheme;
    if (known == null) {
      String bare = Connector.path(tableFolder()).toUri().getPath();
      boolean isSame = bare.startsWith("/") && qualify(new Path(bare)).equals(tableFolder());
      known = isSame ? bare : tableFolder().toString();
      folderWithoutScheme = known;
    }
    return known;
  }

  public Connector connector(Location location) {
    Connector known = disk;
    if (known != null && known.isOnDisk(location)) {
      return known;
    }
    FileSystem fileSystem = fileSystem(Connector.path(location));
    // Skip Hadoop's .crc files: they double the calls, and cannot change atomically with a file.
    if (fileSystem instanceof ChecksumFileSystem) {
      fileSystem = ((ChecksumFileSystem) fileSystem).getRawFileSystem();
    }
    Connector connector = new Connector(fileSystem);
    if (connector.isOnDisk(location)) {
      disk = connector;
    }
    return connector;
  }

  /** Opens a file under a name that no other writer uses. */
  public OutputStream create(Location file) throws IOException {
    countWrite();
    return new FSDataOutputStream(writes(connector(file), file).create(file), null) {
      @Override
      public void close() throws IOException {
        try {
          super.close();
        } finally {
          countWrite();
        }
      }
    };
  }

  public void countWrite() {
    writesSoFar.incrementAndGet();
  }

  public long writesSoFar() {
    return writesSoFar.get();
  }

  /** Runs work that will probably create a file, and begins its draft meanwhile. */
  public <T> T expecting(Location file, Supplier<T> work) throws IOException {
    AtomicCreation creation = creation(file);
    creation.begin();
    expected.put(file, creation);
    try {
      return work.get();
    } finally {
      creation.abandon();
      if (expected.remove(file, creation)) {
        countWrite();
      }
    }
  }

  public AtomicCreation creation(Location file) throws IOException {
    AtomicCreation begun = expected.remove(file);
    if (begun != null) {
      return begun;
    }
    Connector connector = connector(file);
    return new AtomicCreation(connector, writes(connector, file), file, this::leaseTerm);
  }

  private Duration leaseTerm() {
    Duration known = leaseTerm;
    if (known == null) {
      known = Lease.termIn(configuration);
      leaseTerm = known;
    }
    return known;
  }

  public boolean mayLoseWrites(Location folder) throws IOException {
    return writes(connector(folder), folder).mayLoseWrites();
  }

  public Optional<String> whyLeases(Location folder) throws IOException {
    return writes(connector(folder), folder).whyLeases();
  }

  /** Runs work whose commits below a folder on S3 take a lease, even if they are atomic. */
  public <T> T besideLeases(Location folder, Supplier<T> work) {
    sharedWithLeases.add(folder);
    try {
      return work.get();
    } finally {
      sharedWithLeases.remove(folder);
    }
  }

  private FileWrites writes(Connector connector, Location file) throws IOException {
    if (connector.isOnDisk(file)) {
      return localWrites;
    }
    String scheme = connector.nativeScheme();
    if (scheme.equals("gs")) {
      return new GcsWrites(connector);
    }
    boolean hasOption = connector.has(ConditionalPuts.OPTION, file);
    if (hasOption || S3_SCHEMES.contains(scheme)) {
      return new S3Writes(
          connector,
          new ConditionalPuts(connector.fileSystem(), hasOption),
          sharedWithLeases.stream().anyMatch(folder -> file.relativeTo(folder).isPresent()));
    }
    // ABFS renames atomically only with a hierarchical namespace, and only then supports ACLs.
    boolean isExclusive =
        HDFS_SCHEMES.contains(scheme)
            || configuration.getBoolean(EXCLUSIVE_RENAME_KEY, false)
            || (ABFS_SCHEMES.contains(scheme)
                && connector.has(CommonPathCapabilities.FS_ACLS, file));
    return new RenamingWrites(connector, isExclusive);
  }

  /** The credentials that the table's catalog vended, if they are in use. */
  public Optional<StorageGrant> grant() {
    return VendedConfiguration.storesOf(configuration).map(GrantedStores::grant);
  }

  private FileSystem fileSystem(Path path) {
    return VendedConfiguration.storesOf(configuration)
        .flatMap(vended -> vended.fileSystem(path))
        .orElseGet(() -> jobsFileSystem(path));
  }

  /** Asks Hadoop's cache each time, because the job may close a cached file system. */
  private FileSystem jobsFileSystem(Path path) {
    URI uri = path.toUri().isAbsolute() ? path.toUri() : FileSystem.getDefaultUri(configuration);
    return configuration.getBoolean("fs." + uri.getScheme() + ".impl.disable.cache", false)
        ? uncached.computeIfAbsent(uri.getScheme() + "://" + uri.getAuthority(), key -> open(path))
        : open(path);
  }

  private FileSystem open(Path path) {
    return GrantedStores.openIn(configuration.getClassLoader(), path, configuration);
  }
}
