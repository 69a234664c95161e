package org.apache.xtable.engine.format.hudi.target.state;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.apache.avro.Schema;
import org.apache.xtable.engine.format.hudi.table.AvroColumns;
import org.apache.xtable.engine.format.hudi.table.CommitFile;
import org.apache.xtable.engine.model.Field;
import org.apache.xtable.engine.side.SideTotals;
import org.apache.xtable.engine.spi.Cursor;
import org.apache.xtable.engine.spi.Json;
import org.apache.xtable.engine.spi.LimitedFiles;
import org.apache.xtable.engine.storage.io.MalformedException;
import org.jspecify.annotations.Nullable;

/** What a commit of a mirror records besides its files: the cursor, the schema and our state. */
public final class MirrorCommit {
  /** The parent of a commit on an empty timeline. */
  public static final String NO_PARENT = "0";

  private static final String STATE_KEY = "xtable.state";
  private static final String SIZES = "sizes";

  private final String time;
  private final String parent;
  private final Cursor cursor;
  private final Optional<String> storedLimits;
  private final Optional<SideTotals> sideTotals;
  private final String schema;
  private final LastCompaction compaction;
  private final int logNumber;
  private String id = UUID.randomUUID().toString();
  private @Nullable WrittenSizes sizes;
  private @Nullable List<Field> fields;

  public MirrorCommit(
      String time,
      String parent,
      Cursor cursor,
      Optional<String> storedLimits,
      Optional<SideTotals> sideTotals,
      String schema,
      LastCompaction compaction,
      int logNumber) {
    this.time = time;
    this.parent = parent;
    this.cursor = cursor;
    this.storedLimits = storedLimits;
    this.sideTotals = sideTotals;
    this.schema = schema;
    this.compaction = compaction;
    this.logNumber = logNumber;
  }

  /** Empty for another writer's commit. */
  public static Optional<MirrorCommit> of(String time, CommitFile metadata) {
    Optional<Cursor> cursor = metadata.extra(Cursor.KEY).map(Cursor::parse);
    if (cursor.isEmpty()) {
      return Optional.empty();
    }
    JsonNode state = Json.parse(required(metadata, STATE_KEY));
    String parent = Json.required(state, "parent").asText();
    String schema = required(metadata, CommitFile.SCHEMA_KEY);
    int log = Json.required(state, "log").asInt();
    MirrorCommit commit =
        new MirrorCommit(
            time,
            parent,
            cursor.get(),
            metadata.extra(LimitedFiles.KEY),
            metadata.extra(SideTotals.KEY).map(SideTotals::parse),
            schema,
            LastCompaction.fromJson(state),
            log);
    commit.id = state.path("id").asText(time);
    commit.sizes = state.has(SIZES) ? WrittenSizes.fromJson(state.get(SIZES)) : null;
    return Optional.of(commit);
  }

  private static String required(CommitFile metadata, String key) {
    return metadata
        .extra(key)
        .orElseThrow(() -> new MalformedException("the key '" + key + "' is missing"));
  }

  /** The keys to store in the commit's file. */
  public Map<String, String> extraMetadata(WrittenSizes written) {
    ObjectNode state =
        compaction.toJson().put("id", id).put("parent", parent).put("log", logNumber);
    Map<String, String> keys = new HashMap<>();
    keys.put(CommitFile.SCHEMA_KEY, schema);
    keys.put(Cursor.KEY, cursor.toJson());
    keys.put(Cursor.SOURCE_VERSION_KEY, cursor.position().version());
    keys.put(STATE_KEY, Json.write(state.set(SIZES, written.toJson())));
    storedLimits.ifPresent(json -> keys.put(LimitedFiles.KEY, json));
    sideTotals.ifPresent(totals -> keys.put(SideTotals.KEY, totals.toText()));
    return keys;
  }

  /** Makes this commit what reading its file would give. */
  public void wasWrittenWith(WrittenSizes written) {
    sizes = written;
  }

  /** Spares parsing the schema, if it is the same as an earlier commit's. */
  public MirrorCommit sharingFieldsWith(@Nullable MirrorCommit earlier) {
    if (earlier != null && earlier.schema.equals(schema)) {
      fields = earlier.fields;
    }
    return this;
  }

  /** Empty for a commit that is only planned, and for one of cursor format 1. */
  public Optional<WrittenSizes> sizes() {
    return Optional.ofNullable(sizes);
  }

  /**
   * Tells this commit from another writer's for the same source version, which has the same time.
   */
  public String id() {
    return id;
  }

  public String time() {
    return time;
  }

  public String parent() {
    return parent;
  }

  public Cursor cursor() {
    return cursor;
  }

  public Optional<String> storedLimits() {
    return storedLimits;
  }

  public Optional<SideTotals> sideTotals() {
    return sideTotals;
  }

  /** The schema, in Avro's JSON form. */
  public String schema() {
    return schema;
  }

  public List<Field> fields() {
    if (fields == null) {
      fields = new AvroColumns(new Schema.Parser().parse(schema)).fields();
    }
    return fields;
  }

  public LastCompaction compaction() {
    return compaction;
  }

  public MirrorConfig config() {
    return compaction.config();
  }

  /** The number of commits since the last compaction, which itself has 0. */
  public int logNumber() {
    return logNumber;
  }

  public boolean writesBase() {
    return logNumber == 0;
  }
}
