package org.apache.xtable.engine.format.paimon.source;

import static java.util.stream.Collectors.toList;

import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.apache.xtable.engine.format.paimon.table.Bucket;
import org.apache.xtable.engine.format.paimon.table.FileEntry;
import org.apache.xtable.engine.format.paimon.table.PaimonHolds;
import org.apache.xtable.engine.format.paimon.table.PaimonSchema;
import org.apache.xtable.engine.format.paimon.table.Snapshot;
import org.apache.xtable.engine.format.paimon.table.Vector;
import org.apache.xtable.engine.memory.SpillSet;
import org.apache.xtable.engine.model.DataFile;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.model.Position;
import org.apache.xtable.engine.model.TableDefinition;
import org.apache.xtable.engine.spi.History;
import org.apache.xtable.engine.spi.SourceCommit;
import org.apache.xtable.engine.spi.SourceVersion;

/** One snapshot of a Paimon table, read under one schema. */
final class PaimonVersion implements SourceVersion, History {

  private final Timeline timeline;
  private final Snapshot snapshot;
  private final PaimonSchema schema;

  /** The answers of {@link #commitsSince}, because mirrors usually ask for the same position. */
  private final Map<Position, Optional<List<SourceCommit>>> backlogs = new HashMap<>();

  PaimonVersion(Timeline timeline, Snapshot snapshot, PaimonSchema schema) {
    this.timeline = timeline;
    this.snapshot = snapshot;
    this.schema = schema;
  }

  Snapshot snapshot() {
    return snapshot;
  }

  PaimonSchema schema() {
    return schema;
  }

  FileDescriber describer() {
    snapshot.requireKnown();
    return timeline.describer(schema);
  }

  /** Paimon reads none unless the option is on. */
  Map<List<Object>, Vector> vectors() {
    return schema.options().hasDeletionVectors()
        ? timeline.manifests().vectors(snapshot)
        : Map.of();
  }

  @Override
  public Position position() {
    return timeline.positionOf(snapshot, schema);
  }

  @Override
  public TableDefinition definition() {
    return describer().definition();
  }

  @Override
  public Optional<Instant> commitTime() {
    return Optional.of(timeMillis()).filter(millis -> millis > 0).map(Instant::ofEpochMilli);
  }

  private long timeMillis() {
    return Math.max(snapshot.timeMillis(), schema.timeMillis());
  }

  @Override
  public void forEachFile(Consumer<DataFile> action) {
    forEachFile(
        entries -> timeline.manifests().forEachLive(snapshot, entries),
        vectors(),
        (entry, file) -> action.accept(file));
  }

  /** Streams the files of some buckets. */
  void forEachFileIn(
      Set<Bucket> buckets,
      Map<List<Object>, Vector> vectors,
      BiConsumer<FileEntry, DataFile> action) {
    forEachFile(
        entries ->
            timeline.manifests().forEachLive(snapshot, buckets, schema.partitionColumns(), entries),
        vectors,
        action);
  }

  /** The entries of a primary-key table are gathered first, as a file's rows depend on others. */
  private void forEachFile(
      Consumer<Consumer<FileEntry>> listing,
      Map<List<Object>, Vector> vectors,
      BiConsumer<FileEntry, DataFile> action) {
    FileDescriber describer = describer();
    Map<Bucket, List<FileEntry>> buckets = new LinkedHashMap<>();

    AtomicLong bytes = new AtomicLong();
    try (SpillSet seen = new SpillSet(timeline.memory())) {
      listing.accept(
          entry -> {
            if (!schema.shows(entry)) {
              return;
            }
            Location location = describer.locate(entry);
            if (!seen.add(location.toString())) {
              throw PaimonHolds.FILE_LISTED_TWICE.held(location);
            }
            if (schema.hasPrimaryKey()) {
              timeline.memory().keep(bytes, bytes.addAndGet(entry.heapBytes()));
              buckets.computeIfAbsent(entry.bucket(), bucket -> new ArrayList<>()).add(entry);
            } else {
              action.accept(entry, describer.describe(entry, vectors, snapshot));
            }
          });
      buckets
          .values()
          .forEach(entries -> describer.describeBucket(entries, vectors, snapshot, action));
    } finally {
      timeline.memory().release(bytes);
    }
  }

  @Override
  public Optional<List<SourceCommit>> commitsSince(Position earlier) {
    return backlogs.computeIfAbsent(
        earlier,
        start ->
            timeline
                .between(start, this)
                .flatMap(versions -> PaimonCommit.along(timeline, versions)));
  }

  @Override
  public Optional<SourceVersion> previous() {
    return timeline.before(this).map(version -> version);
  }

  @Override
  public History history() {
    return this;
  }

  @Override
  public Optional<SourceVersion> versionAt(Position earlier) {
    return timeline.at(earlier).map(version -> version);
  }

  @Override
  public Optional<List<Instant>> commitTimesSince(Position earlier) {
    return timeline
        .between(earlier, this)
        .map(
            versions ->
                versions.stream()
                    .skip(1)
                    .map(version -> Instant.ofEpochMilli(version.timeMillis()))
                    .collect(toList()));
  }
}
