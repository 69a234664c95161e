package org.apache.xtable.engine.format.iceberg;

import java.time.Instant;
import java.time.LocalDate;
import java.util.Map;
import java.util.Optional;
import org.apache.xtable.engine.model.ColumnPath;
import org.apache.xtable.engine.model.ColumnStatistics;
import org.apache.xtable.engine.model.DataFile;
import org.apache.xtable.engine.model.DataType;
import org.apache.xtable.engine.model.DataType.Kind;
import org.apache.xtable.engine.model.HeldException;
import org.apache.xtable.engine.model.Value;
import org.apache.xtable.engine.parquet.Footers;
import org.apache.xtable.engine.parquet.StoredColumn;

/**
 * Spark converts early Julian dates and timestamps as it reads them, and Iceberg's reader does not.
 */
final class CalendarCheck {
  /** From these values on, Spark's two calendars agree. */
  private static final Map<Kind, Long> FIRST_SHARED =
      Map.of(
          Kind.DATE, LocalDate.of(1582, 10, 15).toEpochDay(),
          Kind.TIMESTAMP, Value.ofInstant(Instant.parse("1900-01-01T00:00:00Z")).asLong());

  private CalendarCheck() {}

  /**
   * For a column of a file in the Julian calendar. The source's bound may spare a read of the
   * footer.
   */
  static void requireNoEarlyValue(
      DataFile file, ColumnPath path, DataType type, StoredColumn column, Footers footers) {
    Long firstShared = FIRST_SHARED.get(type.kind());
    if (firstShared == null) {
      return;
    }
    Optional<Value> lower =
        Optional.ofNullable(file.metrics().columns().get(path)).flatMap(ColumnStatistics::lower);
    if (lower.isPresent()
        ? lower.get().asLong() < firstShared
        : footers.of(file).mayHoldBelow(column, type, firstShared)) {
      throw new HeldException(
          file.location()
              + " is in the Julian calendar, and column "
              + path
              + " may hold early values, which Iceberg would read as other days.",
          "Rewrite the data files with spark.sql.parquet.datetimeRebaseModeInWrite and int96RebaseModeInWrite set to CORRECTED.");
    }
  }
}
