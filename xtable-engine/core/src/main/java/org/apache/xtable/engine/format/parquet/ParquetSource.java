package org.apache.xtable.engine.format.parquet;

import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import java.lang.ref.SoftReference;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.xtable.engine.api.CatalogConnection.ParquetTable;
import org.apache.xtable.engine.api.SyncMode;
import org.apache.xtable.engine.api.SyncRequest;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.hold.HeldException;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.model.Position;
import org.apache.xtable.engine.spi.Cursor;
import org.apache.xtable.engine.spi.Source;
import org.apache.xtable.engine.spi.SourceVersion;
import org.apache.xtable.engine.spi.TableContext;
import org.apache.xtable.engine.storage.Storage;
import org.apache.xtable.engine.storage.io.FileInfo;
import org.jspecify.annotations.Nullable;

/** Reads plain Parquet files as Spark does, by their folder or through a catalog's table. */
final class ParquetSource implements Source {
  private static final String BY_PATH = "path";
  private static final String BY_NAME = "name";

  private final TableContext table;
  private final Storage storage;
  private final Detection detection;
  private final SinkLog sinkLog;
  private final StoredListing stored;

  /**
   * The newest listing and those that mirrors are at, by token. The job may take the memory back.
   */
  private final Map<String, SoftReference<Listing>> listings = new HashMap<>();

  private String newest = "";
  private String storedToken = "";
  private List<Position> mirrored = List.of();
  private Set<String> soughtInStorage = Set.of();

  /** The partitions written since the newest listing. Null if any may have been. */
  private @Nullable Set<String> written;

  /** Whether the next listing may go by those. */
  private boolean mayTrustHint;

  private @Nullable HeldException unfinished;

  ParquetSource(TableContext table) {
    this.table = table;
    this.storage = table.storage();
    this.detection = new Detection(table);
    this.sinkLog = new SinkLog(table);
    this.stored = new StoredListing(table);
  }

  @Override
  public boolean exists() {
    return detection.findsTable();
  }

  /**
   * A version that another driver has mirrored may have changes that no hint names, and mirrors
   * that are gone show an overwrite of the whole folder.
   */
  @Override
  public void beforeHead(Collection<Cursor> mirrors) {
    List<Position> now =
        mirrors.stream()
            .filter(cursor -> cursor.sourceFormat() == TableFormat.PARQUET)
            .map(Cursor::position)
            .collect(toList());
    mayTrustHint =
        !now.isEmpty()
            && now.stream()
                .allMatch(at -> listings.containsKey(at.token()) || mirrored.contains(at));
    mirrored = now;
    if (!mayTrustHint) {
      stored.forget();
      storedToken = "";
    }
  }

  @Override
  public Optional<SourceVersion> head(SyncRequest request) {
    Optional<ParquetTable.Lookup> catalog = request.parquetTable();
    String identity = catalog.isPresent() ? BY_NAME : BY_PATH;
    noteWritten(request);
    unfinished = null;
    if (catalog.isEmpty()
        && request.mode() != SyncMode.FULL
        && mirrored.stream().anyMatch(at -> at.identity().equals(BY_NAME))) {
      throw ParquetHolds.SYNCED_BY_NAME.held(table.mirrorRoot());
    }
    if (written == null) {
      detection.requirePlainFiles();
    }
    Optional<Declaration> declaration = catalog.map(lookup -> new Declaration(lookup.table()));
    Listing listing;
    try {
      Listing.Room room = new Listing.Room(storage);
      listing = list(new Lister(table, sinkLog, room, catalog, declaration), room, request.mode());
    } catch (HeldException hold) {
      // The write's own event brings the next sync, so there is nothing to warn of.
      if (!hold.code().equals(ParquetHolds.WRITE_IN_PROGRESS.code())
          || !request.isAutomatic()
          || mirrored.isEmpty()) {
        throw hold;
      }
      unfinished = hold;
      return Optional.of(new UnfinishedVersion(identity, hold));
    }
    FolderVersion version =
        new FolderVersion(table, identity, listing, declaration, at -> mirroredListing(at.token()));
    return version.isTable() && (listing.anyFile().isPresent() || storage.exists(table.basePath()))
        ? Optional.of(version)
        : Optional.empty();
  }

  /** Keeps the hints of syncs that got no listing. A second look within one sync goes by none. */
  private void noteWritten(SyncRequest request) {
    if (written != null
        && mayTrustHint
        && request.mode() != SyncMode.FULL
        && request.writtenPartitions().isPresent()
        && listingOf(newest).isPresent()) {
      written.addAll(request.writtenPartitions().get());
    } else {
      written = null;
    }
    mayTrustHint = false;
  }

  private Listing list(Lister lister, Listing.Room room, SyncMode mode) {
    Set<String> tokens = mirrored.stream().map(Position::token).collect(toSet());
    Listing earlier = listingOf(newest).orElse(null);
    if (earlier != null) {
      room.count(earlier);
    }
    if (mode != SyncMode.FULL
        && !tokens.equals(soughtInStorage)
        && tokens.stream().anyMatch(token -> listingOf(token).isEmpty())) {
      Optional<Listing> found =
          stored.read(room).filter(listing -> tokens.contains(listing.token()));
      soughtInStorage = found.filter(Listing::isShelved).isPresent() ? Set.of() : tokens;
      if (found.isPresent()) {
        storedToken = found.get().token();
        listings.put(storedToken, new SoftReference<>(found.get()));
        earlier = written == null ? found.get() : earlier;
      }
    }

    Scope scope =
        mode == SyncMode.FULL || earlier == null
            ? new Scope(null, null)
            : new Scope(earlier, written);
    Listing listing = lister.list(scope, token -> tokens.contains(token) || token.equals(newest));

    newest = listing.token();
    written = new HashSet<>();
    listings.keySet().retainAll(tokens);
    listings.put(newest, new SoftReference<>(listing));
    return listing;
  }

  private Optional<Listing> listingOf(String token) {
    return Optional.ofNullable(listings.get(token))
        .map(SoftReference::get)
        .filter(listing -> !listing.isLost());
  }

  /** A listing that was too large to outlast its sync is read again, for an inspection. */
  private Optional<Listing> mirroredListing(String token) {
    Optional<Listing> known = Optional.ofNullable(listings.get(token)).map(SoftReference::get);
    return known.filter(Listing::isLost).isPresent() && token.equals(storedToken)
        ? stored.read(new Listing.Room(storage)).filter(listing -> listing.token().equals(token))
        : listingOf(token);
  }

  @Override
  public void afterMirroring() {
    if (!newest.equals(storedToken)) {
      listingOf(newest).ifPresent(stored::write);
      storedToken = newest;
    }
  }

  @Override
  public Optional<String> doubtAbout(String version) {
    return Optional.ofNullable(unfinished).map(HeldException::getMessage);
  }

  @Override
  public boolean isBeingWritten() {
    try {
      List<FileInfo> top = storage.list(table.basePath());
      if (top.stream().noneMatch(SinkLog::isLog)) {
        new WriteMarkers(storage).requireNoneIn(top);
      }
      return false;
    } catch (HeldException inProgress) {
      return true;
    }
  }

  /** A folder has no id, so it counts as the same table for as long as it has files or a writer. */
  @Override
  public boolean stillExists(Position position) {
    Optional<Listing> listing = listingOf(position.token());
    Optional<Location> sample = listing.flatMap(Listing::anyFile);
    if (sample.isEmpty() && position.identity().equals(BY_NAME)) {
      return storage.exists(table.basePath());
    }
    if (sample
        .filter(file -> file.relativeTo(table.basePath()).isEmpty() || storage.exists(file))
        .isPresent()) {
      return true;
    }
    List<FileInfo> top = storage.list(table.basePath());
    return top.stream().anyMatch(WriteMarkers::isMarker)
        || detection.firstDataFile(top).isPresent();
  }
}
