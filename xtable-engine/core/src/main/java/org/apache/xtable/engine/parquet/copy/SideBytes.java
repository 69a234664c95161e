package org.apache.xtable.engine.parquet.copy;

import java.io.IOException;
import java.io.OutputStream;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.apache.xtable.engine.storage.Storage;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

/** Writes a side file in the cheapest form that is exact. */
public final class SideBytes {
  private SideBytes() {}

  /** An upper estimate of the heap that writing the file takes. */
  public static long heapBytes(Recipe recipe) {
    RowReader rows = recipe.otherRows();
    return RowWriter.heapBytes(recipe.bytes())
        + (rows == null ? ParquetFileRows.heapBytes(recipe) : rows.heapBytes());
  }

  public static void write(Recipe recipe, Storage storage, OutputStream output) throws IOException {
    if (PageCopy.write(recipe, storage, output)) {
      return;
    }
    RowReader reader = recipe.otherRows();
    RowWriter.write(
        output,
        recipe.stored(),
        rows -> {
          Consumer<@Nullable Object[]> taker =
              keeping(recipe.leftOut(), PartitionValues.setting(recipe, rows));
          if (reader == null) {
            ParquetFileRows.read(recipe, storage, taker);
            return Map.of();
          }
          Roaring64NavigableMap replaced = reader.read(recipe, storage, taker);
          return replaced.isEmpty()
              ? Map.of()
              : Map.of(ReplacedPositions.KEY, ReplacedPositions.toText(replaced));
        });
  }

  /** Passes on the rows at all other positions. */
  public static Consumer<@Nullable Object[]> keeping(
      @Nullable Roaring64NavigableMap leftOut, Consumer<@Nullable Object[]> rows) {
    AtomicLong position = new AtomicLong();
    return leftOut == null
        ? rows
        : row -> {
          if (!leftOut.contains(position.getAndIncrement())) {
            rows.accept(row);
          }
        };
  }
}
