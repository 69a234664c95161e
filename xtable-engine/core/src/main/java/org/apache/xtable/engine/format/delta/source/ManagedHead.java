package org.apache.xtable.engine.format.delta.source;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BinaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.xtable.engine.api.CatalogConnection.RatifiedCommits;
import org.apache.xtable.engine.format.delta.log.DeltaFeatures;
import org.apache.xtable.engine.format.delta.log.DeltaLog;
import org.apache.xtable.engine.format.delta.log.DeltaSnapshot;
import org.apache.xtable.engine.storage.io.FileInfo;

/**
 * What can be learnt about the latest version of a table whose commits a catalog manages. A writer
 * stages a commit, the catalog ratifies or rejects it, and a ratified one is later published to the
 * log.
 */
final class ManagedHead {
  private static final Pattern STAGED_COMMIT = Pattern.compile("(00\\d{18})\\.[^.]+\\.json");
  private static final List<String> TABLE_ID_KEYS = List.of("io.unitycatalog.tableId", "ucTableId");

  private final Optional<RatifiedCommits> answer;
  private final String whyUnanswered;

  /** When each version after the published one was first proposed. Such a file proves nothing. */
  private final NavigableMap<Long, Instant> proposed;

  private ManagedHead(
      Optional<RatifiedCommits> answer,
      String whyUnanswered,
      NavigableMap<Long, Instant> proposed) {
    this.answer = answer;
    this.whyUnanswered = whyUnanswered;
    this.proposed = proposed;
  }

  /** Asks the catalog if there is one, and otherwise looks for signs of later commits. */
  static ManagedHead after(
      DeltaSnapshot published, DeltaLog log, Optional<RatifiedCommits.Lookup> catalog) {
    String problem =
        "A later sync takes them once they are published, or at once if the table is named through Unity Catalog.";
    if (catalog.isPresent()) {
      try {
        RatifiedCommits answer = catalog.get().fetch();
        if (isAbout(published, answer)) {
          return new ManagedHead(Optional.of(answer), "", new TreeMap<>());
        }
        problem =
            "The catalog's table of this name has another id than the one in this folder. Check the name.";
      } catch (RuntimeException unanswered) {
        problem = String.valueOf(unanswered.getMessage());
      }
    }
    return new ManagedHead(Optional.empty(), problem, proposedAfter(published, log));
  }

  private static boolean isAbout(DeltaSnapshot table, RatifiedCommits answer) {
    return TABLE_ID_KEYS.stream()
        .flatMap(key -> table.metadata().property(key).stream())
        .anyMatch(answer.tableId()::equals);
  }

  private static NavigableMap<Long, Instant> proposedAfter(DeltaSnapshot published, DeltaLog log) {
    List<FileInfo> files = new ArrayList<>(log.storage().list(log.folder().stagedCommits()));
    if (DeltaFeatures.hasCommitCoordinator(published.protocol())) {
      files.addAll(log.storage().list(log.folder().coordinatedCommits()));
    }
    NavigableMap<Long, Instant> times = new TreeMap<>();
    for (FileInfo file : files) {
      Matcher name = STAGED_COMMIT.matcher(file.location().name());
      if (name.matches() && Long.parseLong(name.group(1)) > published.version()) {
        times.merge(
            Long.parseLong(name.group(1)),
            Instant.ofEpochMilli(file.modificationTime()),
            BinaryOperator.minBy(Comparator.naturalOrder()));
      }
    }
    return times;
  }

  Optional<RatifiedCommits> answer() {
    return answer;
  }

  /** Says why a mirror of this version may be behind. Empty if nothing suggests so. */
  Optional<String> doubtAbout(long version) {
    return Optional.ofNullable(proposed.higherEntry(version))
        .map(
            next ->
                String.format(
                    "A catalog manages the table's commits, and only it knows whether those staged after version %s count. They go up to version %s, and the first dates from %s. %s",
                    version, proposed.lastKey(), next.getValue(), whyUnanswered));
  }
}
