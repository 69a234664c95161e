package org.apache.xtable.spark.rows;

import static java.util.stream.Collectors.toList;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaRDD;

/** Describes the partitions whose digests differ. Only the first hundred reach the driver. */
final class DigestComparison {
  private static final int LISTED = 100;
  private static final int LISTED_COLUMNS = 20;

  private DigestComparison() {}

  static List<String> differences(
      JavaPairRDD<String, long[]> source,
      JavaPairRDD<String, long[]> mirror,
      List<String> columns) {
    String[] names = columns.toArray(new String[0]);
    long[] noRows = new long[Digests.FIRST_COLUMN + names.length];
    JavaRDD<String> sentences =
        source
            .fullOuterJoin(mirror)
            .mapValues(sides -> new long[][] {sides._1().or(noRows), sides._2().or(noRows)})
            .filter(partition -> !Arrays.equals(partition._2()[0], partition._2()[1]))
            .map(
                partition -> describe(partition._1(), partition._2()[0], partition._2()[1], names));
    List<String> listed = new ArrayList<>(sentences.takeOrdered(LISTED));
    long unlisted = listed.size() < LISTED ? 0 : sentences.count() - LISTED;
    if (unlisted > 0) {
      listed.add("The rows of " + unlisted + " more partitions differ.");
    }
    return listed;
  }

  private static String describe(String partition, long[] source, long[] mirror, String[] columns) {
    String place = partition.isEmpty() ? "In the table" : "In partition " + partition;
    if (source[Digests.ROW_COUNT] != mirror[Digests.ROW_COUNT]) {
      return String.format(
          "%s, readers get %s rows from the mirror, but %s from the source.",
          place, mirror[Digests.ROW_COUNT], source[Digests.ROW_COUNT]);
    }
    List<String> differing =
        IntStream.range(0, columns.length)
            .filter(i -> source[Digests.FIRST_COLUMN + i] != mirror[Digests.FIRST_COLUMN + i])
            .mapToObj(i -> columns[i])
            .collect(toList());
    if (differing.isEmpty()) {
      return place + ", each column has the source's values, but not in the same rows.";
    }
    int unlisted = differing.size() - LISTED_COLUMNS;
    return place
        + ", readers get other values from the mirror than from the source in "
        + (differing.size() == 1 ? "column " : "columns ")
        + String.join(", ", unlisted > 0 ? differing.subList(0, LISTED_COLUMNS) : differing)
        + (unlisted > 0 ? " and " + unlisted + " more." : ".");
  }
}
