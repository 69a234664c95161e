package org.apache.xtable.engine.storage;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toList;
import static org.apache.xtable.engine.storage.io.StorageException.call;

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
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.Path;
import org.apache.xtable.engine.memory.MemoryAccount;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.parallel.Parallel;
import org.apache.xtable.engine.storage.io.CommitUnknownException;
import org.apache.xtable.engine.storage.io.Content;
import org.apache.xtable.engine.storage.io.FileInfo;
import org.apache.xtable.engine.storage.io.MalformedException;
import org.apache.xtable.engine.storage.io.StorageException;
import org.apache.xtable.engine.storage.io.StoreFailure;
import org.apache.xtable.engine.storage.io.StoreFailure.Action;
import org.apache.xtable.engine.storage.store.AtomicCreation;
import org.apache.xtable.engine.storage.store.Connector;
import org.apache.xtable.engine.storage.store.DraftOutput;
import org.apache.xtable.engine.storage.store.Lease;
import org.apache.xtable.engine.storage.store.Leftovers;
import org.apache.xtable.engine.storage.store.Postdating;
import org.apache.xtable.engine.storage.store.Stores;
import org.apache.xtable.engine.storage.vended.StorageGrant;
import org.jspecify.annotations.Nullable;

/** All of one table's file access, through the job's own Hadoop file systems. Thread-safe. */
public final class Storage {
  private static final int MAX_READS_OF_A_CHANGING_FILE = 5;
  private static final int LOCAL_READS_AT_ONCE = 16;

  /** A third of the 96 connections that hadoop-aws 3.3 keeps by default. */
  private static final int REMOTE_READS_AT_ONCE = 32;

  private final Stores stores;
  private final Location tableFolder;
  private final MemoryAccount memory;
  private final boolean discardsWrites;
  private final @Nullable Prefetch prefetch;

  /**
   * Binds storage to a table. The configuration must carry the job's class loader, because Hadoop
   * caches each file system together with the configuration that first opened it.
   */
  public Storage(Configuration jobConfiguration, String tableFolder) {
    this(new Stores(jobConfiguration, tableFolder), new MemoryAccount(), false, null);
  }

  private Storage(
      Stores stores, MemoryAccount memory, boolean discardsWrites, @Nullable Prefetch prefetch) {
    this.memory = memory;
    this.prefetch = prefetch;
    this.stores = stores;
    this.tableFolder = stores.tableFolder();
    this.discardsWrites = discardsWrites;
  }

  /** Whether a place is on this machine's disk, where a call costs next to nothing. */
  public boolean isLocal(Location location) {
    return stores.connector(location).isLocal();
  }

  /**
   * Makes a few small calls at once. For a table on a local disk it makes them in turn, since a
   * hand-over to another thread takes longer than such a call.
   */
  public void atOnce(Runnable... calls) {
    if (isLocal(tableFolder)) {
      List.of(calls).forEach(Runnable::run);
    } else {
      Parallel.run(calls);
    }
  }

  /** Like {@link #atOnce}, with the results in the order of the inputs. */
  public <T, R> List<R> mapAtOnce(List<T> inputs, Function<T, R> call) {
    return isLocal(tableFolder)
        ? inputs.stream().map(call).collect(toList())
        : Parallel.map(inputs, call);
  }

  /** How many small files to read at once. */
  public int readsAtOnce() {
    return isLocal(tableFolder) ? LOCAL_READS_AT_ONCE : REMOTE_READS_AT_ONCE;
  }

  public Location tableFolder() {
    return tableFolder;
  }

  /** The class loader that has the job's own libraries. */
  public ClassLoader jobClasses() {
    return stores.jobClasses();
  }

  /** The credentials that the table's catalog vended, if they are in use. */
  public Optional<StorageGrant> grant() {
    return stores.grant();
  }

  /** The account in which work on this table books its memory. */
  public MemoryAccount memory() {
    return memory;
  }

  /** Whether a symbolic link in the table's given path now leads to another folder. */
  public boolean linkHasMoved() {
    return stores.links().haveMoved();
  }

  /** A view for dry runs, in which every write and delete succeeds and does nothing. */
  public Storage discardingWrites() {
    return new Storage(stores, memory, true, null);
  }

  /** A view for reading some files in order, which fetches several of them at a time. */
  public <T> Storage readingAhead(
      List<T> files, Function<T, Location> location, ToLongFunction<T> size) {
    if (files.size() < 2) {
      return this;
    }
    Map<Location, Long> sizes = new LinkedHashMap<>();
    files.forEach(file -> sizes.put(location.apply(file), size.applyAsLong(file)));
    return new Storage(stores, memory, discardsWrites, new Prefetch(this, sizes));
  }

  public boolean discardsWrites() {
    return discardsWrites;
  }

  /** Turns any unescaped spelling of a path into its normal form. */
  public Location locate(String path) {
    String folder = path.startsWith("/") ? stores.folderWithoutScheme() : tableFolder.toString();
    // Nearly every path is already normal and inside the table, and parsing it is slow.
    if (path.startsWith(folder)
        && path.startsWith("/", folder.length())
        && !path.endsWith("/")
        && path.indexOf("//", folder.length()) < 0
        && path.indexOf("/.", folder.length()) < 0) {
      String whole = tableFolder.toString();
      return new Location(folder.equals(whole) ? path : whole + path.substring(folder.length()));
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
    return call("look up", file, () -> stores.connector(file).find(file));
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
    return call("list", folder, () -> stores.connector(folder).list(folder));
  }

  public FSDataInputStream open(Location file) {
    return prefetch != null
        ? prefetch.open(file)
        : call("read", file, () -> stores.connector(file).open(file));
  }

  /** Opens a file of known size for a few reads at given positions, with the fewest calls. */
  public FSDataInputStream openForRanges(Location file, long size) {
    return call("read", file, () -> stores.connector(file).openForRanges(file, size));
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
        if (tries == MAX_READS_OF_A_CHANGING_FILE || !Connector.wasReplacedMeanwhile(e)) {
          throw new StorageException("read", file, e);
        }
      }
    }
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

  /**
   * Appends part of a file to the content that {@link #createCopy} is taking, if both are local.
   *
   * @return false if the caller has to pass the bytes on itself
   */
  public boolean appendLocally(Location file, long offset, long length, OutputStream content) {
    try {
      return content instanceof DraftOutput
          && ((DraftOutput) content).append(stores.connector(file), file, offset, length);
    } catch (IOException e) {
      throw MalformedException.reading(file, e);
    }
  }

  /** Opens a file under a name that no other writer uses. */
  public OutputStream create(Location file) {
    return discardsWrites
        ? OutputStream.nullOutputStream()
        : call("write", file, () -> stores.create(file));
  }

  /**
   * Makes a whole file appear, unless its name is taken. This is what guards every commit. The
   * content must be unique to its writer, because after an unclear answer from the store, a file
   * with the same bytes counts as the writer's own.
   *
   * @return false if another writer has the name
   * @throws CommitUnknownException if the file may or may not have been created, or may have
   *     replaced another writer's
   */
  public boolean createIfAbsent(Location file, Content content) {
    return publish(draftIfAbsent(file, content));
  }

  /**
   * Runs work that will probably end in {@link #createIfAbsent} for a file. A store that renames
   * opens the temporary file meanwhile, which saves a round trip.
   */
  public <T> T expecting(Location file, Supplier<T> work) {
    return (discardsWrites || isLocal(file))
        ? work.get()
        : call("write", file, () -> stores.expecting(file, work));
  }

  /** The first half of {@link #createIfAbsent}. */
  public Draft draftIfAbsent(Location file, Content content) {
    return draft(file, content, () -> stores.creation(file).ifAbsent(content));
  }

  /**
   * Like {@link #createIfAbsent}, without a lease, for a file that all writers write alike.
   *
   * @return false if the file may be another writer's
   */
  public boolean createCopy(Location file, Content content) {
    return publish(draftCopy(file, content));
  }

  /** The first half of {@link #createCopy}. */
  public Draft draftCopy(Location file, Content content) {
    return draft(file, content, () -> stores.creation(file).copy(content));
  }

  /** Replaces a small file, so that readers never see part of it. */
  public void replace(Location file, Content content) {
    publish(draftReplacement(file, content));
  }

  /** The first half of {@link #replace}. */
  public Draft draftReplacement(Location file, Content content) {
    return draft(file, content, () -> stores.creation(file).replacement(content));
  }

  /** A dry run still produces the content, so that all of its checks run. */
  private Draft draft(
      Location file, Content content, StoreFailure.Call<AtomicCreation.Prepared> preparing) {
    if (discardsWrites) {
      run("write", file, () -> content.writeTo(OutputStream.nullOutputStream()));
      return new Draft(file, null, () -> {});
    }
    try {
      return new Draft(file, call("write", file, preparing), stores::countWrite);
    } finally {
      stores.countWrite();
    }
  }

  private static boolean publish(Draft draft) {
    try (draft) {
      return draft.publish();
    }
  }

  /**
   * Waits for the lease on a name, to guard work that no storage call can. The lease lasts until it
   * is closed, or for its term. No file of that name is created.
   */
  public Lease takeLease(Location name) {
    return call("take a lease on", name, () -> stores.creation(name).takeLease());
  }

  /**
   * Whether a writer that was paused could overwrite what {@link #createIfAbsent} has made here. If
   * so, each commit has to be checked against its parent.
   */
  public boolean mayLoseWrites(Location folder) {
    return call("look up", folder, () -> stores.mayLoseWrites(folder));
  }

  /** If commits in a folder take a lease, the cause and the remedy. Ask after one was made. */
  public Optional<String> whyLeases(Location folder) {
    return call("look up", folder, () -> stores.whyLeases(folder));
  }

  /**
   * Makes a commit that a driver of an earlier release may be making too. On S3, such a driver may
   * have only a lease, and would overwrite a commit that was made without one.
   */
  public <T> T besideEarlierRelease(Location mirrorFolder, Supplier<T> commit) {
    return stores.besideLeases(mirrorFolder, commit);
  }

  /** A number that grows after each attempt to create a file, which may create its folders too. */
  public long writesSoFar() {
    return stores.writesSoFar();
  }

  /** Makes local writes outlast a power cut. Call it before a catalog is told of them. */
  public void flush() {
    run("flush", tableFolder, stores::flush);
  }

  /** Dates a file where the store allows that. Object stores do not, and get no request. */
  public void trySetModificationTime(Location file, long millis) {
    if (!discardsWrites) {
      run("date", file, () -> stores.connector(file).trySetModificationTime(file, millis));
    }
  }

  /** Whether {@link #postdate} works in a folder. A dry run goes by the kind of store alone. */
  public boolean canPostdateIn(Location folder) {
    return Postdating.mayWorkOn(stores.connector(folder))
        && (discardsWrites
            || call(
                "write to", folder, () -> Postdating.worksIn(stores.connector(folder), folder)));
  }

  /** Dates a file far ahead, so that no cleanup takes it for old. */
  public void postdate(Location file) {
    if (!discardsWrites) {
      run("date", file, () -> Postdating.postdate(stores.connector(file), file));
    }
  }

  /** The files of a listing that {@link #postdate} has not dated. */
  public static List<Location> notPostdated(List<FileInfo> listing) {
    return listing.stream()
        .filter(file -> !Postdating.isPostdated(file))
        .map(FileInfo::location)
        .collect(toList());
  }

  /** Deletes a file, if it is there. */
  public void delete(Location file) {
    delete(file, false);
  }

  private void delete(Location location, boolean recursive) {
    if (!discardsWrites) {
      // Flush first, or a power cut could keep the delete and undo the commit that allowed it.
      run("delete", location, stores::flush);
      run("delete", location, () -> stores.connector(location).delete(location, recursive));
    }
  }

  /** Deletes a folder with all that it holds, which must include nothing of the source. */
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

  private static void run(String action, Location location, Action call) {
    try {
      call.run();
    } catch (IOException e) {
      throw new StorageException(action, location, e);
    }
  }

  private static String scheme(Location location) {
    return location.toString().substring(0, location.toString().indexOf(':'));
  }
}
