package org.apache.xtable.engine.inspect;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.xtable.engine.api.SyncResult;
import org.apache.xtable.engine.api.SyncStatus;
import org.apache.xtable.engine.hold.HeldException;
import org.apache.xtable.engine.model.FileChangeSink;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.model.SplitSink;
import org.apache.xtable.engine.parallel.Parallel;
import org.apache.xtable.engine.spi.Cursor;
import org.apache.xtable.engine.spi.MirrorSnapshot;
import org.apache.xtable.engine.spi.SourceCommit;
import org.apache.xtable.engine.spi.TableContext;
import org.apache.xtable.engine.storage.Storage;
import org.apache.xtable.engine.storage.io.StorageException;
import org.apache.xtable.engine.sync.SeenMirror;

/** Finds out whether readers fail on a mirror that is not current. */
final class Breakage {
  private Breakage() {}

  /** Says what is wrong, if anything is. */
  static Optional<String> of(SeenMirror seen, SyncResult dryRun) {
    if (seen.isMalformed()) {
      return Optional.of("Its metadata is damaged.");
    }
    MirrorSnapshot mirror = seen.mirror().orElse(null);
    if (mirror == null || mirror.damage().isPresent()) {
      return seen.mirror().flatMap(MirrorSnapshot::damage);
    }
    boolean keepsItsFiles =
        dryRun.status() == SyncStatus.UP_TO_DATE
            || (dryRun.status() == SyncStatus.SYNCED && dryRun.filesRemoved() == 0);
    if (keepsItsFiles || mirror.cursor().isEmpty()) {
      return Optional.empty();
    }
    TableContext table = seen.sync().table();
    Optional<Set<Location>> removed = removedSince(mirror.cursor().get(), seen);
    if (removed.isPresent() && missing(removed.get(), table.storage()).isEmpty()) {
      return Optional.empty();
    }
    Set<Location> suspects = new HashSet<>();
    mirror.forEachFile(
        (file, deletes) -> {
          if (removed.isEmpty() || removed.get().contains(file)) {
            suspects.add(file);
            table.memory().keepFiles(Breakage.class, suspects.size());
          }
        });
    List<Location> gone = missing(suspects, table.storage());
    return gone.stream()
        .findFirst()
        .map(
            file -> String.format("%s of its data files are gone, such as %s.", gone.size(), file));
  }

  /** The files that the source has removed since. Empty if its history cannot tell. */
  private static Optional<Set<Location>> removedSince(Cursor cursor, SeenMirror seen) {
    Set<Location> removed = new HashSet<>();
    FileChangeSink sink =
        new SplitSink(
            file -> {},
            file -> {},
            file -> {
              removed.add(file.location());
              seen.sync().table().memory().keepFiles(Breakage.class, removed.size());
            });
    try {
      Optional<List<SourceCommit>> backlog =
          seen.head()
              .flatMap(
                  head ->
                      seen.sync().positionOf(cursor, head.position()).flatMap(head::commitsSince));
      backlog.ifPresent(commits -> commits.forEach(commit -> commit.replay(sink)));
      return backlog.map(commits -> removed);
    } catch (HeldException held) {
      return Optional.empty();
    } catch (RuntimeException problem) {
      if (StorageException.isDamage(problem)) {
        return Optional.empty();
      }
      throw problem;
    }
  }

  /** One call for each folder. */
  private static List<Location> missing(Set<Location> files, Storage storage) {
    List<List<Location>> folders =
        List.copyOf(files.stream().collect(groupingBy(Location::parent)).values());
    return Parallel.map(
            folders,
            wanted -> {
              Set<Location> unseen = new HashSet<>(wanted);
              if (wanted.size() == 1) {
                unseen.removeIf(storage::exists);
              } else {
                storage
                    .list(wanted.get(0).parent())
                    .forEach(file -> unseen.remove(file.location()));
              }
              return unseen;
            })
        .stream()
        .flatMap(Set::stream)
        .collect(toList());
  }
}
