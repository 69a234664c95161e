package org.apache.xtable.engine.format.delta.log;

import java.time.LocalDate;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.Optional;
import org.apache.xtable.engine.model.DataType;
import org.apache.xtable.engine.model.Value;
import org.apache.xtable.engine.sql.SqlCasts;

/** Converts between partition values and the text that a log holds for them. */
public final class PartitionValues {
  private static final DateTimeFormatter UTC_TIMESTAMP =
      DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSSSSS'Z'", Locale.ROOT)
          .withZone(ZoneOffset.UTC);
  private static final DateTimeFormatter LOCAL_TIMESTAMP =
      DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSSSSS", Locale.ROOT)
          .withZone(ZoneOffset.UTC);
  private static final long FIRST_DAY = LocalDate.of(1, 1, 1).toEpochDay();
  private static final long LAST_DAY = LocalDate.of(9999, 12, 31).toEpochDay();
  private static final long MICROS_PER_DAY = 86_400_000_000L;

  /** Hive's folder name for a null value. Some writers put it into the log too. */
  public static final String HIVE_NULL = "__HIVE_DEFAULT_PARTITION__";

  private PartitionValues() {}

  /**
   * Reads a value as Spark's Delta reader does, which casts the text. Empty text is therefore null
   * for every type but strings and bytes, although the protocol calls it null for those too.
   *
   * <p>Throws for text that no known writer produces, because Spark might still cast it to a value.
   */
  public static Optional<Value> parse(DataType type, String text, ZoneId writerZone) {
    boolean isVerbatim = type.kind() == DataType.Kind.STRING || type.kind() == DataType.Kind.BINARY;
    boolean isNull = !isVerbatim && (text.isEmpty() || text.equals(HIVE_NULL));
    return isNull ? Optional.empty() : Optional.of(SqlCasts.cast(type, text, writerZone));
  }

  /** The text for a value, or empty if a reader would not get the same value back from any text. */
  public static Optional<String> format(DataType type, Value value) {
    switch (type.kind()) {
      case FLOAT:
        return Optional.of(Float.toString((float) value.asDouble()));
      case DECIMAL:
        return Optional.of(value.asDecimal().toPlainString());
      case DATE:
        return hasFourDigitYear(type, value)
            ? Optional.of(LocalDate.ofEpochDay(value.asLong()).toString())
            : Optional.empty();
      case TIMESTAMP:
      case TIMESTAMP_NTZ:
        DateTimeFormatter formatter =
            type.kind() == DataType.Kind.TIMESTAMP ? UTC_TIMESTAMP : LOCAL_TIMESTAMP;
        return hasFourDigitYear(type, value)
            ? Optional.of(formatter.format(value.asInstant()))
            : Optional.empty();
      case STRING:
        // The protocol reads empty text as null.
        return Optional.of(value.asString()).filter(text -> !text.isEmpty());
      case BINARY:
      case FIXED:
        return Optional.empty();
      default:
        return Optional.of(value.toString());
    }
  }

  public static boolean hasFourDigitYear(DataType type, Value dateOrTimestamp) {
    long day =
        type.kind() == DataType.Kind.DATE
            ? dateOrTimestamp.asLong()
            : Math.floorDiv(dateOrTimestamp.asLong(), MICROS_PER_DAY);
    return day >= FIRST_DAY && day <= LAST_DAY;
  }
}
