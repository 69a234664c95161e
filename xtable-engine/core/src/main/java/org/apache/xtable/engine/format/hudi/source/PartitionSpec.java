package org.apache.xtable.engine.format.hudi.source;

import java.time.format.DateTimeFormatterBuilder;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import org.apache.xtable.engine.hold.CannotSyncException;
import org.apache.xtable.engine.model.ColumnPath;
import org.apache.xtable.engine.model.PartitionField;
import org.apache.xtable.engine.model.PartitionField.Transform;
import org.apache.xtable.engine.model.TableSchema;

/** Parses the {@code partitionSpec} setting: comma-separated {@code column:TYPE[:pattern]}. */
final class PartitionSpec {
  private PartitionSpec() {}

  /** A pattern is checked but not kept: values come from each file's own bounds. */
  static List<PartitionField> parse(String text, TableSchema schema) {
    List<PartitionField> fields = new ArrayList<>();
    for (String entry : text.split(",", -1)) {
      if (entry.isBlank()) {
        continue;
      }
      String[] parts = entry.split(":", 3);
      if (parts.length < 2) {
        throw invalid(text, "\"" + entry.trim() + "\" has no type");
      }
      String name = parts[0].trim();
      String unknown = "the table has no column \"" + name + "\"";
      ColumnPath column = findColumn(name, schema).orElseThrow(() -> invalid(text, unknown));
      fields.add(PartitionField.of(column, transform(text, parts[1].trim())));
      if (parts.length == 3) {
        requirePattern(text, parts[2].trim());
      }
    }
    return fields;
  }

  /** Finds a scalar field by its dotted name, in any letter case. */
  static Optional<ColumnPath> findColumn(String name, TableSchema schema) {
    return schema.scalarFields().keySet().stream()
        .filter(path -> path.toString().equalsIgnoreCase(name))
        .min(Comparator.comparing(path -> !path.toString().equals(name)));
  }

  private static Transform transform(String text, String type) {
    String name = type.toUpperCase(Locale.ROOT);
    if (!Set.of("VALUE", "YEAR", "MONTH", "DAY", "HOUR").contains(name)) {
      throw invalid(text, "\"" + type + "\" is not a partition type");
    }
    return name.equals("VALUE") ? Transform.IDENTITY : Transform.valueOf(name);
  }

  private static void requirePattern(String text, String pattern) {
    try {
      new DateTimeFormatterBuilder().appendPattern(pattern);
    } catch (IllegalArgumentException e) {
      throw invalid(text, "\"" + pattern + "\" is not a date pattern");
    }
  }

  private static CannotSyncException invalid(String text, String problem) {
    return new CannotSyncException(
        String.format(
            "In partitionSpec \"%s\", %s. Write column:TYPE[:pattern] with TYPE one of VALUE, YEAR, MONTH, DAY and HOUR, or leave the setting out to have the partitioning inferred.",
            text, problem));
  }
}
