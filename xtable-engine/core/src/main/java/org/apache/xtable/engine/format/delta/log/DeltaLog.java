package org.apache.xtable.engine.format.delta.log;

import static java.util.stream.Collectors.toList;

import java.io.FileNotFoundException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import org.apache.xtable.engine.api.CatalogConnection.RatifiedCommits;
import org.apache.xtable.engine.format.delta.log.action.ActionReader;
import org.apache.xtable.engine.format.delta.log.action.AddFile;
import org.apache.xtable.engine.format.delta.log.action.FileAction;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.parallel.Batch;
import org.apache.xtable.engine.parallel.Parallel;
import org.apache.xtable.engine.spi.TableContext;
import org.apache.xtable.engine.storage.Storage;
import org.apache.xtable.engine.storage.io.FileInfo;
import org.apache.xtable.engine.storage.io.StorageException;
import org.jspecify.annotations.Nullable;

/**
 * Reads a Delta log. Delta Kernel lists the whole log for each snapshot; this lists it once, and
 * then looks only for the next commit.
 */
public final class DeltaLog {
  public static final int REMEMBERED_SNAPSHOTS = 16;

  /** The number of files that an object store lists in one call. */
  private static final int FILES_PER_PAGE = 1000;

  private static final int LOOKUPS_AT_ONCE = 64;

  /**
   * After listing a log of several pages, we wait this many times as long before the next listing.
   */
  private static final int PAUSE_PER_LISTING = 100;

  private final Storage storage;
  private final Location table;
  private final LogFolder folder;
  private final NavigableMap<Long, DeltaSnapshot> recent = new TreeMap<>();

  /** The staged files that a catalog has ratified, which count in place of published ones. */
  private Map<Long, FileInfo> ratified = Map.of();

  private long latestRatified = Long.MAX_VALUE;
  private long writtenVersion = -1;
  private @Nullable CommitFile written;
  private long newestListed = -1;
  private long nextListingNanos = System.nanoTime();

  public DeltaLog(TableContext context, Location table) {
    this.storage = context.storage();
    this.table = table;
    this.folder = new LogFolder(table);
  }

  public Storage storage() {
    return storage;
  }

  public LogFolder folder() {
    return folder;
  }

  /** Any thread may call this. */
  public LogListing list() {
    LogListing listing = new LogListing(storage.list(folder.location()));
    listing.follow(ratified, latestRatified);
    return listing;
  }

  private LogListing listForHead() {
    long start = System.nanoTime();
    LogListing listing = list();
    long end = System.nanoTime();
    newestListed = listing.latestVersion();
    nextListingNanos =
        listing.allFiles().size() <= FILES_PER_PAGE ? end : end + PAUSE_PER_LISTING * (end - start);
    return listing;
  }

  /**
   * Like {@link #head}, but also finds versions beyond a missing commit, which only a listing
   * shows. A short log is listed every time. A long one is listed now and then, and when {@code
   * _last_checkpoint} names a newer version than the one found.
   */
  public Optional<DeltaSnapshot> headBeyondGaps() {
    boolean lists = System.nanoTime() - nextListingNanos >= 0;
    return head(lists ? () -> listForHead().latestVersion() : this::newestByHint, lists);
  }

  private long newestByHint() {
    try {
      return Math.max(newestListed, LastCheckpoint.read(this).version());
    } catch (StorageException beingReplaced) {
      return listForHead().latestVersion();
    }
  }

  /**
   * The newest version, or empty if there is none. Once a version is known, this only looks for the
   * commits that follow it. Throws a missing-file error if files that the version needs are gone.
   */
  public Optional<DeltaSnapshot> head() {
    return head(() -> -1, false);
  }

  /**
   * Follows the log from the version that is known, or else loads it.
   *
   * @param claim reads a version that the log has reached
   * @param isListed whether the log has no later version than that
   */
  private Optional<DeltaSnapshot> head(LongSupplier claim, boolean isListed) {
    if (recent.isEmpty() || newest().commit().isEmpty()) {
      return loadHead();
    }
    long known = recent.lastKey();
    AtomicLong claimed = new AtomicLong();
    AtomicBoolean isUnchanged = new AtomicBoolean();
    FileInfo[] next = new FileInfo[writtenVersion == known + 1 ? 2 : 1];
    Runnable[] calls = new Runnable[2 + next.length];
    calls[0] = () -> claimed.set(claim.getAsLong());
    calls[1] = () -> isUnchanged.set(isNewestUnchanged());
    for (int i = 0; i < next.length; i++) {
      int place = i;
      calls[2 + i] = () -> findCommit(known + 1 + place).ifPresent(file -> next[place] = file);
    }
    storage.atOnce(calls);
    if (!isUnchanged.get()) {
      return loadHead();
    }
    List<FileInfo> found = new ArrayList<>();
    while (found.size() < next.length && next[found.size()] != null) {
      found.add(next[found.size()]);
    }
    long last = known + found.size();
    if (last < claimed.get() || (found.size() == next.length && !isListed)) {
      List<FileInfo> later = new ArrayList<>();
      storage.atOnce(
          () -> follow(found),
          () ->
              later.addAll(
                  isListed ? findCommits(last + 1, claimed.get() + 1) : findCommitsFrom(last + 1)));
      follow(later);
    } else {
      follow(found);
    }
    return recent.lastKey() < claimed.get() ? loadHead() : Optional.of(newest());
  }

  private Optional<DeltaSnapshot> loadHead() {
    forget();
    LogListing listing = listForHead();
    long latest = listing.latestVersion();
    return latest < 0 ? Optional.empty() : Optional.of(remember(load(listing, latest)));
  }

  /** Takes the commits that come after the newest known one. */
  private void follow(List<FileInfo> files) {
    if (files.size() == 1) {
      remember(newest().followedBy(commitAt(files.get(0), CommitFile::readNewest)));
    } else if (!files.isEmpty()) {
      Batch commits = new Batch(storage.memory());
      for (FileInfo file : files) {
        commits.add(
            CommitFile.heapBytesOf(file),
            () -> commitAt(file, CommitFile::read),
            commit -> remember(newest().followedBy(commit)));
      }
      commits.flush();
    }
  }

  private CommitFile commitAt(FileInfo file, BiFunction<Storage, FileInfo, CommitFile> reader) {
    return written != null && written.file().equals(file) ? written : reader.apply(storage, file);
  }

  /**
   * Tells of a commit that this driver has made, so that the next look goes beyond it at once.
   *
   * @param commit is not read again if a lookup gives the same description of its file
   */
  public void wrote(long version, @Nullable CommitFile commit) {
    writtenVersion = version;
    written = commit;
  }

  /**
   * The version that a catalog names as the latest. From now on this log ends there, and has the
   * catalog's commits.
   */
  public DeltaSnapshot ratifiedHead(RatifiedCommits answer) {
    Map<Long, FileInfo> files = new HashMap<>();
    // A staged file is cleaned up only after it has been published.
    answer
        .stagedFiles()
        .forEach(
            (version, name) ->
                storage
                    .find(folder.stagedCommits().child(name))
                    .ifPresent(file -> files.put(version, file)));
    ratified = files;
    latestRatified = answer.latestVersion();
    if (head().filter(found -> found.version() == latestRatified).isEmpty()) {
      forget();
      remember(load(list(), latestRatified));
    }
    return newest();
  }

  /** The newest version as last read. It reads nothing. */
  public Optional<DeltaSnapshot> lastHead() {
    return recent.isEmpty() ? Optional.empty() : Optional.of(newest());
  }

  private DeltaSnapshot newest() {
    return recent.lastEntry().getValue();
  }

  /** The commit of a version, if it is remembered and its file is described in the same way. */
  Optional<CommitFile> rememberedCommit(long version, FileInfo file) {
    return Optional.ofNullable(recent.get(version))
        .flatMap(DeltaSnapshot::commit)
        .filter(commit -> commit.file().equals(file));
  }

  /** The commits from the start on, stopping before the end or at the first one that is missing. */
  private List<FileInfo> findCommits(long start, long end) {
    List<FileInfo> found = new ArrayList<>();
    while (start + found.size() < end) {
      long first = start + found.size();
      int count = (int) Math.min(end - first, LOOKUPS_AT_ONCE);
      for (Optional<FileInfo> file : Parallel.mapRange(count, i -> findCommit(first + i))) {
        if (file.isEmpty()) {
          return found;
        }
        found.add(file.get());
      }
    }
    return found;
  }

  private List<FileInfo> findCommitsFrom(long start) {
    return Parallel.mapWhilePresent(offset -> findCommit(start + offset));
  }

  private Optional<FileInfo> findCommit(long version) {
    return version > latestRatified
        ? Optional.empty()
        : Optional.ofNullable(ratified.get(version)).or(() -> storage.find(folder.commit(version)));
  }

  /**
   * Whether the newest known commit is still in storage. Cleanup deletes the oldest commits first,
   * so if it is, no later commit has been deleted.
   */
  private boolean isNewestUnchanged() {
    Optional<FileInfo> file =
        recent.isEmpty() ? Optional.empty() : newest().commit().map(CommitFile::file);
    return file.isPresent() && storage.find(file.get().location()).equals(file);
  }

  /** Whether the folder still holds the table with this id. That usually takes one storage call. */
  public boolean stillExists(String tableId) {
    Optional<DeltaSnapshot> found = isNewestUnchanged() ? Optional.of(newest()) : head();
    return found.isPresent() && found.get().metadata().id().equals(tableId);
  }

  public void forget() {
    recent.clear();
    wrote(-1, null);
  }

  /** An earlier version, or empty if the log no longer holds all of it. */
  public Optional<DeltaSnapshot> at(long version) {
    if (recent.containsKey(version)) {
      return Optional.of(recent.get(version));
    }
    LogListing listing = list();
    return listing.segment(version).map(segment -> load(listing, version));
  }

  /** Every version from one to a later one, or none if the log has lost any of their commits. */
  @SuppressWarnings("ReferenceEquality")
  public List<DeltaSnapshot> between(long start, DeltaSnapshot end) {
    List<DeltaSnapshot> known =
        recent.get(end.version()) == end
            ? new ArrayList<>(recent.subMap(start, true, end.version(), true).values())
            : List.of(end);
    if (known.get(0).version() == start) {
      return known;
    }
    List<DeltaSnapshot> all = leadingTo(known.get(0), start);
    if (!all.isEmpty()) {
      all.addAll(known);
    }
    return all;
  }

  private List<DeltaSnapshot> leadingTo(DeltaSnapshot later, long start) {
    List<DeltaSnapshot> versions = new ArrayList<>();
    List<FileInfo> files = findCommits(start, later.version());
    if (start + files.size() < later.version() || later.commit().isEmpty()) {
      return versions;
    }
    Storage ahead = readingAhead(files);
    List<CommitFile> commits =
        files.stream().map(file -> CommitFile.read(ahead, file)).collect(toList());
    List<CommitFile> following = commits.subList(1, commits.size());
    boolean isSameTable =
        Stream.concat(following.stream(), later.commit().stream())
            .allMatch(commit -> commit.protocol().isEmpty() && commit.metadata().isEmpty());
    Optional<DeltaSnapshot> first =
        isSameTable
            ? Optional.of(
                DeltaSnapshot.of(start, later.protocol(), later.metadata(), commits.get(0)))
            : at(start);
    if (first.isPresent()) {
      versions.add(first.get());
      following.forEach(
          commit -> versions.add(versions.get(versions.size() - 1).followedBy(commit)));
    }
    return versions;
  }

  /**
   * The commits after one snapshot up to another, if both are still remembered. It reads nothing.
   */
  @SuppressWarnings("ReferenceEquality")
  public Optional<List<CommitFile>> rememberedCommits(DeltaSnapshot from, DeltaSnapshot to) {
    if (from.version() > to.version()
        || recent.get(from.version()) != from
        || recent.get(to.version()) != to) {
      return Optional.empty();
    }
    return Optional.of(
        recent.subMap(from.version(), false, to.version(), true).values().stream()
            .map(snapshot -> snapshot.commit().orElseThrow())
            .collect(toList()));
  }

  /** Streams the add action of each file that is live at a version. */
  public void forEachAdd(long version, Consumer<AddFile> action) {
    new LogReplay(this, ActionReader::new).run(segment(list(), version), action);
  }

  /** Like {@link #forEachAdd}, and much faster, as the actions have no statistics. */
  public void forEachBareAdd(long version, Consumer<AddFile> action) {
    new LogReplay(this, () -> new ActionReader().withoutStatistics())
        .run(segment(list(), version), action);
  }

  /** The file that an action names. */
  public Location locate(FileAction action) {
    return locate(action.path());
  }

  public Location locate(String path) {
    return DeltaPaths.decode(storage, table, path);
  }

  /** A short text for a file's location, by which large collections keep it. */
  public String keyOf(Location file) {
    return file.relativeTo(table).orElseGet(() -> "/" + file);
  }

  private DeltaSnapshot load(LogListing listing, long version) {
    return new SnapshotLoader(this, listing, version).load(segment(listing, version));
  }

  Storage readingAhead(List<FileInfo> files) {
    return storage.readingAhead(files, FileInfo::location, FileInfo::size);
  }

  private LogListing.Segment segment(LogListing listing, long version) {
    Optional<LogListing.Segment> segment = listing.segment(version);
    if (segment.isEmpty()) {
      String problem = "a commit or checkpoint that version " + version + " needs is missing";
      throw new StorageException("read", folder.location(), new FileNotFoundException(problem));
    }
    return segment.get();
  }

  private DeltaSnapshot remember(DeltaSnapshot snapshot) {
    if (!recent.isEmpty()) {
      newest().commit().ifPresent(CommitFile::shrink);
    }
    recent.put(snapshot.version(), snapshot);
    if (recent.size() > REMEMBERED_SNAPSHOTS) {
      recent.pollFirstEntry();
    }
    return snapshot;
  }
}
