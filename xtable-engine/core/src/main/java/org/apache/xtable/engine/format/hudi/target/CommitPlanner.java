package org.apache.xtable.engine.format.hudi.target;

import static java.util.Objects.requireNonNull;

import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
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
import org.apache.xtable.engine.memory.SpillList;
import org.apache.xtable.engine.memory.SpillSet;
import org.apache.xtable.engine.model.ColumnPath;
import org.apache.xtable.engine.model.DataFile;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.model.RemovedFile;
import org.apache.xtable.engine.model.SplitSink;
import org.apache.xtable.engine.spi.Change;
import org.apache.xtable.engine.spi.Cursor;
import org.apache.xtable.engine.spi.TableContext;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Turns a change into a commit. If it can, the commit adds a log of the changed files to the
 * metadata table. Otherwise it lists every file in new base files.
 */
final class CommitPlanner {
  private static final Logger LOG = LoggerFactory.getLogger(CommitPlanner.class);
  private static final int MIN_LOGS = 10;
  private static final int MAX_LOGS = 100;

  /** The cost of a compaction grows with the table, so a larger table allows more logs. */
  private static final int FILES_PER_LOG_ALLOWED = 500;

  /** A larger change goes into base files, because every reader loads each log whole. */
  private static final int MAX_FILES_IN_LOG = 5_000;

  /** The history is weighed as if each live file took the memory of this many paths. */
  private static final int PATHS_PER_LIVE_FILE = 5;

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
    // With side files a compaction may move files to other folders, which takes the source's list.
    boolean mayTakeDifference =
        head != null && sameDefinition && !(context.spec().sideFiles() && isCompactionDue(head));
    Optional<CommitPlan> byDifference =
        mayTakeDifference ? takeDifference(change, schema, requireNonNull(head)) : Optional.empty();
    return byDifference.orElseGet(() -> restate(change, declared, sameDefinition));
  }

  private boolean isCompactionDue(MirrorCommit parent) {
    long allowed = parent.compaction().liveFiles() / FILES_PER_LOG_ALLOWED;
    return parent.logNumber() >= Math.max(MIN_LOGS, Math.min(MAX_LOGS, allowed))
        || !hasRoomForHistory(parent, parent.compaction().retainedFrom(), 2);
  }

  /** Empty if the change takes a restatement. */
  private Optional<CommitPlan> takeDifference(Change change, String schema, MirrorCommit parent) {
    Optional<FileIntake> ignoringFolders =
        parent.config().isPartitioned()
            ? Optional.empty()
            : FileIntake.ignoringFolders(context, change);
    try (FileIntake intake =
            ignoringFolders.orElseGet(
                () ->
                    new FileIntake(
                        context, change, placement(change, Optional.of(parent.config())), null));
        SpillSet removed = new SpillSet(context.memory())) {
      if (!replay(change, intake, removed) || !fitsInLog(intake, parent)) {
        return Optional.empty();
      }
      return Optional.of(
          isCompactionDue(parent)
              ? compact(change, schema, parent, intake.files(), removed)
              : log(change, schema, parent, intake.files(), removed));
    }
  }

  /** Returns false if the change is too large for a log, or removes a file that is not live. */
  private boolean replay(Change change, FileIntake intake, SpillSet removed) {
    AtomicBoolean knowsRemoved = new AtomicBoolean(true);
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
    Consumer<RemovedFile> remove =
        file ->
            layout
                .livePath(index, file.location(), file.partition())
                .ifPresentOrElse(removed::add, () -> knowsRemoved.set(false));
    change.replay(
        new SplitSink(add, changeDeletes, remove),
        file -> hasRoom.getAsBoolean() && intake.needsFooter(file));
    return hasRoom.getAsBoolean() && knowsRemoved.get();
  }

  private boolean fitsInLog(FileIntake intake, MirrorCommit parent) {
    Set<String> indexed = parent.compaction().statistics().indexed();
    if (!intake.tookEveryFile()
        || !intake.layout().fits(parent.config())
        || !indexed.containsAll(intake.boundedColumns(parent.config()))) {
      return false;
    }
    Set<String> taken = new HashSet<>();
    for (MirrorFile file : intake.files()) {
      // Readers match statistics by a file's name, whatever its folder.
      boolean isNew =
          indexed.isEmpty()
              ? !index.isListed(file.path()) && taken.add(file.path())
              : index.countNamesakes(file.path()) == 0
                  && taken.add(TableLayout.nameOf(file.path()));
      if (!isNew) {
        return false;
      }
    }
    return true;
  }

  private CommitPlan log(
      Change change,
      String schema,
      MirrorCommit parent,
      SpillList<MirrorFile> added,
      SpillSet removed) {
    boolean hasLinks = false;
    boolean hasSubfolders = false;
    for (MirrorFile file : added) {
      hasLinks |= FileLinks.isLink(file.path());
      hasSubfolders |= !FileLinks.partitionOf(file.path()).isEmpty();
    }
    if (hasLinks) {
      reportLinks(change, true);
    }
    reportSubfolders(change, parent.config(), hasSubfolders);
    String time = folder.listing().nextTime(change.commitTime());
    MirrorCommit commit =
        commitOf(change, time, schema, parent.compaction(), parent.logNumber() + 1);
    ChangedFiles files = changedFiles(parent, added, removed);
    GuardFiles guards = new GuardFiles(commit, newlyFilled(change, added, parent), Set.of());
    return new CommitPlan(commit, parent, folder, index, files, guards)
        .coveringFolders(change.skipsVersions());
  }

  /** Writes new base files from the index and the change, with no listing of the source. */
  private CommitPlan compact(
      Change change,
      String schema,
      MirrorCommit parent,
      SpillList<MirrorFile> added,
      SpillSet removed) {
    LastCompaction old = parent.compaction();
    String time = folder.listing().nextTime(change.commitTime());
    String retainedFrom = retainedFrom(parent);
    FileIndex next = new FileIndex(context.memory());
    next.takeOver(index, old.config(), retainedFrom, path -> {});
    added.forEach(file -> next.add(file.path(), file.size(), time, old.config()));
    removed.forEach(path -> next.replace(path, time));
    reportListed(change, old.config(), next);
    LastCompaction compaction =
        LastCompaction.of(
            old.config(),
            time,
            old.time(),
            retainedFrom,
            old.definitionDigest(),
            old.statistics(),
            next.countLive());
    MirrorCommit commit = commitOf(change, time, schema, compaction, 0);
    ChangedFiles files = changedFiles(parent, added, removed);
    if (!old.statistics().indexed().isEmpty()) {
      files.statistics().carryOver(folder, parent, next);
    }
    GuardFiles guards = new GuardFiles(commit, newlyFilled(change, added, parent), emptiedBy(next));
    return new CommitPlan(commit, parent, folder, next, files, guards);
  }

  private ChangedFiles changedFiles(
      MirrorCommit parent, SpillList<MirrorFile> added, SpillSet removed) {
    ChangedFiles files = new ChangedFiles(context.memory());
    for (MirrorFile file : added) {
      files.added().add(file.withoutRanges());
      if (!parent.compaction().statistics().indexed().isEmpty()) {
        files.describe(file, parent.config());
      }
    }
    removed.forEach(files.removed()::add);
    return files;
  }

  /** To be called once all limits have been reported. */
  private MirrorCommit commitOf(
      Change change, String time, String schema, LastCompaction compaction, int logNumber) {
    return new MirrorCommit(
            time,
            folder.listing().headTime(),
            change.cursor(),
            change.limitedFiles().toJson(),
            change.sideTotals(),
            schema,
            compaction,
            logNumber)
        .sharingFieldsWith(head);
  }

  /** Whether the source deletes a partition's folder along with its files, and so our guards. */
  static boolean losesFolders(Cursor cursor) {
    return cursor.sourceFormat() == TableFormat.PARQUET;
  }

  private Set<String> newlyFilled(Change change, Iterable<MirrorFile> added, MirrorCommit parent) {
    Set<String> filled = parent.config().isPartitioned() ? foldersOf(added) : new HashSet<>();
    if (!losesFolders(change.cursor())) {
      filled.removeIf(index::hasLiveFilesIn);
    }
    return filled;
  }

  private static Set<String> foldersOf(Iterable<MirrorFile> files) {
    Set<String> folders = new HashSet<>();
    files.forEach(file -> folders.add(FileLinks.partitionOf(file.path())));
    return folders;
  }

  private void reportListed(Change change, MirrorConfig config, FileIndex listed) {
    reportLinks(change, config.hasLinks() && !listed.foldersWithLinks().isEmpty());
    reportSubfolders(change, config, listed.hasSubfolders());
  }

  private void reportSubfolders(Change change, MirrorConfig config, boolean hasSubfolders) {
    if (!config.isPartitioned() && hasSubfolders) {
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

  /** Reads every file and its statistics from the source again. */
  private CommitPlan restate(Change change, MirrorSchema declared, boolean sameDefinition) {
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
    // A mirror keeps its partitioning where it can, because changing that takes a rebuild.
    Optional<Boolean> prefersPartitions = isPartitioned.or(() -> wasPartitioned);
    index.readAll();
    try (FileIntake intake = takeAllFiles(change, placement, checksAlike ? index : null)) {
      MirrorConfig named = MirrorConfig.named(context.spec(), folder.properties());
      Optional<MirrorConfig> followed =
          current.filter(it -> !wouldStopOldReaders(it, intake.files()));
      MirrorConfig config =
          intake
              .layout()
              .choose(named, followed, prefersPartitions.orElse(!intake.files().isEmpty()));
      MirrorCommit parent = followed.filter(config::canFollow).isPresent() ? head : null;
      return listAll(change, declared, intake, config, parent, sameDefinition);
    }
  }

  private CommitPlan listAll(
      Change change,
      MirrorSchema declared,
      FileIntake intake,
      MirrorConfig config,
      @Nullable MirrorCommit parent,
      boolean sameDefinition) {
    SpillList<MirrorFile> present = intake.files();

    // What is left of a damaged table may have files under the source commit's time.
    boolean rebuilds = parent == null && !folder.listing().files().isEmpty();
    String time = folder.listing().nextTime(rebuilds ? Instant.now() : change.commitTime());
    LastCompaction compaction =
        LastCompaction.of(
            config,
            time,
            parent == null ? time : parent.compaction().time(),
            parent == null ? time : retainedFrom(parent),
            declared.digest(),
            (parent == null ? StatisticsColumns.NONE : parent.compaction().statistics())
                .with(intake.boundedColumns(config), intake.columnNames()),
            present.size());
    FileIndex next = new FileIndex(context.memory());
    ChangedFiles files = new ChangedFiles(context.memory());
    boolean revivesFiles = false;
    for (MirrorFile file : present) {
      Optional<String> addedAt =
          parent == null
              ? Optional.empty()
              : index.liveEntry(file.path()).map(FileIndex.Entry::addedAt);
      if (next.add(file.path(), file.size(), addedAt.orElse(time), config) && addedAt.isEmpty()) {
        files.added().add(file.withoutRanges());
        revivesFiles |= parent != null && index.isListed(file.path());
      }
    }
    if (parent != null) {
      next.takeOver(index, config, compaction.retainedFrom(), files.removed()::add);
      files.removed().forEach(path -> next.replace(path, time));
    }
    reportListed(change, config, next);
    MirrorCommit commit = commitOf(change, time, declared.avro(), compaction, 0);
    if (!compaction.statistics().indexed().isEmpty()) {
      for (MirrorFile file : present) {
        // Files that share a name get no statistics, as readers match by name, whatever the folder.
        if (next.countNamesakes(file.path()) == 1) {
          files.describe(file, config);
        }
      }
    }
    GuardFiles guards =
        parent == null || !sameDefinition
            ? allGuards(commit, next, present)
            : new GuardFiles(commit, newlyFilled(change, files.added(), parent), emptiedBy(next));
    return new CommitPlan(commit, parent, folder, next, files, guards).revivingFiles(revivesFiles);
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
  private boolean wouldStopOldReaders(MirrorConfig current, Iterable<MirrorFile> files) {
    if (context.spec().sideFiles()) {
      return (!current.isPartitioned() && index.hasSubfolders())
          || !index.foldersWithLinks().isEmpty();
    }
    return requireNonNull(head).sideTotals().isPresent()
        && !current.isPartitioned()
        && foldersOf(files).stream().anyMatch(name -> !name.isEmpty());
  }

  /** Plans a commit that changes no row and expires all older ones. The next one has to restate. */
  CommitPlan expireHistory() {
    MirrorCommit parent = requireNonNull(head);
    String time = folder.listing().nextTime(MirrorListing.parse(parent.time()));
    LastCompaction old = parent.compaction();
    LastCompaction compaction =
        LastCompaction.of(
            old.config(), time, old.time(), time, "", old.statistics(), old.liveFiles());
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
    FileIndex next = new FileIndex(context.memory());
    next.takeOver(index, old.config(), time, path -> {});
    GuardFiles guards = allGuards(commit, next, List.of());
    return new CommitPlan(commit, parent, folder, next, new ChangedFiles(context.memory()), guards);
  }

  /**
   * A guard must not bring a dropped partition's folder back, since Hive would register it again
   * and refuse to rename another to it.
   *
   * @param present the files that the source is known to have now
   */
  private GuardFiles allGuards(MirrorCommit commit, FileIndex next, Iterable<MirrorFile> present) {
    Set<String> filled =
        losesFolders(commit.cursor()) ? foldersOf(present) : next.foldersWithFiles();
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
    while (oldest < commits.size() - 1
        && !hasRoomForHistory(parent, commits.get(oldest).time(), 4)) {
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
  private boolean hasRoomForHistory(MirrorCommit parent, String oldestCommit, int times) {
    long history = times * index.countReplacedFrom(oldestCommit);
    long live = parent.compaction().liveFiles();
    // A history that is no larger than the table passes, as dropping it would gain little.
    return history <= 2 * live
        || context.memory().hasRoomForFiles(history + PATHS_PER_LIVE_FILE * live);
  }
}
