package org.apache.xtable.spark.table;

import java.util.Map;
import java.util.Optional;
import org.apache.xtable.engine.api.TableFormat;
import org.jspecify.annotations.Nullable;

/** What a catalog says about a table. */
public final class CatalogEntry {
  private final TableName name;
  private final String location;
  private final @Nullable TableFormat format;
  private final Map<String, String> properties;
  private final @Nullable String icebergMetadataFile;

  public CatalogEntry(
      TableName name,
      String location,
      @Nullable TableFormat format,
      Map<String, String> properties,
      @Nullable String icebergMetadataFile) {
    this.name = name;
    this.location = location;
    this.format = format;
    this.properties = properties;
    this.icebergMetadataFile = icebergMetadataFile;
  }

  /** Starts with the catalog. */
  public TableName name() {
    return name;
  }

  public String location() {
    return location;
  }

  /** Empty for a table of any other format. */
  public Optional<TableFormat> format() {
    return Optional.ofNullable(format);
  }

  public Optional<String> property(String key) {
    return Optional.ofNullable(properties.get(key));
  }

  public Optional<String> icebergMetadataFile() {
    return Optional.ofNullable(icebergMetadataFile);
  }
}
