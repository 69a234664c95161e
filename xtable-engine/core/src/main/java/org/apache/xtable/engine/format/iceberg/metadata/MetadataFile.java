package org.apache.xtable.engine.format.iceberg.metadata;

import static org.apache.iceberg.SnapshotSummary.ADDED_RECORDS_PROP;

import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.util.PropertyUtil;
import org.apache.xtable.engine.hold.HeldException;
import org.apache.xtable.engine.hold.Holds;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.spi.Cursor;
import org.apache.xtable.engine.storage.Storage;
import org.apache.xtable.engine.storage.io.FileInfo;
import org.apache.xtable.engine.storage.io.MalformedException;

/** One metadata file, parsed. */
public final class MetadataFile {
  /**
   * The table property that marks a mirror, and holds the version of our last commit. Other writers
   * carry it over unchanged, so their commits have a version that differs from it.
   */
  public static final String OUR_VERSION_KEY = "xtable.metadataVersion";

  private static final Pattern NUMBERED =
      Pattern.compile("v(\\d{1,9})(\\.gz)?\\.metadata\\.json(\\.gz)?");
  private static final Pattern FROM_CATALOG =
      Pattern.compile("(\\d{1,9})-.*\\.metadata\\.json(\\.gz)?");

  private final FileInfo file;
  private final TableMetadata metadata;

  public MetadataFile(FileInfo file, TableMetadata metadata) {
    this.file = file;
    this.metadata = metadata;
  }

  public static MetadataFile read(Storage storage, FileInfo file) {
    InputFile input =
        new StorageFileIO(storage).newInputFile(file.location().toString(), file.size());
    return new MetadataFile(
        file, MalformedException.parsing(file.location(), () -> TableMetadataParser.read(input)));
  }

  public static boolean isMetadata(Location file) {
    return !file.name().startsWith(".")
        && (file.name().endsWith(".metadata.json") || file.name().endsWith(".metadata.json.gz"));
  }

  /** Whether the name is {@code vN}. Iceberg gives a file such a name only by committing it. */
  public static boolean isNumbered(Location file) {
    return NUMBERED.matcher(file.name()).matches();
  }

  /** The number in a file's name, or 0. */
  public static int versionOf(Location file) {
    return Stream.of(NUMBERED, FROM_CATALOG)
        .map(pattern -> pattern.matcher(file.name()))
        .filter(Matcher::matches)
        .findFirst()
        .map(name -> Integer.parseInt(name.group(1)))
        .orElse(0);
  }

  public FileInfo file() {
    return file;
  }

  public TableMetadata metadata() {
    return metadata;
  }

  public int version() {
    return versionOf(file.location());
  }

  public boolean isOurMirror() {
    return metadata.properties().containsKey(OUR_VERSION_KEY);
  }

  public boolean isOurCommit() {
    return Integer.toString(version()).equals(metadata.properties().get(OUR_VERSION_KEY));
  }

  /** The version of our last commit, which is this one unless someone else has committed since. */
  public Optional<Integer> ourVersion() {
    return Optional.ofNullable(metadata.properties().get(OUR_VERSION_KEY))
        .filter(text -> text.matches("\\d{1,9}"))
        .map(Integer::valueOf);
  }

  /** Names the file, and counts the rows of the snapshots that are not ours. */
  public String describeForeignCommits() {
    long rows =
        metadata.snapshots().stream()
            .map(Snapshot::summary)
            .filter(summary -> summary != null && !summary.containsKey(Cursor.KEY))
            .mapToLong(summary -> PropertyUtil.propertyAsLong(summary, ADDED_RECORDS_PROP, 0))
            .sum();
    return file.location() + ", with " + rows + " added rows that the source does not have";
  }

  /** The hold for a mirror whose newest commit, this one, is not ours. */
  public HeldException foreignCommitHold() {
    return Holds.FOREIGN_COMMIT
        .held(describeForeignCommits())
        .endedBy(sql -> sql.fullSync("ICEBERG"));
  }

  /** Apache XTable marks each of its snapshots, so any other writer's commit ends the mark. */
  private boolean isApacheXTableMirror() {
    Snapshot current = metadata.currentSnapshot();
    Map<String, String> signed = current == null ? metadata.properties() : current.summary();
    return signed != null && signed.containsKey(Cursor.APACHE_XTABLE_KEY);
  }

  public boolean isMirror() {
    return isOurMirror() || isApacheXTableMirror();
  }

  public Optional<Cursor> cursor() {
    return Optional.ofNullable(metadata.currentSnapshot())
        .filter(snapshot -> isOurCommit())
        .map(snapshot -> snapshot.summary().get(Cursor.KEY))
        .map(text -> MalformedException.within(file.location(), () -> Cursor.parse(text)));
  }
}
