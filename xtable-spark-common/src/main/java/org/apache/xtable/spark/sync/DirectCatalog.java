package org.apache.xtable.spark.sync;

import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.xtable.engine.api.CatalogConnection;
import org.apache.xtable.engine.api.CatalogConnection.CatalogTable;
import org.apache.xtable.engine.api.CatalogSpec;
import org.apache.xtable.engine.api.SyncRequest;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.api.support.RecentMap;
import org.apache.xtable.spark.format.IcebergProperties;
import org.apache.xtable.spark.format.MetastoreParquetTable;
import org.apache.xtable.spark.format.SparkFormat;
import org.apache.xtable.spark.format.SparkFormats;
import org.apache.xtable.spark.interop.HadoopUser;
import org.apache.xtable.spark.loader.EngineLoader;
import org.apache.xtable.spark.table.CatalogEntry;
import org.apache.xtable.spark.table.Namespaces;
import org.apache.xtable.spark.table.TableName;

/** Asks a catalog about sources through the engine's own client, which needs no Spark session. */
final class DirectCatalog implements Namespaces {
  /** Kept so that many lookups, from any session, share the clients that have signed in. */
  private static final RecentMap<List<?>, CatalogConnection> CONNECTIONS = new RecentMap<>(16);

  private final TableName name;
  private final Configuration hadoop;
  private final CatalogSpec.Type type;
  private final boolean onlyIceberg;
  private final CatalogConnection connection;

  /** Takes a complete name or pattern. */
  private DirectCatalog(JobSession session, TableName name) {
    this.name = name;
    this.hadoop = session.hadoopConfiguration();
    CatalogSpec catalog =
        session.settings().catalogs().resolve(name.first(), TableFormat.ICEBERG, hadoop);
    this.type = catalog.type();
    this.onlyIceberg = session.settings().catalogs().showsOnlyIceberg(name.first());
    this.connection = connect(catalog, hadoop, session.classLoader());
  }

  private static synchronized CatalogConnection connect(
      CatalogSpec catalog, Configuration hadoop, ClassLoader job) {
    // A metastore's session stays signed in as the user who opened it.
    String user = HadoopUser.ofThisThread().information().getUserName();
    List<?> key = Arrays.asList(catalog, hadoop.get("hive.metastore.uris"), job, user);
    CatalogConnection connection =
        CONNECTIONS.get(key).orElseGet(() -> EngineLoader.engine().connect(catalog, hadoop, job));
    CONNECTIONS.put(key, connection);
    return connection;
  }

  /** Whether a name or pattern starts with a catalog that Spark cannot open, and we can. */
  static boolean covers(JobSession session, TableName name) {
    return name.parts().size() >= 3
        && session.settings().catalogs().namesSources(name.first(), session.classLoader());
  }

  static List<TableName> list(JobSession session, TableName pattern) {
    return new DirectCatalog(session, pattern).matching(pattern);
  }

  static Optional<CatalogEntry> find(JobSession session, TableName name) {
    DirectCatalog catalog = new DirectCatalog(session, name);
    return catalog
        .connection
        .findTable(name.namespace(), name.last())
        .map(catalog::entry)
        .filter(
            entry ->
                !catalog.onlyIceberg || entry.format().equals(Optional.of(TableFormat.ICEBERG)));
  }

  /** Lets a sync ask for the table's commits, if its catalog is a Unity Catalog. */
  static SyncRequest withCommitLookup(SyncRequest request, JobSession session, TableName name) {
    return session.settings().catalogs().isUnity(name.first())
        ? request.withCommitLookup(
            () ->
                new DirectCatalog(session, name)
                    .connection.ratifiedCommits(name.namespace(), name.last()))
        : request;
  }

  @Override
  public List<String> childrenOf(List<String> parent) {
    return connection.listNamespaces(parent, name.namespace().size());
  }

  @Override
  public List<String> tablesIn(List<String> namespace) {
    return connection.listTables(namespace, onlyIceberg);
  }

  private CatalogEntry entry(CatalogTable table) {
    TableFormat format =
        SparkFormats.ofProvider(table.provider()).map(SparkFormat::format).orElse(null);
    String location = readable(table.location());
    if (table.parquetLayout().isPresent()) {
      return CatalogEntry.ofParquet(
          name,
          location,
          table.properties(),
          new MetastoreParquetTable(
              table.parquetLayout().get(), table.properties(), this::partitions));
    }
    String file = table.icebergMetadataFile().map(this::readable).orElse(null);
    CatalogEntry entry = CatalogEntry.of(name, location, format, table.properties(), file);
    if (file == null || type != CatalogSpec.Type.GLUE || entry.isMirror()) {
      return entry;
    }
    // Iceberg copies a table's properties to a Hive Metastore, but not to Glue.
    Map<String, String> properties = IcebergProperties.read(new Path(file), hadoop);
    return CatalogEntry.of(name, location, format, properties, file);
  }

  private Map<List<String>, String> partitions() {
    Map<List<String>, String> locations =
        new LinkedHashMap<>(connection.listPartitions(name.namespace(), name.last()));
    locations.replaceAll((values, location) -> readable(location));
    return locations;
  }

  /** Catalogs say {@code s3}, which plain Hadoop knows only as {@code s3a}. */
  private String readable(String location) {
    return hadoop.get("fs.s3.impl") == null ? location.replaceFirst("^s3://", "s3a://") : location;
  }
}
