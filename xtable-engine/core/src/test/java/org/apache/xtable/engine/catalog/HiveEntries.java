package org.apache.xtable.engine.catalog;

import java.net.URI;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.metastore.HiveMetaStoreClient;
import org.apache.hadoop.hive.metastore.api.EnvironmentContext;
import org.apache.hadoop.hive.metastore.api.FieldSchema;
import org.apache.hadoop.hive.metastore.api.GetTableRequest;
import org.apache.hadoop.hive.metastore.api.SerDeInfo;
import org.apache.hadoop.hive.metastore.api.StorageDescriptor;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore;
import org.apache.thrift.TException;
import org.apache.thrift.protocol.TBinaryProtocol;
import org.apache.xtable.engine.api.CatalogSpec;

final class HiveEntries implements MetastoreEntries {
  private static final Map<String, HiveMetaStoreClient> CLIENTS = new HashMap<>();

  private final String server;

  HiveEntries(String server) {
    this.server = server;
  }

  private HiveMetaStoreClient client() throws TException {
    if (!CLIENTS.containsKey(server)) {
      HiveConf settings = new HiveConf();
      settings.set("hive.metastore.uris", uri().toString());
      CLIENTS.put(server, new HiveMetaStoreClient(settings));
    }
    return CLIENTS.get(server);
  }

  /** For the requests that both Hive 2.3 and Hive 4 serve, and that the client does not make. */
  private ThriftHiveMetastore.Client requests() throws TException {
    return new ThriftHiveMetastore.Client(new TBinaryProtocol(client().getTTransport()));
  }

  private Table table(String database, String name) throws TException {
    return requests().get_table_req(new GetTableRequest(database, name)).getTable();
  }

  @Override
  public CatalogSpec.Type type() {
    return CatalogSpec.Type.HIVE;
  }

  @Override
  public URI uri() {
    return Server.uriOf(server);
  }

  @Override
  public Map<String, String> options() {
    return Map.of();
  }

  @Override
  public String startOfWrite() {
    return "alter_table";
  }

  @Override
  public boolean hasConditionalWrites() {
    return false;
  }

  @Override
  public String startOfPartitionDrop() {
    return "drop_partition";
  }

  @Override
  public Optional<Entry> read(String database, String name) throws TException {
    if (!client().getAllTables(database).contains(name)) {
      return Optional.empty();
    }
    Table table = table(database, name);
    return Optional.of(
        new Entry(
            table.getParameters().getOrDefault("metadata_location", table.getSd().getLocation()),
            Stream.concat(table.getSd().getCols().stream(), table.getPartitionKeys().stream())
                .map(
                    column ->
                        column.getName()
                            + (column.getComment() == null ? "" : ": " + column.getComment()))
                .toList(),
            table.getParameters(),
            table.toString()));
  }

  @Override
  public void annotate(String database, String name) throws TException {
    Table table = table(database, name);
    table.putToParameters("team", "sales");
    table.getSd().getCols().get(0).setComment("The key");
    client().alter_table(database, name, table);
  }

  @Override
  public void drop(String database, String name) throws TException {
    requests()
        .drop_table_with_environment_context(
            database,
            name,
            /* deleteData= */ true,
            new EnvironmentContext(Map.of("ifPurge", "TRUE")));
  }

  @Override
  public void create(
      String database,
      String name,
      String tableType,
      String location,
      Map<String, String> parameters)
      throws TException {
    StorageDescriptor storage = new StorageDescriptor();
    storage.setLocation(location);
    storage.setCols(List.of(new FieldSchema("col", "array<string>", null)));
    storage.setSerdeInfo(new SerDeInfo(null, null, new HashMap<>()));
    Table table =
        new Table(
            name,
            database,
            "someone",
            0,
            0,
            0,
            storage,
            List.of(),
            new HashMap<>(parameters),
            null,
            null,
            tableType);
    table.putToParameters("EXTERNAL", tableType.equals("EXTERNAL_TABLE") ? "TRUE" : "FALSE");
    client().createTable(table);
  }

  @Override
  public Map<String, String> partitions(String database, String name) throws TException {
    return client().listPartitions(database, name, (short) -1).stream()
        .collect(
            Collectors.toMap(
                partition -> partition.getValues().get(0),
                partition -> partition.getSd().getLocation()));
  }

  @Override
  public List<List<String>> partitionColumns(String database, String name) throws TException {
    return client().listPartitions(database, name, (short) -1).stream()
        .map(partition -> partition.getSd().getCols().stream().map(FieldSchema::getName).toList())
        .toList();
  }
}
