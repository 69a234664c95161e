package org.apache.xtable.engine.sync;

import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.xtable.engine.model.DataFile;
import org.apache.xtable.engine.model.FileChangeSink;
import org.apache.xtable.engine.spi.SourceCommit;

/** The files by which a version differs from a mirror. */
interface Difference {
  void replay(FileChangeSink sink);

  /** Streams the difference to the sink, and every file of the version to the action. */
  void replayWithAllFiles(
      FileChangeSink sink, Consumer<DataFile> action, Predicate<DataFile> needsFooter);

  static Difference of(SourceCommit commit) {
    return new Difference() {
      @Override
      public void replay(FileChangeSink sink) {
        commit.replay(sink);
      }

      @Override
      public void replayWithAllFiles(
          FileChangeSink sink, Consumer<DataFile> action, Predicate<DataFile> needsFooter) {
        commit.version().forEachFile(action);
        commit.replay(sink);
      }
    };
  }
}
