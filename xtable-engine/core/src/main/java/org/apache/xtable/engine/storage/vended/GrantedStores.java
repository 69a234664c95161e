package org.apache.xtable.engine.storage.vended;

import static java.util.stream.Collectors.toList;

import java.io.IOException;
import java.net.URI;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.xtable.engine.api.support.ContextLoader;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.storage.io.HiddenSecrets;
import org.apache.xtable.engine.storage.io.StorageException;
import org.apache.xtable.engine.storage.io.StoreFailure;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The file systems of one grant. Each opens on first use, and again after it was closed. */
public final class GrantedStores implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(GrantedStores.class);

  private final StorageGrant grant;
  private final Configuration job;
  private final Map<List<String>, Optional<FileSystem>> opened = new HashMap<>();
  private @Nullable HiddenSecrets secrets;

  public GrantedStores(StorageGrant grant, Configuration job) {
    this.grant = grant;
    this.job = job;
  }

  public StorageGrant grant() {
    return grant;
  }

  public boolean covers(Location location) {
    return fileSystem(new Path(location.toString())).isPresent();
  }

  /** Empty where the grant has no credentials, so that the job's own serve. */
  public synchronized Optional<FileSystem> fileSystem(Path path) {
    URI uri = path.toUri();
    if (uri.getScheme() == null || uri.getAuthority() == null) {
      return Optional.empty();
    }
    return grant
        .prefixOf(path.toString())
        .flatMap(
            prefix ->
                opened.computeIfAbsent(
                    List.of(prefix, uri.getScheme(), uri.getAuthority()),
                    key -> open(path, prefix)));
  }

  private Optional<FileSystem> open(Path path, String prefix) {
    Map<String, String> settings =
        ConnectorSettings.of(path.toUri(), grant.options().getOrDefault(prefix, Map.of()), job);
    if (settings.isEmpty()) {
      return Optional.empty();
    }
    if (secrets == null) {
      secrets =
          HiddenSecrets.of(
              grant.options().values().stream()
                  .flatMap(options -> ConnectorSettings.secretsIn(options).stream())
                  .collect(toList()));
    }
    Configuration own = new Configuration(job);
    own.setClassLoader(new ProviderLoader(job.getClassLoader()));
    own.setBoolean("fs." + path.toUri().getScheme() + ".impl.disable.cache", true);
    settings.forEach(own::set);
    FileSystem fileSystem = openIn(job.getClassLoader(), path, own);
    if (path.toUri().getScheme().startsWith("s3")) {
      makeFirstCall(fileSystem, path);
    }
    return Optional.of(fileSystem);
  }

  /** S3A 3.3.4 reads a session token in its first call, and fails any that runs beside that. */
  private static void makeFirstCall(FileSystem fileSystem, Path path) {
    try {
      StoreFailure.guard(() -> fileSystem.exists(path));
    } catch (IOException e) {
      LOG.debug("Could not look up {}", path, e);
    }
  }

  /** Hadoop discovers file systems once per JVM, so the context loader must be the job's. */
  public static FileSystem openIn(ClassLoader job, Path path, Configuration settings) {
    StoreFailure.Call<FileSystem> opening =
        () -> StoreFailure.guard(() -> path.getFileSystem(settings));
    Location location = new Location(path.toString());
    return new ContextLoader(job)
        .call(() -> StorageException.call("open the file system of", location, opening));
  }

  @Override
  public synchronized void close() {
    opened.values().stream().flatMap(Optional::stream).forEach(GrantedStores::close);
    opened.clear();
    if (secrets != null) {
      secrets.close();
      secrets = null;
    }
  }

  private static void close(FileSystem fileSystem) {
    try {
      StoreFailure.guardAction(fileSystem::close);
    } catch (IOException e) {
      LOG.debug("Could not close {}", fileSystem.getUri(), e);
    }
  }
}
