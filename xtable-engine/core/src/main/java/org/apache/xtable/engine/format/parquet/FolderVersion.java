package org.apache.xtable.engine.format.parquet;

import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import java.time.Instant;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.api.VersionPair.TableVersion;
import org.apache.xtable.engine.model.ChangeKind;
import org.apache.xtable.engine.model.DataFile;
import org.apache.xtable.engine.model.FileChangeSink;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.model.Partition;
import org.apache.xtable.engine.model.Position;
import org.apache.xtable.engine.model.RemovedFile;
import org.apache.xtable.engine.model.TableDefinition;
import org.apache.xtable.engine.parquet.Outlines;
import org.apache.xtable.engine.spi.History;
import org.apache.xtable.engine.spi.SourceCommit;
import org.apache.xtable.engine.spi.SourceVersion;
import org.apache.xtable.engine.spi.TableContext;
import org.jspecify.annotations.Nullable;

/** One version of a Parquet source: the table as one listing shows it. */
final class FolderVersion implements SourceVersion, History {
  private static final int SHOWN_DIGITS = 16;

  private final TableContext table;
  private final String identity;
  private final Listing listing;
  private final Optional<Declaration> declaration;
  private final Function<Position, Optional<Listing>> earlierListings;
  private @Nullable Partitioning partitioning;
  private @Nullable FileDescriber describer;

  FolderVersion(
      TableContext table,
      String identity,
      Listing listing,
      Optional<Declaration> declaration,
      Function<Position, Optional<Listing>> earlierListings) {
    this.table = table;
    this.identity = identity;
    this.listing = listing;
    this.declaration = declaration;
    this.earlierListings = earlierListings;
  }

  @Override
  public Position position() {
    return new Position(identity, listing.token(), listing.token().substring(0, SHOWN_DIGITS));
  }

  /** Whether there is a schema to be had, which by path takes a file with a footer. */
  boolean isTable() {
    return declaration.isPresent()
        || foldersWithSchemas().stream()
            .flatMap(folder -> folder.files().stream())
            .anyMatch(file -> file.size() > 0);
  }

  /** Spark takes the columns of files that it will not read, if they lie among partitions. */
  private Collection<ListedFolder> foldersWithSchemas() {
    boolean isPartitioned =
        listing.folders().values().stream()
            .anyMatch(folder -> SparkNames.isPartition(folder.name()) && folder.fileCount() > 0);
    return isPartitioned
        ? listing.folders().values()
        : listing.folders().headMap("", true).values();
  }

  @Override
  public TableDefinition definition() {
    return describer().definition();
  }

  private Partitioning partitioning() {
    if (partitioning == null) {
      partitioning = Partitioning.of(listing, declaration);
    }
    return partitioning;
  }

  private FileDescriber describer() {
    if (describer == null) {
      describer =
          new FileDescriber(
              table,
              partitioning(),
              declaration
                  .map(Declaration::fields)
                  .orElseGet(
                      () ->
                          MergedSchema.of(
                              foldersWithSchemas(),
                              new Outlines(table.storage(), table.request()))));
    }
    return describer;
  }

  @Override
  public void forEachFile(Consumer<DataFile> action) {
    partitioning()
        .folders()
        .forEach(folder -> describer().describe(folder, folder.files(), action));
  }

  @Override
  public Optional<SourceVersion> previous() {
    return Optional.empty();
  }

  @Override
  public Optional<List<SourceCommit>> commitsSince(Position earlier) {
    return earlier.equals(position()) ? Optional.of(List.of()) : stepFrom(earlier).map(List::of);
  }

  @Override
  public boolean mayHaveReplacedFilesSince(Position earlier) {
    return commitsSince(earlier).isEmpty();
  }

  /**
   * Empty if that listing is not known, too much has changed, or one of its paths now stands for
   * other rows.
   */
  private Optional<Step> stepFrom(Position earlier) {
    return earlierListings
        .apply(earlier)
        .filter(
            before ->
                before.origin() == listing.origin()
                    && before.declaredPartitioning().equals(listing.declaredPartitioning()))
        .map(before -> Partitioning.of(before, declaration))
        .filter(before -> before.columns().equals(partitioning().columns()))
        .map(Step::new)
        .filter(step -> step.fits() && !step.reusesPaths());
  }

  @Override
  public History history() {
    return this;
  }

  /** A folder that has kept none of its files does not descend from what it was. */
  @Override
  public Optional<List<Instant>> commitTimesSince(Position earlier) {
    return earlier.equals(position())
        ? Optional.of(List.of())
        : stepFrom(earlier).filter(Step::keepsFiles).map(step -> List.of(step.time()));
  }

  /** Spark can read a folder only as it is now. */
  @Override
  public Optional<TableVersion> addressOf(Position earlier, Location basePath) {
    return Optional.of(TableVersion.of(TableFormat.PARQUET, basePath.toString(), null))
        .filter(address -> earlier.equals(position()));
  }

  /** All that has happened since an earlier listing, as one commit. */
  private final class Step implements SourceCommit {
    private final Partitioning before;
    private final Map<ListedFolder, List<ListedFile>> added;
    private final Map<ListedFolder, List<ListedFile>> removed;

    private long changedFiles;

    Step(Partitioning before) {
      this.before = before;
      this.added = filesOnlyIn(partitioning(), before);
      this.removed = filesOnlyIn(before, partitioning());
    }

    private Map<ListedFolder, List<ListedFile>> filesOnlyIn(
        Partitioning these, Partitioning others) {
      Map<String, ListedFolder> byName =
          others.folders().stream().collect(toMap(ListedFolder::name, folder -> folder));
      Map<ListedFolder, List<ListedFile>> files = new LinkedHashMap<>();
      for (ListedFolder folder : these.folders()) {
        Optional<ListedFolder> same =
            Optional.ofNullable(byName.get(folder.name()))
                .filter(other -> other.location().equals(folder.location()));
        if (!same.equals(Optional.of(folder)) && fits()) {
          List<ListedFile> changed =
              folder.filesNotIn(same.orElse(null)).filter(ListedFile::hasRows).collect(toList());
          files.put(folder, changed);
          changedFiles += changed.size();
        }
      }
      files.values().removeIf(List::isEmpty);
      return files;
    }

    /** If not, the lists are cut short. */
    boolean fits() {
      return table.memory().hasRoomForFiles(2 * changedFiles);
    }

    private Stream<Location> locations(Map<ListedFolder, List<ListedFile>> files) {
      return files.entrySet().stream()
          .flatMap(folder -> folder.getValue().stream().map(folder.getKey()::locate));
    }

    /** As when a file was replaced, or a partition was renamed and kept its folder. */
    boolean reusesPaths() {
      return locations(added).anyMatch(locations(removed).collect(toSet())::contains);
    }

    boolean keepsFiles() {
      return removed.isEmpty()
          || locations(removed).count()
              < before.folders().stream()
                  .flatMap(folder -> folder.files().stream())
                  .filter(ListedFile::hasRows)
                  .count();
    }

    Instant time() {
      return added.values().stream()
          .flatMap(List::stream)
          .map(file -> Instant.ofEpochMilli(file.modificationTime()))
          .min(Instant::compareTo)
          .orElseGet(Instant::now);
    }

    @Override
    public SourceVersion version() {
      return FolderVersion.this;
    }

    @Override
    public ChangeKind kind() {
      return removed.isEmpty() ? ChangeKind.APPEND : ChangeKind.OVERWRITE;
    }

    @Override
    public boolean mayInsertRows() {
      return !added.isEmpty();
    }

    @Override
    public void replay(FileChangeSink sink) {
      removed.forEach(
          (folder, files) -> {
            Partition partition = before.partitionOf(folder, table.partitionZone());
            files.forEach(
                file -> sink.remove(RemovedFile.of(folder.locate(file), partition, file.size())));
          });
      added.forEach((folder, files) -> describer().describe(folder, files, sink::add));
    }
  }
}
