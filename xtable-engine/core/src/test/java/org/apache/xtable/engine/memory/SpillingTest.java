package org.apache.xtable.engine.memory;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.xtable.engine.hold.CannotSyncException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Isolated;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Isolated, as it moves {@code java.io.tmpdir}. */
@Isolated
class SpillingTest {
  private static final String TMPDIR = "java.io.tmpdir";
  private static final long AMPLE = 1L << 30;

  private final String usualFolder = System.getProperty(TMPDIR);
  private final MemoryAccount memory = new MemoryAccount();
  private final Random random = new Random(22);

  @AfterEach
  void endSync() {
    System.setProperty(TMPDIR, usualFolder);
    memory.reset(AMPLE);
  }

  @ParameterizedTest
  @ValueSource(longs = {0, 1 << 20, AMPLE})
  void aMapBehavesLikeOneOnTheHeap(long budget) {
    memory.reset(budget);
    Map<String, Long> expected = new LinkedHashMap<>();
    try (SpillMap<Long> map = new SpillMap<>(memory, Codec.NUMBER)) {
      for (int step = 0; step < 100_000; step++) {
        String key = key();
        long value = random.nextLong() >> random.nextInt(64);
        switch (random.nextInt(5)) {
          case 0 -> assertThat(map.remove(key)).isEqualTo(expected.remove(key));
          case 1 -> assertThat(map.get(key)).isEqualTo(expected.get(key));
          case 2 ->
              assertThat(map.putIfAbsent(key, value)).isEqualTo(expected.putIfAbsent(key, value));
          default -> {
            assertThat(map.put(key, value)).isEqualTo(expected.remove(key));
            expected.put(key, value);
          }
        }
      }
      assertThat(map.size()).isEqualTo(expected.size());
      assertThat(memory.temporaryFiles.isEmpty()).isEqualTo(budget == AMPLE);

      List<Map.Entry<String, Long>> drained = new ArrayList<>();
      map.forEach((key, value) -> drained.add(Map.entry(key, map.remove(key))));
      assertThat(drained).isEqualTo(List.copyOf(expected.entrySet()));
      assertThat(map.isEmpty()).isTrue();
    }
    assertAllIsGivenBack(budget);
  }

  @Test
  void aCompactedMapTakesTheRoomOfItsPresentEntriesOnly() {
    memory.reset(1 << 20);
    SpillMap<Long> map = new SpillMap<>(memory, Codec.NUMBER);
    for (long round = 0; round < 1000; round++) {
      for (int file = 0; file < 100; file++) {
        map.put("file-" + file, round);
      }
      map = map.compacted();
      assertThat(memory.temporaryFiles).isEmpty();
    }
    List<Long> values = new ArrayList<>();
    map.forEach((key, value) -> values.add(value));
    assertThat(values).hasSize(100).containsOnly(999L);
  }

  @ParameterizedTest
  @ValueSource(longs = {0, 1 << 20, AMPLE})
  void aListGivesBackValuesOfAnySizeInOrderAndByHandle(long budget) {
    memory.reset(budget);
    Map<Long, byte[]> expected = new LinkedHashMap<>();
    try (SpillList<byte[]> list = new SpillList<>(memory, Codec.BYTES)) {
      for (int count = 0; count < 500; count++) {
        byte[] value = new byte[random.nextInt(1 << random.nextInt(18))];
        random.nextBytes(value);
        long handle = list.add(value);
        expected.put(handle, value);
        assertThat(list.get(handle)).isEqualTo(value);
      }
      expected.forEach((handle, value) -> assertThat(list.get(handle)).isEqualTo(value));
      assertThat(list).containsExactlyElementsOf(expected.values());
    }
    assertAllIsGivenBack(budget);
  }

  @ParameterizedTest
  @ValueSource(longs = {0, 1 << 20, AMPLE})
  void aSorterOrdersByUtf8AndKeepsEqualKeysInOrder(long budget) {
    memory.reset(budget);
    List<Map.Entry<String, Long>> expected = new ArrayList<>();
    try (SpillSorter<Long> sorter = new SpillSorter<>(memory, Codec.NUMBER)) {
      for (long count = 0; count < 50_000; count++) {
        String key = key();
        expected.add(Map.entry(key, count));
        sorter.add(key, count);
      }
      expected.sort(
          Comparator.comparing(entry -> entry.getKey().getBytes(UTF_8), Arrays::compareUnsigned));
      for (int pass = 0; pass < 2; pass++) {
        List<Map.Entry<String, Long>> sorted = new ArrayList<>();
        sorter.forEach(sorted::add);
        assertThat(sorted).isEqualTo(expected);
      }
    }
    assertAllIsGivenBack(budget);
  }

  @Test
  void filesHaveNoNameAndEndWithTheSync(@TempDir Path folder) {
    System.setProperty(TMPDIR, folder.toString());
    memory.reset(0);
    SpillSet small = new SpillSet(memory);
    SpillSet large = new SpillSet(memory);
    try (MemoryAccount.Membership unused = memory.joinDriver()) {
      small.add("remembered");
      fill(large);
      assertThat(memory.temporaryFiles).isNotEmpty();
      assertThat(folder).isEmptyDirectory();
    }

    assertThat(memory.temporaryFiles).isEmpty();
    assertThat(large.isClosed()).isTrue();
    assertThatThrownBy(() -> large.contains("any")).isInstanceOf(IllegalStateException.class);
    assertThat(small.contains("remembered")).isTrue();
  }

  @Test
  void aFolderThatTakesNoFilesIsNamedWithTheRemedy(@TempDir Path folder) {
    System.setProperty(TMPDIR, folder.resolve("missing").toString());
    memory.reset(0);

    assertThatThrownBy(() -> fill(new SpillSet(memory)))
        .isInstanceOf(CannotSyncException.class)
        .hasMessageContainingAll(folder.resolve("missing").toString(), "Make room there");
  }

  private void fill(SpillSet set) {
    for (int count = 0; count < 10_000; count++) {
      set.add(key());
    }
  }

  /** "Aa" and "BB" have one hash code, and the last two sort differently in UTF-16. */
  private String key() {
    List<String> starts = List.of("", "Aa", "BB", "\uFFFD", "\uD83D\uDE00");
    return starts.get(random.nextInt(starts.size())) + "/part-" + random.nextInt(4_000);
  }

  private void assertAllIsGivenBack(long budget) {
    MemoryAccount unused = new MemoryAccount();
    unused.reset(budget);
    assertThat(memory.temporaryFiles).isEmpty();
    assertThat(memory.lend(this, AMPLE)).isEqualTo(unused.lend(this, AMPLE));
  }
}
