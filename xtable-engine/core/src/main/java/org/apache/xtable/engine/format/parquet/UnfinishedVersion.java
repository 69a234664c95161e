package org.apache.xtable.engine.format.parquet;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.xtable.engine.hold.HeldException;
import org.apache.xtable.engine.model.DataFile;
import org.apache.xtable.engine.model.Position;
import org.apache.xtable.engine.model.TableDefinition;
import org.apache.xtable.engine.spi.SourceCommit;
import org.apache.xtable.engine.spi.SourceVersion;

/** The head while a write is in progress. Every mirror is ahead of it, and so stays as it is. */
final class UnfinishedVersion implements SourceVersion {
  private final String identity;
  private final HeldException hold;

  UnfinishedVersion(String identity, HeldException hold) {
    this.identity = identity;
    this.hold = hold;
  }

  @Override
  public Position position() {
    return new Position(identity, requireNonNull(hold.getMessage()), "unfinished");
  }

  @Override
  public boolean isBehind(Position position) {
    return true;
  }

  @Override
  public TableDefinition definition() {
    throw hold;
  }

  @Override
  public void forEachFile(Consumer<DataFile> action) {
    throw hold;
  }

  @Override
  public Optional<List<SourceCommit>> commitsSince(Position earlier) {
    return Optional.empty();
  }

  @Override
  public Optional<SourceVersion> previous() {
    return Optional.empty();
  }
}
