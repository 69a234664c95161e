package org.apache.xtable.engine.format.iceberg.metadata;

import static java.util.stream.Collectors.toList;

import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.parallel.Parallel;
import org.apache.xtable.engine.storage.Storage;
import org.apache.xtable.engine.storage.io.FileInfo;
import org.apache.xtable.engine.storage.io.StorageException;
import org.jspecify.annotations.Nullable;

/** A folder of {@code vN.metadata.json} files and a version hint. */
public final class MetadataFolder {
  public static final String NAME = "metadata";

  /** The name of a metadata file until its writer commits, by renaming it to {@code vN}. */
  private static final Pattern UNCOMMITTED =
      Pattern.compile(
          "\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}(\\.gz)?\\.metadata\\.json");

  private final Storage storage;
  private final Location location;
  private @Nullable MetadataFile known;

  public MetadataFolder(Storage storage, Location location) {
    this.storage = storage;
    this.location = location;
  }

  public Location location() {
    return location;
  }

  public Location file(int version) {
    return location.child("v" + version + ".metadata.json");
  }

  /** The versions of the numbered files, highest first. */
  public Stream<Integer> versions() {
    return numberedFiles().map(MetadataFile::versionOf);
  }

  private Stream<Location> numberedFiles() {
    return metadataFiles().stream().map(FileInfo::location).filter(MetadataFile::isNumbered);
  }

  public Location hint() {
    return location.child("version-hint.text");
  }

  /** Reads the newest numbered file. Lists the folder only if the file last read has changed. */
  public Optional<MetadataFile> latest(boolean mayBeCompressed) {
    MetadataFile last = known;
    known = null;
    MetadataFile unchanged = last != null && isUnchanged(last) ? last : null;
    Optional<FileInfo> start =
        unchanged != null
            ? Optional.of(unchanged.file())
            : numberedFiles().findFirst().flatMap(storage::find);
    Optional<FileInfo> newest = start.map(file -> newestFrom(file, mayBeCompressed));
    known =
        unchanged != null && newest.equals(start)
            ? unchanged
            : newest.map(file -> MetadataFile.read(storage, file)).orElse(null);
    return known();
  }

  /** The newest file as it was last read or {@linkplain #remember remembered}. */
  public Optional<MetadataFile> known() {
    return Optional.ofNullable(known);
  }

  private FileInfo newestFrom(FileInfo file, boolean mayBeCompressed) {
    int next = MetadataFile.versionOf(file.location()) + 1;
    List<FileInfo> later = Parallel.mapWhilePresent(offset -> find(next + offset, mayBeCompressed));
    return later.isEmpty() ? file : later.get(later.size() - 1);
  }

  private Optional<FileInfo> find(int version, boolean mayBeCompressed) {
    Optional<FileInfo> plain = storage.find(file(version));
    return plain.isEmpty() && mayBeCompressed
        ? storage.find(location.child("v" + version + ".gz.metadata.json"))
        : plain;
  }

  public boolean isUnchanged(MetadataFile metadata) {
    return storage.find(metadata.file().location()).equals(Optional.of(metadata.file()));
  }

  public void remember(@Nullable MetadataFile metadata) {
    known = metadata;
  }

  /** Lists the metadata files, numbered or not, highest version first, without uncommitted ones. */
  public List<FileInfo> metadataFiles() {
    List<FileInfo> files = storage.list(location);
    boolean hasNumbers = files.stream().map(FileInfo::location).anyMatch(MetadataFile::isNumbered);
    return files.stream()
        .filter(file -> MetadataFile.isMetadata(file.location()))
        .filter(file -> !(hasNumbers && isLeftover(file)))
        .sorted(
            Comparator.<FileInfo>comparingInt(file -> MetadataFile.versionOf(file.location()))
                .thenComparingLong(FileInfo::modificationTime)
                .reversed())
        .collect(toList());
  }

  /**
   * Whether a writer left the file uncommitted, because it lost a race or was killed. Some catalogs
   * give committed files such names too, but their predecessors are then not all numbered.
   */
  private boolean isLeftover(FileInfo file) {
    return UNCOMMITTED.matcher(file.location().name()).matches()
        && readUnlessDamaged(file).stream()
            .flatMap(read -> read.metadata().previousFiles().stream())
            .allMatch(previous -> MetadataFile.isNumbered(storage.locate(previous.file())));
  }

  /** The newest file that can be parsed, which tells who owns a table whose newest is damaged. */
  public Optional<MetadataFile> newestReadable() {
    return metadataFiles().stream()
        .map(this::readUnlessDamaged)
        .flatMap(Optional::stream)
        .findFirst();
  }

  private Optional<MetadataFile> readUnlessDamaged(FileInfo file) {
    return StorageException.unlessDamaged(() -> MetadataFile.read(storage, file));
  }
}
