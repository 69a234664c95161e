package org.apache.xtable.engine.format.iceberg.target;

import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.iceberg.TableMetadata;
import org.apache.xtable.engine.api.SyncMode;
import org.apache.xtable.engine.format.iceberg.metadata.MetadataFile;
import org.apache.xtable.engine.format.iceberg.metadata.MetadataFolder;
import org.apache.xtable.engine.format.iceberg.read.IcebergSchemaReader;
import org.apache.xtable.engine.format.iceberg.target.form.CollectionModel;
import org.apache.xtable.engine.hold.Holds;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.model.TableDefinition;
import org.apache.xtable.engine.spi.MirrorDescription;
import org.apache.xtable.engine.spi.MirrorSnapshot;
import org.apache.xtable.engine.spi.Outlook;
import org.apache.xtable.engine.spi.TableContext;
import org.apache.xtable.engine.spi.Target;
import org.apache.xtable.engine.storage.Storage;
import org.apache.xtable.engine.storage.io.StorageException;

/**
 * Keeps an Iceberg mirror in {@code <base>/_iceberg}, and its pointer in {@code <base>/metadata}.
 */
public final class IcebergTarget implements Target {

  private final TableContext table;
  private final MetadataFolder pointerFolder;
  private final BasePathPointer pointer;
  private final MirrorFolder home;

  public IcebergTarget(TableContext table) {
    this.table = table;
    this.home = new MirrorFolder(table.storage(), table.mirrorRoot());
    this.pointerFolder = home.pointerFolder();
    this.pointer = new BasePathPointer(table.storage(), home);
  }

  @Override
  public MirrorSnapshot read(SyncMode mode) {

    if (mode == SyncMode.FULL) {
      pointer.forget();
      home.forget();
      home.manifests().lists.clear();
    }
    AtomicReference<MetadataFile> inspected = new AtomicReference<>();
    AtomicReference<MetadataFile> early = new AtomicReference<>();
    table
        .storage()
        .atOnce(
            () -> pointer.inspect().ifPresent(inspected::set),
            () -> readHomeEarly().ifPresent(early::set));
    Optional<MetadataFile> atPointer = Optional.ofNullable(inspected.get());
    atPointer.ifPresent(file -> requireMirror(file, pointerFolder));
    // We write the pointer after the mirror's own folder. So if that is read after the pointer, the
    // pointer can look newer only if someone else wrote it.
    int pointerVersion = atPointer.map(MetadataFile::version).orElse(0);
    Optional<MetadataFile> atHome =
        Optional.ofNullable(early.get())
            .filter(
                file -> file.version() >= pointerVersion && !pointer.wasAheadOf(file.version()));
    int homeVersion;
    try {
      atHome = atHome.or(home::read);
      homeVersion = atHome.map(MetadataFile::version).orElse(0);
    } catch (RuntimeException problem) {
      if (mode != SyncMode.FULL || !StorageException.isDamage(problem)) {
        throw problem;
      }
      atHome = home.folder().newestReadable();
      homeVersion =
          home.folder().metadataFiles().stream()
              .findFirst()
              .map(file -> MetadataFile.versionOf(file.location()))
              .orElse(0);
    }
    if (pointer.wasAheadOf(homeVersion)) {
      pointer.forget();
      return read(mode);
    }
    atHome.ifPresent(file -> requireMirror(file, home.folder()));
    int version = Math.max(homeVersion, pointerVersion);
    if (mode != SyncMode.FULL) {
      requireOurCommit(atHome, version);
      requireOurCommit(atPointer, version);
    }

    boolean pointerDiffers =
        atPointer.filter(file -> file.version() == version && !file.isOurCommit()).isPresent();
    return new IcebergMirrorSnapshot(
        table, home, pointerDiffers ? atPointer : atHome.or(() -> atPointer), version);
  }

  /** Damage is left for the second read, since what the pointer holds is reported first. */
  private Optional<MetadataFile> readHomeEarly() {
    return StorageException.unlessDamaged(home::read).flatMap(file -> file);
  }

  private static void requireMirror(MetadataFile file, MetadataFolder folder) {
    if (!file.isMirror()) {
      throw Holds.FOREIGN_TABLE.held(folder.location(), "Iceberg");
    }
  }

  private static void requireOurCommit(Optional<MetadataFile> newest, int version) {
    MetadataFile file = newest.filter(each -> each.version() == version).orElse(null);
    if (file != null && file.isOurMirror() && !file.isOurCommit()) {
      throw file.foreignCommitHold();
    }
  }

  @Override
  public void foresee(TableDefinition definition, Outlook outlook) {
    CollectionModel.foresee(definition.schema(), outlook);
  }

  @Override
  public Location folder() {
    return home.location();
  }

  @Override
  public Optional<Location> pointerFolder() {
    return Optional.of(pointerFolder.location());
  }

  @Override
  public Mark mark() {
    return table.storage().exists(folder()) ? Mark.OURS : Mark.NONE;
  }

  @Override
  public boolean maintain(SyncMode mode, boolean isDue) {
    boolean repairsPointer = mode == SyncMode.FULL;
    Optional<MetadataFile> current = home.current().filter(MetadataFile::isOurCommit);
    if (current.isEmpty()) {
      return false;
    }
    boolean movedPointer = point(current.get(), repairsPointer);
    if (movedPointer) {
      table.expectNoMoreWrites();
    }
    // If a faster driver has committed since, we may have overwritten its version hints with an
    // older or expired version. They are then written again for the newest.
    if (movedPointer && home.hasPassed(current.get().version())) {
      pointer.forget();
      home.read();
      maintain(mode, isDue);
      return true;
    }
    if (isDue) {
      new MirrorUpkeep(table, home).deleteUnneededFiles(current.get());
    }
    return movedPointer || repairsPointer;
  }

  private boolean point(MetadataFile current, boolean repairsAll) {
    if (!home.entranceOf(current).equals(pointerFolder)) {
      return pointer.updateOnlyHome(current.version());
    }
    if (repairsAll) {
      pointer.repairAll();
    }
    boolean moved = pointer.update(current);
    return pointer.repairIfReplaced(current) || moved;
  }

  @Override
  public Optional<MirrorDescription> describe() {
    return home.read().filter(MetadataFile::isOurCommit).map(IcebergTarget::describe);
  }

  @Override
  public Optional<MirrorDescription> describeAsRead() {
    return home.current().filter(MetadataFile::isOurCommit).map(IcebergTarget::describe);
  }

  private static MirrorDescription describe(MetadataFile current) {
    TableMetadata metadata = current.metadata();
    return MirrorDescription.ofIceberg(
        metadata.currentSnapshot().snapshotId(),
        new IcebergSchemaReader(metadata, metadata.schema()).definition().schema().fields(),
        current.file().location());
  }

  @Override
  public boolean remove() {
    Storage storage = table.storage();
    Optional<MetadataFile> atPointer = pointerFolder.newestReadable();
    boolean hasHome = storage.exists(home.location());
    home.folder().newestReadable().ifPresent(file -> requireMirror(file, home.folder()));
    if (!hasHome) {
      atPointer.ifPresent(file -> requireMirror(file, pointerFolder));
    }
    if (atPointer.map(MetadataFile::isMirror).orElse(hasHome)) {
      pointer.remove();
    } else if (storage.exists(pointerFolder.hint()) && pointerFolder.metadataFiles().isEmpty()) {
      // The table's folder was deleted just before we wrote this hint. It is looked up first, as a
      // new table's hint comes after its metadata.
      storage.delete(pointerFolder.hint());
      storage.deleteIfEmpty(pointerFolder.location());
    }
    home.forget();
    storage.deleteTree(home.location());
    return hasHome || atPointer.isPresent();
  }
}
