package org.apache.xtable.engine.format.hudi.target;

import java.util.Optional;
import org.apache.xtable.engine.api.SyncMode;
import org.apache.xtable.engine.format.hudi.table.HudiHolds;
import org.apache.xtable.engine.format.hudi.table.TableLayout;
import org.apache.xtable.engine.format.hudi.table.TableProperties;
import org.apache.xtable.engine.format.hudi.target.state.MirrorCommit;
import org.apache.xtable.engine.format.hudi.target.state.MirrorConfig;
import org.apache.xtable.engine.format.hudi.target.state.MirrorFolder;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.model.TableDefinition;
import org.apache.xtable.engine.spi.MirrorDescription;
import org.apache.xtable.engine.spi.MirrorSnapshot;
import org.apache.xtable.engine.spi.Outlook;
import org.apache.xtable.engine.spi.TableContext;
import org.apache.xtable.engine.spi.Target;
import org.apache.xtable.engine.storage.io.FileInfo;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a Hudi mirror: a copy-on-write table whose metadata table lists the source's files. It
 * writes Hudi's files itself, since Hudi's client does not lock out other processes and bypasses
 * our storage layer.
 */
public final class HudiTarget implements Target {
  private static final Logger LOG = LoggerFactory.getLogger(HudiTarget.class);

  private final TableContext context;
  private final Location location;
  private final MirrorCache cache;

  public HudiTarget(TableContext context) {
    this.context = context;
    this.location = context.mirrorRoot().child(TableLayout.METADATA_FOLDER);
    this.cache = new MirrorCache(context.storage(), location);
  }

  @Override
  public MirrorSnapshot read(SyncMode mode) {
    boolean isFull = mode == SyncMode.FULL;
    MirrorFolder folder = cache.read(isFull);
    folder.requireNoForeignTable();
    if (!isFull && !folder.listing().hasStagedCommit()) {
      if (!folder.hasDamagedHead()) {
        folder.requireReadableHead();
      }
      folder.requireNoForeignCommit();
      if (folder.hasDamagedHead()) {
        Location file = folder.listing().head().orElseThrow().file().location();
        Optional<String> damage = Optional.of(file + " is cut or malformed.");
        MirrorCommit before = folder.commitBeforeHead().orElse(null);
        return new HudiMirrorSnapshot(context, cache, folder, mode, before, damage);
      }
    }
    Optional<MirrorCommit> head =
        folder.trustedHead().filter(it -> !isFull || new DamageCheck(folder, it).isReadable(cache));
    if (head.isPresent() && new DamageCheck(folder, head.get()).hasLostWrite()) {
      LOG.warn(
          "Table {}: the HUDI mirror has lost a write, and has to be rebuilt",
          context.spec().name());
      head = Optional.empty();
    }
    Optional<String> damage =
        head.flatMap(commit -> damageIn(folder, commit, cache.wasSound && !isFull));
    return new HudiMirrorSnapshot(context, cache, folder, mode, head.orElse(null), damage);
  }

  /**
   * On a local disk every sync checks the metadata table, because a power cut shortens files there
   * and calls are cheap. On other stores each driver checks it once.
   */
  private Optional<String> damageIn(MirrorFolder folder, MirrorCommit head, boolean isRoutine) {
    if (head.config().hasLinksFromOtherThan(context.mirrorRoot())) {
      return Optional.of("The table has moved, and the mirror links to files in its old folder.");
    }
    DamageCheck check = new DamageCheck(folder, head);
    Optional<String> damage =
        isRoutine && !context.storage().isLocal(location) ? check.quickly() : check.thoroughly();
    // A commit of cursor format 1 records no sizes, so only reading its files can show damage.
    boolean mustRead = damage.isEmpty() && !isRoutine && head.sizes().isEmpty();
    if (mustRead && !check.isReadable(cache) && folder.isAtRestAt(head)) {
      damage = Optional.of("Some of the files in " + location + " cannot be read.");
    }
    cache.wasSound = damage.isEmpty();
    return damage;
  }

  @Override
  public void foresee(TableDefinition definition, Outlook outlook) {
    if (context.spec().sideFiles()) {
      return;
    }
    outlook
        .causeOf(Outlook.Prospect.ROW_DELETES)
        .ifPresent(
            cause ->
                outlook.warn(
                    HudiHolds.ROW_DELETES,
                    cause,
                    "The first row that is deleted or updated holds the mirror. Turn that off."));
    outlook
        .causeOf(Outlook.Prospect.OTHER_NAMES)
        .ifPresent(
            cause ->
                outlook.warn(
                    HudiHolds.COLUMN_RENAMED,
                    cause,
                    "A value in a column that was added or renamed under it holds the mirror. Turn it off."));
    new HudiReaderModel(definition)
        .firstSmallInteger()
        .ifPresent(
            column ->
                outlook.warn(
                    HudiHolds.SMALL_INTEGER,
                    "Column "
                        + column
                        + " is a byte or a short, so the first file that stores it holds the mirror. Make it an int."));
  }

  @Override
  public Location folder() {
    return location;
  }

  @Override
  public Mark mark() {
    String properties =
        context.storage().readText(location.child(TableProperties.FILE_NAME)).orElse("");
    // No mirror has Hudi's meta columns, since it adds nothing to the source's files.
    if (properties.lines().noneMatch("hoodie.populate.meta.fields=false"::equals)) {
      return Mark.NONE;
    }
    return properties.lines().anyMatch("xtable.mirror=true"::equals) ? Mark.OURS : Mark.POSSIBLE;
  }

  @Override
  public boolean maintain(SyncMode mode, boolean isDue) {
    if (!cache.needsUpkeep()) {
      return false;
    }
    cache.runUpkeep();
    return true;
  }

  @Override
  public Optional<MirrorDescription> describe() {
    MirrorFolder folder = cache.read(false);
    return folder.trustedHead().map(head -> describe(folder, head));
  }

  @Override
  public Optional<MirrorDescription> describeAsRead() {
    return cache
        .lastRead()
        .flatMap(folder -> folder.trustedHead().map(head -> describe(folder, head)));
  }

  private MirrorDescription describe(MirrorFolder folder, MirrorCommit head) {

    return MirrorDescription.ofHudi(
        head.time(),
        head.fields(),
        head.config().partitionColumns(),
        () -> cache.indexAt(folder, head).livePartitions(context.mirrorRoot()),
        location);
  }

  @Override
  public boolean remove() {
    boolean existed = withdraw();
    GuardFiles.deleteAll(context.storage(), context.mirrorRoot());
    if (existed) {
      context.storage().deleteTree(location);
    } else if (context.storage().exists(location)) {
      // A commit that began as the table was dropped has made the folder again.
      context.storage().deleteIfEmpty(location);
    }
    return existed;
  }

  /**
   * Deletes all but a properties file that readers refuse. Without {@code .hoodie}, Hive's reader
   * would take every file in the folder for part of the table.
   */
  @Override
  public boolean withdraw() {
    MirrorFolder current = cache.read(true);
    current.requireNoForeignTable();
    cache.forget();
    if (current.listing().files().isEmpty()) {
      return false;
    }
    // Readers are stopped first, so that none meets half a table.
    Location properties = location.child(TableProperties.FILE_NAME);
    if (current.properties().isPresent()) {
      MirrorConfig config = MirrorConfig.named(context.spec(), current.properties());
      context.storage().replace(properties, config.propertiesDuringRebuild()::writeTo);
    }
    for (FileInfo child : current.listing().files().values()) {
      if (!child.location().equals(properties)) {
        context.storage().deleteTree(child.location());
      }
    }
    return true;
  }
}
