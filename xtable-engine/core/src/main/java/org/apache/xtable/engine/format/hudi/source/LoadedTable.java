package org.apache.xtable.engine.format.hudi.source;

import static java.util.stream.Collectors.toList;

import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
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
  private final BaseFiles baseFiles;
  private @Nullable List<Location> schemaFiles;
  private @Nullable MergeRules mergeRules;

  private LoadedTable(TableContext context, TableProperties properties, ParsedCommits commits) {
    this.context = context;
    this.metadataFolder = context.basePath().child(TableLayout.METADATA_FOLDER);
    this.properties = properties;
    this.commits = commits;
    this.baseFiles = new BaseFiles(context, metadataFolder);
    this.timeline = new Timeline(storage().list(properties.timelineFolder(metadataFolder)));
  }

  /** Reads the properties and lists the timeline. Empty if the folder holds no Hudi table. */
  static Optional<LoadedTable> load(TableContext context, ParsedCommits commits) {
    Location folder = context.basePath().child(TableLayout.METADATA_FOLDER);
    return TableProperties.read(context.storage(), folder)
        .map(properties -> new LoadedTable(context, properties, commits));
  }

  /** The same table with its timeline as it is now. */
  LoadedTable reload() {
    return new LoadedTable(context, properties, commits);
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
    // Registering a mirror in a catalog drops our property, so the newest commit is checked too.
    return properties.isOurMirror()
        || (!all.isEmpty()
            && Stream.of(Cursor.KEY, Cursor.APACHE_XTABLE_KEY)
                .anyMatch(key -> metadata(all.get(all.size() - 1)).extra(key).isPresent()));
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
