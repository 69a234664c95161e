package org.apache.xtable.spark.monitor;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toList;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.xtable.engine.api.SyncResult;
import org.apache.xtable.engine.api.SyncStatus;
import org.apache.xtable.engine.api.TableFormat;

/**
 * What this driver's syncs did, for the UI tab and the metrics. Bounded, and safe for any thread.
 */
public final class SyncHistory {
  static final int KEPT_TABLES = 1000;
  static final int KEPT_SYNCS = 100;

  private final Supplier<Instant> clock;

  /** Keyed by the identity of the table's folder. The table synced longest ago comes first. */
  private final Map<String, Map<TableFormat, SyncRecord>> mirrors = new LinkedHashMap<>();

  private final Map<String, RunningSync> running = new LinkedHashMap<>();
  private final Deque<SyncRecord> recent = new ArrayDeque<>();
  private SyncMetrics metrics;

  public SyncHistory(Supplier<Instant> clock) {
    this.clock = clock;
    this.metrics = new SyncMetrics(this);
  }

  /** Forgets everything, as when a SparkContext ends. */
  public synchronized void reset() {
    mirrors.clear();
    recent.clear();
    metrics = new SyncMetrics(this);
  }

  public synchronized SyncMetrics metrics() {
    return metrics;
  }

  /** Notes that a table's sync has begun. The caller must call {@link #ended} before the next. */
  public synchronized void began(String identity, String table) {
    running.put(identity, new RunningSync(table, now()));
  }

  public synchronized void ended(
      String identity, Set<TableFormat> targets, List<SyncResult> results) {
    RunningSync sync = requireNonNull(running.remove(identity));
    Map<TableFormat, SyncRecord> before = mirrors.getOrDefault(identity, Collections.emptyMap());
    Map<TableFormat, SyncRecord> table = new HashMap<>(before);
    // The engine returns no result for a target that turns out to be the source's own format.
    table.keySet().removeAll(targets);
    for (SyncResult result : results) {
      SyncRecord last = before.get(result.target());
      Instant since = last == null ? sync.start : last.behindSince().orElse(sync.start);
      SyncRecord mirror =
          SyncRecord.of(sync.table, result, now(), SyncRecord.fellShort(result) ? since : null);
      table.put(result.target(), mirror);
      remember(mirror);
    }
    mirrors.remove(identity);
    mirrors.put(identity, table);
    if (mirrors.size() > KEPT_TABLES) {
      forgetOneTable();
    }
  }

  /** Drops a mirror that was removed. */
  public synchronized void forget(String identity, TableFormat target) {
    Optional.ofNullable(mirrors.get(identity)).ifPresent(table -> table.remove(target));
  }

  private void remember(SyncRecord mirror) {
    metrics.count(mirror.result());
    if (mirror.result().status() == SyncStatus.SYNCED || mirror.needsAttention()) {
      recent.addFirst(mirror);
      if (recent.size() > KEPT_SYNCS) {
        recent.removeLast();
      }
    }
  }

  /** Forgets a healthy table first, so that a job with many tables never silences an alert. */
  private void forgetOneTable() {
    mirrors.remove(
        mirrors.entrySet().stream()
            .filter(
                table -> table.getValue().values().stream().noneMatch(SyncRecord::needsAttention))
            .map(Map.Entry::getKey)
            .findFirst()
            .orElseGet(() -> mirrors.keySet().iterator().next()));
  }

  Instant now() {
    return clock.get();
  }

  synchronized List<SyncRecord> mirrors() {
    List<SyncRecord> all = new ArrayList<>();
    mirrors.forEach(
        (identity, table) -> {
          RunningSync sync = running.get(identity);
          for (SyncRecord mirror : table.values()) {
            all.add(sync == null ? mirror : mirror.syncingSince(sync.start));
          }
        });
    return all;
  }

  /** The syncs that changed a mirror or should have, newest first. */
  synchronized List<SyncRecord> recent() {
    return new ArrayList<>(recent);
  }

  synchronized List<String> runningTables() {
    return running.values().stream().map(sync -> sync.table).collect(toList());
  }

  /** Includes a table's first sync, which may hang before any mirror has a record. */
  synchronized Duration longestLag() {
    List<Instant> starts = new ArrayList<>();
    running.values().forEach(sync -> starts.add(sync.start));
    mirrors().forEach(mirror -> mirror.behindSince().ifPresent(starts::add));
    return starts.isEmpty() ? Duration.ZERO : Duration.between(Collections.min(starts), now());
  }

  private static final class RunningSync {
    private final String table;
    private final Instant start;

    RunningSync(String table, Instant start) {
      this.table = table;
      this.start = start;
    }
  }
}
