package org.apache.xtable.engine.synthetic;

import java.io.IOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ManifestWriter;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.hadoop.HadoopTables;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Types;
import org.apache.xtable.engine.testing.Engines;
import org.apache.xtable.engine.testing.TableReader;

/** Created in manifests of 1,000 files. Appends go through Iceberg's own {@code newFastAppend}. */
final class SyntheticIceberg implements SyntheticTable {
  private static final int FILES_PER_MANIFEST = 1000;
  private static final int RETAINED_SNAPSHOTS = 100;
  private static final Schema SCHEMA =
      new Schema(
          Types.NestedField.optional(1, "id", Types.LongType.get()),
          Types.NestedField.optional(2, "part", Types.StringType.get()),
          Types.NestedField.optional(3, "quantity", Types.IntegerType.get()),
          Types.NestedField.optional(4, "customer", Types.LongType.get()),
          Types.NestedField.optional(5, "price", Types.DoubleType.get()),
          Types.NestedField.optional(6, "name", Types.StringType.get()),
          Types.NestedField.optional(7, "city", Types.StringType.get()),
          Types.NestedField.optional(8, "day", Types.DateType.get()),
          Types.NestedField.optional(9, "created", Types.TimestampType.withZone()),
          Types.NestedField.optional(10, "total", Types.DecimalType.of(12, 2)));
  private static final PartitionSpec SPEC =
      PartitionSpec.builderFor(SCHEMA).identity("part").build();

  private final Path folder;
  private final String location;
  private final DataFiles files;
  private Table table;

  SyntheticIceberg(Path folder, String location) {
    this.folder = folder;
    this.location = location;
    this.files = new DataFiles(folder, true);
  }

  @Override
  public String location() {
    return location;
  }

  @Override
  public void create(int count) throws IOException {
    table =
        new HadoopTables(Engines.HADOOP)
            .create(
                SCHEMA,
                SPEC,
                Map.of(
                    "commit.manifest-merge.enabled",
                    "false",
                    "write.metadata.delete-after-commit.enabled",
                    "true"),
                location);
    AppendFiles append = table.newFastAppend();
    for (int first = 0; first < count; first += FILES_PER_MANIFEST) {
      ManifestWriter<DataFile> manifest =
          ManifestFiles.write(
              2,
              SPEC,
              table.io().newOutputFile(location + "/metadata/" + first + "-m0.avro"),
              null);
      try (manifest) {
        for (int file = first; file < Math.min(count, first + FILES_PER_MANIFEST); file++) {
          manifest.add(write(file, DataFiles.nameOf(file)));
        }
      }
      append.appendManifest(manifest.toManifestFile());
    }
    append.commit();
  }

  @Override
  public long append() throws IOException {
    DataFile file = writeNew(0);
    Table loaded = table();
    long start = System.nanoTime();
    loaded.newFastAppend().appendFile(file).commit();
    long elapsed = System.nanoTime() - start;
    if (loaded.history().size() > RETAINED_SNAPSHOTS + 10) {
      loaded
          .expireSnapshots()
          .expireOlderThan(Long.MAX_VALUE)
          .retainLast(RETAINED_SNAPSHOTS)
          .cleanExpiredFiles(false)
          .commit();
    }
    return elapsed;
  }

  @Override
  public void replace(int file) throws IOException {
    table()
        .newOverwrite()
        .deleteFile(entry(file, DataFiles.nameOf(file), 1))
        .addFile(writeNew(file))
        .commit();
  }

  @Override
  public long list() throws IOException {
    long count = 0;
    try (CloseableIterable<FileScanTask> tasks =
        TableReader.iceberg(location).newScan().includeColumnStats().planFiles()) {
      for (FileScanTask task : tasks) {
        count += task.file().lowerBounds().isEmpty() ? 0 : 1;
      }
    }
    return count;
  }

  private Table table() {
    if (table == null) {
      table = TableReader.iceberg(location);
    }
    return table;
  }

  /** A link is as old as the file that it leads to, unless that is touched. */
  private DataFile writeNew(int file) throws IOException {
    UUID name = UUID.randomUUID();
    DataFile entry = write(file, name);
    Files.setLastModifiedTime(folder.resolve(path(file, name)), FileTime.from(Instant.now()));
    return entry;
  }

  private DataFile write(int file, UUID name) throws IOException {
    return entry(file, name, files.create(path(file, name)));
  }

  private DataFile entry(int file, UUID name, long size) {
    Map<Integer, Long> rows = new HashMap<>();
    Map<Integer, Long> nulls = new HashMap<>();
    SCHEMA.columns().forEach(column -> rows.put(column.fieldId(), 1000L));
    SCHEMA.columns().forEach(column -> nulls.put(column.fieldId(), 0L));
    return org.apache.iceberg.DataFiles.builder(SPEC)
        .withPath(location + "/" + path(file, name))
        .withFormat(FileFormat.PARQUET)
        .withFileSizeInBytes(size)
        .withPartitionValues(List.of(DataFiles.partitionOf(file)))
        .withMetrics(
            new Metrics(
                1000L,
                null,
                rows,
                nulls,
                Map.of(5, 0L),
                bounds(file, file * 1000L),
                bounds(file, file * 1000L + 999)))
        .build();
  }

  private static String path(int file, UUID name) {
    return "data/part=" + DataFiles.partitionOf(file) + "/00000-0-" + name + "-0-00001.parquet";
  }

  private static Map<Integer, ByteBuffer> bounds(int file, long row) {
    List<Comparable<?>> values =
        List.of(
            row,
            DataFiles.partitionOf(file),
            (int) (row % 1000),
            row * 7,
            row + 0.5,
            "name-" + (1_000_000_000L + row),
            "city-" + (1000 + row % 1000),
            (int) (20_000 + row / 1_000_000),
            1_700_000_000_000_000L + row * 1_000_000,
            BigDecimal.valueOf(row * 100 + 25, 2));
    Map<Integer, ByteBuffer> bounds = new HashMap<>();
    SCHEMA
        .columns()
        .forEach(
            column ->
                bounds.put(
                    column.fieldId(),
                    Conversions.toByteBuffer(column.type(), values.get(column.fieldId() - 1))));
    return bounds;
  }
}
