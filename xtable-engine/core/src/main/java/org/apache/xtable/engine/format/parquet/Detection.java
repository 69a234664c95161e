package org.apache.xtable.engine.format.parquet;

import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.xtable.engine.api.SyncMode;
import org.apache.xtable.engine.api.SyncRequest;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.hold.CannotSyncException;
import org.apache.xtable.engine.hold.HeldException;
import org.apache.xtable.engine.hold.Holds;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.parallel.Parallel;
import org.apache.xtable.engine.parquet.footer.FooterBytes;
import org.apache.xtable.engine.spi.Cursor;
import org.apache.xtable.engine.spi.Formats;
import org.apache.xtable.engine.spi.TableContext;
import org.apache.xtable.engine.spi.Target;
import org.apache.xtable.engine.storage.Storage;
import org.apache.xtable.engine.storage.io.FileInfo;
import org.apache.xtable.engine.storage.io.MalformedException;
import org.apache.xtable.engine.storage.io.StorageException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Tells plain Parquet from the files of another format's table. */
final class Detection {
  private static final Logger LOG = LoggerFactory.getLogger(Detection.class);

  private final TableContext table;
  private final Storage storage;
  private final Location base;
  private final Formats formats = new Formats(Formats::providerOf);
  private boolean liesOutsideTables;

  Detection(TableContext table) {
    this.table = table;
    this.storage = table.storage();
    this.base = table.basePath();
  }

  /** Whether the folder is plain Parquet, given that no other format has found a table in it. */
  boolean findsTable() {
    List<FileInfo> top = storage.list(base);
    Optional<FileInfo> sample = firstDataFile(top);
    if (sample.isEmpty()) {
      return false;
    }
    // Mirrors of another format's table outlast that table's metadata while it is being dropped.
    Set<TableFormat> mirrored = mirroredFormats();
    if (!mirrored.isEmpty()) {
      return mirrored.equals(Set.of(TableFormat.PARQUET));
    }
    // A job's folder may be in the first write of another format, and a catalog has its own word.
    SyncRequest request = table.request();
    return !request.isAutomatic()
        && request.catalogName().isEmpty()
        && (!has(top, "_delta_log") || has(top, "_SUCCESS"))
        && isParquet(sample.get())
        && enclosingTable().isEmpty();
  }

  private static boolean has(List<FileInfo> entries, String name) {
    return entries.stream().anyMatch(entry -> entry.location().name().equals(name));
  }

  /** Enters only partitions, so that a folder of tables is not taken for one. */
  Optional<FileInfo> firstDataFile(List<FileInfo> entries) {
    List<FileInfo> visible =
        entries.stream()
            .filter(entry -> SparkNames.isData(entry.location().name()))
            .collect(toList());
    for (FileInfo entry : visible) {
      if (entry.isFolder() && SparkNames.isPartition(entry.location().name())) {
        Optional<FileInfo> found = firstDataFile(storage.list(entry.location()));
        if (found.isPresent()) {
          return found;
        }
      }
    }
    return visible.stream().filter(entry -> !entry.isFolder() && entry.size() > 0).findFirst();
  }

  /** Hive gives its files no extension. */
  private boolean isParquet(FileInfo file) {
    return file.location().name().endsWith(".parquet")
        || StorageException.unlessDamaged(
                () -> FooterBytes.read(storage, file.location(), file.size()))
            .isPresent();
  }

  private Set<TableFormat> mirroredFormats() {
    return Stream.of(TableFormat.values())
        .filter(TableFormat::canBeMirror)
        .flatMap(format -> cursorOf(formats.target(format, table)).stream())
        .map(Cursor::sourceFormat)
        .collect(toSet());
  }

  private static Optional<Cursor> cursorOf(Target target) {
    try {
      return target.mark() == Target.Mark.NONE
          ? Optional.empty()
          : StorageException.unlessDamaged(() -> target.read(SyncMode.INCREMENTAL).lastCursor())
              .flatMap(cursor -> cursor);
    } catch (HeldException leftToItsSync) {
      return Optional.empty();
    }
  }

  /**
   * Holds the mirrors if the files are those of another format's table, whatever the settings say.
   */
  void requirePlainFiles() {
    Optional<TableFormat> other =
        otherFormats().filter(format -> formats.source(format, table).exists()).findFirst();
    if (other.isPresent()) {
      throw Holds.WRONG_SOURCE_FORMAT.held(TableFormat.PARQUET, base, other.get());
    }
    Optional<Map.Entry<Location, TableFormat>> around = enclosingTable();
    if (around.isPresent()) {
      throw ParquetHolds.INSIDE_TABLE.held(
          base, around.get().getValue().title(), around.get().getKey());
    }
  }

  private static Stream<TableFormat> otherFormats() {
    return Stream.of(TableFormat.values()).filter(format -> format != TableFormat.PARQUET);
  }

  /** Asks about every folder above this one, until it has once found none. */
  private Optional<Map.Entry<Location, TableFormat>> enclosingTable() {
    List<Map.Entry<Location, TableFormat>> candidates = new ArrayList<>();
    for (Location folder = base;
        !liesOutsideTables && !folder.name().isEmpty() && !folder.parent().equals(folder);
        folder = folder.parent()) {
      Location above = folder.parent();
      otherFormats().forEach(format -> candidates.add(Map.entry(above, format)));
    }
    int found =
        Parallel.map(candidates, each -> holdsTable(each.getKey(), each.getValue())).indexOf(true);
    liesOutsideTables = found < 0;
    return found < 0 ? Optional.empty() : Optional.of(candidates.get(found));
  }

  private boolean holdsTable(Location folder, TableFormat format) {
    try {
      return formats
          .source(format, new TableContext(table.spec(), storage, folder, folder))
          .exists();
    } catch (MalformedException | CannotSyncException | HeldException unreadable) {
      return true;
    } catch (StorageException problem) {
      // A job often has no right to read the folders above its own.
      LOG.debug("Cannot tell whether {} holds a {} table", folder, format, problem);
      return false;
    }
  }
}
