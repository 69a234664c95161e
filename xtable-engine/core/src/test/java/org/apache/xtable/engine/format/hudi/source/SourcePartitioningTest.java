package org.apache.xtable.engine.format.hudi.source;

import static java.util.stream.Collectors.joining;
import static org.apache.xtable.engine.testing.Engines.assertThrowsHold;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Instant;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.xtable.engine.format.hudi.table.TableProperties;
import org.apache.xtable.engine.model.ColumnPath;
import org.apache.xtable.engine.model.ColumnStatistics;
import org.apache.xtable.engine.model.DataType;
import org.apache.xtable.engine.model.DataType.Kind;
import org.apache.xtable.engine.model.Field;
import org.apache.xtable.engine.model.FileMetrics;
import org.apache.xtable.engine.model.Partition;
import org.apache.xtable.engine.model.Value;
import org.apache.xtable.engine.testing.Engines;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The expected values are those that Hudi's Spark reader parses from a folder. */
class SourcePartitioningTest {
  private static final long NOON = Value.ofInstant(Instant.parse("2024-01-15T12:00:00Z")).asLong();
  private static final long HOUR = 3_600_000_000L;
  private static final List<Field> COLUMNS =
      List.of(
          Field.of("city", DataType.of(Kind.STRING), false),
          Field.of("code", DataType.of(Kind.INT), true),
          Field.of("day", DataType.of(Kind.DATE), true),
          Field.of("ts", DataType.of(Kind.TIMESTAMP), true));

  private static SourcePartitioning partitioning(String spec, String fields, String... settings) {
    Map<String, String> values = new HashMap<>(Map.of(TableProperties.PARTITION_FIELDS, fields));
    Arrays.stream(settings)
        .map(setting -> setting.split("=", 2))
        .forEach(setting -> values.put(setting[0], setting[1]));
    return new SourcePartitioning(
        new TableProperties(values),
        Engines.spec("/table").partitionSpec(spec == null ? "auto" : spec).build(),
        ZoneOffset.ofHours(1),
        COLUMNS);
  }

  /** A file of one city and one day, with timestamps from noon on. */
  private static String describe(SourcePartitioning partitioning, String folder, long hours) {
    Map<ColumnPath, ColumnStatistics> columns =
        Map.of(
            ColumnPath.of("city"),
                bounds(Kind.STRING, Value.ofString("x/y"), Value.ofString("x/y")),
            ColumnPath.of("day"), bounds(Kind.DATE, Value.ofLong(19737), Value.ofLong(19737)),
            ColumnPath.of("ts"),
                bounds(Kind.TIMESTAMP, Value.ofLong(NOON), Value.ofLong(NOON + hours * HOUR)));
    Partition partition = partitioning.of(folder, () -> new FileMetrics(2, columns));
    return partition.fields().stream()
        .map(field -> field + "=" + partition.value(field).map(Value::toString).orElse("null"))
        .collect(joining(" "));
  }

  private static ColumnStatistics bounds(Kind kind, Value lower, Value upper) {
    return ColumnStatistics.of(DataType.of(kind), lower, upper, 0L);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          city      | New York                   | identity(city)=New York
          city      | city=a%2Fb                 | identity(city)=a/b
          city      | 50%                        | identity(city)=50%
          city      | k=v                        | identity(city)=v
          city      | __HIVE_DEFAULT_PARTITION__ | identity(city)=null
          city      | 2024/01/15                 | identity(city)=2024/01/15
          city      | city=a/b%20                | identity(city)=a/b%20
          city,code | city=a/b/code=7            | identity(city)=a/b identity(code)=7
          code,day  | 7/2024-01-16               | identity(code)=7 identity(day)=19738
          day       | 2024/01/15                 | identity(day)=19737
          city,day  | x/y/2024-01-15             | identity(city)=x/y identity(day)=19737
          ts        | ts=1970-01-01 01%3A00%3A01 | identity(ts)=1000000
          ts        | 1705320000000000           | identity(ts)=null
          """)
  void readsValuesFromFolders(String fields, String folder, String expected) {
    assertThat(describe(partitioning(null, fields), folder, 0)).isEqualTo(expected);
  }

  @Test
  void holdsWhenNeitherFolderNorBoundsTell() {
    assertThrowsHold(
            "HUDI_UNCLEAR_PARTITION_VALUE",
            () -> describe(partitioning(null, "city,code"), "x/y/7", 0))
        .hasMessageContainingAll("column code", "urlencode");
  }

  @Test
  void putsPartitionColumnsLastAndMakesUpDroppedOnes() {
    SourcePartitioning dropping =
        partitioning(null, "region,city", TableProperties.DROPS_PARTITION_COLUMNS + "=true");
    assertThat(dropping.columns())
        .extracting(Field::name)
        .containsExactly("code", "day", "ts", "region", "city");
    assertThat(dropping.columns()).allMatch(Field::nullable);
  }

  @Test
  void infersATimeUnitThatEachFileHasToProve() {
    SourcePartitioning byDay =
        partitioning(
            null,
            "ts",
            "hoodie.table.keygenerator.type=TIMESTAMP",
            "hoodie.keygen.timebased.output.dateformat=yyyy/MM/dd");
    assertThat(byDay.readsFolders()).isFalse();
    assertThat(describe(byDay, "2024/01/15", 11)).isEqualTo("day(ts)=19737");
    assertThat(describe(byDay, "2024/01/15", 12)).isEmpty();
  }

  @Test
  void mixesFolderAndFileValuesForACustomGenerator() {
    String[] settings = {
      "hoodie.table.keygenerator.class=org.apache.hudi.keygen.CustomKeyGenerator",
      "hoodie.keygen.timebased.output.dateformat=yyyyMM"
    };
    assertThat(describe(partitioning(null, "code:SIMPLE,ts:TIMESTAMP", settings), "7/202401", 0))
        .isEqualTo("identity(code)=7 month(ts)=648");
    assertThat(partitioning(null, "code,ts", settings).readsFolders()).isFalse();
  }

  @Test
  void takesAnOrderingColumnFromTheFiles() {
    assertThat(partitioning(null, "code", "hoodie.table.ordering.fields=code").fields()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"ts:HOUR:yyyy/MM/dd HH:mm,city:VALUE", " TS : hour , City:value, "})
  void followsAPartitionSpec(String spec) {
    assertThat(describe(partitioning(spec, ""), "any", 0))
        .isEqualTo("hour(ts)=473700 identity(city)=x/y");
  }

  @ParameterizedTest
  @CsvSource({
    "ts, has no type",
    "when:DAY, no column \"when\"",
    "ts:WEEK, not a partition type",
    "ts:DAY:bad, not a date pattern"
  })
  void explainsABadPartitionSpec(String spec, String message) {
    assertThatThrownBy(() -> partitioning(spec, "ts")).hasMessageContaining(message);
  }
}
