package org.apache.xtable.engine.calendar;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.MappingIterator;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.time.LocalDate;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TimeZone;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;

/**
 * The stored dates, or timestamps, that mean the same in the Julian and the Gregorian calendar.
 * These are the values that Spark's RebaseDateTime leaves unchanged.
 */
public final class SharedValues {
  /** From this day on, the calendars agree on every date. */
  public static final long FIRST_MODERN_DAY = LocalDate.of(1582, 10, 15).toEpochDay();

  /** From this microsecond on they agree in every zone. Java's old classes know no earlier rule. */
  public static final long FIRST_MODERN_TIME =
      TimeUnit.DAYS.toMicros(LocalDate.of(1900, 1, 1).toEpochDay());

  /** The calendars also ran together for most of the third century. */
  private static final Map<Long, Boolean> SWITCH_DAYS =
      Map.of(
          LocalDate.of(200, 3, 1).toEpochDay(),
          true,
          LocalDate.of(300, 3, 1).toEpochDay(),
          false,
          FIRST_MODERN_DAY,
          true);

  public static final SharedValues DATES = new SharedValues(SWITCH_DAYS);

  private static final SharedValues IN_ANY_ZONE = new SharedValues(Map.of(FIRST_MODERN_TIME, true));

  /** Spark converts by this table, whose rules are older than the JDK's and differ from them. */
  private static final String SPARKS_TABLE = "/julian-gregorian-rebase-micros.json";

  private static final Pattern OFFSET = Pattern.compile("Z|(GMT|UTC|UT)?[+-][\\d:]+");
  private static final int REMEMBERED_ZONES = 100;
  private static final Map<String, SharedValues> BY_ZONE = new ConcurrentHashMap<>();

  /** Whether the calendars agree from each key up to the next. Before the first they do not. */
  private final NavigableMap<Long, Boolean> switches;

  private SharedValues(Map<Long, Boolean> switches) {
    this.switches = new TreeMap<>(switches);
  }

  /** In microseconds. Without a zone, only those that are shared in every zone. */
  public static SharedValues timestampsIn(Optional<String> zone) {
    if (BY_ZONE.size() > REMEMBERED_ZONES) {
      BY_ZONE.clear();
    }
    return zone.map(id -> BY_ZONE.computeIfAbsent(id, SharedValues::load)).orElse(IN_ANY_ZONE);
  }

  public boolean containsAll(long least, long greatest) {
    Map.Entry<Long, Boolean> span = switches.floorEntry(least);
    return span != null && span.getValue() && span.equals(switches.floorEntry(greatest));
  }

  private static SharedValues load(String zone) {
    if (OFFSET.matcher(zone).matches()) {
      return atOffset(zone);
    }
    try (InputStream table = SharedValues.class.getResourceAsStream(SPARKS_TABLE)) {
      return table == null ? IN_ANY_ZONE : find(zone, table);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Spark's table has no offsets. It asks TimeZone, which takes most spellings of one for GMT. */
  private static SharedValues atOffset(String zone) {
    long offset = TimeUnit.MILLISECONDS.toMicros(TimeZone.getTimeZone(zone).getRawOffset());
    Map<Long, Boolean> switches = new TreeMap<>();
    SWITCH_DAYS.forEach((day, agree) -> switches.put(TimeUnit.DAYS.toMicros(day) - offset, agree));
    return new SharedValues(switches);
  }

  /** A zone that the table lacks goes by each reader's JDK, so only modern times are certain. */
  private static SharedValues find(String zone, InputStream table) throws IOException {
    try (MappingIterator<JsonNode> records =
        new ObjectMapper().readerFor(JsonNode.class).readValues(table)) {
      while (records.hasNextValue()) {
        JsonNode record = records.nextValue();
        if (record.path("tz").asText().equals(zone)) {
          Map<Long, Boolean> switches = new TreeMap<>();
          for (int i = 0; i < record.path("switches").size(); i++) {
            switches.put(
                TimeUnit.SECONDS.toMicros(record.path("switches").path(i).asLong()),
                record.path("diffs").path(i).asLong(1) == 0);
          }
          return new SharedValues(switches);
        }
      }
    }
    return IN_ANY_ZONE;
  }
}
