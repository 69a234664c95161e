package org.apache.xtable.engine.sync.change;

import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.apache.xtable.engine.model.ChangeKind;
import org.apache.xtable.engine.model.DataFile;
import org.apache.xtable.engine.model.FileChangeSink;
import org.apache.xtable.engine.model.Position;
import org.apache.xtable.engine.model.TableDefinition;
import org.apache.xtable.engine.spi.DeleteResolver;
import org.apache.xtable.engine.spi.SourceVersion;

/** A {@link SourceVersion} that any thread may use, since each call runs on the source's thread. */
public final class Version {
  private final SourceThread source;
  private final SourceVersion version;
  private final Position position;
  private final Optional<Instant> commitTime;

  Version(SourceThread source, SourceVersion version) {
    this.source = source;
    this.version = version;
    this.position = source.ask(version::position);
    this.commitTime = source.ask(version::commitTime);
  }

  public Position position() {
    return position;
  }

  /** For the thread that called the sync, once the mirrors' threads have ended. */
  public SourceVersion unshared() {
    return version;
  }

  public TableDefinition definition() {
    return source.ask(version::definition);
  }

  /** The present, if the source does not tell or its clock is ahead. */
  Instant commitTime() {
    Instant now = Instant.now();
    return commitTime.filter(now::isAfter).orElse(now);
  }

  public boolean isBehind(Position other) {
    return source.ask(() -> version.isBehind(other));
  }

  public boolean mayHaveReplacedFilesSince(Position earlier) {
    return source.ask(() -> version.mayHaveReplacedFilesSince(earlier));
  }

  public Optional<Version> previous() {
    return source.ask(() -> version.previous().map(source::share));
  }

  /** Whether the source's history leads from an earlier position to this version. */
  public boolean descendsFrom(Position earlier) {
    return source.ask(() -> version.history().commitTimesSince(earlier).isPresent());
  }

  /** Empty if the source can no longer read that version. */
  public Optional<Version> ancestorAt(Position earlier) {
    return source.ask(() -> version.history().versionAt(earlier).map(source::share));
  }

  /** The commits that lead here from an earlier position. Empty if they cannot be read. */
  public Optional<List<Fold>> backlogSince(Position earlier) {
    return source.ask(() -> version.commitsSince(earlier).map(commits -> Fold.of(source, commits)));
  }

  public boolean hasRewriteSince(Position earlier) {
    return source.ask(
        () ->
            version.commitsSince(earlier).orElse(List.of()).stream()
                .anyMatch(commit -> commit.kind() == ChangeKind.REWRITE));
  }

  /** Runs an action for each file, on the source's thread, and reads no footer ahead. */
  public void visitFiles(Consumer<DataFile> action) {
    source.run(() -> version.forEachFile(action));
  }

  DeleteResolver deleteResolver(DeleteResolver.Mirrored mirror, Optional<Position> position) {
    return source.ask(() -> version.deleteResolver(mirror, position));
  }

  /** Lists this version's files, each as an add, and sends them through the filter to the sink. */
  void list(
      UnaryOperator<FileChangeSink> filter, Predicate<DataFile> needsFooter, FileChangeSink sink) {
    source.stream(
        Query.of(List.of(position), all -> version.forEachFile(all::add), filter, needsFooter),
        sink);
  }
}
