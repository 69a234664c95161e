package org.apache.xtable.engine.sync.change;

import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.xtable.engine.memory.MemoryAccount;
import org.apache.xtable.engine.model.DataFile;
import org.apache.xtable.engine.model.FileChangeSink;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.model.Partition;
import org.apache.xtable.engine.model.RowDeletes;
import org.apache.xtable.engine.spi.MirrorSnapshot;
import org.apache.xtable.engine.spi.SourceVersion;
import org.apache.xtable.engine.storage.io.StorageException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds a difference by comparing file lists. Only the mirror's paths are held in memory. */
public final class Comparison implements Difference {
  private static final Logger LOG = LoggerFactory.getLogger(Comparison.class);
  private static final String NO_DELETES = "";

  private static final int PART_FOR_COUNTS = 8;

  private final MemoryAccount memory;
  private final MirrorSnapshot mirror;
  private final SourceVersion version;
  private final SharedReads reads;
  private final boolean isRestating;
  private final Consumer<DataFile> checkNewFile;

  public Comparison(
      MemoryAccount memory,
      MirrorSnapshot mirror,
      SourceVersion version,
      SharedReads reads,
      boolean isRestating,
      Consumer<DataFile> checkNewFile) {
    this.memory = memory;
    this.mirror = mirror;
    this.version = version;
    this.reads = reads;
    this.isRestating = isRestating;
    this.checkNewFile = checkNewFile;
  }

  @Override
  public void replay(FileChangeSink sink, Predicate<DataFile> needsFooter) {
    try {
      Map<Location, String> mirrored = mirroredFiles();
      compare(
          mirrored,
          sink,
          file -> {},
          file -> !mirrored.containsKey(file.location()) && needsFooter.test(file));
    } finally {
      memory.release(this);
    }
  }

  @Override
  public void replayWithAllFiles(
      FileChangeSink sink, Consumer<DataFile> action, Predicate<DataFile> needsFooter) {
    try {
      compare(mirroredFiles(), sink, action, needsFooter);
    } finally {
      memory.release(this);
    }
  }

  private void compare(
      Map<Location, String> unmatched,
      FileChangeSink sink,
      Consumer<DataFile> action,
      Predicate<DataFile> needsFooter) {
    requireRoomForNewFiles(unmatched.size());
    Consumer<DataFile> each = action.andThen(file -> match(file, unmatched, sink));
    // Mirrors that share a listing have their paths in memory at the same time.
    if (memory.hasRoomForFiles((long) reads.mirrors() * unmatched.size())) {
      reads.forEachFile(version, each, needsFooter);
    } else {
      FilePipeline.run(version, memory, each);
    }
    unmatched.keySet().forEach(file -> sink.remove(file, Partition.NONE));
  }

  private void match(DataFile file, Map<Location, String> unmatched, FileChangeSink sink) {
    String mirroredDeletes = unmatched.remove(file.location());
    if (mirroredDeletes == null) {
      sink.add(file);
      checkNewFile.accept(file);
    } else if (!mirroredDeletes.equals(file.deletes().map(RowDeletes::id).orElse(NO_DELETES))) {
      sink.changeDeletes(file);
    }
  }

  /** Counting takes seconds, where reading footers up to the limit can take an hour. */
  private void requireRoomForNewFiles(long mirrored) {
    if (version.mayHaveMoreFilesThan(memory.maxFiles() + mirrored)) {
      AtomicLong beyondMirror = new AtomicLong(-mirrored);
      version.forEachFile(file -> memory.requireRoomForFiles(beyondMirror.incrementAndGet()));
    }
  }

  private Map<Location, String> mirroredFiles() {
    // A restatement needs the old entries only for the reported counts, and the room for itself.
    long most = isRestating ? memory.maxFiles() / PART_FOR_COUNTS : Long.MAX_VALUE;
    Map<Location, String> files = new HashMap<>();
    try {
      mirror.forEachFile(
          (file, deletes) -> {
            if (files.size() < most) {
              files.put(file, deletes.orElse(NO_DELETES));
              memory.keepFiles(this, files.size());
            }
          });
    } catch (RuntimeException problem) {
      if (!isRestating || !StorageException.isDamage(problem)) {
        throw problem;
      }

      LOG.debug("Could not list the mirror's files", problem);
    }
    return files;
  }
}
