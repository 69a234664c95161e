package org.apache.xtable.engine.format.hudi.base;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.xtable.engine.model.TableSchema;
import org.apache.xtable.engine.parquet.copy.ParquetFileRows;
import org.apache.xtable.engine.parquet.copy.Recipe;
import org.apache.xtable.engine.storage.Storage;
import org.jspecify.annotations.Nullable;

/** A Parquet base file that has whole rows. */
public final class ParquetBase implements BaseRows {
  private static final long serialVersionUID = 1L;
  private static final long MOST_BYTES_IN_HEAP = 32L << 20;

  private final long size;
  private final @Nullable TableSchema asWritten;

  /**
   * Describes a file.
   *
   * @param asWritten for a file whose columns only the schema of its own instant can tell apart.
   *     Each field's one stored name is the one that it has in the file.
   */
  public ParquetBase(long size, Optional<TableSchema> asWritten) {
    this.size = size;
    this.asWritten = asWritten.orElse(null);
  }

  /** The fields that a file has under other names than their present ones. */
  public static String otherNamesIn(TableSchema asWritten) {
    return asWritten.allFields().entrySet().stream()
        .filter(field -> !field.getValue().storedNames().equals(List.of(field.getValue().name())))
        .map(field -> field.getKey() + "=" + field.getValue().storedNames())
        .collect(joining(","));
  }

  static long heapToRead(long size) {
    return Math.min(2 * size, MOST_BYTES_IN_HEAP);
  }

  @Override
  public String id() {
    return asWritten == null ? "" : otherNamesIn(asWritten);
  }

  @Override
  public long bytes() {
    return size;
  }

  @Override
  public long heapBytes() {
    return heapToRead(size);
  }

  @Override
  public boolean canBeListed() {
    return asWritten == null;
  }

  @Override
  public void read(
      Recipe recipe, TableSchema wanted, Storage storage, Consumer<@Nullable Object[]> rows) {
    TableSchema source = asWritten == null ? recipe.source() : asWritten;
    ParquetFileRows.read(
        Recipe.reading(recipe.file(), recipe.size(), source, wanted), storage, rows);
  }
}
