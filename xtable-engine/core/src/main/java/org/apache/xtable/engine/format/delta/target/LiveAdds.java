package org.apache.xtable.engine.format.delta.target;

import java.util.BitSet;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.apache.xtable.engine.format.delta.log.DeltaLog;
import org.apache.xtable.engine.format.delta.log.action.Action;
import org.apache.xtable.engine.format.delta.log.action.AddFile;
import org.apache.xtable.engine.format.delta.log.action.LogicalFile;
import org.apache.xtable.engine.format.delta.log.action.RemoveFile;
import org.apache.xtable.engine.memory.Codec;
import org.apache.xtable.engine.memory.SpillList;
import org.apache.xtable.engine.memory.SpillMap;
import org.apache.xtable.engine.model.Location;

/** The files that are live in a mirror before a restatement, which pairs them with its own. */
final class LiveAdds implements AutoCloseable {
  private static final Codec<Entry> ENTRIES =
      Codec.of(
          (record, entry) -> {
            LogicalFile.CODEC.write(record, entry.file);
            record.putLong(entry.number).putLong(entry.fingerprint).putText(entry.deletesId);
          },
          record ->
              new Entry(
                  LogicalFile.CODEC.read(record),
                  (int) record.number(),
                  record.number(),
                  record.text()));

  private final DeltaLog log;
  private final long version;
  private final boolean areOurs;
  private final SpillMap<Entry> byRows;

  /** The files that are live more than once, as they can be after a lost write. */
  private final SpillList<LogicalFile> repeated;

  /** The numbers of the entries that the present attempt has paired. */
  private final BitSet paired = new BitSet();

  private static final class Entry {
    private final LogicalFile file;
    private final int number;
    private final long fingerprint;

    /** Empty if the file has no vector. */
    private final String deletesId;

    Entry(LogicalFile file, int number, long fingerprint, String deletesId) {
      this.file = file;
      this.number = number;
      this.fingerprint = fingerprint;
      this.deletesId = deletesId;
    }
  }

  private LiveAdds(DeltaLog log, long version, boolean areOurs) {
    this.log = log;
    this.version = version;
    this.areOurs = areOurs;
    this.byRows = new SpillMap<>(log.storage().memory(), ENTRIES);
    this.repeated = new SpillList<>(log.storage().memory(), LogicalFile.CODEC);
  }

  /**
   * A version below 0 has no files.
   *
   * @param areOurs whether we wrote all actions, and readers find just these. Only then does a
   *     restatement leave out an action that the log has already.
   */
  static LiveAdds read(DeltaLog log, long version, boolean areOurs) {
    LiveAdds live = new LiveAdds(log, version, areOurs);
    try {
      if (areOurs) {
        log.forEachAdd(version, live::put);
      } else if (version >= 0) {
        log.forEachBareAdd(version, live::put);
      }
      return live;
    } catch (RuntimeException problem) {
      live.close();
      throw problem;
    }
  }

  private void put(AddFile add) {
    Entry entry =
        new Entry(
            add.logicalFile(),
            byRows.size(),
            areOurs ? add.fingerprint() : 0,
            AddWriter.deletesId(add).orElse(""));
    if (byRows.putIfAbsent(rowsOf(add), entry) != null) {
      repeated.add(entry.file);
    }
  }

  /** Streams each file with the id of its deletes, which spares reading the log again. */
  void forEachFile(BiConsumer<Location, Optional<String>> action) {
    byRows.forEach(
        (rows, entry) ->
            action.accept(
                log.locate(entry.file.path()),
                Optional.of(entry.deletesId).filter(id -> !id.isEmpty())));
  }

  void startAttempt() {
    paired.clear();
  }

  /**
   * Passes on what it takes for a new action to be live, in place of the one that has the same rows
   * even if its path is spelled differently. That is no data change, as streams have seen the rows.
   *
   * @param mayBeReplaced whether the path may hold another file by now, which caches tell by its
   *     time
   */
  void restate(AddFile add, boolean mayBeReplaced, long time, Consumer<Action> output) {
    Entry before = byRows.isEmpty() ? null : byRows.get(rowsOf(add));
    if (before == null || paired.get(before.number)) {
      output.accept(add.withDataChange(true));
      return;
    }
    paired.set(before.number);
    if (!before.file.isSameAs(add.logicalFile())) {
      output.accept(RemoveFile.of(before.file, time, false));
    } else if (areOurs
        && !mayBeReplaced
        && add.vector().isEmpty()
        && before.fingerprint == add.fingerprint()) {
      return;
    }
    output.accept(add.withDataChange(false));
  }

  /** Removes the files that are left. Their sizes and partitions are read again, to save room. */
  void removeLeft(long time, Consumer<Action> output) {
    if (paired.cardinality() < byRows.size()) {
      log.forEachBareAdd(
          version,
          add -> {
            Entry left = byRows.get(rowsOf(add));
            if (left != null && !paired.get(left.number) && left.file.isSameAs(add.logicalFile())) {
              output.accept(RemoveFile.withRowsOf(add, time));
            }
          });
    }
    repeated.forEach(file -> output.accept(RemoveFile.of(file, time, true)));
  }

  private String rowsOf(AddFile add) {
    return log.keyOf(log.locate(add)) + "\n" + AddWriter.deletesId(add).orElse("");
  }

  @Override
  public void close() {
    byRows.close();
    repeated.close();
  }
}
