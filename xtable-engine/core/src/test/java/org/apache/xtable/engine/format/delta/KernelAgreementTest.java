package org.apache.xtable.engine.format.delta;

import static org.assertj.core.api.Assertions.assertThat;

import io.delta.kernel.data.Row;
import io.delta.kernel.defaults.engine.DefaultEngine;
import io.delta.kernel.internal.InternalScanFileUtils;
import io.delta.kernel.internal.ScanImpl;
import io.delta.kernel.internal.SnapshotImpl;
import io.delta.kernel.internal.actions.AddFile;
import io.delta.kernel.internal.deletionvectors.DeletionVectorUtils;
import io.delta.kernel.internal.util.VectorUtils;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.LongStream;
import org.apache.xtable.engine.api.MirroredTable;
import org.apache.xtable.engine.api.SyncMode;
import org.apache.xtable.engine.api.SyncRequest;
import org.apache.xtable.engine.api.SyncStatus;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.format.delta.log.DeltaLog;
import org.apache.xtable.engine.format.delta.log.DeltaSnapshot;
import org.apache.xtable.engine.format.delta.log.VectorFiles;
import org.apache.xtable.engine.spi.TableContext;
import org.apache.xtable.engine.storage.Storage;
import org.apache.xtable.engine.testing.DeltaSourceTable;
import org.apache.xtable.engine.testing.Engines;
import org.apache.xtable.engine.testing.IcebergSourceTable;
import org.apache.xtable.engine.testing.SourceTable;
import org.apache.xtable.engine.testing.TableReader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Our reader and writer of Delta's log agree with Delta Kernel at each version of a random history.
 */
class KernelAgreementTest {
  private static final long SEED = Long.getLong("xtable.seed", 1);
  private static final DefaultEngine KERNEL = DefaultEngine.create(Engines.HADOOP);

  @TempDir Path folder;
  private final Random random = new Random(SEED);
  private final List<String> history = new ArrayList<>();
  private long nextId;

  @Test
  void weReadEveryVersionOfASourceAsKernelDoes() {
    DeltaSourceTable source = new DeltaSourceTable(folder);
    DeltaLog follower = openLog();
    List<DeltaSnapshot> followed = new ArrayList<>();
    for (int step = 0; step < 20; step++) {
      change(source, step);
      followed.add(follower.head().orElseThrow());
      if (step % 7 == 6) {
        source.checkpoint();
      }
    }

    for (DeltaSnapshot snapshot : followed) {
      assertReadsAsKernel(snapshot.version());
      assertThat(tableOf(snapshot))
          .as(failureAt(snapshot.version()))
          .isEqualTo(tableOf(kernel(snapshot.version())));
    }
  }

  @Test
  void kernelReadsEveryVersionOfAMirrorAsItsSourceWas() {
    SourceTable source = new IcebergSourceTable(folder);
    MirroredTable table = Engines.open(Engines.spec(folder, TableFormat.DELTA));
    List<List<String>> rows = new ArrayList<>();
    List<List<String>> columns = new ArrayList<>();
    // A checkpoint is due after ten versions, and the later ones are read through it.
    for (int step = 0; step < 13; step++) {
      change(source, step);
      SyncMode mode = step % 4 == 3 ? SyncMode.FULL : SyncMode.INCREMENTAL;
      assertThat(Engines.sync(table, SyncRequest.INCREMENTAL.withMode(mode)).status())
          .as(failureAt(step))
          .isEqualTo(SyncStatus.SYNCED);
      // A full sync may commit twice: the change, and then a restatement of the same rows.
      while (rows.size() <= TableReader.delta(folder.toString()).getVersion()) {
        rows.add(source.rows());
        columns.add(TableReader.columns(TableFormat.ICEBERG, folder.toString()));
      }
    }

    assertThat(openLog().list().checkpoints()).as(failureAt(rows.size() - 1)).hasSize(1);
    for (int version = 0; version < rows.size(); version++) {
      SnapshotImpl mirror = kernel(version);
      assertThat(TableReader.rows(mirror)).as(failureAt(version)).isEqualTo(rows.get(version));
      assertThat(mirror.getSchema().fieldNames())
          .as(failureAt(version))
          .isEqualTo(columns.get(version));
      assertReadsAsKernel(version);
    }
  }

  /** Makes one commit. Every third one deletes a row, so that each seed has deletion vectors. */
  private void change(SourceTable source, int step) {
    List<String> rows = step == 0 ? List.of() : source.rows();
    if (rows.isEmpty()) {
      history.add("append");
      source.append("a", newIds());
      return;
    }
    String[] row = rows.get(random.nextInt(rows.size())).split("\\|", -1);
    String part = row[1].equals("null") ? "" : row[1];
    List<String> kinds =
        part.isEmpty()
            ? List.of("append", "column")
            : List.of("append", "append", "column", "compact", "overwrite");
    String kind = step % 3 == 2 ? "delete" : kinds.get(random.nextInt(kinds.size()));
    history.add(kind);
    switch (kind) {
      case "delete" -> source.deleteRows(Long.parseLong(row[0]));
      case "column" -> source.addColumn("extra" + step);
      case "compact" -> source.compact(part);
      case "overwrite" -> source.overwrite(part, newIds());
      default -> source.append(Arrays.asList("a", "b c", null).get(random.nextInt(3)), newIds());
    }
  }

  private long[] newIds() {
    long first = nextId;
    nextId += 2 + random.nextInt(3);
    return LongStream.range(first, nextId).toArray();
  }

  private void assertReadsAsKernel(long version) {
    DeltaLog log = openLog();
    DeltaSnapshot ours = log.at(version).orElseThrow();
    SnapshotImpl kernels = kernel(version);
    assertThat(tableOf(ours)).as(failureAt(version)).isEqualTo(tableOf(kernels));
    assertThat(filesOf(log, ours))
        .as(failureAt(version))
        .containsExactlyInAnyOrderElementsOf(filesOf(kernels));
  }

  private static List<Object> tableOf(DeltaSnapshot snapshot) {
    var protocol = snapshot.protocol();
    var metadata = snapshot.metadata();
    return List.of(
        protocol.readerVersion(),
        protocol.writerVersion(),
        protocol.features(),
        metadata.id(),
        metadata.fileFormat(),
        metadata.schema(),
        metadata.partitionColumns(),
        metadata.properties());
  }

  private static List<Object> tableOf(SnapshotImpl snapshot) {
    var protocol = snapshot.getProtocol();
    var metadata = snapshot.getMetadata();
    return List.of(
        protocol.getMinReaderVersion(),
        protocol.getMinWriterVersion(),
        protocol.getReaderAndWriterFeatures(),
        metadata.getId(),
        metadata.getFormat().getProvider(),
        metadata.getSchemaString(),
        snapshot.getPartitionColumnNames(),
        metadata.getConfiguration());
  }

  private List<List<Object>> filesOf(DeltaLog log, DeltaSnapshot snapshot) {
    Storage storage = storage();
    List<List<Object>> files = new ArrayList<>();
    log.forEachAdd(
        snapshot.version(),
        add ->
            files.add(
                List.of(
                    add.path(),
                    add.size(),
                    add.modificationTime(),
                    add.statistics(),
                    add.partitionValue("part"),
                    add.vector()
                        .map(
                            vector ->
                                Arrays.toString(
                                    VectorFiles.read(storage, storage.tableFolder(), vector)
                                        .toArray())))));
    return files;
  }

  private List<List<Object>> filesOf(SnapshotImpl snapshot) {
    return ((ScanImpl) snapshot.getScanBuilder().build())
        .getScanFiles(KERNEL, true).toInMemoryList().stream()
            .flatMap(batch -> batch.getRows().toInMemoryList().stream())
            .map(this::fileOf)
            .toList();
  }

  private List<Object> fileOf(Row file) {
    AddFile add = new AddFile(file.getStruct(InternalScanFileUtils.ADD_FILE_ORDINAL));
    Map<String, String> partition = VectorUtils.toJavaMap(add.getPartitionValues());
    return List.of(
        add.getPath(),
        add.getSize(),
        add.getModificationTime(),
        add.getStatsJson().orElseThrow(),
        Optional.ofNullable(partition.get("part")),
        add.getDeletionVector()
            .map(
                vector ->
                    Arrays.toString(
                        DeletionVectorUtils.loadNewDvAndBitmap(KERNEL, folder.toString(), vector)
                            ._2
                            .toArray())));
  }

  private SnapshotImpl kernel(long version) {
    return (SnapshotImpl) TableReader.delta(folder.toString(), version);
  }

  private Storage storage() {
    return new Storage(Engines.HADOOP, folder.toString());
  }

  private DeltaLog openLog() {
    Storage storage = storage();
    return new DeltaLog(
        new TableContext(
            Engines.spec(folder, TableFormat.ICEBERG).build(),
            storage,
            storage.tableFolder(),
            storage.tableFolder()),
        storage.tableFolder());
  }

  private String failureAt(long version) {
    return "version " + version + " with -Dxtable.seed=" + SEED + ", of " + history;
  }
}
