package org.apache.xtable.engine.format.hudi.table;

import java.io.IOException;
import java.io.OutputStream;
import java.io.StringReader;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.TreeMap;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.storage.Storage;
import org.apache.xtable.engine.storage.io.MalformedException;
import org.jspecify.annotations.Nullable;

/** The contents of a table's {@code hoodie.properties}. */
public final class TableProperties {

  public static final String FILE_NAME = "hoodie.properties";

  public static final String NAME = "hoodie.table.name";
  public static final String DATABASE = "hoodie.database.name";
  public static final String TYPE = "hoodie.table.type";
  public static final String VERSION = "hoodie.table.version";
  public static final String CHECKSUM = "hoodie.table.checksum";
  public static final String FILE_FORMAT = "hoodie.table.base.file.format";
  public static final String META_FIELDS = "hoodie.populate.meta.fields";
  public static final String PARTITION_FIELDS = "hoodie.table.partition.fields";
  public static final String DROPS_PARTITION_COLUMNS =
      "hoodie.datasource.write.drop.partition.columns";
  public static final String HIVE_STYLE = "hoodie.datasource.write.hive_style_partitioning";
  public static final String URL_ENCODE = "hoodie.datasource.write.partitionpath.urlencode";
  public static final String KEY_GENERATOR_CLASS = "hoodie.table.keygenerator.class";
  public static final String TIMELINE_PATH = "hoodie.timeline.path";
  public static final String HISTORY_PATH = "hoodie.timeline.history.path";
  public static final String ARCHIVE_FOLDER = "hoodie.archivelog.folder";

  /** The partitions of the metadata table that readers may use. */
  public static final String INDEXES = "hoodie.table.metadata.partitions";

  /** Marks a table as our mirror. */
  public static final String MIRROR = "xtable.mirror";

  /** From this version on, the timeline has its own folder and records completion times. */
  public static final int FIRST_VERSION_WITH_COMPLETION_TIMES = 8;

  private final Map<String, String> values;

  /** What the properties were parsed from, if they were. */
  private String text = "\n";

  public TableProperties(Map<String, String> values) {
    this.values = new TreeMap<>(values);
  }

  /** Tries the backup too, because Hudi updates the file by deleting and rewriting it. */
  public static Optional<TableProperties> read(Storage storage, Location metadataFolder) {
    return read(storage, metadataFolder, null);
  }

  /** Returns the earlier properties themselves, if the file still has their text. */
  public static Optional<TableProperties> read(
      Storage storage, Location metadataFolder, @Nullable TableProperties earlier) {
    for (String name : List.of(FILE_NAME, FILE_NAME + ".backup", FILE_NAME)) {
      Optional<TableProperties> found = readFile(storage, metadataFolder.child(name), earlier);
      if (found.isPresent()) {
        return found;
      }
    }
    return Optional.empty();
  }

  /** Empty if the file is absent, or not yet written in full. */
  public static Optional<TableProperties> readFile(Storage storage, Location file) {
    return readFile(storage, file, null);
  }

  private static Optional<TableProperties> readFile(
      Storage storage, Location file, @Nullable TableProperties earlier) {
    return storage
        .readText(file)
        .map(text -> earlier != null && text.equals(earlier.text) ? earlier : parse(file, text))
        .filter(properties -> properties.get(NAME).isPresent());
  }

  private static TableProperties parse(Location file, String text) {
    Properties properties = new Properties();
    try {
      properties.load(new StringReader(text));
    } catch (IOException | IllegalArgumentException e) {
      throw new MalformedException(file, String.valueOf(e.getMessage()), e);
    }
    TableProperties parsed = new TableProperties(Map.of());
    properties.forEach((key, value) -> parsed.values.put(key.toString(), value.toString()));
    parsed.text = text;
    return parsed;
  }

  /** Whether this looks like a truncated copy of a file with the given properties. */
  public boolean isCutFrom(TableProperties whole) {
    return !text.endsWith("\n")
        || (values.size() < whole.values.size()
            && whole.values.entrySet().containsAll(values.entrySet()));
  }

  /** Empty if the property is absent or blank. */
  public Optional<String> get(String key) {
    String value = values.getOrDefault(key, "").trim();
    return value.isEmpty() ? Optional.empty() : Optional.of(value);
  }

  public Map<String, String> asMap() {
    return Collections.unmodifiableMap(values);
  }

  public boolean flag(String key, boolean byDefault) {
    return get(key).map(Boolean::parseBoolean).orElse(byDefault);
  }

  public List<String> list(String key) {
    List<String> items = new ArrayList<>();
    for (String item : get(key).orElse("").split(",", -1)) {
      if (!item.isBlank()) {
        items.add(item.trim());
      }
    }
    return items;
  }

  public int version() {
    return MalformedException.parsing(null, () -> Integer.parseInt(get(VERSION).orElse("0")));
  }

  public boolean hasCompletionTimes() {
    return version() >= FIRST_VERSION_WITH_COMPLETION_TIMES;
  }

  public boolean isMergeOnRead() {
    return get(TYPE).equals(Optional.of("MERGE_ON_READ"));
  }

  public boolean isOurMirror() {
    return get(MIRROR).isPresent();
  }

  public Location timelineFolder(Location metadataFolder) {
    return hasCompletionTimes()
        ? metadataFolder.child(get(TIMELINE_PATH).orElse("timeline"))
        : metadataFolder;
  }

  public Location archiveFolder(Location metadataFolder) {
    return hasCompletionTimes()
        ? timelineFolder(metadataFolder).child(get(HISTORY_PATH).orElse("history"))
        : metadataFolder.child(get(ARCHIVE_FOLDER).orElse("archived"));
  }

  public TableProperties with(String key, String value) {
    TableProperties changed = new TableProperties(values);
    changed.values.put(key, value);
    return changed;
  }

  public void writeTo(OutputStream output) throws IOException {
    Properties properties = new Properties();
    values.forEach(properties::setProperty);
    properties.store(output, null);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof TableProperties && values.equals(((TableProperties) other).values);
  }

  @Override
  public int hashCode() {
    return values.hashCode();
  }
}
