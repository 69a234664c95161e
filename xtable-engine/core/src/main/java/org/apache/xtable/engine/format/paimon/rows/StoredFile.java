package org.apache.xtable.engine.format.paimon.rows;

import static java.util.stream.Collectors.toList;

import com.google.auto.value.AutoValue;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.apache.xtable.engine.format.paimon.table.AvroRecords;
import org.apache.xtable.engine.format.paimon.table.Column;
import org.apache.xtable.engine.format.paimon.table.FileEntry;
import org.apache.xtable.engine.format.paimon.table.FilePaths;
import org.apache.xtable.engine.format.paimon.table.PaimonSchema;
import org.apache.xtable.engine.format.paimon.table.Vector;
import org.apache.xtable.engine.hold.HeldException;
import org.apache.xtable.engine.hold.Holds;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.model.TableSchema;
import org.apache.xtable.engine.parquet.Footers;
import org.apache.xtable.engine.parquet.copy.ParquetFileRows;
import org.apache.xtable.engine.parquet.copy.Recipe;
import org.apache.xtable.engine.storage.Storage;
import org.apache.xtable.engine.storage.io.MalformedException;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

/** A data file, with all that any process needs to read its rows. */
@AutoValue
public abstract class StoredFile implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final String PARQUET = "parquet";
  private static final String ORC = "orc";
  private static final String AVRO = "avro";

  /** ORC holds a stripe, and Parquet some pages of each column. */
  private static final long MOST_BYTES_TO_READ = 256L << 20;

  private static final long LEAST_BYTES_TO_READ = 4L << 20;
  private static final int HEAP_PER_STORED_BYTE = 6;

  /** Describes an entry's file, which has the columns of the given schema. */
  public static StoredFile of(
      FileEntry entry,
      Location location,
      PaimonSchema schema,
      FilePaths paths,
      Optional<Vector> vector) {
    return new AutoValue_StoredFile(
        location,
        entry.size(),
        entry.rowCount(),
        entry.level(),
        schema.columns(),
        vector.map(paths::of).orElse(null),
        vector.map(Vector::offset).orElse(0L));
  }

  public abstract Location location();

  abstract long size();

  abstract long rowCount();

  abstract int level();

  abstract List<Column> columns();

  abstract @Nullable Location vectorFile();

  abstract long vectorOffset();

  private String format() {
    return location().name().substring(location().name().lastIndexOf('.') + 1);
  }

  public boolean isParquet() {
    return format().equals(PARQUET);
  }

  /** Present if no mirror can take these columns from the file itself. */
  public Optional<HeldException> holdUnder(Evolution evolution) {
    Optional<HeldException> change = evolution.holdOf(location());
    if (isParquet() || change.filter(hold -> !hold.isEndedBySideFiles()).isPresent()) {
      return change;
    }
    boolean isReadable =
        format().equals(AVRO) || (format().equals(ORC) && OrcRows.canRead(evolution.stored()));
    return Optional.of(
        Holds.NOT_PARQUET.held(format().toUpperCase(Locale.ROOT)).endedBySideFiles(isReadable));
  }

  /** The positions in its deletion vector, or none. */
  public Roaring64NavigableMap readDeleted(Storage storage) {
    Location file = vectorFile();
    return file == null ? new Roaring64NavigableMap() : Vector.read(storage, file, vectorOffset());
  }

  /** Changes with the file's level and its deleted rows, and is the same in every process. */
  String describe() {
    Location file = vectorFile();
    return location().name()
        + " "
        + level()
        + (file == null ? "" : " " + file.name() + "@" + vectorOffset());
  }

  long heapBytes() {
    return LEAST_BYTES_TO_READ + Math.min(MOST_BYTES_TO_READ, HEAP_PER_STORED_BYTE * size());
  }

  /** Passes on every row, deleted or not, as a new array of the wanted columns. */
  void read(Storage storage, List<Column> wanted, Consumer<@Nullable Object[]> rows) {
    List<Column> all = new ArrayList<>(columns());
    all.addAll(List.of(Column.SEQUENCE_NUMBER, Column.VALUE_KIND));
    Evolution evolution = new Evolution(all, wanted);
    List<Column> stored = evolution.stored();
    AtomicLong count = new AtomicLong();
    Consumer<@Nullable Object[]> converted =
        row -> {
          count.incrementAndGet();
          rows.accept(evolution.convert(row));
        };
    if (isParquet()) {
      TableSchema schema =
          new TableSchema(
              stored.stream().map(Column::toField).collect(toList()),
              TableSchema.Lookup.BY_ID_OR_EXACT_NAME,
              Set.of());
      NameCheck.require(
          location(), new Footers(storage).of(location(), size()).columns(), stored, schema);
      ParquetFileRows.read(Recipe.reading(location(), size(), schema, schema), storage, converted);
    } else if (format().equals(ORC)) {
      OrcRows.read(storage, location(), size(), stored, converted);
    } else {
      AvroRecords.forEach(
          storage, location(), record -> converted.accept(AvroValues.ofStruct(record, stored)));
    }
    if (count.get() != rowCount()) {
      throw new MalformedException(
          location(), "it has " + count + " rows, and its manifest says " + rowCount(), null);
    }
  }
}
