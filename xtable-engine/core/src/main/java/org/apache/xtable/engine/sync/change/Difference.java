package org.apache.xtable.engine.sync.change;

import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.xtable.engine.model.DataFile;
import org.apache.xtable.engine.model.FileChangeSink;
import org.apache.xtable.engine.model.Position;

/** The files by which a version differs from a mirror. */
public interface Difference {
  /** The predicate tells which of the added files' footers will be asked for. */
  void replay(FileChangeSink sink, Predicate<DataFile> needsFooter);

  /** Streams the difference to the sink, and every file of the version to the action. */
  void replayWithAllFiles(
      FileChangeSink sink, Consumer<DataFile> action, Predicate<DataFile> needsFooter);

  default boolean skipsVersions() {
    return true;
  }

  static Difference of(Position from, Fold commit, SharedReads reads) {
    return new Difference() {
      @Override
      public boolean skipsVersions() {
        return commit.skipsVersions();
      }

      @Override
      public void replay(FileChangeSink sink, Predicate<DataFile> needsFooter) {
        reads.replay(from, commit, sink, needsFooter);
      }

      @Override
      public void replayWithAllFiles(
          FileChangeSink sink, Consumer<DataFile> action, Predicate<DataFile> needsFooter) {
        reads.forEachFile(commit.version(), action, needsFooter);
        commit.replay(sink);
      }
    };
  }
}
