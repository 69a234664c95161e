package org.apache.xtable.engine.sync.change;

import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.xtable.engine.model.DataFile;
import org.apache.xtable.engine.model.FileChangeSink;

/** The files by which a version differs from a mirror. */
public interface Difference {
  /** Streams the difference. The predicate tells the added files whose footers are needed. */
  void replay(FileChangeSink sink, Predicate<DataFile> needsFooter);

  /**
   * Streams every file of the version to the action.
   *
   * @param counter gets the difference, on any thread, and must not look into the files
   */
  void replayWithAllFiles(
      FileChangeSink counter, Consumer<DataFile> action, Predicate<DataFile> needsFooter);

  /** Whether files may have come and gone in versions that the mirror never has. */
  boolean skipsVersions();
}
