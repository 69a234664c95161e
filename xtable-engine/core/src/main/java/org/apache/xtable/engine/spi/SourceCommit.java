package org.apache.xtable.engine.spi;

import org.apache.xtable.engine.model.ChangeKind;
import org.apache.xtable.engine.model.FileChangeSink;

/** The step from one version of a source to a later one. */
public interface SourceCommit {
  /** The version that this step leads to. */
  SourceVersion version();

  ChangeKind kind();

  /** False if the source's log says that the step only deleted or updated rows. */
  default boolean mayInsertRows() {
    return true;
  }

  /**
   * Streams what changed, described by the definition of {@link #version}. May be called more than
   * once.
   *
   * @throws HeldException if the change cannot be described
   */
  void replay(FileChangeSink sink);

  /**
   * Streams the sum of the steps from an earlier one of the same backlog to this one. Returns
   * false, and streams nothing, if the source has to go through them one by one.
   */
  default boolean replayFrom(SourceCommit first, FileChangeSink sink) {
    return false;
  }
}
