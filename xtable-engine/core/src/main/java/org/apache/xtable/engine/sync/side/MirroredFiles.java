package org.apache.xtable.engine.sync.side;

import java.lang.ref.SoftReference;
import java.util.List;
import java.util.Optional;
import org.apache.xtable.engine.hold.CannotSyncException;
import org.apache.xtable.engine.memory.Codec;
import org.apache.xtable.engine.memory.SpillMap;
import org.apache.xtable.engine.model.DataFile;
import org.apache.xtable.engine.model.FileChangeSink;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.model.RowDeletes;
import org.apache.xtable.engine.model.SplitSink;
import org.apache.xtable.engine.side.SideTotals;
import org.apache.xtable.engine.spi.Cursor;
import org.apache.xtable.engine.spi.MirrorSnapshot;
import org.apache.xtable.engine.spi.TableContext;
import org.apache.xtable.engine.storage.io.StorageException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The files that a mirror has before one commit. They are listed when first asked for, unless this
 * driver made the last commit and remembers them.
 */
public final class MirroredFiles {
  private static final Logger LOG = LoggerFactory.getLogger(MirroredFiles.class);
  private static final String REMOVED = "removed";

  /**
   * What a driver remembers of one mirror. It counts only while the stored cursor, whose generation
   * rises with each commit, and the stored totals are those of its commit. It may name a file that
   * the target left out for having no rows, which a target takes as it does without side files.
   */
  public static final class Remembered {
    private List<?> commit = List.of();
    private SoftReference<@Nullable MirrorIndex> index = new SoftReference<>(null);
  }

  private final TableContext table;
  private final MirrorSnapshot mirror;
  private final boolean mayBeDamaged;
  private final Remembered remembered;
  private List<?> commit;
  private @Nullable MirrorIndex index;

  /** By path, the new id of its deletes or {@link #REMOVED}. Null unless a difference was given. */
  private @Nullable SpillMap<String> changes;

  private boolean wasListedWhole;

  MirroredFiles(
      TableContext table, MirrorSnapshot mirror, boolean mayBeDamaged, Remembered remembered) {
    this.table = table;
    this.mirror = mirror;
    this.mayBeDamaged = mayBeDamaged;
    this.remembered = remembered;
    this.commit = mayBeDamaged ? List.of() : commitOf(mirror.cursor(), mirror.sideTotals());
    MirrorIndex known = remembered.index.get();
    remembered.index.clear();
    if (known != null && commit.equals(remembered.commit) && known.isWorthKeeping()) {
      index = known;
    } else if (known != null) {
      known.close();
    }
  }

  /** Empty for a commit that cannot be told from others, or needs no index. */
  private static List<?> commitOf(Optional<Cursor> cursor, Optional<SideTotals> totals) {
    return totals.isPresent() && cursor.filter(at -> at.generation() > 0).isPresent()
        ? List.of(cursor.orElseThrow(), totals.get())
        : List.of();
  }

  synchronized MirrorIndex all() {
    if (index == null) {
      MirrorIndex listed = new MirrorIndex(table);
      try {
        mirror.forEachFile(listed::put);
      } catch (RuntimeException problem) {
        if (!mayBeDamaged || !StorageException.isDamage(problem)) {
          listed.close();
          throw problem;
        }
        LOG.debug("Could not list the mirror's files", problem);
      }
      index = listed;
    }
    return index;
  }

  List<Location> standingFor(Location file) {
    return all().standingFor(file);
  }

  /** Notes the difference on its way to the target, which may ask for it more than once. */
  FileChangeSink following(FileChangeSink target) {
    forgetChanges();
    SpillMap<String> noted = new SpillMap<>(table.memory(), Codec.TEXT);
    changes = noted;
    return new SplitSink(
        file -> target.add(note(file, noted)),
        file -> target.changeDeletes(note(file, noted)),
        file -> {
          noted.put(file.location().toString(), REMOVED);
          target.remove(file);
        });
  }

  private static DataFile note(DataFile file, SpillMap<String> changes) {
    changes.put(file.location().toString(), file.deletes().map(RowDeletes::id).orElse(""));
    return file;
  }

  /** The target may now commit other files than a difference has named. */
  void listedWhole() {
    wasListedWhole = true;
  }

  /** Moves on to the commit, which has been applied. */
  void committed(Cursor cursor, Optional<SideTotals> totals) {
    boolean isKnown = !commit.isEmpty() && !wasListedWhole;
    commit = List.of();
    MirrorIndex files = index;
    if (isKnown && files != null && changes != null) {
      try {
        changes.forEach(
            (path, deletesId) -> {
              if (deletesId.equals(REMOVED)) {
                files.remove(new Location(path));
              } else {
                files.put(new Location(path), Optional.of(deletesId));
              }
            });
        commit = commitOf(Optional.of(cursor), totals);
      } catch (CannotSyncException noRoom) {
        LOG.debug("Could not remember the mirror's files", noRoom);
      }
    }
  }

  /** Leaves the files to the next commit, or gives their room back. */
  void release() {
    forgetChanges();
    if (index != null && commit.isEmpty()) {
      index.close();
    } else if (index != null) {
      remembered.commit = commit;
      remembered.index = new SoftReference<>(index);
    }
  }

  private void forgetChanges() {
    if (changes != null) {
      changes.close();
    }
  }
}
