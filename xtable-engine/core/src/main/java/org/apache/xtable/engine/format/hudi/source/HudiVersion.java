package org.apache.xtable.engine.format.hudi.source;

import static java.util.stream.Collectors.toList;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.api.VersionPair.TableVersion;
import org.apache.xtable.engine.format.hudi.base.BaseRows;
import org.apache.xtable.engine.format.hudi.merge.CopiedRows;
import org.apache.xtable.engine.format.hudi.merge.MergedRows;
import org.apache.xtable.engine.format.hudi.merge.RecordSchema;
import org.apache.xtable.engine.format.hudi.merge.SliceRows;
import org.apache.xtable.engine.format.hudi.table.CommitMetadata;
import org.apache.xtable.engine.format.hudi.table.SliceFile;
import org.apache.xtable.engine.format.hudi.table.TableProperties;
import org.apache.xtable.engine.format.hudi.table.TimelineFile;
import org.apache.xtable.engine.hold.HeldException;
import org.apache.xtable.engine.model.ChangeKind;
import org.apache.xtable.engine.model.DataFile;
import org.apache.xtable.engine.model.FileChangeSink;
import org.apache.xtable.engine.model.FileMetrics;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.model.Partition;
import org.apache.xtable.engine.model.Position;
import org.apache.xtable.engine.model.RemovedFile;
import org.apache.xtable.engine.model.TableDefinition;
import org.apache.xtable.engine.parquet.copy.RowReader;
import org.apache.xtable.engine.spi.History;
import org.apache.xtable.engine.spi.SourceCommit;
import org.apache.xtable.engine.spi.SourceVersion;
import org.apache.xtable.engine.spi.TableContext;
import org.jspecify.annotations.Nullable;

/** One version of a Hudi source: the table as a set of its commits leaves it. */
final class HudiVersion implements SourceVersion, History {
  private final LoadedTable table;
  private final List<TimelineFile> commits;
  private final NavigableMap<String, TimelineFile> commitsByTime = new TreeMap<>();
  private @Nullable Position position;
  private @Nullable SourceSchema schema;
  private @Nullable RecordSchema recordSchema;

  /** The commits must be in the order of {@link Timeline#commits}. */
  HudiVersion(LoadedTable table, List<TimelineFile> commits) {
    this.table = table;
    this.commits = commits;
    commits.forEach(commit -> commitsByTime.put(commit.time(), commit));
  }

  LoadedTable table() {
    return table;
  }

  NavigableMap<String, TimelineFile> commitsByTime() {
    return commitsByTime;
  }

  /** Parses the commits one by one, as far as the stream is consumed. */
  Stream<CommitMetadata> newestFirst() {
    return commitsByTime.descendingMap().values().stream().map(table::metadata);
  }

  @Override
  public Position position() {
    if (position == null) {
      position = findPosition();
    }
    return position;
  }

  private Position findPosition() {
    String token = CommitSet.of(commitsByTime.keySet(), table.timeline()).token();
    String identity = table.properties().get(TableProperties.NAME).orElseThrow();
    if (commits.isEmpty()) {
      int schemaHash = table.properties().get(SourceSchema.CREATE_SCHEMA).orElse("").hashCode();
      return new Position(identity, token + ";" + schemaHash, "0");
    }
    return new Position(identity, token, commitsByTime.lastKey());
  }

  @Override
  public TableDefinition definition() {
    return schema().definition();
  }

  /** When the last of its commits completed. */
  @Override
  public Optional<Instant> commitTime() {
    return commits.stream().map(HudiVersion::completedAt).max(Instant::compareTo);
  }

  /** Takes the time from the commit's file, since an instant's name is in its writer's zone. */
  private static Instant completedAt(TimelineFile commit) {
    return Instant.ofEpochMilli(commit.file().modificationTime());
  }

  private SourceSchema schema() {
    if (schema == null) {
      if (table.holdsOnLogs()) {
        new UncompactedLogs(this).requireNoneInActiveCommits();
      }
      schema = SourceSchema.of(this);
    }
    return schema;
  }

  @Override
  public void forEachFile(Consumer<DataFile> action) {
    SourceSchema described = schema();
    LiveFiles.forEach(this, slice -> action.accept(describe(slice, described)));
  }

  private DataFile describe(LiveSlice slice, SourceSchema described) {
    Optional<DataFile> base = slice.base().map(file -> describe(file, described));
    Optional<BaseRows> baseRows =
        slice
            .base()
            .map(file -> table.baseFiles().rowsOf(file, base.orElseThrow().size(), described));
    boolean isCopied = baseRows.filter(rows -> !rows.canBeListed()).isPresent();
    if (!slice.hasLogs() && !isCopied) {
      return base.orElseThrow();
    }
    Location root = table.context().basePath();
    SliceRows.Partitioning partitioning =
        described.partitioning().ofSliceRows(slice.group().folder());
    Optional<MergedRows> logged =
        slice.hasLogs()
            ? Optional.of(
                new MergedRows(
                    table.mergeRules(),
                    recordSchema(),
                    slice.base(),
                    baseRows,
                    slice.logs(root),
                    partitioning))
            : Optional.empty();
    RowReader rows =
        isCopied
            ? new CopiedRows(baseRows.orElseThrow(), logged, partitioning)
            : logged.orElseThrow();
    DataFile file =
        rows.replaceTheFile()
            ? new DataFile(
                slice.location(root),
                base.map(DataFile::size).orElse(0L),
                slice.modificationTime(),
                partitioning.ofFolder(),
                null,
                () -> new FileMetrics(0, Map.of()))
            : base.orElseThrow();
    return file.withOtherRows(Optional.of(rows));
  }

  private RecordSchema recordSchema() {
    if (recordSchema == null) {
      Optional<HeldException> obstacle = table.mergeRules().obstacle();
      if (obstacle.isPresent()) {
        throw obstacle.get();
      }
      recordSchema = SourceSchema.ofRecords(this);
    }
    return recordSchema;
  }

  private DataFile describe(SliceFile file, SourceSchema described) {
    TableContext context = table.context();
    Location location = file.location(context.basePath());
    long size = file.size() > 0 ? file.size() : context.storage().require(location).size();
    Supplier<FileMetrics> stored = () -> described.metrics(context.footers().of(location, size));
    SourcePartitioning partitioning = described.partitioning();
    return DataFile.describedByFooter(
        location,
        size,
        file.modificationTime(),
        () -> partitioning.of(file.group().folder(), stored),
        null,
        () -> partitioning.withoutFolderColumns(stored.get()));
  }

  @Override
  public Optional<List<SourceCommit>> commitsSince(Position earlier) {
    List<TimelineFile> unseen = commitsAfter(earlier).orElse(null);
    if (unseen == null) {
      return Optional.empty();
    }
    if (unseen.isEmpty()) {
      // The position also moves when instants are archived or abandoned, which changes no file.
      SourceCommit step = step(SliceChanges.adding(List.of()), List.of(), false, false);
      return Optional.of(position().equals(earlier) ? List.of() : List.of(step));
    }
    List<TimelineFile> applied = without(unseen);
    table.readAhead(unseen);
    if (table.mergesLogs() && table.reload().mayHaveCleanedUpAfterAny(unseen)) {
      // The logs of the versions in between may be gone.
      return Optional.empty();
    }
    if (changesCopiedFiles(applied)) {
      return Optional.empty();
    }
    List<SourceCommit> steps = new ArrayList<>();
    SupersededFiles superseded = new SupersededFiles(table);
    long keptFiles = 0;
    for (TimelineFile commit : unseen) {
      CommitMetadata metadata = table.metadata(commit);
      keptFiles += metadata.namedFiles();
      if (!table.context().memory().tryKeepFiles(HudiVersion.class, keptFiles)) {
        return Optional.empty();
      }
      Optional<List<SliceFile>> removed = superseded.by(commit, applied);
      if (removed.isEmpty()) {
        return Optional.empty();
      }
      boolean keepsRows =
          (metadata.isClustering() && !leavesOutLogs(applied))
              || (metadata.isCompaction() && table.mergesLogs());
      applied.add(commit);
      HudiVersion reached =
          applied.size() == commits.size() ? this : new HudiVersion(table, List.copyOf(applied));
      if (table.mergesLogs() && reached.reshapesLoggedRows(commit)) {
        return Optional.empty();
      }
      SliceChanges changes = reached.changesOfLastCommit(commit, removed.get(), superseded);
      // A logged update brings back a row that an earlier log deleted.
      boolean mayInsertRows =
          metadata.mayInsertRows() || (!changes.changed().isEmpty() && !metadata.onlyDeletes());
      steps.add(reached.step(changes, removed.get(), keepsRows, mayInsertRows));
    }
    return Optional.of(steps);
  }

  /** A change of schema may call for copies of files that no commit names. */
  private boolean changesCopiedFiles(List<TimelineFile> earlier) {
    if (!table.context().spec().sideFiles()) {
      return false;
    }
    Optional<String> present = SchemaHistory.newestSchema(this);
    return present.isPresent()
        && !present.equals(SchemaHistory.newestSchema(new HudiVersion(table, List.copyOf(earlier))))
        && schema().copiesForNames();
  }

  /** A change of schema may change the rows of logs that its commit does not name. */
  private boolean reshapesLoggedRows(TimelineFile lastCommit) {
    HudiVersion before = new HudiVersion(table, without(List.of(lastCommit)));
    return !before.commits.isEmpty()
        && !SourceSchema.shapeOfRecords(before).equals(SourceSchema.shapeOfRecords(this));
  }

  private SliceChanges changesOfLastCommit(
      TimelineFile commit, List<SliceFile> removed, SupersededFiles superseded) {
    CommitMetadata metadata = table.metadata(commit);
    if (table.mergesLogs()) {
      return SliceChanges.of(
          metadata, new HudiVersion(table, without(List.of(commit))), this, removed, superseded);
    }
    List<SliceFile> added = new ArrayList<>(metadata.baseFiles().values());
    added.removeIf(file -> metadata.replaced().contains(file.group()));
    return SliceChanges.adding(added);
  }

  /** Whether a read-optimized mirror lacks rows, which a clustering may then bring in. */
  private boolean leavesOutLogs(List<TimelineFile> earlier) {
    return table.properties().isMergeOnRead()
        && !table.countsLogs()
        && !new UncompactedLogs(new HudiVersion(table, List.copyOf(earlier)))
            .commitTimes()
            .isEmpty();
  }

  /** The completed write that led to this version. */
  private SourceCommit step(
      SliceChanges changes, List<SliceFile> removed, boolean keepsRows, boolean mayInsertRows) {
    return new SourceCommit() {
      @Override
      public SourceVersion version() {
        return HudiVersion.this;
      }

      @Override
      public ChangeKind kind() {
        ChangeKind ofRemoval = keepsRows ? ChangeKind.REWRITE : ChangeKind.OVERWRITE;
        boolean onlyAdds =
            removed.isEmpty() && changes.removed().isEmpty() && changes.changed().isEmpty();
        return onlyAdds ? ChangeKind.APPEND : ofRemoval;
      }

      @Override
      public boolean mayInsertRows() {
        return mayInsertRows;
      }

      @Override
      public void replay(FileChangeSink sink) {
        SourceSchema described = schema();
        for (SliceFile file : removed) {
          Partition partition = described.partitioning().ofFolder(file.group().folder());
          sink.remove(
              RemovedFile.of(file.location(table.context().basePath()), partition, file.size()));
        }
        for (LiveSlice slice : changes.removed()) {
          Partition partition = described.partitioning().ofFolder(slice.group().folder());
          sink.remove(RemovedFile.of(slice.location(table.context().basePath()), partition, 0));
        }
        changes.changed().forEach(slice -> sink.changeDeletes(describe(slice, described)));
        changes.added().forEach(slice -> sink.add(describe(slice, described)));
      }
    };
  }

  /** The commits that an earlier version lacks. Empty if the timeline can no longer tell. */
  private Optional<List<TimelineFile>> commitsAfter(Position earlier) {
    CommitSet seen = CommitSet.parse(earlier.token());
    if (!seen.leadsTo(commitsByTime.keySet(), table.timeline())
        || (seen.newest().isEmpty() && !table.listArchive().isEmpty())) {
      return Optional.empty();
    }
    return Optional.of(
        commits.stream().filter(commit -> !seen.includes(commit.time())).collect(toList()));
  }

  private List<TimelineFile> without(List<TimelineFile> later) {
    List<TimelineFile> earlier = new ArrayList<>(commits);
    earlier.removeAll(Set.copyOf(later));
    return earlier;
  }

  @Override
  public History history() {
    return this;
  }

  @Override
  public Optional<SourceVersion> versionAt(Position earlier) {
    return commitsAfter(earlier)
        .filter(later -> !table.mayHaveCleanedUpAfterAny(later))
        .map(later -> new HudiVersion(table, without(later)));
  }

  /** Time travel goes by when commits began, so it cannot leave out one that ended late. */
  @Override
  public Optional<TableVersion> addressOf(Position earlier, Location basePath) {
    String instant = CommitSet.parse(earlier.token()).newest().orElse(null);
    Predicate<TimelineFile> isIncluded = it -> instant == null || it.time().compareTo(instant) <= 0;
    return commitsAfter(earlier)
        .filter(later -> later.stream().noneMatch(isIncluded))
        .map(later -> TableVersion.of(TableFormat.HUDI, basePath.toString(), instant));
  }

  @Override
  public Optional<List<Instant>> commitTimesSince(Position earlier) {
    return commitsAfter(earlier)
        .map(later -> later.stream().map(HudiVersion::completedAt).collect(toList()));
  }

  @Override
  public Optional<List<Instant>> uncompactedCommitTimes(Position earlier) {
    if (!table.properties().isMergeOnRead()) {
      return Optional.of(List.of());
    }
    return commitsAfter(earlier)
        .map(later -> new UncompactedLogs(new HudiVersion(table, without(later))).commitTimes());
  }

  @Override
  public Optional<SourceVersion> previous() {
    if (commits.size() < 2) {
      return Optional.empty();
    }
    List<TimelineFile> earlier = commits.subList(0, commits.size() - 1);
    return table.timeline().isBeforeStart(earlier.get(earlier.size() - 1).time())
            || table.mayHaveCleanedUpAfter(commits.get(earlier.size()).time())
        ? Optional.empty()
        : Optional.of(new HudiVersion(table, earlier));
  }
}
