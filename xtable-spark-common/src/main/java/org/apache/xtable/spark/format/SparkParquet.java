package org.apache.xtable.spark.format;

import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.apache.spark.sql.DataFrameReader;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.catalog.CatalogStorageFormat;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.xtable.engine.api.CatalogConnection.HiveLayout;
import org.apache.xtable.engine.api.CatalogConnection.ParquetTable;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.api.VersionPair;
import org.apache.xtable.engine.api.VersionPair.TableVersion;
import org.apache.xtable.spark.interop.ScalaCollections;
import org.apache.xtable.spark.table.TableAddress;
import org.apache.xtable.spark.table.TableName;

/** Plain Parquet folders and Hive tables, as Spark shows them. */
public final class SparkParquet extends SparkFormat {
  private static final Pattern PROVIDER =
      Pattern.compile("(?i)parquet|org\\.apache\\.spark\\.sql\\.(?:.+\\.)?parquet(?:\\.\\w+)?");

  /** A mirror has what Spark returns with these settings at their defaults. */
  private static final Pattern CHANGES_READING =
      Pattern.compile(
          "spark\\.sql\\.(?:caseSensitive|timestampType|readSideCharPadding"
              + "|sources\\.partitionColumnTypeInference\\.enabled|legacy\\.parquet\\.nanosAsLong"
              + "|hive\\.(?:convertMetastoreParquet.*|manageFilesourcePartitions)"
              + "|parquet\\.(?:binaryAsString|int96\\w*Timestamp\\w*|respectSummaryFiles"
              + "|inferTimestampNTZ\\.enabled|fieldId\\.read\\.enabled))");

  SparkParquet() {
    super(TableFormat.PARQUET);
  }

  /** Whether Spark reads a catalog's table as plain Parquet files. */
  public static boolean isTable(CatalogTable table) {
    String provider = ScalaCollections.toJava(table.provider()).orElse("hive");
    // Other engines register Delta and Iceberg tables with Hive's Parquet classes and a type.
    return !table.properties().contains("table_type")
        && (provider.equalsIgnoreCase("hive")
            ? isStoredIn(table.storage())
            : PROVIDER.matcher(provider).matches());
  }

  /** Whether a Hive table, partition or directory is stored as Parquet. */
  public static boolean isStoredIn(CatalogStorageFormat storage) {
    return ScalaCollections.toJava(storage.inputFormat()).filter(HiveLayout::isParquet).isPresent();
  }

  /** A reader's options and Hive's mark of a transactional table, whose names have any case. */
  static Map<String, String> optionsAmong(
      Map<String, String> storageProperties, Map<String, String> tableProperties) {
    Map<String, String> options = new TreeMap<>();
    storageProperties.forEach((key, value) -> options.put(key.toLowerCase(Locale.ROOT), value));
    tableProperties.forEach(
        (key, value) -> {
          if (key.equalsIgnoreCase(ParquetTable.TRANSACTIONAL)) {
            options.put(ParquetTable.TRANSACTIONAL, value);
          }
        });
    return options;
  }

  /** The other formats have classes that are named after Parquet too. */
  @Override
  boolean isNamedIn(String lowerCaseName) {
    return false;
  }

  /** A sink of any other file format describes itself alike, but is not listed as Parquet. */
  @Override
  Optional<TableAddress> tableOfSink(String description) {
    return pathInBrackets("FileSink", description)
        .flatMap(TableAddress::path)
        .map(TableAddress::ofPlainFiles);
  }

  @Override
  public void prepareAsSource(SparkSession session) {
    SQLConf settings = session.sessionState().conf();
    ScalaCollections.toMap(settings.getAllConfs()).keySet().stream()
        .filter(key -> CHANGES_READING.matcher(key).matches())
        .forEach(settings::unsetConf);
  }

  @Override
  public Dataset<Row> readSource(
      SparkSession session, VersionPair pair, Optional<TableName> name, ClassLoader job)
      throws ReflectiveOperationException {
    return name.isPresent()
        ? session.table(name.get().quoted())
        : super.readSource(session, pair, name, job);
  }

  @Override
  DataFrameReader reader(
      SparkSession session, TableVersion table, VersionPair pair, ClassLoader job) {
    return session.read().option("mergeSchema", "true");
  }

  /** The order of a merged schema follows the names of the files. */
  @Override
  public boolean keepsColumnOrder() {
    return false;
  }
}
