package org.apache.xtable.engine.format.delta.log.action;

import org.apache.xtable.engine.memory.Codec;
import org.apache.xtable.engine.spi.Json;
import org.jspecify.annotations.Nullable;

/**
 * A path with its deletion vector. A remove action cancels the add action that has both the same.
 */
public final class LogicalFile {
  public static final Codec<LogicalFile> CODEC =
      Codec.of(
          (record, file) ->
              record
                  .putText(file.path)
                  .putText(file.vector == null ? "" : Json.write(file.vector.json)),
          record -> {
            String path = record.text();
            String vector = record.text();
            return new LogicalFile(
                path, vector.isEmpty() ? null : new VectorDescriptor(Json.parse(vector)));
          });

  final String path;
  final @Nullable VectorDescriptor vector;

  public LogicalFile(String path, @Nullable VectorDescriptor vector) {
    this.path = path;
    this.vector = vector;
  }

  public String path() {
    return path;
  }

  /** Compares the paths as they are written, as Delta's readers do. */
  public boolean isSameAs(LogicalFile other) {
    return path.equals(other.path) && vectorId().equals(other.vectorId());
  }

  private String vectorId() {
    return vector == null ? "" : vector.uniqueId();
  }
}
