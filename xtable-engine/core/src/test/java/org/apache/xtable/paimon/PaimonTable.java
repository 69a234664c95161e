package org.apache.xtable.paimon;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.paimon.append.AppendCompactTask;
import org.apache.paimon.data.BinaryRow;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.deletionvectors.Bitmap64DeletionVector;
import org.apache.paimon.deletionvectors.BitmapDeletionVector;
import org.apache.paimon.deletionvectors.DeletionVector;
import org.apache.paimon.deletionvectors.append.BaseAppendDeleteFileMaintainer;
import org.apache.paimon.disk.IOManager;
import org.apache.paimon.fs.local.LocalFileIO;
import org.apache.paimon.index.IndexFileMeta;
import org.apache.paimon.io.CompactIncrement;
import org.apache.paimon.io.DataFileMeta;
import org.apache.paimon.io.DataIncrement;
import org.apache.paimon.manifest.FileKind;
import org.apache.paimon.manifest.FileSource;
import org.apache.paimon.manifest.ManifestEntry;
import org.apache.paimon.operation.BaseAppendFileStoreWrite;
import org.apache.paimon.operation.LocalOrphanFilesClean;
import org.apache.paimon.options.ExpireConfig;
import org.apache.paimon.reader.RecordReader;
import org.apache.paimon.schema.Schema;
import org.apache.paimon.schema.SchemaChange;
import org.apache.paimon.schema.SchemaManager;
import org.apache.paimon.stats.SimpleStats;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.FileStoreTableFactory;
import org.apache.paimon.table.sink.BatchTableCommit;
import org.apache.paimon.table.sink.BatchTableWrite;
import org.apache.paimon.table.sink.BatchWriteBuilder;
import org.apache.paimon.table.sink.CommitMessage;
import org.apache.paimon.table.sink.CommitMessageImpl;
import org.apache.paimon.table.source.DataSplit;
import org.apache.paimon.table.source.Split;
import org.apache.paimon.types.RowKind;

/**
 * A table on the local disk. A row is an array of plain Java values, and may leave out its last.
 */
public record PaimonTable(Path folder) {
  private static final LocalFileIO FILES = LocalFileIO.create();

  /** Work that Paimon's library may fail at with any exception. */
  public interface Work<T> {
    void on(T subject) throws Exception;
  }

  /** The options are given as {@code key=value}. */
  public static PaimonTable create(Path folder, Schema.Builder schema, String... options) {
    for (String option : options) {
      schema.option(
          option.substring(0, option.indexOf('=')), option.substring(option.indexOf('=') + 1));
    }
    PaimonTable table = new PaimonTable(folder);
    call(() -> new SchemaManager(FILES, table.path()).createTable(schema.build()));
    return table;
  }

  public static Object[] row(Object... values) {
    return values;
  }

  private org.apache.paimon.fs.Path path() {
    return new org.apache.paimon.fs.Path("file:" + folder);
  }

  /** The table under its latest schema. */
  public FileStoreTable load() {
    return FileStoreTableFactory.create(FILES, path());
  }

  /** The latest snapshot's id, or 0. */
  public long snapshotId() {
    return Objects.requireNonNullElse(load().snapshotManager().latestSnapshotId(), 0L);
  }

  public List<String> columns() {
    return load().rowType().getFieldNames();
  }

  /** The rows' type in Spark SQL. */
  public String sparkType() {
    return PaimonValues.sparkType(load().rowType());
  }

  /** What Paimon's own batch reader returns. */
  public List<Object[]> rows() {
    FileStoreTable table = load();
    return rowsOf(table, table.newReadBuilder().newScan().plan().splits());
  }

  private static List<Object[]> rowsOf(FileStoreTable table, List<Split> splits) {
    return call(
        () -> {
          List<Object[]> rows = new ArrayList<>();
          try (RecordReader<InternalRow> reader =
              table.newReadBuilder().newRead().createReader(splits)) {
            reader.forEachRemaining(row -> rows.add(PaimonValues.fromRow(row, table.rowType())));
          }
          return rows;
        });
  }

  public PaimonTable insert(Object[]... rows) {
    return write(load().newBatchWriteBuilder(), RowKind.INSERT, List.of(rows));
  }

  /** Writes rows of the kind delete to a primary-key table. */
  public PaimonTable delete(Object[]... rows) {
    return write(load().newBatchWriteBuilder(), RowKind.DELETE, List.of(rows));
  }

  /** Replaces the partitions that the rows are in. */
  public PaimonTable overwrite(List<Object[]> rows) {
    return write(load().newBatchWriteBuilder().withOverwrite(), RowKind.INSERT, rows);
  }

  private PaimonTable write(BatchWriteBuilder builder, RowKind kind, List<Object[]> rows) {
    return commit(
        builder,
        write -> {
          for (Object[] values : rows) {
            GenericRow row = PaimonValues.toRow(values, builder.rowType());
            row.setRowKind(kind);
            write.write(row);
          }
        });
  }

  /** Commits what the work writes. */
  public PaimonTable commit(BatchWriteBuilder builder, Work<BatchTableWrite> work) {
    return call(
        () -> {
          try (IOManager spills = IOManager.create(System.getProperty("java.io.tmpdir"));
              BatchTableWrite write = builder.newWrite();
              BatchTableCommit commit = builder.newCommit()) {
            write.withIOManager(spills);
            work.on(write);
            commit.commit(write.prepareCommit());
          }
          return this;
        });
  }

  /** Runs the work with a committer, as for dropping partitions. */
  public PaimonTable withCommitter(Work<BatchTableCommit> work) {
    return call(
        () -> {
          try (BatchTableCommit commit = load().newBatchWriteBuilder().newCommit()) {
            work.on(commit);
          }
          return this;
        });
  }

  /** Commits another writer's file in {@code bucket-0}, under the table's first schema. */
  public PaimonTable adopt(Path file, long rows) {
    DataFileMeta entry = entryOf(file.getFileName().toString(), file.toFile().length(), rows, 0);
    return withCommitter(
        commit -> commit.commit(List.of(adding(BinaryRow.EMPTY_ROW, entry, List.of()))));
  }

  /** The entry of an append table's file that has no statistics. */
  public static DataFileMeta entryOf(String name, long size, long rows, long schemaId) {
    return DataFileMeta.forAppend(
        name,
        size,
        rows,
        SimpleStats.EMPTY_STATS,
        0,
        0,
        schemaId,
        List.of(),
        null,
        FileSource.APPEND,
        List.of(),
        null,
        null,
        null);
  }

  /** Puts one file in place of some others, in an append table that has no buckets. */
  public static CommitMessage adding(
      BinaryRow partition, DataFileMeta file, List<DataFileMeta> deleted) {
    return new CommitMessageImpl(
        partition,
        0,
        -1,
        new DataIncrement(List.of(file), deleted, List.of()),
        CompactIncrement.emptyIncrement());
  }

  /** The live files, also those that the reader skips. */
  public List<ManifestEntry> files() {
    return load().store().newScan().plan().files();
  }

  /** A full compaction of every bucket of a primary-key table, even if its writers run none. */
  public PaimonTable compact() {
    return commit(
        load().copy(Map.of("write-only", "false")).newBatchWriteBuilder(),
        write -> {
          for (Map.Entry<BinaryRow, Integer> bucket :
              files().stream()
                  .map(file -> Map.entry(file.partition(), file.bucket()))
                  .distinct()
                  .toList()) {
            write.compact(bucket.getKey(), bucket.getValue(), true);
          }
        });
  }

  /** Compacts some partitions of an append table that has no buckets. */
  public PaimonTable compactAppended(Predicate<BinaryRow> isWanted) {
    FileStoreTable table = load();
    Map<BinaryRow, List<DataFileMeta>> partitions = new LinkedHashMap<>();
    files().stream()
        .filter(file -> isWanted.test(file.partition()))
        .forEach(
            file ->
                partitions
                    .computeIfAbsent(file.partition(), key -> new ArrayList<>())
                    .add(file.file()));
    partitions
        .values()
        .removeIf(files -> files.size() == 1 && !table.coreOptions().deletionVectorsEnabled());
    return withCommitter(
        commit -> {
          BaseAppendFileStoreWrite write =
              (BaseAppendFileStoreWrite) table.store().newWrite("compactor");
          List<CommitMessage> messages = new ArrayList<>();
          for (Map.Entry<BinaryRow, List<DataFileMeta>> partition : partitions.entrySet()) {
            messages.add(
                new AppendCompactTask(partition.getKey(), partition.getValue())
                    .doCompact(table, write));
          }
          write.close();
          commit.commit(messages);
        });
  }

  /** Deletes rows of an append table that has no buckets by deletion vectors, as Spark does. */
  public PaimonTable deleteWhere(Predicate<Object[]> isDoomed) {
    FileStoreTable table = load();
    Map<BinaryRow, BaseAppendDeleteFileMaintainer> partitions = new LinkedHashMap<>();
    for (ManifestEntry file : files()) {
      List<Object[]> rows =
          rowsOf(
              table,
              List.of(
                  DataSplit.builder()
                      .withPartition(file.partition())
                      .withBucket(0)
                      .withBucketPath("")
                      .withDataFiles(List.of(file.file()))
                      .rawConvertible(true)
                      .build()));
      DeletionVector vector =
          table.coreOptions().deletionVectorBitmap64()
              ? new Bitmap64DeletionVector()
              : new BitmapDeletionVector();
      IntStream.range(0, rows.size())
          .filter(position -> isDoomed.test(rows.get(position)))
          .forEach(vector::delete);
      if (!vector.isEmpty()) {
        partitions
            .computeIfAbsent(
                file.partition(),
                partition ->
                    BaseAppendDeleteFileMaintainer.forUnawareAppend(
                        table.store().newIndexFileHandler(),
                        table.snapshotManager().latestSnapshot(),
                        partition))
            .notifyNewDeletionVector(file.fileName(), vector);
      }
    }
    return withCommitter(
        commit -> commit.commit(partitions.values().stream().map(PaimonTable::messageOf).toList()));
  }

  private static CommitMessage messageOf(BaseAppendDeleteFileMaintainer vectors) {
    List<IndexFileMeta> added = new ArrayList<>();
    List<IndexFileMeta> deleted = new ArrayList<>();
    vectors
        .persist()
        .forEach(entry -> (entry.kind() == FileKind.ADD ? added : deleted).add(entry.indexFile()));
    return new CommitMessageImpl(
        vectors.getPartition(),
        0,
        -1,
        new DataIncrement(List.of(), List.of(), List.of(), added, deleted),
        CompactIncrement.emptyIncrement());
  }

  public PaimonTable alter(SchemaChange... changes) {
    call(() -> new SchemaManager(FILES, path()).commitChanges(changes));
    return this;
  }

  /** Expires every snapshot but the latest, with the files that only those had. */
  public PaimonTable expire() {
    load()
        .newExpireSnapshots()
        .config(
            ExpireConfig.builder()
                .snapshotRetainMin(1)
                .snapshotRetainMax(1)
                .snapshotMaxDeletes(Integer.MAX_VALUE)
                .build())
        .expire();
    return this;
  }

  /** Removes orphan files of any age, and returns how many. */
  public long cleanOrphans() {
    return call(
        () -> new LocalOrphanFilesClean(load(), Long.MAX_VALUE).clean().getDeletedFileCount());
  }

  private static <T> T call(Callable<T> work) {
    try {
      return work.call();
    } catch (Exception e) {
      throw new IllegalStateException(e);
    }
  }
}
