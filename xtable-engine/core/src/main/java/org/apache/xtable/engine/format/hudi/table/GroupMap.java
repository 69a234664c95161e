package org.apache.xtable.engine.format.hudi.table;

import java.util.AbstractMap;
import java.util.AbstractSet;
import java.util.Iterator;
import java.util.Map;
import java.util.Set;
import org.apache.xtable.engine.memory.Codec;
import org.apache.xtable.engine.memory.MemoryAccount;
import org.apache.xtable.engine.memory.SpillMap;
import org.jspecify.annotations.Nullable;

/** A map by file group that spills. Its entries cannot be changed while they are iterated. */
public final class GroupMap<V> extends AbstractMap<FileGroup, V> implements AutoCloseable {
  private final SpillMap<V> entries;

  public GroupMap(MemoryAccount memory, Codec<V> codec) {
    this.entries = new SpillMap<>(memory, codec);
  }

  /** No path has a zero in it. */
  private static String keyOf(Object group) {
    return ((FileGroup) group).folder() + '\0' + ((FileGroup) group).id();
  }

  private static FileGroup groupOf(String key) {
    int end = key.indexOf('\0');
    return FileGroup.of(key.substring(0, end), key.substring(end + 1));
  }

  @Override
  public @Nullable V put(FileGroup group, V value) {
    return entries.put(keyOf(group), value);
  }

  @Override
  public @Nullable V putIfAbsent(FileGroup group, V value) {
    return entries.putIfAbsent(keyOf(group), value);
  }

  @Override
  public @Nullable V get(Object group) {
    return entries.isEmpty() ? null : entries.get(keyOf(group));
  }

  @Override
  public boolean containsKey(Object group) {
    return !entries.isEmpty() && entries.containsKey(keyOf(group));
  }

  @Override
  public @Nullable V remove(Object group) {
    return entries.remove(keyOf(group));
  }

  @Override
  public Set<Map.Entry<FileGroup, V>> entrySet() {
    return new AbstractSet<>() {
      @Override
      public int size() {
        return entries.size();
      }

      @Override
      public Iterator<Map.Entry<FileGroup, V>> iterator() {
        Iterator<Map.Entry<String, V>> stored = entries.iterator();
        return new Iterator<>() {
          @Override
          public boolean hasNext() {
            return stored.hasNext();
          }

          @Override
          public Map.Entry<FileGroup, V> next() {
            Map.Entry<String, V> entry = stored.next();
            return Map.entry(groupOf(entry.getKey()), entry.getValue());
          }
        };
      }
    };
  }

  public boolean isClosed() {
    return entries.isClosed();
  }

  @Override
  public void close() {
    entries.close();
  }
}
