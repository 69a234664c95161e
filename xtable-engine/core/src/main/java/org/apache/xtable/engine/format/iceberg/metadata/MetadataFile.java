package org.apache.xtable.engine.format.iceberg.metadata;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.iceberg.SnapshotSummary.ADDED_RECORDS_PROP;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.ByteArrayInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.util.JsonUtil;
import org.apache.iceberg.util.PropertyUtil;
import org.apache.xtable.engine.hold.HeldException;
import org.apache.xtable.engine.hold.Holds;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.spi.Cursor;
import org.apache.xtable.engine.storage.Storage;
import org.apache.xtable.engine.storage.io.FileInfo;
import org.apache.xtable.engine.storage.io.MalformedException;
import org.apache.xtable.engine.storage.io.StorageException;
import org.jspecify.annotations.Nullable;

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
  private final int version;
  private final TableMetadata metadata;
  private final byte[] json;
  private @Nullable MetadataText text;
  private volatile @Nullable Cursor cursor;

  /** The table has to be the one that the JSON describes. */
  public MetadataFile(FileInfo file, TableMetadata metadata, byte[] json) {
    this.file = file;
    this.version = versionOf(file.location());
    this.metadata = metadata;
    this.json = json;
  }

  public static MetadataFile read(Storage storage, FileInfo file) {
    return parse(file, bytesOf(storage, file.location(), file.size()), null);
  }

  /** Reads a file whose size is known, which saves some connectors a look-up. */
  public static byte[] bytesOf(Storage storage, Location file, long size) {
    if (isCompressed(file.name())) {
      return storage.readAll(file);
    }
    try (FSDataInputStream input = storage.openForRanges(file, size)) {
      byte[] bytes = new byte[Math.toIntExact(size)];
      input.readFully(0, bytes);
      // JSON that ends otherwise is rare, or has been replaced by a longer file.
      if (size > 0 && bytes[bytes.length - 1] == '}') {
        return bytes;
      }
    } catch (EOFException replacedByAShorterFile) {
      return storage.readAll(file);
    } catch (IOException e) {
      throw new StorageException("read", file, e);
    }
    return storage.readAll(file);
  }

  /** With an earlier file of the table, only what has changed since is parsed. */
  public static MetadataFile parse(FileInfo file, byte[] stored, @Nullable MetadataFile earlier) {
    String location = file.location().toString();
    return MalformedException.parsing(
        file.location(),
        () -> {
          byte[] json = expanded(location, stored);
          MetadataText text = earlier == null ? null : new MetadataText(json);
          TableMetadata metadata =
              earlier == null || text == null
                  ? null
                  : text.parseAfter(earlier.text(), earlier.metadata, location).orElse(null);
          if (metadata == null) {
            metadata =
                TableMetadataParser.fromJson(
                    location, JsonUtil.mapper().readValue(json, JsonNode.class));
          }
          MetadataFile parsed = new MetadataFile(file, metadata, json);
          parsed.text = text;
          return parsed;
        });
  }

  private static byte[] expanded(String location, byte[] stored) throws IOException {
    if (!isCompressed(location)) {
      return stored;
    }
    try (InputStream input = new GZIPInputStream(new ByteArrayInputStream(stored))) {
      return input.readAllBytes();
    }
  }

  private static boolean isCompressed(String name) {
    return name.endsWith(".gz.metadata.json") || name.endsWith(".metadata.json.gz");
  }

  private MetadataText text() throws IOException {
    if (text == null) {
      text = new MetadataText(json);
    }
    return text;
  }

  public String json() {
    return new String(json, UTF_8);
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
    return version;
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
            .filter(summary -> !summary.containsKey(Cursor.SOURCE_VERSION_KEY))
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
    if (cursor == null) {
      cursor = parseCursor().orElse(null);
    }
    return Optional.ofNullable(cursor);
  }

  private Optional<Cursor> parseCursor() {
    return Optional.ofNullable(metadata.currentSnapshot())
        .filter(snapshot -> isOurCommit())
        .map(snapshot -> snapshot.summary().get(Cursor.KEY))
        .map(text -> MalformedException.within(file.location(), () -> Cursor.parse(text)));
  }
}
