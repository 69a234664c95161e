package org.apache.xtable.engine.format.delta.log;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toList;

import java.io.FileNotFoundException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.xtable.engine.api.CatalogConnection.RatifiedCommits;
import org.apache.xtable.engine.format.delta.log.action.ActionReader;
import org.apache.xtable.engine.format.delta.log.action.AddFile;
import org.apache.xtable.engine.format.delta.log.action.FileAction;
import org.apache.xtable.engine.format.delta.log.action.Metadata;
import org.apache.xtable.engine.format.delta.log.action.Protocol;
import org.apache.xtable.engine.format.delta.log.action.RemoveFile;
import org.apache.xtable.engine.format.delta.log.action.Sidecar;
import org.apache.xtable.engine.format.delta.log.action.VectorDescriptor;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.parallel.Batch;
import org.apache.xtable.engine.parallel.Parallel;
import org.apache.xtable.engine.spi.TableContext;
import org.apache.xtable.engine.storage.Storage;
import org.apache.xtable.engine.storage.io.FileInfo;
import org.apache.xtable.engine.storage.io.MalformedException;
import org.apache.xtable.engine.storage.io.StorageException;

/**
 * Reads a Delta log. Delta Kernel lists the whole log for each snapshot; this lists it once, and
 * then looks only for the next commit.
 */
public final class DeltaLog {
  public static final int REMEMBERED_SNAPSHOTS = 16;

  /** The memory account counts in paths, and about this many digests take the memory of one. */
  private static final int DIGESTS_PER_PATH = 5;

  /** The number of files that an object store lists in one call. */
  private static final int FILES_PER_PAGE = 1000;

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

  public LogListing list() {
    long start = System.nanoTime();
    LogListing listing = new LogListing(storage.list(folder.location()));
    long end = System.nanoTime();
    listing.follow(ratified, latestRatified);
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
    if (recent.isEmpty()) {
      return head();
    }
    long claimed =
        System.nanoTime() - nextListingNanos >= 0 ? list().latestVersion() : newestByHint();
    Optional<DeltaSnapshot> head = head();
    if (head.filter(found -> found.version() < claimed).isEmpty()) {
      return head;
    }
    forget();
    return head();
  }

  private long newestByHint() {
    try {
      return Math.max(newestListed, LastCheckpoint.read(this).version());
    } catch (StorageException beingReplaced) {
      return list().latestVersion();
    }
  }

  /**
   * The newest version, or empty if there is none. Once a version is known, this only looks for the
   * commits that follow it. Throws a missing-file error if files that the version needs are gone.
   */
  public Optional<DeltaSnapshot> head() {
    if (!isNewestUnchanged()) {
      recent.clear();
      LogListing listing = list();
      long latest = listing.latestVersion();
      return latest < 0 ? Optional.empty() : Optional.of(remember(load(listing, latest)));
    }
    Batch commits = new Batch(storage.memory());
    for (FileInfo file : findCommits(recent.lastKey() + 1, Long.MAX_VALUE)) {
      commits.add(
          CommitFile.heapBytesOf(file),
          () -> new CommitFile(storage, file),
          commit -> remember(newest().followedBy(commit)));
    }
    commits.flush();
    return Optional.of(newest());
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

  private DeltaSnapshot newest() {
    return recent.lastEntry().getValue();
  }

  /** The commits from the start on, stopping before the end or at the first one that is missing. */
  private List<FileInfo> findCommits(long start, long end) {
    return Parallel.mapWhilePresent(
        offset -> start + offset < end ? findCommit(start + offset) : Optional.empty());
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
        files.stream().map(file -> new CommitFile(ahead, file)).collect(toList());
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
    try {
      replay(segment(list(), version), action);
    } finally {
      storage.memory().release(this);
    }
  }

  /** Goes from the newest commit back to the checkpoint, so the first action on a file decides. */
  private void replay(LogListing.Segment segment, Consumer<AddFile> action) {
    Set<UUID> decided = new HashSet<>();
    List<UUID> removed = new ArrayList<>();
    Runnable book =
        () ->
            storage.memory().keepFiles(this, (decided.size() + removed.size()) / DIGESTS_PER_PATH);
    ActionReader commitReader =
        new ActionReader()
            .on(
                RemoveFile.KIND,
                remove -> {
                  removed.add(identity(remove));
                  book.run();
                })
            .on(
                AddFile.KIND,
                add -> {
                  if (decided.add(identity(add))) {
                    action.accept(add);
                  }
                  book.run();
                });
    Storage commits = readingAhead(segment.commitsNewestFirst);
    for (FileInfo commit : segment.commitsNewestFirst) {
      commitReader.read(commits, commit);
      decided.addAll(removed);
      removed.clear();
    }
    Deque<FileInfo> parts = new ArrayDeque<>(segment.checkpoint);
    ActionReader checkpointReader =
        new ActionReader()
            .on(
                Sidecar.KIND,
                part -> parts.add(storage.require(folder.sidecar(locate(part).name()))))
            .on(
                AddFile.KIND,
                add -> {
                  if (decided.isEmpty() || !decided.contains(identity(add))) {
                    action.accept(add);
                  }
                });
    while (!parts.isEmpty()) {
      checkpointReader.read(storage, parts.pop());
    }
  }

  /** The size of the checkpoint and the commits from which a version is rebuilt. */
  public long bytesOf(long version) {
    return segment(list(), version).filesNewestFirst().stream().mapToLong(FileInfo::size).sum();
  }

  /** The file that an action names. */
  public Location locate(FileAction action) {
    return DeltaPaths.decode(storage, table, action.path());
  }

  /**
   * Identifies the logical file of an action, by its location and its deletion vector. It is a
   * digest to save memory: a replay keeps one for every file added or removed since the checkpoint.
   */
  private UUID identity(FileAction action) {
    String vector = action.vector().map(VectorDescriptor::uniqueId).orElse("");
    return UUID.nameUUIDFromBytes((locate(action) + "\n" + vector).getBytes(UTF_8));
  }

  private DeltaSnapshot load(LogListing listing, long version) {
    LogListing.Segment segment = segment(listing, version);
    // The commit is looked up again, because some stores give a file one modification time in a
    // listing and another in a lookup, and isUnchanged compares lookups.
    FileInfo listed = listing.commits().get(version);
    CommitFile commit =
        listed == null ? null : new CommitFile(storage, storage.require(listed.location()));
    // Each queue has room for one action, and so keeps only the newest.
    Queue<Protocol> protocol = new ArrayBlockingQueue<>(1);
    Queue<Metadata> metadata = new ArrayBlockingQueue<>(1);
    if (commit != null) {
      commit.protocol().ifPresent(protocol::offer);
      commit.metadata().ifPresent(metadata::offer);
    }
    ActionReader reader =
        new ActionReader().on(Protocol.KIND, protocol::offer).on(Metadata.KIND, metadata::offer);
    Storage commits = readingAhead(segment.commitsNewestFirst);
    Iterator<FileInfo> older =
        segment.filesNewestFirst().listIterator(segment.commitsNewestFirst.isEmpty() ? 0 : 1);
    while (protocol.isEmpty() || metadata.isEmpty()) {
      if (!older.hasNext()) {
        throw new MalformedException(
            folder.location(), "version " + version + " has no protocol or no metadata", null);
      }
      reader.read(commits, older.next());
    }
    return DeltaSnapshot.of(version, protocol.remove(), metadata.remove(), commit);
  }

  private Storage readingAhead(List<FileInfo> files) {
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
    recent.put(snapshot.version(), snapshot);
    if (recent.size() > REMEMBERED_SNAPSHOTS) {
      recent.pollFirstEntry();
    }
    return snapshot;
  }
}
