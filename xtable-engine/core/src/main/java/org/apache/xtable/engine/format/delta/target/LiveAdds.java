package org.apache.xtable.engine.format.delta.target;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.xtable.engine.format.delta.log.DeltaLog;
import org.apache.xtable.engine.format.delta.log.action.AddFile;
import org.apache.xtable.engine.format.delta.log.action.LogicalFile;
import org.apache.xtable.engine.format.delta.log.action.RemoveFile;
import org.apache.xtable.engine.memory.MemoryAccount;

/** The files that are live in a mirror before a restatement, which pairs them with its own. */
final class LiveAdds {
  private final DeltaLog log;
  private final long version;
  private final Map<String, LogicalFile> byRows;

  /** The files that are live more than once, as they can be after a lost write. */
  private final List<LogicalFile> repeated;

  private LiveAdds(
      DeltaLog log, long version, Map<String, LogicalFile> byRows, List<LogicalFile> repeated) {
    this.log = log;
    this.version = version;
    this.byRows = byRows;
    this.repeated = repeated;
  }

  /** A version below 0 has no files. */
  static LiveAdds read(DeltaLog log, long version, MemoryAccount memory) {
    LiveAdds live = new LiveAdds(log, version, new HashMap<>(), new ArrayList<>());
    if (version >= 0) {
      log.forEachBareAdd(
          version,
          add -> {
            if (live.byRows.putIfAbsent(live.rowsOf(add), add.logicalFile()) != null) {
              live.repeated.add(add.logicalFile());
            }
            memory.keepFiles(LiveAdds.class, live.byRows.size() + live.repeated.size());
          });
    }
    return live;
  }

  LiveAdds copy() {
    return new LiveAdds(log, version, new HashMap<>(byRows), repeated);
  }

  /**
   * Takes out the file that has the same rows as a new action, even if its path is spelled
   * differently.
   */
  Optional<LogicalFile> takeSameAs(AddFile add) {
    return byRows.isEmpty() ? Optional.empty() : Optional.ofNullable(byRows.remove(rowsOf(add)));
  }

  /** Removes the files that are left. Their sizes and partitions are read again, to save memory. */
  void removeLeft(long time, Consumer<RemoveFile> output) {
    if (!byRows.isEmpty()) {
      log.forEachBareAdd(
          version,
          add -> {
            LogicalFile left = byRows.get(rowsOf(add));
            if (left != null && left.isSameAs(add.logicalFile())) {
              output.accept(RemoveFile.withRowsOf(add, time));
            }
          });
    }
    repeated.forEach(file -> output.accept(RemoveFile.of(file, time, true)));
  }

  private String rowsOf(AddFile add) {
    return log.locate(add) + "\n" + AddWriter.deletesId(add).orElse("");
  }
}
