package org.apache.xtable.engine.parquet.keys;

import java.util.Arrays;

/**
 * Numbers distinct longs from 0. A lookup allocates nothing, since every row of a file makes one.
 */
final class LongCodes {
  static final int ABSENT = -1;

  /** Nearly all lookups miss. In a table this sparse, a miss is one branch that is predicted. */
  private static final int FEWEST_SLOTS = 1 << 14;

  private static final long GOLDEN_RATIO = 0x9E3779B97F4A7C15L;

  private long[] values = new long[16];
  private int size;

  /** Each holds a code plus one, or 0 if it is free. */
  private int[] slots = new int[FEWEST_SLOTS];

  int find(long value) {
    return slots[slotOf(value)] - 1;
  }

  int add(long value) {
    int slot = slotOf(value);
    if (slots[slot] != 0) {
      return slots[slot] - 1;
    }
    if (size == values.length) {
      values = Arrays.copyOf(values, 2 * size);
    }
    values[size++] = value;
    slots[slot] = size;
    if (3L * size > slots.length) {
      slots = new int[2 * slots.length];
      for (int code = 0; code < size; code++) {
        slots[slotOf(values[code])] = code + 1;
      }
    }
    return size - 1;
  }

  private int slotOf(long value) {
    int mask = slots.length - 1;
    int slot = (int) ((value * GOLDEN_RATIO) >>> Long.numberOfLeadingZeros(mask));
    while (slots[slot] != 0 && values[slots[slot] - 1] != value) {
      slot = (slot + 1) & mask;
    }
    return slot;
  }

  long[] sorted() {
    long[] copy = Arrays.copyOf(values, size);
    Arrays.sort(copy);
    return copy;
  }

  /** Counts the sorted copy too. */
  long heapBytes() {
    return (long) Long.BYTES * (values.length + size) + (long) Integer.BYTES * slots.length;
  }
}
