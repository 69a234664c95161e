package org.apache.xtable.engine.format.iceberg.target;

import static org.apache.xtable.engine.api.SyncStatus.SYNCED;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.iceberg.PartitionData;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.parquet.GenericParquetReaders;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.DeleteSchemaUtil;
import org.apache.iceberg.parquet.Parquet;
import org.apache.xtable.engine.api.MirroredTable;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.format.iceberg.manifest.ManifestEntry;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.model.RowDeletes;
import org.apache.xtable.engine.spi.Cursor;
import org.apache.xtable.engine.storage.PendingFiles;
import org.apache.xtable.engine.storage.Storage;
import org.apache.xtable.engine.testing.Engines;
import org.apache.xtable.engine.testing.SourceTable;
import org.apache.xtable.engine.testing.TableReader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

/** The sizes of what a commit to an Iceberg mirror writes. */
class BytesWrittenTest {
  @TempDir private Path folder;

  @Test
  void anEarlierSnapshotAddsLittleToEachCommit() throws IOException {
    SourceTable source = SourceTable.create(TableFormat.DELTA, folder);
    MirroredTable mirror = Engines.open(Engines.spec(folder, TableFormat.ICEBERG));
    for (int id = 0; id < 4; id++) {
      source.append("a", id);
      Engines.assertStatus(Engines.sync(mirror), SYNCED);
    }

    long growth =
        Files.size(folder.resolve("metadata/v4.metadata.json"))
            - Files.size(folder.resolve("metadata/v3.metadata.json"));
    assertThat(growth - folder.toString().length()).isLessThan(460);
    Table table = TableReader.iceberg(folder.toString());
    assertThat(table.snapshots())
        .map(Snapshot::summary)
        .map(summary -> summary.get("total-records") + summary.containsKey(Cursor.KEY))
        .containsExactly("1false", "2false", "3false", "4true");
    assertThat(table.snapshots())
        .allMatch(snapshot -> snapshot.summary().containsKey(Cursor.SOURCE_VERSION_KEY));
  }

  @Test
  void oneOfManyDeletedRowsTakesLessThanAByte() throws IOException {
    int rows = 1_000_001;
    Random random = new Random(22);
    Roaring64NavigableMap positions = new Roaring64NavigableMap();
    long position = 0;
    for (int row = 0; row < rows; row++) {
      position += 1 + random.nextInt(9);
      positions.addLong(position);
    }
    Storage storage = new Storage(Engines.HADOOP, folder.toString());
    Location home = storage.tableFolder();
    PartitionSpec spec = PartitionSpec.unpartitioned();
    TableMetadata table =
        TableMetadata.newTableMetadata(new Schema(), spec, home.toString(), Map.of());

    PendingFiles.commit(
        storage,
        pending -> {
          CommitFiles files =
              new CommitFiles(storage, pending, home, TableFormat.DELTA, home.toString(), 1);
          ManifestEntry entry =
              new DeleteWriter(table, files, storage.memory())
                  .write(
                      home.child("data.parquet"),
                      spec,
                      new PartitionData(spec.partitionType()),
                      new RowDeletes("some", () -> positions));
          assertThat(entry.fileSizeInBytes()).isLessThan(rows);
          return true;
        });

    Roaring64NavigableMap read = new Roaring64NavigableMap();
    Schema schema = DeleteSchemaUtil.pathPosSchema();
    try (Stream<Path> written = Files.list(folder.resolve("deletes"));
        CloseableIterable<Record> deletes =
            Parquet.read(org.apache.iceberg.Files.localInput(written.toList().get(0).toFile()))
                .project(schema)
                .createReaderFunc(stored -> GenericParquetReaders.buildReader(schema, stored))
                .build()) {
      deletes.forEach(delete -> read.addLong(delete.get(1, Long.class)));
    }
    assertThat(Arrays.mismatch(read.toArray(), positions.toArray())).isEqualTo(-1);
  }
}
