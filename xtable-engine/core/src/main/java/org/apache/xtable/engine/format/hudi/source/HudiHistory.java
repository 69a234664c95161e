package org.apache.xtable.engine.format.hudi.source;

import static java.util.stream.Collectors.toList;

import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.api.TableVersion;
import org.apache.xtable.engine.format.hudi.table.TimelineFile;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.model.Position;
import org.apache.xtable.engine.spi.History;
import org.apache.xtable.engine.spi.SourceVersion;

/** The versions of a Hudi source that came before a given one. */
final class HudiHistory implements History {
  private final HudiVersion version;

  HudiHistory(HudiVersion version) {
    this.version = version;
  }

  @Override
  public Optional<SourceVersion> versionAt(Position earlier) {
    return version
        .commitsAfter(earlier)
        .filter(later -> oldest(later).filter(version.table()::mayHaveCleanedUpAfter).isEmpty())
        .map(later -> new HudiVersion(version.table(), version.without(later)));
  }

  /** Time travel goes by when commits began, so it cannot leave out one that ended late. */
  @Override
  public Optional<TableVersion> addressOf(Position earlier, Location basePath) {
    String instant = CommitSet.parse(earlier.token()).newest().orElse(null);
    Predicate<String> isIncluded = time -> instant == null || time.compareTo(instant) <= 0;
    return version
        .commitsAfter(earlier)
        .filter(later -> oldest(later).filter(isIncluded).isEmpty())
        .map(later -> new TableVersion(TableFormat.HUDI, basePath.toString(), instant));
  }

  /** Takes the times from the commits' files, since an instant's name is in its writer's zone. */
  @Override
  public Optional<List<Instant>> commitTimesSince(Position earlier) {
    return version.commitsAfter(earlier).map(HudiHistory::fileTimes);
  }

  private static List<Instant> fileTimes(List<TimelineFile> commits) {
    return commits.stream()
        .map(commit -> Instant.ofEpochMilli(commit.file().modificationTime()))
        .collect(toList());
  }

  private static Optional<String> oldest(List<TimelineFile> commits) {
    return commits.stream().map(TimelineFile::time).min(Comparator.naturalOrder());
  }
}
