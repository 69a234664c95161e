package org.apache.xtable.engine.catalog.metastore;

import static java.util.stream.Collectors.toList;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.iceberg.relocated.com.google.common.base.Splitter;
import org.apache.xtable.engine.api.CatalogConnection.CatalogTable;
import org.apache.xtable.engine.catalog.ColumnTypes;
import org.apache.xtable.engine.model.Field;
import org.apache.xtable.engine.spi.Json;
import org.apache.xtable.engine.spi.MirrorDescription;

/** Builds an entry's content as each format's readers expect it, keeping what others added. */
final class TableContentBuilder {
  static final String TABLE_TYPE = "table_type";
  static final String PROVIDER = "spark.sql.sources.provider";

  private static final String SPARK_SCHEMA = "spark.sql.sources.schema";
  private static final int MAX_COMMENT_LENGTH = 255;
  private static final int MAX_PARAMETER_LENGTH = 4000;

  private final TableContent existing;
  private final MirrorDescription mirror;
  private final Map<String, String> parameters;
  private final Map<String, String> serdeParameters;

  TableContentBuilder(TableContent existing, MirrorDescription mirror) {
    this.existing = existing;
    this.mirror = mirror;
    this.parameters = new TreeMap<>(existing.parameters());
    this.serdeParameters = new TreeMap<>(existing.serdeParameters());
    parameters.put("EXTERNAL", "TRUE");
    parameters.put("external.table.purge", "false");
    parameters.keySet().removeIf(key -> key.startsWith(SPARK_SCHEMA));
  }

  TableContent iceberg(String location, String metadataFile) {
    parameters.put(TABLE_TYPE, "ICEBERG");
    parameters.put("gc.enabled", "false");
    String previous = parameters.put(TableContent.METADATA_LOCATION, metadataFile);
    if (previous != null && !previous.equals(metadataFile)) {
      parameters.put("previous_metadata_location", previous);
      // Iceberg's Hive catalog describes the snapshot in these, and they would now be stale.
      parameters
          .keySet()
          .removeIf(key -> key.startsWith("current-s") || key.equals("snapshot-count"));
    }
    return TableContent.of(
        location, parameters, serdeParameters, columns(mirror.columns()), List.of());
  }

  /** The columns are for people to browse. Readers take the schema and partitions from the log. */
  TableContent delta(String location) {
    parameters.put(TABLE_TYPE, "DELTA");
    parameters.put(PROVIDER, "delta");
    parameters.put(CatalogTable.MIRROR, "true");
    putSparkSchema(List.of());
    serdeParameters.put("path", location);
    return TableContent.of(
        location, parameters, serdeParameters, columns(mirror.columns()), List.of());
  }

  TableContent hudi(String location) {
    List<String> keyNames = mirror.partitionColumns();
    List<Field> data =
        mirror.columns().stream()
            .filter(field -> !keyNames.contains(field.name()))
            .collect(toList());
    List<Field> keys =
        keyNames.stream()
            .flatMap(name -> mirror.columns().stream().filter(field -> field.name().equals(name)))
            .collect(toList());
    parameters.put(PROVIDER, "hudi");
    // The write guard recognizes the entry by this, even after its mirror was removed.
    parameters.put(CatalogTable.MIRROR, "true");
    // Only the metadata table lists a mirror's files, and Athena and Hudi 0.14 skip it by default.
    parameters.put("hudi.metadata-listing-enabled", "TRUE");
    serdeParameters.put("hoodie.metadata.enable", "true");
    serdeParameters.put("hoodie.query.as.ro.table", "false");
    serdeParameters.put("path", location);
    putSparkSchema(Stream.concat(data.stream(), keys.stream()).collect(toList()));
    if (!keys.isEmpty()) {
      parameters.put(SPARK_SCHEMA + ".numPartCols", Integer.toString(keys.size()));
    }
    for (int i = 0; i < keys.size(); i++) {
      parameters.put(SPARK_SCHEMA + ".partCol." + i, keys.get(i).name());
    }
    // Partition keys get no comment, since a metastore refuses any later change to a key.
    List<MetastoreColumn> partitionKeys =
        columns(keys.stream().map(key -> key.withComment(null)).collect(toList()));
    return TableContent.of(location, parameters, serdeParameters, columns(data), partitionKeys);
  }

  private void putSparkSchema(List<Field> fields) {
    String json = Json.write(ColumnTypes.sparkStruct(fields));
    int parts = 0;
    for (String part : Splitter.fixedLength(MAX_PARAMETER_LENGTH).split(json)) {
      parameters.put(SPARK_SCHEMA + ".part." + parts++, part);
    }
    parameters.put(SPARK_SCHEMA + ".numParts", Integer.toString(parts));
  }

  private List<MetastoreColumn> columns(List<Field> fields) {
    Map<String, String> comments = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    Stream.concat(existing.columns().stream(), existing.partitionKeys().stream())
        .filter(column -> column.comment() != null)
        .forEach(column -> comments.put(column.name(), column.comment()));
    List<MetastoreColumn> columns = new ArrayList<>();
    for (Field field : fields) {
      String comment =
          field.comment().map(TableContentBuilder::oneShortLine).orElse(comments.get(field.name()));
      columns.add(new MetastoreColumn(field.name(), ColumnTypes.hiveName(field.type()), comment));
    }
    return columns;
  }

  private static String oneShortLine(String comment) {
    return comment
        .substring(0, Math.min(comment.length(), MAX_COMMENT_LENGTH))
        .replaceAll("\\p{Cntrl}", " ");
  }
}
