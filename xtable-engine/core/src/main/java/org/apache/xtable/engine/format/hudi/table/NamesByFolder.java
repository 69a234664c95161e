package org.apache.xtable.engine.format.hudi.table;

import java.util.AbstractCollection;
import java.util.AbstractMap;
import java.util.AbstractSet;
import java.util.Collection;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import org.apache.xtable.engine.memory.Codec;
import org.apache.xtable.engine.memory.MemoryAccount;
import org.apache.xtable.engine.memory.SpillSorter;

/** Names that a timeline's file lists by partition. They spill, as there may be millions. */
public final class NamesByFolder implements AutoCloseable {
  private final SpillSorter<String> names;
  private final Map<String, Integer> counts = new HashMap<>();

  public NamesByFolder(MemoryAccount memory) {
    this.names = new SpillSorter<>(memory, Codec.TEXT);
  }

  public void add(String folder, String name) {
    names.add(folder, name);
    counts.merge(folder, 1, Integer::sum);
  }

  boolean isEmpty() {
    return counts.isEmpty();
  }

  /** A view for a writer that goes through each folder's names once, before the next folder's. */
  public <V> Map<String, V> asMap(BiFunction<String, Collection<String>, V> value) {
    return new AbstractMap<>() {
      @Override
      public Set<Map.Entry<String, V>> entrySet() {
        return new AbstractSet<>() {
          @Override
          public int size() {
            return counts.size();
          }

          @Override
          public Iterator<Map.Entry<String, V>> iterator() {
            Iterator<Map.Entry<String, String>> all = names.iterator();
            return counts.keySet().stream()
                .sorted(HFileInput.KEY_ORDER)
                .map(folder -> Map.entry(folder, value.apply(folder, next(folder, all))))
                .iterator();
          }
        };
      }
    };
  }

  private Collection<String> next(String folder, Iterator<Map.Entry<String, String>> all) {
    return new AbstractCollection<>() {
      @Override
      public int size() {
        return counts.getOrDefault(folder, 0);
      }

      @Override
      public Iterator<String> iterator() {
        return IntStream.range(0, size()).mapToObj(place -> all.next().getValue()).iterator();
      }
    };
  }

  @Override
  public void close() {
    names.close();
  }
}
