package org.apache.xtable.it.exactness.columns;

import static org.apache.xtable.it.exactness.fixture.Expectation.exact;
import static org.apache.xtable.it.exactness.fixture.Expectation.held;
import static org.apache.xtable.it.exactness.fixture.Expectation.limited;
import static org.apache.xtable.it.harness.Format.DELTA;
import static org.apache.xtable.it.harness.Format.HUDI;
import static org.apache.xtable.it.harness.Format.ICEBERG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Map;
import org.apache.xtable.it.exactness.fixture.SourceTable;
import org.apache.xtable.it.exactness.fixture.Sources;
import org.apache.xtable.it.harness.BundleSync;
import org.apache.xtable.it.harness.Format;
import org.apache.xtable.it.harness.SparkFailure;
import org.apache.xtable.it.judge.Contents;
import org.apache.xtable.it.judge.Read;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/** Dates from before the Gregorian calendar, which Spark can store in two ways. */
class ITCalendars {
  @Sources(DELTA)
  void earlyJulianDatesHoldIceberg(SourceTable table) {
    String mode = "spark.sql.parquet.datetimeRebaseModeInWrite";
    table.create("id INT, day DATE");
    table.setting(mode, "CORRECTED").insert("(1, DATE'1000-01-01')");
    table.setting(mode, "LEGACY").insert("(2, DATE'2020-01-01')").sync();

    table.insert("(3, DATE'1000-01-01')").assertMirrors(held(ICEBERG, "JULIAN_CALENDAR"));
    table.followRemedy(ICEBERG, "JULIAN_CALENDAR").assertMirrors();
  }

  @Sources(DELTA)
  void earlyJulianDatesAreFoundWhereTheSourceHasNoStatistics(SourceTable table) {
    table
        .property("delta.dataSkippingNumIndexedCols", "0")
        .create("id INT, day DATE, days ARRAY<DATE>");
    table.setting("spark.sql.parquet.datetimeRebaseModeInWrite", "LEGACY");
    table.insert("(1, DATE'2020-01-01', array(DATE'2020-01-02')), (2, NULL, NULL)").sync();

    table
        .insert("(3, DATE'2020-01-01', array(DATE'0001-01-01'))")
        .assertMirrors(held(ICEBERG, "JULIAN_CALENDAR").saying("column days"));
  }

  @Sources(value = DELTA, since = "3.4")
  void julianInt96IsJudgedByItsValues(SourceTable table) {
    table.mergeOnRead().create("id INT, ts TIMESTAMP, more ARRAY<TIMESTAMP>");
    table.setting("spark.sql.parquet.int96RebaseModeInWrite", "LEGACY");
    table.insert("(1, TIMESTAMP'2024-01-01', array(TIMESTAMP'1950-01-01', NULL)), (2, NULL, NULL)");
    table.sql("DELETE FROM $t WHERE id = 2").assertMirrors(held(HUDI, "HUDI_ROW_DELETES"));

    table.setting("spark.sql.session.timeZone", "Europe/Berlin");
    table.insert("(3, TIMESTAMP'2024-01-01', array(TIMESTAMP'1893-03-31 23:59:59'))");
    table.assertMirrors(
        held(ICEBERG, "JULIAN_CALENDAR").saying("column more"), held(HUDI, "HUDI_ROW_DELETES"));
  }

  @Sources(DELTA)
  void oldValuesOnWhichBothCalendarsAgreeAreMirrored(SourceTable table) {
    table.withHudiBounds().create("id INT, day DATE, ts TIMESTAMP");
    table
        .setting("spark.sql.parquet.datetimeRebaseModeInWrite", "LEGACY")
        .setting("spark.sql.parquet.int96RebaseModeInWrite", "LEGACY");
    table
        .setting("spark.sql.session.timeZone", "UTC")
        .insert(
            """
      (1, DATE'1900-01-01', TIMESTAMP'1900-01-01 00:00:00'),
      (2, DATE'2024-01-01', TIMESTAMP'2024-01-01 00:00:00'),
      (3, DATE'0250-06-01', TIMESTAMP'1753-01-01 00:00:00')
      """);
    // Berlin has kept standard time since April 1893.
    table.setting("spark.sql.session.timeZone", "Europe/Berlin");
    table.insert("(4, DATE'1582-10-15', TIMESTAMP'1893-04-02 00:00:00')");
    table.setting("spark.sql.parquet.outputTimestampType", "TIMESTAMP_MICROS");
    table.insert("(5, NULL, TIMESTAMP'1899-12-30 00:00:00')").assertMirrors();
  }

  @Sources({ICEBERG, HUDI})
  void ancientValuesLimitSparkUntilItIsToldTheCalendar(SourceTable table) {
    table.create("id INT, day DATE, ts TIMESTAMP, recent DATE, days MAP<STRING, DATE>");
    table.insert(
        """
      (1, DATE'0001-01-01', TIMESTAMP'1899-12-30 00:00:00', DATE'1582-10-15', NULL),
      (2, DATE'2024-01-01', NULL, NULL, map('from', DATE'0001-01-01'))
      """);
    Map<Format, BundleSync.Result> results = table.mirrors().sync();

    Contents expected =
        table.judge().contents(withRebaseMode(table.read(table.format()), "CORRECTED"));
    assertThat(expected.rows()).hasSize(2);
    for (Format target : table.targets()) {
      Read mirror = table.read(target);
      if (target == ICEBERG) {
        assertThat(results.get(target)).matches(exact(target)::allows);
        table.judge().assertExact(expected, mirror);
      } else {
        assertThat(results.get(target))
            .matches(limited(target, "ANCIENT_DATES", "day", "days", "ts")::allows);
        table.judge().assertExact(expected, withRebaseMode(mirror, "CORRECTED"));
        // This is Spark 3's default.
        assertThatThrownBy(() -> table.judge().contents(withRebaseMode(mirror, "EXCEPTION")))
            .isInstanceOf(SparkFailure.class)
            .hasMessageContaining("1582-10-15");
      }
    }
  }

  @EnabledIfSystemProperty(named = "xtable.exhaustive", matches = "true")
  @Sources(value = ICEBERG, since = "3.5", needs = HUDI)
  void aDayThatTheReformSkippedIsFoundOrHolds(SourceTable table) {
    String rows = "(1, DATE'1582-10-10', named_struct('ts', TIMESTAMP'1582-10-10 12:00:00'))";
    String columns = "id INT, day DATE, box STRUCT<ts: TIMESTAMP>";
    SourceTable own =
        table
            .another(DELTA)
            .setting("spark.sql.parquet.datetimeRebaseModeInWrite", "CORRECTED")
            .setting("spark.sql.parquet.int96RebaseModeInWrite", "CORRECTED");
    own.create(columns).insert(rows);
    assertThat(own.query("SELECT id FROM $t WHERE day = DATE'1582-10-10'"))
        .as("in Delta's own table")
        .isEmpty();

    Map<Format, BundleSync.Result> results = table.create(columns).insert(rows).mirrors().sync();

    assertThat(results.get(HUDI)).matches(held(HUDI, "SKIPPED_DAYS")::allows);
    assertThat(results.get(DELTA).allLimits()).contains("DELTA_MAPPED_BY_ID");
    for (Read read : List.of(table.read(ICEBERG), withRebaseMode(table.read(DELTA), "CORRECTED"))) {
      String filter = "day = DATE'1582-10-10' AND box.ts >= TIMESTAMP'1582-10-10 12:00:00'";
      assertThat(table.spark().<Long>call(sessions -> read.load(sessions).where(filter).count()))
          .isEqualTo(1);
    }

    // A copy has the same bounds, under the names that a filter has.
    assertThat(table.syncedWith(spec -> spec.sideFiles(true)).mirrors().sync().values())
        .extracting(BundleSync.Result::code)
        .containsExactly("SKIPPED_DAYS", "SKIPPED_DAYS");
    table.sql("UPDATE $t SET day = DATE'1582-10-15', box = NULL").assertMirrors();
  }

  private static Read withRebaseMode(Read read, String mode) {
    return read.setting("spark.sql.parquet.datetimeRebaseModeInRead", mode)
        .setting("spark.sql.parquet.int96RebaseModeInRead", mode);
  }
}
