package org.apache.xtable.engine.memory;

import java.nio.ByteOrder;
import java.nio.LongBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Finds a record's position by its key's hash, with linear probing. A slot is one long: the hash,
 * and then the position plus one. Slots that the heap cannot spare lie in a mapped file.
 */
final class HashIndex implements AutoCloseable {
  private static final int POSITION_BITS = 36;
  private static final long POSITION_MASK = (1L << POSITION_BITS) - 1;
  private static final int FIRST_SLOTS = 8;
  private static final int UNBOOKED_SLOTS = 1 << 11;

  /** The most that one mapping can hold. It is enough for 100 million keys. */
  private static final int MOST_SLOTS = 1 << 27;

  private final MemoryAccount memory;
  private LongBuffer slots = LongBuffer.allocate(FIRST_SLOTS);
  private @Nullable TemporaryFile file;
  private int size;

  HashIndex(MemoryAccount memory) {
    this.memory = memory;
  }

  static long hash(String key) {
    return (key.hashCode() * 0x9E3779B97F4A7C15L) & ~POSITION_MASK;
  }

  int size() {
    return size;
  }

  /** The first slot that has this hash or is free. */
  int first(long hash) {
    return search(hash, home(hash));
  }

  /** The next such slot. */
  int next(long hash, int slot) {
    return search(hash, after(slot));
  }

  private int search(long hash, int start) {
    int slot = start;
    while (!isFree(slot) && (slots.get(slot) & ~POSITION_MASK) != hash) {
      slot = after(slot);
    }
    return slot;
  }

  private int home(long entry) {
    return (int) (entry >>> (Long.numberOfLeadingZeros(slots.capacity()) + 1));
  }

  private int after(int slot) {
    return (slot + 1) & (slots.capacity() - 1);
  }

  boolean isFree(int slot) {
    return slots.get(slot) == 0;
  }

  long position(int slot) {
    return (slots.get(slot) & POSITION_MASK) - 1;
  }

  /** Any slot may move. */
  void set(int slot, long hash, long position) {
    if (position >= POSITION_MASK) {
      throw memory.tooLarge(false);
    }
    size += isFree(slot) ? 1 : 0;
    slots.put(slot, hash | (position + 1));
    if (size > slots.capacity() / 4 * 3) {
      grow();
    }
  }

  /** Moves later entries into the gap, so that no search ends there too early. */
  void free(int slot) {
    int mask = slots.capacity() - 1;
    int gap = slot;
    for (int later = after(gap); !isFree(later); later = after(later)) {
      long entry = slots.get(later);
      if (((later - home(entry)) & mask) >= ((later - gap) & mask)) {
        slots.put(gap, entry);
        gap = later;
      }
    }
    slots.put(gap, 0);
    size--;
  }

  private void grow() {
    if (slots.capacity() == MOST_SLOTS) {
      throw memory.tooLarge(false);
    }
    LongBuffer old = slots;
    TemporaryFile oldFile = file;
    slots = allocate(2 * old.capacity());
    for (int each = 0; each < old.capacity(); each++) {
      long entry = old.get(each);
      if (entry != 0) {
        int slot = home(entry);
        while (!isFree(slot)) {
          slot = after(slot);
        }
        slots.put(slot, entry);
      }
    }
    if (oldFile != null) {
      oldFile.close();
    }
  }

  private LongBuffer allocate(int count) {
    long bytes = (long) Long.BYTES * count;
    if (count <= UNBOOKED_SLOTS || (file == null && memory.mayBuffer(this, bytes))) {
      return LongBuffer.allocate(count);
    }
    memory.release(this);
    file = new TemporaryFile(memory);
    return file.mapZeros(bytes).order(ByteOrder.nativeOrder()).asLongBuffer();
  }

  boolean isClosed() {
    return file != null && file.isClosed();
  }

  @Override
  public void close() {
    if (slots.capacity() > UNBOOKED_SLOTS) {
      memory.release(this);
    }
    slots = LongBuffer.allocate(0);
    if (file != null) {
      file.close();
    }
  }
}
