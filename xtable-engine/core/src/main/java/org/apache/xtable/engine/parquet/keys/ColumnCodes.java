package org.apache.xtable.engine.parquet.keys;

import static org.apache.xtable.engine.parquet.keys.LongCodes.ABSENT;

import java.io.Serializable;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.parquet.io.api.Binary;
import org.jspecify.annotations.Nullable;

/**
 * Numbers the values that one column has in a set of keys. While it is open, asking for a value
 * adds it. Once it is sealed, many threads may ask, and other values are {@link LongCodes#ABSENT}.
 */
final class ColumnCodes {
  private static final long BYTES_PER_BINARY = 120;
  private static final Comparator<Binary> UNSIGNED =
      (one, other) -> Arrays.compareUnsigned(one.getBytesUnsafe(), other.getBytesUnsafe());

  /** A null struct is another key than a struct with a null in it, so each depth has its code. */
  private final boolean[] hasNullAt;

  private LongCodes numbers = new LongCodes();
  private Map<Binary, Integer> binaries = new HashMap<>();
  private long binaryBytes;
  private boolean isSealed;
  private long[] sortedNumbers = {};
  private Binary[] sortedBinaries = {};

  ColumnCodes(KeyColumn column) {
    this.hasNullAt = new boolean[column.path().size()];
  }

  int ofNullAt(int depth) {
    if (!isSealed) {
      hasNullAt[depth] = true;
    }
    return hasNullAt[depth] ? depth : ABSENT;
  }

  int of(long value) {
    int code = isSealed ? numbers.find(value) : numbers.add(value);
    return code == ABSENT ? ABSENT : hasNullAt.length + code;
  }

  int of(Binary value) {
    Integer known = binaries.get(value);
    if (known != null || isSealed) {
      return known == null ? ABSENT : known;
    }
    int code = hasNullAt.length + binaries.size();
    // The value is copied, because it may be a view that keeps a whole page on the heap.
    binaries.put(Binary.fromConstantByteArray(value.getBytes()), code);
    binaryBytes += BYTES_PER_BINARY + value.length();
    return code;
  }

  /** Takes a result of {@link KeyColumn#comparable}, or null for a null in the column itself. */
  int ofComparable(@Nullable Serializable value) {
    if (value == null) {
      return ofNullAt(hasNullAt.length - 1);
    }
    return value instanceof Long ? of((long) (Long) value) : of((Binary) value);
  }

  void seal() {
    isSealed = true;
    sortedNumbers = numbers.sorted();
    sortedBinaries = binaries.keySet().stream().sorted(UNSIGNED).toArray(Binary[]::new);
  }

  boolean isSealed() {
    return isSealed;
  }

  /** Forgets every value, and opens again. */
  void clear() {
    Arrays.fill(hasNullAt, false);
    numbers = new LongCodes();
    binaries = new HashMap<>();
    binaryBytes = 0;
    seal();
    isSealed = false;
  }

  boolean hasNull() {
    return IntStream.range(0, hasNullAt.length).anyMatch(depth -> hasNullAt[depth]);
  }

  boolean hasBetween(long least, long greatest) {
    int next = firstNotBelow(Arrays.binarySearch(sortedNumbers, least));
    return next < sortedNumbers.length && sortedNumbers[next] <= greatest;
  }

  boolean hasBetween(Binary least, Binary greatest) {
    int next = firstNotBelow(Arrays.binarySearch(sortedBinaries, least, UNSIGNED));
    return next < sortedBinaries.length && UNSIGNED.compare(sortedBinaries[next], greatest) <= 0;
  }

  private static int firstNotBelow(int searchResult) {
    return searchResult < 0 ? -searchResult - 1 : searchResult;
  }

  long heapBytes() {
    return numbers.heapBytes() + binaryBytes;
  }
}
