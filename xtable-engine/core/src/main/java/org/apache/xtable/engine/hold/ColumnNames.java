package org.apache.xtable.engine.hold;

import static java.util.stream.Collectors.toList;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.xtable.engine.hold.Statements.Goal;
import org.apache.xtable.engine.model.ColumnPath;
import org.apache.xtable.engine.model.TableSchema;

/** Holds a mirror over column names that its readers reserve, or cannot tell apart. */
public final class ColumnNames {
  /** Spark's Parquet reader fills a column of this name with each row's position. */
  public static final String SPARK_ROW_INDEX = "_tmp_metadata_row_index";

  private final TableSchema schema;
  private final boolean filesNeedNewNames;

  /** Pass true if the mirror finds columns by name, so that a rename must also rewrite files. */
  public ColumnNames(TableSchema schema, boolean filesNeedNewNames) {
    this.schema = schema;
    this.filesNeedNewNames = filesNeedNewNames;
  }

  /** The hold names the first unusable column, and its statements rename them all. */
  public void requireNone(
      Predicate<ColumnPath> isUnusable, Function<ColumnPath, HeldException> hold) {
    List<ColumnPath> unusable =
        schema.allFields().keySet().stream().filter(isUnusable).collect(toList());
    if (!unusable.isEmpty()) {
      throw hold.apply(unusable.get(0)).endedBy(sql -> rename(unusable, sql));
    }
  }

  public void requireNoneReserved(Set<String> reserved, String reader) {
    requireNone(
        path -> path.isTopLevel() && reserved.contains(path.names().get(0)),
        column -> Holds.RESERVED_NAME.held(column, reader));
  }

  public void requireDistinctInAnyCase() {
    Set<List<String>> seen = new HashSet<>();
    requireNone(path -> !seen.add(lowerCase(path)), Holds.NAMES_DIFFER_IN_CASE::held);
  }

  private List<String> rename(List<ColumnPath> columns, Statements sql) {
    Set<List<String>> taken = new HashSet<>();
    schema.allFields().keySet().forEach(path -> taken.add(lowerCase(path)));
    List<String> statements = new ArrayList<>();
    List<ColumnPath> childrenFirst = new ArrayList<>(columns);
    Collections.reverse(childrenFirst);
    for (ColumnPath column : childrenFirst) {
      String name = column.name().replaceAll("[^\\p{L}\\p{Nd}_]|^(?=\\p{Nd})", "_");
      while (!taken.add(lowerCase(column.parent().child(name)))) {
        name += "_";
      }
      List<String> renaming = sql.renameColumn(column, name);
      if (renaming.isEmpty()) {
        return List.of();
      }
      statements.addAll(renaming);
    }
    if (filesNeedNewNames) {
      statements.addAll(sql.rewriteFiles(Goal.PLAIN_NAMES));
    }
    // Only a case-sensitive session can name one of two columns that differ in case alone.
    boolean hasTwins = taken.size() < schema.allFields().size() + columns.size();
    return Statements.under(
        hasTwins ? List.of("spark.sql.caseSensitive=true") : List.of(), statements);
  }

  private static List<String> lowerCase(ColumnPath path) {
    return path.names().stream().map(name -> name.toLowerCase(Locale.ROOT)).collect(toList());
  }
}
