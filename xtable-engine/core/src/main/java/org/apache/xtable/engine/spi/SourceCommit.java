package org.apache.xtable.engine.spi;

import java.util.Optional;
import org.apache.xtable.engine.model.ChangeKind;
import org.apache.xtable.engine.model.FileChangeSink;

/** The step from one version of a source to a later one. */
public interface SourceCommit {
  /** The version that this step leads to. */
  SourceVersion version();

  ChangeKind kind();

  /**
   * Streams what changed, described by the definition of {@link #version}. May be called more than
   * once.
   *
   * @throws HeldException if the change cannot be described
   */
  void replay(FileChangeSink sink);

  /**
   * The steps from an earlier one of the same backlog to this one as a single step, if the source
   * can tell its change without going through them.
   */
  default Optional<SourceCommit> startingWith(SourceCommit first) {
    return Optional.empty();
  }
}
