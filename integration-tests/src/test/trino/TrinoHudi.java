import io.trino.metastore.Column;
import io.trino.metastore.Database;
import io.trino.metastore.HiveMetastore;
import io.trino.metastore.HiveMetastoreFactory;
import io.trino.metastore.HiveType;
import io.trino.metastore.Partition;
import io.trino.metastore.PartitionStatistics;
import io.trino.metastore.PartitionWithStatistics;
import io.trino.metastore.PrincipalPrivileges;
import io.trino.metastore.StorageFormat;
import io.trino.metastore.Table;
import io.trino.plugin.hudi.HudiConnector;
import io.trino.plugin.hudi.HudiConnectorFactory;
import io.trino.spi.Plugin;
import io.trino.spi.connector.Connector;
import io.trino.spi.connector.ConnectorContext;
import io.trino.spi.connector.ConnectorFactory;
import java.io.File;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * {@link Trino} with its Hudi connector, which can register no table. So each further argument is a
 * folder to enter in the metastore under its name, with the columns {@code id} and {@code part}.
 */
public record TrinoHudi(List<Path> folders) implements Plugin, ConnectorFactory {
  private static final String SCHEMA = "mirrors";
  private static final String PARTITION_PREFIX = "part=";
  private static final Column ID = new Column("id", HiveType.HIVE_INT, Optional.empty(), Map.of());
  private static final Column PART =
      new Column("part", HiveType.HIVE_STRING, Optional.empty(), Map.of());
  private static final StorageFormat HUDI =
      StorageFormat.create(
          "org.apache.hadoop.hive.ql.io.parquet.serde.ParquetHiveSerDe",
          "org.apache.hudi.hadoop.HoodieParquetInputFormat",
          "org.apache.hadoop.hive.ql.io.parquet.MapredParquetOutputFormat");

  public static void main(String[] arguments) throws Exception {
    Map<String, String> properties =
        Map.of(
            "hive.metastore", "file",
            "hive.metastore.catalog.dir", "local://" + Path.of("metastore").toAbsolutePath(),
            "fs.local.enabled", "true",
            "local.location", "/");
    new Trino(
            new TrinoHudi(Stream.of(arguments).skip(3).map(Path::of).toList()), "hudi", properties)
        .run(arguments[1], arguments[2]);
  }

  @Override
  public Iterable<ConnectorFactory> getConnectorFactories() {
    return List.of(this);
  }

  @Override
  public String getName() {
    return "hudi";
  }

  @Override
  public Connector create(String catalog, Map<String, String> config, ConnectorContext context) {
    HudiConnector connector =
        (HudiConnector) new HudiConnectorFactory().create(catalog, config, context);
    HiveMetastore metastore =
        connector
            .getInjector()
            .getInstance(HiveMetastoreFactory.class)
            .createMetastore(Optional.empty());
    metastore.createDatabase(
        Database.builder()
            .setDatabaseName(SCHEMA)
            .setOwnerName(Optional.empty())
            .setOwnerType(Optional.empty())
            .build());
    folders.forEach(folder -> enter(folder, metastore));
    return connector;
  }

  private static void enter(Path folder, HiveMetastore metastore) {
    String name = folder.getFileName().toString().replaceAll("\\W", "_");
    List<File> partitions =
        List.of(folder.toFile().listFiles((parent, child) -> child.startsWith(PARTITION_PREFIX)));
    metastore.createTable(
        Table.builder()
            .setDatabaseName(SCHEMA)
            .setTableName(name)
            .setTableType("EXTERNAL_TABLE")
            .setOwner(Optional.empty())
            .setDataColumns(partitions.isEmpty() ? List.of(ID, PART) : List.of(ID))
            .setPartitionColumns(partitions.isEmpty() ? List.of() : List.of(PART))
            .withStorage(storage -> storage.setStorageFormat(HUDI).setLocation("local://" + folder))
            .build(),
        PrincipalPrivileges.NO_PRIVILEGES);
    for (File partition : partitions) {
      Partition entry =
          Partition.builder()
              .setDatabaseName(SCHEMA)
              .setTableName(name)
              .setValues(List.of(partition.getName().substring(PARTITION_PREFIX.length())))
              .setColumns(List.of(ID))
              .withStorage(
                  storage -> storage.setStorageFormat(HUDI).setLocation("local://" + partition))
              .build();
      metastore.addPartitions(
          SCHEMA,
          name,
          List.of(
              new PartitionWithStatistics(
                  entry, partition.getName(), PartitionStatistics.empty())));
    }
  }
}
