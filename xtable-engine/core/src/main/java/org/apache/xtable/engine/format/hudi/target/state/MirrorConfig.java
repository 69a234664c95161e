package org.apache.xtable.engine.format.hudi.target.state;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.zip.CRC32;
import org.apache.xtable.engine.api.TableSpec;
import org.apache.xtable.engine.format.hudi.table.TableLayout;
import org.apache.xtable.engine.format.hudi.table.TableProperties;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.spi.Json;
import org.jspecify.annotations.Nullable;

/** What a mirror's {@code hoodie.properties} says. It cannot change atomically with a commit. */
public final class MirrorConfig {
  public static final String INDEX_DEFINITIONS = ".index_defs/index.json";

  /** An invalid table type, on which every reader fails with a message that shows this text. */
  private static final String BEING_REBUILT = "MIRROR_IS_BEING_REBUILT_BY_A_SYNC";

  private static final String INDEX_DEFINITIONS_PATH = "hoodie.table.index.defs.path";
  private static final String TIME_ZONE = "hoodie.table.timeline.timezone";

  private static final List<String> DECIDING_KEYS =
      List.of(
          TableProperties.TYPE,
          TableProperties.VERSION,
          TableProperties.META_FIELDS,
          TableProperties.PARTITION_FIELDS,
          TableProperties.HIVE_STYLE,
          TableProperties.URL_ENCODE,
          TableProperties.INDEXES);

  private final int tableVersion;
  private final String name;
  private final String database;
  private final List<String> partitionColumns;
  private final boolean escapesValues;

  /** The mirror's root, without its store, when its links were made. Empty if it has had none. */
  private final String linksFrom;

  private @Nullable TableProperties properties;

  /** The database is empty for none. */
  MirrorConfig(
      int tableVersion,
      String name,
      String database,
      List<String> partitionColumns,
      boolean escapesValues,
      String linksFrom) {
    this.tableVersion = tableVersion;
    this.name = name;
    this.database = database;
    this.partitionColumns = List.copyOf(partitionColumns);
    this.escapesValues = escapesValues;
    this.linksFrom = linksFrom;
  }

  /** An unpartitioned config, with the table's existing name and database if it has any. */
  public static MirrorConfig named(TableSpec spec, Optional<TableProperties> existing) {
    // The name must differ from the source's: Hudi 1.x refuses to read a table whose name belongs
    // to another format in the session's catalog.
    String name = spec.name().replaceAll("[^A-Za-z0-9_]", "_") + "_hudi";
    TableProperties found = existing.orElse(new TableProperties(Map.of()));
    String table = found.get(TableProperties.NAME).orElse(name);
    String database = found.get(TableProperties.DATABASE).or(spec::namespace).orElse("");
    return new MirrorConfig(spec.hudiTableVersion(), table, database, List.of(), false, "");
  }

  static MirrorConfig fromJson(JsonNode json) {
    return new MirrorConfig(
        Json.required(json, "tableVersion").asInt(),
        Json.required(json, "name").asText(),
        Json.required(json, "database").asText(),
        Json.requiredTexts(json, "partitionColumns"),
        Json.required(json, "escapesValues").asBoolean(),
        json.path("linksFrom").asText());
  }

  ObjectNode toJson() {
    ObjectNode json =
        Json.object()
            .put("tableVersion", tableVersion)
            .put("name", name)
            .put("database", database)
            .put("escapesValues", escapesValues);
    partitionColumns.forEach(json.putArray("partitionColumns")::add);
    return hasLinks() ? json.put("linksFrom", linksFrom) : json;
  }

  public MirrorConfig partitionedBy(List<String> columns, boolean escaped) {
    return new MirrorConfig(tableVersion, name, database, columns, escaped, linksFrom);
  }

  public MirrorConfig withLinksFrom(Location root) {
    return new MirrorConfig(
        tableVersion, name, database, partitionColumns, escapesValues, FileLinks.pathInStore(root));
  }

  /** Whether any version since the mirror was built has listed a {@linkplain FileLinks link}. */
  public boolean hasLinks() {
    return !linksFrom.isEmpty();
  }

  /** Whether the table was moved or copied, while its links still lead to the old place. */
  public boolean hasLinksFromOtherThan(Location root) {
    return hasLinks() && !linksFrom.equals(FileLinks.pathInStore(root));
  }

  /** Whether a mirror can change from an earlier config to this one without a rebuild. */
  public boolean canFollow(MirrorConfig earlier) {
    return tableVersion == earlier.tableVersion
        && partitionColumns.equals(earlier.partitionColumns);
  }

  public int tableVersion() {
    return tableVersion;
  }

  public boolean hasCompletionTimes() {
    return tableVersion >= TableProperties.FIRST_VERSION_WITH_COMPLETION_TIMES;
  }

  public List<String> partitionColumns() {
    return partitionColumns;
  }

  public boolean isPartitioned() {
    return !partitionColumns.isEmpty();
  }

  /** Whether partition values are URL-encoded. Set only if needed, as it takes decoy partitions. */
  public boolean escapesValues() {
    return escapesValues;
  }

  /** The path of a completed instant's file, from a table's {@code .hoodie}. */
  public String instantFile(String time, String action) {
    return (hasCompletionTimes() ? "timeline/" + time + "_" : "") + time + "." + action;
  }

  public TableProperties properties() {
    if (properties == null) {
      properties = newProperties();
    }
    return properties;
  }

  private TableProperties newProperties() {
    Map<String, String> values = common(name, database, "COMMIT_TIME_ORDERING");
    values.put(TableProperties.MIRROR, "true");
    values.put(TableProperties.TYPE, "COPY_ON_WRITE");
    values.put(TableProperties.FILE_FORMAT, "PARQUET");
    values.put("hoodie.table.recordkey.fields", "");
    values.put(TableProperties.PARTITION_FIELDS, String.join(",", partitionColumns));
    values.put(TableProperties.DROPS_PARTITION_COLUMNS, String.valueOf(isPartitioned()));
    values.put(TableProperties.HIVE_STYLE, "true");
    values.put(TableProperties.URL_ENCODE, String.valueOf(escapesValues));
    String keyed = partitionColumns.size() == 1 ? "Simple" : "Complex";
    String generator = (isPartitioned() ? keyed : "Nonpartitioned") + "KeyGenerator";
    values.put(TableProperties.KEY_GENERATOR_CLASS, "org.apache.hudi.keygen." + generator);
    values.put(TableProperties.INDEXES, TableLayout.STATISTICS + "," + TableLayout.FILES);
    values.put(INDEX_DEFINITIONS_PATH, TableLayout.METADATA_FOLDER + "/" + INDEX_DEFINITIONS);
    return new TableProperties(values);
  }

  /** Whether stored properties match ours in all that decides which rows a reader returns. */
  boolean agreesWith(TableProperties found) {
    TableProperties ours = properties();
    for (String key : DECIDING_KEYS) {
      if (!found.get(key).equals(ours.get(key)) && !found.list(key).equals(ours.list(key))) {
        return false;
      }
    }
    return true;
  }

  /** Puts back the properties that Hudi drops when it registers the mirror in a catalog. */
  public TableProperties completing(TableProperties found) {
    TableProperties ours = properties();
    TableProperties completed = found;
    for (String key : List.of(TableProperties.MIRROR, INDEX_DEFINITIONS_PATH, TIME_ZONE)) {
      if (!ours.get(key).equals(found.get(key))) {
        completed = completed.with(key, ours.get(key).orElseThrow());
      }
    }
    return completed;
  }

  /** Stops readers while a rebuild leaves the timeline, index and properties inconsistent. */
  public TableProperties propertiesDuringRebuild() {
    return properties().with(TableProperties.TYPE, BEING_REBUILT);
  }

  static boolean isBeingRebuilt(TableProperties properties) {
    return properties.get(TableProperties.TYPE).equals(Optional.of(BEING_REBUILT));
  }

  public TableProperties metadataTableProperties() {
    Map<String, String> values = common(name + "_metadata", "", "CUSTOM");
    values.put(TableProperties.TYPE, "MERGE_ON_READ");
    values.put(TableProperties.FILE_FORMAT, "HFILE");
    values.put("hoodie.table.recordkey.fields", "key");
    values.put("hoodie.compaction.payload.class", "org.apache.hudi.metadata.HoodieMetadataPayload");
    values.put(
        TableProperties.KEY_GENERATOR_CLASS,
        "org.apache.hudi.metadata.HoodieTableMetadataKeyGenerator");
    if (hasCompletionTimes()) {
      // This id tells Hudi to leave merging to the payload class.
      values.put("hoodie.record.merge.strategy.id", new UUID(0, 0).toString());
    }
    return new TableProperties(values);
  }

  private Map<String, String> common(String table, String tableDatabase, String mergeMode) {
    CRC32 checksum = new CRC32();
    checksum.update((tableDatabase + "." + table).getBytes(UTF_8));
    Map<String, String> values = new HashMap<>();
    values.put(TableProperties.NAME, table);
    if (!tableDatabase.isEmpty()) {
      values.put(TableProperties.DATABASE, tableDatabase);
    }
    values.put(TableProperties.CHECKSUM, String.valueOf(checksum.getValue()));
    values.put(TableProperties.VERSION, String.valueOf(tableVersion));
    values.put(TableProperties.META_FIELDS, "false");
    values.put(TableProperties.ARCHIVE_FOLDER, "archived");
    values.put(TIME_ZONE, "UTC");
    values.put("hoodie.timeline.layout.version", hasCompletionTimes() ? "2" : "1");
    if (hasCompletionTimes()) {
      values.put("hoodie.table.initial.version", String.valueOf(tableVersion));
      values.put(TableProperties.TIMELINE_PATH, "timeline");
      values.put(TableProperties.HISTORY_PATH, "history");
      values.put("hoodie.record.merge.mode", mergeMode);
    }
    return values;
  }
}
