package org.apache.xtable.spark.compatibility;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReleaseTest {
  private static final Release RELEASE =
      new Release(
          "org.example",
          "1.2.3",
          List.of(
              new Line("3.3", "2.12"),
              new Line("3.5", "2.12"),
              new Line("3.5", "2.13"),
              new Line("4.1", "2.13")));

  /** Starts a job with the bundle for Spark 3.5 and Scala 2.12. */
  private static void start(String java, String spark, String scala) {
    RELEASE.requireSupport(
        java,
        new Line(spark, scala),
        line -> line.artifactId().equals("xtable-spark3.5-runtime_2.12"));
  }

  @ParameterizedTest
  @CsvSource({
    "11.0.2, 3.5.0, 2.12.18",
    "17, 3.5.10, 2.12.18",
    "21-ea, 3.5.1-amzn-0, 2.12.17",
    "17.0.15, 3.5.4.7.3.1.0-197, 2.12.19-bin-1"
  })
  void acceptsAnyPatchReleaseAndVendorBuild(String java, String spark, String scala) {
    assertThatCode(() -> start(java, spark, scala)).doesNotThrowAnyException();
  }

  @ParameterizedTest
  @CsvSource({
    "3.3.4, 2.12.15, Replace it with org.example:xtable-spark3.3-runtime_2.12:1.2.3.",
    "3.5.1, 2.13.8, Replace it with org.example:xtable-spark3.5-runtime_2.13:1.2.3.",
    "4.1.0-preview2, 2.13.17, on its class path is for Spark 3.5 with Scala 2.12.",
    "4.2.0, 2.13.17, a later version that has org.example:xtable-spark4.2-runtime_2.13",
    "4.10.0, 2.13.17, newer than XTable Spark Runtime 1.2.3 knows",
    "3.2.4, 2.12.15, nearest is org.example:xtable-spark3.3-runtime_2.12:1.2.3",
    "3.3.4, 2.13.8, nearest is org.example:xtable-spark3.3-runtime_2.12:1.2.3",
    "<unknown>, 2.12.18, is not a version number"
  })
  void namesTheRemedyForAnotherSparkOrScala(String spark, String scala, String remedy) {
    assertThatThrownBy(() -> start("17", spark, scala))
        .isInstanceOf(IncompatibleRuntimeException.class)
        .hasMessageContaining(remedy)
        .hasMessageNotContaining("needs Java");
  }

  @ParameterizedTest
  @CsvSource({"1.8.0_402", "9", "10.0.2"})
  void namesTheJavaThatItNeeds(String java) {
    assertThatThrownBy(() -> start(java, "3.5.1", "2.12.18"))
        .hasMessageContainingAll("needs Java 11", "runs on Java " + java)
        .hasMessageNotContaining("Replace");
  }

  @Test
  void aNewerSparkBorrowsTheNewestCarriedAdapterOfItsScala() {
    Line newer = new Line("5.0", "2.13");

    assertThat(RELEASE.predates(newer)).isTrue();
    assertThat(RELEASE.predates(new Line("4.1.9", "2.13"))).isFalse();
    assertThat(RELEASE.nearestTo(newer, line -> true).map(Line::artifactId))
        .contains("xtable-spark4.1-runtime_2.13");
    assertThat(RELEASE.nearestTo(newer, line -> line.artifactId().endsWith("2.12"))).isEmpty();
  }

  @Test
  void withNoAdapterToBorrowOnlyALookupFails() {
    SparkAdapter adapter = BorrowedAdapter.of(Optional.empty(), "It is newer.");

    assertThatThrownBy(() -> adapter.namespaces(null, "spark_catalog"))
        .isInstanceOf(IllegalStateException.class)
        .hasMessageContainingAll("give each table by its path", "It is newer.");
  }

  @Test
  void namesBothRemediesAtOnce() {
    assertThatThrownBy(() -> start("1.8.0_402", "3.3.4", "2.12.15"))
        .hasMessageContainingAll("xtable-spark3.3-runtime_2.12", "needs Java 11");
  }

  @Test
  void readsTheVersionsOfTheRunningSpark() {
    assertThatThrownBy(Adapters::load)
        .hasMessageContainingAll(
            "Spark 3.3 with Scala 2.12", "holds no Spark adapter", "xtable-spark3.3-runtime_2.12:")
        .hasMessageNotContaining("${");
  }

  @Test
  void anOlderHadoopIsNamed() {
    Release.requireHadoop(getClass().getClassLoader());
    assertThatThrownBy(() -> Release.requireHadoop(ClassLoader.getPlatformClassLoader()))
        .isInstanceOf(IncompatibleRuntimeException.class)
        .hasMessageContaining("Hadoop 3.3.2 or later");
  }
}
