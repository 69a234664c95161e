package org.apache.xtable.engine.format.hudi.source;

import static java.util.stream.Collectors.toList;

import java.io.IOException;
import java.io.InputStream;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.avro.generic.GenericRecord;
import org.apache.xtable.engine.format.hudi.table.AvroFiles;
import org.apache.xtable.engine.format.hudi.table.CommitMetadata;
import org.apache.xtable.engine.format.hudi.table.TableLayout;
import org.apache.xtable.engine.format.hudi.table.TableProperties;
import org.apache.xtable.engine.format.hudi.table.Timeline;
import org.apache.xtable.engine.format.hudi.table.TimelineFile;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.spi.Cursor;
import org.apache.xtable.engine.spi.TableContext;
import org.apache.xtable.engine.storage.io.FileInfo;
import org.apache.xtable.engine.storage.io.StorageException;
import org.jspecify.annotations.Nullable;

/** A source table's properties and timeline at one moment, which its versions share. */
final class LoadedTable {
  private final TableContext context;
  private final TableProperties properties;
  private final Timeline timeline;
  private final ParsedCommits commits;
  private @Nullable List<Location> schemaFiles;

  /** Lists the timeline. */
  LoadedTable(TableContext context, TableProperties properties, ParsedCommits commits) {
    this.context = context;
    this.properties = properties;
    this.commits = commits;
    this.timeline =
        new Timeline(context.storage().list(properties.timelineFolder(metadataFolder(context))));
  }

  static Location metadataFolder(TableContext context) {
    return context.basePath().child(TableLayout.METADATA_FOLDER);
  }

  /** The same table with its timeline as it is now. */
  LoadedTable reload() {
    return new LoadedTable(context, properties, commits);
  }

  TableContext context() {
    return context;
  }

  TableProperties properties() {
    return properties;
  }

  Timeline timeline() {
    return timeline;
  }

  CommitMetadata metadata(TimelineFile commit) {
    return commits.get(commit.file());
  }

  void readAhead(Collection<TimelineFile> wanted) {
    commits.readAhead(wanted);
  }

  /** Whether rows in log files count. */
  boolean mergesLogs() {
    return properties.get(TableProperties.TYPE).equals(Optional.of("MERGE_ON_READ"))
        && !context.spec().readOptimized();
  }

  boolean isMirror() {
    List<TimelineFile> all = timeline.commits();
    // Registering a mirror in a catalog rewrites its properties, without our mark.
    return properties.isOurMirror()
        || (!all.isEmpty()
            && Stream.of(Cursor.KEY, Cursor.APACHE_XTABLE_KEY)
                .anyMatch(key -> metadata(all.get(all.size() - 1)).extra(key).isPresent()));
  }

  /** The files that a table with schema on read keeps its schemas in, oldest first. */
  List<Location> schemaFiles() {
    if (schemaFiles == null) {
      schemaFiles =
          context.storage().list(metadataFolder(context).child(".schema")).stream()
              .map(FileInfo::location)
              .filter(file -> file.name().endsWith(".schemacommit"))
              .sorted(Comparator.comparing(Location::name))
              .collect(toList());
    }
    return schemaFiles;
  }

  List<FileInfo> listArchive() {
    return context.storage().list(properties.archiveFolder(metadataFolder(context)));
  }

  /** Whether a clean, finished or not, may have deleted files that a commit made obsolete. */
  boolean mayHaveCleanedUpAfter(String commitTime) {
    List<TimelineFile> plans =
        timeline.files().stream()
            .filter(file -> file.is(TimelineFile.CLEAN) && file.isRequested())
            .filter(file -> file.time().compareTo(commitTime) > 0)
            .collect(toList());
    return !plans.isEmpty()
        && earliestRetained(plans.get(plans.size() - 1).file())
            .map(earliest -> earliest.compareTo(commitTime) > 0)
            .orElse(true);
  }

  /** Empty for a cleaner that counts file versions instead of commits. */
  private Optional<String> earliestRetained(FileInfo plan) {
    if (plan.size() == 0) {
      return Optional.empty();
    }
    try (InputStream input = context.storage().open(plan.location())) {
      return Optional.ofNullable(
              (GenericRecord) AvroFiles.read(plan.location(), input).get("earliestInstantToRetain"))
          .map(instant -> AvroFiles.text(instant, "timestamp"));
    } catch (IOException e) {
      throw new StorageException("read the Hudi clean plan", plan.location(), e);
    }
  }
}
