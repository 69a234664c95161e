package org.apache.xtable.engine.parquet;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.apache.xtable.engine.memory.MemoryAccount;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.storage.Storage;
import org.apache.xtable.engine.testing.Engines;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RowGroupSlicesTest {
  private static final MessageType SCHEMA =
      MessageTypeParser.parseMessageType(
          "message row { optional group add { required int64 id; repeated group tags { optional int32 tag; } optional binary stats; } }");

  @TempDir Path folder;

  @Test
  void aRowGroupThatDoesNotFitGivesTheSameRowsInSlices() throws IOException {
    List<Group> rows = IntStream.range(0, 3000).mapToObj(RowGroupSlicesTest::row).toList();
    Path path = folder.resolve("checkpoint.parquet");
    try (OutputStream output = Files.newOutputStream(path)) {
      ParquetRows.write(output, SCHEMA, new MemoryAccount(), rows::forEach);
    }
    Storage storage = new Storage(Engines.HADOOP, folder.toString());
    storage.memory().reset(1 << 20);
    Location file = storage.locate(path.toString());

    List<String> read = new ArrayList<>();
    ParquetRows.read(
        storage, file, Files.size(path), UnaryOperator.identity(), row -> read.add(row.toString()));

    assertThat(read).isEqualTo(rows.stream().map(Group::toString).toList());
    try (ParquetFileReader reader = ParquetFiles.open(storage, file, Files.size(path))) {
      assertThat(RowGroupSlices.of(reader, 0, SCHEMA, storage.memory())).hasSizeGreaterThan(3);
    }
  }

  /**
   * Columns of different widths, with nulls and repeats, have their pages end at different rows.
   */
  private static Group row(int id) {
    Random random = new Random(id);
    Group row = new SimpleGroup(SCHEMA);
    if (id % 7 != 0) {
      Group add = row.addGroup("add").append("id", (long) id);
      random.ints(id % 4).forEach(tag -> add.addGroup("tags").append("tag", tag));
      byte[] statistics = new byte[2000];
      random.nextBytes(statistics);
      add.append("stats", Binary.fromConstantByteArray(statistics));
    }
    return row;
  }
}
