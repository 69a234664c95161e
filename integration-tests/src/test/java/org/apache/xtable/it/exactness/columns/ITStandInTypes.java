package org.apache.xtable.it.exactness.columns;

import static org.apache.xtable.it.exactness.fixture.Expectation.held;
import static org.apache.xtable.it.harness.Format.DELTA;
import static org.apache.xtable.it.harness.Format.HUDI;
import static org.apache.xtable.it.harness.Format.ICEBERG;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Types;
import org.apache.xtable.it.exactness.fixture.Expectation;
import org.apache.xtable.it.exactness.fixture.IcebergEdits;
import org.apache.xtable.it.exactness.fixture.SourceTable;
import org.apache.xtable.it.exactness.fixture.Sources;
import org.apache.xtable.it.harness.BundleSync;
import org.apache.xtable.it.harness.Format;
import org.apache.xtable.it.judge.Contents;
import org.apache.xtable.it.judge.Judge;

/** A type that a mirror lacks reads as its stored bytes or number, or as nulls. */
class ITStandInTypes {
  /** Iceberg's Spark reader refuses times, so a twin table has the values that are expected. */
  @Sources(value = ICEBERG, since = "3.5", needs = HUDI)
  void uuidsTimesAndNanosecondsReachDeltaAndHoldHudiOnceAFileHasThem(SourceTable table) {
    table.property("format-version", "3").create("id INT").insert("(1)");
    IcebergEdits.apply(table, ITStandInTypes::addColumns);
    SourceTable twin =
        table
            .another(DELTA)
            .create(
                "id INT, key BINARY, at BIGINT, ns BIGINT, zoned BIGINT, keys ARRAY<BINARY>, shape STRING, nothing STRING")
            .insert("(1, NULL, NULL, NULL, NULL, NULL, NULL, NULL)");
    Contents allNull = twin.contents();
    table.withHudiBounds().sync();
    table.judge().assertExact(allNull, table.read(HUDI));

    IcebergEdits.apply(table, ITStandInTypes::addRows);
    twin.insert(
        """
        (2, X'F0000000000000000000000000000001', 86399999999, -1, 1700000000000000001,
          array(X'F0000000000000000000000000000001'), NULL, NULL),
        (3, X'10000000000000000000000000000002', 0, 1, NULL, array(), NULL, NULL)
        """);
    Map<Format, BundleSync.Result> results = table.mirrors().sync();
    assertThat(results.get(DELTA)).matches(Expectation.exact(DELTA)::allows);
    new Judge(table.spark(), Judge.Depth.EDGES).assertExact(twin.contents(), table.read(DELTA));
    assertThat(results.get(HUDI)).matches(held(HUDI, "UNSUPPORTED_TYPE").saying("uuid")::allows);
  }

  @Sources(value = DELTA, needs = HUDI)
  void aMapWithNumbersAsKeysHoldsHudiOnceAFileHasIt(SourceTable table) {
    table.create("id INT").insert("(1)").sql("ALTER TABLE $t ADD COLUMN m MAP<INT, STRING>");
    table.assertMirrors();

    table.insert("(2, map(1, 'a'))");
    table.assertMirrors(held(HUDI, "UNSUPPORTED_TYPE").saying("map with int keys"));
  }

  private static void addColumns(Table table) {
    table
        .updateSchema()
        .addColumn("key", Types.UUIDType.get())
        .addColumn("at", Types.TimeType.get())
        .addColumn("ns", Types.TimestampNanoType.withoutZone())
        .addColumn("zoned", Types.TimestampNanoType.withZone())
        .addColumn("keys", Types.ListType.ofOptional(1, Types.UUIDType.get()))
        .addColumn("shape", Types.GeometryType.crs84())
        .addColumn("nothing", Types.UnknownType.get())
        .commit();
  }

  private static void addRows(Table table) {
    Record empty =
        GenericRecord.create(table.schema().select("id", "key", "at", "ns", "zoned", "keys"));
    // Java sorts this UUID before the other, and Spark sorts its bytes after them.
    UUID high = new UUID(0xF000_0000_0000_0000L, 1);
    IcebergEdits.append(
        table,
        List.of(
            empty.copy(
                Map.of(
                    "id", 2,
                    "key", high,
                    "at", LocalTime.parse("23:59:59.999999"),
                    "ns", LocalDateTime.parse("1969-12-31T23:59:59.999999999"),
                    "zoned", OffsetDateTime.parse("2023-11-14T23:13:20.000000001+01:00"),
                    "keys", List.of(high))),
            empty.copy(
                Map.of(
                    "id",
                    3,
                    "key",
                    new UUID(0x1000_0000_0000_0000L, 2),
                    "at",
                    LocalTime.MIDNIGHT,
                    "ns",
                    LocalDateTime.parse("1970-01-01T00:00:00.000000001"),
                    "keys",
                    List.of()))));
  }
}
