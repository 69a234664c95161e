package org.apache.xtable.engine.format.delta.source;

import static java.util.stream.Collectors.toList;

import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.api.TableVersion;
import org.apache.xtable.engine.format.delta.log.DeltaLog;
import org.apache.xtable.engine.format.delta.log.DeltaSnapshot;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.model.Position;
import org.apache.xtable.engine.spi.History;
import org.apache.xtable.engine.spi.SourceVersion;

/** Looks up the versions of a Delta source that came before a given one. */
final class DeltaHistory implements History {
  private final DeltaLog log;
  private final long newest;
  private final Function<DeltaSnapshot, SourceVersion> versions;

  DeltaHistory(DeltaLog log, long newest, Function<DeltaSnapshot, SourceVersion> versions) {
    this.log = log;
    this.newest = newest;
    this.versions = versions;
  }

  @Override
  public Optional<SourceVersion> versionAt(Position earlier) {
    return log.at(Long.parseLong(earlier.version()))
        .map(versions)
        .filter(version -> version.position().equals(earlier));
  }

  @Override
  public Optional<TableVersion> addressOf(Position earlier, Location basePath) {
    return Optional.of(new TableVersion(TableFormat.DELTA, basePath.toString(), earlier.version()));
  }

  @Override
  public Optional<List<Instant>> commitTimesSince(Position earlier) {
    long start = Long.parseLong(earlier.version());
    if (start > newest || versionAt(earlier).isEmpty()) {
      return Optional.empty();
    }
    return Optional.of(
        log.list().commits().subMap(start, false, newest, true).values().stream()
            .map(commit -> Instant.ofEpochMilli(commit.modificationTime()))
            .collect(toList()));
  }
}
