package org.apache.xtable.engine.format.iceberg.source;

import static java.util.stream.Collectors.toList;

import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.xtable.engine.format.iceberg.manifest.ListedManifest;
import org.apache.xtable.engine.format.iceberg.manifest.ManifestEntry;
import org.apache.xtable.engine.format.iceberg.metadata.Manifests;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.parallel.Batch;
import org.apache.xtable.engine.storage.Storage;
import org.apache.xtable.engine.storage.io.FileInfo;
import org.jspecify.annotations.Nullable;

/**
 * Chooses the older manifests that may already list a file which a commit adds. An ordinary write
 * needs none: its files have unique names, and are younger than the snapshot before it.
 */
final class DuplicateSuspects {
  private static final Pattern UUID =
      Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");

  /** The most that a writer's clock differs from the store's. S3 refuses requests beyond this. */
  private static final Duration CLOCK_SKEW = Duration.ofMinutes(15);

  private static final long BYTES_PER_LOOKUP = 1000;
  private static final long ANY_TIME = Long.MIN_VALUE;

  private final Storage storage;
  private final TableMetadata metadata;
  private final Manifests manifests;
  private final @Nullable Snapshot before;
  private final Location dataFolder;
  private final Batch lookups;
  private final Set<ListedManifest> cleared;
  private final List<ListedManifest> suspects = new ArrayList<>();
  private boolean hasAskedForTimeOfBefore;
  private long timeOfBefore = Long.MAX_VALUE;

  /** The inherited manifests are those that the commit has kept from the snapshot before it. */
  DuplicateSuspects(
      Storage storage,
      Manifests manifests,
      @Nullable Snapshot before,
      List<ListedManifest> inherited) {
    this.storage = storage;
    this.metadata = manifests.metadata();
    this.manifests = manifests;
    this.before = before;
    this.dataFolder =
        storage.locate(
            metadata.property(TableProperties.WRITE_DATA_LOCATION, metadata.location() + "/data"));
    this.lookups = new Batch(storage.memory());
    this.cleared = new LinkedHashSet<>(inherited);
  }

  void add(ManifestEntry entry) {
    if (cleared.isEmpty()) {
      return;
    }
    Location file = storage.locate(entry.location());
    int specId = entry.specId();
    StructLike partition = entry.partition();
    // The file's time proves nothing here: a name without a UUID may have been written twice, and a
    // file outside the data folder may be on a store with another clock.
    if (file.relativeTo(dataFolder).isEmpty() || !UUID.matcher(file.name()).find()) {
      suspect(specId, partition, ANY_TIME);
      return;
    }
    askForTimeOfBefore();
    lookUp(
        () -> timeOf(file, ANY_TIME),
        time -> {
          if (time <= timeOfBefore) {
            suspect(specId, partition, time);
          }
        });
  }

  /** Whether there are none so far, and only lookups that are still to be made can add any. */
  boolean awaitsLookups() {
    return suspects.isEmpty() && !lookups.isEmpty();
  }

  /** Like {@link #suspects}, with the lookups made on other threads until the result is asked. */
  Supplier<List<ListedManifest>> suspectsLater() {
    Runnable ending = lookups.start();
    return () -> {
      ending.run();
      return suspects;
    };
  }

  List<ListedManifest> suspects() {
    lookups.flush();
    return suspects;
  }

  /**
   * Looks up when the previous snapshot's manifest list was written. By the store's clock, every
   * file of that snapshot is at least as old.
   */
  private void askForTimeOfBefore() {
    String list = before == null ? null : before.manifestListLocation();
    if (list != null && !hasAskedForTimeOfBefore) {
      hasAskedForTimeOfBefore = true;
      lookUp(() -> timeOf(storage.locate(list), Long.MAX_VALUE), time -> timeOfBefore = time);
    }
  }

  /** A local disk answers sooner than another thread would start. */
  private void lookUp(Supplier<Long> time, Consumer<Long> taker) {
    if (storage.isLocal(dataFolder)) {
      taker.accept(time.get());
    } else {
      lookups.add(BYTES_PER_LOOKUP, time, taker);
    }
  }

  private long timeOf(Location file, long ifMissing) {
    return storage.find(file).map(FileInfo::modificationTime).orElse(ifMissing);
  }

  /**
   * Suspects the manifests that may list a file. An ordinary write that overlapped another commit
   * gets here too, so manifests older than the file are left out to keep that cheap.
   */
  private void suspect(int specId, StructLike partition, long fileTime) {
    List<ListedManifest> found =
        cleared.stream()
            .filter(manifest -> manifests.mayHold(manifest, specId, partition))
            .filter(manifest -> mayBeWrittenAfter(manifest, fileTime))
            .collect(toList());
    found.forEach(cleared::remove);
    suspects.addAll(found);
  }

  private boolean mayBeWrittenAfter(ListedManifest manifest, long time) {
    Snapshot writer =
        manifest.snapshotId() == null ? null : metadata.snapshot(manifest.snapshotId());
    return writer == null || writer.timestampMillis() + CLOCK_SKEW.toMillis() >= time;
  }
}
