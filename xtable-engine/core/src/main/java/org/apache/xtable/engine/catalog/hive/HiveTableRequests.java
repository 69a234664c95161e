package org.apache.xtable.engine.catalog.hive;

import java.util.Optional;
import org.apache.hadoop.hive.metastore.HiveMetaStoreClient;
import org.apache.hadoop.hive.metastore.api.GetTableRequest;
import org.apache.hadoop.hive.metastore.api.NoSuchObjectException;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore;
import org.apache.thrift.TApplicationException;
import org.apache.thrift.TException;
import org.apache.thrift.protocol.TBinaryProtocol;
import org.jspecify.annotations.Nullable;

/**
 * Reads and drops tables on any metastore. Hive 4.0.1 removed the request that Spark's client makes
 * for both, and metastores before 2.3 lack its successor.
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

  /** Drops a table and leaves its files. Call {@link #find} first, which detects the version. */
  void drop(String database, String name) throws TException {
    if (newer == null) {
      client.dropTable(database, name, /* deleteData= */ false, /* ignoreUnknownTab= */ true);
    } else {
      newer.drop_table(database, name, /* deleteData= */ false);
    }
  }
}
