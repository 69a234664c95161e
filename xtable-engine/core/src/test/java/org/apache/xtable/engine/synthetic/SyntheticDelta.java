package org.apache.xtable.engine.synthetic;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.delta.kernel.Operation;
import io.delta.kernel.Snapshot;
import io.delta.kernel.Table;
import io.delta.kernel.Transaction;
import io.delta.kernel.data.FilteredColumnarBatch;
import io.delta.kernel.data.Row;
import io.delta.kernel.defaults.engine.DefaultEngine;
import io.delta.kernel.expressions.Literal;
import io.delta.kernel.internal.InternalScanFileUtils;
import io.delta.kernel.internal.util.Utils;
import io.delta.kernel.statistics.DataFileStatistics;
import io.delta.kernel.types.StructType;
import io.delta.kernel.utils.CloseableIterable;
import io.delta.kernel.utils.CloseableIterator;
import io.delta.kernel.utils.DataFileStatus;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.xtable.engine.spi.Json;
import org.apache.xtable.engine.testing.Engines;

/** Created as one checkpoint. Appends go through Delta Kernel's own transaction. */
public final class SyntheticDelta implements SyntheticTable {
  private static final DefaultEngine KERNEL = DefaultEngine.create(Engines.HADOOP);
  private static final int SMALL_TABLE = 10_000;
  private static final int CHECKPOINT_INTERVAL = 10;

  private final Path folder;
  private final String location;
  private final DataFiles files;
  private final Table table;

  SyntheticDelta(Path folder, String location) {
    this.folder = folder;
    this.location = location;
    this.files = new DataFiles(folder, false);
    this.table = Table.forPath(KERNEL, location);
  }

  @Override
  public String location() {
    return location;
  }

  @Override
  public void create(int count) throws IOException {
    createWithoutCheckpoint(count, count);
    // A table's newest commit is seldom the one that brought all of its files.
    Files.writeString(commitFile(1), commitInfo(2, "WRITE"));
    table.checkpoint(KERNEL, 1);
  }

  public void createWithoutCheckpoint(int count, int filesPerCommit) throws IOException {
    ObjectNode schema = Json.object().put("type", "struct");
    for (String column :
        "id long,part string,quantity integer,customer long,price double,name string,city string,day date,created timestamp"
            .split(",", -1)) {
      addField(schema, column.split(" ", -1)[0], column.split(" ", -1)[1]);
    }
    addField(schema, "total", "decimal(12,2)");
    Files.createDirectories(folder.resolve("_delta_log"));
    Files.writeString(
        commitFile(0),
        """
        {"protocol":{"minReaderVersion":1,"minWriterVersion":2}}
        {"metaData":{"id":"%s","format":{"provider":"parquet","options":{}},"schemaString":%s,"partitionColumns":["part"],"configuration":{"size":"%d"}}}
        """
            .formatted(UUID.randomUUID(), Json.write(schema.textNode(Json.write(schema))), count));
    // Delta on Spark spreads a checkpoint's files by the hash of their paths.
    List<Integer> order = new ArrayList<>(IntStream.range(0, count).boxed().toList());
    Collections.shuffle(order, new Random(count));
    for (int first = 0; first < count; first += filesPerCommit) {
      try (Writer log =
          Files.newBufferedWriter(commitFile(first / filesPerCommit), CREATE, APPEND)) {
        log.write(commitInfo(1, "WRITE"));
        for (int file : order.subList(first, Math.min(count, first + filesPerCommit))) {
          log.write(add(file, DataFiles.nameOf(file)));
        }
      }
    }
  }

  private static String commitInfo(long time, String operation) {
    return "{\"commitInfo\":{\"timestamp\":%d,\"operation\":\"%s\"}}\n".formatted(time, operation);
  }

  /**
   * Commits one new file without Delta Kernel, which would parse all of a log with no checkpoint.
   */
  public void appendDirectly() throws IOException {
    long version = 0;
    while (Files.exists(commitFile(version))) {
      version++;
    }
    Files.writeString(
        commitFile(version),
        commitInfo(System.currentTimeMillis(), "WRITE") + add(0, UUID.randomUUID()));
  }

  private static void addField(ObjectNode schema, String name, String type) {
    schema
        .withArrayProperty("fields")
        .addObject()
        .put("name", name)
        .put("type", type)
        .put("nullable", true)
        .putObject("metadata");
  }

  @Override
  public long append() throws IOException {
    String path = path(0, UUID.randomUUID());
    long size = files.create(path);
    Snapshot before = table.getLatestSnapshot(KERNEL);
    DataFileStatus file =
        new DataFileStatus(
            location + "/" + path,
            size,
            1,
            DataFileStatistics.deserializeFromJson(statistics(0), before.getSchema()));
    long start = System.nanoTime();
    Transaction transaction =
        table.createTransactionBuilder(KERNEL, "benchmark", Operation.WRITE).build(KERNEL);
    Row state = transaction.getTransactionState(KERNEL);
    CloseableIterator<Row> actions =
        Transaction.generateAppendActions(
            KERNEL,
            state,
            Utils.singletonCloseableIterator(file),
            Transaction.getWriteContext(
                KERNEL, state, Map.of("part", Literal.ofString(DataFiles.partitionOf(0)))));
    long version =
        transaction.commit(KERNEL, CloseableIterable.inMemoryIterable(actions)).getVersion();
    long elapsed = System.nanoTime() - start;
    if (version % CHECKPOINT_INTERVAL == 0
        && Integer.parseInt(before.getTableProperties().get("size")) <= SMALL_TABLE) {
      table.checkpoint(KERNEL, version);
    }
    return elapsed;
  }

  @Override
  public void replace(int file) throws IOException {
    Files.writeString(
        commitFile(table.getLatestSnapshot(KERNEL).getVersion() + 1),
        """
        {"commitInfo":{"timestamp":%d,"operation":"UPDATE"}}
        {"remove":{"path":"%s","partitionValues":{"part":"%s"},"deletionTimestamp":1,"dataChange":true}}
        """
                .formatted(
                    System.currentTimeMillis(),
                    path(file, DataFiles.nameOf(file)),
                    DataFiles.partitionOf(file))
            + add(file, UUID.randomUUID()));
  }

  @Override
  public long list() throws IOException {
    return list(false);
  }

  public long list(boolean withFooters) throws IOException {
    Snapshot snapshot = table.getLatestSnapshot(KERNEL);
    StructType schema = snapshot.getSchema();
    long count = 0;
    try (CloseableIterator<FilteredColumnarBatch> batches =
        snapshot.getScanBuilder().build().getScanFiles(KERNEL, true)) {
      while (batches.hasNext()) {
        for (Row file : batches.next().getRows().toInMemoryList()) {
          String statistics =
              file.getStruct(InternalScanFileUtils.ADD_FILE_ORDINAL)
                  .getString(InternalScanFileUtils.ADD_FILE_STATS_ORDINAL);
          count += DataFileStatistics.deserializeFromJson(statistics, schema).stream().count();
          if (withFooters) {
            DataFiles.readFooter(InternalScanFileUtils.getAddFileStatus(file).getPath());
          }
        }
      }
    }
    return count;
  }

  private String add(int file, UUID name) throws IOException {
    String path = path(file, name);
    ObjectNode add =
        Json.object()
            .put("path", path)
            .put("size", files.create(path))
            .put("modificationTime", 1)
            .put("dataChange", true)
            .put("stats", statistics(file));
    add.putObject("partitionValues").put("part", DataFiles.partitionOf(file));
    return Json.write(Json.object().set("add", add)) + "\n";
  }

  private static String path(int file, UUID name) {
    return "part=" + DataFiles.partitionOf(file) + "/part-00000-" + name + ".c000.snappy.parquet";
  }

  private static String statistics(long file) {
    return "{\"numRecords\":1000,\"minValues\":"
        + bounds(file * 1000)
        + ",\"maxValues\":"
        + bounds(file * 1000 + 999)
        + ",\"nullCount\":{\"id\":0,\"quantity\":0,\"customer\":0,\"price\":0,\"name\":0,\"city\":0,\"day\":0,\"created\":0,\"total\":0}}";
  }

  private static String bounds(long row) {
    return "{\"id\":"
        + row
        + ",\"quantity\":"
        + row % 1000
        + ",\"customer\":"
        + row * 7
        + ",\"price\":"
        + row
        + ".5,\"name\":\"name-"
        + (1_000_000_000L + row)
        + "\",\"city\":\"city-"
        + (1000 + row % 1000)
        + "\",\"day\":\""
        + LocalDate.ofEpochDay(20_000 + row / 1_000_000)
        + "\",\"created\":\""
        + Instant.ofEpochMilli(1_700_000_000_001L + row * 1000)
        + "\",\"total\":"
        + row
        + ".25}";
  }

  private Path commitFile(long version) {
    return folder.resolve("_delta_log/%020d.json".formatted(version));
  }
}
