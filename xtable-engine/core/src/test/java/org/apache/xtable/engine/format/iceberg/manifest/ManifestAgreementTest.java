package org.apache.xtable.engine.format.iceberg.manifest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.avro.file.CodecFactory;
import org.apache.avro.file.DataFileStream;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.PartitionData;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.XTableAccess;
import org.apache.iceberg.hadoop.HadoopTables;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.ByteBuffers;
import org.apache.xtable.engine.storage.io.PositionedInput;
import org.apache.xtable.engine.testing.Engines;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Our manifests and lists against those of Iceberg's own library. */
class ManifestAgreementTest {
  private static final Schema SCHEMA =
      new Schema(
          optional(1, "a text", Types.StringType.get()),
          optional(2, "number", Types.IntegerType.get()),
          optional(3, "price", Types.DecimalType.of(20, 2)),
          optional(4, "ratio", Types.DoubleType.get()),
          optional(5, "bytes", Types.BinaryType.get()),
          optional(6, "time", Types.TimestampType.withZone()),
          optional(8, "key", Types.UUIDType.get()),
          optional(9, "day", Types.DateType.get()),
          optional(10, "hour", Types.TimeType.get()),
          optional(11, "flag", Types.BooleanType.get()),
          optional(12, "share", Types.FloatType.get()));

  private final Random random = new Random(22);
  @TempDir private Path folder;
  private Table table;

  /** It has added, kept and deleted entries, several blocks, and a partition that was widened. */
  private void createTable(int formatVersion) {
    PartitionSpec.Builder spec = PartitionSpec.builderFor(SCHEMA);
    SCHEMA.columns().forEach(column -> spec.identity(column.name()));
    table =
        new HadoopTables(Engines.HADOOP)
            .create(
                SCHEMA,
                spec.build(),
                Map.of("format-version", Integer.toString(formatVersion)),
                folder.toString());
    List<DataFile> files = IntStream.range(0, 600).mapToObj(this::randomFile).toList();
    AppendFiles first = table.newFastAppend();
    files.subList(0, 590).forEach(first::appendFile);
    first.commit();
    table.newDelete().deleteFile(files.get(7).location()).commit();
    AppendFiles second = table.newFastAppend();
    files.subList(590, 600).forEach(second::appendFile);
    second.commit();
    table
        .updateSchema()
        .updateColumn("number", Types.LongType.get())
        .updateColumn("share", Types.DoubleType.get())
        .commit();
  }

  private DataFile randomFile(int number) {
    List<Object> values =
        List.of(
            "é" + random.nextInt(9),
            random.nextInt(),
            BigDecimal.valueOf(random.nextLong(), 2),
            random.nextInt(5) == 0 ? Double.NaN : random.nextDouble(),
            ByteBuffer.wrap(new byte[] {(byte) random.nextInt()}),
            random.nextLong() >> 12,
            new UUID(random.nextLong(), random.nextLong()),
            random.nextInt(30_000),
            (long) random.nextInt(1 << 30),
            random.nextBoolean(),
            random.nextFloat());
    PartitionData partition = new PartitionData(table.spec().partitionType());
    for (int i = 0; i < values.size(); i++) {
      partition.set(i, random.nextInt(6) == 0 ? null : values.get(i));
    }
    long rows = 1L + random.nextInt(1000);
    ByteBuffer bound = ByteBuffer.wrap("x".repeat(random.nextInt(300)).getBytes(UTF_8));
    return DataFiles.builder(table.spec())
        .withPath("/data/" + number + ".parquet")
        .withFileSizeInBytes(random.nextInt(1 << 30))
        .withPartition(partition)
        .withMetrics(
            random.nextInt(9) == 0
                ? new Metrics(rows)
                : new Metrics(
                    rows,
                    Map.of(1, 5L),
                    Map.of(2, rows, 1, rows),
                    Map.of(1, rows / 2),
                    Map.of(),
                    Map.of(1, bound),
                    Map.of(5, bound, 1, bound)))
        .build();
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3})
  void readsWhatIcebergWrites(int formatVersion) throws IOException {
    createTable(formatVersion);

    assertThat(ours().stream().map(ManifestAgreementTest::describe))
        .hasSize(599)
        .containsExactlyElementsOf(
            theirs(table.currentSnapshot()).stream().map(ManifestAgreementTest::describe).toList());
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void writesWhatIcebergReads(int formatVersion) throws IOException {
    createTable(formatVersion);
    List<ManifestEntry> entries = ours();
    ManifestWriter writer =
        new ManifestWriter(
            new ManifestFormat.Recent().of(formatVersion, table.spec(), ManifestContent.DATA),
            table.io().newOutputFile(folder + "/manifest.avro"),
            77,
            9);
    for (ManifestEntry each : entries.subList(1, entries.size())) {
      writer.keep(each, each.snapshotId(), each.dataSequenceNumber(), each.fileSequenceNumber());
    }
    writer.delete(entries.get(0));
    writer.add(
        new ManifestEntry.Builder("/new.parquet", 0, entries.get(0).partition(), 3).ofData(10));
    Snapshot snapshot =
        XTableAccess.snapshot(
            ((HasTableOperations) table).operations().current(),
            77,
            null,
            9,
            0,
            "append",
            Map.of(),
            folder + "/list.avro",
            null);
    try (OutputStream list = Files.newOutputStream(folder.resolve("list.avro"))) {
      new ManifestList(List.of(writer.finish()))
          .numberingRowsFrom(5_000_000)
          .writeTo(list, formatVersion, snapshot);
    }

    List<DataFile> before = theirs(table.currentSnapshot()).subList(1, 599);
    List<DataFile> after = theirs(snapshot);
    assertThat(after.subList(0, 598))
        .map(file -> describe(file) + file.firstRowId())
        .isEqualTo(before.stream().map(file -> describe(file) + file.firstRowId()).toList());
    assertThat(after.get(598).dataSequenceNumber()).isEqualTo(9);
    assertThat(after.get(598).firstRowId()).isEqualTo(formatVersion == 3 ? 5_000_000L : null);
    ManifestFile listed = snapshot.allManifests(table.io()).get(0);
    assertThat(listed.length()).isEqualTo(Files.size(folder.resolve("manifest.avro")));
    assertThat(listed.minSequenceNumber()).isEqualTo(1);
    assertThat(
            List.of(
                listed.addedFilesCount(), listed.existingFilesCount(), listed.deletedFilesCount()))
        .containsExactly(1, 598, 1);
    assertThat(listed.partitions()).hasSize(11).allMatch(range -> range.containsNull());
    assertThat(listed.partitions().get(3).containsNaN()).isTrue();
    assertThat(listed.partitions().get(0).upperBound()).isEqualTo(UTF_8.encode("é8"));
  }

  @Test
  void readsOtherCodecsAndSchemasWithoutIds() throws IOException {
    createTable(2);
    ListedManifest manifest = listed().get(1);
    List<String> expected =
        read(manifest, bytesOf(manifest.path())).stream()
            .map(ManifestAgreementTest::describe)
            .toList();
    for (String codec : List.of("null", "snappy", "zstandard")) {
      ByteArrayOutputStream copy = new ByteArrayOutputStream();
      try (DataFileStream<Object> records =
              new DataFileStream<>(
                  new ByteArrayInputStream(bytesOf(manifest.path())), new GenericDatumReader<>());
          DataFileWriter<Object> writer = new DataFileWriter<>(new GenericDatumWriter<>())) {
        String schema = records.getSchema().toString();
        // A name that Avro does not allow can be found only by its id.
        String withoutIds = schema.replaceAll(",\"(field|element)-id\":\\d{1,3}\\b", "");
        writer.setCodec(CodecFactory.fromString(codec));
        writer.create(
            new org.apache.avro.Schema.Parser().parse(codec.equals("null") ? withoutIds : schema),
            copy);
        for (Object record : records) {
          writer.append(record);
        }
      }
      assertThat(read(manifest, copy.toByteArray()))
          .map(ManifestAgreementTest::describe)
          .isEqualTo(expected);
    }
  }

  @Test
  void refusesAManifestThatIsCutShort() throws IOException {
    createTable(2);
    ListedManifest manifest = listed().get(1);
    byte[] whole = bytesOf(manifest.path());
    List<Integer> lengths = new ArrayList<>(List.of(0, 100, whole.length / 2, whole.length - 1));
    for (int end = 16; end < whole.length; end++) {
      if (Arrays.equals(whole, end - 16, end, whole, whole.length - 16, whole.length)) {
        lengths.add(end);
      }
    }

    assertThat(lengths).as("with the ends of the header and of a block").hasSizeGreaterThan(5);
    for (int length : lengths) {
      assertThatThrownBy(() -> read(manifest, Arrays.copyOf(whole, length)))
          .isInstanceOf(IOException.class);
    }
  }

  @Test
  void neverMisreadsAFixedPartitionValue() throws IOException {
    RecordDecoder decoder =
        RecordDecoder.of(
            """
            {"type": "record", "name": "entry", "fields": [{"name": "partition", "field-id": 102,
              "type": {"type": "record", "name": "values", "fields": [{"name": "code",
                "field-id": 1000, "type": {"type": "fixed", "name": "one", "size": 1}}]}}]}
            """,
            ManifestEntry.FIELDS,
            Types.StructType.of(optional(1000, "code", Types.FixedType.ofLength(1))));
    byte[] byIceberg = {2, 7};
    byte[] bySpecification = {0};

    Object partition =
        decoder
            .decode(new AvroInput.Block(byIceberg, 2))
            .get(optional(DataFile.PARTITION_ID, "partition", Types.StructType.of()));
    assertThat(partitionOf((StructLike) partition)).isEqualTo(new Object[] {new byte[] {7}});
    assertThatThrownBy(() -> decoder.decode(new AvroInput.Block(bySpecification, 1)))
        .hasMessageContaining("fixed[1]");
  }

  private List<ListedManifest> listed() throws IOException {
    byte[] list = bytesOf(table.currentSnapshot().manifestListLocation());
    return ManifestList.read(new ByteArrayInputStream(list)).of(ManifestContent.DATA);
  }

  private List<ManifestEntry> ours() throws IOException {
    List<ManifestEntry> entries = new ArrayList<>();
    for (ListedManifest manifest : listed()) {
      entries.addAll(read(manifest, bytesOf(manifest.path())));
    }
    return entries;
  }

  private List<ManifestEntry> read(ListedManifest manifest, byte[] bytes) throws IOException {
    ManifestReader reader =
        new ManifestReader(
            new FSDataInputStream(PositionedInput.of(bytes)), manifest, table.spec());
    List<ManifestEntry> entries = new ArrayList<>();
    for (var entry = reader.next(); entry.isPresent(); entry = reader.next()) {
      entries.add(entry.get());
    }
    return entries;
  }

  private List<DataFile> theirs(Snapshot snapshot) throws IOException {
    List<DataFile> files = new ArrayList<>();
    for (ManifestFile manifest : snapshot.dataManifests(table.io())) {
      try (var reader = ManifestFiles.read(manifest, table.io(), table.specs())) {
        reader.forEach(files::add);
      }
    }
    return files;
  }

  private static byte[] bytesOf(String path) throws IOException {
    return Files.readAllBytes(Path.of(path.replace("file:", "")));
  }

  private static String describe(ManifestEntry entry) {
    return Arrays.deepToString(
        new Object[] {
          entry.location(),
          entry.format(),
          partitionOf(entry.partition()),
          entry.recordCount(),
          entry.fileSizeInBytes(),
          entry.dataSequenceNumber(),
          entry.fileSequenceNumber(),
          entry.valueCounts().count(2),
          entry.nullValueCounts().count(1),
          entry.lowerBounds().bound(1),
          entry.upperBounds().bound(5)
        });
  }

  private static String describe(DataFile file) {
    boolean hasStatistics = file.valueCounts() != null;
    return Arrays.deepToString(
        new Object[] {
          file.location(),
          file.format(),
          partitionOf(file.partition()),
          file.recordCount(),
          file.fileSizeInBytes(),
          file.dataSequenceNumber(),
          file.fileSequenceNumber(),
          hasStatistics ? file.valueCounts().get(2) : null,
          hasStatistics ? file.nullValueCounts().get(1) : null,
          hasStatistics ? ByteBuffers.toByteArray(file.lowerBounds().get(1)) : null,
          hasStatistics ? ByteBuffers.toByteArray(file.upperBounds().get(5)) : null
        });
  }

  private static Object[] partitionOf(StructLike partition) {
    return IntStream.range(0, partition.size())
        .mapToObj(place -> partition.get(place, Object.class))
        .map(
            value ->
                value instanceof ByteBuffer bytes
                    ? ByteBuffers.toByteArray(bytes)
                    : value == null ? null : value.getClass().getSimpleName() + value)
        .toArray();
  }
}
