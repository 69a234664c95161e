package org.apache.xtable.it.exactness.files;

import static org.apache.xtable.it.harness.Format.DELTA;
import static org.apache.xtable.it.harness.Format.HUDI;
import static org.apache.xtable.it.harness.Format.ICEBERG;
import static org.apache.xtable.paimon.PaimonTable.row;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.paimon.schema.Schema;
import org.apache.paimon.schema.SchemaChange;
import org.apache.paimon.types.DataTypes;
import org.apache.xtable.it.harness.ForkedJvm;
import org.apache.xtable.it.harness.Format;
import org.apache.xtable.it.harness.LiveSpark;
import org.apache.xtable.it.harness.SparkLaunch;
import org.apache.xtable.it.harness.SparkLine;
import org.apache.xtable.it.harness.Workspace;
import org.apache.xtable.paimon.PaimonTable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Paimon's library writes and reads each table, and each mirror's own Spark reader has to agree.
 */
@Execution(ExecutionMode.CONCURRENT)
class ITPaimon {
  private static final String EXHAUSTIVE = "xtable.exhaustive";
  private static final LocalDate DAY = LocalDate.of(2024, 5, 6);
  private static final LocalDateTime TIME = LocalDateTime.of(2024, 3, 10, 2, 30, 1, 123_000_000);
  private static final Instant INSTANT = Instant.parse("1969-12-31T23:59:58.000001Z");

  private final SparkLine line =
      SparkLine.full().stream()
          .filter(each -> each.isAtLeast("3.5"))
          .findFirst()
          .orElse(SparkLine.SPARK_3_5);

  private static PaimonTable create(String name, Schema.Builder schema, String... options) {
    return PaimonTable.create(Workspace.newPath("paimon_" + name), schema, options);
  }

  private static Schema.Builder everyType() {
    return Schema.newBuilder()
        .column("id", DataTypes.INT())
        .column("p", DataTypes.STRING())
        .column("flag", DataTypes.BOOLEAN())
        .column("big", DataTypes.BIGINT())
        .column("f", DataTypes.FLOAT())
        .column("d", DataTypes.DOUBLE())
        .column("small", DataTypes.DECIMAL(5, 2))
        .column("large", DataTypes.DECIMAL(38, 10))
        .column("code", DataTypes.CHAR(3))
        .column("bytes", DataTypes.BYTES())
        .column("day", DataTypes.DATE())
        .column("micros", DataTypes.TIMESTAMP(6))
        .column(
            "s",
            DataTypes.ROW(
                DataTypes.FIELD(0, "n", DataTypes.INT()),
                DataTypes.FIELD(1, "list", DataTypes.ARRAY(DataTypes.STRING()))))
        .column("items", DataTypes.ARRAY(DataTypes.ROW(DataTypes.FIELD(0, "n", DataTypes.INT()))))
        .column("m", DataTypes.MAP(DataTypes.STRING(), DataTypes.ARRAY(DataTypes.INT())))
        .column("bag", DataTypes.MULTISET(DataTypes.STRING()));
  }

  private static Object[] full(int id, String partition, Object... more) {
    Object[] values =
        row(
            id,
            partition,
            true,
            Long.MIN_VALUE + id,
            0.1F,
            id == 1 ? Double.NaN : -0.5 * id,
            new BigDecimal("-999.99"),
            new BigDecimal("1234567890123456789012345678.0123456789"),
            "éa" + id % 10,
            new byte[] {0, -1},
            DAY.plusDays(id),
            TIME.minusYears(60).plusNanos(456_000),
            row(id, Arrays.asList("a", null)),
            Arrays.asList(row(1), null),
            Map.of("z", List.of(id)),
            Map.of("k", 2));
    return Stream.concat(Arrays.stream(values), Arrays.stream(more)).toArray();
  }

  /** The files' system columns have the ids of Iceberg's {@code _file} and {@code _pos}. */
  @Test
  void aPrimaryKeyTableWithDeletionVectors() {
    PaimonTable table =
        create(
            "flat",
            Schema.newBuilder()
                .column("id", DataTypes.INT())
                .column("v", DataTypes.STRING())
                .primaryKey("id"),
            "bucket=1",
            "deletion-vectors.enabled=true",
            "compaction.size-ratio=0");
    table.insert(
        IntStream.range(0, 2000).mapToObj(id -> row(id, "v" + id)).toArray(Object[][]::new));
    table.insert(row(2, "changed")).delete(row(3));
    assertMirrors(table, false, Map.of(HUDI, "HUDI_ROW_DELETES"));
  }

  @EnabledIfSystemProperty(named = EXHAUSTIVE, matches = "true")
  @Test
  void everyTypeBesideDeletionVectors() {
    PaimonTable table =
        create(
            "vectors",
            everyType()
                .column("at", DataTypes.TIMESTAMP_WITH_LOCAL_TIME_ZONE())
                .primaryKey("p", "id")
                .partitionKeys("p"),
            "bucket=1",
            "deletion-vectors.enabled=true",
            "compaction.size-ratio=0");
    table.insert(
        IntStream.range(0, 300)
            .mapToObj(id -> full(id, id < 299 ? "a" : "b c", INSTANT))
            .toArray(Object[][]::new));
    table.insert(row(2, "a", false)).delete(row(3, "a"));
    assertMirrors(table, false, Map.of(HUDI, "HUDI_ROW_DELETES"));
  }

  @EnabledIfSystemProperty(named = EXHAUSTIVE, matches = "true")
  @Test
  void aPrimaryKeyTableAfterAFullCompaction() {
    PaimonTable table =
        create(
            "compacted",
            everyType().column("at", DataTypes.TIMESTAMP_WITH_LOCAL_TIME_ZONE()).primaryKey("id"),
            "bucket=2",
            "data-file.thin-mode=true");
    table
        .insert(full(1, "a", Instant.EPOCH), full(2, "a"), full(3, "b"), row(4))
        .insert(full(2, "c"))
        .delete(row(3))
        .compact();
    assertMirrors(table, false, Map.of());
  }

  @EnabledIfSystemProperty(named = EXHAUSTIVE, matches = "true")
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void partitionsOfEachType(boolean hasLegacyNames) {
    PaimonTable table =
        create(
            "partitions",
            Schema.newBuilder()
                .column("id", DataTypes.INT())
                .column("p", DataTypes.STRING())
                .column("n", DataTypes.BIGINT())
                .column("flag", DataTypes.BOOLEAN())
                .column("day", DataTypes.DATE())
                .column("price", DataTypes.DECIMAL(20, 2))
                .column("millis", DataTypes.TIMESTAMP(3))
                .column("micros", DataTypes.TIMESTAMP(6))
                .partitionKeys("p", "n", "flag", "day", "price", "millis", "micros"),
            "partition.legacy-name=" + hasLegacyNames,
            "row-tracking.enabled=true");
    table.insert(
        row(
            1,
            "a longer value: 50%",
            -1L,
            true,
            DAY,
            new BigDecimal("1.50"),
            TIME,
            TIME.plusNanos(1000)),
        row(
            2,
            "é",
            2L,
            false,
            LocalDate.of(1969, 1, 1),
            BigDecimal.TEN,
            TIME.withNano(0).withSecond(0),
            TIME.minusYears(60)),
        row(3));
    assertMirrors(table, !hasLegacyNames, Map.of());
  }

  @EnabledIfSystemProperty(named = EXHAUSTIVE, matches = "true")
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void renamedWidenedAndReusedNames(boolean hasSideFiles) {
    // Delta 3 refuses a table whose int became a bigint.
    boolean widens = hasSideFiles || line.isAtLeast("4.0");
    PaimonTable table =
        create(
            "evolved",
            Schema.newBuilder()
                .column("id", DataTypes.INT())
                .column("v", DataTypes.STRING())
                .column("n", DataTypes.INT())
                .column("again", DataTypes.STRING())
                .column(
                    "s",
                    DataTypes.ROW(
                        DataTypes.FIELD(0, "a", DataTypes.INT()),
                        DataTypes.FIELD(1, "b", DataTypes.INT()))));
    table
        .insert(row(1, "a", 10, "old", row(1, 2)))
        .alter(
            SchemaChange.renameColumn("v", "w"),
            SchemaChange.updateColumnType("n", widens ? DataTypes.BIGINT() : DataTypes.INT()),
            SchemaChange.dropColumn("again"),
            SchemaChange.dropColumn(new String[] {"s", "b"}),
            SchemaChange.addColumn("again", DataTypes.STRING()))
        .insert(row(2, "b", widens ? (Object) (1L << 40) : (Object) 20, row(3), "new"));
    assertMirrors(
        table, hasSideFiles, hasSideFiles ? Map.of() : Map.of(HUDI, "HUDI_COLUMN_RENAMED"));
  }

  @EnabledIfSystemProperty(named = EXHAUSTIVE, matches = "true")
  @Test
  void aDroppedTimeColumnNeedsACopy() {
    PaimonTable table =
        create(
            "time",
            Schema.newBuilder().column("id", DataTypes.INT()).column("clock", DataTypes.TIME()));
    table.insert(row(1, 1000)).alter(SchemaChange.dropColumn("clock"));
    String code = "UNSUPPORTED_TYPE";
    assertMirrors(table, false, Map.of(HUDI, code, ICEBERG, code, DELTA, code));
    assertMirrors(table, true, Map.of());
  }

  @EnabledIfSystemProperty(named = EXHAUSTIVE, matches = "true")
  @ParameterizedTest
  @CsvSource({"parquet, deduplicate", "orc, partial-update", "avro, deduplicate"})
  void sideFilesMergeAndCast(String fileFormat, String engine) {
    PaimonTable table =
        create(
            fileFormat,
            everyType()
                .column("tiny", DataTypes.TINYINT())
                .column("millis", DataTypes.TIMESTAMP(3))
                .primaryKey("p", "id")
                .partitionKeys("p"),
            "bucket=1",
            "write-only=true",
            "file.format=" + fileFormat,
            "merge-engine=" + engine);
    table.insert(
        full(1, "a", (byte) -1, TIME), full(2, "a"), full(3, "a"), row(4, "a"), full(5, "b"));
    if (engine.equals("deduplicate")) {
      table.delete(row(3, "a"));
    } else {
      table.alter(
          SchemaChange.updateColumnType("small", DataTypes.DECIMAL(5, 1)),
          SchemaChange.updateColumnType("big", DataTypes.STRING()),
          SchemaChange.updateColumnType(new String[] {"s", "n"}, DataTypes.DOUBLE(), false));
    }
    table.insert(row(2, "a", false), row(6, "a"));
    assertMirrors(table, true, Map.of());
  }

  @EnabledIfSystemProperty(named = EXHAUSTIVE, matches = "true")
  @Test
  void theCommandLineSqlAndTheSweepFindATableByItsPath() {
    Path lake = Workspace.newFolder("paimon_lake");
    PaimonTable table =
        PaimonTable.create(
                lake.resolve("orders"), Schema.newBuilder().column("id", DataTypes.INT()))
            .insert(row(1));
    String path = table.folder().toString();
    try (ForkedJvm sync =
        SparkLaunch.on(line)
            .submit(
                line.bundle(),
                "org.apache.xtable.spark.XTableSparkSync",
                "--basepath",
                lake + "/*",
                "--targets",
                "DELTA",
                "--json")) {
      assertThat(sync.awaitExit()).as(sync.output()).isZero();
      assertThat(sync.output()).contains("\"status\":\"SYNCED\"");
    }
    try (LiveSpark job =
        LiveSpark.start(
            SparkLaunch.on(line)
                .withBundle()
                .extension("org.apache.xtable.spark.XTableExtensions")
                .conf("spark.extraListeners", "org.apache.xtable.spark.XTableSyncListener")
                .conf("spark.xtable.tables", path)
                .conf("spark.xtable.orders.sweep", "true")
                .conf("spark.xtable.targets", "DELTA"))) {
      table.insert(row(2));
      // The sweep follows a Spark job, at the latest at exit.
      job.session().sql("SELECT count(*) FROM range(3)");
      for (String call : List.of("plan", "sync", "status", "verify")) {
        assertThat(
                job.session()
                    .sql("CALL xtable." + call + "(table => '" + path + "', targets => 'ICEBERG')"))
            .singleElement()
            .asString()
            .containsPattern("EXACT|SYNCED|CURRENT|EQUAL");
      }
      job.finish();
    }
    assertThat(table.folder().resolve("_delta_log/00000000000000000001.json")).exists();
    assertMirrors(table, false, Map.of());
  }

  @EnabledIfSystemProperty(named = EXHAUSTIVE, matches = "true")
  @Test
  void aMigratedFileIsFoundByItsOldNames() throws IOException {
    PaimonTable table =
        create(
            "migrated",
            Schema.newBuilder().column("id", DataTypes.INT()).column("v", DataTypes.STRING()));
    GivenRows rows = new GivenRows(table.sparkType(), List.of(row(1, "a"), row(2, null)));
    table
        .adopt(rows.writeInto(LiveSpark.shared(line), table.folder().resolve("bucket-0")), 2)
        .alter(SchemaChange.renameColumn("v", "w"))
        .insert(row(3, "c"));
    assertMirrors(
        table, false, Map.of(HUDI, "HUDI_COLUMN_RENAMED", DELTA, "DELTA_NO_MAPPING_FITS"));
  }

  private void assertMirrors(PaimonTable table, boolean hasSideFiles, Map<Format, String> holds) {
    new GivenRows(table.sparkType(), table.rows())
        .assertMirrored(LiveSpark.shared(line), table.folder(), hasSideFiles, holds);
  }
}
