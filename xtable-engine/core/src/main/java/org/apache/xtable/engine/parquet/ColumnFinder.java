package org.apache.xtable.engine.parquet;

import static java.util.stream.Collectors.toList;

import java.util.ArrayList;
import java.util.List;
import org.apache.xtable.engine.model.ColumnPath;
import org.apache.xtable.engine.model.Field;
import org.apache.xtable.engine.model.TableSchema;

/** How one reader finds a struct's field among the columns of a file. */
@FunctionalInterface
public interface ColumnFinder {
  /** Every column of the stored struct that the reader would take for the field. */
  List<StoredColumn> find(ColumnPath path, Field field, StoredColumn struct);

  /** The finder that the source's own reader uses for this file. */
  static ColumnFinder ofSource(TableSchema schema, StoredColumn file) {
    if (schema.lookup() != TableSchema.Lookup.BY_NAME && file.hasIds()) {
      return (path, field, struct) -> field.id().map(struct::childrenWithId).orElse(List.of());
    }
    switch (schema.lookup()) {
      case BY_ID_OR_EXACT_NAME:
        return byExactStoredName();
      case BY_ID_OR_POSITION:
        return (path, field, struct) -> {
          int position = field.id().orElse(0);
          return path.isTopLevel() && position > 0 && position <= struct.children().size()
              ? List.of(struct.children().get(position - 1))
              : List.of();
        };
      default:
        return byStoredName();
    }
  }

  /** Finds a table's fields where a side file with this schema of its own has put them. */
  static ColumnFinder ofSideFile(TableSchema own) {
    return (path, field, struct) ->
        own.allFields().containsKey(path)
            ? byExactStoredName().find(path, own.field(path), struct)
            : List.of();
  }

  /** Matches names in any letter case, as Spark does. */
  static ColumnFinder byStoredName() {
    return (path, field, struct) ->
        field.storedNames().size() == 1
            ? struct.childrenNamedInAnyCase(field.storedNames().get(0))
            : field.storedNames().stream()
                .flatMap(name -> struct.childrenNamedInAnyCase(name).stream())
                .distinct()
                .collect(toList());
  }

  /** Matches names with their case, as an Iceberg name mapping does. */
  private static ColumnFinder byExactStoredName() {
    return (path, field, struct) -> {
      List<StoredColumn> found = new ArrayList<>(1);
      for (String name : field.storedNames()) {
        for (StoredColumn column : struct.childrenNamedInAnyCase(name)) {
          if (column.name().equals(name)) {
            found.add(column);
          }
        }
      }
      return found;
    };
  }
}
