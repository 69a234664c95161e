package org.apache.xtable.spark.result;

import static java.util.stream.Collectors.toList;

import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;

/** The columns of each kind of result. Programs read them by position, so a new one goes last. */
public enum Layout {
  SYNC(
      Column.TARGET,
      Column.STATUS,
      Column.SOURCE_VERSION,
      Column.FILES_ADDED,
      Column.FILES_REMOVED,
      Column.DURATION_MS,
      Column.LOCATION,
      Column.PROBLEM,
      Column.CODE,
      Column.READER_LIMITS),
  REMOVE(Column.TARGET, Column.STATUS),
  STATUS(
      Column.TABLE,
      Column.TARGET,
      Column.STATE,
      Column.SOURCE_VERSION,
      Column.MIRROR_VERSION,
      Column.LAG_COMMITS,
      Column.LAG_SECONDS,
      Column.REASON,
      Column.CODE,
      Column.READER_LIMITS),
  VERIFY(
      Column.TABLE,
      Column.TARGET,
      Column.VERDICT,
      Column.SOURCE_VERSION,
      Column.FILES,
      Column.ROWS,
      Column.PROBLEMS),
  DOCTOR(Column.TABLE, Column.CHECK, Column.SEVERITY, Column.DETAIL);

  @SuppressWarnings("ImmutableEnumChecker") // The list is unmodifiable.
  private final List<Column> columns;

  Layout(Column... columns) {
    this.columns = Collections.unmodifiableList(Arrays.asList(columns));
  }

  /** The columns of the SQL procedure. */
  public List<Column> columns() {
    return columns;
  }

  /** The columns of the command line, which can work on many tables and so always names them. */
  public List<Column> columnsWithTable() {
    return Stream.concat(Stream.of(Column.TABLE), columns.stream()).distinct().collect(toList());
  }
}
