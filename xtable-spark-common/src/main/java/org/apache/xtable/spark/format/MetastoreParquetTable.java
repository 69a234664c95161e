package org.apache.xtable.spark.format;

import static java.util.stream.Collectors.toList;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.spark.sql.catalyst.util.CharVarcharUtils;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.xtable.engine.api.CatalogConnection.HiveLayout;
import org.apache.xtable.engine.api.CatalogConnection.ParquetTable;
import org.apache.xtable.engine.api.CatalogConnection.ParquetTable.Partition;
import org.apache.xtable.spark.table.WrittenPartitions;

/** A Parquet table that our own client found in Hive or Glue, as Spark would understand it. */
public final class MetastoreParquetTable implements ParquetTable.Lookup {
  private static final String SCHEMA = "spark.sql.sources.schema";

  private final HiveLayout layout;
  private final Map<String, String> properties;
  private final Supplier<Map<List<String>, String>> locations;

  /** Takes a way to ask for the location of each partition, by its values. */
  public MetastoreParquetTable(
      HiveLayout layout,
      Map<String, String> properties,
      Supplier<Map<List<String>, String>> locations) {
    this.layout = layout;
    this.properties = properties;
    this.locations = locations;
  }

  @Override
  public ParquetTable table() {
    boolean isHives =
        properties.getOrDefault("spark.sql.sources.provider", "hive").equalsIgnoreCase("hive");
    Optional<StructType> sparks = sparksSchema();
    // Hive's columns can be a placeholder for a table of Spark's, and Spark's copy stale for
    // Hive's.
    boolean usesSparks =
        sparks
            .filter(
                own ->
                    !isHives || own.catalogString().equalsIgnoreCase(hivesSchema().catalogString()))
            .isPresent();
    StructType schema = usesSparks ? sparks.get() : hivesSchema();
    List<String> columns =
        usesSparks
            ? numbered(".numPartCols", ".partCol.")
            : new ArrayList<>(layout.partitionKeys().keySet());
    boolean registers = isHives || "catalog".equals(properties.get("spark.sql.partitionProvider"));
    return ParquetTable.of(
        schema.json(),
        columns,
        registers && !columns.isEmpty(),
        SparkParquet.optionsAmong(layout.serdeParameters(), properties));
  }

  private StructType hivesSchema() {
    Map<String, String> types = new LinkedHashMap<>(layout.columns());
    types.putAll(layout.partitionKeys());
    StructType schema = new StructType();
    for (Map.Entry<String, String> column : types.entrySet()) {
      schema = schema.add(column.getKey(), column.getValue());
    }
    return CharVarcharUtils.replaceCharVarcharWithStringInSchema(schema);
  }

  /** Spark keeps the schema, with the case of its names, in one property or in several parts. */
  private Optional<StructType> sparksSchema() {
    String json = properties.getOrDefault(SCHEMA, String.join("", numbered(".numParts", ".part.")));
    if (json.isEmpty()) {
      return Optional.empty();
    }
    StructType stored = (StructType) DataType.fromJson(json);
    List<String> partitionColumns = numbered(".numPartCols", ".partCol.");
    List<StructField> fields = new ArrayList<>(Arrays.asList(stored.fields()));
    fields.removeIf(field -> partitionColumns.contains(field.name()));
    partitionColumns.forEach(column -> fields.add(stored.apply(column)));
    return Optional.of(
        CharVarcharUtils.replaceCharVarcharWithStringInSchema(
            new StructType(fields.toArray(new StructField[0]))));
  }

  private List<String> numbered(String count, String item) {
    List<String> items = new ArrayList<>();
    for (int i = 0; i < Integer.parseInt(properties.getOrDefault(SCHEMA + count, "0")); i++) {
      items.add(properties.getOrDefault(SCHEMA + item + i, ""));
    }
    return items;
  }

  @Override
  public List<Partition> partitions() {
    List<String> columns = table().partitionColumns();
    List<Partition> partitions = new ArrayList<>();
    locations
        .get()
        .forEach(
            (values, location) -> {
              Map<String, String> byColumn = new LinkedHashMap<>();
              for (int i = 0; i < columns.size(); i++) {
                byColumn.put(columns.get(i), values.get(i));
              }
              partitions.add(
                  Partition.of(
                      WrittenPartitions.nameOf(byColumn), values, location, Optional.empty()));
            });
    return partitions;
  }

  @Override
  public List<Partition> partitions(Set<String> names) {
    return partitions().stream().filter(partition -> partition.isAmong(names)).collect(toList());
  }
}
