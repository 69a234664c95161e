package org.apache.xtable.engine.format.paimon.rows;

import java.util.function.Consumer;
import org.apache.xtable.engine.parquet.copy.Recipe;
import org.apache.xtable.engine.parquet.copy.RowReader;
import org.apache.xtable.engine.storage.Storage;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

/** All rows of a file that is no Parquet file, or whose values Paimon casts. */
public final class ConvertedRows implements RowReader {
  private static final long serialVersionUID = 1L;

  private final StoredFile file;
  private final TableColumns columns;

  public ConvertedRows(StoredFile file, TableColumns columns) {
    this.file = file;
    this.columns = columns;
  }

  @Override
  public String id() {
    return columns.digest();
  }

  @Override
  public long bytes() {
    return file.size();
  }

  @Override
  public boolean replaceTheFile() {
    return true;
  }

  @Override
  public long heapBytes() {
    return file.heapBytes();
  }

  @Override
  public Roaring64NavigableMap read(
      Recipe recipe, Storage storage, Consumer<@Nullable Object[]> rows) {
    file.read(storage, columns.fromFiles(), rows);
    return new Roaring64NavigableMap();
  }
}
