package org.apache.xtable.engine.format.paimon.source;

import static java.util.stream.Collectors.toCollection;
import static java.util.stream.Collectors.toList;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.apache.xtable.engine.format.paimon.table.Column;
import org.apache.xtable.engine.format.paimon.table.PaimonSchema;
import org.apache.xtable.engine.hold.Holds;
import org.apache.xtable.engine.model.ColumnPath;
import org.apache.xtable.engine.model.DataType;
import org.apache.xtable.engine.model.Field;
import org.apache.xtable.engine.model.PartitionField;
import org.apache.xtable.engine.model.TableDefinition;
import org.apache.xtable.engine.model.TableSchema;

/** Turns a schema into the model, with what its predecessors say about older files. */
final class Definitions {
  /** Each field's names, oldest first. */
  private final Map<Integer, Set<String>> names = new HashMap<>();

  /** Paimon checks no file when a column becomes {@code NOT NULL}. */
  private final Set<Integer> onceNullable = new HashSet<>();

  private Definitions() {}

  /** The definition under the last of these schemas, which start with the table's first. */
  static TableDefinition of(List<PaimonSchema> history) {
    PaimonSchema schema = history.get(history.size() - 1);
    schema.requireKnown();
    Definitions known = new Definitions();
    history.forEach(earlier -> known.learn(earlier.columns()));
    return TableDefinition.of(
        new TableSchema(
            known.fields(ColumnPath.ROOT, schema.columns(), true),
            TableSchema.Lookup.BY_ID_OR_EXACT_NAME,
            Set.of()),
        schema.partitionColumns().stream()
            .map(column -> PartitionField.identity(ColumnPath.of(column.name())))
            .collect(toList()),
        true);
  }

  private void learn(List<Column> columns) {
    for (Column column : columns) {
      names.computeIfAbsent(column.id(), id -> new LinkedHashSet<>()).add(column.name());
      if (column.nullable()) {
        onceNullable.add(column.id());
      }
      learn(column.children());
    }
  }

  private List<Field> fields(ColumnPath parent, List<Column> columns, boolean areNamed) {
    // A name mapping cannot give one name to two fields, in any letter case.
    Set<String> taken =
        columns.stream().map(column -> lower(column.name())).collect(toCollection(HashSet::new));
    List<Field> fields = new ArrayList<>();
    for (Column column : columns) {
      ColumnPath path = parent.child(column.name());
      if (!column.isSupported()) {
        throw Holds.UNSUPPORTED_TYPE.held(path, column.typeName());
      }
      List<String> stored = new ArrayList<>();
      if (areNamed) {
        names.getOrDefault(column.id(), Set.of()).stream()
            .filter(name -> taken.add(lower(name)))
            .forEach(stored::add);
      }
      stored.add(column.name());
      Field field = column.withNullable(onceNullable.contains(column.id())).toField();
      List<Field> children = fields(path, column.children(), column.kind() == DataType.Kind.STRUCT);
      fields.add(field.withType(field.type().withChildren(children)).withStoredNames(stored));
    }
    return fields;
  }

  private static String lower(String name) {
    return name.toLowerCase(Locale.ROOT);
  }
}
