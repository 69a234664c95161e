package org.apache.xtable.engine.format.hudi.base;

import java.io.Serializable;
import java.util.function.Consumer;
import org.apache.xtable.engine.model.TableSchema;
import org.apache.xtable.engine.parquet.copy.Recipe;
import org.apache.xtable.engine.storage.Storage;
import org.jspecify.annotations.Nullable;

/** The rows of a base file. They can be read on the driver or on an executor. */
public interface BaseRows extends Serializable {
  /** Any text that changes whenever the same file gives other rows. */
  String id();

  /** The size of what has to be read. */
  long bytes();

  /** An upper estimate of the heap that reading takes. */
  long heapBytes();

  /** Whether a mirror's readers could take these rows from the file itself. */
  default boolean canBeListed() {
    return false;
  }

  /** Whether Hudi's reader matches logged records with these rows by their positions. */
  default boolean hasPositions() {
    return true;
  }

  /** Passes on the wanted columns of each row of the recipe's file, in the file's order. */
  void read(Recipe recipe, TableSchema wanted, Storage storage, Consumer<@Nullable Object[]> rows);
}
