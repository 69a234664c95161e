package org.apache.xtable.it.matrix;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.xtable.it.harness.Build;
import org.apache.xtable.it.harness.Format;
import org.apache.xtable.it.harness.LiveSpark;
import org.apache.xtable.it.harness.SparkFailure;
import org.apache.xtable.it.harness.SparkLaunch;
import org.apache.xtable.it.harness.SparkLine;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * One job writes and reads every format, with the bundle first or last on its class path. This is
 * also the short suite of the lines that do not run the full one.
 */
class ITBesideEveryFormat {
  private static final Duration PATIENCE = Duration.ofMinutes(2);

  /** Classes that both the job and the engine have. */
  private static final List<String> SHARED_CLASSES =
      List.of(
          "com.fasterxml.jackson.databind.ObjectMapper",
          "org.apache.avro.Schema",
          "org.apache.iceberg.Table",
          "org.apache.parquet.hadoop.ParquetFileReader",
          "org.roaringbitmap.RoaringBitmap");

  enum Place {
    FIRST,
    LAST
  }

  record Placement(SparkLine line, Place place) {}

  static Stream<Placement> places() {
    if (Build.exhaustive()) {
      return SparkLine.withSeveralFormats().stream()
          .flatMap(line -> Stream.of(Place.values()).map(place -> new Placement(line, place)));
    }
    List<SparkLine> lines =
        SparkLine.withSeveralFormats().stream()
            .filter(line -> !SparkLine.full().contains(line))
            .toList();
    return IntStream.range(0, lines.size())
        .mapToObj(i -> new Placement(lines.get(i), i % 2 == 0 ? Place.FIRST : Place.LAST));
  }

  @ParameterizedTest
  @MethodSource("places")
  void theJobKeepsItsOwnLibrariesAndGetsItsMirrors(Placement placement) {
    SparkLine line = placement.line();
    List<Orders> tables = line.formats().stream().map(format -> Orders.on(line, format)).toList();

    try (LiveSpark job = LiveSpark.start(launch(line, placement.place(), tables))) {
      for (Orders orders : tables) {
        job.session(orders.format()).sql(orders.create(), orders.insert("(1, 24.50, 'Lima')"));
      }
      // By now the engine has used its own copy of each format's library.
      for (Orders orders : tables) {
        job.session(orders.format()).sql(orders.insert("(2, 61.00, 'Oslo')"));
      }

      tables.forEach(orders -> awaitMirrors(job, orders));
      for (String name : SHARED_CLASSES) {
        assertThat(origin(job, name)).as(name).doesNotContain(line.bundleArtifactId());
      }
      assertThat(new JobLog(job.finish()).errors()).isEmpty();
    }
  }

  private static SparkLaunch launch(SparkLine line, Place place, List<Orders> tables) {
    String paths = tables.stream().map(orders -> orders.path().toString()).collect(joining(","));
    String targets = line.formats().stream().map(Format::name).collect(joining(","));
    SparkLaunch launch =
        LiveSpark.tuned(SparkLaunch.on(line).withAllFormats())
            .conf("spark.sql.queryExecutionListeners", Orders.LISTENER)
            .conf("spark.xtable.tables", paths)
            .conf("spark.xtable.targets", targets);
    List<Path> bundle = List.of(line.bundle());
    return place == Place.FIRST ? launch.classpathFirst(bundle) : launch.classpathLast(bundle);
  }

  // A write returns before its listener has run.
  private static void awaitMirrors(LiveSpark job, Orders orders) {
    Instant deadline = Instant.now().plus(PATIENCE);
    while (true) {
      try {
        orders.assertMirrored(job, 2);
        return;
      } catch (AssertionError | SparkFailure notYet) {
        if (Instant.now().isAfter(deadline)) {
          throw notYet;
        }
      }
    }
  }

  private static String origin(LiveSpark job, String className) {
    return job.call(
        sessions ->
            Class.forName(className)
                .getProtectionDomain()
                .getCodeSource()
                .getLocation()
                .toString());
  }
}
