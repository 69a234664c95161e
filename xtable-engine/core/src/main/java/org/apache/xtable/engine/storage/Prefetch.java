package org.apache.xtable.engine.storage;

import static java.util.Objects.requireNonNull;

import java.io.EOFException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FSInputStream;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.parallel.Parallel;
import org.apache.xtable.engine.storage.io.StorageException;

/**
 * Fetches files that will be read one after another several at a time. Large files are left out, as
 * their cost is not in round trips.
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
    return new FSDataInputStream(new BytesInput(requireNonNull(fetched.get(file)).get()));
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

  /** A failure counts only if the reader gets as far as that file. */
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

  private static final class BytesInput extends FSInputStream {
    private final ByteBuffer bytes;

    BytesInput(byte[] bytes) {
      this.bytes = ByteBuffer.wrap(bytes);
    }

    @Override
    public int read() {
      return bytes.hasRemaining() ? Byte.toUnsignedInt(bytes.get()) : -1;
    }

    @Override
    public int read(byte[] target, int offset, int length) {
      int count = Math.min(length, bytes.remaining());
      bytes.get(target, offset, count);
      return count == 0 && length > 0 ? -1 : count;
    }

    @Override
    public void seek(long position) throws EOFException {
      if (position < 0 || position > bytes.limit()) {
        throw new EOFException("The file has no position " + position);
      }
      bytes.position((int) position);
    }

    @Override
    public long getPos() {
      return bytes.position();
    }

    @Override
    public boolean seekToNewSource(long position) {
      return false;
    }
  }
}
