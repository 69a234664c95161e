package org.apache.xtable.engine.synthetic;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.hudi.common.config.HoodieMetadataConfig;
import org.apache.hudi.common.engine.HoodieLocalEngineContext;
import org.apache.hudi.common.model.HoodieBaseFile;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.common.table.view.FileSystemViewManager;
import org.apache.hudi.common.table.view.HoodieTableFileSystemView;
import org.apache.hudi.storage.hadoop.HadoopStorageConfiguration;
import org.apache.xtable.engine.spi.Json;
import org.apache.xtable.engine.testing.Engines;

/**
 * A copy-on-write table of version 6, whose first files belong to an archived commit. Its
 * statistics are in footers only, as by default in that version.
 */
final class SyntheticHudi implements SyntheticTable {
  private static final long FIRST_INSTANT = 20250101000000000L;
  private static final int ACTIVE_COMMITS = 30;
  private static final List<String> STATES = List.of(".commit.requested", ".inflight", ".commit");
  private static final String SCHEMA =
      """
      {"type":"record","name":"row","fields":[{"name":"id","type":["null","long"]},{"name":"part","type":["null","string"]},
      {"name":"quantity","type":["null","int"]},{"name":"customer","type":["null","long"]},{"name":"price","type":["null","double"]},
      {"name":"name","type":["null","string"]},{"name":"city","type":["null","string"]},
      {"name":"day","type":["null",{"type":"int","logicalType":"date"}]},
      {"name":"created","type":["null",{"type":"long","logicalType":"timestamp-micros"}]},
      {"name":"total","type":["null",{"type":"fixed","name":"total","size":6,"logicalType":"decimal","precision":12,"scale":2}]}]}""";

  private final Path folder;
  private final Path timeline;
  private final String location;
  private final DataFiles files;

  SyntheticHudi(Path folder, String location) {
    this.folder = folder;
    this.timeline = folder.resolve(".hoodie");
    this.location = location;
    this.files = new DataFiles(folder, false);
  }

  @Override
  public String location() {
    return location;
  }

  @Override
  public void create(int count) throws IOException {
    HoodieTableMetaClient.newTableBuilder()
        .setTableName("orders")
        .setTableType("COPY_ON_WRITE")
        .setTableVersion(6)
        .setRecordKeyFields("id")
        .setPartitionFields("part")
        .setHiveStylePartitioningEnable(true)
        .setPopulateMetaFields(false)
        .initTable(new HadoopStorageConfiguration(Engines.HADOOP), folder.toString());
    for (int file = 0; file < count; file++) {
      files.create(path(file, DataFiles.nameOf(file), FIRST_INSTANT));
      if (file % DataFiles.FILES_PER_PARTITION == 0) {
        Files.writeString(
            folder.resolve(partition(file)).resolve(".hoodie_partition_metadata"),
            "commitTime=" + FIRST_INSTANT + "\npartitionDepth=1\n");
      }
    }
    Files.writeString(
        Files.createDirectories(timeline.resolve("archived")).resolve(".commits_.archive.1_1-0-1"),
        "");
    append();
  }

  @Override
  public long append() throws IOException {
    long start = System.nanoTime();
    commit(0, UUID.randomUUID(), "null");
    return System.nanoTime() - start;
  }

  @Override
  public void replace(int file) throws IOException {
    commit(file, DataFiles.nameOf(file), Long.toString(FIRST_INSTANT));
  }

  private void commit(int file, UUID group, String previousInstant) throws IOException {
    List<Long> active;
    try (Stream<Path> listing = Files.list(timeline)) {
      active =
          listing
              .map(path -> path.getFileName().toString())
              .filter(name -> name.matches("\\d+\\.commit"))
              .map(name -> Long.parseLong(name.substring(0, name.indexOf('.'))))
              .sorted()
              .toList();
    }
    long last = active.isEmpty() ? FIRST_INSTANT : active.get(active.size() - 1);
    long instant = last + 1;
    String path = path(file, group, instant);
    long size = files.create(path);
    ObjectNode commit = Json.object().put("operationType", "UPSERT").put("compacted", false);
    commit.putObject("extraMetadata").put("schema", SCHEMA);
    commit
        .putObject("partitionToWriteStats")
        .putArray(partition(file))
        .addObject()
        .put("fileId", group + "-0")
        .put("path", path)
        .put("prevCommit", previousInstant)
        .put("partitionPath", partition(file))
        .put("fileSizeInBytes", size)
        .put("totalWriteBytes", size)
        .put("numWrites", 1);
    for (String state : STATES) {
      Files.writeString(
          timeline.resolve(instant + state), state.equals(".commit") ? Json.write(commit) : "");
    }
    for (long archived : active.size() < ACTIVE_COMMITS ? List.<Long>of() : active.subList(0, 10)) {
      for (String state : STATES) {
        Files.delete(timeline.resolve(archived + state));
      }
    }
  }

  /** Includes the footers, which are where the statistics are. */
  @Override
  public long list() throws IOException {
    HadoopStorageConfiguration storage = new HadoopStorageConfiguration(Engines.HADOOP);
    HoodieTableMetaClient client =
        HoodieTableMetaClient.builder().setConf(storage).setBasePath(location).build();
    long count = 0;
    try (HoodieTableFileSystemView view =
        FileSystemViewManager.createInMemoryFileSystemView(
            new HoodieLocalEngineContext(storage),
            client,
            HoodieMetadataConfig.newBuilder().enable(false).build())) {
      view.loadAllPartitions();
      for (HoodieBaseFile file : view.getLatestBaseFiles().toList()) {
        count += DataFiles.readFooter(file.getPath());
      }
    }
    return count;
  }

  private static String partition(int file) {
    return "part=" + DataFiles.partitionOf(file);
  }

  private static String path(int file, UUID group, long instant) {
    return partition(file) + "/" + group + "-0_0-1-1_" + instant + ".parquet";
  }
}
