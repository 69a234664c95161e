package org.apache.xtable.engine.format.delta.target.form;

import static java.util.stream.Collectors.toCollection;
import static java.util.stream.Collectors.toList;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.format.delta.log.DeltaFeatures;
import org.apache.xtable.engine.format.delta.log.DeltaLog;
import org.apache.xtable.engine.format.delta.log.DeltaSnapshot;
import org.apache.xtable.engine.format.delta.log.LogFolder;
import org.apache.xtable.engine.format.delta.log.LogListing;
import org.apache.xtable.engine.format.delta.log.VectorFiles;
import org.apache.xtable.engine.format.delta.log.action.VectorDescriptor;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.parallel.Parallel;
import org.apache.xtable.engine.spi.Cursor;
import org.apache.xtable.engine.spi.TableContext;
import org.apache.xtable.engine.storage.Storage;
import org.apache.xtable.engine.storage.io.FileInfo;
import org.apache.xtable.engine.storage.io.StorageException;
import org.roaringbitmap.longlong.Roaring64NavigableMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Names, restores and deletes the files of a mirror's deletion vectors. A name starts with the
 * version of its commit. An unused file of an old version can never be committed, so upkeep needs
 * no clock to know that it may go.
 */
public final class MirrorVectors {
  /** Holds a copy of each vector that is written under the setting {@code deltaVectorCopies}. */
  static final String COPIES_FOLDER = LogFolder.NAME + "/_vector_copies";

  /** Copies come before their vectors, so that a vector that is deleted is not restored. */
  private static final List<String> FOLDERS =
      List.of(COPIES_FOLDER, VectorFiles.OPEN_FOLDER, VectorFiles.HIDDEN_FOLDER);

  private static final Logger LOG = LoggerFactory.getLogger(MirrorVectors.class);

  /**
   * Delta names a vector's file by a UUID, and version 8 of UUIDs allows a custom layout. Ours
   * start with 48 bits of the commit's version.
   */
  private static final int CUSTOM_UUID = 8;

  private static final Pattern NAME =
      Pattern.compile(
          "deletion_vector_(\\p{XDigit}{8}(?:-\\p{XDigit}{4}){3}-\\p{XDigit}{12})\\.bin");

  private MirrorVectors() {}

  static UUID newName(long version) {
    UUID random = UUID.randomUUID();
    return new UUID(
        version << 16 | CUSTOM_UUID << 12 | (random.getMostSignificantBits() & 0xfff),
        random.getLeastSignificantBits());
  }

  /** Hudi's table services delete only the base and log files that they know. */
  static boolean deletesUnknownFiles(TableFormat source) {
    return source != TableFormat.HUDI;
  }

  /** The folders that a commit may create for vectors. */
  public static Location[] folders(TableContext table) {
    return FOLDERS.stream().map(table.mirrorRoot()::child).toArray(Location[]::new);
  }

  /** Whether any version may still have a vector. */
  public static boolean exist(TableContext table) {
    return FOLDERS.stream().anyMatch(folder -> !list(table, folder).isEmpty());
  }

  private static List<FileInfo> list(TableContext table, String folder) {
    return table.storage().list(table.mirrorRoot().child(folder)).stream()
        .filter(file -> NAME.matcher(file.location().name()).matches())
        .collect(toList());
  }

  private static List<Location> filesIn(TableContext table, String folder) {
    return list(table, folder).stream().map(FileInfo::location).collect(toList());
  }

  /** Reads a vector for a sync, which restores lost ones only after its commit. */
  public static Roaring64NavigableMap read(TableContext table, VectorDescriptor vector) {
    try {
      return VectorFiles.read(table.storage(), table.mirrorRoot(), vector);
    } catch (RuntimeException problem) {
      if (!StorageException.isMissingFile(problem)) {
        throw problem;
      }
      Location copy =
          VectorFiles.mirrorFile(table.mirrorRoot(), vector)
              .map(lost -> table.mirrorRoot().child(COPIES_FOLDER).child(lost.name()))
              .filter(table.storage()::exists)
              .orElseThrow(() -> problem);
      return VectorFiles.readFrom(table.storage(), copy, vector);
    }
  }

  /** Writes each vector again that has a copy and is gone. Returns whether any was. */
  public static boolean restore(TableContext table) {
    Set<String> lost =
        filesIn(table, COPIES_FOLDER).stream()
            .map(Location::name)
            .collect(toCollection(HashSet::new));
    if (!lost.isEmpty()) {
      filesIn(table, VectorFiles.OPEN_FOLDER).forEach(file -> lost.remove(file.name()));
    }
    if (lost.isEmpty()) {
      return false;
    }
    Parallel.forEach(List.copyOf(lost), name -> restore(table, name));
    LOG.warn(
        "Table {}: restored {} deletion vectors of the DELTA mirror. Its readers have failed since they were deleted.",
        table.spec().name(),
        lost.size());
    return true;
  }

  private static void restore(TableContext table, String name) {
    Storage storage = table.storage();
    Location copy = table.mirrorRoot().child(COPIES_FOLDER).child(name);
    Location vector = table.mirrorRoot().child(VectorFiles.OPEN_FOLDER).child(name);
    // Another driver's upkeep may have deleted the copy meanwhile.
    StorageException.unlessDamaged(() -> storage.readAll(copy))
        .ifPresent(bytes -> storage.createCopy(vector, output -> output.write(bytes)));
  }

  /** Dates those vectors again that have lost their dates, as they do when a folder is copied. */
  public static void postdate(TableContext table, DeltaSnapshot head) {
    if (!head.hasFeature(DeltaFeatures.DELETION_VECTORS)
        || !deletesUnknownFiles(
            Cursor.parse(head.commitInfo().cursor().orElseThrow()).sourceFormat())
        || !table.storage().canPostdateIn(table.mirrorRoot().child(LogFolder.NAME))) {
      return;
    }
    Parallel.forEach(
        Storage.notPostdated(list(table, VectorFiles.OPEN_FOLDER)),
        file ->
            StorageException.unlessDamaged(
                () -> {
                  table.storage().postdate(file);
                  return file;
                }));
  }

  /** Deletes the vectors outside the log's folder, and their folder unless it holds more. */
  public static void deleteOpenOnes(TableContext table) {
    Storage storage = table.storage();
    Location folder = table.mirrorRoot().child(VectorFiles.OPEN_FOLDER);
    if (storage.exists(folder)) {
      Parallel.forEach(filesIn(table, VectorFiles.OPEN_FOLDER), storage::delete);
      storage.deleteIfEmpty(folder);
    }
  }

  /**
   * Deletes the vectors that no retained version uses. No later commit reuses a vector, so an old
   * one is needed only if it is live at the oldest retained version.
   */
  public static void deleteUnneeded(
      TableContext table, DeltaLog log, LogListing listing, long oldestKept) {
    // The head's features prove nothing, since a repair or a column's name may have cost it one.
    Set<Location> present =
        listing.allFiles().stream().map(FileInfo::location).collect(toCollection(HashSet::new));
    present.add(table.mirrorRoot().child(VectorFiles.OPEN_FOLDER));
    List<List<Location>> folders =
        FOLDERS.stream()
            .filter(folder -> present.contains(table.mirrorRoot().child(folder)))
            .map(folder -> filesIn(table, folder))
            .collect(toList());
    Set<String> old =
        folders.stream()
            .flatMap(List::stream)
            .map(Location::name)
            .filter(name -> versionOf(name) <= oldestKept)
            .collect(toCollection(HashSet::new));
    // The read fails if another driver has expired that version, or a rebuild has left it damaged.
    Set<String> unneeded =
        StorageException.unlessDamaged(() -> dropNeeded(old, table, log, oldestKept))
            .orElse(Set.of());
    for (List<Location> files : folders) {
      Parallel.forEach(
          files.stream().filter(file -> unneeded.contains(file.name())).collect(toList()),
          table.storage()::delete);
    }
  }

  private static Set<String> dropNeeded(
      Set<String> names, TableContext table, DeltaLog log, long oldestKept) {
    if (names.stream().anyMatch(name -> versionOf(name) < 0) && !isOfThisFormat(log, oldestKept)) {
      names.removeIf(name -> versionOf(name) < 0);
    }
    if (!names.isEmpty()) {
      Consumer<VectorDescriptor> spare =
          vector ->
              VectorFiles.mirrorFile(table.mirrorRoot(), vector)
                  .map(Location::name)
                  .ifPresent(names::remove);
      log.forEachBareAdd(oldestKept, add -> add.vector().ifPresent(spare));
    }
    return names;
  }

  /** The version in a file's name, or -1 for the random names of mirrors with cursor format 1. */
  private static long versionOf(String name) {
    UUID id = UUID.fromString(NAME.matcher(name).replaceFirst("$1"));
    return id.version() == CUSTOM_UUID ? id.getMostSignificantBits() >>> 16 : -1;
  }

  /**
   * Whether a version has the present cursor format. No commit after it has a vector with a random
   * name.
   */
  private static boolean isOfThisFormat(DeltaLog log, long version) {
    return log.at(version)
        .flatMap(snapshot -> snapshot.commitInfo().cursor())
        .filter(text -> !Cursor.parse(text).isOutdated())
        .isPresent();
  }
}
