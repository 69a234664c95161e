package org.apache.xtable.spark.settings;

import static org.apache.xtable.engine.api.TableFormat.DELTA;
import static org.apache.xtable.engine.api.TableFormat.ICEBERG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.SparkConf;
import org.apache.xtable.engine.api.CatalogSpec;
import org.apache.xtable.engine.api.TableFormat;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CatalogSettingsTest {
  private static final String ICEBERG_LAKE =
      "spark.sql.catalog.lake=org.apache.iceberg.spark.SparkCatalog";

  private final Configuration hadoop = new Configuration(false);

  private CatalogSpec resolve(String name, TableFormat format, String... settings) {
    return catalogs(settings).resolve(name, format, hadoop);
  }

  private CatalogSettings catalogs(String... settings) {
    JobSettings job =
        new JobSettings(
            Stream.of(settings)
                .map(setting -> setting.split("=", 2))
                .collect(Collectors.toMap(pair -> pair[0], pair -> pair[1])),
            () -> hadoop);
    assertThat(job.problems()).isEmpty();
    return job.catalogs();
  }

  @Test
  void onlyRestAndUnityCatalogsAreAskedForCredentials() {
    String rest = "spark.sql.catalog.lake.type=rest";
    String unity = "spark.sql.catalog.lake=io.unitycatalog.spark.UCSingleCatalog";
    String off = "spark.xtable.catalog.lake.vended-credentials=false";

    assertThat(catalogs(ICEBERG_LAKE, rest).mayVend("lake", ICEBERG)).isTrue();
    assertThat(catalogs(unity).mayVend("lake", TableFormat.DELTA)).isTrue();
    assertThat(catalogs(ICEBERG_LAKE, rest).mayVend("lake", TableFormat.DELTA)).isFalse();
    assertThat(catalogs(ICEBERG_LAKE).mayVend("lake", ICEBERG)).isFalse();
    assertThat(catalogs(unity, off).mayVend("lake", TableFormat.DELTA)).isFalse();
  }

  @Test
  void readsADefinitionAsPeopleTypeIt() {
    CatalogSpec catalog =
        resolve(
            "LAKE",
            ICEBERG,
            " spark.xtable.Catalog.Lake.TYPE = Rest ",
            "spark.xtable.catalog.lake.URI= http://127.0.0.1:1\r",
            "spark.xtable.catalog.lake.header.X-Realm=one",
            "spark.xtable.catalog.lake.token=secret",
            "spark.xtable.catalog.lake.warehouse= ",
            "spark.xtable.catalog.lake.timeout=2 min");

    assertThat(catalog.type()).isEqualTo(CatalogSpec.Type.REST);
    assertThat(catalog.option("uri")).contains("http://127.0.0.1:1");
    assertThat(catalog.option("warehouse")).isEmpty();
    assertThat(catalog.options().keySet()).contains("header.X-Realm");
    assertThat(catalog.timeout()).hasMinutes(2);
    assertThat(catalog).hasToString("LAKE");
  }

  @ParameterizedTest
  @CsvSource({
    "type=rest, REST",
    "type=glue, GLUE",
    "cache-enabled=false, HIVE",
    "catalog-impl=org.apache.iceberg.rest.RESTCatalog, REST",
    "catalog-impl=org.apache.iceberg.aws.glue.GlueCatalog, GLUE"
  })
  void takesOverAnIcebergCatalogOfTheJob(String option, CatalogSpec.Type type) {
    CatalogSpec catalog =
        resolve(
            "lake",
            ICEBERG,
            ICEBERG_LAKE,
            "spark.sql.catalog.lake." + option,
            "spark.sql.catalog.lake.uri=theirs",
            "spark.sql.catalog.lake.token=reader",
            "spark.xtable.catalog.lake.token=writer");

    assertThat(catalog.type()).isEqualTo(type);
    assertThat(catalog.options()).containsEntry("uri", "theirs").containsEntry("token", "writer");
  }

  @ParameterizedTest
  @CsvSource({
    "credential, client-secret, client-secret",
    "header.X-Key, secret-header.X-Key, header.X-Key"
  })
  void refusesASecretThatSparkHasWrittenToItsEventLog(
      String option, String advised, String sentAs) {
    String lake = "spark.xtable.catalog.lake.";
    String rest = lake + "type=rest";
    String logged = "spark.eventLog.enabled=true";
    String secret = lake + option + "=made-up";
    SparkConf late = new SparkConf(false);
    Redaction.cover(late);
    SparkConf early = new SparkConf(false);
    Redaction.coverBeforeStart(early);

    assertThatThrownBy(() -> resolve("lake", ICEBERG, rest, logged, secret, patternOf(late)))
        .hasMessageContainingAll(lake + option, "event log", advised)
        .hasMessageNotContaining("made-up");
    assertThat(resolve("lake", ICEBERG, rest, logged, lake + advised + "=made-up").option(sentAs))
        .contains("made-up");
    assertThat(resolve("lake", ICEBERG, rest, logged, secret, patternOf(early)).option(option))
        .contains("made-up");
    assertThat(resolve("lake", ICEBERG, rest, secret).option(option)).contains("made-up");
  }

  private static String patternOf(SparkConf conf) {
    return Redaction.PATTERN_KEY + "=" + conf.get(Redaction.PATTERN_KEY);
  }

  @Test
  void takesOverUnitysConnector() {
    assertThat(
            resolve("main", DELTA, "spark.sql.catalog.main=io.unitycatalog.spark.UCSingleCatalog")
                .type())
        .isEqualTo(CatalogSpec.Type.UNITY);
  }

  @Test
  void theSessionCatalogIsWhereTheJobWouldLookForTheFormat() {
    String[] settings = {
      "spark.sql.catalogImplementation=hive",
      "spark.sql.catalog.spark_catalog=org.apache.iceberg.spark.SparkSessionCatalog",
      "spark.sql.catalog.spark_catalog.type=rest"
    };

    assertThat(resolve("spark_catalog", ICEBERG, settings).type()).isEqualTo(CatalogSpec.Type.REST);
    assertThat(resolve("spark_catalog", DELTA, settings).type()).isEqualTo(CatalogSpec.Type.HIVE);
    hadoop.set(
        "hive.metastore.client.factory.class",
        "com.amazonaws.glue.catalog.metastore.AWSGlueDataCatalogHiveClientFactory");
    assertThat(resolve("spark_catalog", DELTA, settings).type()).isEqualTo(CatalogSpec.Type.GLUE);
  }

  @Test
  void neverOpensAMetastoreDatabaseThatTheJobDoesNot() {
    assertThatThrownBy(() -> resolve("spark_catalog", DELTA))
        .hasMessageContainingAll("no Hive support", "hive.metastore.uris");
    assertThatThrownBy(
            () ->
                resolve(
                    "spark_catalog",
                    DELTA,
                    "spark.sql.catalogImplementation=hive",
                    "spark.sql.hive.metastore.jars=maven"))
        .hasMessageContaining("another version of Hive");

    hadoop.set("hive.metastore.uris", "thrift://127.0.0.1:1");
    assertThat(resolve("spark_catalog", DELTA).type()).isEqualTo(CatalogSpec.Type.HIVE);
  }

  @Test
  void namesWhatIsWrongWithADefinition() {
    assertThatThrownBy(() -> resolve("lake", ICEBERG))
        .hasMessageContaining("Set spark.xtable.catalog.lake.type");
    assertThatThrownBy(() -> resolve("lake", ICEBERG, "spark.xtable.catalog.lake.type=polaris"))
        .hasMessageContainingAll("lake.type", "HIVE, REST, GLUE, UNITY", "polaris");
    assertThatThrownBy(
            () -> resolve("lake", ICEBERG, ICEBERG_LAKE, "spark.sql.catalog.lake.type=jdbc"))
        .hasMessageContaining("is of type jdbc");
  }

  @ParameterizedTest
  @CsvSource({
    "lake, spark.xtable.catalog.lake.type=hive, true",
    "lake, spark.xtable.catalog.lake.timeout=1s, false",
    "spark_catalog, spark.xtable.catalog.spark_catalog.type=glue, false",
    "lake, " + ICEBERG_LAKE + ", true",
    "lake, " + ICEBERG_LAKE + " spark.sql.catalog.lake.type=hadoop, false",
    "lake, spark.sql.catalog.lake=io.unitycatalog.spark.UCSingleCatalog, true",
    "lake, spark.sql.catalog.lake=com.example.Missing, false",
    "lake, spark.sql.catalog.lake=java.lang.String spark.xtable.catalog.lake.type=rest, false"
  })
  void looksUpNamesOnlyInACatalogThatSparkCannotOpen(
      String name, String settings, boolean expected) {
    assertThat(catalogs(settings.split(" ", -1)).namesSources(name, getClass().getClassLoader()))
        .isEqualTo(expected);
  }
}
