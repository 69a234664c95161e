package org.apache.xtable.engine.storage;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.parallel.Parallel;
import org.apache.xtable.engine.storage.io.PositionedInput;
import org.apache.xtable.engine.storage.io.StorageException;

/**
 * Downloads several small files at once, for a reader that opens them one after another. Large
 * files are left out, because round trips are a small part of their cost.
 */
final class Prefetch {
  private static final int FILES_AT_ONCE = 16;
  private static final long LARGEST_FILE = 1 << 20;

  private final Storage storage;
  private final List<Location> order = new ArrayList<>();
  private final Map<Location, Long> sizes;
  private final Map<Location, Integer> places = new HashMap<>();
  private final Map<Location, Supplier<byte[]>> fetched = new HashMap<>();

  Prefetch(Storage storage, Map<Location, Long> sizesInOrder) {
    this.storage = storage;
    this.sizes = sizesInOrder;
    sizesInOrder.forEach(
        (file, size) -> {
          if (size <= LARGEST_FILE) {
            places.put(file, order.size());
            order.add(file);
          }
        });
  }

  synchronized FSDataInputStream open(Location file) {
    Integer place = places.get(file);
    if (place == null) {
      return storage.open(file);
    }
    if (!fetched.containsKey(file)) {
      fetched.clear();
      List<Location> batch = batchFrom(place);
      Iterator<Supplier<byte[]>> contents = Parallel.map(batch, this::fetch).iterator();
      batch.forEach(next -> fetched.put(next, contents.next()));
    }
    if (place == order.size() - 1) {
      storage.memory().release(Prefetch.class);
    }
    return new FSDataInputStream(PositionedInput.of(requireNonNull(fetched.get(file)).get()));
  }

  private List<Location> batchFrom(int first) {
    int end = first;
    long bytes = 0;
    while (end < Math.min(order.size(), first + FILES_AT_ONCE)) {
      bytes += requireNonNull(sizes.get(order.get(end)));
      if (!storage.memory().mayBuffer(Prefetch.class, bytes) && end > first) {
        break;
      }
      end++;
    }
    return order.subList(first, end);
  }

  /** Keeps a failure until the file is opened, since the reader may stop before that file. */
  private Supplier<byte[]> fetch(Location file) {
    try {
      byte[] bytes = storage.readAll(file);
      return () -> bytes;
    } catch (StorageException failure) {
      return () -> {
        throw failure;
      };
    }
  }
}
