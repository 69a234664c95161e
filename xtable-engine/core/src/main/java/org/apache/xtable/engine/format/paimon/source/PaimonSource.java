package org.apache.xtable.engine.format.paimon.source;

import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import org.apache.xtable.engine.api.SyncRequest;
import org.apache.xtable.engine.format.paimon.table.PaimonHolds;
import org.apache.xtable.engine.format.paimon.table.PaimonSchema;
import org.apache.xtable.engine.format.paimon.table.Snapshot;
import org.apache.xtable.engine.format.paimon.table.TableFolder;
import org.apache.xtable.engine.format.paimon.table.TableOptions;
import org.apache.xtable.engine.hold.Holds;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.model.Position;
import org.apache.xtable.engine.spi.Outlook;
import org.apache.xtable.engine.spi.Source;
import org.apache.xtable.engine.spi.SourceVersion;
import org.apache.xtable.engine.spi.TableContext;
import org.apache.xtable.engine.storage.io.StorageException;

/** The main branch of a Paimon table as a source. */
public final class PaimonSource implements Source {
  private final TableContext table;
  private final TableFolder folder;
  private Optional<PaimonSchema> lastSchema = Optional.empty();

  public PaimonSource(TableContext table) {
    this.table = table;
    this.folder = new TableFolder(table.storage(), table.basePath());
  }

  @Override
  public boolean exists() {
    return folder.exists();
  }

  /** Paimon reads the latest snapshot under the latest schema, which may be newer than that. */
  @Override
  public Optional<SourceVersion> head(SyncRequest request) {
    // In this order, the snapshot's own schema is among those listed.
    Snapshot snapshot = folder.latestSnapshot();
    NavigableMap<Long, PaimonSchema> schemas = folder.schemas();
    lastSchema = latest(schemas);
    return lastSchema.map(schema -> new Timeline(table, folder, schemas).at(snapshot, schema.id()));
  }

  private static Optional<PaimonSchema> latest(NavigableMap<Long, PaimonSchema> schemas) {
    return Optional.ofNullable(schemas.lastEntry()).map(Map.Entry::getValue);
  }

  @Override
  public boolean stillExists(Position position) {
    try {
      NavigableMap<Long, PaimonSchema> schemas = folder.schemas();
      return !schemas.isEmpty()
          && new Timeline(table, folder, schemas).identity().equals(position.identity());
    } catch (StorageException e) {
      // A schema that was listed a moment ago is gone only if the table is being dropped.
      if (e.isMissingFile()) {
        return false;
      }
      throw e;
    }
  }

  @Override
  public Map<String, String> lastProperties() {
    return optionsOf(lastSchema);
  }

  @Override
  public Map<String, String> properties(SyncRequest request) {
    return optionsOf(latest(folder.schemas()));
  }

  private static Map<String, String> optionsOf(Optional<PaimonSchema> schema) {
    return schema.map(present -> present.options().all()).orElse(Map.of());
  }

  @Override
  public void requireUnclaimed(Location mirrorFolder) {
    if (mirrorFolder.equals(table.basePath().child("metadata"))
        && lastSchema.filter(schema -> schema.options().writesIcebergBesideData()).isPresent()) {
      throw PaimonHolds.ICEBERG_METADATA.held(mirrorFolder);
    }
  }

  @Override
  public void foresee(Outlook outlook) {
    PaimonSchema schema = lastSchema.orElse(null);
    if (schema == null) {
      return;
    }
    TableOptions options = schema.options();
    if (options.hasDeletionVectors()) {
      outlook.expect(Outlook.Prospect.ROW_DELETES, "The option deletion-vectors.enabled is true.");
    }
    if (schema.hasPrimaryKey() && !schema.skipsLevel0()) {
      outlook.warn(
          PaimonHolds.NEEDS_MERGE,
          "The table has a primary key and no deletion vectors, so a write among existing keys holds the mirror until the next full compaction.");
    }
    if (!options.word("file.format", "parquet").equals("parquet")) {
      outlook.warn(
          Holds.NOT_PARQUET.endedBySideFiles(),
          "The option file.format is not parquet, so the next write holds the mirror. Set it to parquet.");
    }
  }
}
