package org.apache.xtable.engine.parquet;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAccumulator;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.xtable.engine.api.FooterBytes;
import org.apache.xtable.engine.api.FooterWorkers;
import org.apache.xtable.engine.api.SyncRequest;
import org.apache.xtable.engine.hold.CannotSyncException;
import org.apache.xtable.engine.memory.MemoryAccount;
import org.apache.xtable.engine.model.DataFile;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.parallel.Parallel;
import org.apache.xtable.engine.storage.Storage;
import org.apache.xtable.engine.storage.io.MalformedException;
import org.jspecify.annotations.Nullable;

/** Reads Parquet footers, many at a time where it can, and remembers the last few. */
public final class Footers {
  private static final int OWN_BATCH = 128;
  private static final int WORKER_BATCH = 4096;

  /** Workers send whole footers, and Hudi's Bloom filter makes one hundreds of kilobytes long. */
  private static final int WORKER_BATCH_BYTES = 32 << 20;

  private static final int REMEMBERED = 2 * OWN_BATCH;

  /** Until a footer has shown their size, only as many are taken as are read at once anyway. */
  private static final int FIRST_BATCH = 16;

  /** What a footer takes of the heap for each of its bytes, once parsed and while being parsed. */
  private static final long PARSED_BYTES = 5;

  private static final long PARSING_BYTES = 16;

  private final Storage storage;
  private final Map<Location, Parsed> recent = new LinkedHashMap<>();

  private final Map<String, byte[]> fromWorkers = new HashMap<>();
  private final LongAccumulator largestFooter = new LongAccumulator(Math::max, 0);
  private FooterParser parser = new FooterParser();
  private SyncRequest request = SyncRequest.INCREMENTAL;
  private @Nullable StoredColumn lastColumns;
  private long readSoFar;
  private long recentBytes;
  private volatile boolean parsesWholeFooters;

  private interface Parsing<T> {
    T parse(byte[] footer) throws IOException;
  }

  public Footers(Storage storage) {
    this.storage = storage;
  }

  public MemoryAccount memory() {
    return storage.memory();
  }

  Storage storage() {
    return storage;
  }

  /** Forgets everything, which gives the memory back, and takes up a sync's workers. */
  public synchronized void reset(SyncRequest next) {
    request = next;
    readSoFar = 0;
    largestFooter.reset();
    recent.clear();
    recentBytes = 0;
    parsesWholeFooters = false;
    lastColumns = null;
    fromWorkers.clear();
    parser = new FooterParser();
  }

  public Footer of(DataFile file) {
    return of(file.location(), file.size());
  }

  public synchronized Footer of(Location file, long size) {
    Parsed parsed = recent.get(file);
    if (parsed == null) {
      parsed = parse(file, bytesOf(file, size, fromWorkers.get(file.toString())));
      remember(file, parsed);
    }
    return parsed.footer;
  }

  /** Takes no lock for a file that has its columns already, as each that a mirror is given has. */
  public StoredColumn columnsOf(DataFile file) {
    return file.layout().map(StoredColumn.class::cast).orElseGet(() -> readColumns(file));
  }

  private synchronized StoredColumn readColumns(DataFile file) {
    byte[] fetched = fromWorkers.get(file.location().toString());
    return attach(
        file,
        fetched == null || file.hasMetricsInFooter()
            ? of(file).columns()
            : parseColumns(file.location(), fetched));
  }

  /** Files with equal columns share one object, since thousands of them may wait in a queue. */
  private StoredColumn attach(DataFile file, StoredColumn columns) {
    StoredColumn shared = columns.equals(lastColumns) ? requireNonNull(lastColumns) : columns;
    lastColumns = shared;
    file.remember(shared);
    return shared;
  }

  /** How many files {@link #readAhead} takes. */
  public synchronized int batchSize() {
    long largest = largestFooter.get();
    if (workers().isPresent()) {
      return largest == 0
          ? FIRST_BATCH
          : atLeastOne(
              Math.min(
                  WORKER_BATCH, memory().lend(FooterWorkers.class, WORKER_BATCH_BYTES) / largest));
    }
    long files = largest == 0 ? FIRST_BATCH : OWN_BATCH;
    if (largest > 0 && parsesWholeFooters) {
      // Half of the room, as it shrinks while the batch is used.
      long each = 2 * PARSED_BYTES * largest;
      files = memory().lend(this, Math.max(recentBytes, OWN_BATCH * each)) / each;
    }
    long left =
        request.footerWorkers().isEmpty() ? OWN_BATCH : request.ownFooterLimit() - readSoFar;
    return atLeastOne(Math.min(Math.min(files, OWN_BATCH), left));
  }

  private static int atLeastOne(long files) {
    return (int) Math.max(1, files);
  }

  /** Reads the footers of files that are about to be asked for, in order. */
  public synchronized void readAhead(List<DataFile> files) {
    Optional<FooterWorkers> workers = workers();
    readSoFar += files.size();
    // Each batch sizes the next, so that one large footer does not slow all the rest.
    largestFooter.reset();
    if (workers.isPresent()) {
      Map<String, Long> sizes = new LinkedHashMap<>();
      files.forEach(file -> sizes.put(file.location().toString(), file.size()));
      fromWorkers.clear();
      fromWorkers.putAll(readBy(workers.get(), sizes));
      fromWorkers.values().forEach(footer -> largestFooter.accumulate(footer.length));
      return;
    }
    AtomicLong parsedBytes = new AtomicLong();
    Parallel.map(files, file -> fetch(file, parsedBytes)).forEach(Runnable::run);
  }

  /** Their job fails when it is cancelled or the cluster is lost, which is no fault of a file. */
  private static Map<String, byte[]> readBy(FooterWorkers workers, Map<String, Long> sizes) {
    try {
      return workers.read(sizes);
    } catch (RuntimeException failure) {
      throw new CannotSyncException("Spark's executors did not return the footers", failure);
    }
  }

  /** Runs on any thread, and returns the step that remembers what it read. */
  private Runnable fetch(DataFile file, AtomicLong parsedBytes) {
    Location location = file.location();
    if (!file.hasMetricsInFooter()) {
      StoredColumn columns = parseColumns(location, bytesOf(location, file.size(), null));
      return () -> attach(file, columns);
    }
    if (!memory().mayBuffer(this, parsedBytes.get())) {
      // These are larger than those that sized the batch. The rest are read when asked for.
      return () -> {};
    }
    Parsed parsed = parse(location, bytesOf(location, file.size(), null));
    parsedBytes.addAndGet(parsed.heapBytes);
    return () -> remember(location, parsed);
  }

  private Optional<FooterWorkers> workers() {
    return request.footerWorkers().filter(workers -> readSoFar >= request.ownFooterLimit());
  }

  private void remember(Location file, Parsed parsed) {
    Parsed before = recent.put(file, parsed);
    recentBytes += parsed.heapBytes - (before == null ? 0 : before.heapBytes);
    Iterator<Parsed> oldest = recent.values().iterator();
    while (recent.size() > REMEMBERED
        || (!memory().mayBuffer(this, recentBytes) && recent.size() > 1)) {
      recentBytes -= oldest.next().heapBytes;
      oldest.remove();
    }
  }

  private Parsed parse(Location file, byte[] bytes) {
    parsesWholeFooters = true;
    Footer footer =
        memory().whileUsing(PARSING_BYTES * bytes.length, () -> parse(file, bytes, parser::parse));
    return new Parsed(footer, PARSED_BYTES * bytes.length);
  }

  private StoredColumn parseColumns(Location file, byte[] bytes) {
    return parse(file, bytes, parser::parseColumns);
  }

  private static <T> T parse(Location file, byte[] bytes, Parsing<T> parsing) {
    try {
      return parsing.parse(bytes);
    } catch (IOException e) {
      throw MalformedException.reading(file, e);
    } catch (MalformedException e) {
      throw e.in(file);
    }
  }

  private byte[] bytesOf(Location file, long size, byte @Nullable [] fetched) {
    if (fetched != null) {
      return fetched;
    }
    try (FSDataInputStream input = storage.openForRanges(file, size)) {
      byte[] footer = FooterBytes.read(input::readFully, size);
      largestFooter.accumulate(footer.length);
      return footer;
    } catch (IOException e) {
      throw MalformedException.reading(file, e);
    }
  }

  private static final class Parsed {
    private final Footer footer;
    private final long heapBytes;

    Parsed(Footer footer, long heapBytes) {
      this.footer = footer;
      this.heapBytes = heapBytes;
    }
  }
}
