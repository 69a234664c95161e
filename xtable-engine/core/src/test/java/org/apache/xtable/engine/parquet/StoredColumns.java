package org.apache.xtable.engine.parquet;

import java.util.Map;
import org.apache.parquet.schema.MessageTypeParser;
import org.apache.xtable.engine.calendar.FileCalendar;

/** The columns of a file that a test does not write. */
public final class StoredColumns {
  private StoredColumns() {}

  public static StoredColumn of(String fields) {
    return StoredColumn.root(
        MessageTypeParser.parseMessageType("message row {" + fields + "}"),
        FileCalendar.of(Map.of()),
        false);
  }
}
