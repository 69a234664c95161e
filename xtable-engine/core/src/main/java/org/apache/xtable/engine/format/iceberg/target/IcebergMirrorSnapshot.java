package org.apache.xtable.engine.format.iceberg.target;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.TableProperties;
import org.apache.xtable.engine.format.iceberg.metadata.HiddenElements;
import org.apache.xtable.engine.format.iceberg.metadata.Manifests;
import org.apache.xtable.engine.format.iceberg.metadata.MetadataFile;
import org.apache.xtable.engine.memory.Codec;
import org.apache.xtable.engine.memory.SpillMap;
import org.apache.xtable.engine.mirror.EmptyFolders;
import org.apache.xtable.engine.mirror.IcebergFolders;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.model.TableSchema;
import org.apache.xtable.engine.parquet.ImportedIds;
import org.apache.xtable.engine.side.SideTotals;
import org.apache.xtable.engine.spi.Change;
import org.apache.xtable.engine.spi.CommitOutcome;
import org.apache.xtable.engine.spi.Cursor;
import org.apache.xtable.engine.spi.LimitedFiles;
import org.apache.xtable.engine.spi.MirrorContents;
import org.apache.xtable.engine.spi.MirrorSnapshot;
import org.apache.xtable.engine.spi.TableContext;
import org.apache.xtable.engine.storage.PendingFiles;
import org.apache.xtable.engine.storage.Storage;
import org.apache.xtable.engine.storage.io.StorageException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** An Iceberg mirror at one version. */
final class IcebergMirrorSnapshot implements MirrorSnapshot {
  private static final Logger LOG = LoggerFactory.getLogger(IcebergMirrorSnapshot.class);

  private final TableContext table;
  private final MirrorFolder home;
  private final Optional<MetadataFile> base;
  private final int version;
  private final Optional<Cursor> cursor;

  /** The last commit of ours, which the next builds on. Foreign and damaged commits are dropped. */
  private final Optional<MetadataFile> lastOfOurs;

  /** A commit that has yet to be confirmed. */
  private static final class Written {
    final TableMetadata metadata;
    final byte[] json;
    final PreparedSchema prepared;

    Written(TableMetadata metadata, byte[] json, PreparedSchema prepared) {
      this.prepared = prepared;
      this.metadata = metadata;
      this.json = json;
    }
  }

  /**
   * Takes the state of the mirror that the next commit will follow.
   *
   * @param base the newest readable metadata, whose id is carried on
   * @param version the highest version in use, which may be that of a damaged or foreign file
   */
  IcebergMirrorSnapshot(
      TableContext table, MirrorFolder home, Optional<MetadataFile> base, int version) {
    this.table = table;
    this.home = home;
    this.base = base;
    this.version = version;
    this.cursor =
        base.flatMap(
            file -> file.cursor().filter(at -> file.version() == version && home.holds(file)));
    this.lastOfOurs = base.flatMap(home::lastCommitOfOursUpTo);
  }

  @Override
  public Optional<Cursor> cursor() {
    return cursor;
  }

  @Override
  public Optional<Cursor> lastCursor() {
    return lastOfOurs.flatMap(MetadataFile::cursor);
  }

  @Override
  public Optional<String> storedLimits() {
    return base.map(file -> file.metadata().properties().get(LimitedFiles.KEY));
  }

  @Override
  public Optional<SideTotals> sideTotals() {
    return base.map(file -> file.metadata().properties().get(SideTotals.KEY))
        .map(SideTotals::parse);
  }

  @Override
  public Optional<String> foreignCommits() {
    return base.filter(file -> file.isOurMirror() && !file.isOurCommit())
        .map(MetadataFile::describeForeignCommits);
  }

  @Override
  public MirrorContents contents() {
    return new IcebergContents(table, base.orElseThrow(), home.entranceOf(base.orElseThrow()));
  }

  @Override
  public void forEachFile(BiConsumer<Location, Optional<String>> action) {
    if (base.isEmpty()) {
      return;
    }
    Storage storage = table.storage();
    Snapshot current = base.get().metadata().currentSnapshot();
    Manifests manifests = new Manifests(storage, base.get().metadata());
    try (SpillMap<String> deletesIds = new SpillMap<>(table.memory(), Codec.TEXT)) {
      manifests.forEachEntry(
          manifests.of(current, ManifestContent.DELETES),
          file ->
              deletesIds.put(
                  requireNonNull(file.referencedDataFile()),
                  CommitFiles.deletesIdOf(storage.locate(file.location()))));
      manifests.forEachDataFile(
          current,
          file ->
              action.accept(
                  storage.locate(file.location()),
                  Optional.ofNullable(deletesIds.get(file.location()))));
    }
  }

  @Override
  public CommitOutcome commit(Change change) {
    return CommitOutcome.of(() -> tryCommit(change), MirrorUpkeep.isDueAt(version + 1));
  }

  private boolean tryCommit(Change change) {
    home.fillUpTo(version);
    Optional<Written> written;
    try {
      written = write(change, table.storage());
    } catch (RuntimeException problem) {
      if (version == 0) {
        CommitFiles.otherFolders(home.location(), change.cursor().sourceFormat())
            .forEach(folder -> EmptyFolders.delete(table, folder));
        EmptyFolders.delete(table, home.folder().location(), home.location());
      }
      throw problem;
    }
    Optional<MetadataFile> parent = cursor.flatMap(at -> base);
    Optional<Written> applied =
        written.filter(commit -> home.confirm(parent, version + 1, commit.metadata, commit.json));
    applied.ifPresent(commit -> home.plan().afterCommit(commit.prepared));
    return applied.isPresent();
  }

  @Override
  public void check(Change change) {
    write(change, table.storage().discardingWrites());
  }

  /** Returns the new metadata, or empty if its version was taken. */
  private Optional<Written> write(Change change, Storage storage) {
    return ImportedIds.commit(
        change.definition().schema(),
        () -> continueOrStart(change, storage),
        numbered -> start(change, storage, numbered));
  }

  private Optional<Written> continueOrStart(Change change, Storage storage) {
    Optional<MirrorPlan> continuing =
        lastOfOurs
            .filter(file -> file.cursor().filter(change.cursor()::hasSourceOf).isPresent())
            .flatMap(file -> home.plan().continuing(file.metadata(), change, table.spec()));
    if (continuing.isPresent()) {
      try {
        return write(change, storage, continuing.get());
      } catch (RuntimeException problem) {
        if (!change.mustRestate() || !StorageException.isDamage(problem)) {
          throw problem;
        }
        LOG.debug(
            "Starting the history of the Iceberg mirror of {} again", table.spec().name(), problem);
      }
    }
    return start(change, storage, change.definition().schema());
  }

  private Optional<Written> start(Change change, Storage storage, TableSchema source) {
    String uuid =
        base.map(file -> file.metadata().uuid()).orElseGet(() -> UUID.randomUUID().toString());
    return write(
        change, storage, MirrorPlan.fresh(uuid, home.location(), source, change, table.spec()));
  }

  private Optional<Written> write(Change change, Storage storage, MirrorPlan plan) {
    int next = version + 1;
    Location file = home.folder().file(next);
    PreparedSchema prepared = home.plan().prepare(plan, change, table.footers());
    AtomicReference<Written> written = new AtomicReference<>();
    Predicate<PendingFiles> writing =
        pending -> {
          CommitFiles files =
              new CommitFiles(
                  storage,
                  pending,
                  home.location(),
                  change.cursor().sourceFormat(),
                  plan.table().location(),
                  next);
          // The snapshot's sequence number is the version, which upkeep relies on.
          SnapshotWriter writer =
              new SnapshotWriter(table, plan, prepared, change, files, home.manifests(), next);
          Snapshot snapshot = writer.write();
          TableMetadata metadata =
              SnapshotHistory.revised(
                  withSnapshot(writer, snapshot, plan, files), files.spell(file));
          byte[] json = TableMetadataParser.toJson(metadata).getBytes(UTF_8);
          written.set(new Written(metadata, json, prepared));
          return files.commit(file, output -> output.write(json));
        };
    return PendingFiles.commit(storage, writing)
        ? Optional.ofNullable(written.get())
        : Optional.empty();
  }

  private TableMetadata withSnapshot(
      SnapshotWriter writer, Snapshot snapshot, MirrorPlan plan, CommitFiles files) {
    int next = version + 1;
    // One name mapping serves all snapshots, and Spark would misread the lists that it now shows.
    boolean showsMore =
        lastOfOurs
            .filter(
                last -> !writer.hiddenElements().containsAll(HiddenElements.of(last.metadata())))
            .isPresent();
    List<Snapshot> expired =
        showsMore
            ? plan.table().snapshots()
            : MirrorUpkeep.snapshotsToExpire(plan.table(), next, table.spec());
    Map<String, String> properties =
        Map.of(
            MetadataFile.OUR_VERSION_KEY,
            Integer.toString(next),
            // Keeps the mirror read-only: with this set, Iceberg refuses any commit by path.
            TableProperties.WRITE_METADATA_LOCATION,
            files.spell(IcebergFolders.ofCatalogs(table.mirrorRoot())));
    return writer
        .tableForFiles()
        .setBranchSnapshot(snapshot, SnapshotRef.MAIN_BRANCH)
        .removeSnapshots(expired)
        .setProperties(properties)
        // The folder may have been moved or copied, and catalogs know a table by its location.
        .setLocation(files.spell(home.location()))
        .discardChanges()
        .build();
  }
}
