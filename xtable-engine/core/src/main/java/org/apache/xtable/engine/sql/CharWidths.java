package org.apache.xtable.engine.sql;

import static java.util.stream.Collectors.toList;

import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.xtable.engine.hold.Holds;
import org.apache.xtable.engine.model.ColumnPath;
import org.apache.xtable.engine.model.DataType.Kind;
import org.apache.xtable.engine.model.Field;

/**
 * Finds the CHAR columns of a schema. Spark declares them as strings, and keeps the real type as
 * SQL in the field's metadata, such as {@code struct<code:char(2),names:array<string>>}.
 */
final class CharWidths {
  private static final Pattern ANY_CHAR = Pattern.compile("(?i)\\bchar\\(\\d+\\)");

  /** A type of text. A field of such a name is no match, since a colon follows it. */
  private static final Pattern TEXT_TYPE =
      Pattern.compile(
          "(?i)(?<=^|[:<,]) *(?:char\\((\\d{1,9})\\)|varchar\\(\\d+\\)|string)(?: collate [\\w.]+)?(?=$|[,>])");

  private final Queue<Integer> widths = new ArrayDeque<>();
  private boolean ranOut;

  private CharWidths(String sqlType) {
    for (Matcher type = TEXT_TYPE.matcher(sqlType); type.find(); ) {
      widths.add(type.group(1) == null ? 0 : Integer.parseInt(type.group(1)));
    }
  }

  /** Gives each string in the field, in order, the width of its counterpart in the SQL. */
  static Field apply(String sqlType, ColumnPath path, Field field) {
    if (!ANY_CHAR.matcher(sqlType).find()) {
      return field;
    }
    CharWidths declared = new CharWidths(sqlType);
    Field result = declared.applyTo(field);
    if (declared.ranOut || !declared.widths.isEmpty()) {
      throw Holds.UNSUPPORTED_TYPE.held(path, sqlType);
    }
    return result;
  }

  private Field applyTo(Field field) {
    if (field.type().kind() == Kind.STRING) {
      ranOut |= widths.isEmpty();
      return ranOut ? field : field.withCharWidth(widths.remove());
    }
    List<Field> children = field.type().children().stream().map(this::applyTo).collect(toList());
    return field.withType(field.type().withChildren(children));
  }
}
