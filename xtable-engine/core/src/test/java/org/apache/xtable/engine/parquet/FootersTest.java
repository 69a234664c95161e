package org.apache.xtable.engine.parquet;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.schema.MessageTypeParser;
import org.apache.xtable.engine.api.SyncRequest;
import org.apache.xtable.engine.model.DataFile;
import org.apache.xtable.engine.model.FileMetrics;
import org.apache.xtable.engine.model.Partition;
import org.apache.xtable.engine.storage.Storage;
import org.apache.xtable.engine.task.LocalCluster;
import org.apache.xtable.engine.testing.Engines;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FootersTest {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({"1, 4096", "1000000, 33"})
  void executorsAreAskedForFewerFootersWhenThoseAreLarge(int propertyBytes, int batch)
      throws IOException {
    Path file = write("a.parquet", propertyBytes);
    Storage storage = new Storage(Engines.HADOOP, folder.toString());
    Footers footers = new Footers(storage);
    footers.reset(SyncRequest.INCREMENTAL.withCluster(new LocalCluster(Engines.HADOOP), 0));
    assertThat(footers.batchSize()).as("before any size is known").isEqualTo(16);

    footers.of(storage.locate(file.toString()), Files.size(file));

    assertThat(footers.batchSize()).isEqualTo(batch);

    Path small = write("b.parquet", 1);
    footers.readAhead(
        List.of(
            new DataFile(
                storage.locate(small.toString()),
                Files.size(small),
                0,
                Partition.NONE,
                null,
                () -> new FileMetrics(0, Map.of()))));
    assertThat(footers.batchSize()).as("after a batch of small ones").isEqualTo(4096);
  }

  private Path write(String name, int propertyBytes) throws IOException {
    Path file = folder.resolve(name);
    ExampleParquetWriter.builder(new LocalOutputFile(file))
        .withType(MessageTypeParser.parseMessageType("message table { optional int64 id; }"))
        .withExtraMetaData(Map.of("long", "A".repeat(propertyBytes)))
        .build()
        .close();
    return file;
  }
}
