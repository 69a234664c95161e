package org.apache.xtable.engine.format.hudi.merge;

import java.util.Optional;
import java.util.function.Consumer;
import org.apache.xtable.engine.format.hudi.base.BaseRows;
import org.apache.xtable.engine.parquet.copy.Recipe;
import org.apache.xtable.engine.parquet.copy.SideBytes;
import org.apache.xtable.engine.storage.Storage;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

/** All rows of a slice whose base file no mirror can list, with its logs merged in. */
public final class CopiedRows extends SliceRows {
  private static final long serialVersionUID = 1L;

  private final BaseRows base;
  private final @Nullable MergedRows logged;

  public CopiedRows(BaseRows base, Optional<MergedRows> logged, Partitioning partitioning) {
    super(partitioning);
    this.base = base;
    this.logged = logged.orElse(null);
  }

  @Override
  public String id() {
    return base.id() + (logged == null ? "" : "\n" + logged.id());
  }

  @Override
  public long bytes() {
    return base.bytes() + (logged == null ? 0 : logged.bytes());
  }

  @Override
  public boolean replaceTheFile() {
    return true;
  }

  @Override
  public long heapBytes() {
    return logged == null ? base.heapBytes() : logged.heapBytes();
  }

  @Override
  public Roaring64NavigableMap read(
      Recipe recipe, Storage storage, Consumer<@Nullable Object[]> rows) {
    Roaring64NavigableMap replaced = logged == null ? null : logged.read(recipe, storage, rows);
    base.read(recipe, recipe.stored(), storage, SideBytes.keeping(replaced, rows));
    return new Roaring64NavigableMap();
  }
}
