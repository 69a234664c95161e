package org.apache.xtable.it.exactness.engines;

import static java.util.stream.Collectors.joining;
import static org.apache.xtable.it.exactness.engines.TableSet.LINE;
import static org.apache.xtable.it.harness.Format.ICEBERG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.xtable.it.exactness.TableFiles;
import org.apache.xtable.it.exactness.engines.Specimen.Place;
import org.apache.xtable.it.harness.BundleSync;
import org.apache.xtable.it.harness.ForkedJvm;
import org.apache.xtable.it.harness.Format;
import org.apache.xtable.it.harness.LiveSpark;
import org.apache.xtable.it.harness.Rotating;
import org.apache.xtable.it.harness.SparkLaunch;
import org.apache.xtable.it.harness.Workspace;
import org.apache.xtable.it.judge.Judge;
import org.apache.xtable.it.judge.Read;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Other engines' tables are synced through the command line, and read by both judges. */
@Rotating
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class ITOtherWriters {
  private static final String NOT_A_NUMBER = "not_a_number";
  private static final long ID_OF_NAN = 2;

  private final List<Specimen> written = new ArrayList<>();

  static Stream<Writer> writers() {
    return Writer.chosen();
  }

  static Stream<Reader> judges() {
    return Reader.chosen().filter(Reader::isJudge);
  }

  @Order(1)
  @ParameterizedTest
  @MethodSource("writers")
  void sparkReadsEachMirrorAsItsSource(Writer writer) throws IOException {
    Path folder = Workspace.newFolder("by_" + writer.id());
    writer.write(folder);
    List<Path> tables = TableFiles.list(folder, "[a-z_]+");
    assertThat(tables).isNotEmpty();
    List<Read> sources = tables.stream().map(table -> source(writer.format(), table)).toList();

    JsonNode results = sync(writer.format(), sources);

    assertThat(results).hasSize(2 * tables.size());
    SoftAssertions softly = new SoftAssertions();
    for (int i = 0; i < tables.size(); i++) {
      String name = tables.get(i).getFileName().toString();
      Read source = sources.get(i);
      List<JsonNode> itsResults = List.of(results.get(2 * i), results.get(2 * i + 1));
      softly
          .assertThatCode(() -> judge(writer, name, source, itsResults))
          .as(name)
          .doesNotThrowAnyException();
    }
    softly.assertAll();
  }

  @Order(2)
  @ParameterizedTest
  @MethodSource("judges")
  void eachOutcomeIsTheDeclaredOne(Reader reader) throws IOException {
    assumeFalse(written.isEmpty(), "no writer ran");
    Hearing.assertAsDeclared(reader, written);
  }

  /** An Iceberg table of a catalog has no version hint, and is named by its metadata file. */
  private static Read source(Format format, Path table) {
    Path metadata = table.resolve("metadata");
    if (format != ICEBERG || Files.exists(metadata.resolve("version-hint.text"))) {
      return Read.of(format, table);
    }
    List<Path> versions = TableFiles.list(metadata, "\\d.*\\.metadata\\.json");
    return Read.of(format, versions.get(versions.size() - 1));
  }

  private static JsonNode sync(Format format, List<Read> sources) throws IOException {
    Path datasets =
        Files.writeString(
            Workspace.newPath("datasets"),
            "targetFormats: %s\ndatasets:\n%s"
                .formatted(
                    format.others(),
                    sources.stream()
                        .map(source -> "  - tableBasePath: " + source.path() + "\n")
                        .collect(joining())));
    try (ForkedJvm sync =
        SparkLaunch.on(LINE)
            .submit(
                LINE.bundle(),
                "org.apache.xtable.spark.XTableSparkSync",
                "--datasetconfig",
                datasets.toString(),
                "--json")) {
      assertThat(sync.awaitExit()).as(sync::output).isIn(0, 3);
      return TableFiles.json(
              sync.output().lines().filter(line -> line.startsWith("{")).findFirst().orElseThrow())
          .required("results");
    }
  }

  private void judge(Writer writer, String name, Read source, List<JsonNode> results) {
    LiveSpark spark = LiveSpark.shared(LINE);
    Map<Format, Place> places = new EnumMap<>(Format.class);
    places.put(source.format(), Place.of(source.format(), source.path(), List.of()));
    for (JsonNode result : results) {
      Format target = Format.valueOf(result.required("target").asText());
      String hold = writer.holds(target).get(name);
      assertThat(result.path("code").textValue()).as(result::toString).isEqualTo(hold);
      if (hold == null) {
        String location = result.required("location").asText();
        assertThat(location).contains("/" + name);
        // The results of the command leave out common limits.
        BundleSync.Result again =
            new BundleSync(spark, source.path(), List.of(target), spec -> spec).run().get(target);
        places.put(target, Place.of(target, location, again.allLimits()));
        if (name.equals(NOT_A_NUMBER) && source.format() == Format.DELTA) {
          assertFindsWhatDeltaFinds(spark, source, Read.of(target, location));
        } else {
          assertExact(spark, source, Read.of(target, location));
        }
      } else if (name.equals(NOT_A_NUMBER)) {
        BundleSync.Result copied =
            new BundleSync(spark, source.path(), List.of(target), spec -> spec.sideFiles(true))
                .run()
                .get(target);
        assertThat(copied.problem()).isEmpty();
        assertExact(spark, source, Read.of(target, copied.location()));
      }
    }
    written.add(Specimen.of(writer.shape(name), spark, source, places));
  }

  private static void assertExact(LiveSpark spark, Read source, Read mirror) {
    Judge judge = new Judge(spark);
    judge.assertExact(judge.contents(source), mirror);
  }

  /** Delta's Spark reader loses the NaN in the source itself. A mirror may lose no more. */
  private static void assertFindsWhatDeltaFinds(LiveSpark spark, Read source, Read mirror) {
    assertThat(idsOf(spark, source, "wide = double('NaN')")).isEmpty();
    assertThat(new Judge(spark).contents(mirror).rows())
        .isEqualTo(new Judge(spark).contents(source).rows());
    for (String filter :
        List.of("wide = double('NaN')", "isnan(single)", "wide > 0", "single > 9", "wide <> 2.5")) {
      List<Long> found = idsOf(spark, source, filter);
      assertThat(idsOf(spark, mirror, filter))
          .as(filter)
          .containsAll(found)
          .isSubsetOf(Stream.concat(found.stream(), Stream.of(ID_OF_NAN)).toList());
    }
  }

  private static List<Long> idsOf(LiveSpark spark, Read table, String filter) {
    return spark.call(
        sessions ->
            table.load(sessions).where(filter).select("id").collectAsList().stream()
                .map(row -> row.getLong(0))
                .toList());
  }
}
