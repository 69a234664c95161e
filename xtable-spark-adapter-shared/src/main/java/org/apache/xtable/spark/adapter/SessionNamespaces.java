package org.apache.xtable.spark.adapter;

import static java.util.stream.Collectors.toList;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.catalog.ExternalCatalog;
import org.apache.spark.sql.connector.catalog.CatalogPlugin;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.catalog.SupportsNamespaces;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.apache.xtable.spark.format.IcebergCatalog;
import org.apache.xtable.spark.interop.ScalaCollections;
import org.apache.xtable.spark.table.Namespaces;

/** Lists one of the job's own catalogs, in the places where {@link SessionCatalogs} finds names. */
final class SessionNamespaces implements Namespaces {
  private final CatalogPlugin catalog;
  private final Optional<IcebergCatalog> iceberg;
  private final Optional<ExternalCatalog> metastore;

  SessionNamespaces(SparkSession session, String name) {
    this.catalog = session.sessionState().catalogManager().catalog(name);
    this.iceberg = IcebergCatalog.behind(catalog);
    this.metastore =
        name.equalsIgnoreCase(SessionCatalogs.SESSION_CATALOG)
            ? Optional.of(session.sessionState().catalog().externalCatalog())
            : Optional.empty();
  }

  @Override
  public List<String> childrenOf(List<String> parent) {
    List<String> names = new ArrayList<>();
    if (metastore.isPresent() && !parent.isEmpty()) {
      return names;
    }
    iceberg.ifPresent(own -> names.addAll(own.childrenOf(parent)));
    metastore.ifPresent(hive -> names.addAll(ScalaCollections.toJava(hive.listDatabases())));
    if (SessionCatalogs.hasOwnTables(catalog) && catalog instanceof SupportsNamespaces) {
      SupportsNamespaces tree = (SupportsNamespaces) catalog;
      names.addAll(
          list(
              parent,
              levels ->
                  Stream.of(
                          levels.length == 0 ? tree.listNamespaces() : tree.listNamespaces(levels))
                      .filter(child -> child.length == levels.length + 1)
                      .map(child -> child[levels.length])));
    }
    return names;
  }

  @Override
  public List<String> tablesIn(List<String> namespace) {
    List<String> names = new ArrayList<>();
    if (metastore.isPresent() && namespace.size() != 1) {
      return names;
    }
    iceberg.ifPresent(own -> names.addAll(own.tablesIn(namespace)));
    metastore.ifPresent(
        hive ->
            names.addAll(
                list(namespace, levels -> tablesIn(hive, levels[0].toLowerCase(Locale.ROOT)))));
    if (SessionCatalogs.hasOwnTables(catalog)) {
      names.addAll(
          list(
              namespace,
              levels ->
                  Stream.of(((TableCatalog) catalog).listTables(levels)).map(Identifier::name)));
    }
    return names;
  }

  private static Stream<String> tablesIn(ExternalCatalog metastore, String database) {
    if (!metastore.databaseExists(database)) {
      return Stream.empty();
    }
    Set<String> views = Set.copyOf(ScalaCollections.toJava(metastore.listViews(database, "*")));
    return ScalaCollections.toJava(metastore.listTables(database)).stream()
        .filter(name -> !views.contains(name));
  }

  private List<String> list(List<String> namespace, Listing listing) {
    try {
      return listing.of(namespace.toArray(new String[0])).collect(toList());
    } catch (AnalysisException e) {
      if (SessionCatalogs.isMissing(e)) {
        return List.of();
      }
      throw new IllegalStateException(
          "Cannot list the catalog " + catalog.name() + ": " + e.getMessage(), e);
    }
  }

  /** A request for the names in a namespace. */
  private interface Listing {
    Stream<String> of(String[] namespace) throws AnalysisException;
  }
}
