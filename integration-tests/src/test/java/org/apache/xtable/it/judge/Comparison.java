package org.apache.xtable.it.judge;

import static org.apache.spark.sql.functions.max;
import static org.apache.spark.sql.functions.min;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.xtable.it.harness.Format;
import org.jspecify.annotations.Nullable;

/** Queries a mirror, in the forked JVM, and notes where it differs from the expected contents. */
final class Comparison {
  /** Delta answers min and max from statistics only if every column asked for has such a type. */
  private static final Set<String> ANSWERED_BY_DELTA =
      Set.of("byte", "short", "integer", "long", "float", "double", "date");

  /** Iceberg does so only if no column asked for has such a type. */
  private static final Set<String> CUT_BY_ICEBERG = Set.of("string", "binary");

  private final Contents expected;
  private final Format format;
  private final Dataset<Row> mirror;
  private final List<String> differences = new ArrayList<>();

  Comparison(Contents expected, Format format, Dataset<Row> mirror) {
    this.expected = expected;
    this.format = format;
    this.mirror = mirror;
  }

  List<String> differences(Judge.Depth depth) {
    compareColumns();
    if (differences.isEmpty()) {
      compareRows("all rows", expected.rows(), mirror);
    }
    if (!differences.isEmpty() || depth == Judge.Depth.ROWS) {
      return differences;
    }
    long count = mirror.count();
    if (count != expected.entries().size()) {
      differences.add("count(*) is " + count + ", not " + expected.entries().size());
    }
    boolean singly = depth == Judge.Depth.EACH_COLUMN;
    aggregateGroups(singly).forEach(this::compareExtremes);
    List<Probe> probes = new ArrayList<>(Probe.ofEdgeRows(expected, depth.probedRows()));
    if (singly) {
      probes.addAll(Probe.ofSingleColumns(expected));
    }
    for (Probe probe : probes) {
      compareRows("WHERE " + probe, probe.matchingRows(expected), mirror.where(probe.condition()));
    }
    return differences;
  }

  private void compareColumns() {
    Stream<String> wanted = expected.columns().stream();
    Stream<String> found = Contents.columns(mirror.schema()).stream();
    if (format != Format.DELTA) {
      // Iceberg and Avro have no integer narrower than 32 bits.
      wanted = wanted.map(column -> column.replaceAll("\\b(tinyint|smallint)(?=$|[,>])", "int"));
      found = found.map(column -> column.replaceAll("\\b(tinyint|smallint)(?=$|[,>])", "int"));
    }
    if (format == Format.HUDI) {
      // Strings stand in for what Avro lacks. Any value but null would still show as a difference.
      wanted =
          wanted.map(
              column ->
                  column.replaceAll(
                      "(?<=map<)\\w+(\\(.*?\\))?(?=, )|\\bvariant(?=$|[,>])", "string"));
    }
    if (format == Format.HUDI || expected.format() == Format.HUDI) {
      // Hudi's reader moves partition columns to the end, or not, depending on its version.
      wanted = wanted.sorted();
      found = found.sorted();
    }
    List<String> wantedColumns = wanted.toList();
    List<String> foundColumns = found.toList();
    if (!foundColumns.equals(wantedColumns)) {
      differences.add("the columns are " + foundColumns + ", not " + wantedColumns);
    }
  }

  private void compareRows(String query, List<String> wanted, Dataset<Row> found) {
    Map<String, Integer> surplus = new TreeMap<>();
    found.collectAsList().forEach(row -> surplus.merge(Contents.text(row), 1, Integer::sum));
    wanted.forEach(row -> surplus.merge(row, -1, Integer::sum));
    surplus.values().removeIf(count -> count == 0);
    if (!surplus.isEmpty()) {
      differences.add(
          surplus.entrySet().stream()
              .limit(8)
              .map(row -> (row.getValue() > 0 ? "extra   " : "missing ") + row.getKey())
              .collect(
                  Collectors.joining(
                      "\n    ", query + ": " + surplus.size() + " rows differ\n    ", "")));
    }
  }

  /** Keeps the columns that a reader answers from statistics apart from those that it scans. */
  private Collection<List<Leaf>> aggregateGroups(boolean singly) {
    if (singly) {
      return expected.leaves().stream().map(List::of).toList();
    }
    return expected.leaves().stream()
        .collect(Collectors.groupingBy(this::isAnsweredFromStatistics))
        .values();
  }

  private boolean isAnsweredFromStatistics(Leaf leaf) {
    return leaf.path().size() == 1
        && switch (format) {
          case DELTA -> ANSWERED_BY_DELTA.contains(leaf.type());
          case ICEBERG -> !CUT_BY_ICEBERG.contains(leaf.type());
          case HUDI -> false;
        };
  }

  private void compareExtremes(List<Leaf> leaves) {
    Column[] extremes =
        leaves.stream()
            .flatMap(leaf -> Stream.of(min(leaf.column()), max(leaf.column())))
            .toArray(Column[]::new);
    Row found = mirror.select(extremes).collectAsList().get(0);
    for (int i = 0; i < leaves.size(); i++) {
      Leaf leaf = leaves.get(i);
      NavigableSet<Value> values = expected.distinctValues(leaf);
      compare("min(" + leaf + ")", values.isEmpty() ? null : values.first(), Leaf.at(found, 2 * i));
      compare("max(" + leaf + ")", values.pollLast(), Leaf.at(found, 2 * i + 1));
    }
  }

  private void compare(String query, @Nullable Value wanted, @Nullable Value found) {
    if (Objects.compare(wanted, found, Comparator.nullsFirst(Value::compareTo)) != 0) {
      differences.add(query + " is " + found + ", not " + wanted);
    }
  }
}
