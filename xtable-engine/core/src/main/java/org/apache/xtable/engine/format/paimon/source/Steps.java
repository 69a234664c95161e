package org.apache.xtable.engine.format.paimon.source;

import static java.util.stream.Collectors.toList;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.apache.xtable.engine.format.paimon.table.Bucket;
import org.apache.xtable.engine.format.paimon.table.FileEntry;
import org.apache.xtable.engine.format.paimon.table.Manifests;
import org.apache.xtable.engine.format.paimon.table.PaimonSchema;
import org.apache.xtable.engine.format.paimon.table.Snapshot;
import org.apache.xtable.engine.format.paimon.table.Vector;
import org.apache.xtable.engine.memory.MemoryAccount;
import org.apache.xtable.engine.model.ChangeKind;
import org.apache.xtable.engine.model.DataFile;
import org.apache.xtable.engine.model.FileChangeSink;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.model.RemovedFile;
import org.jspecify.annotations.Nullable;

/**
 * The difference that some consecutive commits make. Its cost follows the buckets that they touch.
 */
final class Steps {
  private final Manifests manifests;
  private final MemoryAccount memory;
  private final PaimonVersion from;
  private final PaimonVersion to;
  private final PaimonSchema schema;
  private final List<Snapshot> commits;

  /** Takes every version from the start to the end. */
  Steps(Timeline timeline, List<PaimonVersion> versions) {
    this.manifests = timeline.manifests();
    this.memory = timeline.memory();
    this.from = versions.get(0);
    this.to = versions.get(versions.size() - 1);
    this.schema = to.schema();
    this.commits =
        versions.stream().map(PaimonVersion::snapshot).distinct().skip(1).collect(toList());
    commits.forEach(Snapshot::requireKnown);
  }

  /** Goes by the entries, since writers also delete rows in commits that they call appends. */
  ChangeKind kind() {
    Tally tally = new Tally();
    manifests.forEachChange(commits, tally::add);
    if (mayChangeVectors()) {
      Map<List<Object>, Vector> before = from.vectors();
      Map<List<Object>, Vector> after = to.vectors();
      tally.removes |= !bucketsWithOtherVectors(before, after).isEmpty();
      tally.count(before, 1);
      tally.count(after, -1);
    }
    boolean addsMerge =
        schema.hasPrimaryKey() && (tally.retracts || (tally.adds && !schema.skipsLevel0()));
    if (!tally.removes && !addsMerge) {
      return ChangeKind.APPEND;
    }
    boolean keepsRows =
        schema.hasPrimaryKey()
            ? !tally.takesUpHiddenFiles && !schema.options().expiresRows()
            : tally.keepsRowCount();
    return keepsRows && commits.stream().allMatch(Snapshot::isCompaction)
        ? ChangeKind.REWRITE
        : ChangeKind.OVERWRITE;
  }

  /** What the commits did to the files that Paimon's reader shows. */
  private final class Tally {
    boolean adds;
    boolean removes;
    boolean retracts;
    boolean takesUpHiddenFiles;
    boolean lacksCounts;
    long gainedRows;

    void add(FileEntry entry) {
      if (schema.shows(entry)) {
        adds |= entry.isAdd();
        removes |= !entry.isAdd();
        retracts |= entry.isAdd() && entry.mayRetract();
        gainedRows += entry.isAdd() ? entry.rowCount() : -entry.rowCount();
      } else {
        takesUpHiddenFiles = true;
      }
    }

    void count(Map<List<Object>, Vector> vectors, int sign) {
      for (Vector vector : vectors.values()) {
        lacksCounts |= vector.cardinality().isEmpty();
        gainedRows += sign * vector.cardinality().orElse(0L);
      }
    }

    boolean keepsRowCount() {
      return gainedRows == 0 && !lacksCounts;
    }
  }

  private boolean mayChangeVectors() {
    return schema.options().hasDeletionVectors()
        && !from.snapshot().indexManifest().equals(to.snapshot().indexManifest());
  }

  private static Set<Bucket> bucketsWithOtherVectors(
      Map<List<Object>, Vector> before, Map<List<Object>, Vector> after) {
    Set<Bucket> buckets = new HashSet<>();
    Stream.of(before, after)
        .forEach(
            vectors ->
                vectors.forEach(
                    (file, vector) -> {
                      if (!areAlike(before.get(file), after.get(file))) {
                        buckets.add(vector.bucket());
                      }
                    }));
    return buckets;
  }

  private static boolean areAlike(@Nullable Vector before, @Nullable Vector after) {
    return before == null ? after == null : before.isSameAs(after);
  }

  void replay(FileChangeSink sink) {
    if (commits.isEmpty()) {
      return;
    }
    try {
      if (schema.hasPrimaryKey() || mayChangeVectors()) {
        compareBuckets(sink);
      } else {
        sumEntries(sink);
      }
    } finally {
      memory.release(this);
    }
  }

  /** For files that stand alone, which takes only the commits' own manifests. */
  private void sumEntries(FileChangeSink sink) {
    FileDescriber describer = to.describer();
    Map<List<Object>, Vector> vectors = to.vectors();
    Map<List<Object>, List<FileEntry>> deleted = new LinkedHashMap<>();
    AtomicLong bytes = new AtomicLong();
    manifests.forEachChange(
        commits,
        entry -> {
          List<FileEntry> deletes = deleted.getOrDefault(entry.fileKey(), List.of());
          if (!entry.isAdd()) {
            deleted.computeIfAbsent(entry.fileKey(), file -> new ArrayList<>(1)).add(entry);
            memory.keep(this, bytes.addAndGet(entry.heapBytes()));
          } else if (deletes.isEmpty()) {
            sink.add(describer.describe(entry, vectors, to.snapshot()));
          } else {
            deletes.remove(0);
          }
        });
    deleted.values().stream()
        .flatMap(deletes -> deletes.stream().limit(1))
        .forEach(entry -> sink.remove(describer.removed(entry)));
  }

  private void compareBuckets(FileChangeSink sink) {
    Map<List<Object>, Vector> before = from.vectors();
    Map<List<Object>, Vector> after = mayChangeVectors() ? to.vectors() : before;
    Set<Bucket> touched = bucketsWithOtherVectors(before, after);
    manifests.forEachChange(
        commits,
        entry -> {
          if (schema.shows(entry) && touched.add(entry.bucket())) {
            memory.keepFiles(this, touched.size());
          }
        });
    if (touched.isEmpty()) {
      return;
    }
    Map<Location, Map.Entry<RemovedFile, Optional<String>>> earlier = new LinkedHashMap<>();
    from.forEachFileIn(
        touched,
        before,
        (entry, file) -> {
          earlier.put(
              file.location(), Map.entry(from.describer().removed(entry), otherRowsOf(file)));
          memory.keepFiles(this, touched.size() + 2L * earlier.size());
        });
    to.forEachFileIn(
        touched,
        after,
        (entry, file) -> {
          Map.Entry<RemovedFile, Optional<String>> had = earlier.remove(file.location());
          if (had == null) {
            sink.add(file);
          } else if (!had.getValue().equals(otherRowsOf(file))
              || !areAlike(before.get(entry.fileKey()), after.get(entry.fileKey()))) {
            sink.changeDeletes(file);
          }
        });
    earlier.values().forEach(gone -> sink.remove(gone.getKey()));
  }

  private static Optional<String> otherRowsOf(DataFile file) {
    return file.otherRows().map(DataFile.OtherRows::id);
  }
}
