package org.apache.xtable.engine.sync;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.xtable.engine.api.RemovalResult;
import org.apache.xtable.engine.api.SyncMode;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.catalog.MirrorEntries;
import org.apache.xtable.engine.hold.HeldException;
import org.apache.xtable.engine.hold.Holds;
import org.apache.xtable.engine.memory.TooLargeException;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.model.Position;
import org.apache.xtable.engine.spi.Cursor;
import org.apache.xtable.engine.spi.Formats;
import org.apache.xtable.engine.spi.MirrorSnapshot;
import org.apache.xtable.engine.spi.TableContext;
import org.apache.xtable.engine.spi.Target;
import org.apache.xtable.engine.sync.side.MirroredFiles;
import org.apache.xtable.engine.sync.side.SideUpkeep;
import org.jspecify.annotations.Nullable;

/** One mirror of a table, and what this driver remembers of it from one sync to the next. */
final class KeptMirror {
  private final TableContext table;
  private final TableFormat format;
  private final Formats formats;
  private final DataPathCheck dataPathCheck;
  private final SideUpkeep sideUpkeep;
  private final HeldVersions heldVersions = new HeldVersions();
  private final MirroredFiles.Remembered files = new MirroredFiles.Remembered();
  private @Nullable Target target;
  private @Nullable MirrorSnapshot inspected;

  /** The source version that the mirror had when this driver last saw it. */
  private @Nullable Position lastSeen;

  /** The inputs and error of the last sync that was too large, which is slow to find out. */
  private Map.@Nullable Entry<List<?>, TooLargeException> tooLarge;

  KeptMirror(
      TableContext table,
      TableFormat format,
      Formats formats,
      DataPathCheck dataPathCheck,
      SideUpkeep sideUpkeep) {
    this.sideUpkeep = sideUpkeep;
    this.table = table;
    this.format = format;
    this.formats = formats;
    this.dataPathCheck = dataPathCheck;
  }

  TableFormat format() {
    return format;
  }

  SideUpkeep sideUpkeep() {
    return sideUpkeep;
  }

  /** Empty if the folder's table of this format is someone else's. */
  Optional<MirrorSnapshot> readIfOurs() {
    try {
      return Optional.of(target().read(SyncMode.INCREMENTAL));
    } catch (HeldException held) {
      if (!held.code().equals(Holds.FOREIGN_TABLE.code())) {
        throw held;
      }
      return Optional.empty();
    }
  }

  MirroredFiles.Remembered files() {
    return files;
  }

  HeldVersions heldVersions() {
    return heldVersions;
  }

  /** Made on first use, so that a target which cannot be loaded fails only its own mirror. */
  Target target() {
    if (target == null) {
      target = formats.target(format, table);
    }
    return target;
  }

  MirrorSnapshot read(SyncMode mode) {
    MirrorSnapshot snapshot = target().read(mode);
    dataPathCheck.requireOwn(snapshot.cursor());
    return snapshot;
  }

  /** For an inspection, which sees the mirror at one moment. */
  MirrorSnapshot readOnce() {
    if (inspected == null) {
      inspected = target().read(SyncMode.INCREMENTAL);
    }
    return inspected;
  }

  Optional<Cursor> cursorIfReadable() {
    try {
      return readOnce().lastCursor();
    } catch (RuntimeException unreadable) {
      // Whoever reads the mirror next meets the same problem, and reports it.
      return Optional.empty();
    }
  }

  void sawAt(@Nullable Position position) {
    lastSeen = position;
  }

  /** The version at which someone has removed a mirror that this driver had seen. */
  Optional<Position> removedAt(MirrorSnapshot now) {
    return Optional.ofNullable(lastSeen)
        .filter(at -> now.lastCursor().isEmpty() && target().mark() == Target.Mark.NONE);
  }

  /** Runs a sync, unless the last one with the same inputs did not fit in memory. */
  void unlessTooLarge(List<?> inputs, Runnable sync) {
    if (tooLarge != null && inputs.equals(tooLarge.getKey())) {
      throw tooLarge.getValue();
    }
    try {
      sync.run();
    } catch (TooLargeException problem) {
      tooLarge = Map.entry(inputs, problem);
      throw problem;
    }
  }

  /** Whether a file is part of this mirror's metadata, so that a full sync would replace it. */
  boolean owns(Location file) {
    Location folder = target().folder();
    return file.equals(folder)
        || file.relativeTo(folder).isPresent()
        || (file.name().endsWith(".json")
            && target().pointerFolder().equals(Optional.of(file.parent())));
  }

  /** Deletes the mirror's metadata, and leaves its entries. */
  RemovalResult remove() {
    return removing(this::deleteMetadata);
  }

  RemovalResult removeWith(MirrorEntries entries) {
    return removing(
        () ->
            entries.dropAllBefore(
                () -> orFailed(this::deleteMetadata),
                () -> formats.source(format, table).exists()));
  }

  private RemovalResult removing(Supplier<RemovalResult> removal) {
    return orFailed(
        () -> {
          if (dataPathCheck.applies()) {
            read(SyncMode.FULL);
          }
          return removal.get();
        });
  }

  private RemovalResult deleteMetadata() {
    boolean wasThere = target().remove();
    sideUpkeep.afterRemoving(format);
    return new RemovalResult(
        format, wasThere ? RemovalResult.Status.REMOVED : RemovalResult.Status.NO_MIRROR, null);
  }

  private RemovalResult orFailed(Supplier<RemovalResult> step) {
    try {
      return step.get();
    } catch (RuntimeException problem) {
      return new SyncReport(table.spec(), format).removalFailed(problem);
    }
  }
}
