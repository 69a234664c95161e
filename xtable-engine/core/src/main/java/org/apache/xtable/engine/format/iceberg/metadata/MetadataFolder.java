package org.apache.xtable.engine.format.iceberg.metadata;

import static java.util.stream.Collectors.toList;
import static org.apache.xtable.engine.storage.io.StorageException.unlessDamaged;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.parallel.Parallel;
import org.apache.xtable.engine.storage.Storage;
import org.apache.xtable.engine.storage.io.FileInfo;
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
  private boolean listedUnnumberedFile;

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
    return metadataFiles().stream()
        .map(FileInfo::location)
        .filter(MetadataFile::isNumbered)
        .map(MetadataFile::versionOf);
  }

  public Location hint() {
    return location.child("version-hint.text");
  }

  /** Reads the newest numbered file. Lists the folder only if the file last read has changed. */
  public Optional<MetadataFile> latest(boolean mayBeCompressed) {
    MetadataFile last = known;
    known = null;
    if (last != null) {
      List<Location> names = namesOf(last.version() + 1, mayBeCompressed);
      names.add(0, last.file().location());
      List<Optional<FileInfo>> found = storage.mapAtOnce(names, storage::find);
      if (found.get(0).equals(Optional.of(last.file()))) {
        Optional<FileInfo> next = firstOf(found.subList(1, found.size()));
        known = next.isEmpty() ? last : readNewestFrom(next.get(), mayBeCompressed, last);
        return known();
      }
    }
    List<Location> listed = metadataFiles().stream().map(FileInfo::location).collect(toList());
    listedUnnumberedFile = !listed.stream().allMatch(MetadataFile::isNumbered);
    known =
        listed.stream()
            .filter(MetadataFile::isNumbered)
            .findFirst()
            .flatMap(storage::find)
            .map(file -> readNewestFrom(file, mayBeCompressed, last))
            .orElse(null);
    return known();
  }

  /** Whether the listing that {@link #latest} last needed had a file without a number. */
  public boolean listedUnnumberedFile() {
    return listedUnnumberedFile;
  }

  /** The newest file as it was last read or {@linkplain #remember remembered}. */
  public Optional<MetadataFile> known() {
    return Optional.ofNullable(known);
  }

  /** The file is usually the newest, so it is fetched during the search for later ones. */
  private MetadataFile readNewestFrom(
      FileInfo file, boolean mayBeCompressed, @Nullable MetadataFile earlier) {
    int next = MetadataFile.versionOf(file.location()) + 1;
    List<FileInfo> later = new ArrayList<>();
    AtomicReference<byte[]> fetched = new AtomicReference<>();
    storage.atOnce(
        () ->
            later.addAll(Parallel.mapWhilePresent(offset -> find(next + offset, mayBeCompressed))),
        () -> unlessDamaged(() -> bytesOf(file)).ifPresent(fetched::set));
    FileInfo newest = later.isEmpty() ? file : later.get(later.size() - 1);
    byte[] bytes = later.isEmpty() ? fetched.get() : null;
    return MetadataFile.parse(newest, bytes == null ? bytesOf(newest) : bytes, earlier);
  }

  private byte[] bytesOf(FileInfo file) {
    return MetadataFile.bytesOf(storage, file.location(), file.size());
  }

  private Optional<FileInfo> find(int version, boolean mayBeCompressed) {
    return firstOf(storage.mapAtOnce(namesOf(version, mayBeCompressed), storage::find));
  }

  private List<Location> namesOf(int version, boolean mayBeCompressed) {
    List<Location> names = new ArrayList<>(List.of(file(version)));
    if (mayBeCompressed) {
      names.add(location.child("v" + version + ".gz.metadata.json"));
    }
    return names;
  }

  private static Optional<FileInfo> firstOf(List<Optional<FileInfo>> found) {
    return found.stream().flatMap(Optional::stream).findFirst();
  }

  public boolean isUnchanged(MetadataFile metadata) {
    return storage.find(metadata.file().location()).equals(Optional.of(metadata.file()));
  }

  public void remember(@Nullable MetadataFile metadata) {
    known = metadata;
  }

  /** Lists the metadata files, numbered or not, highest version first, without uncommitted ones. */
  public List<FileInfo> metadataFiles() {
    List<FileInfo> files = new ArrayList<>(storage.list(location));
    files.removeIf(file -> !MetadataFile.isMetadata(file.location()));
    if (files.stream().map(FileInfo::location).anyMatch(MetadataFile::isNumbered)) {
      files.removeIf(this::isLeftover);
    }
    IdentityHashMap<FileInfo, Integer> versions = new IdentityHashMap<>();
    files.forEach(file -> versions.put(file, MetadataFile.versionOf(file.location())));
    files.sort(
        Comparator.<FileInfo>comparingInt(file -> versions.getOrDefault(file, 0))
            .thenComparingLong(FileInfo::modificationTime)
            .reversed());
    return files;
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

  public Optional<MetadataFile> readUnlessDamaged(FileInfo file) {
    return unlessDamaged(() -> MetadataFile.read(storage, file));
  }
}
