package org.apache.xtable.engine.inspect;

import static java.util.stream.Collectors.toList;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.apache.xtable.engine.model.ColumnPath;
import org.apache.xtable.engine.model.DataType;
import org.apache.xtable.engine.model.DataType.Kind;
import org.apache.xtable.engine.model.Field;
import org.apache.xtable.engine.model.TableSchema;

/** Compares a mirror's columns with its source's, and keeps those that agree. */
final class SchemaComparison {
  private final TableSchema source;
  private final TableSchema mirror;
  private final Set<ColumnPath> agreeing = new LinkedHashSet<>();

  SchemaComparison(TableSchema source, TableSchema mirror, Differences differences) {
    this.source = source;
    this.mirror = mirror;
    source.allFields().forEach((path, field) -> compare(path, field, differences));
    for (ColumnPath path : mirror.allFields().keySet()) {
      if (!source.allFields().containsKey(path)) {
        differences.add("The mirror has column " + path + ", which the source has not.");
      }
    }
    if (!order(mirror).equals(order(source))) {
      differences.add("The order of columns", order(mirror), order(source));
    }
  }

  private void compare(ColumnPath path, Field field, Differences differences) {
    Field mirrored = mirror.allFields().get(path);
    if (mirrored == null) {
      differences.add("The mirror lacks column " + path + ".");
    } else if (!readsAs(field.type(), mirrored.type()) && !standsInForNulls(path, mirrored)) {
      differences.add("Column " + path, mirrored.type(), field.type());
    } else if (field.nullable() && !mirrored.nullable()) {
      differences.add("Column " + path, "required", "nullable");
    } else {
      agreeing.add(path);
    }
  }

  /** Hudi declares a variant, or any key of a map, as a string while no file holds it. */
  private boolean standsInForNulls(ColumnPath path, Field mirrored) {
    return mirrored.type().kind() == Kind.STRING
        && (source.field(path).type().kind() == Kind.VARIANT
            || (path.name().equals(Field.KEY)
                && !path.isTopLevel()
                && source.field(path.parent()).type().kind() == Kind.MAP));
  }

  private List<ColumnPath> order(TableSchema schema) {
    return schema.allFields().keySet().stream().filter(agreeing::contains).collect(toList());
  }

  /** Iceberg and Hudi have no small integers, and Delta has no fixed-length bytes. */
  private static boolean readsAs(DataType source, DataType mirror) {
    if (source.kind() == mirror.kind()) {
      return source.isNested() || source.plain().equals(mirror);
    }
    return mirror.kind() == Kind.INT
        ? source.kind() == Kind.BYTE || source.kind() == Kind.SHORT
        : mirror.kind() == Kind.BINARY && source.kind() == Kind.FIXED;
  }

  TableSchema source() {
    return source;
  }

  TableSchema mirror() {
    return mirror;
  }

  /** The columns whose values can be compared. The others have been reported. */
  Set<ColumnPath> agreeing() {
    return agreeing;
  }
}
