package org.apache.xtable.engine.format.hudi.base;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.partitioningBy;

import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.xtable.engine.format.hudi.table.TableLayout;
import org.apache.xtable.engine.model.Field;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.model.TableSchema;
import org.apache.xtable.engine.parquet.copy.ParquetFileRows;
import org.apache.xtable.engine.parquet.copy.Recipe;
import org.apache.xtable.engine.storage.Storage;
import org.apache.xtable.engine.storage.io.MalformedException;
import org.jspecify.annotations.Nullable;

/** A base file with only the meta columns, whose rows go on in a file from before the table. */
final class BootstrappedBase implements BaseRows {
  private static final long serialVersionUID = 1L;

  private final long size;
  private final Location original;
  private final long originalSize;

  BootstrappedBase(long size, Location original, long originalSize) {
    this.size = size;
    this.original = original;
    this.originalSize = originalSize;
  }

  @Override
  public String id() {
    return original.name() + "\n" + originalSize;
  }

  @Override
  public long bytes() {
    return size + originalSize;
  }

  @Override
  public long heapBytes() {
    return ParquetBase.heapToRead(size) + ParquetBase.heapToRead(originalSize);
  }

  @Override
  public void read(
      Recipe recipe, TableSchema wanted, Storage storage, Consumer<@Nullable Object[]> rows) {
    Map<Boolean, List<Field>> byFile =
        wanted.fields().stream().collect(partitioningBy(BootstrappedBase::isMeta));
    Recipe ofMeta =
        Recipe.reading(
            recipe.file(),
            recipe.size(),
            recipe.source(),
            wanted.withFields(requireNonNull(byFile.get(true))));
    Recipe ofValues =
        Recipe.reading(
            original,
            originalSize,
            recipe.source(),
            wanted.withFields(requireNonNull(byFile.get(false))));
    int[] places =
        IntStream.range(0, wanted.fields().size())
            .filter(place -> isMeta(wanted.fields().get(place)))
            .toArray();
    try (ParquetFileRows meta = ParquetFileRows.open(ofMeta, storage);
        ParquetFileRows values = ParquetFileRows.open(ofValues, storage)) {
      while (meta.hasNext() && values.hasNext()) {
        rows.accept(join(meta.next(), places, values.next()));
      }
      if (meta.hasNext() || values.hasNext()) {
        throw new MalformedException(
            original,
            "it has not as many rows as "
                + recipe.file().name()
                + ", which Hudi bootstrapped from it",
            null);
      }
    }
  }

  private static boolean isMeta(Field field) {
    return TableLayout.isMetaColumn(field.name());
  }

  private static @Nullable Object[] join(
      @Nullable Object[] meta, int[] places, @Nullable Object[] values) {
    @Nullable Object[] row = new Object[meta.length + values.length];
    for (int place = 0, taken = 0; place < row.length; place++) {
      row[place] =
          taken < places.length && places[taken] == place ? meta[taken++] : values[place - taken];
    }
    return row;
  }
}
