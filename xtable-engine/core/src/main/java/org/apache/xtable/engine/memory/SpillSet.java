package org.apache.xtable.engine.memory;

import java.util.function.Consumer;

/** The keys of a {@link SpillMap}, with no values. */
public final class SpillSet implements AutoCloseable {
  private final SpillMap<Boolean> keys;

  public SpillSet(MemoryAccount memory) {
    this.keys = new SpillMap<>(memory, Codec.FLAG);
  }

  /** Returns whether the key is new. */
  public boolean add(String key) {
    return keys.putIfAbsent(key, true) == null;
  }

  public boolean contains(String key) {
    return keys.containsKey(key);
  }

  /** Returns whether the key was there. */
  public boolean remove(String key) {
    return keys.remove(key) != null;
  }

  public int size() {
    return keys.size();
  }

  public boolean isEmpty() {
    return keys.isEmpty();
  }

  /** Passes the keys in the order in which they were added. The action may change the set. */
  public void forEach(Consumer<String> action) {
    keys.forEach((key, unused) -> action.accept(key));
  }

  public boolean isClosed() {
    return keys.isClosed();
  }

  @Override
  public void close() {
    keys.close();
  }
}
