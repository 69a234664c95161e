package org.apache.xtable.engine.format.hudi.source;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.apache.xtable.engine.format.hudi.table.TableProperties;
import org.apache.xtable.engine.model.PartitionField.Transform;

/** How a table's key generator, which names its folders, treats each partition column. */
final class KeyGenerator {
  private final TableProperties properties;

  /** The generator's name in upper case, by its type or its class. */
  private final String name;

  /** Each partition column, with the type that a custom generator gives it, or an empty one. */
  private final Map<String, String> columns = new LinkedHashMap<>();

  KeyGenerator(TableProperties properties) {
    this.properties = properties;
    Optional<String> className = properties.get(TableProperties.KEY_GENERATOR_CLASS);
    String given = className.or(() -> properties.get("hoodie.table.keygenerator.type")).orElse("");
    this.name = given.replace("org.apache.hudi.keygen.", "").toUpperCase(Locale.ROOT);
    for (String field : properties.list(TableProperties.PARTITION_FIELDS)) {
      String[] parts = field.split(":", 2);
      columns.put(parts[0].trim(), parts.length == 2 ? parts[1].trim() : "");
    }
  }

  List<String> partitionColumns() {
    return List.copyOf(columns.keySet());
  }

  boolean dropsColumns() {
    return properties.flag(TableProperties.DROPS_PARTITION_COLUMNS, false);
  }

  boolean formatsAllAsTime() {
    return name.startsWith("TIMESTAMP");
  }

  boolean isReadFromFolder(String column) {
    boolean ordersRecords =
        properties.list("hoodie.table.ordering.fields").contains(column)
            || properties.list("hoodie.table.precombine.field").contains(column);
    return dropsColumns() || !(ordersRecords || mayBeFormattedAsTime(column));
  }

  /** A custom generator's column may be, unless it is marked SIMPLE. Version 6 has no marks. */
  private boolean mayBeFormattedAsTime(String column) {
    return formatsAllAsTime()
        || (name.startsWith("CUSTOM") && !"SIMPLE".equalsIgnoreCase(columns.get(column)));
  }

  /** The finest unit of time that a column's folders name. */
  Optional<Transform> timeUnit(String column) {
    if (!mayBeFormattedAsTime(column)) {
      return Optional.empty();
    }
    String letters =
        properties
            .get("hoodie.keygen.timebased.output.dateformat")
            .or(() -> properties.get("hoodie.deltastreamer.keygen.timebased.output.dateformat"))
            .orElse("")
            .replaceAll("'[^']*'", "");
    if (letters.contains("H")) {
      return Optional.of(Transform.HOUR);
    }
    if (letters.contains("d")) {
      return Optional.of(Transform.DAY);
    }
    if (letters.contains("M")) {
      return Optional.of(Transform.MONTH);
    }
    return letters.contains("y") ? Optional.of(Transform.YEAR) : Optional.empty();
  }
}
