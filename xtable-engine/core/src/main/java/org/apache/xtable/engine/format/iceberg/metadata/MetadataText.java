package org.apache.xtable.engine.format.iceberg.metadata;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.apache.iceberg.SnapshotParser;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.SnapshotRefParser;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.XTableAccess;
import org.apache.iceberg.util.JsonUtil;
import org.apache.xtable.engine.spi.Json;

/**
 * A metadata file's JSON, cut into its fields and the items of its logs. A commit repeats nearly
 * all of the text before it, so only the pieces that are new have to be parsed.
 */
final class MetadataText {
  private static final String SNAPSHOTS = "snapshots";
  private static final String SNAPSHOT_LOG = "snapshot-log";
  private static final String METADATA_LOG = "metadata-log";
  private static final String SEQUENCE_NUMBER = "last-sequence-number";
  private static final String UPDATED = "last-updated-ms";
  private static final String CURRENT = "current-snapshot-id";
  private static final String NEXT_ROW_ID = "next-row-id";
  private static final String REFS = "refs";
  private static final String PROPERTIES = "properties";
  private static final String TIME = "timestamp-ms";

  private static final Set<String> LOGS = Set.of(SNAPSHOTS, SNAPSHOT_LOG, METADATA_LOG);
  private static final Set<String> NUMBERS = Set.of(SEQUENCE_NUMBER, UPDATED, CURRENT, NEXT_ROW_ID);

  /** The fields that only a change of the table's definition touches, such as its schemas. */
  private final Map<String, String> definition = new HashMap<>();

  private final Map<String, List<String>> logs = new HashMap<>();
  private final Map<String, Long> numbers = new HashMap<>();
  private String refs = "";
  private String properties = "{}";

  MetadataText(byte[] json) throws IOException {
    try (JsonParser parser = JsonUtil.factory().createParser(json)) {
      parser.nextToken();
      for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
        JsonToken start = parser.nextToken();
        if (start == JsonToken.START_ARRAY && LOGS.contains(name)) {
          List<String> items = new ArrayList<>();
          while (parser.nextToken() != JsonToken.END_ARRAY) {
            items.add(take(parser, json));
          }
          logs.put(name, items);
        } else if (start == JsonToken.VALUE_NUMBER_INT && NUMBERS.contains(name)) {
          numbers.put(name, parser.getLongValue());
        } else if (name.equals(REFS)) {
          refs = take(parser, json);
        } else if (name.equals(PROPERTIES)) {
          properties = take(parser, json);
        } else {
          definition.put(name, take(parser, json));
        }
      }
    }
  }

  private static String take(JsonParser parser, byte[] json) throws IOException {
    if (!parser.currentToken().isStructStart()) {
      return parser.currentToken() + parser.getText();
    }
    int start = Math.toIntExact(parser.currentTokenLocation().getByteOffset());
    parser.skipChildren();
    int end = Math.toIntExact(parser.currentTokenLocation().getByteOffset()) + 1;
    return new String(json, start, end - start, UTF_8);
  }

  /**
   * Parses this text with the help of an earlier one and its table. Empty if the definition has
   * changed, or a writer left out what Iceberg's own parser would have to fill in.
   */
  Optional<TableMetadata> parseAfter(MetadataText earlier, TableMetadata table, String location) {
    if (!definition.equals(earlier.definition)
        || !numbers.keySet().equals(earlier.numbers.keySet())
        || !numbers.containsKey(CURRENT)
        || !refs.startsWith("{")) {
      return Optional.empty();
    }
    Map<String, SnapshotRef> branches = new HashMap<>();
    for (Map.Entry<String, JsonNode> ref : Json.parse(refs).properties()) {
      branches.put(ref.getKey(), SnapshotRefParser.fromJson(ref.getValue()));
    }
    XTableAccess.Revision next = new XTableAccess.Revision(table, location);
    next.lastSequenceNumber = table.formatVersion() > 1 ? number(SEQUENCE_NUMBER) : 0;
    next.nextRowId = table.formatVersion() > 2 ? number(NEXT_ROW_ID) : 0;
    next.lastUpdatedMillis = number(UPDATED);
    next.currentSnapshotId = number(CURRENT);
    next.refs = Map.copyOf(branches);
    if (!properties.equals(earlier.properties)) {
      next.properties =
          JsonUtil.getStringMap(PROPERTIES, Json.object().set(PROPERTIES, Json.parse(properties)));
    }
    next.snapshots = items(SNAPSHOTS, earlier, table.snapshots(), SnapshotParser::fromJson);
    next.snapshotLog =
        items(
            SNAPSHOT_LOG,
            earlier,
            table.snapshotLog(),
            text -> {
              JsonNode item = Json.parse(text);
              return XTableAccess.historyEntry(
                  JsonUtil.getLong(TIME, item), JsonUtil.getLong("snapshot-id", item));
            });
    next.previousFiles =
        items(
            METADATA_LOG,
            earlier,
            table.previousFiles(),
            text -> {
              JsonNode item = Json.parse(text);
              return XTableAccess.previousFile(
                  JsonUtil.getLong(TIME, item), JsonUtil.getString("metadata-file", item));
            });
    return Optional.of(next.build());
  }

  private long number(String name) {
    return numbers.getOrDefault(name, 0L);
  }

  private <T> List<T> items(
      String log, MetadataText earlier, List<T> parsedEarlier, Function<String, T> parser) {
    List<String> texts = earlier.logs.getOrDefault(log, List.of());
    Map<String, T> known = new HashMap<>();
    for (int i = 0; i < texts.size(); i++) {
      known.put(texts.get(i), parsedEarlier.get(i));
    }
    List<T> items = new ArrayList<>();
    for (String text : logs.getOrDefault(log, List.of())) {
      items.add(known.computeIfAbsent(text, parser));
    }
    return List.copyOf(items);
  }
}
