package org.apache.xtable.engine.spi;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.apache.xtable.engine.api.ReaderLimit;
import org.apache.xtable.engine.api.support.RecentMap;
import org.apache.xtable.engine.hold.LimitReason;
import org.apache.xtable.engine.hold.LimitSink;
import org.apache.xtable.engine.model.ColumnPath;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.model.TableSchema;
import org.apache.xtable.engine.model.TextDigest;
import org.jspecify.annotations.Nullable;

/**
 * The files that put a reader limit on a mirror, in a form small enough to store with it. For each
 * limit and column it names a few <i>witnesses</i>, and whether there are other files like them.
 * The limit ends with its last witness if there are none. If there are, every file is checked
 * again.
 *
 * <p>The witnesses are the files with the least digests, which is a random choice. So each full
 * check leaves about a fifth of the files that the one before found, in whatever order they go.
 *
 * <p>A {@linkplain LimitReason#common common} limit has no witnesses, or nearly every compaction
 * would cause a full check. It lasts until a full check for another cause finds no such file.
 */
public final class LimitedFiles implements LimitSink {
  public static final String KEY = "xtable.readerLimits";

  private static final int WITNESSES = 4;

  /** Takes the place of a column's name in a limit on every query. */
  private static final String WHOLE_TABLE = "";

  /** Stored texts as parsed, never changed. A sync needs its own often, and it seldom changes. */
  private static final RecentMap<String, LimitedFiles> PARSED = new RecentMap<>(32);

  private final Map<LimitReason, Map<String, Column>> columns =
      new TreeMap<>(Comparator.comparing(LimitReason::code));
  private final Map<String, Integer> fieldIds;

  /** The text that says what this holds. Null once that has changed. */
  private @Nullable String text;

  /** The files that limit one top-level column. */
  private static final class Column {
    final int fieldId;
    final TreeSet<String> witnesses = new TreeSet<>();
    boolean hasOthers;

    Column(int fieldId) {
      this.fieldId = fieldId;
    }

    Column copy() {
      Column copy = new Column(fieldId);
      copy.witnesses.addAll(witnesses);
      copy.hasOthers = hasOthers;
      return copy;
    }
  }

  /** Starts with no files. */
  public LimitedFiles(TableSchema schema) {
    this(idsOf(schema));
  }

  private LimitedFiles(Map<String, Integer> fieldIds) {
    this.fieldIds = fieldIds;
  }

  private static Map<String, Integer> idsOf(TableSchema schema) {
    Map<String, Integer> ids = new HashMap<>(Map.of(WHOLE_TABLE, 0));
    schema.fields().forEach(field -> ids.put(field.name(), field.id().orElse(0)));
    return ids;
  }

  /** Goes on from what a mirror has stored, under the schema of its next version. */
  public static LimitedFiles continuing(Optional<String> stored, TableSchema schema) {
    LimitedFiles files = new LimitedFiles(schema);
    if (stored.isPresent()) {
      parsed(stored.get())
          .columns
          .forEach(
              (reason, named) ->
                  named.forEach(
                      (name, column) -> files.columnsOf(reason).put(name, column.copy())));
      files.text = stored.get();
    }
    return files;
  }

  /** The limits of a mirror that has stored this. */
  public static List<ReaderLimit> limitsOf(Optional<String> stored) {
    return stored.isPresent() ? parsed(stored.get()).limits() : List.of();
  }

  private static LimitedFiles parsed(String stored) {
    LimitedFiles files = PARSED.get(stored).orElse(null);
    if (files == null) {
      files = new LimitedFiles(Map.of());
      files.read(stored);
      PARSED.put(stored, files);
    }
    return files;
  }

  private void read(String stored) {
    for (JsonNode limit : Json.parse(stored)) {
      LimitReason reason =
          LimitReason.of(
              Json.required(limit, "code").asText(),
              Json.required(limit, "reader").asText(),
              Json.required(limit, "effect").asText(),
              Json.required(limit, "wayRound").asText());
      if (limit.path("common").asBoolean()) {
        reason = reason.common();
      }
      for (Map.Entry<String, JsonNode> named : Json.required(limit, "columns").properties()) {
        Column column = new Column(named.getValue().path("id").asInt());
        column.witnesses.addAll(Json.requiredTexts(named.getValue(), "files"));
        column.hasOthers = named.getValue().path("hasOthers").asBoolean();
        columnsOf(reason).put(named.getKey(), column);
      }
    }
  }

  private Map<String, Column> columnsOf(LimitReason reason) {
    return columns.computeIfAbsent(reason, key -> new TreeMap<>());
  }

  @Override
  public BiConsumer<LimitReason, ColumnPath> checking(Location file) {
    remove(file);
    return (reason, column) ->
        add(file, reason, column.equals(ColumnPath.ROOT) ? WHOLE_TABLE : column.names().get(0));
  }

  private synchronized void add(Location file, LimitReason reason, String name) {
    if (reason.isCommon() && columnsOf(reason).containsKey(name)) {
      return;
    }
    text = null;
    Column column =
        columnsOf(reason).computeIfAbsent(name, key -> new Column(fieldIds.getOrDefault(key, 0)));
    if (reason.isCommon()) {
      return;
    }
    column.witnesses.add(digestOf(file));
    if (column.witnesses.size() > WITNESSES) {
      column.witnesses.pollLast();
      column.hasOthers = true;
    }
  }

  public synchronized void remove(Location file) {
    if (witnessed().findAny().isPresent()) {
      text = null;
      String digest = digestOf(file);
      witnessed().forEach(named -> named.values().forEach(one -> one.witnesses.remove(digest)));
    }
  }

  private Stream<Map<String, Column>> witnessed() {
    return columns.entrySet().stream()
        .filter(limit -> !limit.getKey().isCommon())
        .map(Map.Entry::getValue);
  }

  /** Leaves out the scheme, which drivers may spell in different ways. */
  private static String digestOf(Location file) {
    String text = file.toString();
    return TextDigest.shortOf(text.substring(text.indexOf(':')), Character.MAX_RADIX);
  }

  /**
   * Whether the limits are known without a check of every file. They are not if one has lost its
   * witnesses but not its other files, or if its column was dropped or renamed.
   */
  public synchronized boolean areLimitsKnown() {
    return columns.entrySet().stream()
        .allMatch(
            limit ->
                limit.getValue().entrySet().stream()
                    .allMatch(named -> isKnown(limit.getKey(), named.getKey(), named.getValue())));
  }

  private boolean isKnown(LimitReason reason, String name, Column column) {
    return (column.witnesses.isEmpty() && !reason.isCommon())
        ? !column.hasOthers
        : Objects.equals(column.fieldId, fieldIds.get(name));
  }

  private void dropEndedLimits() {
    witnessed().forEach(named -> named.values().removeIf(one -> one.witnesses.isEmpty()));
    columns.values().removeIf(Map::isEmpty);
  }

  private List<ReaderLimit> limits() {
    List<ReaderLimit> limits = new ArrayList<>();
    columns.forEach(
        (reason, named) -> {
          ReaderLimit limit =
              ReaderLimit.of(
                  reason.code(),
                  reason.reader(),
                  reason.effect(),
                  named.containsKey(WHOLE_TABLE) ? List.of() : List.copyOf(named.keySet()),
                  reason.wayRound());
          limits.add(reason.isCommon() ? limit.asCommon() : limit);
        });
    return limits;
  }

  /** What to store once the change has been streamed. Empty if there is no limit. */
  public synchronized Optional<String> toJson() {
    if (text != null) {
      return Optional.of(text);
    }
    dropEndedLimits();
    ArrayNode limits = Json.object().arrayNode();
    columns.forEach(
        (reason, named) -> {
          ObjectNode stored =
              limits
                  .addObject()
                  .put("code", reason.code())
                  .put("reader", reason.reader())
                  .put("effect", reason.effect())
                  .put("wayRound", reason.wayRound())
                  .put("common", reason.isCommon())
                  .putObject("columns");
          named.forEach(
              (name, column) -> {
                ObjectNode one =
                    stored
                        .putObject(name)
                        .put("id", column.fieldId)
                        .put("hasOthers", column.hasOthers);
                column.witnesses.forEach(one.putArray("files")::add);
              });
        });
    text = limits.isEmpty() ? null : Json.write(limits);
    return Optional.ofNullable(text);
  }
}
