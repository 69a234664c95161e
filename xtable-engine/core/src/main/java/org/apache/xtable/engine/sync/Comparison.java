package org.apache.xtable.engine.sync;

import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.xtable.engine.model.DataFile;
import org.apache.xtable.engine.model.FileChangeSink;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.model.Partition;
import org.apache.xtable.engine.model.RowDeletes;
import org.apache.xtable.engine.spi.MemoryBudget;
import org.apache.xtable.engine.spi.Mirror;
import org.apache.xtable.engine.spi.SourceVersion;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds a difference by comparing file lists. Only the mirror's paths are held in memory. */
final class Comparison implements Difference {
  private static final Logger LOG = LoggerFactory.getLogger(Comparison.class);
  private static final String NO_DELETES = "";

  private final MemoryBudget memory;
  private final Mirror mirror;
  private final SourceVersion version;
  private final SharedListing listing;

  private final boolean mirrorMayBeDamaged;
  private final Consumer<DataFile> checkNewFile;

  Comparison(
      MemoryBudget memory,
      Mirror mirror,
      SourceVersion version,
      SharedListing listing,
      boolean mirrorMayBeDamaged,
      Consumer<DataFile> checkNewFile) {
    this.memory = memory;
    this.mirror = mirror;
    this.version = version;
    this.listing = listing;
    this.mirrorMayBeDamaged = mirrorMayBeDamaged;
    this.checkNewFile = checkNewFile;
  }

  @Override
  public void replay(FileChangeSink sink) {
    compare(mirroredFiles(1), version::forEachFile, sink);
  }

  @Override
  public void replayWithAllFiles(
      FileChangeSink sink, Consumer<DataFile> action, Predicate<DataFile> needsFooter) {
    compare(
        mirroredFiles(listing.mirrors()),
        each -> listing.forEachFile(version, needsFooter, action.andThen(each)),
        sink);
  }

  private void compare(
      Map<Location, String> unmatched,
      Consumer<Consumer<DataFile>> sourceFiles,
      FileChangeSink sink) {
    sourceFiles.accept(
        file -> {
          String mirroredDeletes = unmatched.remove(file.location());
          if (mirroredDeletes == null) {
            sink.add(file);
            checkNewFile.accept(file);
          } else if (!mirroredDeletes.equals(
              file.deletes().map(RowDeletes::id).orElse(NO_DELETES))) {
            sink.changeDeletes(file);
          }
        });
    unmatched.keySet().forEach(file -> sink.remove(file, Partition.NONE));
  }

  /** Mirrors that share a listing have their paths in memory at the same time. */
  private Map<Location, String> mirroredFiles(long mirrorsAtOnce) {
    Map<Location, String> files = new HashMap<>();
    try {
      mirror.forEachFile(
          (file, deletes) -> {
            files.put(file, deletes.orElse(NO_DELETES));
            memory.requireRoomFor(mirrorsAtOnce * files.size());
          });
    } catch (RuntimeException problem) {
      if (!mirrorMayBeDamaged || problem instanceof MemoryBudget.ExceededException) {
        throw problem;
      }
      // The mirror is being restated, so its old entries only affect the reported counts.
      LOG.debug("Could not list the mirror's files", problem);
    }
    return files;
  }
}
