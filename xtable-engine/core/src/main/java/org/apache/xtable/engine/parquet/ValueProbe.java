package org.apache.xtable.engine.parquet;

import com.google.auto.value.AutoValue;
import java.io.Serializable;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.apache.parquet.io.api.Binary;
import org.apache.xtable.engine.calendar.FileCalendar;
import org.apache.xtable.engine.calendar.JulianValues;
import org.apache.xtable.engine.calendar.SharedValues;
import org.apache.xtable.engine.convert.CharPadding;
import org.apache.xtable.engine.convert.Conversions;
import org.apache.xtable.engine.model.ColumnStatistics;
import org.apache.xtable.engine.model.DataFile;
import org.apache.xtable.engine.model.DataType;
import org.apache.xtable.engine.model.DataType.Kind;
import org.apache.xtable.engine.model.Value;
import org.jspecify.annotations.Nullable;

/** A search of one stored column for a value that some reader changes or refuses. */
@AutoValue
abstract class ValueProbe implements DataFile.Search, Serializable {
  private static final long serialVersionUID = 1L;

  private static final int DIGITS_OF_EVERY_FLOAT = 6;
  private static final float FIRST_WITH_EXPONENT = 1e7f;

  /** In no zone does Spark's conversion move a timestamp this far ahead, after the year 200. */
  private static final long LONGEST_ADVANCE = TimeUnit.DAYS.toMicros(2);

  private static final long FIRST_SKIPPED_DAY = LocalDate.of(1582, 10, 5).toEpochDay();

  /** A timestamp's day is that in the reader's zone, which may be this far from UTC. */
  private static final long WIDEST_OFFSET =
      TimeUnit.SECONDS.toMicros(ZoneOffset.MAX.getTotalSeconds());

  enum Sought {
    /** Text that Spark pads to the width of its CHAR column. */
    SHORT_TEXT,
    /** A Julian value that Spark changes. */
    CONVERTED,
    /** An early value in a file that declares no calendar, which Spark 3 refuses. */
    ANCIENT,
    /** A row that lacks a variant's parent, because a struct or collection is null or empty. */
    MISSING_PARENT,
    /** A float that becomes another double by way of its text. */
    UNEVEN_FLOAT,
    /** A struct that is not null. */
    STRUCT,
    /** A NaN that the bounds of its row group leave out. */
    HIDDEN_NAN,
    /** A value in the days that the Gregorian reform skipped, which Spark's filters move. */
    SKIPPED_DAY
  }

  enum Unit {
    TEXT,
    DAYS,
    MILLISECONDS,
    MICROSECONDS,
    INT96,
    /** The nesting around the values, whatever those are. */
    LEVELS,
    FLOAT,
    DOUBLE,
    GROUP
  }

  static ValueProbe forShortText(StoredColumn column, int width) {
    return new AutoValue_ValueProbe(
        column.parquetPath(), Sought.SHORT_TEXT, Unit.TEXT, width, null);
  }

  static ValueProbe forMissingParent(StoredVariant variant) {
    return new AutoValue_ValueProbe(
        variant.pathOfMetadata(), Sought.MISSING_PARENT, Unit.LEVELS, 0, null);
  }

  static ValueProbe forUnevenFloats(StoredColumn column) {
    return new AutoValue_ValueProbe(column.parquetPath(), Sought.UNEVEN_FLOAT, Unit.FLOAT, 0, null);
  }

  /** Empty for a column that is not of floating point. */
  static Optional<ValueProbe> forHiddenNaN(StoredColumn column) {
    return column
        .primitiveType()
        .filter(DataType::isFloatingPoint)
        .map(type -> type.kind() == Kind.FLOAT ? Unit.FLOAT : Unit.DOUBLE)
        .map(
            unit ->
                new AutoValue_ValueProbe(column.parquetPath(), Sought.HIDDEN_NAN, unit, 0, null));
  }

  /** Empty unless Spark hands Parquet its filters on the column as dates or instants. */
  static Optional<ValueProbe> forSkippedDays(StoredColumn column, DataType declared) {
    return unitOf(column, declared)
        .filter(unit -> unit != Unit.INT96)
        .map(
            unit ->
                new AutoValue_ValueProbe(column.parquetPath(), Sought.SKIPPED_DAY, unit, 0, null));
  }

  /** Any one column below a struct tells where the struct is null. */
  static ValueProbe forStructs(StoredColumn struct) {
    StoredColumn leaf = struct;
    while (!leaf.children().isEmpty()) {
      leaf = leaf.children().get(0);
    }
    int depth = struct.parquetPath().size();
    return new AutoValue_ValueProbe(leaf.parquetPath(), Sought.STRUCT, Unit.GROUP, depth, null);
  }

  /** Empty if Spark reads every value of the column as it is stored. */
  static Optional<ValueProbe> forEarlyValues(StoredColumn column, DataType declared) {
    FileCalendar calendar = column.calendar();
    if (calendar.isDeclared() && !calendar.isJulian(column.isInt96())) {
      return Optional.empty();
    }
    Sought sought = calendar.isDeclared() ? Sought.CONVERTED : Sought.ANCIENT;
    String zone = calendar.zone().orElse(null);
    return unitOf(column, declared)
        .map(unit -> new AutoValue_ValueProbe(column.parquetPath(), sought, unit, 0, zone));
  }

  /** Spark never converts what it reads as a timestamp without a zone, unless that was a date. */
  private static Optional<Unit> unitOf(StoredColumn column, DataType declared) {
    if (!mayBeEarly(declared)) {
      return Optional.empty();
    }
    Kind stored = column.primitiveType().map(DataType::kind).orElse(null);
    if (stored == Kind.DATE) {
      return Optional.of(Unit.DAYS);
    }
    if (declared.kind() != Kind.TIMESTAMP
        || (stored != Kind.TIMESTAMP && stored != Kind.TIMESTAMP_NTZ)) {
      return Optional.empty();
    }
    Unit ofNumber = column.isMillisecondTimestamp() ? Unit.MILLISECONDS : Unit.MICROSECONDS;
    return Optional.of(column.isInt96() ? Unit.INT96 : ofNumber);
  }

  static boolean mayBeEarly(DataType type) {
    return type.kind() == Kind.DATE
        || type.kind() == Kind.TIMESTAMP
        || type.kind() == Kind.TIMESTAMP_NTZ;
  }

  abstract List<String> parquetPath();

  abstract Sought sought();

  abstract Unit unit();

  /** That of a CHAR column, or the length of a struct's own part of the path. */
  abstract int width();

  abstract @Nullable String zone();

  /** Whether Parquet's bounds can answer. INT96 has none, and those of text tell no lengths. */
  boolean goesByBounds() {
    return unit() != Unit.TEXT
        && unit() != Unit.INT96
        && unit() != Unit.LEVELS
        && sought() != Sought.HIDDEN_NAN;
  }

  /** Whether Spark makes the same of the converted values in every reader's zone. */
  boolean isConvertedAlike() {
    return unit() == Unit.DAYS || new JulianValues(Optional.ofNullable(zone())).knowsZone();
  }

  boolean isOfTime() {
    return sought() == Sought.CONVERTED
        || sought() == Sought.ANCIENT
        || sought() == Sought.SKIPPED_DAY;
  }

  /** Whether a source's statistics for a column of the declared type show that nothing is found. */
  boolean isRuledOutBy(ColumnStatistics statistics, DataType declared, long rows) {
    if (statistics.nullCount().equals(Optional.of(rows))) {
      return true;
    }
    if (sought() == Sought.HIDDEN_NAN) {
      // A source's maximum is taken only where it counts NaN.
      return statistics.upper().isPresent();
    }
    if (!isOfTime() || (unit() == Unit.DAYS) != (declared.kind() == Kind.DATE)) {
      return false;
    }
    // The bound may be that of the converted values, which can lie after the stored ones.
    long margin = sought() == Sought.CONVERTED && unit() != Unit.DAYS ? LONGEST_ADVANCE : 0;
    return statistics.lower().map(Value::asLong).orElse(Long.MIN_VALUE) >= firstModern() + margin;
  }

  /** Whether no stored number between these two is sought. */
  boolean passesAll(long least, long greatest) {
    long first = scaled(least);
    if (first >= firstModern()) {
      return true;
    }
    if (sought() == Sought.ANCIENT) {
      return false;
    }
    if (sought() == Sought.SKIPPED_DAY) {
      return scaled(greatest) < startOf(FIRST_SKIPPED_DAY, -WIDEST_OFFSET)
          || first >= startOf(SharedValues.FIRST_MODERN_DAY, WIDEST_OFFSET);
    }
    SharedValues shared =
        unit() == Unit.DAYS
            ? SharedValues.DATES
            : SharedValues.timestampsIn(Optional.ofNullable(zone()));
    return shared.containsAll(first, scaled(greatest));
  }

  private long startOf(long day, long offset) {
    return unit() == Unit.DAYS ? day : TimeUnit.DAYS.toMicros(day) + offset;
  }

  boolean matchesFloat(float stored) {
    return sought() == Sought.HIDDEN_NAN ? Float.isNaN(stored) : isUneven(stored);
  }

  boolean matches(long stored) {
    return !passesAll(stored, stored);
  }

  /** Java's releases print some floats with other digits, but none that has so few. */
  private static boolean isUneven(float stored) {
    return Float.isFinite(stored)
        && (Math.abs(stored) >= FIRST_WITH_EXPONENT
            || new BigDecimal(stored).stripTrailingZeros().precision() > DIGITS_OF_EVERY_FLOAT);
  }

  /**
   * For a float or a struct, whose bounds are values of the column, and say nothing of the rest.
   */
  boolean matchesBound(Comparable<?> bound) {
    return unit() == Unit.GROUP || isUneven((Float) bound);
  }

  boolean matches(Binary stored) {
    if (unit() == Unit.TEXT) {
      return CharPadding.spacesFor(stored.getBytesUnsafe(), width()) > 0;
    }
    return matches(Conversions.microsOfInt96(stored.getBytesUnsafe()));
  }

  private long scaled(long stored) {
    return unit() == Unit.MILLISECONDS ? TimeUnit.MILLISECONDS.toMicros(stored) : stored;
  }

  private long firstModern() {
    return unit() == Unit.DAYS ? SharedValues.FIRST_MODERN_DAY : SharedValues.FIRST_MODERN_TIME;
  }
}
