package org.apache.xtable.it.exactness.columns;

import static org.apache.xtable.it.exactness.fixture.Expectation.held;
import static org.apache.xtable.it.harness.Format.DELTA;
import static org.apache.xtable.it.harness.Format.HUDI;
import static org.apache.xtable.it.harness.Format.ICEBERG;

import org.apache.xtable.it.exactness.fixture.SourceTable;
import org.apache.xtable.it.exactness.fixture.Sources;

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

    table.insert("(3, TIMESTAMP'2024-01-01', array(TIMESTAMP'1800-01-01'))");
    table.assertMirrors(
        held(ICEBERG, "JULIAN_CALENDAR").saying("column more"), held(HUDI, "HUDI_ROW_DELETES"));
  }
}
