package org.apache.xtable.spark.format;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import org.apache.hadoop.conf.Configuration;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.spark.interop.Fields;
import org.apache.xtable.spark.table.CatalogEntry;
import org.apache.xtable.spark.table.Namespaces;
import org.apache.xtable.spark.table.TableName;
import org.jspecify.annotations.Nullable;

/** A catalog of the Iceberg library on the job's class path, which we cannot compile against. */
public final class IcebergCatalog implements Namespaces {
  private static final String ICEBERG = "org.apache.iceberg.";
  private static final Duration DROP_TIME = Duration.ofMillis(200);

  private final Object catalog;

  private IcebergCatalog(Object catalog) {
    // CachingCatalog shares its tables with the job. One may be stale, and refreshing it from
    // our thread could race with the job's commit and leave the job reading an older version.
    this.catalog =
        catalog.getClass().getName().equals(ICEBERG + "CachingCatalog")
            ? Fields.read(catalog, "catalog", Object.class)
                .orElseThrow(() -> new IllegalStateException("Unknown kind of CachingCatalog"))
            : catalog;
  }

  /** The catalog behind Iceberg's SparkCatalog or SparkSessionCatalog. Empty for any other. */
  public static Optional<IcebergCatalog> behind(Object sparkCatalog) {
    return Fields.read(sparkCatalog, "icebergCatalog", Object.class)
        .map(inner -> Fields.read(inner, "icebergCatalog", Object.class).orElse(inner))
        .map(IcebergCatalog::new);
  }

  /** Creates a catalog from the name of its class. */
  public static IcebergCatalog load(
      String implementation,
      String name,
      Map<String, String> options,
      Configuration hadoop,
      ClassLoader loader) {
    try {
      return new IcebergCatalog(
          loader
              .loadClass(ICEBERG + "CatalogUtil")
              .getMethod("loadCatalog", String.class, String.class, Map.class, Object.class)
              .invoke(null, implementation, name, options, hadoop));
    } catch (ClassNotFoundException e) {
      throw new IllegalArgumentException(
          "The Iceberg catalog "
              + name
              + " needs Iceberg's classes. Add iceberg-spark-runtime with --jars or --packages.",
          e);
    } catch (ReflectiveOperationException e) {
      throw failure("Cannot open the Iceberg catalog " + name, e);
    }
  }

  /** Whether this is a HadoopCatalog, which deletes a table's folder on every DROP. */
  public boolean isHadoops() {
    return catalog.getClass().getName().equals(ICEBERG + "hadoop.HadoopCatalog");
  }

  /** Asks the catalog for a table's current state. The name starts with the catalog's own. */
  public Optional<CatalogEntry> find(TableName name) {
    try {
      return findOnce(name);
    } catch (IllegalStateException problem) {
      if (!isMissingFile(problem.getCause())) {
        throw problem;
      }
      // The job may be dropping the table, which is then gone a moment later.
      LockSupport.parkNanos(DROP_TIME.toNanos());
      return findOnce(name);
    }
  }

  private Optional<CatalogEntry> findOnce(TableName name) {
    String[] levels = name.parts().stream().skip(1).toArray(String[]::new);
    try {
      Class<?> identifier = type("catalog.TableIdentifier");
      Object id = identifier.getMethod("of", String[].class).invoke(null, (Object) levels);
      Object table = type("catalog.Catalog").getMethod("loadTable", identifier).invoke(catalog, id);
      if (!type("HasTableOperations").isInstance(table)) {
        return Optional.empty();
      }
      Object operations = call(table, "HasTableOperations", "operations");
      Object metadata = call(operations, "TableOperations", "current");
      Map<String, String> properties = new HashMap<>();
      ((Map<?, ?>) call(metadata, "TableMetadata", "properties"))
          .forEach((key, value) -> properties.put((String) key, (String) value));
      String location = (String) call(metadata, "TableMetadata", "location");
      String file = (String) call(metadata, "TableMetadata", "metadataFileLocation");
      return Optional.of(CatalogEntry.of(name, location, TableFormat.ICEBERG, properties, file));
    } catch (ReflectiveOperationException e) {
      if (isNoSuch(e.getCause())) {
        return Optional.empty();
      }
      throw failure("Cannot load " + name + " from its catalog", e);
    }
  }

  @Override
  public List<String> childrenOf(List<String> parent) {
    return list(
        "catalog.SupportsNamespaces",
        "listNamespaces",
        parent,
        child -> {
          String[] levels = (String[]) call(child, "catalog.Namespace", "levels");
          return levels[levels.length - 1];
        });
  }

  @Override
  public List<String> tablesIn(List<String> namespace) {
    if (namespace.isEmpty()) {
      return Collections.emptyList();
    }
    return list(
        "catalog.Catalog",
        "listTables",
        namespace,
        table -> (String) call(table, "catalog.TableIdentifier", "name"));
  }

  private List<String> list(String owner, String method, List<String> levels, Naming naming) {
    List<String> names = new ArrayList<>();
    try {
      if (type(owner).isInstance(catalog)) {
        Class<?> namespaces = type("catalog.Namespace");
        Object namespace =
            namespaces
                .getMethod("of", String[].class)
                .invoke(null, (Object) levels.toArray(new String[0]));
        for (Object item :
            (List<?>) type(owner).getMethod(method, namespaces).invoke(catalog, namespace)) {
          names.add(naming.nameOf(item));
        }
      }
    } catch (ReflectiveOperationException e) {
      if (!isNoSuch(e.getCause())) {
        throw failure("Cannot list the namespace " + levels + " of an Iceberg catalog", e);
      }
    }
    return names;
  }

  private static boolean isNoSuch(@Nullable Throwable problem) {
    return problem != null
        && problem.getClass().getName().startsWith(ICEBERG + "exceptions.NoSuch");
  }

  /** A HadoopCatalog throws ValidationException when only a table's version hint is left. */
  private static boolean isMissingFile(@Nullable Throwable problem) {
    String type = problem == null ? "" : problem.getClass().getName();
    return type.equals(ICEBERG + "exceptions.NotFoundException")
        || type.equals(ICEBERG + "exceptions.ValidationException");
  }

  private Object call(Object owner, String type, String method)
      throws ReflectiveOperationException {
    return type(type).getMethod(method).invoke(owner);
  }

  private Class<?> type(String name) throws ClassNotFoundException {
    return Class.forName(ICEBERG + name, false, catalog.getClass().getClassLoader());
  }

  private static IllegalStateException failure(String what, ReflectiveOperationException e) {
    Throwable cause = e.getCause() == null ? e : e.getCause();
    return new IllegalStateException(what + ": " + cause, cause);
  }

  /** Reads the name of one of Iceberg's objects. */
  private interface Naming {
    String nameOf(Object item) throws ReflectiveOperationException;
  }
}
