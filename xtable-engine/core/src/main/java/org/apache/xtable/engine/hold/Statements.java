package org.apache.xtable.engine.hold;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.xtable.engine.model.ColumnPath;

/**
 * Spark SQL that acts on one source table, for the remedies of its holds. Each method gives
 * statements to run in order, or none if the format has no safe way.
 */
public interface Statements {
  /**
   * What a rewrite has to achieve. Every goal also achieves {@code PRESENT_SCHEMA} for the files
   * that it rewrites.
   */
  enum Goal {
    /** Every file holds each column under its present name, id and type, with no deleted rows. */
    PRESENT_SCHEMA,
    /** Only the files that have deleted rows need rewriting. */
    NO_ROW_DELETES,
    /** Only the files whose rows have changes in logs need rewriting. */
    NO_LOG_FILES,
    /** Every file lies below the table's folder, with no random prefix. */
    OWN_FOLDERS,
    PARQUET,
    MICROSECONDS,
    GREGORIAN_CALENDAR,
    THREE_LEVEL_LISTS,
    /** A file has a field id on every column and element, or on none. */
    WHOLE_FIELD_IDS,
    /** Files name each column as the table does. */
    PLAIN_NAMES
  }

  /** The table as {@code CALL xtable.sync} takes it: its name if that is known, else its path. */
  String reference();

  List<String> rewriteFiles(Goal goal);

  /** Replaces a hold's usual advice, where that would harm this table or fail to end the hold. */
  default Optional<String> adviceOn(Goal goal) {
    return Optional.empty();
  }

  List<String> renameColumn(ColumnPath column, String newName);

  /** Gives a column another type, which can hold all of its values. */
  List<String> changeType(ColumnPath column, String sqlType);

  /** Lets the source's reader find a field under one more name, in files that have no field ids. */
  default List<String> addStoredName(int fieldId, String name) {
    return List.of();
  }

  default List<String> fullSync(String target) {
    return List.of(
        "CALL xtable.sync(table => "
            + literal(reference())
            + ", targets => "
            + literal(target)
            + ", mode => 'FULL')");
  }

  /** Runs statements under session settings, each as {@code key=value}, and then resets those. */
  static List<String> under(List<String> settings, List<String> statements) {
    List<String> all = new ArrayList<>();
    settings.forEach(setting -> all.add("SET " + setting));
    all.addAll(statements);
    settings.forEach(setting -> all.add("RESET " + setting.substring(0, setting.indexOf('='))));
    return all;
  }

  static String literal(String text) {
    return "'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'";
  }

  static String identifier(String name) {
    return name.matches("[A-Za-z_]\\w*") ? name : "`" + name.replace("`", "``") + "`";
  }

  static String identifier(List<String> parts) {
    return parts.stream().map(Statements::identifier).collect(joining("."));
  }
}
