package org.apache.xtable.engine.sync.change;

import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.xtable.engine.memory.Codec;
import org.apache.xtable.engine.memory.MemoryAccount;
import org.apache.xtable.engine.memory.SpillMap;
import org.apache.xtable.engine.model.DataFile;
import org.apache.xtable.engine.model.FileChangeSink;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.model.RemovedFile;
import org.apache.xtable.engine.model.RowDeletes;
import org.apache.xtable.engine.model.SplitSink;
import org.apache.xtable.engine.spi.MirrorSnapshot;
import org.apache.xtable.engine.storage.io.StorageException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds a difference by comparing file lists. Only the mirror's paths are kept, and they spill. */
public final class Comparison implements Difference {
  private static final Logger LOG = LoggerFactory.getLogger(Comparison.class);
  private static final String NO_DELETES = "";

  private final MemoryAccount memory;
  private final MirrorSnapshot mirror;
  private final Version version;
  private final boolean isRestating;
  private final Consumer<DataFile> checkNewFile;

  public Comparison(
      SourceThread source,
      MirrorSnapshot mirror,
      Version version,
      boolean isRestating,
      Consumer<DataFile> checkNewFile) {

    this.memory = source.memory();
    this.mirror = mirror;
    this.version = version;
    this.isRestating = isRestating;
    this.checkNewFile = checkNewFile;
  }

  @Override
  public boolean skipsVersions() {
    return true;
  }

  @Override
  public void replay(FileChangeSink sink, Predicate<DataFile> needsFooter) {
    compare(
        sink,
        unmatched ->
            version.list(
                changed -> SplitSink.onlyAdds(file -> match(file, unmatched, changed)),
                needsFooter,
                sink));
  }

  @Override
  public void replayWithAllFiles(
      FileChangeSink counter, Consumer<DataFile> action, Predicate<DataFile> needsFooter) {
    compare(
        counter,
        unmatched ->
            version.list(
                all ->
                    SplitSink.onlyAdds(
                        file -> {
                          all.add(file);
                          match(file, unmatched, counter);
                        }),
                needsFooter,
                SplitSink.onlyAdds(action)));
  }

  /** The listing takes each of the source's files out of the map. Those left count as removed. */
  private void compare(FileChangeSink sink, Consumer<SpillMap<String>> listing) {
    try (SpillMap<String> unmatched = new SpillMap<>(memory, Codec.TEXT)) {
      listMirror(unmatched);
      listing.accept(unmatched);
      unmatched.forEach((file, deletes) -> sink.remove(RemovedFile.at(new Location(file))));
    }
  }

  private void match(DataFile file, SpillMap<String> unmatched, FileChangeSink sink) {
    String mirroredDeletes = unmatched.remove(file.location().toString());
    if (mirroredDeletes == null) {
      sink.add(file);
      checkNewFile.accept(file);
    } else if (file.keyDeletes().isPresent()
        || file.otherRows().isPresent()
        || !mirroredDeletes.equals(file.deletes().map(RowDeletes::id).orElse(NO_DELETES))) {
      sink.changeDeletes(file);
    }
  }

  private void listMirror(SpillMap<String> deletesIds) {
    try {
      mirror.forEachFile(
          (file, deletes) -> deletesIds.put(file.toString(), deletes.orElse(NO_DELETES)));
    } catch (RuntimeException problem) {
      if (!isRestating || !StorageException.isDamage(problem)) {
        throw problem;
      }

      LOG.debug("Could not list the mirror's files", problem);
    }
  }
}
