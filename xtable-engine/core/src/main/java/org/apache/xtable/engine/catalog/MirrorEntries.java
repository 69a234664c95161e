package org.apache.xtable.engine.catalog;

import static java.util.stream.Collectors.toList;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.apache.xtable.engine.api.CatalogSpec;
import org.apache.xtable.engine.api.Publication;
import org.apache.xtable.engine.api.PublicationResult;
import org.apache.xtable.engine.api.PublicationResult.Status;
import org.apache.xtable.engine.api.RemovalResult;
import org.apache.xtable.engine.api.SyncRequest;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.parallel.Parallel;
import org.apache.xtable.engine.spi.MirrorDescription;
import org.apache.xtable.engine.spi.TableContext;
import org.apache.xtable.engine.spi.Target;
import org.apache.xtable.engine.storage.io.StorageException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * All entries of one mirror, for one sync or removal: those that are wanted, and those on record.
 */
public final class MirrorEntries {
  private static final Logger LOG = LoggerFactory.getLogger(MirrorEntries.class);

  private final Publisher publisher;
  private final TableContext table;
  private final TableFormat format;
  private final Supplier<Target> target;
  private final List<Publication> wanted;
  private final EntryRecord record;
  private final String here;
  private boolean mayHaveWritten;
  private @Nullable Supplier<Optional<List<RecordedEntry>>> earlyRecord;

  public MirrorEntries(
      Publisher publisher, TableContext table, TableFormat format, Supplier<Target> target) {
    this.publisher = publisher;
    this.table = table;
    this.format = format;
    this.target = target;
    this.wanted =
        table.spec().publications().stream()
            .filter(entry -> entry.format() == format)
            .collect(toList());
    this.record = new EntryRecord(table, format);
    this.here = table.storage().portableName(table.mirrorRoot());
  }

  public boolean areWanted() {
    return !wanted.isEmpty();
  }

  /** Starts to read the record on another thread, for an {@link #update} that follows soon. */
  public void readAhead() {
    if (!table.storage().isLocal(table.mirrorRoot())) {
      earlyRecord = Parallel.start(this::readIfPossible);
    }
  }

  /**
   * Drops the entries that a rename left behind, and publishes the wanted ones.
   *
   * @param isAsRead whether the sync has written nothing, so that what it has read still serves
   */
  public List<PublicationResult> update(SyncRequest request, boolean isAsRead) {
    List<PublicationResult> results = new ArrayList<>();
    Optional<List<RecordedEntry>> before =
        (isAsRead && earlyRecord != null) ? earlyRecord.get() : readIfPossible();
    List<RecordedEntry> after = new ArrayList<>();
    // The old ones go first, as a wanted name may be among them.
    for (RecordedEntry entry : before.orElse(List.of())) {
      if (!settle(entry, request.catalogName(), results)) {
        after.add(entry);
      }
    }
    Supplier<Optional<MirrorDescription>> mirror = () -> target.get().describe();
    Supplier<Optional<MirrorDescription>> asRead =
        isAsRead ? () -> target.get().describeAsRead() : Optional::empty;
    for (Publication entry : wanted) {
      PublicationResult result = publisher.publish(table, entry, mirror, asRead, request.mode());
      results.add(result);
      if (result.status() != Status.FAILED) {
        add(entry, request.catalogName().stream().skip(1).collect(toList()), after);
      }
    }
    mayHaveWritten = results.stream().anyMatch(result -> result.status() != Status.UP_TO_DATE);
    if (before.isPresent() && !before.get().equals(after)) {
      mayHaveWritten = true;
      writeIfPossible(after);
    }
    return results;
  }

  /** Whether {@link #update} may have put files in the table's folder. */
  public boolean mayHaveWritten() {
    return mayHaveWritten;
  }

  /** Deletes the record, and leaves the entries. */
  public void forget() {
    writeIfPossible(List.of());
  }

  /** Drops an entry if it was left behind. Returns whether it can be struck from the record. */
  private boolean settle(
      RecordedEntry entry, List<String> source, List<PublicationResult> results) {
    Publication name;
    try {
      if (belongsToTheOriginal(entry)) {
        return true;
      }
      if (entry.location().equals(here) && !wasRenamed(entry, source)) {
        return false;
      }
      name = entry.in(catalogOf(entry), format);
    } catch (RuntimeException unknown) {
      // A job that lacks the catalog or the old folder must not fail for it. Another may have both.
      LOG.debug(
          "Table {}: cannot tell what became of the entry {}: {}",
          table.spec().name(),
          entry,
          unknown.getMessage());
      return false;
    }
    try {
      if (publisher.drop(name, rootOf(entry), table.storage())) {
        results.add(new PublicationResult(entry.toString(), Status.DROPPED, null));
      }
      return true;
    } catch (IllegalStateException problem) {
      results.add(
          new PublicationResult(
              entry.toString(),
              Status.FAILED,
              String.format(
                  "Table %s: the entry %s is left from before the table was renamed or moved, and was not dropped. %s The next sync tries again.",
                  table.spec().name(), entry, problem.getMessage())));
      return false;
    }
  }

  /**
   * Whether the record came with a copy of a folder, and the entry serves the one that was copied.
   */
  private boolean belongsToTheOriginal(RecordedEntry entry) {
    return !entry.location().equals(here)
        && !table.storage().list(rootOf(entry).child(target.get().folder().name())).isEmpty();
  }

  /**
   * Whether the entry is named after a name that the source has lost. A template that now gives
   * another name is not enough, since one folder may have two names.
   */
  private boolean wasRenamed(RecordedEntry entry, List<String> source) {
    if (source.isEmpty()
        || entry.source().isEmpty()
        || wanted.stream().anyMatch(entry::isNamedAs)
        || wanted.stream().noneMatch(other -> other.template().equals(entry.template()))) {
      return false;
    }
    // Jobs may call the source's catalog by different names, so this job's is used.
    List<String> earlier = new ArrayList<>(entry.source());
    earlier.add(0, source.get(0));
    return !earlier.equals(source) && !table.spec().catalogs().namesSource(earlier);
  }

  private void add(Publication entry, List<String> source, List<RecordedEntry> entries) {
    for (int i = 0; i < entries.size(); i++) {
      RecordedEntry old = entries.get(i);
      if (old.isNamedAs(entry) && old.location().equals(here)) {
        entries.set(i, RecordedEntry.of(entry, here, source.isEmpty() ? old.source() : source));
        return;
      }
    }
    entries.add(RecordedEntry.of(entry, here, source));
  }

  /**
   * Drops every entry, and then has the mirror deleted. If a catalog fails, the mirror stays, so
   * that no entry leads nowhere.
   *
   * @param isAnotherTable whether the mirror's place holds a table of its own, whose entries must
   *     stay
   */
  public RemovalResult dropAllBefore(
      Supplier<RemovalResult> removal, BooleanSupplier isAnotherTable) {
    Optional<List<RecordedEntry>> stored = record.read();
    List<RecordedEntry> entries = new ArrayList<>(stored.orElse(List.of()));
    wanted.forEach(entry -> add(entry, List.of(), entries));
    if ((stored.isEmpty() && entries.isEmpty()) || isAnotherTable.getAsBoolean()) {
      return removal.get();
    }
    List<String> dropped = new ArrayList<>();
    List<String> problems = new ArrayList<>();
    List<RecordedEntry> left = new ArrayList<>();
    for (RecordedEntry entry : entries) {
      Publication name;
      try {
        if (belongsToTheOriginal(entry)) {
          continue;
        }
        name = entry.in(catalogOf(entry), format);
      } catch (RuntimeException problem) {
        left.add(entry);
        problems.add(
            String.format(
                "Table %s: the entry %s was not dropped. %s Then run the removal again with the target %s, or a plain DROP TABLE on the entry.",
                table.spec().name(), entry, problem.getMessage(), format));
        continue;
      }
      try {
        if (publisher.drop(name, rootOf(entry), table.storage())) {
          dropped.add(entry.toString());
        }
      } catch (IllegalStateException problem) {
        return new RemovalResult(
            format,
            RemovalResult.Status.FAILED,
            String.format(
                "Table %s: the %s mirror was not removed, since its entry %s could not be dropped. %s",
                table.spec().name(), format, entry, problem.getMessage()),
            dropped);
      }
    }
    RemovalResult result = removal.get();
    if (stored.isPresent()) {
      writeIfPossible(left);
    }
    result.problem().ifPresent(problem -> problems.add(0, problem));
    return new RemovalResult(
        format, result.status(), problems.isEmpty() ? null : String.join(" ", problems), dropped);
  }

  private CatalogSpec catalogOf(RecordedEntry entry) {
    return wanted.stream()
        .map(Publication::catalog)
        .filter(catalog -> catalog.name().equalsIgnoreCase(entry.catalog()))
        .findFirst()
        .orElseGet(() -> table.spec().catalogs().named(entry.catalog(), format));
  }

  private Location rootOf(RecordedEntry entry) {
    return entry.location().equals(here)
        ? table.mirrorRoot()
        : table.storage().locate(entry.location());
  }

  /** Empty if storage fails, which must not keep the entries from following their mirror. */
  private Optional<List<RecordedEntry>> readIfPossible() {
    try {
      return Optional.of(record.read().orElse(List.of()));
    } catch (StorageException problem) {
      LOG.warn(
          "Table {}: cannot read the list of its entries. {}",
          table.spec().name(),
          problem.getMessage());
      return Optional.empty();
    }
  }

  private void writeIfPossible(List<RecordedEntry> entries) {
    try {
      record.write(entries);
    } catch (StorageException problem) {
      LOG.warn(
          "Table {}: cannot update the list of its entries. {}",
          table.spec().name(),
          problem.getMessage());
    }
  }
}
