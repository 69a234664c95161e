package org.apache.xtable.engine.format.iceberg.target;

import java.util.Optional;
import org.apache.xtable.engine.format.iceberg.metadata.MetadataFile;
import org.apache.xtable.engine.format.iceberg.metadata.MetadataFolder;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.spi.Cursor;
import org.apache.xtable.engine.spi.ReaderLag;
import org.apache.xtable.engine.storage.Storage;
import org.apache.xtable.engine.storage.io.StorageException;
import org.jspecify.annotations.Nullable;

/** A model of how Iceberg finds the current version when it loads a mirror by its base path. */
final class PointerReaderModel {
  private final Storage storage;
  private final MetadataFolder folder;

  PointerReaderModel(Storage storage, MetadataFolder folder) {
    this.storage = storage;
    this.folder = folder;
  }

  /** Empty if readers get this version, or one that a sync has committed since. */
  Optional<ReaderLag> lagBehind(MetadataFile current) {
    int version = hinted().orElseGet(() -> folder.versions().findFirst().orElse(0));
    if (!storage.exists(folder.file(version))) {
      String missing = version == 0 ? "metadata file" : folder.file(version).name();
      return lag("find no table, as " + folder.location() + " has no " + missing, null);
    }
    while (storage.exists(folder.file(version + 1))) {
      version++;
    }
    Location loaded = folder.file(version);
    Location newest = current.file().location();
    if (version < current.version()) {
      return lag("load " + loaded + ", which is older than " + newest, cursorIn(loaded));
    }
    return version > current.version() || storage.readText(loaded).equals(storage.readText(newest))
        ? Optional.empty()
        : lag("load " + loaded + ", which differs from " + newest, cursorIn(loaded));
  }

  private static Optional<ReaderLag> lag(String whatReadersDo, @Nullable Cursor cursor) {
    return Optional.of(ReaderLag.of("Readers of the base path " + whatReadersDo + ".", cursor));
  }

  private Optional<Integer> hinted() {
    return storage
        .readText(folder.hint())
        .flatMap(text -> text.lines().findFirst())
        .filter(line -> line.matches("\\d{1,9}"))
        .map(Integer::parseInt);
  }

  private @Nullable Cursor cursorIn(Location file) {
    return StorageException.unlessDamaged(
            () -> MetadataFile.read(storage, storage.require(file)).cursor())
        .flatMap(cursor -> cursor)
        .orElse(null);
  }
}
