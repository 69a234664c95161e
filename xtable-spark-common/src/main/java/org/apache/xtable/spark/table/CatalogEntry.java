package org.apache.xtable.spark.table;

import com.google.auto.value.AutoValue;
import java.util.Map;
import java.util.Optional;
import org.apache.xtable.engine.api.CatalogConnection.CatalogTable;
import org.apache.xtable.engine.api.CatalogConnection.ParquetTable;
import org.apache.xtable.engine.api.TableFormat;
import org.jspecify.annotations.Nullable;

/** What a catalog says about a table. */
@AutoValue
public abstract class CatalogEntry {

  public static CatalogEntry of(
      TableName name,
      String location,
      @Nullable TableFormat format,
      Map<String, String> properties,
      @Nullable String icebergMetadataFile) {
    return new AutoValue_CatalogEntry(
        name,
        location,
        Optional.ofNullable(format),
        Optional.ofNullable(icebergMetadataFile),
        properties,
        Optional.empty());
  }

  public static CatalogEntry ofParquet(
      TableName name, String location, Map<String, String> properties, ParquetTable.Lookup table) {
    return new AutoValue_CatalogEntry(
        name,
        location,
        Optional.of(TableFormat.PARQUET),
        Optional.empty(),
        properties,
        Optional.of(table));
  }

  /** Starts with the catalog. */
  public abstract TableName name();

  public abstract String location();

  /** Empty for a table of any other format. */
  public abstract Optional<TableFormat> format();

  public Optional<String> property(String key) {
    return Optional.ofNullable(properties().get(key));
  }

  public abstract Optional<String> icebergMetadataFile();

  /** The table's properties, as far as the catalog keeps them. */
  public abstract Map<String, String> properties();

  /** The schema and partitions of a table of plain Parquet files. */
  public abstract Optional<ParquetTable.Lookup> parquetTable();

  /** Whether the entry stands for a mirror, and so is no source. */
  public boolean isMirror() {
    return property(CatalogTable.MIRROR).filter("true"::equals).isPresent()
        || (format().equals(Optional.of(TableFormat.ICEBERG))
            && location().matches(".*/_iceberg/*"));
  }
}
