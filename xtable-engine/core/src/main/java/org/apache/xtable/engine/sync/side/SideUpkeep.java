package org.apache.xtable.engine.sync.side;

import static java.util.stream.Collectors.toSet;

import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.api.TableSpec;
import org.apache.xtable.engine.hold.HeldException;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.parallel.Parallel;
import org.apache.xtable.engine.side.SideFolder;
import org.apache.xtable.engine.side.SideName;
import org.apache.xtable.engine.spi.Cursor;
import org.apache.xtable.engine.spi.MirrorSnapshot;
import org.apache.xtable.engine.spi.TableContext;
import org.apache.xtable.engine.storage.Storage;
import org.apache.xtable.engine.storage.io.FileInfo;
import org.apache.xtable.engine.storage.io.StorageException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Deletes the side files that no mirror names, and that no {@link Ledger} keeps. */
public final class SideUpkeep {
  private static final Logger LOG = LoggerFactory.getLogger(SideUpkeep.class);
  private static final int INTERVAL = 10;

  /** The claims of a commit that was held or abandoned lapse this long after the last of them. */
  private static final Duration LONGEST_CLAIM = Duration.ofDays(1);

  private final TableContext table;
  private final Storage storage;
  private final SideFolder folder;
  private final Function<TableFormat, Optional<MirrorSnapshot>> mirrors;

  /**
   * The function reads the table's mirror in a format, whether or not it is among this job's
   * targets.
   */
  public SideUpkeep(TableContext table, Function<TableFormat, Optional<MirrorSnapshot>> mirrors) {
    this.table = table;
    this.storage = table.storage();
    this.folder = table.sideFolder();
    this.mirrors = mirrors;
  }

  /**
   * The generation of a mirror's next commit. It stays above that of any ledger, also if the mirror
   * was lost.
   */
  public static long nextGeneration(TableContext table, TableFormat format, MirrorSnapshot mirror) {
    long last = mirror.lastCursor().map(Cursor::generation).orElse(0L);
    if (last > 0 || !table.spec().sideFiles()) {
      return last > 0 ? last + 1 : 0;
    }
    return 1
        + Ledger.in(table.storage().list(table.sideFolder().ledgers())).stream()
            .filter(ledger -> ledger.isOf(format))
            .mapToLong(Ledger::generation)
            .max()
            .orElse(0);
  }

  public static boolean isDueAfter(Cursor commit) {
    return commit.generation() > 0
        && commit.generation() % Math.min(INTERVAL, retainedBy(commit)) == 0;
  }

  private static int retainedBy(Cursor cursor) {
    return Optional.ofNullable(cursor.settings().given().get(TableSpec.Kept.RETAINED_VERSIONS))
        .map(Integer::valueOf)
        .orElse(TableSpec.DEFAULT_RETAINED_VERSIONS);
  }

  /** Deletes what only a mirror that has just been removed needed. */
  public void afterRemoving(TableFormat format) {
    if (!storage.exists(folder.location())) {
      return;
    }
    List<FileInfo> listing = storage.list(folder.ledgers());
    Parallel.forEach(
        Ledger.in(listing),
        ledger -> {
          if (ledger.isOf(format)) {
            storage.delete(ledger.file().location());
          }
        });
    deleteUnneeded();
    if (Ledger.in(storage.list(folder.ledgers())).isEmpty()
        && storage.list(folder.files()).stream()
            .allMatch(entry -> folder.nameOfEntry(entry.location()).isEmpty())) {
      storage.deleteTree(folder.location());
    }
  }

  public void deleteUnneeded() {
    try {
      deleteUnneededOrThrow();
    } catch (RuntimeException problem) {
      // Another driver is deleting them too, or a mirror has a fault that its own sync reports.
      if (!StorageException.isDamage(problem) && !(problem instanceof HeldException)) {
        throw problem;
      }
      LOG.debug("Cannot tell which side files {} needs", table.spec().name(), problem);
    } finally {
      table.memory().release(this);
    }
  }

  /**
   * The order of the reads matters. A listed file was claimed before the first listing of ledgers.
   * A file that a mirror drops before it is read was retired before the second.
   */
  private void deleteUnneededOrThrow() {
    List<FileInfo> entries = storage.list(folder.files());
    table.memory().keepFiles(this, 2L * entries.size());
    Set<FileInfo> listing = new HashSet<>(storage.list(folder.ledgers()));
    if (entries.isEmpty() && listing.isEmpty()) {
      return;
    }
    Set<String> kept = new HashSet<>();
    Map<TableFormat, Cursor> cursors = new EnumMap<>(TableFormat.class);
    for (TableFormat format : TableFormat.values()) {
      MirrorSnapshot mirror =
          mirrors
              .apply(format)
              .filter(found -> found.lastCursor().isPresent() || found.damage().isPresent())
              .orElse(null);
      if (mirror == null) {
        continue;
      }
      if (mirror.cursor().isEmpty()
          || mirror.damage().isPresent()
          || mirror.foreignCommits().isPresent()) {
        LOG.debug(
            "The {} mirror of {} cannot tell which side files it needs",
            format,
            table.spec().name());
        return;
      }
      cursors.put(format, mirror.cursor().orElseThrow());
      if (mirror.sideTotals().isPresent()) {
        mirror.forEachFile(
            (file, deletes) -> folder.nameOf(file).ifPresent(name -> kept.add(name.toString())));
      }
    }
    listing.addAll(storage.list(folder.ledgers()));
    List<Ledger> ledgers = Ledger.in(List.copyOf(listing));
    Set<Ledger> expired = expiredAmong(ledgers, cursors);
    ledgers.removeAll(expired);
    Parallel.map(ledgers, ledger -> ledger.readNames(storage)).forEach(kept::addAll);
    Map<Location, SideName> unneeded = new HashMap<>();
    for (FileInfo entry : entries) {
      folder
          .nameOfEntry(entry.location())
          .filter(name -> !kept.contains(name.toString()))
          .ifPresent(name -> unneeded.put(entry.location(), name));
    }
    deleteUnlessClaimedSince(listing, unneeded);
    Parallel.forEach(List.copyOf(expired), ledger -> storage.delete(ledger.file().location()));
    storage.deleteLeftovers(entries);
    storage.deleteLeftovers(List.copyOf(listing));
  }

  private void deleteUnlessClaimedSince(Set<FileInfo> listing, Map<Location, SideName> entries) {
    if (entries.isEmpty()) {
      return;
    }
    DeletionNotice notice = new DeletionNotice(table, entries.values());
    try (notice) {
      List<FileInfo> newer = new ArrayList<>(storage.list(folder.ledgers()));
      newer.removeAll(listing);
      Set<String> claimed = new HashSet<>();
      Parallel.map(Ledger.in(newer), ledger -> ledger.readNames(storage)).forEach(claimed::addAll);
      Parallel.forEach(
          List.copyOf(entries.entrySet()),
          entry -> {
            if (!claimed.contains(entry.getValue().toString())) {
              folder.delete(entry.getKey());
            }
          });
    }
  }

  /** The newest ledger stands in for a clock, since the store's may differ from ours. */
  private static Set<Ledger> expiredAmong(List<Ledger> ledgers, Map<TableFormat, Cursor> cursors) {
    Map<String, Long> lastWrites = new HashMap<>();
    ledgers.forEach(
        ledger -> lastWrites.merge(ledger.attempt(), ledger.file().modificationTime(), Math::max));
    long lapsed =
        lastWrites.values().stream().max(Long::compare).orElse(0L) - LONGEST_CLAIM.toMillis();
    return ledgers.stream()
        .filter(
            ledger -> {
              Optional<Cursor> cursor =
                  cursors.entrySet().stream()
                      .filter(mirror -> ledger.isOf(mirror.getKey()))
                      .map(Map.Entry::getValue)
                      .findAny();
              boolean isUndecided =
                  cursor.filter(at -> at.generation() >= ledger.generation()).isEmpty();
              return isUndecided
                  ? lastWrites.getOrDefault(ledger.attempt(), 0L) < lapsed
                  : ledger.hasExpiredAt(
                      cursor.orElseThrow().generation(), retainedBy(cursor.orElseThrow()));
            })
        .collect(toSet());
  }
}
