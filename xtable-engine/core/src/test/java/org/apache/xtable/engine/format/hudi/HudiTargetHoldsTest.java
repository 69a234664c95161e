package org.apache.xtable.engine.format.hudi;

import static org.apache.xtable.engine.format.hudi.FakeSource.IN_FILES;
import static org.apache.xtable.engine.format.hudi.FakeSource.IN_FOLDERS;
import static org.apache.xtable.engine.testing.Engines.assertThrowsHold;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.parquet.schema.MessageTypeParser;
import org.apache.xtable.engine.api.SyncMode;
import org.apache.xtable.engine.format.hudi.table.FolderValues;
import org.apache.xtable.engine.memory.MemoryAccount;
import org.apache.xtable.engine.model.ColumnPath;
import org.apache.xtable.engine.model.ColumnStatistics;
import org.apache.xtable.engine.model.DataFile;
import org.apache.xtable.engine.model.DataType;
import org.apache.xtable.engine.model.DataType.Kind;
import org.apache.xtable.engine.model.Field;
import org.apache.xtable.engine.model.FileMetrics;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.model.Partition;
import org.apache.xtable.engine.model.PartitionField;
import org.apache.xtable.engine.model.RowDeletes;
import org.apache.xtable.engine.model.TableDefinition;
import org.apache.xtable.engine.model.TableSchema;
import org.apache.xtable.engine.model.Value;
import org.apache.xtable.engine.parquet.ParquetRows;
import org.apache.xtable.engine.parquet.StoredColumn;
import org.apache.xtable.engine.parquet.StoredColumns;
import org.apache.xtable.engine.testing.Engines;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

/** What a Hudi mirror cannot express is held, and leaves nothing behind. */
class HudiTargetHoldsTest {
  private static final List<PartitionField> BY_P =
      List.of(PartitionField.identity(ColumnPath.of("p")));

  @TempDir Path folder;
  private MirrorDriver driver;

  @BeforeEach
  void openMirror() {
    driver = new MirrorDriver(Engines.spec(folder));
  }

  private void sync(TableDefinition definition, DataFile... files) {
    driver.sync(SyncMode.INCREMENTAL, 1, definition, List.of(files));
  }

  private void assertHeld(
      String code, String message, TableDefinition definition, DataFile... files) {
    assertThrowsHold(code, () -> sync(definition, files)).hasMessageContaining(message);
    assertThat(folder.resolve(".hoodie")).doesNotExist();
  }

  private DataFile file(String path, long size, Partition partition, RowDeletes deletes) {
    return new DataFile(
        driver.root().child(path), size, 0, partition, deletes, () -> new FileMetrics(2, Map.of()));
  }

  private DataFile parquet(String columns) throws IOException {
    try (OutputStream output = Files.newOutputStream(folder.resolve("1.parquet"))) {
      long size =
          ParquetRows.write(
              output,
              MessageTypeParser.parseMessageType("message m {" + columns + "}"),
              new MemoryAccount(),
              rows -> {});
      return file("1.parquet", size, Partition.NONE, null);
    }
  }

  private static TableDefinition unpartitioned(Field column, TableSchema.Lookup lookup) {
    return TableDefinition.of(new TableSchema(List.of(column), lookup, Set.of()), List.of(), true);
  }

  private static TableDefinition withColumn(String name, DataType type) {
    return unpartitioned(Field.of(name, type, true), TableSchema.Lookup.BY_NAME);
  }

  @Test
  void aFileWithSomeRowsDeleted() {
    assertHeld("HUDI_ROW_DELETES", "deleted by position", IN_FOLDERS, withDeleted("1.parquet", 0));
  }

  private DataFile withDeleted(String path, long... positions) {
    RowDeletes deletes =
        new RowDeletes(Arrays.toString(positions), () -> Roaring64NavigableMap.bitmapOf(positions));
    return driver.withFooter(file(path, 1, Partition.NONE, deletes));
  }

  @Test
  void aFileWithAllRowsDeletedIsLeftOutUntilTheyComeBack() {
    DataFile untouched = withDeleted("2.parquet", 2);
    DataFile whole = driver.withFooter(file("1.parquet", 1, Partition.NONE, null));
    sync(IN_FILES, whole, untouched, withDeleted("3.parquet", 0, 1));
    assertThat(HudiReader.files(folder)).containsExactly("1.parquet", "2.parquet");

    driver.sync(
        SyncMode.INCREMENTAL, 2, IN_FILES, List.of(withDeleted("1.parquet", 0, 1), untouched));
    assertThat(HudiReader.files(folder)).containsExactly("2.parquet");

    driver.sync(SyncMode.INCREMENTAL, 3, IN_FILES, List.of(whole, untouched));
    assertThat(HudiReader.files(folder)).containsExactly("1.parquet", "2.parquet");
  }

  @Test
  void aFileWithAMapWhoseKeysAreNumbers() throws IOException {
    DataType number = DataType.of(Kind.INT);
    DataType map =
        DataType.map(Field.of(Field.KEY, number, false), Field.of(Field.VALUE, number, true));
    assertHeld(
        "UNSUPPORTED_TYPE",
        "map with int keys",
        withColumn("m", map),
        parquet(
            "optional group m (MAP) { repeated group key_value { required int32 key; optional int32 value; } }"));
  }

  @Test
  void filesThatHudiCannotName() {
    assertHeld(
        "HUDI_FILE_OUTSIDE",
        "lies outside",
        IN_FOLDERS,
        FakeSource.file(new Location("s3a://bucket/table"), "1.parquet"));
    assertHeld(
        "HUDI_FILE_NAME",
        "misread the name",
        IN_FOLDERS,
        FakeSource.file(driver.root(), "part=a/10:30.parquet"));
  }

  @Test
  void schemasThatAvroCannotDeclare() {
    DataType number = DataType.of(Kind.INT);
    assertHeld("HUDI_INVALID_NAME", "\"unit price\"", withColumn("unit price", number));
    assertHeld("RESERVED_NAME", "for itself", withColumn("_hoodie_record_key", number));
  }

  @ParameterizedTest
  @CsvSource({
    "STRING, a b, p=a b, p=a b",
    "STRING, a:b, p=a%3Ab, p=a%3Ab",
    "STRING, , p=__HIVE_DEFAULT_PARTITION__, p=__HIVE_DEFAULT_PARTITION__",
    "DATE, 2024-01-31, p=2024-01-31, p=2024-01-31",
    "TIMESTAMP, 2024-01-31T01:00:00Z, p=2024-01-31T01%3A00%3A00.000000Z, p=2024-01-31T01%3A00%3A00.000000Z",
    "STRING, a b, p=a%20b, p=a b",
    "STRING, a=b, p=a=b, p=a%3Db",
    "STRING, a, xy, p=a",
    "STRING, a, p=a/deeper, p=a",
    "INT, 7, p=07, p=7",
    "FLOAT, 0.1, xy, p=0.1",
    "TIMESTAMP, 2024-01-31T01:00:00Z, p=2024-01-31 01%3A00%3A00, p=2024-01-31T01%3A00%3A00Z"
  })
  void aFileIsListedUnderTheFolderThatHudiExpects(
      Kind kind, String text, String in, String expected) {
    DataType type = DataType.of(kind);
    Optional<Value> value =
        Optional.ofNullable(text).flatMap(it -> FolderValues.parse(it, type, ZoneOffset.UTC));

    sync(partitionedBy(type), inPartition(in, value));

    assertThat(HudiReader.files(folder)).containsExactly(in + "/1.parquet");
    assertThat(HudiReader.namesIn(folder, expected)).contains("1.parquet");
    assertThat(folder.resolve(expected)).isDirectory();
  }

  @Test
  void partitionValuesThatNoFolderCanSpell() {
    for (String text : List.of("", "__HIVE_DEFAULT_PARTITION__", "x".repeat(254))) {
      assertHeld(
          "HUDI_PARTITION_FOLDERS",
          "xy/1.parquet",
          partitionedBy(DataType.of(Kind.STRING)),
          inPartition("xy", Optional.of(Value.ofString(text))));
    }
    assertHeld(
        "HUDI_PARTITION_TYPE",
        "not in the data files",
        partitionedBy(DataType.of(Kind.TIMESTAMP_NTZ)),
        inPartition("xy", Optional.of(Value.ofLong(0))));
  }

  private static TableDefinition partitionedBy(DataType type) {
    return FakeSource.definition(List.of(Field.of("p", type, true)), BY_P, false);
  }

  private DataFile inPartition(String in, Optional<Value> value) {
    return driver.withFooter(file(in + "/1.parquet", 1, Partition.of(BY_P, List.of(value)), null));
  }

  @ParameterizedTest
  @CsvSource({
    "optional int64 id = 1;, , ",
    "optional int64 ID = 1;, , ",
    "optional int64 other = 2;, , ",
    "optional int32 id = 1;, , ",
    "optional int64 before = 1;, HUDI_COLUMN_RENAMED, finds columns by name",
    "optional int64 id = 2;, HUDI_COLUMN_RENAMED, finds columns by name",
    "optional float id = 1;, STORED_TYPE, holds it as float",
    "'optional int32 id (INTEGER(8,true)) = 1;', HUDI_SMALL_INTEGER, stored as type byte"
  })
  void filesThatHudiWouldMisread(String columns, String code, String message) throws IOException {
    Field id = Field.of("id", DataType.of(Kind.LONG), true).withId(1);
    TableDefinition definition = unpartitioned(id, TableSchema.Lookup.BY_ID);
    if (message == null) {
      sync(definition, parquet(columns));
      assertThat(HudiReader.files(folder)).containsExactly("1.parquet");
    } else {
      assertHeld(code, message, definition, parquet(columns));
    }
  }

  @Test
  void aRenamedColumnMayBeInAFileThatHasOnlyNullsForIt() {
    TableDefinition renamed =
        unpartitioned(
            Field.of("key", DataType.of(Kind.LONG), true).withId(1), TableSchema.Lookup.BY_ID);
    StoredColumn layout = StoredColumns.of("optional int64 id = 1;");
    DataFile ofNulls = withNullKeys("1.parquet", 2, layout);
    sync(renamed, ofNulls);
    assertThat(HudiReader.files(folder)).containsExactly("1.parquet");

    List<DataFile> files =
        List.of(withNullKeys("2.parquet", 2, layout), withNullKeys("3.parquet", 1, layout));
    assertThrowsHold(
            "HUDI_COLUMN_RENAMED", () -> driver.sync(SyncMode.INCREMENTAL, 2, renamed, files))
        .hasMessageContaining("3.parquet");
  }

  private DataFile withNullKeys(String path, long nulls, StoredColumn layout) {
    ColumnStatistics keys = ColumnStatistics.of(DataType.of(Kind.LONG), null, null, nulls);
    FileMetrics metrics = new FileMetrics(2, Map.of(ColumnPath.of("key"), keys));
    DataFile file =
        new DataFile(driver.root().child(path), 1, 0, Partition.NONE, null, () -> metrics);
    file.remember(layout);
    return file;
  }

  @Test
  void aRenameHoldsFilesThatAreMirroredAlready() throws IOException {
    DataFile file = parquet("optional int64 id = 1;");
    DataType type = DataType.of(Kind.LONG);
    sync(unpartitioned(Field.of("id", type, true).withId(1), TableSchema.Lookup.BY_ID), file);
    TableDefinition renamed =
        unpartitioned(Field.of("key", type, true).withId(1), TableSchema.Lookup.BY_ID);

    assertThrowsHold(
            "HUDI_COLUMN_RENAMED",
            () -> driver.sync(SyncMode.INCREMENTAL, 2, renamed, List.of(file)))
        .hasMessageContaining("column key");
    assertThat(driver.read().cursor()).contains(FakeSource.cursor(1));
  }
}
