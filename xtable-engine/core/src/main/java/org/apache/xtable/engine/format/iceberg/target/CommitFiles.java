package org.apache.xtable.engine.format.iceberg.target;

import java.io.OutputStream;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.format.iceberg.metadata.CommitOutputFile;
import org.apache.xtable.engine.format.iceberg.metadata.Drafts;
import org.apache.xtable.engine.format.iceberg.metadata.MetadataFolder;
import org.apache.xtable.engine.format.iceberg.metadata.SmallFiles;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.model.RowDeletes;
import org.apache.xtable.engine.storage.PendingFiles;
import org.apache.xtable.engine.storage.Storage;
import org.apache.xtable.engine.storage.io.Content;

/**
 * Names the files of one commit. Each name starts with the commit's version. Once that version is
 * taken, upkeep knows without a clock that an unreferenced file can no longer be committed.
 */
final class CommitFiles {
  private static final String DELETES_FOLDER = "deletes";

  /**
   * Without its metadata table, Hudi runs a Spark task for each file below its table's folder that
   * is in no partition. It passes over only folders of this name, at any depth.
   */
  private static final String UNLISTED_BY_HUDI = ".hoodie";

  private static final Pattern NAME =
      Pattern.compile("(\\d{1,9})-[0-9a-f-]{36}-\\d+-(\\w+)\\.(avro|parquet|puffin)");

  private final Storage storage;
  private final PendingFiles pending;
  private final SmallFiles small;
  private final Location home;
  private final TableFormat source;
  private final String tableLocation;
  private final String prefix;
  private final AtomicInteger count = new AtomicInteger();

  CommitFiles(
      Storage storage,
      PendingFiles pending,
      Location home,
      TableFormat source,
      String tableLocation,
      int version) {
    this.storage = storage;
    this.pending = pending;
    this.small = new SmallFiles(pending);
    this.home = home;
    this.source = source;
    this.tableLocation = tableLocation;
    this.prefix = version + "-" + UUID.randomUUID() + "-";
  }

  /** The folders besides {@code metadata} that may hold such files. */
  static List<Location> otherFolders(Location home, TableFormat source) {
    Location deletes = home.child(DELETES_FOLDER);
    return source == TableFormat.HUDI
        ? List.of(deletes, home.child(UNLISTED_BY_HUDI))
        : List.of(deletes);
  }

  /** The version of the commit that wrote a file, if one of ours did. */
  static Optional<Integer> versionOf(Location file) {
    Matcher name = NAME.matcher(file.name());
    return name.matches() ? Optional.of(Integer.parseInt(name.group(1))) : Optional.empty();
  }

  /** The {@link RowDeletes#id} that a delete file was written from. */
  static String deletesIdOf(Location file) {
    Matcher name = NAME.matcher(file.name());
    return name.matches() ? name.group(2) : "unknown";
  }

  CommitOutputFile manifest() {
    return file(MetadataFolder.NAME, "manifest.avro", small::create);
  }

  CommitOutputFile manifestList() {
    return file(MetadataFolder.NAME, "snapshot.avro", small::create);
  }

  /** Stores the manifests that were held back, and then commits. False if the name is taken. */
  boolean commit(Location metadataFile, Content content) {
    return Drafts.publishAfter(
        storage, small.takeWrites(), () -> storage.draftIfAbsent(metadataFile, content));
  }

  CommitOutputFile deletes(RowDeletes deletes, String extension) {
    return file(DELETES_FOLDER, deletes.id() + "." + extension, pending::create);
  }

  /**
   * Spells a path like the table's location. Iceberg matches deletes to data files by the text of
   * the path, so all drivers must spell it alike.
   */
  String spell(Location location) {
    return storage.spellLike(location, tableLocation);
  }

  private CommitOutputFile file(
      String folder, String suffix, Function<Location, OutputStream> creating) {
    Location location =
        home.child(
            (source == TableFormat.HUDI ? UNLISTED_BY_HUDI : folder)
                + "/"
                + prefix
                + count.getAndIncrement()
                + "-"
                + suffix);
    return new CommitOutputFile(creating, location, spell(location));
  }
}
