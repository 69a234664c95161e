package org.apache.xtable.engine.format.paimon.source;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.xtable.engine.format.paimon.table.Column;
import org.apache.xtable.engine.format.paimon.table.PaimonSchema;
import org.apache.xtable.engine.model.ChangeKind;
import org.apache.xtable.engine.model.FileChangeSink;
import org.apache.xtable.engine.spi.SourceCommit;
import org.apache.xtable.engine.spi.SourceVersion;
import org.jspecify.annotations.Nullable;

/** One step of a {@link Timeline}: a new snapshot, or a new schema that changes no file's rows. */
final class PaimonCommit implements SourceCommit {
  private final Timeline timeline;
  private final List<PaimonVersion> versions;
  private final int index;
  private @Nullable ChangeKind kind;

  /** The step leads to the version at the index. */
  private PaimonCommit(Timeline timeline, List<PaimonVersion> versions, int index) {
    this.timeline = timeline;
    this.versions = versions;
    this.index = index;
  }

  /** Empty if a new schema may change what is read from old files, which only a listing tells. */
  static Optional<List<SourceCommit>> along(Timeline timeline, List<PaimonVersion> versions) {
    List<SourceCommit> commits = new ArrayList<>();
    for (int i = 1; i < versions.size(); i++) {
      if (!readsAlike(versions.get(i - 1).schema(), versions.get(i).schema())) {
        return Optional.empty();
      }
      commits.add(new PaimonCommit(timeline, versions, i));
    }
    return Optional.of(commits);
  }

  private static boolean readsAlike(PaimonSchema before, PaimonSchema after) {
    return before.id() == after.id()
        || (before.options().forFiles().equals(after.options().forFiles())
            && before.hasPrimaryKey() == after.hasPrimaryKey()
            && before.columns().stream()
                .allMatch(
                    column ->
                        Column.withId(after.columns(), column.id())
                            .map(now -> now.shape().equals(column.shape()))
                            .orElse(true))
            // Aggregate functions go by name, and a merged row has every column.
            && (!after.hasPrimaryKey()
                || after.skipsLevel0()
                || before.columns().equals(after.columns())));
  }

  @Override
  public SourceVersion version() {
    return versions.get(index);
  }

  @Override
  public ChangeKind kind() {
    if (kind == null) {
      kind = stepsFrom(index).kind();
    }
    return kind;
  }

  @Override
  public void replay(FileChangeSink sink) {
    stepsFrom(index).replay(sink);
  }

  @Override
  public boolean replayFrom(SourceCommit first, FileChangeSink sink) {
    stepsFrom(((PaimonCommit) first).index).replay(sink);
    return true;
  }

  private Steps stepsFrom(int first) {
    return new Steps(timeline, versions.subList(first - 1, index + 1));
  }
}
