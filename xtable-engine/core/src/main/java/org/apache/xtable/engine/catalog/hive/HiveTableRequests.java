package org.apache.xtable.engine.catalog.hive;

import static java.util.stream.Collectors.toList;

import java.util.List;
import java.util.Optional;
import org.apache.hadoop.hive.metastore.HiveMetaStoreClient;
import org.apache.hadoop.hive.metastore.api.GetTableRequest;
import org.apache.hadoop.hive.metastore.api.MetaException;
import org.apache.hadoop.hive.metastore.api.NoSuchObjectException;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.hadoop.hive.metastore.api.TableMeta;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore;
import org.apache.hadoop.hive.metastore.api.hive_metastoreConstants;
import org.apache.thrift.TApplicationException;
import org.apache.thrift.TException;
import org.apache.thrift.protocol.TBinaryProtocol;
import org.jspecify.annotations.Nullable;

/**
 * Lists, reads and drops tables on any metastore. Hive 4.0.1 removed the request that Spark's
 * client makes to read and to drop, and metastores before 2.3 lack its successor.
 */
final class HiveTableRequests {
  private final HiveMetaStoreClient client;
  private ThriftHiveMetastore.@Nullable Client newer;

  HiveTableRequests(HiveMetaStoreClient client) {
    this.client = client;
  }

  Optional<Table> find(String database, String name) throws TException {
    try {
      return Optional.of(
          newer == null
              ? client.getTable(database, name)
              : newer.get_table_req(new GetTableRequest(database, name)).getTable());
    } catch (NoSuchObjectException e) {
      return Optional.empty();
    } catch (TApplicationException e) {
      if (newer != null || e.getType() != TApplicationException.UNKNOWN_METHOD) {
        throw e;
      }
      newer = new ThriftHiveMetastore.Client(new TBinaryProtocol(client.getTTransport()));
      return find(database, name);
    }
  }

  /** Metastores before 2.0 cannot tell tables from views in one request, so both are listed. */
  List<String> tablesIn(String database) throws TException {
    try {
      // The database's name is taken as a pattern.
      return client.getTableMeta(database, "*", List.of()).stream()
          .filter(table -> table.getDbName().equals(database) && !isView(table.getTableType()))
          .map(TableMeta::getTableName)
          .collect(toList());
    } catch (MetaException e) {
      if (!String.valueOf(e.getMessage()).contains("Invalid method name")) {
        throw e;
      }
      return client.getAllTables(database);
    }
  }

  /** Uses {@code like}, since some databases cannot compare a long value for equality. */
  List<String> icebergTablesIn(String database) throws TException {
    return client.getDatabases(database).contains(database)
        ? client.listTableNamesByFilter(
            database,
            hive_metastoreConstants.HIVE_FILTER_FIELD_PARAMS + "table_type like \"ICEBERG\"",
            (short) -1)
        : List.of();
  }

  static boolean isView(@Nullable String tableType) {
    return tableType != null && tableType.endsWith("_VIEW");
  }

  /** Drops a table and leaves its files. Call {@link #find} first, which detects the version. */
  void drop(String database, String name) throws TException {
    if (newer == null) {
      client.dropTable(database, name, /* deleteData= */ false, /* ignoreUnknownTab= */ true);
    } else {
      try {
        newer.drop_table(database, name, /* deleteData= */ false);
      } catch (NoSuchObjectException gone) {
        // Another driver was first.
      }
    }
  }
}
