package org.apache.xtable.engine.memory;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;

/**
 * Takes entries in any order, and gives them back by their keys' bytes in UTF-8. Those with equal
 * keys keep their order. It spills as {@linkplain org.apache.xtable.engine.memory all do}, in
 * sorted runs, which are merged as they are read.
 */
public final class SpillSorter<V> implements Iterable<Map.Entry<String, V>>, AutoCloseable {
  /** An array's header and a reference to it. */
  private static final int BYTES_PER_RECORD = 32;

  private static final int FIRST_ROOM = 64 << 10;

  /** A longer run saves little in the merge, and takes the room of other buffers. */
  private static final int LONGEST_RUN = 32 << 20;

  private static final int BYTES_FOR_MERGING = 4 << 20;
  private static final int SMALLEST_READ = 512;
  private static final int LARGEST_READ = 32 << 10;

  private final MemoryAccount memory;
  private final Codec<V> codec;
  private final RecordLog runs;
  private final List<Long> runEnds = new ArrayList<>();
  private List<byte[]> newest = new ArrayList<>();
  private long newestBytes;
  private long room = FIRST_ROOM;
  private long size;
  private boolean isSorted;

  public SpillSorter(MemoryAccount memory, Codec<V> codec) {
    this.memory = memory;
    this.codec = codec;
    this.runs = new RecordLog(memory);
  }

  /** Must not be called once the entries have been read. */
  public synchronized void add(String key, V value) {
    if (isSorted) {
      throw new IllegalStateException("An entry was added after the others were sorted");
    }
    byte[] record = codec.encode(key, value);
    newest.add(record);
    newestBytes += record.length + BYTES_PER_RECORD;
    size++;
    if (newestBytes > room) {
      room = Math.max(FIRST_ROOM, memory.lend(this, Math.min(2 * newestBytes, LONGEST_RUN)));
      if (newestBytes > room) {
        endRun();
      }
    }
  }

  private void endRun() {
    newest.sort(RecordReader::compareKeys);
    newest.forEach(runs::append);
    runEnds.add(runs.end());
    newest = new ArrayList<>();
    newestBytes = 0;
  }

  public synchronized long size() {
    return size;
  }

  public boolean isEmpty() {
    return size() == 0;
  }

  /** May be called more than once. */
  @Override
  public synchronized Iterator<Map.Entry<String, V>> iterator() {
    runs.requireOpen();
    if (!isSorted) {
      isSorted = true;
      endRun();
      memory.release(this);
    }
    return new Merge();
  }

  public boolean isClosed() {
    return runs.isClosed();
  }

  @Override
  public synchronized void close() {
    newest = new ArrayList<>();
    memory.release(this);
    runs.close();
  }

  /** What is left of a run. */
  private static final class Run {
    private final RecordLog.Reader reader;
    private final long end;
    private byte[] first = new byte[0];

    private Run(RecordLog.Reader reader, long end) {
      this.reader = reader;
      this.end = end;
    }
  }

  private final class Merge implements Iterator<Map.Entry<String, V>> {
    private final Queue<Run> queue =
        new PriorityQueue<>(
            Comparator.<Run, byte[]>comparing(run -> run.first, RecordReader::compareKeys)
                .thenComparingLong(run -> run.end));

    private Merge() {
      int share = BYTES_FOR_MERGING / runEnds.size();
      int bytesPerRead = Math.max(SMALLEST_READ, Math.min(LARGEST_READ, share));
      long start = 0;
      for (long end : runEnds) {
        advance(new Run(runs.readerAt(start, bytesPerRead), end));
        start = end;
      }
    }

    private void advance(Run run) {
      if (run.reader.position() < run.end) {
        run.first = run.reader.next();
        queue.add(run);
      }
    }

    @Override
    public boolean hasNext() {
      return !queue.isEmpty();
    }

    @Override
    public Map.Entry<String, V> next() {
      Run run = queue.remove();
      RecordReader record = new RecordReader(run.first);
      advance(run);
      return Map.entry(record.text(), codec.read(record));
    }
  }
}
