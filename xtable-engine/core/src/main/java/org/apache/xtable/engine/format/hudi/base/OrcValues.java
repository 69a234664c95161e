package org.apache.xtable.engine.format.hudi.base;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import org.apache.orc.TypeDescription;
import org.apache.orc.TypeDescription.Category;
import org.apache.orc.storage.ql.exec.vector.BytesColumnVector;
import org.apache.orc.storage.ql.exec.vector.ColumnVector;
import org.apache.orc.storage.ql.exec.vector.DecimalColumnVector;
import org.apache.orc.storage.ql.exec.vector.DoubleColumnVector;
import org.apache.orc.storage.ql.exec.vector.ListColumnVector;
import org.apache.orc.storage.ql.exec.vector.LongColumnVector;
import org.apache.orc.storage.ql.exec.vector.MapColumnVector;
import org.apache.orc.storage.ql.exec.vector.MultiValuedColumnVector;
import org.apache.orc.storage.ql.exec.vector.StructColumnVector;
import org.apache.orc.storage.ql.exec.vector.TimestampColumnVector;
import org.apache.xtable.engine.calendar.JulianValues;
import org.apache.xtable.engine.hold.Holds;
import org.apache.xtable.engine.model.ColumnPath;
import org.apache.xtable.engine.model.DataType;
import org.apache.xtable.engine.model.Field;
import org.apache.xtable.engine.model.Location;
import org.jspecify.annotations.Nullable;

/** Turns the values of an ORC file into those of a side file's rows, as Spark reads them. */
final class OrcValues {
  /** Reads a value that is not null. */
  interface Column {
    Object read(ColumnVector vector, int index);

    default @Nullable Object readNullable(ColumnVector vector, int index) {
      int at = vector.isRepeating ? 0 : index;
      return !vector.noNulls && vector.isNull[at] ? null : read(vector, at);
    }
  }

  /** Java's two libraries of zones and calendars agree from this year on. */
  private static final int FIRST_YEAR = 1901;

  private final Location file;
  private final ZoneId writerZone;

  OrcValues(Location file, ZoneId writerZone) {
    this.file = file;
    this.writerZone = writerZone;
  }

  /** Finds each field by its name, in any letter case. One that the file lacks is null. */
  Column ofStruct(ColumnPath parent, List<Field> fields, TypeDescription stored) {
    int[] places = new int[fields.size()];
    Column[] columns = new Column[fields.size()];
    for (int i = 0; i < places.length; i++) {
      ColumnPath path = parent.child(fields.get(i).name());
      places[i] = placeOf(path, stored.getFieldNames());
      if (places[i] >= 0) {
        columns[i] = of(path, fields.get(i).type(), stored.getChildren().get(places[i]));
      }
    }
    return (vector, index) -> {
      ColumnVector[] vectors = ((StructColumnVector) vector).fields;
      @Nullable Object[] values = new Object[places.length];
      Arrays.setAll(
          values, i -> places[i] < 0 ? null : columns[i].readNullable(vectors[places[i]], index));
      return values;
    };
  }

  private int placeOf(ColumnPath path, List<String> names) {
    int[] found =
        IntStream.range(0, names.size())
            .filter(i -> names.get(i).equalsIgnoreCase(path.name()))
            .toArray();
    if (found.length > 1) {
      throw Holds.UNCLEAR_VALUES.held(path, file, "two of the file's columns have its name");
    }
    return found.length == 0 ? -1 : found[0];
  }

  private Column of(ColumnPath path, DataType type, TypeDescription stored) {
    if (!isStoredAs(type, stored)) {
      throw Holds.STORED_TYPE.held(path, type, file, stored).endedBySideFiles(false);
    }
    switch (type.kind()) {
      case STRUCT:
        return ofStruct(path, type.children(), stored);
      case LIST:
        Column element = ofPart(path, type, stored, 0);
        return entries((list, at) -> element.readNullable(((ListColumnVector) list).child, at));
      case MAP:
        Column key = ofPart(path, type, stored, 0);
        Column value = ofPart(path, type, stored, 1);
        return entries(
            (map, at) ->
                new @Nullable Object[] {
                  key.readNullable(((MapColumnVector) map).keys, at),
                  value.readNullable(((MapColumnVector) map).values, at)
                });
      case BOOLEAN:
        return (vector, index) -> longAt(vector, index) != 0;
      case INT:
        return (vector, index) -> (int) longAt(vector, index);
      case DATE:
        // Hudi stores Gregorian days, and Spark takes those of any ORC file for Julian ones.
        return (vector, index) -> JulianValues.day((int) longAt(vector, index));
      case LONG:
      case TIMESTAMP_NTZ:
        return OrcValues::longAt;
      case FLOAT:
        return (vector, index) -> (float) ((DoubleColumnVector) vector).vector[index];
      case DOUBLE:
        return (vector, index) -> ((DoubleColumnVector) vector).vector[index];
      case DECIMAL:
        return (vector, index) ->
            ((DecimalColumnVector) vector)
                .vector[index]
                .getHiveDecimal()
                .bigDecimalValue()
                .setScale(type.scale());
      case TIMESTAMP:
        return (vector, index) -> microsAt(path, (TimestampColumnVector) vector, index);
      default:
        return (vector, index) -> bytesAt((BytesColumnVector) vector, index);
    }
  }

  /** The types that Hudi writes, and the one widening that leaves a value as it is. */
  private static boolean isStoredAs(DataType type, TypeDescription stored) {
    Category category = stored.getCategory();
    switch (type.kind()) {
      case LONG:
        return category == Category.LONG || category == Category.INT;
      case TIMESTAMP_NTZ:
        return category == Category.LONG;
      case FIXED:
        return category == Category.BINARY;
      case DECIMAL:
        return category == Category.DECIMAL
            && stored.getScale() == type.scale()
            && stored.getPrecision() <= type.precision();
      default:
        return category.name().equals(type.kind().name());
    }
  }

  private Column ofPart(ColumnPath parent, DataType type, TypeDescription stored, int place) {
    Field part = type.children().get(place);
    return of(parent.child(part.name()), part.type(), stored.getChildren().get(place));
  }

  private static Column entries(BiFunction<ColumnVector, Integer, @Nullable Object> entry) {
    return (vector, index) -> {
      MultiValuedColumnVector all = (MultiValuedColumnVector) vector;
      List<@Nullable Object> entries = new ArrayList<>();
      for (long i = 0; i < all.lengths[index]; i++) {
        entries.add(entry.apply(vector, Math.toIntExact(all.offsets[index] + i)));
      }
      return entries;
    };
  }

  private static long longAt(ColumnVector vector, int index) {
    return ((LongColumnVector) vector).vector[index];
  }

  private static byte[] bytesAt(BytesColumnVector vector, int index) {
    int start = vector.start[index];
    // An empty value may have no array.
    return vector.length[index] == 0
        ? new byte[0]
        : Arrays.copyOfRange(vector.vector[index], start, start + vector.length[index]);
  }

  /** ORC gives the time on the writer's clock, and so each reader takes it in its own zone. */
  private long microsAt(ColumnPath path, TimestampColumnVector vector, int index) {
    LocalDateTime time =
        LocalDateTime.ofEpochSecond(Math.floorDiv(vector.time[index], 1000), 0, ZoneOffset.UTC);
    List<ZoneOffset> offsets = writerZone.getRules().getValidOffsets(time);
    if (offsets.size() != 1 || time.getYear() < FIRST_YEAR) {
      throw Holds.UNCLEAR_VALUES.held(
          path,
          file,
          "it has a timestamp from before 1901, or from an hour that its writer's zone has twice");
    }
    return SECONDS.toMicros(time.toEpochSecond(offsets.get(0)))
        + NANOSECONDS.toMicros(vector.nanos[index]);
  }
}
