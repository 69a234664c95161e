package org.apache.xtable.engine.format.parquet;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeMap;
import org.apache.xtable.engine.api.CatalogConnection.ParquetTable;
import org.apache.xtable.engine.hold.CannotSyncException;
import org.apache.xtable.engine.model.ColumnPath;
import org.apache.xtable.engine.model.Field;
import org.apache.xtable.engine.model.TableSchema;
import org.apache.xtable.engine.model.TextDigest;
import org.apache.xtable.engine.model.Value;
import org.apache.xtable.engine.spi.Json;

/** The columns that a catalog declares for a table. */
final class Declaration {
  /** The options of Spark's reader that change the rows, unless they have a harmless value. */
  private static final Set<String> OPTIONS =
      Set.of(
          "basepath",
          "datetimerebasemode",
          "int96rebasemode",
          "modifiedafter",
          "modifiedbefore",
          "pathglobfilter",
          "recursivefilelookup",
          "timezone");

  private static final Set<String> HARMLESS_VALUES = Set.of("false", "corrected", "exception");

  private final ParquetTable table;
  private final List<Field> fields;
  private final List<Field> partitionColumns = new ArrayList<>();

  Declaration(ParquetTable table) {
    if (table.options().getOrDefault(ParquetTable.TRANSACTIONAL, "").equalsIgnoreCase("true")) {
      throw ParquetHolds.TRANSACTIONAL.held();
    }
    new TreeMap<>(table.options())
        .forEach(
            (option, value) -> {
              if (OPTIONS.contains(option)
                  && !HARMLESS_VALUES.contains(value.toLowerCase(Locale.ROOT))) {
                throw ParquetHolds.READ_OPTION.held(option);
              }
            });
    this.table = table;
    this.fields = FileSchema.fieldsOf(Json.parse(table.schemaJson()));
    for (String name : table.partitionColumns()) {
      partitionColumns.add(
          fields.stream()
              .filter(field -> field.name().equals(name))
              .findFirst()
              .orElseThrow(
                  () ->
                      new CannotSyncException(
                          "The catalog's schema lacks the partition column " + name + ".")));
    }
  }

  List<Field> fields() {
    return fields;
  }

  List<Field> partitionColumns() {
    return partitionColumns;
  }

  boolean registersPartitions() {
    return table.registersPartitions() && !partitionColumns.isEmpty();
  }

  /**
   * Goes by the columns and not their JSON, which each client of a catalog words in its own way.
   */
  String digest() {
    return TextDigest.hexOf(
        new TableSchema(fields, TableSchema.Lookup.BY_NAME, Set.of())
            .allFields().entrySet().stream()
                .map(entry -> describe(entry.getKey(), entry.getValue()))
                .collect(joining("\n", partitioning(), "")));
  }

  private static String describe(ColumnPath path, Field field) {
    return List.of(
            path.names(),
            field.type(),
            field.charWidth(),
            field.hasDefault(),
            field.defaultValue().map(Value::toString).orElse(""),
            field.comment().orElse(""))
        .toString();
  }

  /** Changes whenever the same partition may have other values. */
  String partitioning() {
    return partitionColumns.toString();
  }
}
