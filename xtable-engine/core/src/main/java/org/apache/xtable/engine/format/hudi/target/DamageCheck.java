package org.apache.xtable.engine.format.hudi.target;

import static java.util.stream.Collectors.toList;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.xtable.engine.format.hudi.table.CommitFile;
import org.apache.xtable.engine.format.hudi.table.TimelineFile;
import org.apache.xtable.engine.format.hudi.target.index.MetadataTable;
import org.apache.xtable.engine.format.hudi.target.state.MirrorCommit;
import org.apache.xtable.engine.format.hudi.target.state.MirrorConfig;
import org.apache.xtable.engine.format.hudi.target.state.MirrorFolder;
import org.apache.xtable.engine.format.hudi.target.state.StatisticsColumns;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.spi.Json;
import org.apache.xtable.engine.storage.io.MalformedException;
import org.apache.xtable.engine.storage.io.StorageException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds out whether files of a mirror are cut or lost, as they may be after a power cut. */
final class DamageCheck {
  private static final Logger LOG = LoggerFactory.getLogger(DamageCheck.class);

  private final MirrorFolder folder;
  private final MirrorCommit head;
  private final MetadataTable metadataTable;

  DamageCheck(MirrorFolder folder, MirrorCommit head) {
    this.folder = folder;
    this.head = head;
    this.metadataTable = new MetadataTable(folder, head);
  }

  /** Describes a fault that the listing of the timeline shows. */
  Optional<String> quickly() {
    return unlessOvertaken(head.sizes().flatMap(sizes -> sizes.faultInTimeline(folder, head)));
  }

  /** Checks the metadata table too, which takes some storage calls. */
  Optional<String> thoroughly() {
    return quickly().or(() -> unlessOvertaken(faultInMetadataTable()));
  }

  private Optional<String> faultInMetadataTable() {
    List<Supplier<Optional<String>>> checks = new ArrayList<>();
    head.sizes().ifPresent(sizes -> checks.addAll(metadataTable.checksAgainst(sizes)));
    checks.add(this::faultInDefinitions);
    checks.add(this::faultInProperties);
    return folder.storage().mapAtOnce(checks, Supplier::get).stream()
        .flatMap(Optional::stream)
        .findFirst();
  }

  private Optional<String> faultInDefinitions() {
    Location file = folder.location().child(MirrorConfig.INDEX_DEFINITIONS);
    try {
      Json.required(
          Json.parse(folder.storage().readText(file).orElse("")), StatisticsColumns.DEFINITIONS);
    } catch (MalformedException cut) {
      return Optional.of(file + " is missing or cut.");
    }
    return Optional.empty();
  }

  private Optional<String> faultInProperties() {
    return metadataTable.hasProperties()
        ? Optional.empty()
        : Optional.of(
            String.format(
                "The properties of the metadata table in %s are missing or changed.",
                folder.location()));
  }

  /** A fault does not count if another writer may have replaced or expired the files meanwhile. */
  private Optional<String> unlessOvertaken(Optional<String> fault) {
    return fault.filter(found -> !folder.listing().hasStagedCommit() && folder.isAtRestAt(head));
  }

  /** Whether the retained commits form an unbroken chain, and the list of files can be loaded. */
  boolean isReadable(MirrorCache cache) {
    cache.forgetIndex();
    try {
      String parent = null;
      for (TimelineFile file : folder.retainedCommits(head)) {
        CommitFile metadata = CommitFile.read(folder.storage(), file.file());
        MirrorCommit commit = MirrorCommit.of(file.time(), metadata).orElse(null);
        if (commit == null
            || !(parent == null
                ? commit.time().equals(head.compaction().retainedFrom())
                : commit.parent().equals(parent))) {
          return false;
        }
        parent = commit.time();
      }
      cache.indexAt(folder, head).readAll();
      return true;
    } catch (RuntimeException problem) {
      if (!StorageException.isDamage(problem)) {
        throw problem;
      }
      LOG.debug("The Hudi mirror in {} is damaged", folder.location(), problem);
      return false;
    }
  }

  /**
   * Whether two commits were made on one parent, whose files readers would mix. That can happen on
   * a store where only a lease guards a staged commit: a writer that was paused past its lease may
   * replace a commit that is being unpacked.
   */
  boolean hasLostWrite() {
    return folder.storage().mayLoseWrites(folder.location())
        && (hasSiblings() || hasStrayIndexFiles());
  }

  private boolean hasSiblings() {
    List<String> times =
        folder.retainedCommits(head).stream().map(TimelineFile::time).collect(toList());
    long logs = times.stream().filter(time -> time.compareTo(head.compaction().time()) > 0).count();
    return logs != head.logNumber()
        || (times.size() > 1 && !times.get(times.size() - 2).equals(head.parent()));
  }

  /** Whether the metadata table has files of a commit that never reached the timeline. */
  private boolean hasStrayIndexFiles() {
    Set<String> stray = metadataTable.commitTimes();
    stray.removeIf(time -> time.compareTo(head.compaction().time()) < 0);
    stray.removeAll(folder.listing().timeline().writeTimes());
    // They may belong to a commit that is under way, or has been made since the folder was listed.
    return !stray.isEmpty() && folder.isAtRestAt(head);
  }
}
