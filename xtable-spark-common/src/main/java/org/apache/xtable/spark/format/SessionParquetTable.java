package org.apache.xtable.spark.format;

import static java.util.stream.Collectors.toList;

import java.lang.reflect.InvocationTargetException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.catalog.CatalogTablePartition;
import org.apache.spark.sql.catalyst.catalog.ExternalCatalog;
import org.apache.spark.sql.execution.datasources.PartitioningUtils;
import org.apache.xtable.engine.api.CatalogConnection.ParquetTable;
import org.apache.xtable.engine.api.CatalogConnection.ParquetTable.Partition;
import org.apache.xtable.engine.api.support.ContextLoader;
import org.apache.xtable.spark.interop.ScalaCollections;
import org.apache.xtable.spark.table.WrittenPartitions;
import scala.Option;

/**
 * A Parquet table of Spark's own catalog. It asks the external catalog, which needs no session and
 * so still answers while Spark stops.
 */
public final class SessionParquetTable implements ParquetTable.Lookup {
  /** Beyond this, one request for all partitions is taken to be cheaper than one for each. */
  private static final int MOST_REQUESTS = 500;

  private final CatalogTable table;
  private final List<String> columns;
  private final Optional<ExternalCatalog> catalog;
  private final ClassLoader jobLoader = Thread.currentThread().getContextClassLoader();

  /** Takes no catalog for a table whose partitions Spark finds by listing. */
  public SessionParquetTable(CatalogTable table, Optional<ExternalCatalog> catalog) {
    this.table = table;
    this.columns = ScalaCollections.inField(table, "partitionColumnNames", String.class);
    this.catalog = catalog.filter(any -> table.tracksPartitionsInCatalog() && !columns.isEmpty());
  }

  @Override
  public ParquetTable table() {
    Map<String, String> options =
        SparkParquet.optionsAmong(
            ScalaCollections.toMap(table.storage().properties()),
            ScalaCollections.toMap(table.properties()));
    return ParquetTable.of(table.schema().json(), columns, catalog.isPresent(), options);
  }

  @Override
  public List<Partition> partitions() {
    return list(Option.empty());
  }

  @Override
  public List<Partition> partitions(Set<String> names) {
    List<Partition> candidates = new ArrayList<>();
    // Hive reads the values of a partial name as a pattern, and so may miss odd ones.
    if (names.size() > MOST_REQUESTS
        || names.stream().anyMatch(name -> !isComplete(name) && !name.matches("[\\w=/-]+"))) {
      candidates.addAll(partitions());
    } else {
      names.forEach(name -> candidates.addAll(under(name)));
    }
    Map<String, Partition> found = new TreeMap<>();
    candidates.stream()
        .filter(partition -> partition.isAmong(names))
        .forEach(partition -> found.put(partition.name(), partition));
    return new ArrayList<>(found.values());
  }

  private boolean isComplete(String name) {
    return name.split("/", -1).length == columns.size();
  }

  private List<Partition> under(String name) {
    Object values = PartitioningUtils.parsePathFragment(name);
    return isComplete(name)
        ? describe(
            ((Option<?>) ask("getPartitionOption", scala.collection.immutable.Map.class, values))
                .iterator())
        : list(Option.apply(values));
  }

  private List<Partition> list(Option<Object> firstValues) {
    return describe(
        ((scala.collection.Iterable<?>) ask("listPartitions", Option.class, firstValues))
            .iterator());
  }

  /** By reflection, since the type of a returned sequence differs between Scala versions. */
  private Object ask(String method, Class<?> type, Object argument) {
    // The engine calls with its own loader on the thread, which has none of the job's classes.
    return new ContextLoader(jobLoader)
        .call(
            () -> {
              try {
                return ExternalCatalog.class
                    .getMethod(method, String.class, String.class, type)
                    .invoke(catalog.get(), table.database(), table.identifier().table(), argument);
              } catch (ReflectiveOperationException e) {
                Throwable cause = e instanceof InvocationTargetException ? e.getCause() : e;
                throw new IllegalStateException(
                    "The catalog does not give the partitions of "
                        + table.qualifiedName()
                        + ": "
                        + cause,
                    cause);
              }
            });
  }

  private List<Partition> describe(scala.collection.Iterator<?> partitions) {
    return ScalaCollections.toJava(partitions).stream()
        .map(partition -> describe((CatalogTablePartition) partition))
        .collect(toList());
  }

  private Partition describe(CatalogTablePartition partition) {
    Map<String, String> byColumn = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    byColumn.putAll(ScalaCollections.toMap(partition.spec()));
    Map<String, String> values = new LinkedHashMap<>();
    for (String column : columns) {
      values.put(column, Optional.ofNullable(byColumn.get(column)).orElse(Partition.NULL));
    }
    // Only a Hive table's partitions have a format that counts.
    Optional<String> otherFormat =
        ScalaCollections.toJava(partition.storage().inputFormat())
            .filter(any -> SparkParquet.isStoredIn(table.storage()))
            .filter(any -> !SparkParquet.isStoredIn(partition.storage()));
    return Partition.of(
        WrittenPartitions.nameOf(values),
        new ArrayList<>(values.values()),
        new Path(partition.location()).toString(),
        otherFormat);
  }
}
