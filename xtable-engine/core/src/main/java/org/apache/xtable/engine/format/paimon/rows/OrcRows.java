package org.apache.xtable.engine.format.paimon.rows;

import static java.util.stream.Collectors.toList;
import static org.apache.xtable.engine.storage.io.MalformedException.parsing;

import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.orc.OrcFile;
import org.apache.orc.Reader;
import org.apache.orc.RecordReader;
import org.apache.orc.TypeDescription;
import org.apache.orc.storage.ql.exec.vector.BytesColumnVector;
import org.apache.orc.storage.ql.exec.vector.ColumnVector;
import org.apache.orc.storage.ql.exec.vector.DecimalColumnVector;
import org.apache.orc.storage.ql.exec.vector.DoubleColumnVector;
import org.apache.orc.storage.ql.exec.vector.ListColumnVector;
import org.apache.orc.storage.ql.exec.vector.LongColumnVector;
import org.apache.orc.storage.ql.exec.vector.MapColumnVector;
import org.apache.orc.storage.ql.exec.vector.StructColumnVector;
import org.apache.orc.storage.ql.exec.vector.TimestampColumnVector;
import org.apache.orc.storage.ql.exec.vector.VectorizedRowBatch;
import org.apache.xtable.engine.format.paimon.table.Column;
import org.apache.xtable.engine.hold.Holds;
import org.apache.xtable.engine.model.DataType.Kind;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.storage.Storage;
import org.apache.xtable.engine.storage.io.MalformedException;
import org.apache.xtable.engine.storage.io.SingleFileSystem;
import org.jspecify.annotations.Nullable;

/** Reads an ORC data file's columns by name, in the form of a side file's rows. */
final class OrcRows {
  private OrcRows() {}

  /** By default, Paimon shifts the instants in ORC files by each reader's own time zone. */
  static boolean canRead(List<Column> columns) {
    return columns.stream()
        .allMatch(column -> column.kind() != Kind.TIMESTAMP && canRead(column.children()));
  }

  static void read(
      Storage storage,
      Location file,
      long size,
      List<Column> columns,
      Consumer<@Nullable Object[]> rows) {
    OrcFile.ReaderOptions options =
        OrcFile.readerOptions(new Configuration(false))
            .filesystem(new SingleFileSystem(() -> storage.openForRanges(file, size)))
            .maxLength(size)
            .useUTCTimestamp(true);
    try (Reader reader =
        parsing(file, () -> OrcFile.createReader(new Path("/data.orc"), options))) {
      TypeDescription type = reader.getSchema();
      boolean[] included = new boolean[type.getMaximumId() + 1];
      included[0] = true;
      for (Column column : columns) {
        TypeDescription child = type.getChildren().get(placeOf(column, type));
        Arrays.fill(included, child.getId(), child.getMaximumId() + 1, true);
      }
      VectorizedRowBatch batch = type.createRowBatch();
      try (RecordReader records =
          parsing(file, () -> reader.rows(reader.options().include(included)))) {
        while (parsing(file, () -> records.nextBatch(batch))) {
          for (int row = 0; row < batch.size; row++) {
            rows.accept(ofStruct(batch.cols, row, type, columns));
          }
        }
      }
    } catch (IOException e) {
      throw MalformedException.reading(file, e);
    }
  }

  /** A file that came from Hive may have no names, and ORC then goes by position. */
  private static int placeOf(Column column, TypeDescription struct) {
    int place = struct.getFieldNames().indexOf(column.name());
    if (place < 0) {
      throw Holds.UNCLEAR_VALUES.held(
          column.name(), "an ORC file", "the file has no column of that name");
    }
    return place;
  }

  private static @Nullable Object[] ofStruct(
      ColumnVector[] fields, int row, TypeDescription type, List<Column> columns) {
    @Nullable Object[] values = new Object[columns.size()];
    for (int i = 0; i < values.length; i++) {
      int place = placeOf(columns.get(i), type);
      values[i] = of(fields[place], row, type.getChildren().get(place), columns.get(i));
    }
    return values;
  }

  private static @Nullable Object of(
      ColumnVector vector, int row, TypeDescription type, Column column) {
    int at = vector.isRepeating ? 0 : row;
    if (!vector.noNulls && vector.isNull[at]) {
      return null;
    }
    switch (column.kind()) {
      case BOOLEAN:
        return ((LongColumnVector) vector).vector[at] == 1;
      case BYTE:
      case SHORT:
      case INT:
      case DATE:
        return (int) ((LongColumnVector) vector).vector[at];
      case LONG:
        return ((LongColumnVector) vector).vector[at];
      case FLOAT:
      case DOUBLE:
        return Casts.numberAs(((DoubleColumnVector) vector).vector[at], column.kind());
      case DECIMAL:
        return Casts.fitted(
            ((DecimalColumnVector) vector).vector[at].getHiveDecimal().bigDecimalValue(), column);
      case TIMESTAMP_NTZ:
        TimestampColumnVector times = (TimestampColumnVector) vector;
        return times.time[at] * 1000 + times.nanos[at] % 1_000_000 / 1000;
      case STRUCT:
        return ofStruct(((StructColumnVector) vector).fields, at, type, column.children());
      case LIST:
        ListColumnVector lists = (ListColumnVector) vector;
        return items(
            lists.offsets[at], lists.lengths[at], item -> part(lists.child, item, type, column, 0));
      case MAP:
        MapColumnVector maps = (MapColumnVector) vector;
        return items(
            maps.offsets[at],
            maps.lengths[at],
            item ->
                new Object[] {
                  part(maps.keys, item, type, column, 0), part(maps.values, item, type, column, 1)
                });
      default:
        BytesColumnVector bytes = (BytesColumnVector) vector;
        return bytes.length[at] == 0
            ? new byte[0]
            : Arrays.copyOfRange(
                bytes.vector[at], bytes.start[at], bytes.start[at] + bytes.length[at]);
    }
  }

  private static @Nullable Object part(
      ColumnVector vector, int item, TypeDescription type, Column collection, int place) {
    return of(vector, item, type.getChildren().get(place), collection.children().get(place));
  }

  private static List<@Nullable Object> items(
      long first, long count, IntFunction<@Nullable Object> item) {
    return IntStream.range((int) first, (int) (first + count)).mapToObj(item).collect(toList());
  }
}
