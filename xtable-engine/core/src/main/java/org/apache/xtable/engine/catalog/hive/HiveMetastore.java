package org.apache.xtable.engine.catalog.hive;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.metastore.HiveMetaStoreClient;
import org.apache.hadoop.hive.metastore.api.Database;
import org.apache.hadoop.hive.metastore.api.MetaException;
import org.apache.hadoop.hive.metastore.api.SerDeInfo;
import org.apache.hadoop.hive.metastore.api.StorageDescriptor;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.thrift.TException;
import org.apache.xtable.engine.api.CatalogSpec;
import org.apache.xtable.engine.api.support.ContextLoader;
import org.apache.xtable.engine.catalog.CatalogException;
import org.apache.xtable.engine.catalog.metastore.HiveStorageFormat;
import org.apache.xtable.engine.catalog.metastore.Metastore;
import org.apache.xtable.engine.catalog.metastore.TableContent;
import org.apache.xtable.engine.model.Location;

/**
 * A connection to a Hive Metastore, through the client that Spark ships. So it signs in as the job
 * does, Kerberos included.
 */
public final class HiveMetastore implements Metastore {
  private static final String URIS = "hive.metastore.uris";

  private final ContextLoader job;
  private final HiveMetaStoreClient client;
  private final HiveTableRequests tables;
  private final boolean isEmbedded;
  private final boolean mayLackKerberos;
  private final String signIn;

  private HiveMetastore(ContextLoader job, HiveConf settings) {
    this.job = job;
    this.isEmbedded = isEmbedded(settings);
    SignedInClient signedIn = job.call(() -> SignedInClient.open(settings, isEmbedded));
    this.mayLackKerberos = !isEmbedded && !settings.getBoolean(SignedInClient.SASL, false);
    this.client = signedIn.client;
    this.signIn = signedIn.signIn;
    this.tables = new HiveTableRequests(client);
  }

  /** With no uri, the catalog is the metastore that the job's Hadoop configuration names. */
  public static Supplier<Metastore> sessions(CatalogSpec catalog, Configuration hadoop) {
    ContextLoader job = new ContextLoader(hadoop.getClassLoader());
    HiveConf settings = job.call(() -> settings(catalog, hadoop));

    return () -> new HiveMetastore(job, settings);
  }

  private static HiveConf settings(CatalogSpec catalog, Configuration hadoop) {
    HiveConf settings = new HiveConf(hadoop, HiveConf.class);
    settings.setClassLoader(hadoop.getClassLoader());
    // The next sync is our retry.
    settings.set("hive.metastore.connect.retries", "1");
    settings.set("hive.metastore.client.connect.retry.delay", "0s");
    settings.set(
        "hive.metastore.client.socket.timeout",
        catalog.timeout().multipliedBy(2).toMillis() + "ms");
    catalog.option("uri").ifPresent(uri -> settings.set(URIS, uri));
    for (Map.Entry<String, String> option : catalog.options().entrySet()) {
      String key = option.getKey();
      if (key.startsWith("hive.") || key.startsWith("hadoop.")) {
        settings.set(key.replaceFirst("^hadoop\\.", ""), option.getValue());
      }
    }
    if (isEmbedded(settings)
        && settings.get("javax.jdo.option.ConnectionURL", "").startsWith("jdbc:derby")) {
      // As Spark sets them. The JVM has one database connection factory, which other values reset.
      settings.setBoolean("hive.metastore.schema.verification", false);
      settings.setBoolean("datanucleus.schema.autoCreateAll", true);
    }
    return settings;
  }

  private static boolean isEmbedded(HiveConf settings) {
    return settings.get(URIS, "").isBlank();
  }

  /** An embedded metastore ties its database connection to the thread. */
  @Override
  public boolean mayStayOpen() {
    return !isEmbedded;
  }

  @Override
  public boolean hasLostConnection(RuntimeException problem) {
    // The client also wraps failures of its transport in a MetaException, and keeps only their
    // text.
    return !(problem.getCause() instanceof MetaException)
        || problem.getCause().toString().contains(".thrift.");
  }

  @Override
  public void listDatabases(Consumer<List<String>> pages) {
    pages.accept(job.call(client::getAllDatabases));
  }

  @Override
  public void listTables(String database, boolean onlyIceberg, Consumer<List<String>> pages) {
    pages.accept(
        job.call(() -> onlyIceberg ? tables.icebergTablesIn(database) : tables.tablesIn(database)));
  }

  @Override
  public String spell(Location location) {
    return location.toString();
  }

  @Override
  public String check() {
    try {
      job.run(() -> client.getDatabases("default"));
      return signIn;
    } catch (IllegalStateException problem) {
      if (mayLackKerberos && hasLostConnection(problem)) {
        throw new CatalogException(
            "The metastore closed the connection (" + problem.getCause() + ").",
            "Check that it is up. If it takes Kerberos, set "
                + SignedInClient.SASL
                + "=true and hive.metastore.kerberos.principal.");
      }
      throw problem;
    }
  }

  @Override
  public Optional<StoredTable<?>> find(String database, String table) {
    return job.call(
        () -> tables.find(database, table).map(found -> new HiveTable(job, client, tables, found)));
  }

  @Override
  public boolean create(
      String database, String name, TableContent content, HiveStorageFormat format) {
    StorageDescriptor storage = new StorageDescriptor();
    storage.setInputFormat(format.input());
    storage.setOutputFormat(format.output());
    storage.setSerdeInfo(new SerDeInfo(null, format.serde(), new HashMap<>()));
    storage.setNumBuckets(-1);
    Table table = new Table();
    table.setDbName(database);
    table.setTableName(name);
    table.setSd(storage);
    return job.call(
        () -> {
          table.setOwner(UserGroupInformation.getCurrentUser().getShortUserName());
          ensureDatabase(database);
          try {
            client.createTable(HiveTable.withContent(table, content));
            return true;
          } catch (TException e) {
            // Of two that race, the loser may get its database's error and not AlreadyExists.
            if (tables.find(database, name).isPresent()) {
              return false;
            }
            throw e;
          }
        });
  }

  private void ensureDatabase(String name) throws TException {
    if (client.getDatabases(name).contains(name)) {
      return;
    }
    try {
      client.createDatabase(new Database(name, null, null, new HashMap<>()));
    } catch (TException e) {
      if (!client.getDatabases(name).contains(name)) {
        throw e;
      }
    }
  }

  @Override
  public void close() {
    job.run(client::close);
  }
}
