package org.apache.xtable.engine.format.delta.log.action;

import org.jspecify.annotations.Nullable;

/**
 * A path with its deletion vector. A remove action cancels the add action that has both the same.
 */
public final class LogicalFile {
  final String path;
  final @Nullable VectorDescriptor vector;

  public LogicalFile(String path, @Nullable VectorDescriptor vector) {
    this.path = path;
    this.vector = vector;
  }

  /** Compares the paths as they are written, as Delta's readers do. */
  public boolean isSameAs(LogicalFile other) {
    return path.equals(other.path) && vectorId().equals(other.vectorId());
  }

  private String vectorId() {
    return vector == null ? "" : vector.uniqueId();
  }
}
