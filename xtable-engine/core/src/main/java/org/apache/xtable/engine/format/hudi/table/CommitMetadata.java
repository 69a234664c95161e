package org.apache.xtable.engine.format.hudi.table;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.apache.xtable.engine.memory.Codec;
import org.apache.xtable.engine.storage.Storage;
import org.apache.xtable.engine.storage.io.FileInfo;
import org.apache.xtable.engine.storage.io.MalformedException;
import org.jspecify.annotations.Nullable;

/**
 * What a source's commit has done. The lists of a large one may spill, and are then read anew in
 * each sync.
 */
public final class CommitMetadata {
  /** A commit of this size names about 10,000 files, and many more only if it replaces them. */
  private static final long LARGEST_ON_HEAP = 4 << 20;

  private final Storage storage;
  private final FileInfo file;
  private final CommitFile commit;
  private Files files;

  private final class Files {
    private final List<BooleanSupplier> closures = new ArrayList<>();
    private final Map<FileGroup, SliceFile> baseFiles = newMap(SliceFile.CODEC);
    private final Map<FileGroup, String> previousTimes = newMap(Codec.TEXT);
    private final Map<FileGroup, String> previousNames = newMap(Codec.TEXT);
    private final Map<FileGroup, Boolean> replaced = newMap(Codec.FLAG);
    private final List<SliceFile> logFiles = new ArrayList<>();
    private boolean hasInserts;

    private <V> Map<FileGroup, V> newMap(Codec<V> codec) {
      if (!isLarge()) {
        return new HashMap<>();
      }
      GroupMap<V> map = new GroupMap<>(storage.memory(), codec);
      closures.add(map::isClosed);
      return map;
    }

    private CommitFile read(Storage from) {
      return CommitFile.read(from, file, this::addWrite, group -> replaced.put(group, true));
    }

    private void addWrite(String folder, Function<String, @Nullable String> write) {
      hasInserts |= !"0".equals(write.apply("numInserts"));
      String path = write.apply("path");
      if (path == null) {
        return;
      }
      String sizeText = Objects.requireNonNullElse(write.apply("fileSizeInBytes"), "0");
      long size = MalformedException.parsing(null, () -> Long.parseLong(sizeText));
      SliceFile written =
          SliceFile.of(folder, TableLayout.nameOf(path), size, file.modificationTime())
              .orElse(null);
      if (written == null) {
        return;
      }
      if (written.isLog()) {
        logFiles.add(written);
        storage.memory().requireRoomForFiles(logFiles.size());
        return;
      }
      baseFiles.put(written.group(), written);
      String previousTime = write.apply("prevCommit");
      if (previousTime != null && !previousTime.isEmpty() && !previousTime.equals("null")) {
        previousTimes.putIfAbsent(written.group(), previousTime);
      }
      String previousName = write.apply("prevBaseFile");
      if (previousName != null && !previousName.isEmpty()) {
        previousNames.putIfAbsent(written.group(), TableLayout.nameOf(previousName));
      }
    }
  }

  /** The commit is first read through {@code ahead}, a view of the storage that is not kept. */
  public CommitMetadata(Storage storage, Storage ahead, FileInfo file) {
    this.storage = storage;
    this.file = file;
    this.files = new Files();
    this.commit = files.read(ahead);
  }

  private boolean isLarge() {
    return file.size() > LARGEST_ON_HEAP;
  }

  private boolean hasLostFiles() {
    return isLarge() && files.closures.stream().anyMatch(BooleanSupplier::getAsBoolean);
  }

  private Files files() {
    if (hasLostFiles()) {
      Files again = new Files();
      again.read(storage);
      files = again;
    }
    return files;
  }

  public long namedFiles() {
    return (long) files.baseFiles.size() + files.logFiles.size() + files.replaced.size();
  }

  /** At most this many: lists that have not spilled stay on the heap after their sync. */
  public long filesOnHeap() {
    return hasLostFiles() ? files.logFiles.size() : namedFiles();
  }

  public Map<FileGroup, SliceFile> baseFiles() {
    return files().baseFiles;
  }

  public List<SliceFile> logFiles() {
    return files.logFiles;
  }

  /** For each file group that got a new base file, the instant that wrote the one before. */
  public Map<FileGroup, String> previousTimes() {
    return files().previousTimes;
  }

  /** The name of that earlier base file, which only recent releases of Hudi record. */
  public Optional<String> previousName(FileGroup group) {
    return Optional.ofNullable(files().previousNames.get(group));
  }

  public Set<FileGroup> replaced() {
    return files().replaced.keySet();
  }

  public Optional<String> extra(String key) {
    return commit.extra(key);
  }

  /** False if every written file counts no inserts, in an operation that looks its keys up. */
  public boolean mayInsertRows() {
    return files.hasInserts || !(commit.operation().startsWith("UPSERT") || onlyDeletes());
  }

  public boolean isCompaction() {
    return commit.operation().equals("COMPACT");
  }

  public boolean onlyDeletes() {
    return commit.operation().startsWith("DELETE");
  }

  public boolean isClustering() {
    return commit.operation().equals("CLUSTER");
  }
}
