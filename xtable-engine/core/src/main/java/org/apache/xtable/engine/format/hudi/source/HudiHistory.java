package org.apache.xtable.engine.format.hudi.source;

import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.api.TableVersion;
import org.apache.xtable.engine.format.hudi.table.TimelineFile;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.model.Position;
import org.apache.xtable.engine.spi.History;
import org.apache.xtable.engine.spi.SourceVersion;

/** The versions before one of a Hudi source. */
final class HudiHistory implements History {
  private final LoadedTable table;
  private final List<TimelineFile> commits;

  /** The commits are in the timeline's order. */
  HudiHistory(LoadedTable table, List<TimelineFile> commits) {
    this.table = table;
    this.commits = commits;
  }

  @Override
  public Optional<SourceVersion> versionAt(Position earlier) {
    return commitsSince(earlier)
        .filter(
            later ->
                later.stream()
                    .map(TimelineFile::time)
                    .min(Comparator.naturalOrder())
                    .filter(table::mayHaveCleanedUpAfter)
                    .isEmpty())
        .map(
            later ->
                new HudiVersion(
                    table,
                    commits.stream().filter(commit -> !later.contains(commit)).collect(toList())));
  }

  /** Time travel takes in every commit that began earlier, also one that ended later. */
  @Override
  public Optional<TableVersion> addressOf(Position earlier, Location basePath) {
    String instant = CommitSet.parse(earlier.token()).newest().orElse(null);
    return commitsSince(earlier)
        .filter(
            later ->
                later.stream()
                    .allMatch(commit -> instant != null && commit.time().compareTo(instant) > 0))
        .map(later -> new TableVersion(TableFormat.HUDI, basePath.toString(), instant));
  }

  /** By the files' times, since an instant's name is in its writer's zone. */
  @Override
  public Optional<List<Instant>> commitTimesSince(Position earlier) {
    return commitsSince(earlier)
        .map(
            later ->
                later.stream()
                    .map(commit -> Instant.ofEpochMilli(commit.file().modificationTime()))
                    .collect(toList()));
  }

  private Optional<List<TimelineFile>> commitsSince(Position earlier) {
    CommitSet seen = CommitSet.parse(earlier.token());
    boolean leadsHere =
        seen.leadsTo(commits.stream().map(TimelineFile::time).collect(toSet()), table.timeline())
            && (seen.newest().isPresent() || table.listArchive().isEmpty());
    return leadsHere
        ? Optional.of(
            commits.stream().filter(commit -> !seen.includes(commit.time())).collect(toList()))
        : Optional.empty();
  }
}
