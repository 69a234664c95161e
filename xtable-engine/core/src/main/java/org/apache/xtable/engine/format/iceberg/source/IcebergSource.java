package org.apache.xtable.engine.format.iceberg.source;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.xtable.engine.api.SyncMode;
import org.apache.xtable.engine.api.SyncRequest;
import org.apache.xtable.engine.api.support.RecentMap;
import org.apache.xtable.engine.format.iceberg.metadata.IcebergHolds;
import org.apache.xtable.engine.format.iceberg.metadata.Manifests;
import org.apache.xtable.engine.format.iceberg.metadata.MetadataFile;
import org.apache.xtable.engine.format.iceberg.metadata.MetadataFolder;
import org.apache.xtable.engine.hold.Holds;
import org.apache.xtable.engine.hold.Statements;
import org.apache.xtable.engine.mirror.IcebergFolders;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.model.Position;
import org.apache.xtable.engine.model.RowDeletes;
import org.apache.xtable.engine.spi.Outlook;
import org.apache.xtable.engine.spi.Source;
import org.apache.xtable.engine.spi.SourceVersion;
import org.apache.xtable.engine.spi.TableContext;
import org.apache.xtable.engine.storage.Storage;
import org.apache.xtable.engine.storage.io.FileInfo;
import org.jspecify.annotations.Nullable;

/** An Iceberg table as a source. */
public final class IcebergSource implements Source {
  private static final int REMEMBERED_FILES = 4;

  private final TableContext table;
  private final Storage storage;
  private final MetadataFolder folder;

  /** A mirror that deleted rows hold has no vectors, so a few resolved files are kept here. */
  private final RecentMap<Location, RowDeletes> holdingDeletes = new RecentMap<>(REMEMBERED_FILES);

  private final Manifests.RecentLists lists = new Manifests.RecentLists();
  private @Nullable MetadataFile lastRead;
  private @Nullable KnownSchemas schemas;

  public IcebergSource(TableContext table) {
    this.table = table;
    this.storage = table.storage();
    this.folder = new MetadataFolder(storage, table.basePath().child(MetadataFolder.NAME));
  }

  @Override
  public boolean exists() {
    Optional<MetadataFile> newest = folder.newestReadable();
    if (newest.isPresent()) {
      return !newest.get().isMirror();
    }
    return !folder.metadataFiles().isEmpty()
        && !storage.exists(IcebergFolders.home(table.basePath()));
  }

  @Override
  public Optional<SourceVersion> head(SyncRequest request) {
    if (request.mode() == SyncMode.FULL) {
      lists.clear();
    }
    Optional<String> named = request.icebergMetadataFile();
    Optional<MetadataFile> file =
        named.isPresent() ? read(storage.locate(named.get())) : latestInFolder();
    if (file.filter(MetadataFile::isMirror).isPresent()) {
      throw Holds.SOURCE_IS_MIRROR.held("Iceberg", table.basePath());
    }
    lastRead = file.orElse(null);
    return file.map(current -> versionOf(current.metadata(), named.isPresent()));
  }

  private SourceVersion versionOf(TableMetadata metadata, boolean mayBeStale) {
    if (schemas == null || !schemas.serve(metadata)) {
      schemas = new KnownSchemas(table, metadata);
    }
    return new IcebergVersion(
        table, new Manifests(storage, metadata, lists), schemas, mayBeStale, holdingDeletes);
  }

  @Override
  public Optional<Statements> statements(SyncRequest request) {
    if (lastRead == null) {
      return Optional.empty();
    }
    if (!request.catalogName().isEmpty()) {
      return Optional.of(IcebergStatements.byName(request.catalogName(), lastRead.metadata()));
    }
    // A catalog keeps this table. SQL that committed by path would bypass it and fork the table.
    return request.icebergMetadataFile().isPresent()
        ? Optional.empty()
        : Optional.of(IcebergStatements.ofHadoopTable(table.basePath(), lastRead.metadata()));
  }

  @Override
  public Map<String, String> lastProperties() {
    return lastRead == null ? Map.of() : lastRead.metadata().properties();
  }

  /** Where a catalog keeps the table, the newest file is the best guess, which a sync checks. */
  @Override
  public Map<String, String> properties(SyncRequest request) {
    return request
        .icebergMetadataFile()
        .flatMap(named -> read(storage.locate(named)))
        .or(folder::newestReadable)
        .filter(file -> !file.isMirror())
        .map(file -> file.metadata().properties())
        .orElse(Map.of());
  }

  @Override
  public void foresee(Outlook outlook) {
    Map<String, String> properties = lastProperties();
    for (String key :
        List.of(
            TableProperties.DELETE_MODE, TableProperties.UPDATE_MODE, TableProperties.MERGE_MODE)) {
      if ("merge-on-read".equalsIgnoreCase(properties.get(key))) {
        outlook.expect(Outlook.Prospect.ROW_DELETES, "The property " + key + " is merge-on-read.");
      }
    }
    if (Boolean.parseBoolean(properties.get(TableProperties.UPSERT_ENABLED))) {
      outlook.expect(Outlook.Prospect.ROW_DELETES, "The property write.upsert.enabled is true.");
    }
    if (!properties
        .getOrDefault(TableProperties.DEFAULT_FILE_FORMAT, "parquet")
        .equalsIgnoreCase("parquet")) {
      outlook.warn(
          Holds.NOT_PARQUET.endedBySideFiles(),
          "The property write.format.default is not parquet, so the next write holds the mirror. Set it to parquet.");
    }
  }

  private Optional<MetadataFile> read(Location location) {
    Optional<FileInfo> found = storage.find(location);
    return lastRead != null && found.equals(Optional.of(lastRead.file()))
        ? Optional.of(lastRead)
        : found.map(
            file ->
                MetadataFile.parse(
                    file, MetadataFile.bytesOf(storage, location, file.size()), lastRead));
  }

  private Optional<MetadataFile> latestInFolder() {
    Optional<MetadataFile> latest = folder.latest(true);

    // A file that is not numbered shows that a catalog commits to this table. The newest numbered
    // file, if there is one, is then out of date.
    boolean isFirstSight = lastRead == null || latest.isEmpty();
    if (isFirstSight && folder.listedUnnumberedFile()) {
      // A file that is remembered would spare the next sync the listing.
      folder.remember(null);
      throw IcebergHolds.CATALOG_MANAGED.held();
    }
    return latest;
  }

  @Override
  public boolean stillExists(Position position) {
    Optional<MetadataFile> current =
        Optional.ofNullable(lastRead).filter(folder::isUnchanged).or(this::newestBesideLastRead);
    return current.isPresent()
        && !current.get().isMirror()
        && SnapshotPosition.identity(current.get().metadata()).equals(position.identity());
  }

  /** Only the table's identity is needed here, and each of its metadata files has that. */
  private Optional<MetadataFile> newestBesideLastRead() {
    return (lastRead == null
            ? folder
            : new MetadataFolder(storage, lastRead.file().location().parent()))
        .newestReadable();
  }
}
