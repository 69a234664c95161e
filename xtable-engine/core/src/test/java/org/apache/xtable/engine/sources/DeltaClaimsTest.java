package org.apache.xtable.engine.sources;

import static org.apache.iceberg.expressions.Expressions.equal;
import static org.apache.iceberg.expressions.Expressions.greaterThan;
import static org.apache.iceberg.expressions.Expressions.isNaN;
import static org.apache.iceberg.expressions.Expressions.isNull;
import static org.apache.iceberg.expressions.Expressions.lessThan;
import static org.apache.xtable.engine.api.TableFormat.ICEBERG;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.delta.kernel.internal.deletionvectors.Base85Codec;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.xtable.engine.api.SyncResult;
import org.apache.xtable.engine.api.SyncStatus;
import org.apache.xtable.engine.format.delta.log.DeltaHolds;
import org.apache.xtable.engine.testing.ColumnFile;
import org.apache.xtable.engine.testing.Engines;
import org.apache.xtable.engine.testing.ForeignDeltaTable;
import org.apache.xtable.engine.testing.TableReader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

/** What other writers put into a Delta log, and what Iceberg's reader then finds in the mirror. */
class DeltaClaimsTest {
  private static final String LONGS = "optional int64 c";

  @TempDir private Path folder;

  private static String bounds(long rows, String least, String greatest) {
    return """
        {"numRecords":%d,"minValues":{"c":%s},"maxValues":{"c":%s},"nullCount":{"c":0}}"""
        .formatted(rows, least, greatest);
  }

  private void mirror(String type, String column, List<?> values, String statistics) {
    new ForeignDeltaTable(folder, type, "string")
        .add(ColumnFile.write(folder, column, values), add -> add.put("stats", statistics));
    sync(SyncStatus.SYNCED);
  }

  private SyncResult sync(SyncStatus expected) {
    return Engines.assertStatus(
        Engines.sync(Engines.open(Engines.spec(folder, ICEBERG))), expected);
  }

  private List<String> values(String column, Expression filter) throws IOException {
    List<String> found = new ArrayList<>();
    try (CloseableIterable<Record> rows =
        IcebergGenerics.read(TableReader.iceberg(folder.toString())).where(filter).build()) {
      rows.forEach(row -> found.add(String.valueOf(row.getField(column))));
    }
    return found;
  }

  private boolean scansTheFile(Expression filter) throws IOException {
    try (CloseableIterable<FileScanTask> files =
        TableReader.iceberg(folder.toString()).newScan().filter(filter).planFiles()) {
      return files.iterator().hasNext();
    }
  }

  @Test
  void aDecimalThatDeltaRsRoundedIsFoundAndStillSkipsFiles() throws IOException {
    BigDecimal value = new BigDecimal("2.000000000000000001");
    mirror(
        "decimal(38,18)",
        "optional fixed_len_byte_array(16) c (DECIMAL(38,18))",
        List.of(value),
        bounds(1, "2.0", "2.0"));
    assertThat(values("c", equal("c", value))).containsExactly("2.000000000000000001");
    assertThat(scansTheFile(greaterThan("c", value))).isFalse();
  }

  @Test
  void aDecimalThatTrinoQuotedSkipsFiles() throws IOException {
    mirror(
        "decimal(12,2)",
        "optional int64 c (DECIMAL(12,2))",
        List.of(150L),
        bounds(1, "\"1.50\"", "\"1.50\""));
    assertThat(values("c", equal("c", new BigDecimal("1.50")))).containsExactly("1.50");
    assertThat(scansTheFile(lessThan("c", new BigDecimal("1.50")))).isFalse();
  }

  @Test
  void aNaNThatArrowLeftOutOfTheMaximumIsFound() throws IOException {
    mirror("double", "optional double c", List.of(1.0, Double.NaN), bounds(2, "1.0", "1.0"));
    assertThat(values("c", isNaN("c"))).containsExactly("NaN");
    assertThat(scansTheFile(greaterThan("c", 5.0))).isTrue();
  }

  @Test
  void doublesWithNoNaNStillSkipFiles() throws IOException {
    mirror("double", "optional double c", List.of(1.0, 2.0), bounds(2, "1.0", "2.0"));
    assertThat(scansTheFile(greaterThan("c", 2.0))).isFalse();
  }

  @Test
  void longTextInARowGroupWithoutBoundsIsFound() throws IOException {
    String text = "z".repeat(5000);
    mirror(
        "string",
        "optional binary c (STRING)",
        List.of("a", text),
        bounds(70_000, "\"a\"", "\"a\""));
    assertThat(values("c", equal("c", text))).containsExactly(text);
  }

  @Test
  void aTimestampBoundWithNoZoneIsNotTakenForUtc() throws IOException {
    String local = "\"1980-01-01T05:30:00.000\"";
    long midnight = 315_532_800_000_000L;
    mirror(
        "timestamp",
        "optional int64 c (TIMESTAMP(MICROS,true))",
        List.of(midnight),
        bounds(1, local, local));
    assertThat(values("c", equal("c", midnight))).containsExactly("1980-01-01T00:00Z");
  }

  /** The Flink connector writes none. */
  @ParameterizedTest
  @ValueSource(strings = {"", "{}", "{\"numRecords\":9,\"maxValues\":{"})
  void statisticsThatAreAbsentOrMalformedComeFromTheFooter(String statistics) throws IOException {
    mirror("long", LONGS, List.of(1L, 2L), statistics);
    assertThat(values("c", equal("c", 2L))).containsExactly("2");
    assertThat(scansTheFile(equal("c", 3L))).isFalse();
    assertThat(TableReader.iceberg(folder.toString()).currentSnapshot().summary())
        .containsEntry("total-records", "2");
  }

  @Test
  void aNullCountBesideWideBoundsIsNotPassedOn() throws IOException {
    mirror(
        "long",
        LONGS,
        List.of(1L, 2L),
        "{\"numRecords\":2,\"nullCount\":{\"c\":1},\"tightBounds\":false}");
    try (CloseableIterable<FileScanTask> files =
        TableReader.iceberg(folder.toString()).newScan().includeColumnStats().planFiles()) {
      assertThat(files.iterator().next().file().nullValueCounts()).doesNotContainKey(1);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aRowThatComesBackFromUnderAVectorIsFound(boolean isTight) throws IOException {
    ByteArrayOutputStream vector = new ByteArrayOutputStream();
    DataOutputStream output = new DataOutputStream(vector);
    output.writeInt(Integer.reverseBytes(1681511377));
    Roaring64NavigableMap.bitmapOf(1).serializePortable(output);
    ForeignDeltaTable table = new ForeignDeltaTable(folder, "long", "string");
    ObjectNode hiding =
        table.add(
            ColumnFile.write(folder, LONGS, List.of(1L, 9L)),
            add ->
                add.put(
                        "stats",
                        bounds(2, "1", "1").replace("}}", "},\"tightBounds\":" + isTight + "}"))
                    .putObject("deletionVector")
                    .put("storageType", "i")
                    .put("pathOrInlineDv", Base85Codec.encodeBytes(vector.toByteArray()))
                    .put("sizeInBytes", vector.size())
                    .put("cardinality", 1));
    sync(SyncStatus.SYNCED);
    assertThat(values("c", equal("c", 9L))).isEmpty();
    assertThat(scansTheFile(equal("c", 10L))).isFalse();

    ObjectNode restored = hiding.deepCopy().put("stats", bounds(2, "1", "9"));
    restored.remove("deletionVector");
    table.commit("{\"remove\":" + hiding + "}", "{\"add\":" + restored + "}");
    sync(SyncStatus.SYNCED);
    assertThat(values("c", equal("c", 9L))).containsExactly("9");
  }

  /** Each value is what a cast of the text gives in Spark. */
  @ParameterizedTest
  @CsvSource({
    "string,'',''",
    "string,__HIVE_DEFAULT_PARTITION__,__HIVE_DEFAULT_PARTITION__",
    "integer,'',null",
    "date,__HIVE_DEFAULT_PARTITION__,null",
    "boolean,1,true",
    "boolean,False,false",
    "double,-inf,-Infinity",
    "'decimal(5,2)',1.5,1.50",
    "timestamp,2024-01-01T01:00:00.000001+01:00,2024-01-01T00:00:00.000001Z",
    "timestamp_ntz,2024-01-01T01:00:00+01:00,2024-01-01T01:00"
  })
  void aPartitionValueIsWhatSparkReads(String type, String text, String value) throws IOException {
    new ForeignDeltaTable(folder, "long", type).addRow(1, text);
    sync(SyncStatus.SYNCED);
    assertThat(values("p", Expressions.alwaysTrue())).containsExactly(value);
    assertThat(scansTheFile(isNull("p"))).isEqualTo(value.equals("null"));
  }

  @ParameterizedTest
  @CsvSource({"boolean,maybe", "byte,300", "'decimal(3,2)',10.5", "'decimal(5,2)',-1.-50"})
  void aPartitionValueThatIsNotOfItsTypeHoldsTheMirror(String type, String text) {
    new ForeignDeltaTable(folder, "long", type).addRow(1, text);
    SyncResult held = sync(SyncStatus.HELD);
    assertThat(held.code()).contains(DeltaHolds.INVALID_PARTITION_VALUE.code());
    assertThat(held.problem().orElseThrow()).contains("'" + text + "' of column p");
  }

  @ParameterizedTest
  @CsvSource({
    "timestampNtz, fromTheFuture, SYNCED",
    "fromTheFuture, fromTheFuture, HELD",
    "timestampNtz, collations-preview, HELD",
    "timestampNtz, redirectWriterOnly-preview, HELD"
  })
  void anUnknownFeatureHoldsTheMirrorIfItBearsOnReaders(
      String forReaders, String forWriters, SyncStatus expected) {
    ForeignDeltaTable table = new ForeignDeltaTable(folder, "long", "string");
    table.commit(
        """
        {"protocol":{"minReaderVersion":3,"minWriterVersion":7,\
        "readerFeatures":["%1$s"],"writerFeatures":["%1$s","%2$s"]}}"""
            .formatted(forReaders, forWriters));
    table.addRow(1, "a");
    assertThat(sync(expected).code().orElse(null))
        .isEqualTo(expected == SyncStatus.HELD ? DeltaHolds.UNKNOWN_FEATURE.code() : null);
  }
}
