package org.apache.xtable.engine.storage.io;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.xtable.engine.memory.MemoryAccount;
import org.junit.jupiter.api.Test;

class ShelfTest {
  @Test
  void whatDoesNotFitLeavesTheHeapAndComesBackTheSame() {
    MemoryAccount heap = new MemoryAccount();
    heap.reset(4 << 20);
    Shelf shelf = new Shelf(heap, this);

    List<Shelf.Item> items =
        IntStream.range(0, 200).mapToObj(seed -> shelf.put(bytes(seed))).toList();

    for (int seed = 0; seed < items.size(); seed++) {
      assertThat(items.get(seed).copy(0, 100_000 + seed)).isEqualTo(bytes(seed));
    }
    assertThat(items.get(0).bytes().isDirect()).isFalse();
    assertThat(items).filteredOn(item -> item.bytes().isDirect()).hasSizeGreaterThan(150);
  }

  private static byte[] bytes(int seed) {
    byte[] bytes = new byte[100_000 + seed];
    new Random(seed).nextBytes(bytes);
    return bytes;
  }
}
