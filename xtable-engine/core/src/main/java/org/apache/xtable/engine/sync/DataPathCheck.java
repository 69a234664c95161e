package org.apache.xtable.engine.sync;

import java.util.Optional;
import java.util.function.Function;
import org.apache.xtable.engine.hold.Holds;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.spi.Cursor;
import org.apache.xtable.engine.spi.TableContext;

/** Keeps a table from writing or removing mirrors in a data path that belongs to another table. */
final class DataPathCheck {

  private final TableContext table;
  private final Function<String, OpenTable> tables;

  /** {@code tables} opens the table in a given folder. */
  DataPathCheck(TableContext table, Function<String, OpenTable> tables) {
    this.table = table;
    this.tables = tables;
  }

  boolean applies() {
    return !table.mirrorRoot().equals(table.basePath());
  }

  /** Holds the mirror if the data path is another table's. Reads nothing once ours is there. */
  void requireOwn(Optional<Cursor> mirror) {
    if (!applies()) {
      return;
    }
    Optional<Location> origin =
        mirror.flatMap(cursor -> cursor.settings().basePath()).map(table.storage()::locate);
    if (origin.equals(Optional.of(table.basePath()))) {
      return;
    }
    Location dataPath = table.mirrorRoot();
    if (origin.isPresent()
        && !wasCopiedFrom(origin.get())
        && isLive(origin.get(), mirror.orElseThrow())) {
      throw Holds.DATA_PATH_TAKEN.held(dataPath, "holds a mirror of the table at " + origin.get());
    }
    if (!tables.apply(dataPath.toString()).formatsInFolder().isEmpty()) {
      throw Holds.DATA_PATH_TAKEN.held(dataPath, "is another table's folder");
    }
  }

  /**
   * Whether the mirror came here with a copy of the table's folder. It then names the original
   * table, though it belongs to the copy.
   */
  private boolean wasCopiedFrom(Location origin) {
    return table.mirrorRoot().relativeTo(table.basePath()).isPresent()
        && origin.relativeTo(table.basePath()).isEmpty();
  }

  private boolean isLive(Location origin, Cursor mirror) {
    return tables.apply(origin.toString()).source(mirror.sourceFormat()).exists();
  }
}
