package org.apache.xtable.engine.sync.side;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toList;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.xtable.engine.api.SyncMode;
import org.apache.xtable.engine.model.DataFile;
import org.apache.xtable.engine.model.FileMetrics;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.parallel.Parallel;
import org.apache.xtable.engine.parquet.copy.Recipe;
import org.apache.xtable.engine.parquet.copy.RowReader;
import org.apache.xtable.engine.side.SideName;
import org.apache.xtable.engine.spi.TableContext;
import org.apache.xtable.engine.storage.Storage;
import org.apache.xtable.engine.storage.io.FileInfo;

/** Finds side files, and has those written that are missing. */
final class SideStore {
  private static final byte[] PARQUET_END = "PAR1".getBytes(US_ASCII);

  /**
   * What each mirror's thread is working on, by table and file, since the other may want the same.
   */
  private static final Map<Map.Entry<TableContext, Location>, CompletableFuture<?>> TAKEN =
      new ConcurrentHashMap<>();

  private final TableContext table;
  private final Storage storage;
  private final Ledger.Writer ledger;
  private final SideWork work;

  SideStore(TableContext table, Ledger.Writer ledger) {
    this.table = table;
    this.storage = table.storage();
    this.ledger = ledger;
    this.work = new SideWork(table);
  }

  /** Returns each file as a mirror lists it, without deletes. */
  List<DataFile> obtain(List<SideFile> files, Predicate<Location> isInMirror) {
    List<SideName> claimed =
        files.stream()
            .filter(file -> !isInMirror.test(file.location()))
            .map(SideFile::name)
            .collect(toList());
    ledger.claim(claimed);
    DeletionNotice.awaitAll(table, claimed);
    Map<Location, FileInfo> stored = new HashMap<>();
    for (List<SideFile> left = files; !left.isEmpty(); ) {
      left = obtainUntaken(left, stored);
    }
    return files.stream()
        .map(
            file ->
                describe(file.recipe(), requireNonNull(stored.get(file.location())))
                    .leavingOutColumns(file.mayLeaveOutColumns()))
        .collect(toList());
  }

  /** Returns the files that the other mirror had taken, once it has written them or failed to. */
  private List<SideFile> obtainUntaken(List<SideFile> files, Map<Location, FileInfo> stored) {
    CompletableFuture<Boolean> done = new CompletableFuture<>();
    List<SideFile> own = new ArrayList<>();
    List<SideFile> others = new ArrayList<>();
    Set<CompletableFuture<?>> awaited = new HashSet<>();
    try {
      for (SideFile file : files) {
        CompletableFuture<?> taker = TAKEN.putIfAbsent(Map.entry(table, file.location()), done);
        if (taker == null) {
          own.add(file);
        } else {
          others.add(file);
          awaited.add(taker);
        }
      }
      List<FileInfo> found = findOrWrite(own);
      for (int i = 0; i < own.size(); i++) {
        stored.put(own.get(i).location(), found.get(i));
      }
    } finally {
      TAKEN.values().removeIf(done::equals);
      done.complete(true);
    }
    awaited.forEach(Parallel::resultOf);
    return others;
  }

  private List<FileInfo> findOrWrite(List<SideFile> files) {
    List<Optional<FileInfo>> found = Parallel.map(files, file -> findWhole(file.location()));
    List<SideFile> missing =
        IntStream.range(0, files.size())
            .filter(i -> found.get(i).isEmpty())
            .mapToObj(files::get)
            .collect(toList());
    Parallel.forEach(missing, file -> table.sideFolder().register(file.location()));
    work.write(missing);
    return Parallel.mapRange(
        files.size(), i -> found.get(i).orElseGet(() -> storage.require(files.get(i).location())));
  }

  /**
   * A sync in FULL mode deletes a file that something has cut short, so that it is written again.
   */
  private Optional<FileInfo> findWhole(Location file) {
    Optional<FileInfo> found = storage.find(file);
    if (table.request().mode() == SyncMode.FULL && found.filter(this::isCut).isPresent()) {
      storage.delete(file);
      return Optional.empty();
    }
    return found;
  }

  private boolean isCut(FileInfo file) {
    byte[] end = new byte[PARQUET_END.length];
    if (file.size() <= end.length) {
      return true;
    }
    try (FSDataInputStream input = storage.openForRanges(file.location(), file.size())) {
      input.readFully(file.size() - end.length, end);
    } catch (IOException e) {
      throw new UncheckedIOException("Could not read " + file.location(), e);
    }
    return !Arrays.equals(end, PARQUET_END);
  }

  private DataFile describe(Recipe recipe, FileInfo file) {
    Supplier<FileMetrics> metrics =
        () -> table.footers().of(file.location(), file.size()).metrics(recipe.stored());
    RowReader rows = recipe.otherRows();
    return DataFile.describedByFooter(
            file.location(),
            file.size(),
            file.modificationTime(),
            () -> rows == null ? recipe.partition() : rows.partitionOf(recipe.partition(), metrics),
            null,
            metrics)
        .withOwnSchema(recipe.stored());
  }
}
