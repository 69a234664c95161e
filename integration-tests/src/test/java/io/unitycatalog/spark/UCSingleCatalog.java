package io.unitycatalog.spark;

import java.util.Map;
import org.apache.spark.sql.catalyst.analysis.NoSuchNamespaceException;
import org.apache.spark.sql.catalyst.analysis.NoSuchTableException;
import org.apache.spark.sql.catalyst.analysis.TableAlreadyExistsException;
import org.apache.spark.sql.connector.catalog.CatalogExtension;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.apache.spark.sql.connector.catalog.TableChange;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/**
 * Stands in for Unity's Spark connector, which Delta recognises by this class's name. It passes
 * each call to Delta's catalog, whose own client talks to the Unity server.
 */
public final class UCSingleCatalog implements TableCatalog {
  private String name;
  private CatalogExtension delta;

  @Override
  public void initialize(String catalogName, CaseInsensitiveStringMap options) {
    name = catalogName;
    try {
      delta =
          Class.forName("org.apache.spark.sql.delta.catalog.DeltaCatalog")
              .asSubclass(CatalogExtension.class)
              .getConstructor()
              .newInstance();
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("This Spark was launched without Delta", e);
    }
    delta.setDelegateCatalog(this);
    delta.initialize(catalogName, options);
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public Table loadTable(Identifier table) throws NoSuchTableException {
    return delta.loadTable(table);
  }

  @Override
  @SuppressWarnings("deprecation")
  public Table createTable(
      Identifier table, StructType schema, Transform[] partitions, Map<String, String> properties)
      throws TableAlreadyExistsException, NoSuchNamespaceException {
    return delta.createTable(table, schema, partitions, properties);
  }

  @Override
  public Table alterTable(Identifier table, TableChange... changes) throws NoSuchTableException {
    return delta.alterTable(table, changes);
  }

  @Override
  public Identifier[] listTables(String[] namespace) {
    throw new UnsupportedOperationException("No test lists tables");
  }

  @Override
  public boolean dropTable(Identifier table) {
    throw new UnsupportedOperationException("No test drops a table");
  }

  @Override
  public void renameTable(Identifier from, Identifier to) {
    throw new UnsupportedOperationException("No test renames a table");
  }
}
