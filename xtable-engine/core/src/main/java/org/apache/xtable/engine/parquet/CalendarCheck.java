package org.apache.xtable.engine.parquet;

import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAccumulator;
import java.util.function.LongConsumer;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.NanoTime;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.parquet.schema.Type;
import org.apache.xtable.engine.hold.Holds;
import org.apache.xtable.engine.model.ColumnPath;
import org.apache.xtable.engine.model.ColumnStatistics;
import org.apache.xtable.engine.model.DataFile;
import org.apache.xtable.engine.model.DataType;
import org.apache.xtable.engine.model.DataType.Kind;
import org.apache.xtable.engine.model.Value;
import org.apache.xtable.engine.storage.Storage;

/**
 * Holds a mirror whose reader would get other dates from a file than the source's does. Spark
 * converts early dates and timestamps from the Julian calendar as it reads, and Iceberg does not.
 */
final class CalendarCheck {
  /** From these values on, Spark's two calendars agree. */
  private static final Map<Kind, Long> FIRST_SHARED =
      Map.of(
          Kind.DATE, LocalDate.of(1582, 10, 15).toEpochDay(),
          Kind.TIMESTAMP, Value.ofInstant(Instant.parse("1900-01-01T00:00:00Z")).asLong());

  private static final long JULIAN_DAY_OF_1970 = 2_440_588;

  private CalendarCheck() {}

  /** Checks a column in the Julian calendar, by the source's lower bound if it has one. */
  static void requireNoEarlyValue(
      DataFile file, ColumnPath path, DataType type, StoredColumn column, Footers footers) {
    Long firstShared = FIRST_SHARED.get(type.kind());
    if (firstShared == null) {
      return;
    }
    Optional<Value> lower =
        Optional.ofNullable(file.metrics().columns().get(path)).flatMap(ColumnStatistics::lower);
    long least =
        lower.isPresent()
            ? lower.get().asLong()
            : footers
                .of(file)
                .least(column, type)
                .orElseGet(() -> readLeast(file, column, footers.storage()));
    if (least < firstShared) {
      throw Holds.JULIAN_CALENDAR.held(file.location(), path);
    }
  }

  /** INT96 has no statistics, so the values themselves are read to find the earliest. */
  private static long readLeast(DataFile file, StoredColumn column, Storage storage) {
    LongAccumulator least = new LongAccumulator(Math::min, Long.MAX_VALUE);
    ParquetRows.read(
        storage,
        file.location(),
        file.size(),
        stored -> new MessageType(stored.getName(), only(stored, column.parquetPath())),
        row -> forEachValue(row, column, least::accumulate));
    return least.get();
  }

  private static Type only(GroupType parent, List<String> path) {
    Type child = parent.getType(path.get(0));
    return path.size() == 1
        ? child
        : child
            .asGroupType()
            .withNewFields(only(child.asGroupType(), path.subList(1, path.size())));
  }

  /** Visits a row that was projected to one column. Timestamps are given in microseconds. */
  private static void forEachValue(Group group, StoredColumn column, LongConsumer action) {
    Type field = group.getType().getType(0);
    for (int i = 0; i < group.getFieldRepetitionCount(0); i++) {
      if (!field.isPrimitive()) {
        forEachValue(group.getGroup(0, i), column, action);
      } else if (column.isInt96()) {
        long day = NanoTime.fromBinary(group.getInt96(0, i)).getJulianDay();
        action.accept(TimeUnit.DAYS.toMicros(day - JULIAN_DAY_OF_1970));
      } else if (field.asPrimitiveType().getPrimitiveTypeName() == PrimitiveTypeName.INT32) {
        action.accept(group.getInteger(0, i));
      } else {
        long value = group.getLong(0, i);
        action.accept(
            column.isMillisecondTimestamp() ? TimeUnit.MILLISECONDS.toMicros(value) : value);
      }
    }
  }
}
