package org.apache.xtable.engine.sync;

import java.util.EnumMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.xtable.engine.api.RemovalResult;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.api.TableSpec;
import org.apache.xtable.engine.mirror.EmptyFolders;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.spi.Cursor;
import org.apache.xtable.engine.spi.Source;
import org.apache.xtable.engine.spi.TableContext;
import org.jspecify.annotations.Nullable;

/**
 * Puts a table's mirrors in its source's {@linkplain Source#shelter shelter}, if it has one and no
 * data path is set, and keeps track of those that an earlier release left in the table's folder.
 */
final class MirrorPlace {
  private final TableSpec asked;
  private @Nullable Location shelter;
  private final Map<TableFormat, Exposed> exposed = new EnumMap<>(TableFormat.class);

  /** A mirror that still lies in the table's own folder. */
  private static final class Exposed {
    final OpenTable table;
    final Optional<Cursor> cursor;

    Exposed(OpenTable table, Optional<Cursor> cursor) {
      this.table = table;
      this.cursor = cursor;
    }
  }

  MirrorPlace(TableSpec asked) {
    this.asked = asked;
  }

  /** The settings that were asked for, with any shelter as the data path. */
  TableSpec spec() {
    return shelter == null ? asked : asked.withDataPath(shelter.toString());
  }

  /** Follows the source as last read. Returns whether the table has to be opened anew. */
  boolean moves(OpenTable table, SyncContext sync) {
    boolean hasOwnPath =
        shelter == null && !sync.table().mirrorRoot().equals(sync.table().basePath());
    Location wanted = hasOwnPath ? null : sync.source().shelter().orElse(null);
    if ((wanted == null) == (shelter == null)) {
      return false;
    }
    exposed.clear();
    for (KeptMirror mirror : sync.mirrors()) {
      if (wanted != null
          && Stream.concat(
                  Stream.of(mirror.target().folder()), mirror.target().pointerFolder().stream())
              .anyMatch(sync.table().storage()::exists)
          && !table.source(mirror.format()).exists()) {
        exposed.put(mirror.format(), new Exposed(table, mirror.cursorIfReadable()));
      }
    }
    shelter = wanted;
    return true;
  }

  /** The cursor whose stored settings a new mirror in the shelter takes over. */
  Optional<Cursor> exposedCursor(TableFormat format) {
    return Optional.ofNullable(exposed.get(format)).flatMap(mirror -> mirror.cursor);
  }

  /** Removes the mirror in the table's own folder, if there is one. A failure leaves it due. */
  Optional<RemovalResult> removeExposed(
      TableFormat format, Function<OpenTable, RemovalResult> removal) {
    Optional<RemovalResult> result =
        Optional.ofNullable(exposed.get(format)).map(mirror -> removal.apply(mirror.table));
    if (result.filter(done -> done.status() != RemovalResult.Status.FAILED).isPresent()) {
      exposed.remove(format);
    }
    return result;
  }

  /** Hudi takes a folder for a table as long as it has the empty folders around a shelter. */
  void deleteIfEmpty(TableContext table) {
    if (shelter != null) {
      EmptyFolders.delete(table, shelter, shelter.parent());
    }
  }
}
