package org.apache.xtable.engine.format.delta.target;

import static java.util.stream.Collectors.toCollection;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.xtable.engine.format.delta.log.DeltaLog;
import org.apache.xtable.engine.format.delta.log.VectorFiles;
import org.apache.xtable.engine.format.delta.log.action.VectorDescriptor;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.parallel.Parallel;
import org.apache.xtable.engine.spi.Cursor;
import org.apache.xtable.engine.spi.TableContext;
import org.apache.xtable.engine.storage.Storage;
import org.apache.xtable.engine.storage.io.FileInfo;
import org.apache.xtable.engine.storage.io.StorageException;

/**
 * Names and deletes the files of a mirror's deletion vectors. A name starts with the version of its
 * commit. An unused file of an old version can never be committed, so upkeep needs no clock to know
 * that it may go.
 */
final class MirrorVectors {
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

  /**
   * Deletes the vectors that no retained version uses. No later commit reuses a vector, so an old
   * one is needed only if it is live at the oldest retained version.
   */
  static void deleteUnneeded(TableContext table, DeltaLog log, long oldestKept) {
    Storage storage = table.storage();

    Set<Location> old =
        storage.list(table.mirrorRoot().child(VectorFiles.MIRROR_FOLDER)).stream()
            .map(FileInfo::location)
            .filter(file -> NAME.matcher(file.name()).matches() && versionOf(file) <= oldestKept)
            .collect(toCollection(HashSet::new));
    // The read fails if another driver has expired that version, or a rebuild has left it damaged.
    StorageException.unlessDamaged(() -> dropNeeded(old, table, log, oldestKept))
        .ifPresent(files -> Parallel.forEach(files, storage::delete));
  }

  private static List<Location> dropNeeded(
      Set<Location> files, TableContext table, DeltaLog log, long oldestKept) {
    if (files.stream().anyMatch(file -> versionOf(file) < 0) && !isOfThisFormat(log, oldestKept)) {
      files.removeIf(file -> versionOf(file) < 0);
    }
    if (!files.isEmpty()) {
      Consumer<VectorDescriptor> spare =
          vector -> VectorFiles.mirrorFile(table.mirrorRoot(), vector).ifPresent(files::remove);
      log.forEachAdd(oldestKept, add -> add.vector().ifPresent(spare));
    }
    return new ArrayList<>(files);
  }

  /** The version in a file's name, or -1 for the random names of mirrors with cursor format 1. */
  private static long versionOf(Location file) {
    Matcher name = NAME.matcher(file.name());
    UUID id = UUID.fromString(name.replaceFirst("$1"));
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
