package org.apache.xtable.spark.format;

import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.DataFrameReader;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.api.VersionPair;
import org.apache.xtable.engine.api.VersionPair.TableVersion;
import org.apache.xtable.spark.interop.Fields;
import org.apache.xtable.spark.table.CatalogEntry;
import org.apache.xtable.spark.table.TableAddress;
import org.apache.xtable.spark.table.TableName;
import org.apache.xtable.spark.table.WrittenFolder;

/** Apache Iceberg, as Spark shows it. */
public final class SparkIceberg extends SparkFormat {
  private static final String PATH_CATALOG = "spark.sql.catalog.default_iceberg";

  /** The sink describes itself by its bare path, or by its name with the catalog. */
  private static final Pattern SINK = Pattern.compile("(?:\\w+:)?/.+|[\\w-]+(?:\\.[\\w-]+)+");

  SparkIceberg() {
    super(TableFormat.ICEBERG);
  }

  /** Also recognises the wrapper that a row-level command puts around its table. */
  public static boolean isTable(Table table) {
    return table.getClass().getName().contains(".iceberg.")
        || Fields.part(table, "table", Table.class).filter(SparkIceberg::isTable).isPresent();
  }

  /** A Hive metastore marks an Iceberg table by its properties, and not by a provider. */
  static Optional<CatalogEntry> hiveEntry(
      TableName name, String location, Map<String, String> properties) {
    if (!"ICEBERG".equalsIgnoreCase(properties.get("table_type"))) {
      return Optional.empty();
    }
    String current = properties.get("metadata_location");
    return Optional.of(CatalogEntry.of(name, location, TableFormat.ICEBERG, properties, current));
  }

  @Override
  Optional<String> metadataFolder() {
    return Optional.of("metadata");
  }

  @Override
  public boolean hasPropertiesInFolder() {
    return true;
  }

  @Override
  public boolean isVersionedByCatalog() {
    return true;
  }

  @Override
  Optional<TableAddress> tableOfSink(String description) {
    return SINK.matcher(description).matches() ? TableAddress.parse(description) : Optional.empty();
  }

  /**
   * The folder that a write to a loaded table changes. Every entry that a sync publishes has this
   * metadata path.
   */
  public static Optional<WrittenFolder> writtenFolder(
      String location, Map<String, String> properties) {
    boolean isPublishedEntry =
        properties.getOrDefault("write.metadata.path", "").endsWith("/_iceberg/catalog");
    return SparkFormats.of(TableFormat.ICEBERG).writtenFolder(location, isPublishedEntry);
  }

  /** A mirror's location ends in {@code _iceberg}, so other Iceberg tables need no storage call. */
  @Override
  public Optional<WrittenFolder> writtenFolder(String location, boolean isPublishedEntry) {
    String folder = location.replaceFirst("/_iceberg/*$", "");
    return folder.equals(location)
        ? Optional.empty()
        : Optional.of(WrittenFolder.of(format(), folder, isPublishedEntry));
  }

  @Override
  public Optional<String> missingJar(String sparkLine, String scalaLine, ClassLoader job) {
    return unlessPresent(
        "org.apache.iceberg.spark.source.IcebergSource",
        job,
        "org.apache.iceberg:iceberg-spark-runtime-" + sparkLine + "_" + scalaLine);
  }

  /**
   * IcebergSource loads a path through a catalog, which is a Hive metastore unless we define it.
   */
  @Override
  DataFrameReader reader(
      SparkSession session, TableVersion table, VersionPair pair, ClassLoader job) {
    session.conf().set(PATH_CATALOG, "org.apache.iceberg.spark.SparkCatalog");
    session.conf().set(PATH_CATALOG + ".type", "hadoop");
    session.conf().set(PATH_CATALOG + ".warehouse", new Path(table.path()).getParent().toString());
    return session.read();
  }

  @Override
  String versionOption() {
    return "versionAsOf";
  }
}
