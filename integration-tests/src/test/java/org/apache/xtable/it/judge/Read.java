package org.apache.xtable.it.judge;

import java.io.Serializable;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;
import org.apache.xtable.it.harness.Format;
import org.apache.xtable.it.harness.Sessions;

/** {@code spark.read.format(format).options(options).load(path)}, under session settings. */
public record Read(
    Format format,
    String path,
    Map<String, String> options,
    Map<String, String> settings,
    Map<String, String> replaced,
    List<String> leftOut)
    implements Serializable {

  public static Read of(Format format, String path) {
    return new Read(format, path, Map.of(), Map.of(), Map.of(), List.of());
  }

  public static Read of(Format format, Path path) {
    return of(format, path.toString());
  }

  public Read option(String key, String value) {
    return new Read(format, path, with(options, key, value), settings, replaced, leftOut);
  }

  public Read setting(String key, String value) {
    return new Read(format, path, options, with(settings, key, value), replaced, leftOut);
  }

  /** For a source whose reader presents a column as another type than the table declares. */
  public Read replacing(String column, String sql) {
    return new Read(format, path, options, settings, with(replaced, column, sql), leftOut);
  }

  /** Leaves top-level columns out of the query. */
  public Read without(List<String> columns) {
    return new Read(format, path, options, settings, replaced, List.copyOf(columns));
  }

  public Read inZone(String zone) {
    return setting("spark.sql.session.timeZone", zone);
  }

  /** Loads the table in a new session, which has none of a writer's settings or caches. */
  public Dataset<Row> load(Sessions sessions) {
    SparkSession reader = sessions.of(format).newSession();
    SparkSession.setActiveSession(reader);

    settings.forEach(reader.conf()::set);
    Dataset<Row> table = reader.read().format(format.id()).options(options).load(path);
    for (Map.Entry<String, String> column : replaced.entrySet()) {
      table = table.withColumn(column.getKey(), functions.expr(column.getValue()));
    }
    return table.drop(leftOut.toArray(String[]::new));
  }

  private static Map<String, String> with(Map<String, String> map, String key, String value) {
    Map<String, String> copy = new HashMap<>(map);
    copy.put(key, value);
    return copy;
  }
}
