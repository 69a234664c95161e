package org.apache.xtable.engine.format.hudi.source;

import java.util.Collections;
import java.util.Optional;
import java.util.Set;
import org.apache.xtable.engine.api.SyncRequest;
import org.apache.xtable.engine.format.hudi.table.HudiHolds;
import org.apache.xtable.engine.format.hudi.table.TableProperties;
import org.apache.xtable.engine.hold.Holds;
import org.apache.xtable.engine.hold.Statements;
import org.apache.xtable.engine.model.Position;
import org.apache.xtable.engine.spi.Source;
import org.apache.xtable.engine.spi.SourceVersion;
import org.apache.xtable.engine.spi.TableContext;
import org.jspecify.annotations.Nullable;

/** Reads a Hudi table from its timeline, its folders and its files' footers. */
public final class HudiSource implements Source {
  private static final Set<Integer> TABLE_VERSIONS = Set.of(6, 8, 9);

  private final TableContext context;
  private final ParsedCommits commits;
  private @Nullable LoadedTable lastRead;

  public HudiSource(TableContext context) {
    this.context = context;
    this.commits = new ParsedCommits(context);
  }

  @Override
  public boolean exists() {
    return load().filter(table -> !table.isMirror()).isPresent();
  }

  @Override
  public Optional<SourceVersion> head(SyncRequest request) {
    LoadedTable table = load().orElse(null);
    lastRead = table;
    if (table == null) {
      return Optional.empty();
    }
    commits.forgetAllBut(table.timeline().commits());
    if (table.isMirror()) {
      throw Holds.SOURCE_IS_MIRROR.held("Hudi", context.basePath());
    }
    requireKnown(table.properties());
    // A DataFrame's first write creates the table some time before it gives it a schema.
    boolean hasSchema =
        !table.timeline().commits().isEmpty()
            || table.properties().get(SourceSchema.CREATE_SCHEMA).isPresent();
    return hasSchema
        ? Optional.of(new HudiVersion(table, table.timeline().commits()))
        : Optional.empty();
  }

  @Override
  public Optional<Statements> statements(SyncRequest request) {
    return Optional.ofNullable(lastRead)
        .map(table -> new HudiStatements(table, request.catalogName()));
  }

  /** A Hudi table has no id. One that was created again has no trace of an instant so old. */
  @Override
  public boolean stillExists(Position position) {
    return load()
        .filter(
            table ->
                CommitSet.parse(position.token())
                    .newest()
                    .map(newest -> reachesBackTo(table, newest))
                    .orElse(true))
        .isPresent();
  }

  private static boolean reachesBackTo(LoadedTable table, String time) {
    return table.timeline().writeTimes().floor(time) != null || !table.listArchive().isEmpty();
  }

  private Optional<LoadedTable> load() {
    return TableProperties.read(context.storage(), LoadedTable.metadataFolder(context))
        .map(properties -> new LoadedTable(context, properties, commits));
  }

  private static void requireKnown(TableProperties properties) {
    if (!TABLE_VERSIONS.contains(properties.version())) {
      throw (properties.version() < Collections.max(TABLE_VERSIONS)
              ? HudiHolds.OLD_VERSION
              : HudiHolds.UNKNOWN_VERSION)
          .held(properties.version());
    }
    String tableFormat = properties.get("hoodie.table.format").orElse("native");
    if (!tableFormat.equalsIgnoreCase("native")) {
      throw HudiHolds.PLUGGABLE_FORMAT.held(tableFormat);
    }
    HudiVersion.requireParquet(properties.get(TableProperties.FILE_FORMAT).orElse("parquet"));
  }
}
