package org.apache.xtable.engine.format.parquet;

import static java.util.stream.Collectors.toList;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.xtable.engine.api.CatalogConnection.ParquetTable;
import org.apache.xtable.engine.hold.Holds;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.parallel.Parallel;
import org.apache.xtable.engine.spi.TableContext;
import org.apache.xtable.engine.storage.Storage;
import org.apache.xtable.engine.storage.io.FileInfo;

/** Finds a table's files as Spark does, at a moment when no write is half done. */
final class Lister {
  private static final int MOST_LISTINGS = 4;
  private static final int FOLDERS_AT_ONCE = 64;

  private final Storage storage;
  private final Location base;
  private final SinkLog sinkLog;
  private final Optional<ParquetTable.Lookup> catalog;
  private final Optional<Declaration> declaration;
  private final Listing.Room room;

  /** The listing before the one that is being made, whose files that one shares. */
  private Map<String, ListedFolder> previous = Map.of();

  Lister(
      TableContext table,
      SinkLog sinkLog,
      Listing.Room room,
      Optional<ParquetTable.Lookup> catalog,
      Optional<Declaration> declaration) {
    this.storage = table.storage();
    this.base = table.basePath();
    this.sinkLog = sinkLog;
    this.room = room;
    this.catalog = catalog;
    this.declaration = declaration;
  }

  /**
   * A job may start and commit while the folders are listed, and leave no marker to be seen. So
   * they are listed until two listings agree.
   *
   * @param isWhole tells the tokens of listings that have passed this test before
   */
  Listing list(Scope scope, Predicate<String> isWhole) {
    Listing listing = listOnce(scope);
    for (int count = 2;
        listing.origin() != Listing.Origin.SINK_LOG && !isWhole.test(listing.token());
        count++) {
      previous = listing.folders();
      Listing next = listOnce(scope);
      // Under a writer that adds files all the time, no two listings would ever agree.
      if (next.token().equals(listing.token())
          || (count == MOST_LISTINGS && listing.hasWholeWritesOf(next, storage.memory()))) {
        break;
      }
      if (count == MOST_LISTINGS) {
        throw ParquetHolds.WRITE_IN_PROGRESS.held(
            "the files in " + base + " changed each time they were listed");
      }
      listing = next;
    }
    return listing;
  }

  private Listing listOnce(Scope wanted) {
    WriteMarkers markers = new WriteMarkers(storage);
    List<FileInfo> top = storage.list(base);
    Listing.Origin origin = originOf(top);
    String partitioning = declaration.map(Declaration::partitioning).orElse("");
    Scope scope = wanted.forListingOf(origin, partitioning);
    NavigableMap<String, ListedFolder> folders = new TreeMap<>();
    if (origin == Listing.Origin.SINK_LOG) {
      sinkLog.folders().forEach(folder -> add(folder, scope, folders));
    } else {
      markers.requireNoneIn(top);
      if (origin == Listing.Origin.CATALOG) {
        addRegistered(scope, markers, folders);
      } else {
        addDiscovered(top, scope, markers, folders);
      }
    }
    Listing listing =
        new Listing(
            storage,
            origin,
            declaration.map(Declaration::digest).orElse(""),
            partitioning,
            folders);
    markers.requireNoneBehind(listing);
    return listing;
  }

  private Listing.Origin originOf(List<FileInfo> top) {
    if (top.stream().anyMatch(SinkLog::isLog)) {
      return Listing.Origin.SINK_LOG;
    }
    return declaration.filter(Declaration::registersPartitions).isPresent()
        ? Listing.Origin.CATALOG
        : Listing.Origin.FOLDERS;
  }

  private void addDiscovered(
      List<FileInfo> top, Scope scope, WriteMarkers markers, Map<String, ListedFolder> folders) {
    Deque<FileInfo> waiting = new ArrayDeque<>();
    BiConsumer<FileInfo, List<FileInfo>> take =
        (folder, entries) -> {
          add(
              new ListedFolder(
                  nameOf(folder),
                  folder.location(),
                  List.of(),
                  folder.modificationTime(),
                  ListedFolder.filesAmong(entries)),
              scope,
              folders);
          for (FileInfo entry : entries) {
            if (entry.isFolder() && SparkNames.isData(entry.location().name())) {
              long time = markers.timeOf(entry);
              Map<String, ListedFolder> unchanged = scope.unchanged(nameOf(entry), time);
              folders.putAll(unchanged);
              if (unchanged.isEmpty()) {
                waiting.add(FileInfo.of(entry.location(), 0, time, true, null));
              }
            }
          }
        };
    take.accept(FileInfo.of(base, 0, ListedFolder.UNDATED, true, null), top);
    listAll(waiting, FileInfo::location, markers, take);
  }

  private String nameOf(FileInfo folder) {
    return folder.location().relativeTo(base).orElse("");
  }

  private void addRegistered(Scope scope, WriteMarkers markers, Map<String, ListedFolder> folders) {
    ParquetTable.Lookup lookup = catalog.orElseThrow();
    scope.unwritten().forEach(folder -> folders.put(folder.name(), folder));
    List<ParquetTable.Partition> partitions =
        scope
            .written()
            .map(
                names ->
                    names.isEmpty() ? List.<ParquetTable.Partition>of() : lookup.partitions(names))
            .orElseGet(lookup::partitions);
    listAll(
        new ArrayDeque<>(partitions),
        partition -> storage.locate(partition.location()),
        markers,
        (partition, entries) -> {
          if (partition.otherFormat().isPresent()) {
            throw Holds.NOT_PARQUET.held(partition.otherFormat().get());
          }
          add(
              new ListedFolder(
                  partition.name(),
                  storage.locate(partition.location()),
                  partition.values(),
                  ListedFolder.UNDATED,
                  ListedFolder.filesAmong(entries)),
              scope,
              folders);
        });
  }

  /** The taker may add to the queue. */
  private <T> void listAll(
      Deque<T> waiting,
      Function<T, Location> locationOf,
      WriteMarkers markers,
      BiConsumer<T, List<FileInfo>> taker) {
    while (!waiting.isEmpty()) {
      List<T> batch =
          Stream.generate(waiting::remove)
              .limit(Math.min(waiting.size(), FOLDERS_AT_ONCE))
              .collect(toList());
      List<List<FileInfo>> listings =
          Parallel.map(batch, each -> storage.list(locationOf.apply(each)));
      for (int i = 0; i < batch.size(); i++) {
        markers.requireNoneIn(listings.get(i));
        taker.accept(batch.get(i), listings.get(i));
      }
    }
  }

  private void add(ListedFolder folder, Scope scope, Map<String, ListedFolder> folders) {
    ListedFolder before = previous.get(folder.name());
    folders.put(
        folder.name(),
        room.take(folder.after(before == null ? scope.earlier(folder.name()) : before)));
  }
}
