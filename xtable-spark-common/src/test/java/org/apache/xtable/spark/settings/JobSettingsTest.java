package org.apache.xtable.spark.settings;

import static org.apache.xtable.engine.api.TableFormat.DELTA;
import static org.apache.xtable.engine.api.TableFormat.HUDI;
import static org.apache.xtable.engine.api.TableFormat.ICEBERG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.xtable.spark.fake.FakeSession;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JobSettingsTest {
  private static JobSettings settings(String... entries) {
    return new FakeSession(entries).settings();
  }

  private static SettingValues ofEntry(JobSettings settings, int index) {
    Declaration declaration = settings.declarations().get(index);
    return settings
        .ofTable(declaration, declaration.address().lastPart(), SettingValues.NONE)
        .values();
  }

  @Test
  void untidyTextReadsLikeCleanText() {
    JobSettings settings =
        new JobSettings(
            Map.of(
                "SPARK.XTable.Tables ", " /w/Orders/ ,,\r\n db.t , /w/Orders/",
                "spark.xtable.ORDERS.Targets", " iceberg , Delta ",
                "spark.xtable.orders.sourceformat", "hudi\r",
                "spark.xtable.orders.dataPath", " ",
                "spark.xtable.sync.maxDelay", "2 MIN",
                "spark.sql.other", "ignored"),
            Configuration::new);

    assertThat(settings.problems()).isEmpty();
    assertThat(settings.declarations()).hasSize(2);
    assertThat(ofEntry(settings, 0).get(Settings.TARGETS)).containsExactly(ICEBERG, DELTA);
    assertThat(ofEntry(settings, 0).get(Settings.SOURCE_FORMAT)).isEqualTo(HUDI);
    assertThat(ofEntry(settings, 0).has(Settings.DATA_PATH)).isFalse();
    assertThat(settings.get(Settings.MAX_DELAY)).isEqualTo(Duration.ofMinutes(2));
  }

  @Test
  void aTableOverridesTheJob() {
    JobSettings settings =
        settings("tables=/w/a,/w/b.v2", "targets=DELTA", "retainedVersions=5", "b.v2.targets=HUDI");

    assertThat(ofEntry(settings, 0).get(Settings.TARGETS)).containsExactly(DELTA);
    assertThat(ofEntry(settings, 1).get(Settings.TARGETS)).containsExactly(HUDI);
    assertThat(ofEntry(settings, 1).get(Settings.RETAINED_VERSIONS)).isEqualTo(5);
  }

  @ParameterizedTest
  @CsvSource({
    "tabels, tables",
    "sync.asinc, sync.async",
    "orders.tragets, orders.targets",
    "orders.source_format, orders.sourceFormat",
    "order.targets, orders.targets",
    "sourceFromat, sourceFormat"
  })
  void aMistypedKeyIsReportedWithTheNearestOne(String typed, String meant) {
    assertThat(settings("tables=/w/orders", typed + "=DELTA").problems())
        .singleElement()
        .asString()
        .startsWith("spark.xtable." + typed + " ")
        .endsWith("Did you mean spark.xtable." + meant + "?")
        .doesNotContain("DELTA");
  }

  @ParameterizedTest
  @CsvSource({
    "bad.targets=ICEBURG, 'one of HUDI, ICEBERG, DELTA'",
    "bad.readOptimized=yes, true or false",
    "bad.icebergFormatVersion=4, 2 or 3",
    "bad.hudiTableVersion=8, 6 or 9",
    "bad.retainedVersions=0, a whole number"
  })
  void aBadValueDisablesOnlyItsTable(String setting, String remedy) {
    JobSettings settings = settings("tables=/w/bad,/w/good", "targets=DELTA", setting);

    assertThat(settings.problems())
        .singleElement()
        .asString()
        .contains("spark.xtable.bad.", remedy);
    assertThatThrownBy(() -> ofEntry(settings, 0)).hasMessageContaining(remedy);
    assertThat(ofEntry(settings, 1).get(Settings.TARGETS)).containsExactly(DELTA);
  }

  @Test
  void aBadDefaultDisablesOnlyTheTablesThatRelyOnIt() {
    JobSettings settings =
        settings("tables=/w/a,/w/b", "targets=PAIMON", "b.targets=HUDI", "sync.debounce=5");

    assertThat(settings.problems()).hasSize(2);
    assertThat(settings.declarations())
        .map(
            table ->
                settings
                    .ofTable(table, table.key(), SettingValues.NONE)
                    .badDefault()
                    .filter(error -> error.contains("PAIMON"))
                    .isPresent())
        .containsExactly(true, false);
    assertThat(ofEntry(settings, 1).get(Settings.TARGETS)).containsExactly(HUDI);
    assertThat(settings.get(Settings.DEBOUNCE)).isEqualTo(Duration.ofSeconds(2));
  }

  @ParameterizedTest
  @CsvSource({"'/a/t,db.t', t", "/w/sync, sync", "db.catalog, catalog"})
  void settingsUnderAnAmbiguousOrReservedKeyAreRefused(String tables, String key) {
    assertThat(settings("tables=" + tables, "targets=DELTA").problems()).isEmpty();

    JobSettings settings = settings("tables=" + tables, key + ".targets=DELTA");
    assertThat(settings.problems()).singleElement().asString().contains("bare key");
    assertThatThrownBy(() -> ofEntry(settings, 0)).hasMessageContaining("bare key");
  }

  @Test
  void aBareKeyNeedsOneAddress() {
    JobSettings settings =
        settings(
            "tables=a,b,none,both",
            "a.basePath=/w/x",
            "b.sourceTable=db.x",
            "none.targets=HUDI",
            "both.basePath=/w/y",
            "both.sourceTable=db.y");

    assertThat(settings.declarations())
        .extracting(entry -> entry.address().toString())
        .containsExactly("/w/x", "db.x");
    assertThat(settings.problems())
        .hasSize(2)
        .allMatch(problem -> problem.contains("exactly one of"));
  }

  @Test
  void twoSpellingsOfOneKeyMustAgree() {
    assertThat(settings("tables=/w/t", "t.targets=HUDI", "T.TARGETS=DELTA").problems())
        .singleElement()
        .asString()
        .contains("disagree");
  }

  @Test
  void aPatternCannotBeSwept() {
    JobSettings settings = settings("tables=raw", "raw.basePath=/w/*", "raw.sweep=true");

    assertThat(settings.problems()).singleElement().asString().contains("not a pattern");
    assertThat(settings.sweptTables()).isEmpty();
  }
}
