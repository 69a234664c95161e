package org.apache.xtable.engine.format.hudi.source;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.xtable.engine.format.hudi.table.CommitMetadata;
import org.apache.xtable.engine.format.hudi.table.FileGroup;
import org.apache.xtable.engine.format.hudi.table.SliceFile;

/** How one commit of a merge-on-read table changes the slices whose logs a mirror merges. */
final class SliceChanges {
  private final List<LiveSlice> added = new ArrayList<>();
  private final List<LiveSlice> changed = new ArrayList<>();
  private final List<LiveSlice> removed = new ArrayList<>();

  /** For a table whose logs do not count. */
  static SliceChanges adding(List<SliceFile> baseFiles) {
    SliceChanges changes = new SliceChanges();
    baseFiles.forEach(file -> changes.added.add(new LiveSlice(file.group()).over(file)));
    return changes;
  }

  /** Looks only at the file groups that the commit names. */
  static SliceChanges of(
      CommitMetadata commit,
      HudiVersion before,
      HudiVersion after,
      List<SliceFile> superseded,
      SupersededFiles archive) {
    Set<FileGroup> touched = new HashSet<>(commit.baseFiles().keySet());
    commit.logFiles().forEach(log -> touched.add(log.group()));
    Set<FileGroup> perhapsWithoutBase = new HashSet<>(touched);
    perhapsWithoutBase.addAll(commit.replaced());
    superseded.forEach(file -> perhapsWithoutBase.remove(file.group()));

    List<LiveSlice> now = LiveFiles.slicesOf(after, touched, archive);
    now.stream()
        .filter(slice -> slice.base().isPresent() && !commit.baseFiles().containsKey(slice.group()))
        .forEach(slice -> perhapsWithoutBase.remove(slice.group()));
    Map<FileGroup, LiveSlice> onlyLogs = new HashMap<>();
    LiveFiles.slicesOf(before, perhapsWithoutBase, archive).stream()
        .filter(slice -> slice.base().isEmpty())
        .forEach(slice -> onlyLogs.put(slice.group(), slice));

    SliceChanges changes = new SliceChanges();
    for (LiveSlice slice : now) {
      boolean isNew =
          slice.base().isPresent()
              ? commit.baseFiles().containsKey(slice.group())
              : onlyLogs.remove(slice.group()) == null;
      (isNew ? changes.added : changes.changed).add(slice);
    }
    changes.removed.addAll(onlyLogs.values());
    return changes;
  }

  private SliceChanges() {}

  List<LiveSlice> added() {
    return added;
  }

  /** The slices that keep their base file, or still have none, and have other logs. */
  List<LiveSlice> changed() {
    return changed;
  }

  /** The slices of logs alone that the commit compacted or replaced. */
  List<LiveSlice> removed() {
    return removed;
  }
}
