package org.apache.xtable.spark.adapter;

import java.lang.ref.WeakReference;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.WeakHashMap;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.TableIdentifier;
import org.apache.spark.sql.catalyst.analysis.NoSuchTableException;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.catalog.ExternalCatalog;
import org.apache.spark.sql.catalyst.catalog.SessionCatalog;
import org.apache.spark.sql.connector.catalog.CatalogExtension;
import org.apache.spark.sql.connector.catalog.CatalogManager;
import org.apache.spark.sql.connector.catalog.CatalogPlugin;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.apache.xtable.spark.format.IcebergCatalog;
import org.apache.xtable.spark.format.SessionParquetTable;
import org.apache.xtable.spark.format.SparkFormats;
import org.apache.xtable.spark.format.SparkParquet;
import org.apache.xtable.spark.interop.Fields;
import org.apache.xtable.spark.interop.ScalaCollections;
import org.apache.xtable.spark.table.CatalogEntry;
import org.apache.xtable.spark.table.TableName;
import scala.Option;

/** Looks names up in the job's own catalogs. */
final class SessionCatalogs {
  static final String SESSION_CATALOG = "spark_catalog";

  /**
   * A stream runs in a copy of its session, whose own catalogs are not open, and cannot be opened
   * once Spark is stopping. The sink's catalog, from the original session, is open.
   */
  private final Map<SparkSession, WeakReference<CatalogPlugin>> sinkCatalogs =
      Collections.synchronizedMap(new WeakHashMap<>());

  void rememberSinkCatalog(SparkSession session, CatalogPlugin catalog) {
    sinkCatalogs.put(session, new WeakReference<>(catalog));
  }

  /** Reads the configuration, because asking Spark would open the catalog. */
  static boolean startsWithCatalog(SparkSession session, TableName name) {
    return name.parts().size() > 1
        && (name.first().equalsIgnoreCase(SESSION_CATALOG)
            || session.sessionState().conf().contains("spark.sql.catalog." + name.first()));
  }

  static TableName qualify(SparkSession session, TableName name) {
    if (startsWithCatalog(session, name)) {
      return name;
    }
    CatalogManager catalogs = session.sessionState().catalogManager();
    TableName inNamespace =
        name.parts().size() == 1 ? name.within(List.of(catalogs.currentNamespace())) : name;
    return inNamespace.within(List.of(catalogs.currentCatalog().name()));
  }

  Optional<CatalogEntry> find(SparkSession session, TableName name) {
    boolean isSessionCatalog = name.first().equalsIgnoreCase(SESSION_CATALOG);
    if (isSessionCatalog && name.parts().size() != 3) {
      return Optional.empty();
    }
    CatalogPlugin catalog =
        Optional.ofNullable(sinkCatalogs.get(session))
            .map(WeakReference::get)
            .filter(sinkCatalog -> sinkCatalog.name().equals(name.first()))
            .orElseGet(() -> session.sessionState().catalogManager().catalog(name.first()));
    Optional<IcebergCatalog> iceberg = IcebergCatalog.behind(catalog);
    Optional<CatalogEntry> found = iceberg.flatMap(own -> own.find(name));
    if (isSessionCatalog) {
      found = found.or(() -> inMetastore(session.sessionState().catalog(), name));
    }
    return hasOwnTables(catalog) ? found.or(() -> load((TableCatalog) catalog, name)) : found;
  }

  /**
   * An extension of the session catalog, such as Delta's, is not asked: it would start Spark jobs.
   */
  static boolean hasOwnTables(CatalogPlugin catalog) {
    return IcebergCatalog.behind(catalog).isEmpty()
        && catalog instanceof TableCatalog
        && !(catalog instanceof CatalogExtension);
  }

  /** These exceptions' classes differ between Spark lines, but their names all start alike. */
  static boolean isMissing(AnalysisException problem) {
    return problem instanceof NoSuchTableException
        || PlanReader.nameOf(problem).startsWith("NoSuch");
  }

  private static Optional<CatalogEntry> inMetastore(SessionCatalog metastore, TableName name) {
    String database = name.parts().get(1);
    TableIdentifier table = new TableIdentifier(name.last(), Option.apply(database));
    try {
      return entry(
          name, metastore.getTableMetadata(table), Optional.of(metastore.externalCatalog()));
    } catch (AnalysisException e) {
      if (isMissing(e)) {
        return Optional.empty();
      }
      throw new IllegalStateException("Cannot load " + name + " from the metastore: " + e, e);
    }
  }

  private static Optional<CatalogEntry> load(TableCatalog catalog, TableName name) {

    Table table;
    try {
      table =
          catalog.loadTable(Identifier.of(name.namespace().toArray(new String[0]), name.last()));
    } catch (AnalysisException e) {
      // Spark 3.3 reports a missing database as such, and not as a missing table.
      if (isMissing(e)) {
        return Optional.empty();
      }
      throw new IllegalStateException("Cannot load " + name + ": " + e.getMessage(), e);
    }
    Optional<CatalogTable> described =
        Fields.part(table, "catalogTable", CatalogTable.class)
            .or(() -> Fields.read(table, "v1Table", CatalogTable.class));
    if (described.isPresent()) {
      return entry(name, described.get(), Optional.empty());
    }
    Map<String, String> properties = table.properties();
    String provider = properties.getOrDefault(TableCatalog.PROP_PROVIDER, "");
    return Optional.ofNullable(properties.get(TableCatalog.PROP_LOCATION))
        .map(location -> SparkFormats.entry(name, location, provider, properties));
  }

  private static Optional<CatalogEntry> entry(
      TableName name, CatalogTable table, Optional<ExternalCatalog> metastore) {
    // Hudi's CREATE TABLE moves some table properties into those of the storage.
    Map<String, String> properties = ScalaCollections.toMap(table.storage().properties());
    properties.putAll(ScalaCollections.toMap(table.properties()));
    String provider = ScalaCollections.toJava(table.provider()).orElse("");
    return ScalaCollections.toJava(table.storage().locationUri())
        .map(uri -> new Path(uri).toString())
        .map(
            location ->
                SparkParquet.isTable(table)
                    ? CatalogEntry.ofParquet(
                        name, location, properties, new SessionParquetTable(table, metastore))
                    : SparkFormats.entry(name, location, provider, properties));
  }
}
