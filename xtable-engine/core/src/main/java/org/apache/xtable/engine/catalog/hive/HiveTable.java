package org.apache.xtable.engine.catalog.hive;

import static java.util.stream.Collectors.toList;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.apache.hadoop.hive.metastore.HiveMetaStoreClient;
import org.apache.hadoop.hive.metastore.api.EnvironmentContext;
import org.apache.hadoop.hive.metastore.api.FieldSchema;
import org.apache.hadoop.hive.metastore.api.NoSuchObjectException;
import org.apache.hadoop.hive.metastore.api.Partition;
import org.apache.hadoop.hive.metastore.api.StorageDescriptor;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.iceberg.relocated.com.google.common.collect.Lists;
import org.apache.thrift.TException;
import org.apache.xtable.engine.api.support.ContextLoader;
import org.apache.xtable.engine.catalog.metastore.Metastore;
import org.apache.xtable.engine.catalog.metastore.Metastore.StoredPartition;
import org.apache.xtable.engine.catalog.metastore.MetastoreColumn;
import org.apache.xtable.engine.catalog.metastore.TableContent;

/** One table of a Hive Metastore, as it was read. */
final class HiveTable implements Metastore.StoredTable<Partition> {
  /** Stops the metastore from listing the folder and recording its size as the table's. */
  private static final String NO_STATISTICS = "DO_NOT_UPDATE_STATS";

  private static final int PAGE_SIZE = 300;

  private final ContextLoader job;
  private final HiveMetaStoreClient client;

  private final HiveTableRequests tables;
  private final Table table;
  private final String database;
  private final String name;

  HiveTable(ContextLoader job, HiveMetaStoreClient client, HiveTableRequests tables, Table table) {
    this.tables = tables;
    this.job = job;
    this.client = client;

    this.table = table;
    this.database = table.getDbName();
    this.name = table.getTableName();
  }

  static Table withContent(Table original, TableContent content) {
    Table table = original.deepCopy();
    table.setTableType("EXTERNAL_TABLE");
    table.setParameters(new TreeMap<>(content.parameters()));
    table.putToParameters(NO_STATISTICS, "true");
    table.setPartitionKeys(fields(content.partitionKeys()));
    table.getSd().setLocation(content.location());
    table.getSd().setCols(fields(content.columns()));
    table.getSd().getSerdeInfo().setParameters(new TreeMap<>(content.serdeParameters()));
    return table;
  }

  private static List<FieldSchema> fields(List<MetastoreColumn> columns) {
    return columns.stream()
        .map(column -> new FieldSchema(column.name(), column.type(), column.comment()))
        .collect(toList());
  }

  private static List<MetastoreColumn> columns(List<FieldSchema> fields) {
    return fields.stream()
        .map(field -> new MetastoreColumn(field.getName(), field.getType(), field.getComment()))
        .collect(toList());
  }

  @Override
  public TableContent content() {
    StorageDescriptor storage = table.getSd();
    return TableContent.of(
        Objects.toString(storage.getLocation(), ""),
        table.getParameters(),
        Objects.requireNonNullElse(storage.getSerdeInfo().getParameters(), Map.of()),
        columns(storage.getCols()),
        columns(table.getPartitionKeys()));
  }

  @Override
  public boolean isExternal() {
    // Hive 4 stores a managed table that is not transactional as an external one that it purges.
    boolean wasManaged =
        Boolean.parseBoolean(table.getParameters().get("TRANSLATED_TO_EXTERNAL"))
            && Boolean.parseBoolean(table.getParameters().get("external.table.purge"));
    return "EXTERNAL_TABLE".equals(table.getTableType()) && !wasManaged;
  }

  @Override
  public boolean isView() {
    return HiveTableRequests.isView(table.getTableType());
  }

  @Override
  public void drop() {
    job.run(() -> tables.drop(database, name));
  }

  @Override
  public String inputFormat() {
    return Objects.toString(table.getSd().getInputFormat(), "");
  }

  @Override
  public boolean updatesAtomically() {
    return false;
  }

  @Override
  public boolean update(TableContent content) {
    return job.call(
        () -> {
          if (hasChanged()) {
            return false;
          }
          try {
            write(content);
            return true;
          } catch (TException e) {
            if (hasChanged()) {
              return false;
            }
            throw e;
          }
        });
  }

  private boolean hasChanged() throws TException {
    return !tables.find(database, name).equals(Optional.of(table));
  }

  private void write(TableContent wanted) throws TException {
    TableContent before = content();
    Table updated = withContent(table, wanted);
    if (!wanted.partitionKeys().equals(before.partitionKeys())) {
      // Partition keys cannot be altered.
      replace(updated);
      return;
    }
    // Hive refuses to drop or move a column, since it compares the old and new types by position.
    // It allows a shorter or longer list, so the list is first cut back to where the two agree.
    int shared = Math.min(before.columns().size(), wanted.columns().size());
    int same = 0;
    while (same < shared
        && before.columns().get(same).type().equals(wanted.columns().get(same).type())) {
      same++;
    }
    if (same < shared) {
      Table cut = withContent(table, before);
      cut.getSd().setCols(fields(before.columns().subList(0, same)));
      alter(cut);
    }
    alter(updated);
  }

  /** Does not rename the old entry, as the metastore could then move the source's folder. */
  private void replace(Table updated) throws TException {
    tables.drop(database, name);
    try {
      client.createTable(updated);
    } catch (TException refused) {
      if (tables.find(database, name).isEmpty()) {
        client.createTable(table);
      }
      throw refused;
    }
  }

  private void alter(Table updated) throws TException {
    Map<String, String> context = new HashMap<>(Map.of(NO_STATISTICS, "true"));
    // Newer metastores make the change conditional on this, as Iceberg's own commits expect.
    Optional<String> file = content().parameter(TableContent.METADATA_LOCATION);
    if (file.isPresent()) {
      context.put("expected_parameter_key", TableContent.METADATA_LOCATION);
      context.put("expected_parameter_value", file.get());
    }
    client.alter_table_with_environmentContext(
        database, name, updated, new EnvironmentContext(context));
  }

  @Override
  public void forEachPage(boolean withColumns, Consumer<List<StoredPartition<Partition>>> action) {
    List<String> names = job.call(() -> client.listPartitionNames(database, name, (short) -1));
    for (List<String> page : Lists.partition(names, PAGE_SIZE)) {
      action.accept(
          job.call(() -> client.getPartitionsByNames(database, name, page)).stream()
              .map(each -> stored(each, withColumns))
              .collect(toList()));
    }
  }

  private static StoredPartition<Partition> stored(Partition partition, boolean withColumns) {
    StorageDescriptor storage = partition.getSd();
    return new StoredPartition<>(
        partition,
        partition.getValues(),
        storage.getLocation(),
        withColumns ? columns(storage.getCols()) : List.of());
  }

  @Override
  public void giveTableColumns(List<Partition> partitions) {
    partitions.forEach(partition -> partition.getSd().setCols(table.getSd().getCols()));
    EnvironmentContext context = new EnvironmentContext(Map.of(NO_STATISTICS, "true"));
    job.run(() -> client.alter_partitions(database, name, partitions, context));
  }

  @Override
  public void addPartitions(Map<List<String>, String> locations) {
    List<Partition> partitions = new ArrayList<>();
    locations.forEach(
        (values, location) -> {
          StorageDescriptor storage = table.getSd().deepCopy();
          storage.setLocation(location);
          partitions.add(new Partition(values, database, name, 0, 0, storage, new HashMap<>()));
        });
    job.run(
        () -> client.add_partitions(partitions, /* ifNotExists= */ true, /* needResults= */ false));
  }

  @Override
  public void dropPartitions(List<List<String>> partitions) {
    partitions.forEach(values -> job.run(() -> dropIfPresent(values)));
  }

  private boolean dropIfPresent(List<String> values) throws TException {
    try {
      return client.dropPartition(database, name, values, /* deleteData= */ false);
    } catch (NoSuchObjectException e) {
      return false;
    }
  }
}
