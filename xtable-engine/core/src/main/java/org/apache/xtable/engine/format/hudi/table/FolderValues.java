package org.apache.xtable.engine.format.hudi.table;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toList;

import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.hudi.common.util.PartitionPathEncodeUtils;
import org.apache.xtable.engine.model.DataType;
import org.apache.xtable.engine.model.Value;

/** Reads partition values from a folder's path, as Hudi's Spark reader does. */
public final class FolderValues {
  private static final Pattern DIGITS = Pattern.compile("-?\\d{7,}");
  private static final DateTimeFormatter TIMESTAMP =
      new DateTimeFormatterBuilder()
          .append(DateTimeFormatter.ISO_LOCAL_DATE)
          .optionalStart()
          .appendLiteral('T')
          .append(DateTimeFormatter.ISO_LOCAL_TIME)
          .optionalStart()
          .appendZoneOrOffsetId()
          .toFormatter(Locale.ROOT);

  private FolderValues() {}

  /**
   * Splits a partition's path into one text for each column, with an empty one for null. Returns
   * nothing if slashes in the values make the split ambiguous.
   */
  public static Optional<List<Optional<String>>> split(
      String folder, List<String> columns, boolean slashesStandForDashes) {
    String[] levels = folder.split("/", -1);
    if (levels.length == columns.size()) {
      return Optional.of(Arrays.stream(levels).map(FolderValues::decode).collect(toList()));
    }
    // If the path has more levels than there are columns, Hudi does not unescape the values.
    String prefix = columns.get(0) + "=";
    if (columns.size() == 1) {
      String plain = slashesStandForDashes ? folder.replace('/', '-') : folder;
      String text = folder.startsWith(prefix) ? afterName(folder) : plain;
      return Optional.of(List.of(Optional.of(text)));
    }
    Stream<String> named = Arrays.stream(folder.split("/(?=[^/]*=)", -1));
    return Optional.of(named.map(level -> Optional.of(afterName(level))).collect(toList()))
        .filter(texts -> folder.startsWith(prefix) && texts.size() == columns.size());
  }

  /** The text of the value in one level of a path. Empty for the folder of nulls. */
  public static Optional<String> decode(String level) {
    return Optional.of(afterName(level))
        .filter(text -> !text.equals(PartitionPathEncodeUtils.DEFAULT_PARTITION_PATH))
        .map(PartitionPathEncodeUtils::unescapePathName);
  }

  /** The value in one level of a path, which may start with {@code column=}. Still escaped. */
  public static String afterName(String level) {
    return level.substring(level.indexOf('=') + 1);
  }

  /**
   * Converts one text. Empty stands for null.
   *
   * @param zone of a timestamp that names none
   * @throws IllegalArgumentException if Hudi's reader takes no value from the text
   */
  public static Optional<Value> parse(String text, DataType type, ZoneId zone) {
    try {
      switch (type.kind()) {
        case STRING:
          return Optional.of(Value.ofString(text));
        case BOOLEAN:
          return Optional.of(Value.ofBoolean(Boolean.parseBoolean(text)));
        case BYTE:
        case SHORT:
        case INT:
        case LONG:
          return Optional.of(Value.ofLong(Long.parseLong(text)));
        case FLOAT:
          return Optional.of(Value.ofDouble((float) Double.parseDouble(text)));
        case DOUBLE:
          return Optional.of(Value.ofDouble(Double.parseDouble(text)));
        case DECIMAL:
          return Optional.of(Value.ofDecimal(new BigDecimal(text).setScale(type.scale())));
        case DATE:
          return Optional.of(Value.ofLong(LocalDate.parse(text).toEpochDay()));
        case TIMESTAMP:
          // Hudi's writers may name a folder by a count of microseconds, which it reads as null.
          return DIGITS.matcher(text).matches()
              ? Optional.empty()
              : Optional.of(Value.ofInstant(instant(text, zone)));
        default:
          throw new IllegalArgumentException("No folder name holds a " + type);
      }
    } catch (DateTimeException | ArithmeticException e) {
      throw new IllegalArgumentException(text + " is not a " + type, e);
    }
  }

  private static Instant instant(String text, ZoneId zone) {
    TemporalAccessor parsed = TIMESTAMP.parse(text.replace(' ', 'T'));
    LocalTime time = requireNonNullElse(parsed.query(TemporalQueries.localTime()), LocalTime.MIN);
    ZoneId named = requireNonNullElse(parsed.query(TemporalQueries.zone()), zone);
    return LocalDate.from(parsed).atTime(time).atZone(named).toInstant();
  }
}
