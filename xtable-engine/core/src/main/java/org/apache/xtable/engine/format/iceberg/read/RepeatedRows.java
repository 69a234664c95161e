package org.apache.xtable.engine.format.iceberg.read;

import static java.util.stream.Collectors.joining;

import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.xtable.engine.model.DataFile;
import org.apache.xtable.engine.model.FileMetrics;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.model.TableSchema;
import org.apache.xtable.engine.model.TextDigest;
import org.apache.xtable.engine.parquet.copy.ParquetFileRows;
import org.apache.xtable.engine.parquet.copy.Recipe;
import org.apache.xtable.engine.parquet.copy.RowReader;
import org.apache.xtable.engine.storage.Storage;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

/** The rows of a Parquet file, for a second entry that lists it. */
public final class RepeatedRows implements RowReader {
  private static final long serialVersionUID = 1L;

  private final Location file;
  private final long size;
  private final String id;
  private final long heapBytes;

  /** An ORC or Avro file has a reader of its own, which finds it by its true path. */
  private final @Nullable RowReader ofOtherFormat;

  private RepeatedRows(DataFile file, TableSchema schema) {
    this.file = file.location();
    this.size = file.size();
    this.ofOtherFormat = (RowReader) file.otherRows().orElse(null);
    this.id =
        ofOtherFormat != null
            ? ofOtherFormat.id()
            : TextDigest.hexOf(
                schema.lookup()
                    + schema.allFields().values().stream()
                        .map(field -> field.storedNames().toString())
                        .collect(joining()));
    this.heapBytes =
        ofOtherFormat != null
            ? ofOtherFormat.heapBytes()
            : ParquetFileRows.heapBytes(Recipe.reading(this.file, size, schema, schema));
  }

  /** Gives the repetition a path below the file's own, at which no other file can lie. */
  public static DataFile of(DataFile file, int repetition, TableSchema schema) {
    FileMetrics metrics = new FileMetrics(file.metrics().recordCount(), Map.of());
    return new DataFile(
            file.location().child("repetition-" + repetition),
            file.size(),
            file.modificationTime(),
            file.partition(),
            file.deletes().orElse(null),
            () -> metrics)
        .withOtherRows(Optional.of(new RepeatedRows(file, schema)));
  }

  /** A new name mapping makes other rows of a file that has no field ids. */
  @Override
  public String id() {
    return id;
  }

  @Override
  public long bytes() {
    return size;
  }

  @Override
  public boolean replaceTheFile() {
    return true;
  }

  @Override
  public boolean repeatAnotherEntry() {
    return true;
  }

  @Override
  public long heapBytes() {
    return heapBytes;
  }

  @Override
  public Roaring64NavigableMap read(
      Recipe recipe, Storage storage, Consumer<@Nullable Object[]> rows) {
    if (ofOtherFormat != null) {
      return ofOtherFormat.read(recipe, storage, rows);
    }
    ParquetFileRows.read(
        Recipe.reading(file, size, recipe.source(), recipe.stored()), storage, rows);
    return new Roaring64NavigableMap();
  }
}
