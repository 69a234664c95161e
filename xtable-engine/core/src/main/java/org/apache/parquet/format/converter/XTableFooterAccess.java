package org.apache.parquet.format.converter;

import java.util.HashMap;
import java.util.Map;
import org.apache.parquet.hadoop.metadata.FileMetaData;

/**
 * Reaches Parquet's converter of schemas, which is private to its package. The public way to it
 * starts Parquet's own copy of Jackson, whose 370 classes take a sixth of a new driver's sync.
 */
public final class XTableFooterAccess {
  private XTableFooterAccess() {}

  /** A footer's schema, properties and writer. */
  public static FileMetaData describe(org.apache.parquet.format.FileMetaData footer) {
    Map<String, String> properties = new HashMap<>();
    if (footer.isSetKey_value_metadata()) {
      footer.getKey_value_metadata().forEach(pair -> properties.put(pair.key, pair.value));
    }
    return new FileMetaData(
        new ParquetMetadataConverter()
            .fromParquetSchema(footer.getSchema(), footer.getColumn_orders()),
        properties,
        footer.getCreated_by());
  }
}
