package org.apache.xtable.spark.rows;

import static org.apache.spark.sql.functions.coalesce;
import static org.apache.spark.sql.functions.concat;
import static org.apache.spark.sql.functions.concat_ws;
import static org.apache.spark.sql.functions.lit;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NoSuchElementException;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.functions;
import org.apache.spark.unsafe.types.UTF8String;
import org.apache.xtable.engine.api.VersionPair.PartitionUnit;
import scala.Tuple2;

/**
 * Sums up a table's rows for each partition, on the executors. A digest is the number of rows, the
 * sum of their hashes, and then the sum of the hashes of each column's values.
 */
final class Digests {
  static final int ROW_COUNT = 0;
  static final int WHOLE_ROWS = 1;
  static final int FIRST_COLUMN = 2;

  /** Bounds a task's memory: past this many longs, its sums go to the shuffle, which can spill. */
  private static final int KEPT_SUMS = 1 << 18;

  private Digests() {}

  /**
   * Reads the table now, so that a reader's failure is thrown here. Spark keeps the shuffle's
   * output, so a later use of the result does not read the table again. The table's session becomes
   * the thread's active one.
   */
  static JavaPairRDD<String, long[]> of(
      Dataset<Row> table, List<String> columns, Map<String, PartitionUnit> partitioning) {
    SparkSession.setActiveSession(table.sparkSession());
    List<Column> selected = new ArrayList<>();
    columns.forEach(name -> selected.add(column(name)));
    selected.add(partitionName(partitioning));
    Dataset<Row> values = table.select(selected.toArray(new Column[0]));
    ValueHash[] hashes =
        Arrays.stream(values.schema().fields())
            .limit(columns.size())
            .map(field -> ValueHash.of(field.dataType()))
            .toArray(ValueHash[]::new);
    JavaPairRDD<String, long[]> digests =
        values
            .queryExecution()
            .toRdd()
            .toJavaRDD()
            .mapPartitionsToPair(rows -> new Summing(rows, hashes))
            .reduceByKey(
                Digests::add,
                Math.max(1, table.sparkSession().sparkContext().defaultParallelism()));
    digests.count();
    return digests;
  }

  private static Column column(String name) {
    return functions.col("`" + name.replace("`", "``") + "`");
  }

  /** As in {@code region='eu', day(ts)='2024-01-01'}. Empty for a table with no partitions. */
  private static Column partitionName(Map<String, PartitionUnit> partitioning) {
    List<Column> parts = new ArrayList<>();
    partitioning.forEach(
        (name, unit) -> {
          String label =
              unit == PartitionUnit.IDENTITY
                  ? name
                  : unit.name().toLowerCase(Locale.ROOT) + "(" + name + ")";
          Column quoted = concat(lit("'"), text(column(name), unit), lit("'"));
          parts.add(concat(lit(label + "="), coalesce(quoted, lit("null"))));
        });
    return parts.isEmpty() ? lit("") : concat_ws(", ", parts.toArray(new Column[0]));
  }

  private static Column text(Column value, PartitionUnit unit) {
    Column whole = value.cast("string");
    switch (unit) {
      case YEAR:
        return whole.substr(1, "yyyy".length());
      case MONTH:
        return whole.substr(1, "yyyy-MM".length());
      case DAY:
        return whole.substr(1, "yyyy-MM-dd".length());
      case HOUR:
        return whole.substr(1, "yyyy-MM-dd HH".length());
      default:
        return whole;
    }
  }

  private static long[] add(long[] sums, long[] others) {
    long[] total = new long[sums.length];
    Arrays.setAll(total, place -> sums[place] + others[place]);
    return total;
  }

  /** Sums one task's rows. It may give several digests for a partition, which the shuffle adds. */
  private static final class Summing implements Iterator<Tuple2<String, long[]>> {
    private final Iterator<InternalRow> rows;
    private final ValueHash[] hashes;
    private final Map<String, long[]> sums = new HashMap<>();
    private Iterator<Map.Entry<String, long[]>> finished = sums.entrySet().iterator();

    Summing(Iterator<InternalRow> rows, ValueHash[] hashes) {
      this.rows = rows;
      this.hashes = hashes;
    }

    @Override
    public boolean hasNext() {
      if (!finished.hasNext()) {
        sums.clear();
        int width = FIRST_COLUMN + hashes.length;
        // A file's rows nearly always share a partition, so the last lookup is reused.
        UTF8String partition = null;
        long[] digest = new long[0];
        while (sums.size() <= KEPT_SUMS / width && rows.hasNext()) {
          InternalRow row = rows.next();
          UTF8String name = row.getUTF8String(hashes.length);
          if (!name.equals(partition)) {
            // The reader reuses the row's memory.
            partition = name.copy();
            digest = sums.computeIfAbsent(name.toString(), key -> new long[width]);
          }
          addRow(row, digest);
        }
        finished = sums.entrySet().iterator();
      }
      return finished.hasNext();
    }

    private void addRow(InternalRow row, long[] digest) {
      long whole = 0;
      for (int i = 0; i < hashes.length; i++) {
        long hash = hashes[i].at(row, i);
        digest[FIRST_COLUMN + i] += hash;
        whole = ValueHash.chain(whole, hash);
      }
      digest[ROW_COUNT]++;
      digest[WHOLE_ROWS] += whole;
    }

    @Override
    public Tuple2<String, long[]> next() {
      if (!hasNext()) {
        throw new NoSuchElementException();
      }
      Map.Entry<String, long[]> entry = finished.next();
      return new Tuple2<>(entry.getKey(), entry.getValue());
    }
  }
}
