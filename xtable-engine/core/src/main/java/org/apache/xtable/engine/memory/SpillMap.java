package org.apache.xtable.engine.memory;

import java.util.Iterator;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * A map by text, such as a path, that spills as {@linkplain org.apache.xtable.engine.memory all
 * do}. Keys are compared whole, never by a digest. An entry that is replaced or removed keeps its
 * space until the map is closed. Lookups are fastest in about the order of the puts.
 */
public final class SpillMap<V> implements AutoCloseable {
  private static final int FEW_ENTRIES = 1000;

  private final MemoryAccount memory;
  private final Codec<V> codec;
  private final RecordLog log;
  private final HashIndex index;
  private long stored;

  /** The value of the entry that {@link #find} found last. */
  private @Nullable RecordReader found;

  public SpillMap(MemoryAccount memory, Codec<V> codec) {
    this.memory = memory;
    this.codec = codec;
    this.log = new RecordLog(memory);
    this.index = new HashIndex(memory);
  }

  /** Returns the value that the key had. The entry becomes the last in order. */
  public synchronized @Nullable V put(String key, V value) {
    int slot = find(key);
    V earlier = foundValue();
    store(slot, key, value);
    return earlier;
  }

  /** Returns the value that the key has, or null if it got this one. */
  public synchronized @Nullable V putIfAbsent(String key, V value) {
    int slot = find(key);
    V earlier = foundValue();
    if (earlier == null) {
      store(slot, key, value);
    }
    return earlier;
  }

  public synchronized @Nullable V get(String key) {
    find(key);
    return foundValue();
  }

  public synchronized boolean containsKey(String key) {
    return !index.isFree(find(key));
  }

  /** Returns the value that the key had. */
  public synchronized @Nullable V remove(String key) {
    int slot = find(key);
    if (found != null) {
      index.free(slot);
    }
    return foundValue();
  }

  public synchronized int size() {
    return index.size();
  }

  public boolean isEmpty() {
    return size() == 0;
  }

  /**
   * Passes the entries in the order of their last puts. The action may change the map, and is not
   * given an entry that was put or removed meanwhile.
   */
  public void forEach(BiConsumer<String, V> action) {
    long end = log.end();
    for (RecordLog.Reader reader = log.readerAt(0); reader.position() < end && !isEmpty(); ) {
      long position = reader.position();
      RecordReader record = new RecordReader(reader.next());
      String key = record.text();
      if (isCurrent(key, position)) {
        action.accept(key, codec.read(record));
      }
    }
  }

  /** Like {@link #forEach}, for a caller that has to pull the entries. */
  public Iterator<Map.Entry<String, V>> iterator() {
    long end = log.end();
    RecordLog.Reader reader = log.readerAt(0);
    return new Iterator<>() {
      private Map.@Nullable Entry<String, V> next;

      @Override
      public boolean hasNext() {
        while (next == null && reader.position() < end) {
          long position = reader.position();
          RecordReader record = new RecordReader(reader.next());
          String key = record.text();
          next = isCurrent(key, position) ? Map.entry(key, codec.read(record)) : null;
        }
        return next != null;
      }

      @Override
      public Map.Entry<String, V> next() {
        Map.Entry<String, V> entry = hasNext() ? next : null;
        if (entry == null) {
          throw new NoSuchElementException();
        }
        next = null;
        return entry;
      }
    };
  }

  /**
   * For a map that outlives many syncs. If most of its entries have been replaced or removed, this
   * closes it and returns a copy without their space. Otherwise it returns the map itself.
   */
  public synchronized SpillMap<V> compacted() {
    if (stored < 2L * size() + FEW_ENTRIES) {
      return this;
    }
    SpillMap<V> copy = new SpillMap<>(memory, codec);
    forEach(copy::put);
    close();
    return copy;
  }

  private synchronized boolean isCurrent(String key, long position) {
    requireOpen();
    long hash = HashIndex.hash(key);
    int slot = index.first(hash);
    while (!index.isFree(slot) && index.position(slot) != position) {
      slot = index.next(hash, slot);
    }
    return !index.isFree(slot);
  }

  /** Returns the key's slot, or the free one that it would get. */
  private int find(String key) {
    requireOpen();
    long hash = HashIndex.hash(key);
    int slot = index.first(hash);
    for (; !index.isFree(slot); slot = index.next(hash, slot)) {
      found = new RecordReader(log.read(index.position(slot)));
      if (found.text().equals(key)) {
        return slot;
      }
    }
    found = null;
    return slot;
  }

  private @Nullable V foundValue() {
    return found == null ? null : codec.read(found);
  }

  private void store(int slot, String key, V value) {
    index.set(slot, HashIndex.hash(key), log.append(codec.encode(key, value)));
    stored++;
  }

  private void requireOpen() {
    if (index.isClosed()) {
      log.close();
    }
    log.requireOpen();
  }

  public synchronized boolean isClosed() {
    return log.isClosed() || index.isClosed();
  }

  @Override
  public synchronized void close() {
    log.close();
    index.close();
  }
}
