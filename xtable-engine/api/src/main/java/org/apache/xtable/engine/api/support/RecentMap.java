package org.apache.xtable.engine.api.support;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;

/** A map that forgets its least recently used entries past a fixed size. Safe for any thread. */
public final class RecentMap<K, V> {
  private final int capacity;
  private final Map<K, V> entries = new LinkedHashMap<>(16, 0.75f, true);

  public RecentMap(int capacity) {
    this.capacity = capacity;
  }

  public synchronized Optional<V> get(K key) {
    return Optional.ofNullable(entries.get(key));
  }

  /** Returns the value that the key had. */
  public synchronized Optional<V> put(K key, V value) {
    V previous = entries.put(key, value);
    if (entries.size() > capacity) {
      entries.remove(entries.keySet().iterator().next());
    }
    return Optional.ofNullable(previous);
  }

  public synchronized void remove(K key) {
    entries.remove(key);
  }

  public synchronized Map<K, V> snapshot() {
    return new LinkedHashMap<>(entries);
  }

  public synchronized boolean isEmpty() {
    return entries.isEmpty();
  }

  public synchronized void clear() {
    entries.clear();
  }
}
