package org.apache.xtable.engine.parquet;

import static java.util.stream.Collectors.toList;

import java.util.AbstractMap.SimpleImmutableEntry;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAccumulator;
import java.util.function.Supplier;
import org.apache.xtable.engine.api.Cluster;
import org.apache.xtable.engine.api.SyncRequest;
import org.apache.xtable.engine.api.support.RecentMap;
import org.apache.xtable.engine.memory.MemoryAccount;
import org.apache.xtable.engine.model.DataFile;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.parallel.Parallel;
import org.apache.xtable.engine.parquet.footer.FooterBytes;
import org.apache.xtable.engine.storage.Storage;
import org.apache.xtable.engine.storage.io.MalformedException;
import org.apache.xtable.engine.task.DriverRunner;
import org.apache.xtable.engine.task.ExecutorRunner;
import org.apache.xtable.engine.task.TaskRunner;

/** Reads Parquet footers, many at a time where it can, and remembers the last few. */
public final class Footers {
  private static final int DRIVER_BATCH = 128;
  private static final int EXECUTOR_BATCH = 4096;

  /** Executors send whole footers, and one with many columns is hundreds of kilobytes long. */
  private static final int EXECUTOR_BATCH_BYTES = 32 << 20;

  private static final int REMEMBERED = 2 * DRIVER_BATCH;

  /** The size of a batch while the size of the footers is still unknown. */
  private static final int FIRST_BATCH = 16;

  /** What a footer takes of the heap for each of its bytes, once parsed and while being parsed. */
  private static final long PARSED_BYTES = 5;

  private static final long PARSING_BYTES = 16;

  private final Storage storage;
  private final Map<Location, Footer> recent = new LinkedHashMap<>();

  private final RecentMap<Location, StoredColumn> recentColumns = new RecentMap<>(REMEMBERED);
  private final Map<Location, byte[]> fromExecutors = new HashMap<>();
  private final LongAccumulator largestFooter = new LongAccumulator(Math::max, 0);
  private final Map<Class<?>, ValueCheck> valueChecks = new ConcurrentHashMap<>();
  private final FooterParser parser = new FooterParser();
  private SyncRequest request = SyncRequest.INCREMENTAL;

  private long readSoFar;
  private long recentBytes;
  private volatile boolean parsesWholeFooters;

  public Footers(Storage storage) {
    this.storage = storage;
  }

  public MemoryAccount memory() {
    return storage.memory();
  }

  Storage storage() {
    return storage;
  }

  /** Starts a sync: forgets all footers, and takes the request's executors and limit. */
  public synchronized void reset(SyncRequest next) {
    request = next;
    readSoFar = 0;
    largestFooter.reset();
    recent.clear();
    recentBytes = 0;
    parsesWholeFooters = false;
    recentColumns.clear();
    fromExecutors.clear();
    valueChecks.clear();
    parser.forgetOlderLayouts();
  }

  /** Has later batches do what the check will need, in place of an earlier one for that format. */
  void readAheadFor(MirrorReader reader, ValueCheck check) {
    valueChecks.put(reader.getClass(), check);
  }

  public Footer of(DataFile file) {
    return of(file.location(), file.size());
  }

  public synchronized Footer of(Location file, long size) {
    Footer parsed = recent.get(file);
    if (parsed == null) {
      byte[] fetched = fromExecutors.get(file);
      parsed =
          parse(
              file,
              fetched != null ? fetched : FooterBytes.readWithoutBloomFilter(storage, file, size));
      remember(file, parsed);
    }
    return parsed;
  }

  /** Takes no lock if the footer was read ahead, as it is for every file that a mirror gets. */
  public StoredColumn columnsOf(DataFile file) {
    return file.layout().map(StoredColumn.class::cast).orElseGet(() -> readColumns(file));
  }

  private synchronized StoredColumn readColumns(DataFile file) {
    Optional<StoredColumn> known = recentColumns.get(file.location());
    byte[] fetched = fromExecutors.get(file.location());
    StoredColumn columns =
        known.orElseGet(
            () ->
                fetched != null && !file.hasMetricsInFooter()
                    ? parseColumns(file.location(), fetched)
                    : of(file).columns());
    if (fetched != null || recent.containsKey(file.location())) {
      noteValues(file, columns, () -> of(file));
    }
    return attach(file, columns);
  }

  private void noteValues(DataFile file, StoredColumn columns, Supplier<Footer> footer) {
    valueChecks.values().forEach(check -> check.noteFooter(file, columns, footer));
  }

  private StoredColumn attach(DataFile file, StoredColumn columns) {
    recentColumns.put(file.location(), columns);
    file.remember(columns);
    return columns;
  }

  /** Whether reading the footer ahead would gain nothing. A sync may list a file many times. */
  public synchronized boolean isAtHand(DataFile file) {
    return recent.containsKey(file.location())
        || fromExecutors.containsKey(file.location())
        || (!file.hasMetricsInFooter() && recentColumns.get(file.location()).isPresent());
  }

  /** How many files the next {@link #readAhead} should be given. */
  public synchronized int batchSize() {
    long largest = largestFooter.get();
    if (cluster().isPresent()) {
      if (largest == 0) {
        return FIRST_BATCH;
      }
      long room = memory().lend(Cluster.class, EXECUTOR_BATCH_BYTES);
      return (int) Math.max(1, Math.min(EXECUTOR_BATCH, room / largest));
    }
    long files = largest == 0 ? FIRST_BATCH : DRIVER_BATCH;
    if (largest > 0 && parsesWholeFooters) {
      // Plan for half of the room, since other buffers may take some while the batch is used.
      long each = 2 * PARSED_BYTES * largest;
      files = memory().lend(this, Math.max(recentBytes, DRIVER_BATCH * each)) / each;
    }
    long left = request.cluster().isEmpty() ? DRIVER_BATCH : request.ownFooterLimit() - readSoFar;
    return (int) Math.max(1, Math.min(Math.min(files, DRIVER_BATCH), left));
  }

  /** Reads the footers of files that are about to be asked for, in order. */
  public synchronized void readAhead(List<DataFile> files) {
    Optional<Cluster> cluster = cluster();
    readSoFar += files.size();
    // Only the last batch sizes the next, so that one large footer does not slow all the rest.
    largestFooter.reset();
    List<SimpleImmutableEntry<String, Long>> inputs =
        files.stream()
            .map(file -> new SimpleImmutableEntry<>(file.location().toString(), file.size()))
            .collect(toList());
    if (cluster.isPresent()) {
      // A batch this large is kept as bytes, which take a fraction of what parsed footers do.
      fromExecutors.clear();
      Iterator<byte[]> footers =
          new ExecutorRunner(cluster.get(), storage).run(FooterBytes.TASK, inputs).iterator();
      files.forEach(file -> fromExecutors.put(file.location(), footers.next()));
      fromExecutors.values().forEach(footer -> largestFooter.accumulate(footer.length));
      scanValues(files, new ExecutorRunner(cluster.get(), storage));
      return;
    }
    List<Supplier<byte[]>> footers = new DriverRunner(storage).submit(FooterBytes.TASK, inputs);
    AtomicLong parsedBytes = new AtomicLong();
    Parallel.mapRange(
            files.size(),
            storage.readsAtOnce(),
            i -> fetch(files.get(i), footers.get(i), parsedBytes))
        .forEach(Runnable::run);
    scanValues(files, new DriverRunner(storage));
  }

  /** Reads the columns that the checks of a batch will need, each once for all mirrors. */
  private void scanValues(List<DataFile> batch, TaskRunner runner) {
    List<DataFile> files = new ArrayList<>();
    List<ValueScan> scans = new ArrayList<>();
    for (DataFile file : batch) {
      Set<ValueProbe> probes = new HashSet<>();
      if (isAtHand(file)) {
        valueChecks
            .values()
            .forEach(check -> probes.addAll(check.toScan(file, () -> peekAtColumns(file))));
      }
      if (!probes.isEmpty()) {
        files.add(file);
        scans.add(new ValueScan(file, probes));
      }
    }
    List<Supplier<HashSet<ValueProbe>>> results = runner.submit(ValueScan.TASK, scans);
    long footerBytes = PARSING_BYTES * largestFooter.get();
    List<HashSet<ValueProbe>> found =
        Parallel.map(results, result -> memory().whileUsing(footerBytes, result));
    for (int i = 0; i < scans.size(); i++) {
      scans.get(i).record(found.get(i), files.get(i));
    }
  }

  /** Does not parse the whole of an executor's footer, which would be forgotten before its use. */
  private StoredColumn peekAtColumns(DataFile file) {
    byte[] fetched = fromExecutors.get(file.location());
    return fetched != null && file.hasMetricsInFooter()
        ? parseColumns(file.location(), fetched)
        : columnsOf(file);
  }

  /** Runs on any thread, and returns the step that remembers what it read. */
  private Runnable fetch(DataFile file, Supplier<byte[]> footer, AtomicLong parsedBytes) {
    Location location = file.location();
    if (!file.hasMetricsInFooter()) {
      byte[] bytes = footer.get();
      StoredColumn columns = parseColumns(location, bytes);
      noteValues(file, columns, () -> parse(location, bytes));
      return () -> attach(file, columns);
    }
    if (!memory().mayBuffer(this, parsedBytes.get())) {
      // These footers are larger than the last batch's, so the rest are read only when asked for.
      return () -> {};
    }
    Footer parsed = parse(location, footer.get());
    parsedBytes.addAndGet(PARSED_BYTES * parsed.storedBytes());
    return () -> remember(location, parsed);
  }

  /** The executors, once the driver has read as many footers as it should. */
  private Optional<Cluster> cluster() {
    return request.cluster().filter(cluster -> readSoFar >= request.ownFooterLimit());
  }

  private void remember(Location file, Footer parsed) {
    Footer before = recent.put(file, parsed);
    recentBytes +=
        PARSED_BYTES * (parsed.storedBytes() - (before == null ? 0 : before.storedBytes()));
    Iterator<Footer> oldest = recent.values().iterator();
    while (recent.size() > REMEMBERED
        || (!memory().mayBuffer(this, recentBytes) && recent.size() > 1)) {
      recentBytes -= PARSED_BYTES * oldest.next().storedBytes();
      oldest.remove();
    }
  }

  private Footer parse(Location file, byte[] bytes) {
    parsesWholeFooters = true;
    largestFooter.accumulate(bytes.length);
    return memory()
        .whileUsing(
            PARSING_BYTES * bytes.length,
            () -> MalformedException.within(file, () -> parser.parse(bytes)));
  }

  private StoredColumn parseColumns(Location file, byte[] bytes) {
    largestFooter.accumulate(bytes.length);
    return MalformedException.within(file, () -> parser.parseColumns(bytes));
  }
}
