package org.apache.xtable.engine.format.hudi.source;

import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.xtable.engine.api.SyncRequest;
import org.apache.xtable.engine.format.hudi.table.HudiHolds;
import org.apache.xtable.engine.format.hudi.table.TableLayout;
import org.apache.xtable.engine.format.hudi.table.TableProperties;
import org.apache.xtable.engine.format.hudi.table.TimelineFile;
import org.apache.xtable.engine.hold.Holds;
import org.apache.xtable.engine.hold.Statements;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.model.Position;
import org.apache.xtable.engine.spi.Outlook;
import org.apache.xtable.engine.spi.Source;
import org.apache.xtable.engine.spi.SourceVersion;
import org.apache.xtable.engine.spi.TableContext;
import org.apache.xtable.engine.storage.io.FileInfo;
import org.jspecify.annotations.Nullable;

/** Reads a Hudi table from its timeline, its folders and its files' footers. */
public final class HudiSource implements Source {
  private static final Set<Integer> TABLE_VERSIONS = Set.of(6, 8, 9);
  private static final String SHELTER = "xtable";

  private final TableContext context;
  private final ParsedCommits commits;
  private final KnownSchemas schemas = new KnownSchemas();
  private @Nullable LoadedTable lastRead;
  private @Nullable TableProperties lastProperties;

  public HudiSource(TableContext context) {
    this.context = context;
    this.commits = new ParsedCommits(context);
  }

  @Override
  public boolean exists() {
    return load().filter(table -> !table.isMirror()).isPresent();
  }

  private Optional<LoadedTable> load() {
    Optional<LoadedTable> table = LoadedTable.load(context, lastProperties, commits, schemas);
    lastProperties = table.map(LoadedTable::properties).orElse(null);
    return table;
  }

  @Override
  public Optional<SourceVersion> head(SyncRequest request) {
    LoadedTable table = load().orElse(null);
    lastRead = table;
    if (table == null) {
      return Optional.empty();
    }
    Set<FileInfo> active = new HashSet<>();
    table.timeline().commits().forEach(commit -> active.add(commit.file()));
    commits.forgetAllBut(active);
    schemas.forgetAllBut(active);
    if (table.isMirror()) {
      throw Holds.SOURCE_IS_MIRROR.held("Hudi", context.basePath());
    }
    requireKnown(table.properties());
    requireUnlistedDataPath(table.properties());
    table
        .baseFiles()
        .requireReadable(table.properties().get(TableProperties.FILE_FORMAT).orElse("parquet"));
    // A DataFrame's first write creates the table some time before it gives it a schema.
    List<TimelineFile> all = table.timeline().commits();
    return all.isEmpty() && table.properties().get(SourceSchema.CREATE_SCHEMA).isEmpty()
        ? Optional.empty()
        : Optional.of(new HudiVersion(table, all));
  }

  @Override
  public Optional<Statements> statements(SyncRequest request) {
    return Optional.ofNullable(lastRead)
        .map(table -> new HudiStatements(table, request.catalogName()));
  }

  /** A Hudi table has no id, but one that was created anew has no instant as old as the cursor. */
  @Override
  public boolean stillExists(Position position) {
    Optional<String> newest = CommitSet.parse(position.token()).newest();
    if (lastRead != null && newest.isPresent() && lastRead.stillHasCommitBy(newest.get())) {
      return true;
    }
    return LoadedTable.load(context, lastProperties, commits, schemas)
        .filter(table -> newest.isEmpty() || reachesBackTo(table, newest.get()))
        .isPresent();
  }

  @Override
  public void foresee(Outlook outlook) {
    if (lastRead == null) {
      return;
    }
    if (lastRead.countsLogs()) {
      foreseeLogs(lastRead, outlook);
    }
    if (lastRead.properties().version() < Collections.max(TABLE_VERSIONS)) {
      outlook.expect(
          Outlook.Prospect.TWO_LEVEL_LISTS, "Below table version 9, Hudi writes two-level lists.");
    }
  }

  @Override
  public Optional<Location> shelter() {
    return Optional.ofNullable(lastProperties)
        .or(() -> TableProperties.read(context.storage(), unlistedFolder()))
        .filter(HudiSource::failsOnOtherFolders)
        .map(properties -> unlistedFolder().child(SHELTER));
  }

  private Location unlistedFolder() {
    return context.basePath().child(TableLayout.METADATA_FOLDER);
  }

  /**
   * Hudi applies a query's filter while it lists such a table, and parses the name of each folder
   * but its own as column=value. No marker makes it pass over one.
   */
  private static boolean failsOnOtherFolders(TableProperties properties) {
    return !properties.isOurMirror()
        && properties.flag(TableProperties.HIVE_STYLE, false)
        && properties.flag(TableProperties.URL_ENCODE, false)
        && !properties.list(TableProperties.PARTITION_FIELDS).isEmpty();
  }

  private void requireUnlistedDataPath(TableProperties properties) {
    Location root = context.mirrorRoot();
    if (failsOnOtherFolders(properties)
        && root.relativeTo(context.basePath()).isPresent()
        && root.relativeTo(unlistedFolder()).isEmpty()) {
      throw HudiHolds.SOURCE_LISTING.held(root);
    }
  }

  private static void foreseeLogs(LoadedTable table, Outlook outlook) {
    boolean isCustom = table.mergeRules().obstacle().isPresent();
    outlook.warn(
        isCustom ? HudiHolds.CUSTOM_MERGE : HudiHolds.LOG_FILES,
        "The table is merge-on-read"
            + (isCustom ? " and merged by code of its own" : "")
            + ", so each update or delete holds the mirror until a compaction. Set readOptimized to mirror its base files alone.");
  }

  private static boolean reachesBackTo(LoadedTable table, String time) {
    return table.timeline().writeTimes().floor(time) != null || !table.listArchive().isEmpty();
  }

  private static void requireKnown(TableProperties properties) {
    int version = properties.version();
    if (!TABLE_VERSIONS.contains(version)) {
      boolean isOld = version < Collections.max(TABLE_VERSIONS);
      throw (isOld ? HudiHolds.OLD_VERSION : HudiHolds.UNKNOWN_VERSION).held(version);
    }
    String tableFormat = properties.get("hoodie.table.format").orElse("native");
    if (!tableFormat.equalsIgnoreCase("native")) {
      throw HudiHolds.PLUGGABLE_FORMAT.held(tableFormat);
    }
  }
}
