package org.apache.xtable.engine.format.hudi.target;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.format.hudi.table.HudiLimits;
import org.apache.xtable.engine.format.hudi.table.TableLayout;
import org.apache.xtable.engine.format.hudi.table.TimelineFile;
import org.apache.xtable.engine.format.hudi.target.index.FileIndex;
import org.apache.xtable.engine.format.hudi.target.state.FileLinks;
import org.apache.xtable.engine.format.hudi.target.state.LastCompaction;
import org.apache.xtable.engine.format.hudi.target.state.MirrorCommit;
import org.apache.xtable.engine.format.hudi.target.state.MirrorConfig;
import org.apache.xtable.engine.format.hudi.target.state.MirrorFile;
import org.apache.xtable.engine.format.hudi.target.state.MirrorFolder;
import org.apache.xtable.engine.format.hudi.target.state.MirrorListing;
import org.apache.xtable.engine.format.hudi.target.state.StatisticsColumns;
import org.apache.xtable.engine.hold.LimitReason;
import org.apache.xtable.engine.model.ColumnPath;
import org.apache.xtable.engine.model.DataFile;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.model.SplitSink;
import org.apache.xtable.engine.spi.Change;
import org.apache.xtable.engine.spi.Cursor;
import org.apache.xtable.engine.spi.TableContext;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Turns a change into a commit. If it can, the commit adds a log of the changed files to the
 * metadata table. Otherwise it restates the mirror: it lists every file in new base files.
 */
final class CommitPlanner {
  private static final Logger LOG = LoggerFactory.getLogger(CommitPlanner.class);
  private static final int MIN_LOGS = 10;
  private static final int MAX_LOGS = 100;

  /** The cost of a compaction grows with the table, so a larger table allows more logs. */
  private static final int FILES_PER_LOG_ALLOWED = 500;

  /** A larger change goes into base files, because every reader loads each log whole. */
  private static final int MAX_FILES_IN_LOG = 5_000;

  /** A restated file takes the memory of this many paths, in the index, intake and comparison. */
  private static final int PATHS_PER_RESTATED_FILE = 5;

  private static final int SMALL_HISTORY_PART = 8;

  private final TableContext context;
  private final MirrorFolder folder;
  private final @Nullable MirrorCommit head;
  private final FileIndex index;

  /** Without a head, the commit replaces whatever the folder holds. */
  CommitPlanner(
      TableContext context, MirrorFolder folder, @Nullable MirrorCommit head, FileIndex index) {
    this.context = context;
    this.folder = folder;
    this.head = head;
    this.index = index;
  }

  CommitPlan plan(Change change, MirrorSchema declared) {
    String schema = declared.avro();
    String digest = declared.digest();

    boolean sameDefinition =
        head != null
            && head.sizes().isPresent()
            && !change.mustRestate()
            && head.compaction().definitionDigest().equals(digest)
            && head.config().tableVersion() == context.spec().hudiTableVersion();
    int maxLogs =
        Math.max(MIN_LOGS, Math.min(MAX_LOGS, index.entries().size() / FILES_PER_LOG_ALLOWED));
    Optional<CommitPlan> log =
        head != null
                && sameDefinition
                && head.logNumber() < maxLogs
                && hasRoomForHistory(head.compaction().retainedFrom(), 2)
            ? log(change, schema, head)
            : Optional.empty();
    return log.orElseGet(() -> restate(change, schema, digest, sameDefinition));
  }

  private Optional<CommitPlan> log(Change change, String schema, MirrorCommit parent) {
    Optional<FileIntake> ignoringFolders =
        parent.config().isPartitioned()
            ? Optional.empty()
            : FileIntake.ignoringFolders(context, change);
    FileIntake intake =
        ignoringFolders.orElseGet(
            () ->
                new FileIntake(
                    context, change, placement(change, Optional.of(parent.config())), null));
    List<String> removed = new ArrayList<>();
    BooleanSupplier hasRoom = () -> intake.files().size() <= MAX_FILES_IN_LOG;
    FolderLayout layout = intake.layout();
    Consumer<DataFile> add =
        file -> {
          if (hasRoom.getAsBoolean()) {
            intake.add(file);
          }
        };
    Consumer<DataFile> changeDeletes =
        file -> {
          Optional<String> listed = layout.livePath(index, file.location(), file.partition());
          if (listed.isEmpty()) {
            add.accept(file);
          } else if (!intake.isListed(file)) {
            removed.add(listed.get());
          }
        };
    change.replay(
        new SplitSink(
            add,
            changeDeletes,
            file ->
                removed.add(layout.livePath(index, file.location(), file.partition()).orElse(""))),
        file -> hasRoom.getAsBoolean() && intake.needsFooter(file));
    List<MirrorFile> added = intake.files();
    Set<String> names = new HashSet<>();
    Predicate<String> hasOwnName =
        path -> index.countNamesakes(path) == 0 && names.add(TableLayout.nameOf(path));
    LastCompaction compaction = parent.compaction();
    boolean fits =
        hasRoom.getAsBoolean()
            && intake.tookEveryFile()
            && layout.fits(parent.config())
            && compaction.statistics().indexed().containsAll(intake.boundedColumns(parent.config()))
            && removed.stream().allMatch(index::isLive)
            && added.stream().map(MirrorFile::path).allMatch(hasOwnName);
    if (!fits) {
      return Optional.empty();
    }
    String time = folder.listing().nextTime(change.commitTime());
    int number = parent.logNumber() + 1;
    if (added.stream().map(MirrorFile::path).anyMatch(FileLinks::isLink)) {
      reportLinks(change, true);
    }
    reportSubfolders(change, parent.config(), added.stream().map(MirrorFile::path));
    MirrorCommit commit =
        new MirrorCommit(
                time,
                parent.time(),
                change.cursor(),
                change.limitedFiles().toJson(),
                change.sideTotals(),
                schema,
                compaction,
                number)
            .sharingFieldsWith(parent);
    GuardFiles guards = new GuardFiles(commit, newlyFilled(change, added, parent), Set.of());
    CommitPlan plan = new CommitPlan(commit, parent, folder, index, added, removed, added, guards);
    return Optional.of(plan.coveringFolders(change.skipsVersions()));
  }

  /** Whether the source deletes a partition's folder along with its files, and so our guards. */
  static boolean losesFolders(Cursor cursor) {
    return cursor.sourceFormat() == TableFormat.PARQUET;
  }

  private Set<String> newlyFilled(Change change, List<MirrorFile> added, MirrorCommit parent) {
    boolean losesGuards = losesFolders(change.cursor());
    return added.stream()
        .map(file -> FileLinks.partitionOf(file.path()))
        .filter(
            name -> parent.config().isPartitioned() && (losesGuards || !index.hasLiveFilesIn(name)))
        .collect(toSet());
  }

  private void reportSubfolders(Change change, MirrorConfig config, Stream<String> paths) {
    if (!config.isPartitioned() && paths.anyMatch(path -> !FileLinks.partitionOf(path).isEmpty())) {
      // The location is no file's, so that no other limit is forgotten.
      change
          .limitedFiles()
          .checking(context.mirrorRoot())
          .accept(HudiLimits.SUBFOLDERS, ColumnPath.ROOT);
    }
  }

  /**
   * Hudi before 1.2 fails on the link of a replaced file too, until a restatement expires it. So
   * the cause of this limit is the mirror's list of files, and no one file of the source.
   */
  private void reportLinks(Change change, boolean listsLinks) {
    BiConsumer<LimitReason, ColumnPath> found = change.limitedFiles().checking(folder.location());
    if (listsLinks) {
      found.accept(HudiLimits.LINKED_FILES, ColumnPath.ROOT);
    }
  }

  /** Reads every file and its statistics from the source again. This is our only compaction. */
  private CommitPlan restate(Change change, String schema, String digest, boolean sameDefinition) {
    Optional<MirrorConfig> current = Optional.ofNullable(head).map(MirrorCommit::config);
    // Where the source's files hold their partition columns, a move into partitions would copy all
    // of them again, and free none.
    boolean staysUnpartitioned =
        sameDefinition
            && change.definition().filesHoldPartitionColumns()
            && current.filter(MirrorConfig::isPartitioned).isEmpty();
    Optional<Placement> placement = placement(change, current.filter(it -> staysUnpartitioned));
    Optional<Boolean> wasPartitioned = current.map(MirrorConfig::isPartitioned);
    Optional<Boolean> isPartitioned = placement.map(Placement::isPartitioned);
    boolean checksAlike =
        sameDefinition && (placement.isEmpty() || isPartitioned.equals(wasPartitioned));
    FileIntake intake = takeAllFiles(change, placement, checksAlike ? index : null);
    List<MirrorFile> files = intake.files();
    MirrorConfig named = MirrorConfig.named(context.spec(), folder.properties());
    Optional<MirrorConfig> followed = current.filter(it -> !wouldStopOldReaders(it, files));
    // A mirror keeps its partitioning where it can, because changing that takes a rebuild.
    boolean prefersPartitions = isPartitioned.or(() -> wasPartitioned).orElse(!files.isEmpty());
    MirrorConfig config = intake.layout().choose(named, followed, prefersPartitions);
    MirrorCommit parent = followed.filter(config::canFollow).isPresent() ? head : null;

    // What is left of a damaged table may have files under the source commit's time.
    boolean rebuilds = parent == null && !folder.listing().files().isEmpty();
    String time = folder.listing().nextTime(rebuilds ? Instant.now() : change.commitTime());
    LastCompaction compaction =
        LastCompaction.of(
            config,
            time,
            parent == null ? time : parent.compaction().time(),
            parent == null ? time : retainedFrom(parent),
            digest,
            (parent == null ? StatisticsColumns.NONE : parent.compaction().statistics())
                .with(intake.boundedColumns(config), intake.columnNames()));

    FileIndex next =
        parent == null ? new FileIndex() : index.retainingFrom(compaction.retainedFrom());
    Set<String> unmatched = new HashSet<>(next.entries().keySet());
    unmatched.removeIf(path -> !index.isLive(path));
    List<MirrorFile> added = new ArrayList<>();
    for (MirrorFile file : files) {
      FileIndex.Entry kept = unmatched.remove(file.path()) ? next.entries().get(file.path()) : null;
      if (kept == null) {
        added.add(file);
      }
      next.add(file.path(), file.size(), kept == null ? time : kept.addedAt());
    }
    reportLinks(change, config.hasLinks() && !next.foldersWithLinks().isEmpty());
    reportSubfolders(change, config, next.entries().keySet().stream());
    MirrorCommit commit =
        new MirrorCommit(
                time,
                folder.listing().headTime(),
                change.cursor(),
                change.limitedFiles().toJson(),
                change.sideTotals(),
                schema,
                compaction,
                0)
            .sharingFieldsWith(head);
    // Files that share a name get no statistics, as readers match by name, whatever the folder.
    List<MirrorFile> described = new ArrayList<>(files);
    described.removeIf(file -> !file.hasRanges() || next.countNamesakes(file.path()) != 1);
    GuardFiles guards =
        parent == null || !sameDefinition
            ? allGuards(commit, next, files)
            : new GuardFiles(commit, newlyFilled(change, added, parent), emptiedBy(next));

    List<String> removed = List.copyOf(unmatched);
    return new CommitPlan(commit, parent, folder, next, added, removed, described, guards);
  }

  private FileIntake takeAllFiles(
      Change change, Optional<Placement> placement, @Nullable FileIndex checked) {
    FileIntake byFolders = new FileIntake(context, change, placement, checked);
    change.forEachFile(byFolders::add, byFolders::needsFooter);
    if (!byFolders.layout().lacksFolders()) {
      return byFolders;
    }
    Optional<FileIntake> byFiles = FileIntake.ignoringFolders(context, change);
    byFiles.ifPresent(intake -> change.forEachFile(intake::add, intake::needsFooter));
    return byFiles.filter(FileIntake::tookEveryFile).orElse(byFolders);
  }

  /** Empty without side files. It is that of the config, if one is given. */
  private Optional<Placement> placement(Change change, Optional<MirrorConfig> kept) {
    if (!context.spec().sideFiles()) {
      return Optional.empty();
    }
    Location root = context.mirrorRoot();
    return kept.map(config -> new Placement(root, change.definition(), config.isPartitioned()))
        .or(() -> Optional.of(Placement.chooseFor(root, change)));
  }

  /**
   * Whether the setting {@code sideFiles} has changed, and older releases of Hudi would go on
   * failing on replaced files until those expire. A rebuild ends that at once.
   */
  private boolean wouldStopOldReaders(MirrorConfig current, List<MirrorFile> files) {
    Predicate<String> isInSubfolder =
        path -> !current.isPartitioned() && !FileLinks.partitionOf(path).isEmpty();
    if (context.spec().sideFiles()) {
      return index.entries().keySet().stream().anyMatch(isInSubfolder.or(FileLinks::isLink));
    }
    return requireNonNull(head).sideTotals().isPresent()
        && files.stream().map(MirrorFile::path).anyMatch(isInSubfolder);
  }

  /** Plans a commit that changes no row and expires all older ones. The next one has to restate. */
  CommitPlan expireHistory() {
    MirrorCommit parent = requireNonNull(head);
    String time = folder.listing().nextTime(MirrorListing.parse(parent.time()));
    LastCompaction old = parent.compaction();
    LastCompaction compaction =
        LastCompaction.of(old.config(), time, old.time(), time, "", old.statistics());
    MirrorCommit commit =
        new MirrorCommit(
            time,
            parent.time(),
            parent.cursor(),
            parent.storedLimits(),
            parent.sideTotals(),
            parent.schema(),
            compaction,
            0);
    FileIndex next = index.retainingFrom(time);
    GuardFiles guards = allGuards(commit, next, List.of());
    return new CommitPlan(commit, parent, folder, next, List.of(), List.of(), List.of(), guards);
  }

  /**
   * A guard must not bring a dropped partition's folder back, since Hive would register it again
   * and refuse to rename another to it.
   *
   * @param present the files that the source is known to have now
   */
  private GuardFiles allGuards(MirrorCommit commit, FileIndex next, List<MirrorFile> present) {
    Set<String> filled =
        losesFolders(commit.cursor())
            ? present.stream().map(file -> FileLinks.partitionOf(file.path())).collect(toSet())
            : next.foldersWithFiles();
    return new GuardFiles(commit, filled, emptiedBy(next));
  }

  /** The folders that have a guard before a commit, and need none after it. */
  private Set<String> emptiedBy(FileIndex next) {
    if (head == null || !head.config().isPartitioned()) {
      return Set.of();
    }
    Set<String> emptied = index.foldersWithFiles();
    emptied.removeAll(next.foldersWithFiles());
    return emptied;
  }

  private String retainedFrom(MirrorCommit parent) {
    List<TimelineFile> commits = folder.retainedCommits(parent);
    int retained = Math.max(context.spec().retainedVersions(), 1);
    int wanted = Math.max(commits.size() - retained, 0);
    int oldest = wanted;
    // The history is cut to half the size that forces a restatement, so that the next commits can
    // be logs again.
    while (oldest < commits.size() - 1 && !hasRoomForHistory(commits.get(oldest).time(), 4)) {
      oldest++;
    }
    if (oldest > wanted) {
      LOG.warn(
          "Table {}: the HUDI mirror keeps only its last {} versions, because the files that older"
              + " ones list would not fit in the heap. Lower retainedVersions, or give the driver"
              + " more memory.",
          context.spec().name(),
          commits.size() - oldest + 1);
    }
    return commits.get(oldest).time();
  }

  /** Whether a multiple of the replaced files fits in memory. Full overwrites leave many. */
  private boolean hasRoomForHistory(String oldestCommit, int times) {
    long history = times * index.countReplacedFrom(oldestCommit);
    long live = index.entries().size() - index.countReplacedFrom(MirrorCommit.NO_PARENT);
    // A small history always passes, as dropping it would take a restatement and gain little.
    return context.memory().hasRoomForFiles(history + PATHS_PER_RESTATED_FILE * live)
        || context.memory().hasRoomForFiles(SMALL_HISTORY_PART * history);
  }
}
