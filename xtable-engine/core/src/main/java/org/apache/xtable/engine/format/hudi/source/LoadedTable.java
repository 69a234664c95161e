package org.apache.xtable.engine.format.hudi.source;

import static java.util.stream.Collectors.toList;

import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.avro.generic.GenericRecord;
import org.apache.xtable.engine.format.hudi.merge.MergeRules;
import org.apache.xtable.engine.format.hudi.table.AvroFiles;
import org.apache.xtable.engine.format.hudi.table.CommitMetadata;
import org.apache.xtable.engine.format.hudi.table.TableLayout;
import org.apache.xtable.engine.format.hudi.table.TableProperties;
import org.apache.xtable.engine.format.hudi.table.Timeline;
import org.apache.xtable.engine.format.hudi.table.TimelineFile;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.spi.Cursor;
import org.apache.xtable.engine.spi.TableContext;
import org.apache.xtable.engine.storage.Storage;
import org.apache.xtable.engine.storage.io.FileInfo;
import org.apache.xtable.engine.storage.io.StorageException;
import org.jspecify.annotations.Nullable;

/** A source table's properties and timeline at one moment, which its versions share. */
final class LoadedTable {
  private final TableContext context;
  private final Location metadataFolder;
  private final TableProperties properties;
  private final Timeline timeline;
  private final ParsedCommits commits;
  private final KnownSchemas schemas;
  private final BaseFiles baseFiles;
  private @Nullable List<Location> schemaFiles;
  private @Nullable MergeRules mergeRules;

  private LoadedTable(
      TableContext context,
      TableProperties properties,
      List<FileInfo> timeline,
      ParsedCommits commits,
      KnownSchemas schemas) {
    this.context = context;
    this.metadataFolder = context.basePath().child(TableLayout.METADATA_FOLDER);
    this.properties = properties;
    this.commits = commits;
    this.schemas = schemas;
    this.baseFiles = new BaseFiles(context, metadataFolder);
    this.timeline = new Timeline(timeline);
  }

  /**
   * Reads the properties and lists the timeline. Empty if the folder holds no Hudi table.
   *
   * @param earlier the properties as last read, which tell where the timeline is likely to be
   */
  static Optional<LoadedTable> load(
      TableContext context,
      @Nullable TableProperties earlier,
      ParsedCommits commits,
      KnownSchemas schemas) {
    Storage storage = context.storage();
    Location folder = context.basePath().child(TableLayout.METADATA_FOLDER);
    AtomicReference<TableProperties> found = new AtomicReference<>();
    List<FileInfo> listing = new ArrayList<>();
    Runnable read = () -> TableProperties.read(storage, folder, earlier).ifPresent(found::set);
    if (earlier == null) {
      read.run();
    } else {
      Runnable list = () -> listing.addAll(storage.list(earlier.timelineFolder(folder)));
      storage.atOnce(read, list);
    }
    return Optional.ofNullable(found.get())
        .map(
            properties -> {
              List<FileInfo> timeline =
                  properties.equals(earlier)
                      ? listing
                      : storage.list(properties.timelineFolder(folder));
              return new LoadedTable(context, properties, timeline, commits, schemas);
            });
  }

  /** The same table with its timeline as it is now. */
  LoadedTable reload() {
    List<FileInfo> now = storage().list(properties.timelineFolder(metadataFolder));
    return new LoadedTable(context, properties, now, commits, schemas);
  }

  /** Whether the properties and a commit that is no newer than a time are still where they were. */
  boolean stillHasCommitBy(String time) {
    TimelineFile commit = null;
    for (TimelineFile other : timeline.commits()) {
      commit = other.time().compareTo(time) <= 0 ? other : commit;
    }
    if (commit == null) {
      return false;
    }
    List<Location> files =
        List.of(commit.file().location(), metadataFolder.child(TableProperties.FILE_NAME));
    return !storage().mapAtOnce(files, storage()::exists).contains(false);
  }

  KnownSchemas schemas() {
    return schemas;
  }

  TableContext context() {
    return context;
  }

  Storage storage() {
    return context.storage();
  }

  Location metadataFolder() {
    return metadataFolder;
  }

  TableProperties properties() {
    return properties;
  }

  Timeline timeline() {
    return timeline;
  }

  BaseFiles baseFiles() {
    return baseFiles;
  }

  CommitMetadata metadata(TimelineFile commit) {
    return commits.get(commit.file());
  }

  void readAhead(Collection<TimelineFile> wanted) {
    commits.readAhead(wanted);
  }

  /** Whether rows in log files count. */
  boolean countsLogs() {
    return properties.isMergeOnRead() && !context.spec().readOptimized();
  }

  /** Whether side files hold those rows. */
  boolean mergesLogs() {
    return countsLogs() && context.spec().sideFiles();
  }

  boolean holdsOnLogs() {
    return countsLogs() && !context.spec().sideFiles();
  }

  MergeRules mergeRules() {
    if (mergeRules == null) {
      mergeRules = new MergeRules(properties, storage().jobClasses());
    }
    return mergeRules;
  }

  boolean isMirror() {
    List<TimelineFile> all = timeline.commits();
    if (properties.isOurMirror() || all.isEmpty()) {
      return properties.isOurMirror();
    }
    // Registering a mirror in a catalog drops our property, so the newest commit is checked too.
    CommitMetadata newest = metadata(all.get(all.size() - 1));
    return newest.extra(Cursor.KEY).isPresent()
        || newest.extra(Cursor.APACHE_XTABLE_KEY).isPresent();
  }

  /** The files that a table with schema on read keeps its schemas in, oldest first. */
  List<Location> schemaFiles() {
    if (schemaFiles == null) {
      schemaFiles =
          storage().list(metadataFolder.child(".schema")).stream()
              .map(FileInfo::location)
              .filter(file -> file.name().endsWith(".schemacommit"))
              .sorted(Comparator.comparing(Location::name))
              .collect(toList());
    }
    return schemaFiles;
  }

  /** The newest of those files, which repeats every earlier schema. */
  Optional<String> readSchemaHistory() {
    List<Location> files = schemaFiles();
    return files.isEmpty() ? Optional.empty() : storage().readText(files.get(files.size() - 1));
  }

  List<FileInfo> listArchive() {
    return storage().list(properties.archiveFolder(metadataFolder));
  }

  /** Asks {@link #mayHaveCleanedUpAfter} of the oldest commit, which stands for them all. */
  boolean mayHaveCleanedUpAfterAny(List<TimelineFile> later) {
    Optional<String> oldest = later.stream().map(TimelineFile::time).min(String::compareTo);
    return oldest.isPresent() && mayHaveCleanedUpAfter(oldest.get());
  }

  /** Whether a clean, finished or not, may have deleted files that a commit made obsolete. */
  boolean mayHaveCleanedUpAfter(String commitTime) {
    List<TimelineFile> plans = new ArrayList<>(timeline.files());
    plans.removeIf(file -> !file.is(TimelineFile.CLEAN) || !file.isRequested());
    plans.removeIf(file -> file.time().compareTo(commitTime) <= 0);
    return !plans.isEmpty()
        && earliestRetained(plans.get(plans.size() - 1).file())
            .map(earliest -> earliest.compareTo(commitTime) > 0)
            .orElse(true);
  }

  /** The oldest commit that a clean keeps. Empty if the cleaner counts file versions instead. */
  private Optional<String> earliestRetained(FileInfo plan) {
    if (plan.size() == 0) {
      return Optional.empty();
    }
    try (InputStream input = context.storage().open(plan.location())) {
      Object instant = AvroFiles.read(plan.location(), input).get("earliestInstantToRetain");
      return Optional.ofNullable((GenericRecord) instant)
          .map(it -> AvroFiles.text(it, "timestamp"));
    } catch (IOException e) {
      throw new StorageException("read the Hudi clean plan", plan.location(), e);
    }
  }
}
