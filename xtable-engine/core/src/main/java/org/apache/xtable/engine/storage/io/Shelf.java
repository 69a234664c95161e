package org.apache.xtable.engine.storage.io;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.util.ArrayList;
import java.util.List;
import org.apache.xtable.engine.memory.MemoryAccount;
import org.apache.xtable.engine.memory.TemporaryFile;

/**
 * Keeps bytes that a sync needs later: on the heap while the budget can spare it, and then in
 * memory-mapped temporary files. A file's space is freed when its items are garbage collected.
 */
public final class Shelf {
  private static final int BYTES_PER_SPILL = 4 << 20;

  private final MemoryAccount heap;
  private final Object purpose;
  private final List<Item> unspilled = new ArrayList<>();
  private long bytesOnHeap;
  private long unspilledBytes;

  /** Some bytes on the shelf. */
  public static final class Item {
    private volatile ByteBuffer bytes;

    private Item(byte[] bytes) {
      this.bytes = ByteBuffer.wrap(bytes);
    }

    /** All callers get the same buffer, so they must read it by absolute positions only. */
    public ByteBuffer bytes() {
      return bytes;
    }

    public byte[] copy(int start, int end) {
      byte[] part = new byte[end - start];
      bytes.duplicate().position(start).get(part);
      return part;
    }
  }

  public Shelf(MemoryAccount heap, Object purpose) {
    this.heap = heap;
    this.purpose = purpose;
  }

  public Item put(byte[] bytes) {
    Item item = new Item(bytes);
    if (unspilled.isEmpty() && heap.mayBuffer(purpose, bytesOnHeap + bytes.length)) {
      bytesOnHeap += bytes.length;
      return item;
    }
    unspilled.add(item);
    unspilledBytes += bytes.length;
    if (unspilledBytes >= BYTES_PER_SPILL) {
      spill();
    }
    return item;
  }

  /** Writes through the channel, as a full disk would crash a write to mapped memory. */
  private void spill() {
    try (FileChannel file = TemporaryFile.openChannel()) {
      for (Item item : unspilled) {
        for (ByteBuffer left = item.bytes.duplicate(); left.hasRemaining(); ) {
          file.write(left);
        }
      }
      ByteBuffer mapped = file.map(FileChannel.MapMode.READ_ONLY, 0, unspilledBytes);
      for (Item item : unspilled) {
        item.bytes = mapped.limit(mapped.position() + item.bytes.capacity()).slice();
        mapped.position(mapped.limit());
      }
    } catch (IOException e) {
      throw TemporaryFile.failure(e);
    }
    unspilled.clear();
    unspilledBytes = 0;
  }
}
