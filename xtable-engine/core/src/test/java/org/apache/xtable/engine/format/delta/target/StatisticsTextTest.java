package org.apache.xtable.engine.format.delta.target;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.format.delta.log.DeltaLog;
import org.apache.xtable.engine.format.delta.log.DeltaSnapshot;
import org.apache.xtable.engine.format.delta.log.action.AddFile;
import org.apache.xtable.engine.format.delta.log.action.Metadata;
import org.apache.xtable.engine.format.delta.log.action.Protocol;
import org.apache.xtable.engine.format.delta.read.AddReader;
import org.apache.xtable.engine.model.ColumnPath;
import org.apache.xtable.engine.model.ColumnStatistics;
import org.apache.xtable.engine.model.DataType;
import org.apache.xtable.engine.model.DataType.Kind;
import org.apache.xtable.engine.model.Field;
import org.apache.xtable.engine.model.FileMetrics;
import org.apache.xtable.engine.model.TableDefinition;
import org.apache.xtable.engine.model.TableSchema;
import org.apache.xtable.engine.model.Value;
import org.apache.xtable.engine.spi.TableContext;
import org.apache.xtable.engine.storage.Storage;
import org.apache.xtable.engine.testing.Engines;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The JSON of a file's statistics, as a mirror gets it and as a source may give it. */
class StatisticsTextTest {
  private static final DataType LONG = DataType.of(Kind.LONG);
  private static final DataType STRING = DataType.of(Kind.STRING);
  private static final DataType TIMESTAMP = DataType.of(Kind.TIMESTAMP);
  private static final DataType BOOLEAN = DataType.of(Kind.BOOLEAN);
  private static final TableSchema SCHEMA =
      new TableSchema(
          List.of(
              field("id", LONG),
              field("s", struct(field("inner", struct(field("a", LONG))), field("ok", BOOLEAN))),
              field("q\"t", STRING),
              field("at", TIMESTAMP),
              field("unknown", struct(field("b", LONG)))),
          TableSchema.Lookup.BY_NAME,
          Set.of());
  private static final DeltaLayout LAYOUT =
      DeltaLayout.preferred(TableDefinition.of(SCHEMA, List.of(), true), false, Optional.empty());

  @TempDir Path folder;

  @Test
  void whatIsUnknownIsLeftOutAndTimesAreRoundedOutwards() {
    Value time = Value.ofInstant(Instant.parse("1969-12-31T23:59:59.999001Z"));
    Value early = Value.ofInstant(Instant.parse("0001-02-03T04:05:06.007008Z"));
    Map<ColumnPath, ColumnStatistics> columns =
        Map.of(
            ColumnPath.of("s", "inner", "a"),
            ColumnStatistics.of(LONG, Value.ofLong(-1), null, null),
            ColumnPath.of("s", "ok"),
            ColumnStatistics.of(BOOLEAN, Value.ofBoolean(false), Value.ofBoolean(true), 2L),
            ColumnPath.of("q\"t"),
            ColumnStatistics.of(STRING, Value.ofString("a\n\\"), Value.ofString("z,"), 0L),
            ColumnPath.of("at"),
            ColumnStatistics.of(TIMESTAMP, early, time, null));
    StatisticsWriter writer = new StatisticsWriter(LAYOUT);

    assertThat(writer.write(new FileMetrics(5, columns)))
        .isEqualTo(
            """
            {"numRecords":5,\
            "minValues":{"s":{"inner":{"a":-1}},"q\\"t":"a\\n\\\\","at":"0001-02-03T04:05:06.007Z"},\
            "maxValues":{"q\\"t":"z,","at":"1970-01-01T00:00:00.000Z"},\
            "nullCount":{"s":{"ok":2},"q\\"t":0},"tightBounds":false}""");
    assertThat(writer.write(new FileMetrics(1, Map.of())))
        .isEqualTo(
            """
            {"numRecords":1,"minValues":{},"maxValues":{},"nullCount":{},"tightBounds":false}""");
  }

  @Test
  void aSourcesColumnsAreFoundInAnyOrderAndAmongOthers() {
    FileMetrics metrics =
        read(
            """
            {"minValues":{"gone":{"id":7},"q\\"t":"a","s":{"s":1,"inner":{"a":3,"inner":4}},"id":1,"":8},
             "nullCount": { "id" : 0, "s" : 9, "q\\"t" : 2, "at" : [1], "unknown" : {"b":1}, "idx" : 3 },
             "numRecords":5}""");

    assertThat(metrics.recordCount()).isEqualTo(5);
    assertThat(metrics.columns().entrySet())
        .map(
            column ->
                "%s %s %s"
                    .formatted(
                        column.getKey(),
                        column.getValue().lower().orElse(null),
                        column.getValue().nullCount().orElse(null)))
        .containsExactlyInAnyOrder("id 1 0", "s.inner.a 3 null", "q\"t a 2", "unknown.b null 1");
  }

  private FileMetrics read(String statistics) {
    Storage storage = new Storage(Engines.HADOOP, folder.toString());
    TableContext table =
        new TableContext(
            Engines.spec(folder, TableFormat.ICEBERG).build(),
            storage,
            storage.tableFolder(),
            storage.tableFolder());
    String schema = new DeltaSchemaWriter(LAYOUT, Map.of()).write();
    DeltaSnapshot snapshot =
        DeltaSnapshot.of(
            0,
            Protocol.of(1, 2, List.of(), Set.of()),
            Metadata.of(Optional.empty(), "t", schema, List.of(), Map.of()),
            null);
    return new AddReader(table, new DeltaLog(table, table.basePath()), snapshot, true)
        .read(AddFile.of("file", Map.of(), 1, 0, statistics))
        .metrics();
  }

  private static Field field(String name, DataType type) {
    return Field.of(name, type, true);
  }

  private static DataType struct(Field... fields) {
    return DataType.struct(List.of(fields));
  }
}
