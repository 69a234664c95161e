package org.apache.xtable.engine.format.hudi;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.apache.avro.Schema;
import org.apache.hudi.BaseHoodieTableFileIndex;
import org.apache.hudi.avro.model.HoodieMetadataColumnStats;
import org.apache.hudi.common.config.HoodieMetadataConfig;
import org.apache.hudi.common.config.HoodieReaderConfig;
import org.apache.hudi.common.config.TypedProperties;
import org.apache.hudi.common.engine.HoodieLocalEngineContext;
import org.apache.hudi.common.model.FileSlice;
import org.apache.hudi.common.model.HoodieBaseFile;
import org.apache.hudi.common.model.HoodieTableQueryType;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.common.table.TableSchemaResolver;
import org.apache.hudi.common.table.view.HoodieTableFileSystemView;
import org.apache.hudi.common.util.Option;
import org.apache.hudi.common.util.PartitionPathEncodeUtils;
import org.apache.hudi.common.util.collection.Pair;
import org.apache.hudi.metadata.HoodieBackedTableMetadata;
import org.apache.hudi.storage.StoragePath;
import org.apache.hudi.storage.hadoop.HadoopStorageConfiguration;
import org.apache.parquet.example.data.Group;
import org.apache.xtable.engine.format.hudi.target.index.NullPartitions;
import org.apache.xtable.engine.parquet.ParquetRows;
import org.apache.xtable.engine.storage.Storage;
import org.apache.xtable.engine.testing.Engines;

/** Plans a query with the file index that Hudi's Spark reader is built on. */
public final class HudiReader extends BaseHoodieTableFileIndex {
  static final HadoopStorageConfiguration STORAGE = new HadoopStorageConfiguration(Engines.HADOOP);

  static {
    // Hudi sizes objects with JOL, which would spend seconds trying to attach to this JVM.
    System.setProperty("jol.skipHotspotSAAttach", "true");
    System.setProperty("jol.skipDynamicAttach", "true");
  }

  private final Path table;

  private HudiReader(Path table, Option<String> instant) {
    super(
        new HoodieLocalEngineContext(STORAGE),
        metaClient(table),
        smallBuffers(),
        HoodieTableQueryType.SNAPSHOT,
        List.of(new StoragePath(table.toString())),
        instant,
        false,
        false,
        false,
        new NoopCache(),
        true,
        Option.empty(),
        Option.empty());
    this.table = table;
  }

  /** By default each log file gets 10 MB, which takes longer to clear than the file to read. */
  private static TypedProperties smallBuffers() {
    TypedProperties properties = new TypedProperties();
    properties.setProperty(HoodieMetadataConfig.MAX_READER_BUFFER_SIZE_PROP.key(), "8192");
    // The JVM's cache knows a block by its path and size. Tests that restore a mirror write other
    // files under the same paths, and would now and then be given an earlier one's.
    properties.setProperty(HoodieReaderConfig.HFILE_BLOCK_CACHE_ENABLED.key(), "false");
    return properties;
  }

  /** A reader that has loaded the timeline, and lists files only when asked. */
  static HudiReader open(Path table) {
    return new HudiReader(table, Option.empty());
  }

  public static List<String> files(Path table) {
    return open(table).files();
  }

  static List<String> filesAsOf(Path table, String instant) {
    return new HudiReader(table, Option.of(instant)).files();
  }

  /** Goes straight to one folder, as an equality filter on every partition column does. */
  static List<String> namesIn(Path table, String folder) {
    PartitionPath partition = new PartitionPath(folder, new Object[] {folder});
    return open(table).getInputFileSlices(partition).get(partition).stream()
        .map(slice -> slice.getBaseFile().get().getFileName())
        .toList();
  }

  /** The base files that a query reads, sorted, by their paths from the table's folder. */
  List<String> files() {
    List<String> files =
        getAllInputFileSlices().values().stream()
            .flatMap(List::stream)
            .map(FileSlice::getBaseFile)
            .filter(Option::isPresent)
            .map(file -> Path.of(file.get().getStoragePath().toUri().getPath()))
            .map(file -> table.relativize(file).toString())
            .filter(file -> !file.endsWith(NullPartitions.EMPTY_FILE))
            .sorted()
            .toList();
    try {
      close();
    } catch (Exception e) {
      throw new IllegalStateException(e);
    }
    return files;
  }

  /** Sorted, each as {@code id|part}. A partition column is taken from its folder. */
  public static List<String> rows(Path table) {
    return rows(table, files(table));
  }

  public static List<String> rowsAsOf(Path table, String instant) {
    return rows(table, filesAsOf(table, instant));
  }

  private static List<String> rows(Path table, List<String> files) {
    boolean partitioned = metaClient(table).getTableConfig().isTablePartitioned();
    Storage storage = new Storage(Engines.HADOOP, table.toString());
    List<String> rows = new ArrayList<>();
    for (String file : files) {
      String folder = file.replaceFirst("^(\\.\\./)?part=", "").split("/", 2)[0];
      String inFolder =
          folder.equals(PartitionPathEncodeUtils.DEFAULT_PARTITION_PATH)
              ? null
              : PartitionPathEncodeUtils.unescapePathName(folder);
      ParquetRows.read(
          storage,
          storage.tableFolder().child(file),
          table.resolve(file).toFile().length(),
          schema -> schema,
          row -> rows.add(row.getLong("id", 0) + "|" + (partitioned ? inFolder : partOf(row))));
    }
    return rows.stream().sorted().toList();
  }

  private static String partOf(Group row) {
    return row.getFieldRepetitionCount("part") == 0 ? null : row.getString("part", 0);
  }

  /** The names of the base files that Hudi finds in a partition without the metadata table. */
  static List<String> filesInFolder(Path table, String partition) {
    HoodieTableMetaClient client = metaClient(table);
    try (HoodieTableFileSystemView view =
        HoodieTableFileSystemView.fileListingBasedFileSystemView(
            new HoodieLocalEngineContext(STORAGE),
            client,
            client.getCommitsTimeline().filterCompletedInstants())) {
      return view.getLatestBaseFiles(partition).map(HoodieBaseFile::getFileName).toList();
    }
  }

  public static HoodieTableMetaClient metaClient(Path table) {
    return HoodieTableMetaClient.builder().setConf(STORAGE).setBasePath(table.toString()).build();
  }

  public static List<String> columns(Path table) {
    HoodieTableMetaClient client = metaClient(table);
    return new TableSchemaResolver(client)
            .getTableSchemaIfPresent(client.getTableConfig().populateMetaFields())
            .get()
            .toAvroSchema()
            .getFields()
            .stream()
            .map(Schema.Field::name)
            .toList();
  }

  static Optional<HoodieMetadataColumnStats> statistics(
      Path table, String partition, String file, String column) {
    try (HoodieBackedTableMetadata metadata =
        new HoodieBackedTableMetadata(
            new HoodieLocalEngineContext(STORAGE),
            metaClient(table).getStorage(),
            HoodieMetadataConfig.newBuilder().enable(true).build(),
            table.toString())) {
      return metadata
          .getColumnStats(List.of(Pair.of(partition, file)), Collections.singletonList(column))
          .values()
          .stream()
          .flatMap(List::stream)
          .findFirst();
    }
  }

  @Override
  protected Object[] parsePartitionColumnValues(String[] columns, String partitionPath) {
    return Arrays.copyOf(partitionPath.split("/", -1), columns.length);
  }
}
