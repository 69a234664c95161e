package org.apache.xtable.engine.parquet;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.apache.parquet.bytes.BytesUtils;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.NanoTime;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.Statistics;
import org.apache.parquet.format.Util;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.apache.xtable.engine.api.SyncRequest;
import org.apache.xtable.engine.hold.HeldException;
import org.apache.xtable.engine.hold.Remedy;
import org.apache.xtable.engine.model.ColumnPath;
import org.apache.xtable.engine.model.ColumnStatistics;
import org.apache.xtable.engine.model.DataFile;
import org.apache.xtable.engine.model.DataType;
import org.apache.xtable.engine.model.DataType.Kind;
import org.apache.xtable.engine.model.Field;
import org.apache.xtable.engine.model.FileMetrics;
import org.apache.xtable.engine.model.Partition;
import org.apache.xtable.engine.model.PartitionField;
import org.apache.xtable.engine.model.TableSchema;
import org.apache.xtable.engine.model.Value;
import org.apache.xtable.engine.parquet.footer.FooterBytes;
import org.apache.xtable.engine.storage.Storage;
import org.apache.xtable.engine.task.LocalCluster;
import org.apache.xtable.engine.testing.Engines;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The zone Test/Town is in this module's stand-in for Spark's table of conversions. */
class ValueCheckTest {
  private static final ColumnPath X = ColumnPath.of("x");
  private static final Field CHAR_2 = field(Kind.STRING).withCharWidth(2);
  private static final Map<String, String> SPARK_2 = Map.of("org.apache.spark.version", "2.4.8");
  private static final int ROWS_PER_GROUP = 100;

  @TempDir Path folder;
  private final Map<ColumnPath, ColumnStatistics> claimed = new HashMap<>();
  private final List<String> limits = new ArrayList<>();
  private Storage storage;
  private Footers footers;

  @BeforeEach
  void open() {
    storage = new Storage(Engines.HADOOP, folder.toString());
    footers = new Footers(storage);
  }

  @ParameterizedTest
  @CsvSource({
    "DE, ''",
    "abc, ''",
    "'D ', ''",
    "😀é, ''",
    "D, DELTA_CHAR_COLUMN",
    "😀, DELTA_CHAR_COLUMN",
    "'', DELTA_CHAR_COLUMN"
  })
  void aCharsWidthIsInCodePoints(String text, String outcome) throws IOException {
    // Between the bounds, and in the last row group.
    List<String> repeated = new ArrayList<>(List.of("  ", "😀😀"));
    Stream.generate(() -> "FR").limit(3 * ROWS_PER_GROUP).forEach(repeated::add);
    repeated.add(text);
    assertThat(outcome(CHAR_2, false, texts(repeated))).as("in a dictionary").isEqualTo(outcome);
    assertThat(outcome(CHAR_2, false, texts(List.of("  ", text, "😀😀")))).isEqualTo(outcome);
  }

  @Test
  void aShortPartitionValueHolds() throws IOException {
    DataFile stored = texts(List.of("DE"));
    Partition partition =
        Partition.of(
            List.of(PartitionField.identity(X)), List.of(Optional.of(Value.ofString("D"))));
    DataFile file =
        new DataFile(stored.location(), stored.size(), 0, partition, null, stored::metrics);
    assertThat(outcome(CHAR_2, false, file)).isEqualTo("DELTA_CHAR_COLUMN");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aBatchIsReadAheadForEveryMirror(boolean onExecutors) throws IOException {
    if (onExecutors) {
      footers.reset(SyncRequest.INCREMENTAL.withCluster(new LocalCluster(Engines.HADOOP), 0));
    }
    List<DataFile> files = List.of(texts(List.of("DE")), texts(List.of("D")));
    FileCheck first = check(CHAR_2, false);
    readAheadAndDelete(files);

    for (FileCheck check : List.of(first, check(CHAR_2, true))) {
      assertThat(files).map(file -> outcome(check, file)).containsExactly("", "DELTA_CHAR_COLUMN");
    }
  }

  @Test
  void aFooterIsReadOnceWhereTheSourceHasNoBounds() throws IOException {
    DataFile file = dates(Map.of(), "0001-01-01 2024-01-01");
    FileCheck check = check(field(Kind.DATE), true);
    readAheadAndDelete(List.of(file));
    assertThat(outcome(check, file)).isEqualTo("ANCIENT_DATES");
  }

  @ParameterizedTest
  @CsvSource({
    "1582-10-15 2024-01-01, ''",
    "0200-03-01 0300-02-28 2024-01-01, ''",
    "1582-10-14, JULIAN_CALENDAR",
    "0200-02-28, JULIAN_CALENDAR",
    "0250-01-01 0300-03-01 2024-01-01, JULIAN_CALENDAR"
  })
  void julianDatesHoldOnlyWhereTheCalendarsDiffer(String days, String outcome) throws IOException {
    assertThat(outcome(field(Kind.DATE), false, dates(SPARK_2, days))).isEqualTo(outcome);
    assertThat(outcome(field(Kind.DATE), true, dates(SPARK_2, days)))
        .as("if both convert")
        .isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    ", -2208988800, ''",
    ", -2208988801, JULIAN_CALENDAR",
    "Test/Town, -3000000000, ''",
    "Test/Town, -3000000001, JULIAN_CALENDAR",
    "Test/Town, -7500000000, ''",
    "Test/Town, -9000000001, JULIAN_CALENDAR",
    "Test/Unlisted, -2208988801, JULIAN_CALENDAR",
    "GMT+01:00, -12219296400, ''",
    "GMT+01:00, -12219296401, JULIAN_CALENDAR",
    "+01:00, -12219296400, JULIAN_CALENDAR"
  })
  void julianTimesAreJudgedInTheWritersZone(String zone, long second, String outcome)
      throws IOException {
    Map<String, String> marks = new HashMap<>(SPARK_2);
    if (zone != null) {
      marks.put("org.apache.spark.timeZone", zone);
    }
    List<Long> seconds = List.of(second, 0L);
    DataFile millis =
        write(
            "int64 x (TIMESTAMP(MILLIS,true))",
            marks,
            seconds,
            (row, time) -> row.add(0, time * 1000));
    assertThat(outcome(field(Kind.TIMESTAMP), false, millis)).isEqualTo(outcome);
    assertThat(outcome(field(Kind.TIMESTAMP), false, int96(marks, seconds))).isEqualTo(outcome);
  }

  @Test
  void aBoundOfConvertedTimesIsTrustedOnlyWellAfter1900() throws IOException {
    DataFile file = int96(SPARK_2, List.of(-2208988900L));
    DataType type = DataType.of(Kind.TIMESTAMP);
    claimed.put(
        X,
        ColumnStatistics.of(
            type, Value.ofInstant(Instant.parse("1900-01-01T00:07:10Z")), null, null));
    assertThat(outcome(field(Kind.TIMESTAMP), false, file)).isEqualTo("JULIAN_CALENDAR");

    file = int96(SPARK_2, List.of(0L));
    claimed.put(X, ColumnStatistics.of(type, Value.ofLong(0), null, null));
    footers.columnsOf(file);
    Files.delete(pathOf(file));
    assertThat(outcome(field(Kind.TIMESTAMP), false, file)).as("without a read").isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"1000-01-01 2024-01-01, false", "1600-01-01 2024-01-01, true"})
  void aFootersBoundsAreNotThoseOfConvertedDates(String days, boolean isBounded)
      throws IOException {
    FileMetrics metrics = footers.of(dates(SPARK_2, days)).metrics(schema(field(Kind.DATE)));
    assertThat(metrics.columns().get(X).lower().isPresent()).isEqualTo(isBounded);
  }

  @Test
  void ancientValuesLimitOnlySparkAndOnlyInFilesThatNameNoCalendar() throws IOException {
    Field date = field(Kind.DATE);
    assertThat(outcome(date, true, dates(Map.of(), "1582-10-14"))).isEqualTo("ANCIENT_DATES");
    assertThat(outcome(date, true, dates(Map.of(), "1582-10-15"))).isEmpty();
    assertThat(outcome(date, false, dates(Map.of(), "0001-01-01"))).isEmpty();
    assertThat(
            outcome(date, true, dates(Map.of("org.apache.spark.version", "3.5.1"), "0001-01-01")))
        .isEmpty();
    assertThat(outcome(field(Kind.TIMESTAMP), true, int96(Map.of(), List.of(-2208988801L))))
        .isEqualTo("ANCIENT_DATES");
    DataFile local =
        write(
            "int64 x (TIMESTAMP(MICROS,false))",
            Map.of(),
            List.of(Long.MIN_VALUE / 1000),
            (row, time) -> row.add(0, time));
    assertThat(outcome(field(Kind.TIMESTAMP_NTZ), true, local)).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "-1.25, ''",
    "20, ''",
    "NaN, ''",
    "0.00390625, ''",
    "0.1, FLOAT_WIDENED",
    "0.333333, FLOAT_WIDENED"
  })
  void aWidenedFloatHoldsIfItsTextIsAnotherDouble(float value, String outcome) throws IOException {
    assertThat(Double.valueOf(Float.toString(value)).equals((double) value))
        .isEqualTo(outcome.isEmpty());
    TableSchema schema =
        new TableSchema(
            List.of(field(Kind.DOUBLE)),
            TableSchema.Lookup.BY_NAME,
            Set.of(TableSchema.Drift.FLOATS_AS_TEXT));
    FileCheck check =
        new FileCheck(footers, schema, new ReaderByName(true), file -> (limit, column) -> {});
    for (List<Float> values : List.of(List.of(value), List.of(-100f, value, 100f))) {
      DataFile file = write("float x", Map.of(), values, (row, number) -> row.add(0, number));
      assertThat(outcome(check, file)).isEqualTo(outcome);
    }
  }

  @Test
  void anEmptiedStructHoldsUnlessItIsAlwaysNull() throws IOException {
    Field struct = Field.of("x", DataType.struct(List.of(field(Kind.INT))), true);
    String stored = "group x { optional int32 old; }";
    DataFile nulls = write(stored, Map.of(), List.of(1), (row, value) -> {});
    DataFile ofNulls = write(stored, Map.of(), List.of(1), (row, value) -> row.addGroup(0));
    DataFile valued =
        write(stored, Map.of(), List.of(1), (row, value) -> row.addGroup(0).add(0, value));

    assertThat(List.of(nulls, ofNulls, valued))
        .map(file -> outcome(struct, true, file))
        .containsExactly("", "EMPTIED_STRUCT", "EMPTIED_STRUCT");
  }

  @Test
  void aStructAroundAnEmptiedOneMustBeNullToo() throws IOException {
    Field inner = Field.of("x", DataType.struct(List.of(field(Kind.INT))), true);
    Field outer = Field.of("x", DataType.struct(List.of(inner)), true);
    DataFile file =
        write(
            "group x { optional group x { optional int32 old; } }",
            Map.of(),
            List.of(1),
            (row, value) -> row.addGroup(0));

    assertThat(outcome(outer, true, file)).isEqualTo("EMPTIED_STRUCT");
  }

  @ParameterizedTest
  @CsvSource({
    "0001-01-01 1582-10-04 1582-10-15, ANCIENT_DATES, ''",
    "1582-10-05, SKIPPED_DAYS, SKIPPED_DAYS",
    "0001-01-01 1582-10-14 2024-01-01, SKIPPED_DAYS, SKIPPED_DAYS"
  })
  void theSkippedDaysHoldWhereOnlyTheMirrorsReaderIsSparks(
      String days, String unsigned, String signed) throws IOException {
    Field date = field(Kind.DATE);
    Map<String, String> spark3 = Map.of("org.apache.spark.version", "3.5.1");
    assertThat(outcome(ofIceberg(date), dates(Map.of(), days))).isEqualTo(unsigned);
    assertThat(outcome(ofIceberg(date), dates(spark3, days))).isEqualTo(signed);
    assertThat(outcome(date, true, dates(spark3, days))).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "1582-10-04T05:59:59Z, ANCIENT_DATES",
    "1582-10-04T06:00:00Z, SKIPPED_DAYS",
    "1582-10-15T17:59:59Z, SKIPPED_DAYS",
    "1582-10-15T18:00:00Z, ANCIENT_DATES"
  })
  void aTimestampHoldsIfItsDayIsSkippedInAnyZone(Instant time, String outcome) throws IOException {
    DataFile file =
        write(
            "int64 x (TIMESTAMP(MILLIS,true))",
            Map.of(),
            List.of(time.toEpochMilli(), 0L),
            (row, millis) -> row.add(0, millis));
    assertThat(outcome(ofIceberg(field(Kind.TIMESTAMP)), file)).isEqualTo(outcome);
  }

  @ParameterizedTest
  @CsvSource({"FLOAT, 1", "FLOAT, 50", "DOUBLE, 1", "DOUBLE, 50"})
  void aNaNHoldsIfItsWriterLeftItOutOfTheBounds(Kind kind, int repeats) throws IOException {
    // Many equal values get a dictionary.
    List<Double> numbers = Collections.nCopies(repeats, 1.5);
    List<Double> withNaN = Stream.concat(numbers.stream(), Stream.of(Double.NaN)).toList();

    assertThat(outcome(ofIceberg(field(kind)), asArrows(floats(kind, withNaN))))
        .isEqualTo("HIDDEN_NAN");
    assertThat(outcome(ofIceberg(field(kind)), asArrows(floats(kind, numbers)))).isEmpty();
    assertThat(outcome(ofIceberg(field(kind)), floats(kind, withNaN))).isEmpty();
    assertThat(outcome(field(kind), true, asArrows(floats(kind, withNaN))))
        .as("if the source's reader loses it too")
        .isEmpty();
  }

  private DataFile floats(Kind kind, List<Double> values) throws IOException {
    return kind == Kind.FLOAT
        ? write("float x", Map.of(), values, (row, value) -> row.add(0, value.floatValue()))
        : write("double x", Map.of(), values, (row, value) -> row.add(0, value));
  }

  /** Gives the file the footer that Arrow would, whose maximum is a number. */
  private DataFile asArrows(DataFile file) throws IOException {
    byte[] bytes = Files.readAllBytes(pathOf(file));
    byte[] stored = FooterBytes.read(storage, file.location(), file.size());
    FileMetaData footer = Util.readFileMetaData(new ByteArrayInputStream(stored));
    Statistics bounds =
        footer.getRow_groups().get(0).getColumns().get(0).getMeta_data().getStatistics();
    bounds.setMax_value(bounds.getMin_value()).setMax(bounds.getMin());
    ByteArrayOutputStream changed = new ByteArrayOutputStream();
    int start = bytes.length - stored.length - 2 * Integer.BYTES;
    changed.write(bytes, 0, start);
    Util.writeFileMetaData(footer.setCreated_by("parquet-cpp-arrow version 25.0.0"), changed);
    BytesUtils.writeIntLittleEndian(changed, changed.size() - start);
    changed.write(bytes, bytes.length - Integer.BYTES, Integer.BYTES);
    Files.write(pathOf(file), changed.toByteArray());
    return new DataFile(file.location(), changed.size(), 0, Partition.NONE, null, file::metrics);
  }

  /** The check for a mirror that Spark's Parquet reader reads, of an Iceberg source. */
  private FileCheck ofIceberg(Field field) {
    return new FileCheck(
        footers,
        new TableSchema(List.of(field.withId(1)), TableSchema.Lookup.BY_ID_OR_EXACT_NAME, Set.of()),
        new ReaderByName(true),
        file -> (limit, column) -> limits.add(limit.code()));
  }

  private void readAheadAndDelete(List<DataFile> files) throws IOException {
    footers.readAhead(files);
    for (DataFile file : files) {
      Files.delete(pathOf(file));
    }
  }

  private Path pathOf(DataFile file) {
    return folder.resolve(file.location().name());
  }

  private static Field field(Kind kind) {
    return Field.of("x", DataType.of(kind), true);
  }

  private static TableSchema schema(Field field) {
    return new TableSchema(List.of(field), TableSchema.Lookup.BY_NAME, Set.of());
  }

  private FileCheck check(Field field, boolean mirrorConverts) {
    return new FileCheck(
        footers,
        schema(field),
        new ReaderByName(mirrorConverts),
        file -> (limit, column) -> limits.add(limit.code()));
  }

  private String outcome(Field field, boolean mirrorConverts, DataFile file) {
    return outcome(check(field, mirrorConverts), file);
  }

  /** The code of the hold or the limit, or nothing. */
  private String outcome(FileCheck check, DataFile file) {
    limits.clear();
    try {
      check.check(file);
      return String.join(" ", limits);
    } catch (HeldException held) {
      return held.code();
    }
  }

  private DataFile texts(List<String> values) throws IOException {
    return write("binary x (STRING)", Map.of(), values, (row, text) -> row.add(0, text));
  }

  private DataFile dates(Map<String, String> marks, String days) throws IOException {
    return write(
        "int32 x (DATE)",
        marks,
        List.of(days.split(" ", -1)),
        (row, day) -> row.add(0, (int) LocalDate.parse(day).toEpochDay()));
  }

  private DataFile int96(Map<String, String> marks, List<Long> seconds) throws IOException {
    return write(
        "int96 x",
        marks,
        seconds,
        (row, time) ->
            row.add(
                0,
                new NanoTime(
                    2_440_588 + (int) Math.floorDiv(time, 86_400L),
                    Math.floorMod(time, 86_400L) * 1_000_000_000L)));
  }

  /** The file's first row is null. */
  private <V> DataFile write(
      String column, Map<String, String> marks, List<V> values, BiConsumer<Group, V> add)
      throws IOException {
    MessageType type =
        MessageTypeParser.parseMessageType(
            "message row { optional " + column + (column.endsWith("}") ? " }" : "; }"));
    Path path = folder.resolve(UUID.randomUUID() + ".parquet");
    try (ParquetWriter<Group> writer =
        ExampleParquetWriter.builder(new LocalOutputFile(path))
            .withConf(Engines.HADOOP)
            .withType(type)
            .withExtraMetaData(marks)
            .withRowGroupRowCountLimit(ROWS_PER_GROUP)
            .build()) {
      writer.write(new SimpleGroup(type));
      for (V value : values) {
        Group row = new SimpleGroup(type);
        add.accept(row, value);
        writer.write(row);
      }
    }
    return new DataFile(
        storage.locate(path.toString()),
        Files.size(path),
        0,
        Partition.NONE,
        null,
        () -> new FileMetrics(values.size() + 1, claimed));
  }

  private record ReaderByName(boolean convertsJulianDates) implements MirrorReader {
    @Override
    public ColumnFinder finder(StoredColumn file) {
      return ColumnFinder.byStoredName();
    }

    @Override
    public boolean takesFromPartition(ColumnPath column) {
      return false;
    }

    @Override
    public RuntimeException misread(
        DataFile file, StoredColumn stored, ColumnPath column, Optional<Remedy> ownRemedy) {
      return new IllegalStateException("Both readers go by name");
    }

    @Override
    public void requireReadable(DataFile file, StoredColumn stored, ColumnBinding binding) {}
  }
}
