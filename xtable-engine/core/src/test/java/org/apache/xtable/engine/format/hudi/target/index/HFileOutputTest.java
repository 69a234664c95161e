package org.apache.xtable.engine.format.hudi.target.index;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hudi.io.ByteArraySeekableDataInputStream;
import org.apache.hudi.io.ByteBufferBackedInputStream;
import org.apache.hudi.io.hfile.HFileReader;
import org.apache.hudi.io.hfile.HFileReaderImpl;
import org.apache.hudi.io.hfile.KeyValue;
import org.apache.hudi.io.hfile.UTF8StringKey;
import org.apache.xtable.engine.storage.io.PositionedInput;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HFileOutputTest {
  /** The largest count fills several batches of blocks, and some records outgrow a block. */
  @ParameterizedTest
  @ValueSource(ints = {1, 2, 5000})
  void hudisReaderFindsEveryRecord(int count) throws IOException {
    Random random = new Random(count);
    Map<String, byte[]> records = new LinkedHashMap<>();
    ByteArrayOutputStream file = new ByteArrayOutputStream();
    HFileOutput output = new HFileOutput(file);
    for (int i = 0; i < count; i++) {
      String key = "Zürich-%05d".formatted(i) + "x".repeat(random.nextInt(300));
      byte[] record = new byte[i % 1000 == 1 ? 300_000 : random.nextInt(2000)];
      random.nextBytes(record);
      records.put(key, record);
      output.append(key.getBytes(UTF_8), record.length, bytes -> bytes.write(record));
    }
    output.finish("the schema");

    try (HFileReader reader =
        new HFileReaderImpl(
            new ByteArraySeekableDataInputStream(
                new ByteBufferBackedInputStream(file.toByteArray())),
            file.size())) {
      assertThat(reader.getNumKeyValueEntries()).isEqualTo(count);
      assertThat(reader.getMetaInfo(new UTF8StringKey("schema")).get())
          .asString(UTF_8)
          .isEqualTo("the schema");
      reader.seekTo();
      for (Map.Entry<String, byte[]> record : records.entrySet()) {
        assertThat(reader.seekTo(new UTF8StringKey(record.getKey())))
            .isEqualTo(HFileReader.SEEK_TO_FOUND);
        KeyValue found = reader.getKeyValue().get();
        assertThat(
                ByteBuffer.wrap(found.getBytes(), found.getValueOffset(), found.getValueLength()))
            .isEqualTo(ByteBuffer.wrap(record.getValue()));
      }
      assertThat(reader.next()).isFalse();
    }
    assertOurReaderFinds(records, file.toByteArray());
  }

  private static void assertOurReaderFinds(Map<String, byte[]> records, byte[] file)
      throws IOException {
    Map<String, byte[]> scanned = new LinkedHashMap<>();
    HFileBlocks.Records keep = (key, record, length) -> scanned.put(key, record.readAllBytes());
    HFileBlocks.forEach(new ByteArrayInputStream(file), keep);
    assertThat(List.copyOf(scanned.keySet())).isEqualTo(List.copyOf(records.keySet()));
    assertThat(scanned.values().toArray()).isEqualTo(records.values().toArray());

    FSDataInputStream input = new FSDataInputStream(PositionedInput.of(file));
    HFileBlocks blocks = new HFileBlocks(input, file.length);
    List<String> keys = List.copyOf(records.keySet());
    for (int i = keys.size() - 1; i >= 0; i -= 37) {
      scanned.clear();
      blocks.forEachNear(keys.get(i), input, keep);
      assertThat(scanned.get(keys.get(i))).isEqualTo(records.get(keys.get(i)));
    }
  }
}
