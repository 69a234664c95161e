package org.apache.xtable.engine.storage;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URI;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.Path;
import org.apache.xtable.engine.memory.MemoryAccount;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.storage.io.CommitUnknownException;
import org.apache.xtable.engine.storage.io.Content;
import org.apache.xtable.engine.storage.io.FileInfo;
import org.apache.xtable.engine.storage.io.MalformedException;
import org.apache.xtable.engine.storage.io.StorageException;
import org.apache.xtable.engine.storage.store.AtomicCreation;
import org.apache.xtable.engine.storage.store.Connector;
import org.apache.xtable.engine.storage.store.Lease;
import org.apache.xtable.engine.storage.store.Leftovers;
import org.apache.xtable.engine.storage.store.Stores;
import org.jspecify.annotations.Nullable;

/** All of one table's file access, through the job's own Hadoop file systems. Thread-safe. */
public final class Storage {
  private static final int MAX_READS_OF_A_CHANGING_FILE = 5;

  private final Configuration jobConfiguration;
  private final Stores stores;
  private final Location tableFolder;
  private final MemoryAccount heap;
  private final boolean discardsWrites;
  private final @Nullable Prefetch prefetch;

  /**
   * Binds storage to a table.
   *
   * @param jobConfiguration has the job's class loader, which a cached file system keeps
   */
  public Storage(Configuration jobConfiguration, String tableFolder) {
    this(
        jobConfiguration,
        new Stores(jobConfiguration, tableFolder),
        new MemoryAccount(),
        false,
        null);
  }

  private Storage(
      Configuration jobConfiguration,
      Stores stores,
      MemoryAccount heap,
      boolean discardsWrites,
      @Nullable Prefetch prefetch) {
    this.heap = heap;
    this.prefetch = prefetch;
    this.jobConfiguration = jobConfiguration;
    this.stores = stores;
    this.tableFolder = stores.tableFolder();
    this.discardsWrites = discardsWrites;
  }

  /** Whether a place is on this machine's disk, where a call costs next to nothing. */
  public boolean isLocal(Location location) {
    return call("look up", location, Connector::isLocal);
  }

  public Location tableFolder() {
    return tableFolder;
  }

  /** What reading and writing this table may take of the heap. */
  public MemoryAccount memory() {
    return heap;
  }

  /** Whether the path that the table was given by now leads to another folder. */
  public boolean linkHasMoved() {
    return stores.links().haveMoved();
  }

  /** A view for dry runs, in which every write and delete succeeds and does nothing. */
  public Storage discardingWrites() {
    return new Storage(jobConfiguration, stores, heap, true, null);
  }

  /** A view for reading some files in order, which fetches several of them at a time. */
  public <T> Storage readingAhead(
      List<T> files, Function<T, Location> location, ToLongFunction<T> size) {
    if (files.size() < 2) {
      return this;
    }
    Map<Location, Long> sizes = new LinkedHashMap<>();
    files.forEach(file -> sizes.put(location.apply(file), size.applyAsLong(file)));
    return new Storage(jobConfiguration, stores, heap, discardsWrites, new Prefetch(this, sizes));
  }

  /** Turns any unescaped spelling of a path into its normal form. */
  public Location locate(String path) {
    String folder = tableFolder.toString();
    if (path.startsWith(folder)
        && path.startsWith("/", folder.length())
        && !path.endsWith("/")
        && path.indexOf("//", folder.length()) < 0
        && path.indexOf("/.", folder.length()) < 0) {
      return new Location(path);
    }
    Path parsed;
    try {
      parsed = new Path(path);
    } catch (IllegalArgumentException e) {
      throw new MalformedException(null, "'" + path + "' is not a path", e);
    }
    URI uri = parsed.toUri();
    String tableScheme = scheme(tableFolder);
    if (uri.getScheme() != null
        && Stores.S3_SCHEMES.contains(uri.getScheme())
        && Stores.S3_SCHEMES.contains(tableScheme)) {
      return new Location(new Path(tableScheme, uri.getAuthority(), uri.getPath()).toString());
    }
    return stores.links().resolve(stores.qualify(parsed));
  }

  /** A name that is the same in every process, whichever S3 scheme it uses. */
  public String portableName(Location location) {
    return spellLike(location, "s3:");
  }

  /** A location's text, with the S3 scheme that an earlier writer chose. */
  public String spellLike(Location location, String example) {
    String scheme = scheme(location);
    String wanted = scheme(new Location(example));
    return Stores.S3_SCHEMES.contains(scheme) && Stores.S3_SCHEMES.contains(wanted)
        ? wanted + location.toString().substring(scheme.length())
        : location.toString();
  }

  public Optional<FileInfo> find(Location file) {
    return call("look up", file, connector -> connector.find(file));
  }

  /** Like {@link #find}, for a file that has to be there. */
  public FileInfo require(Location file) {
    return find(file)
        .orElseThrow(
            () -> new StorageException("find", file, new FileNotFoundException("no such file")));
  }

  public boolean exists(Location file) {
    return find(file).isPresent();
  }

  /** A folder's direct children. A folder that does not exist has none. */
  public List<FileInfo> list(Location folder) {
    return call("list", folder, connector -> connector.list(folder));
  }

  public FSDataInputStream open(Location file) {
    return prefetch != null
        ? prefetch.open(file)
        : call("read", file, connector -> connector.open(file));
  }

  /** Opens a file of known size for a few reads at given positions, with the fewest calls. */
  public FSDataInputStream openForRanges(Location file, long size) {
    return call("read", file, connector -> connector.openForRanges(file, size));
  }

  public byte[] readAll(Location file) {
    try (InputStream input = open(file)) {
      return input.readAllBytes();
    } catch (IOException e) {
      throw new StorageException("read", file, e);
    }
  }

  /** A small file's text, or empty if there is no such file. */
  public Optional<String> readText(Location file) {
    for (int tries = 1; ; tries++) {
      try (InputStream input = stores.connector(file).open(file)) {
        return Optional.of(new String(input.readAllBytes(), UTF_8));
      } catch (FileNotFoundException e) {
        return Optional.empty();
      } catch (IOException e) {
        if (tries == MAX_READS_OF_A_CHANGING_FILE || !wasReplacedMeanwhile(e)) {
          throw new StorageException("read", file, e);
        }
      }
    }
  }

  /** S3A fails if another driver replaces a hint between its HEAD and its GET. */
  private static boolean wasReplacedMeanwhile(@Nullable Throwable problem) {
    return problem != null
        && (problem.getClass().getSimpleName().equals("RemoteFileChangedException")
            || wasReplacedMeanwhile(problem.getCause()));
  }

  public byte[] readRange(Location file, long offset, int length) {
    try (FSDataInputStream input = open(file)) {
      byte[] bytes = new byte[length];
      input.readFully(offset, bytes);
      return bytes;
    } catch (IOException e) {
      throw MalformedException.reading(file, e);
    }
  }

  /** Opens a file under a name that no other writer uses. */
  public OutputStream create(Location file) {
    return discardsWrites
        ? OutputStream.nullOutputStream()
        : call("write", file, connector -> stores.writes(connector, file).create(file));
  }

  /**
   * Makes a whole file appear, unless its name is taken. This is what guards every commit. The
   * content has to be unique to its writer, who takes a file with the same bytes for its own.
   *
   * @return false if another writer has the name
   * @throws CommitUnknownException if the file may or may not have been created, or may have
   *     replaced another writer's
   */
  public boolean createIfAbsent(Location file, Content content) {
    return publish(
        file,
        content,
        publication -> publication.createIfAbsent(content, Lease.termIn(jobConfiguration)));
  }

  /** The same for a file that is alike whoever writes it, which spares it a lease. */
  public boolean createCopy(Location file, Content content) {
    return publish(file, content, publication -> publication.createCopy(content));
  }

  /** Replaces a small file, so that readers never see part of it. */
  public void replace(Location file, Content content) {
    publish(
        file,
        content,
        publication -> {
          publication.replace(content);
          return true;
        });
  }

  /**
   * Waits until no other process has the turn of this name, and takes it. It lasts until it is
   * closed, or for a lease's term. No file of the name is made.
   */
  public Turn takeTurn(Location name) {
    return call(
        "take a lease on",
        name,
        connector -> {
          Lease lease =
              new Lease(
                  connector, stores.writes(connector, name), name, Lease.termIn(jobConfiguration));
          try {
            lease.takeUnlessFileExists();
          } catch (IOException e) {
            lease.close();
            throw e;
          }
          return lease::close;
        });
  }

  /** The right to do something that no storage call guards. */
  public interface Turn extends AutoCloseable {
    @Override
    void close();
  }

  /**
   * Whether {@link #createIfAbsent} can be overridden by a paused writer in this place, so that
   * commits have to be checked against their parents.
   */
  public boolean mayLoseWrites(Location folder) {
    return call("look up", folder, connector -> stores.writes(connector, folder).mayLoseWrites());
  }

  private boolean publish(Location file, Content content, Step<AtomicCreation, Boolean> step) {
    return call(
        "write",
        file,
        connector -> {
          if (discardsWrites) {
            // The content is still produced, so that all of its checks run.
            content.writeTo(OutputStream.nullOutputStream());
            return true;
          }
          return step.run(new AtomicCreation(connector, stores.writes(connector, file), file));
        });
  }

  /** Makes what was written outlast a power cut, before anything outside storage names it. */
  public void flush() {
    try {
      stores.flush();
    } catch (IOException e) {
      throw new StorageException("flush", tableFolder, e);
    }
  }

  /** Deletes a file, if it is there. */
  public void delete(Location file) {
    delete(file, false);
  }

  private void delete(Location location, boolean recursive) {
    try {
      if (!discardsWrites) {
        // A power cut must not keep the delete and undo the commit that allowed it.
        stores.flush();
        stores.connector(location).delete(location, recursive);
      }
    } catch (IOException e) {
      throw new StorageException("delete", location, e);
    }
  }

  /**
   * Deletes a folder with all that it holds. Only for a folder that holds nothing of the source.
   */
  public void deleteTree(Location folder) {
    delete(folder, true);
  }

  public void deleteIfEmpty(Location folder) {
    if (list(folder).isEmpty()) {
      delete(folder, false);
    }
  }

  /** Deletes, of the files in a listing, those that killed writers left more than an hour ago. */
  public void deleteLeftovers(List<FileInfo> listing) {
    Leftovers.abandonedIn(listing).forEach(this::delete);
  }

  private <T> T call(String action, Location location, Step<Connector, T> step) {
    try {
      return step.run(stores.connector(location));
    } catch (IOException e) {
      throw new StorageException(action, location, e);
    }
  }

  private static String scheme(Location location) {
    return location.toString().substring(0, location.toString().indexOf(':'));
  }

  private interface Step<S, T> {
    T run(S subject) throws IOException;
  }
}
