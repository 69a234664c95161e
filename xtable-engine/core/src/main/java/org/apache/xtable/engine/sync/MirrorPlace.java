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

  /** These outlast their mirrors, since a hold may keep the new ones from being written. */
  private final Map<TableFormat, Cursor> exposedCursors = new EnumMap<>(TableFormat.class);

  /** A mirror that still lies in the table's own folder, or whose entries may still name it. */
  private static final class Exposed {
    final OpenTable table;
    final boolean hasFiles;

    Exposed(OpenTable table, boolean hasFiles) {
      this.table = table;
      this.hasFiles = hasFiles;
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
    exposedCursors.clear();
    if (wanted != null) {
      sync.mirrors().forEach(mirror -> noteIfExposed(table, mirror));
    }
    shelter = wanted;
    return true;
  }

  /** A sync that lacked the catalog may have removed the mirror, and left its entries behind. */
  private void noteIfExposed(OpenTable table, KeptMirror mirror) {
    TableFormat format = mirror.format();
    boolean hasFiles =
        Stream.concat(Stream.of(mirror.target().folder()), mirror.target().pointerFolder().stream())
            .anyMatch(table.context().storage()::exists);
    boolean isPublished = asked.publications().stream().anyMatch(entry -> entry.format() == format);
    if ((hasFiles || isPublished) && !table.source(format).exists()) {
      exposed.put(format, new Exposed(table, hasFiles));
      mirror.cursorIfReadable().ifPresent(cursor -> exposedCursors.put(format, cursor));
    }
  }

  /** The cursor whose stored settings a new mirror in the shelter takes over. */
  Optional<Cursor> exposedCursor(TableFormat format) {
    return Optional.ofNullable(exposedCursors.get(format));
  }

  /**
   * Removes the mirror in the table's own folder, and its entries. A failure leaves that due.
   *
   * @return empty if that folder had no mirror
   */
  Optional<RemovalResult> removeExposed(
      TableFormat format, Function<OpenTable, RemovalResult> removal) {
    Exposed mirror = exposed.get(format);
    if (mirror == null) {
      return Optional.empty();
    }
    RemovalResult result = removal.apply(mirror.table);
    if (result.status() != RemovalResult.Status.FAILED) {
      exposed.remove(format);
    }
    return Optional.of(result)
        .filter(done -> mirror.hasFiles && done.status() != RemovalResult.Status.NO_MIRROR);
  }

  /** Called once the new mirror has stored the settings, or has been removed on purpose. */
  void forgetSettings(TableFormat format) {
    exposedCursors.remove(format);
  }

  /** Hudi takes a folder for a table as long as it has the empty folders around a shelter. */
  void deleteIfEmpty(TableContext table) {
    if (shelter != null) {
      EmptyFolders.delete(table, shelter, shelter.parent());
    }
  }
}
