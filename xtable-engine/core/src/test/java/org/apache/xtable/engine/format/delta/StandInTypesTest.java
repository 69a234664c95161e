package org.apache.xtable.engine.format.delta;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.xtable.engine.api.TableFormat.DELTA;
import static org.apache.xtable.engine.api.TableFormat.HUDI;
import static org.assertj.core.api.Assertions.assertThat;

import io.delta.kernel.data.Row;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Function;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.parquet.GenericParquetWriter;
import org.apache.iceberg.hadoop.HadoopTables;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.parquet.Parquet;
import org.apache.iceberg.types.Types;
import org.apache.xtable.engine.api.MirroredTable;
import org.apache.xtable.engine.api.SyncRequest;
import org.apache.xtable.engine.api.SyncResult;
import org.apache.xtable.engine.api.SyncStatus;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.hold.HoldReason;
import org.apache.xtable.engine.hold.Holds;
import org.apache.xtable.engine.testing.ColumnFile;
import org.apache.xtable.engine.testing.Engines;
import org.apache.xtable.engine.testing.TableReader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Iceberg's types that the other formats lack. Delta Kernel reads the mirrors. */
class StandInTypesTest {
  private static final UUID KEY = UUID.fromString("f79c3e09-677c-4bbd-a479-3f349cb785e7");

  @TempDir Path folder;

  private Table create(String type, boolean partitioned) {
    Schema schema =
        new Schema(
            optional(1, "c", Types.fromTypeName(type)), optional(2, "id", Types.LongType.get()));
    PartitionSpec.Builder spec = PartitionSpec.builderFor(schema);
    return new HadoopTables(Engines.HADOOP)
        .create(
            schema,
            (partitioned ? spec.identity("c") : spec).build(),
            Map.of("format-version", "3"),
            folder.toString());
  }

  private void append(Table table, Object value, Object partitionValue) throws IOException {
    Record partition = GenericRecord.create(table.spec().partitionType());
    if (table.spec().isPartitioned()) {
      partition.set(0, partitionValue);
    }
    DataWriter<Record> writer =
        Parquet.writeData(
                table.io().newOutputFile(folder + "/data/" + UUID.randomUUID() + ".parquet"))
            .forTable(table)
            .withPartition(partition)
            .createWriterFunc(GenericParquetWriter::create)
            .build();
    try (writer) {
      writer.write(
          GenericRecord.create(table.schema()).copy(table.schema().columns().get(0).name(), value));
    }
    table.newFastAppend().appendFile(writer.toDataFile()).commit();
  }

  private void importFile(Table table, String column, Object value) throws IOException {
    Path file = ColumnFile.write(folder.resolve("data"), "optional " + column, List.of(value));
    table
        .newFastAppend()
        .appendFile(
            DataFiles.builder(table.spec())
                .withPath(file.toString())
                .withFileSizeInBytes(Files.size(file))
                .withRecordCount(1)
                .build())
        .commit();
  }

  private void assertSyncs(TableFormat target) {
    MirroredTable table = Engines.open(Engines.spec(folder, target));
    Engines.assertStatus(Engines.sync(table), SyncStatus.SYNCED);
    assertThat(table.inspector(SyncRequest.INCREMENTAL).verify().get(0).problems()).isEmpty();
  }

  private String problem(TableFormat target, HoldReason reason) {
    SyncResult result = Engines.sync(Engines.open(Engines.spec(folder, target)));
    return Engines.assertHeld(result, reason).problem().orElseThrow();
  }

  private List<String> inDelta(Function<Row, Object> value) {
    assertSyncs(DELTA);
    return TableReader.rows(TableReader.delta(folder.toString()), row -> "" + value.apply(row));
  }

  @Test
  void aUuidIsItsBytesEvenAsAPartition() throws IOException {
    append(create("uuid", true), KEY, KEY);

    assertThat(inDelta(row -> HexFormat.of().formatHex(row.getBinary(0))))
        .containsExactly("f79c3e09677c4bbda4793f349cb785e7");
  }

  @Test
  void aTimeIsItsMicrosecondsEvenAsAPartition() throws IOException {
    append(create("time", true), LocalTime.parse("00:00:01.000002"), 1_000_002L);

    assertThat(inDelta(row -> row.getLong(0))).containsExactly("1000002");
  }

  @Test
  void aNanosecondTimestampIsItsNanosecondsAndHasBounds() throws IOException {
    append(create("timestamp_ns", false), LocalDateTime.parse("1969-12-31T23:59:59.999999993"), 0);

    assertThat(inDelta(row -> row.getLong(0))).containsExactly("-7");
    assertThat(folder.resolve("_delta_log/%020d.json".formatted(0)))
        .content()
        .contains("minValues\\\":{\\\"c\\\":-7}", "maxValues\\\":{\\\"c\\\":-7}");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "time         | int64 c (TIME(NANOS,false)) = 1",
        "timestamp_ns | int64 c (TIMESTAMP(MICROS,false)) = 1",
        "long         | int64 c (TIME(MICROS,false)) = 1"
      })
  void aNumberInAnotherUnitHolds(String type, String column) throws IOException {
    importFile(create(type, false), column, 5L);

    assertThat(problem(DELTA, Holds.STORED_TYPE)).contains("Column c has type " + type);
  }

  @Test
  void hudiIsHeldByAFileThatMarksAUuidEvenOnceItIsDropped() throws IOException {
    Table table = create("uuid", false);
    append(table, KEY, KEY);
    assertThat(problem(HUDI, Holds.UNSUPPORTED_TYPE)).contains("uuid", "off the table's targets");

    table.updateSchema().deleteColumn("c").commit();
    assertThat(problem(HUDI, Holds.UNSUPPORTED_TYPE)).contains("uuid", "Rewrite");
  }

  @ParameterizedTest
  @CsvSource({"DELTA", "HUDI"})
  void anUnsupportedTypeHoldsOnceAFileHoldsIt(TableFormat target) throws IOException {
    Table table = create("long", false);
    table.updateSchema().deleteColumn("c").commit();
    append(table, 5L, 0);
    assertSyncs(target);
    table.updateSchema().addColumn("c", Types.GeometryType.crs84()).commit();
    assertSyncs(target);
    assertThat(TableReader.columns(target, folder.toString())).contains("c");

    importFile(table, "binary c = 3", "POINT");
    assertThat(problem(target, Holds.UNSUPPORTED_TYPE)).contains("Column c has type geometry");
  }
}
