package org.apache.xtable.engine.sources;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.xtable.engine.api.TableFormat.DELTA;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.hadoop.HadoopTables;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.xtable.engine.api.SyncStatus;
import org.apache.xtable.engine.spi.Json;
import org.apache.xtable.engine.testing.ColumnFile;
import org.apache.xtable.engine.testing.Engines;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What other writers put into a manifest, and the statistics that the Delta mirror then has. */
class IcebergClaimsTest {
  private static final String TEXT = "optional binary c (STRING) = 1";
  private static final Type STRING = Types.StringType.get();
  private static final Type TIMESTAMP = Types.TimestampType.withZone();
  private static final long NEW_YEAR_MILLIS = 1_704_067_200_000L;

  @TempDir private Path folder;
  private final Map<String, String> properties = new HashMap<>();

  /** The entry gives one bound as both the lower and the upper, and no count of NaN. */
  private JsonNode mirrored(Type type, String column, List<?> values, ByteBuffer bound)
      throws IOException {
    Path file = ColumnFile.write(folder.resolve("data"), column, values);
    long rows = values.size();
    new HadoopTables(Engines.HADOOP)
        .create(
            new Schema(Types.NestedField.optional(1, "c", type)),
            PartitionSpec.unpartitioned(),
            properties,
            folder.toString())
        .newFastAppend()
        .appendFile(
            DataFiles.builder(PartitionSpec.unpartitioned())
                .withPath(file.toString())
                .withFileSizeInBytes(Files.size(file))
                .withSplitOffsets(List.of(4L, 5L).subList(0, values.size()))
                .withMetrics(
                    new Metrics(
                        rows,
                        null,
                        Map.of(1, rows),
                        Map.of(1, 0L),
                        null,
                        Map.of(1, bound),
                        Map.of(1, bound)))
                .build())
        .commit();
    Engines.assertStatus(
        Engines.sync(Engines.open(Engines.spec(folder, DELTA))), SyncStatus.SYNCED);
    return Files.readAllLines(folder.resolve("_delta_log/%020d.json".formatted(0))).stream()
        .map(Json::parse)
        .filter(action -> action.has("add"))
        .map(action -> Json.parse(action.at("/add/stats").asText()))
        .findFirst()
        .orElseThrow();
  }

  @Test
  void pyIcebergsBoundsThatSkipARowGroupAreDropped() throws IOException {
    JsonNode statistics = mirrored(STRING, TEXT, List.of("a", "z".repeat(5000)), UTF_8.encode("a"));
    assertThat(statistics.get("maxValues")).isEmpty();
  }

  @Test
  void textInSeveralRowGroupsGetsTheFootersBounds() throws IOException {
    JsonNode statistics = mirrored(STRING, TEXT, List.of("a", "z"), UTF_8.encode("a"));
    assertThat(statistics.at("/maxValues/c").asText()).isEqualTo("z");
  }

  @Test
  void aMaximumWithNoCountOfNaNIsDropped() throws IOException {
    Type type = Types.DoubleType.get();
    JsonNode statistics =
        mirrored(
            type,
            "optional double c = 1",
            List.of(1.0, Double.NaN),
            Conversions.toByteBuffer(type, 1.0));
    assertThat(statistics.get("maxValues")).isEmpty();
    assertThat(statistics.at("/minValues/c").asDouble()).isEqualTo(1.0);
  }

  @Test
  void textThatWasCutInsideACharacterIsNoBound() throws IOException {
    JsonNode statistics = mirrored(STRING, TEXT, List.of("é"), UTF_8.encode("é").limit(1));
    assertThat(statistics.get("minValues")).isEmpty();
  }

  @Test
  void aBoundOfTheWrongLengthIsNoBound() throws IOException {
    JsonNode statistics =
        mirrored(Types.LongType.get(), "optional int64 c = 1", List.of(7L), ByteBuffer.allocate(0));
    assertThat(statistics.get("minValues")).isEmpty();
  }

  @Test
  void anImportsBoundsInMillisecondsAreNotTakenForMicroseconds() throws IOException {
    properties.put("schema.name-mapping.default", "[{\"field-id\":1,\"names\":[\"c\"]}]");
    JsonNode statistics =
        mirrored(
            TIMESTAMP,
            "optional int64 c (TIMESTAMP(MILLIS,true))",
            List.of(NEW_YEAR_MILLIS),
            Conversions.toByteBuffer(TIMESTAMP, NEW_YEAR_MILLIS));
    assertThat(statistics.at("/maxValues/c").asText()).isEqualTo("2024-01-01T00:00:00.000Z");
  }

  @Test
  void uniFormsCutTimestampsAreReplaced() throws IOException {
    properties.put("delta-version", "1");
    JsonNode statistics =
        mirrored(
            TIMESTAMP,
            "optional int64 c (TIMESTAMP(MICROS,true)) = 1",
            List.of(NEW_YEAR_MILLIS * 1000 + 500),
            Conversions.toByteBuffer(TIMESTAMP, NEW_YEAR_MILLIS * 1000));
    assertThat(statistics.at("/maxValues/c").asText()).isEqualTo("2024-01-01T00:00:00.001Z");
  }
}
