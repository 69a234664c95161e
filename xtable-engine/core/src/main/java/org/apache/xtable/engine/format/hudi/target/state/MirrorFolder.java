package org.apache.xtable.engine.format.hudi.target.state;

import static java.util.stream.Collectors.toList;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.xtable.engine.format.hudi.table.CommitFile;
import org.apache.xtable.engine.format.hudi.table.TableProperties;
import org.apache.xtable.engine.format.hudi.table.TimelineFile;
import org.apache.xtable.engine.hold.Holds;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.spi.Cursor;
import org.apache.xtable.engine.storage.Storage;
import org.apache.xtable.engine.storage.io.FileInfo;
import org.apache.xtable.engine.storage.io.MalformedException;
import org.apache.xtable.engine.storage.io.StorageException;
import org.jspecify.annotations.Nullable;

/** A mirror's {@code .hoodie} folder at one moment: its listing, properties and newest commit. */
public final class MirrorFolder {
  private final Storage storage;
  private final Location location;
  private final MirrorListing listing;
  private final Optional<TableProperties> properties;
  private final Head head;

  /** The result of reading the newest commit. */
  private static final class Head {
    private @Nullable MirrorCommit ours;
    private boolean byApacheXTable;
    private @Nullable RuntimeException damage;
  }

  /** Lists the folder, and reads only the files that have changed since an earlier listing. */
  public static MirrorFolder read(
      Storage storage,
      Location location,
      @Nullable MirrorFolder earlier,
      @Nullable WrittenCommit written) {
    MirrorFolder folder = new MirrorFolder(storage, location, earlier, written);
    // The head may only seem damaged, because other writers have expired it since the listing.
    while (folder.head.damage != null && folder.hasMoved()) {
      folder = new MirrorFolder(storage, location, folder, null);
    }
    return folder;
  }

  private MirrorFolder(
      Storage storage,
      Location location,
      @Nullable MirrorFolder earlier,
      @Nullable WrittenCommit written) {
    this.storage = storage;
    this.location = location;
    this.listing = new MirrorListing(storage, location);
    this.properties =
        earlier != null && earlier.propertiesFile().equals(propertiesFile())
            ? earlier.properties
            : propertiesFile().flatMap(file -> TableProperties.readFile(storage, file.location()));
    this.head =
        earlier != null && earlier.head.damage == null && earlier.headFile().equals(headFile())
            ? earlier.head
            : readHead(earlier, written);
  }

  private Head readHead(@Nullable MirrorFolder earlier, @Nullable WrittenCommit written) {
    Head known = new Head();
    // Where a paused writer can replace our file, only its bytes tell whose it is.
    if (earlier != null && written != null && !storage.mayLoseWrites(location)) {
      known.ours = written.ifHeadOf(listing, earlier.listing).orElse(null);
    }
    return known.ours != null ? known : listing.head().map(this::readCommit).orElse(known);
  }

  private Optional<FileInfo> propertiesFile() {
    return Optional.ofNullable(listing.files().get(TableProperties.FILE_NAME));
  }

  private Optional<FileInfo> headFile() {
    return listing.head().map(TimelineFile::file);
  }

  private Head readCommit(TimelineFile file) {
    Head read = new Head();
    try {
      CommitFile metadata = CommitFile.read(storage, file.file());
      Supplier<Optional<MirrorCommit>> parse = () -> MirrorCommit.of(file.time(), metadata);
      read.ours = MalformedException.within(file.file().location(), parse).orElse(null);
      read.byApacheXTable = metadata.extra(Cursor.APACHE_XTABLE_KEY).isPresent();
    } catch (RuntimeException problem) {
      if (!StorageException.isDamage(problem)) {
        throw problem;
      }
      read.damage = problem;
    }
    return read;
  }

  public boolean hasMoved() {
    return !new MirrorListing(storage, location).headTime().equals(listing.headTime());
  }

  /** Lists again, to see whether a commit is still the head and no other is under way. */
  public boolean isAtRestAt(MirrorCommit commit) {
    MirrorListing now = new MirrorListing(storage, location);
    return !now.hasStagedCommit() && now.headTime().equals(commit.time());
  }

  public Storage storage() {
    return storage;
  }

  public Location location() {
    return location;
  }

  public MirrorListing listing() {
    return listing;
  }

  public Optional<TableProperties> properties() {
    return properties;
  }

  private boolean isOurs() {
    return head.ours != null || properties.filter(TableProperties::isOurMirror).isPresent();
  }

  /** Holds the mirror if the folder has a table that neither we nor Apache XTable wrote. */
  public void requireNoForeignTable() {
    boolean hasTable = propertiesFile().isPresent() || !listing.timeline().files().isEmpty();
    if (hasTable && !isOurs() && !head.byApacheXTable) {
      requireReadableHead();
      throw Holds.FOREIGN_TABLE.held(location, "Hudi");
    }
  }

  public void requireReadableHead() {
    if (head.damage != null) {
      throw damaged(head.damage);
    }
  }

  /** Whether the newest commit is one of ours that can no longer be read. */
  public boolean hasDamagedHead() {
    TimelineFile file = listing.head().orElse(null);
    return isOurs()
        && file != null
        && (head.damage != null || file.file().size() == 0)
        && !listing.foreignInstants().contains(file.time());
  }

  /** The commit that tells the mirror's stored settings when the head cannot be read. */
  public Optional<MirrorCommit> commitBeforeHead() {
    List<TimelineFile> commits = listing.timeline().commits();
    return commits.size() < 2
        ? Optional.empty()
        : Optional.ofNullable(readCommit(commits.get(commits.size() - 2)).ours);
  }

  public MalformedException damaged(RuntimeException cause) {
    return cause instanceof MalformedException
        ? ((MalformedException) cause).in(location)
        : new MalformedException(location, String.valueOf(cause.getMessage()), cause);
  }

  public void requireNoForeignCommit() {
    if (!isOurs() || listing.hasStagedCommit() || (isUnfinished() && head.ours != null)) {
      return;
    }
    Set<String> foreign = listing.foreignInstants();
    Optional<TimelineFile> commit =
        listing.timeline().commits().stream()
            .filter(file -> foreign.contains(file.time()))
            .findFirst()
            .or(() -> listing.head().filter(file -> head.ours == null && !hasDamagedHead()));
    if (commit.isPresent()) {
      throw Holds.FOREIGN_COMMIT
          .held(commit.get().file().location().name())
          .endedBy(sql -> sql.fullSync("HUDI"));
    }
  }

  /** Whether the properties are cut, or a first commit or rebuild has yet to write them. */
  public boolean isUnfinished() {
    MirrorCommit ours = head.ours;
    return properties.isEmpty()
        || MirrorConfig.isBeingRebuilt(properties.get())
        || (ours != null && properties.get().isCutFrom(ours.config().properties()));
  }

  /** The commit to build on. Empty if a rebuild is needed, as after a table service of Hudi's. */
  public Optional<MirrorCommit> trustedHead() {
    Optional<MirrorCommit> ours = Optional.ofNullable(head.ours);
    return listing.hasStagedCommit()
        ? ours.filter(commit -> !isUnfinished())
        : ours.filter(commit -> isUnfinished() || isUndisturbed(commit));
  }

  private boolean isUndisturbed(MirrorCommit commit) {
    String from = commit.compaction().retainedFrom();
    Function<String, Set<String>> times =
        action -> listing.timeline().timesOf(file -> file.is(action)).tailSet(from);
    return properties.filter(commit.config()::agreesWith).isPresent()
        && listing.foreignInstants().isEmpty()
        && times.apply(TimelineFile.REPLACE_COMMIT).equals(times.apply(TimelineFile.SAVEPOINT));
  }

  /** The commits that time travel can reach, oldest first. */
  public List<TimelineFile> retainedCommits(MirrorCommit newest) {
    return listing.timeline().commits().stream()
        .filter(file -> file.time().compareTo(newest.compaction().retainedFrom()) >= 0)
        .collect(toList());
  }
}
