package org.apache.xtable.spark.command;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.xtable.spark.settings.Declaration;
import org.apache.xtable.spark.settings.InvalidSettingException;
import org.apache.xtable.spark.sync.JobSession;
import org.apache.xtable.spark.sync.Mirrors;
import org.apache.xtable.spark.sync.Patterns;
import org.apache.xtable.spark.sync.Purpose;
import org.apache.xtable.spark.sync.Reach;
import org.apache.xtable.spark.sync.RequestedTable;
import org.apache.xtable.spark.sync.TableResolver;
import org.apache.xtable.spark.table.CatalogEntry;
import org.apache.xtable.spark.table.TableAddress;
import org.apache.xtable.spark.table.TableLocation;
import org.apache.xtable.spark.table.TableName;
import org.jspecify.annotations.Nullable;

/** Finds the tables that some names, paths and patterns stand for. */
final class Selection {
  private final JobSession job;
  private final Mirrors mirrors;
  private final Purpose purpose;

  /** Each table that is given by its path is compared with all the declared names. */
  private final Map<TableName, Optional<CatalogEntry>> declaredNames = new ConcurrentHashMap<>();

  /** One table, or an entry that leads to none. */
  static final class Item {
    private final Declaration entry;
    private final TableAddress address;
    private final Reach reach;
    private Optional<RequestedTable> table = Optional.empty();
    private @Nullable Throwable failure;

    private Item(Declaration entry, TableAddress address, Reach reach) {
      this.entry = entry;
      this.address = address;
      this.reach = reach;
    }

    private Item failed(Throwable cause) {
      failure = cause;
      return this;
    }

    Optional<Throwable> failure() {
      return Optional.ofNullable(failure);
    }

    /** For an item with no failure. */
    RequestedTable table() {
      return table.get();
    }

    private boolean counts() {
      return failure != null || table.filter(RequestedTable::hasTargets).isPresent();
    }

    @Override
    public String toString() {
      return address.toString();
    }
  }

  Selection(JobSession job, Mirrors mirrors, Purpose purpose) {
    this.job = job;
    this.mirrors = mirrors;
    this.purpose = purpose;
  }

  /** Each entry's values override the table's settings. The reach is that of the exact entries. */
  List<Item> of(List<Declaration> entries, Reach reach, ParallelPass pass)
      throws InterruptedException {
    List<Item> items = new ArrayList<>();
    for (Declaration entry : entries) {
      items.addAll(
          entry.address().isPattern()
              ? matches(entry)
              : Collections.singletonList(new Item(entry, entry.address(), reach)));
    }
    pass.run(items, this::lookUp, "looked up", item -> item.failure != null);
    Map<Declaration, List<Item>> byEntry = items.stream().collect(groupingBy(item -> item.entry));

    // An entry for one table wins over a pattern, and an earlier pattern over a later one.
    Set<TableLocation> taken = new HashSet<>();
    items.stream()
        .filter(item -> item.reach != Reach.MATCHED)
        .forEach(item -> item.table.ifPresent(table -> taken.add(table.location())));
    Set<List<?>> exact = new HashSet<>();
    List<Item> chosen = new ArrayList<>();
    for (Declaration entry : entries) {
      List<Item> found = byEntry.getOrDefault(entry, Collections.emptyList());
      if (entry.address().isPattern() && found.stream().noneMatch(Item::counts)) {
        chosen.add(new Item(entry, entry.address(), reach).failed(noMatch(entry, found)));
      }
      for (Item item : found) {
        boolean isNew =
            item.table
                .map(RequestedTable::location)
                .map(
                    at ->
                        item.reach == Reach.MATCHED
                            ? taken.add(at)
                            : exact.add(Arrays.asList(at, entry.values())))
                .orElse(true);
        if (isNew && item.counts()) {
          chosen.add(item);
        }
      }
    }
    return chosen;
  }

  private List<Item> matches(Declaration pattern) {
    try {
      return Patterns.matching(pattern.address(), job).stream()
          .map(address -> new Item(pattern, address, Reach.MATCHED))
          .collect(toList());
    } catch (RuntimeException | LinkageError e) {
      return Collections.singletonList(
          new Item(pattern, pattern.address(), Reach.MATCHED).failed(e));
    }
  }

  private Item lookUp(Item item) {
    try {
      if (item.failure == null) {
        TableResolver resolver =
            new TableResolver(
                job, mirrors, name -> declaredNames.computeIfAbsent(name, job::findTable));
        item.table =
            RequestedTable.find(
                resolver, mirrors, item.address, item.entry.values(), item.reach, purpose);
      }
      return item;
    } catch (RuntimeException | Error e) {
      return item.failed(e);
    }
  }

  private static InvalidSettingException noMatch(Declaration pattern, List<Item> found) {
    long sources = found.stream().filter(item -> item.table.isPresent()).count();
    return new InvalidSettingException(
        sources == 0
            ? pattern
                + " matches no Hudi, Iceberg, Delta or Paimon table. Check the pattern: a * stands for text within one part. It takes Parquet tables, and only those, with sourceFormat=PARQUET."
            : String.format(
                "Each of the tables that %s matches (%s) is turned off, or has no target but its own format. Name targets in the call, in spark.xtable.targets, or in the table property xtable.targets.",
                pattern, sources));
  }
}
