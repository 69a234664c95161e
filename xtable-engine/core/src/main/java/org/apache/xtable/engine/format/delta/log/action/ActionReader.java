package org.apache.xtable.engine.format.delta.log.action;

import static java.util.stream.Collectors.toList;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.MappingIterator;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.Type;
import org.apache.xtable.engine.parquet.ParquetRows;
import org.apache.xtable.engine.spi.Json;
import org.apache.xtable.engine.storage.Storage;
import org.apache.xtable.engine.storage.io.FileInfo;
import org.apache.xtable.engine.storage.io.MalformedException;

/** Streams the actions of a commit or checkpoint file, each as its JSON object. */
public final class ActionReader {
  /** Typed copies of what the text columns hold, and often far wider. */
  private static final Set<String> PARSED_COLUMNS =
      Set.of("stats_parsed", "partitionValues_parsed");

  private ActionReader() {}

  /** Hands over each action of a wanted kind, with that kind's name. */
  public static void read(
      Storage storage, FileInfo file, Set<String> kinds, BiConsumer<String, JsonNode> action) {
    Consumer<JsonNode> dispatch =
        row -> {
          for (String kind : kinds) {
            if (row.hasNonNull(kind)) {
              accept(file, action, kind, row.get(kind));
            }
          }
        };
    if (file.location().name().endsWith(".parquet")) {
      ParquetRows.read(
          storage,
          file.location(),
          file.size(),
          schema -> project(schema, kinds),
          row -> dispatch.accept(CheckpointRows.toJson(row)));
      return;
    }
    try (InputStream input = storage.open(file.location());
        MappingIterator<JsonNode> rows = Json.parseSequence(input)) {
      while (rows.hasNextValue()) {
        dispatch.accept(rows.nextValue());
      }
    } catch (IOException e) {
      throw MalformedException.reading(file.location(), e);
    }
  }

  /**
   * Streams every action of a commit. Those of some kinds come with one field only, which is much
   * faster.
   */
  public static void skim(
      Storage storage,
      FileInfo commit,
      Set<String> skimmedKinds,
      String field,
      BiConsumer<String, JsonNode> action) {
    try (InputStream input = storage.open(commit.location());
        JsonParser json = Json.parser(input)) {
      while (json.nextToken() != null) {
        for (String kind = json.nextFieldName(); kind != null; kind = json.nextFieldName()) {
          if (json.nextToken() == JsonToken.START_OBJECT) {
            accept(
                commit,
                action,
                kind,
                skimmedKinds.contains(kind) ? only(field, json) : json.readValueAsTree());
          } else {
            json.skipChildren();
          }
        }
      }
    } catch (IOException e) {
      throw MalformedException.reading(commit.location(), e);
    }
  }

  /** Hands over one action, and names its file if the action proves malformed. */
  public static void accept(
      FileInfo file, BiConsumer<String, JsonNode> action, String kind, JsonNode json) {
    try {
      action.accept(kind, json);
    } catch (MalformedException problem) {
      throw problem.in(file.location());
    }
  }

  private static JsonNode only(String field, JsonParser json) throws IOException {
    ObjectNode object = Json.object();
    for (String name = json.nextFieldName(); name != null; name = json.nextFieldName()) {
      json.nextToken();
      if (name.equals(field)) {
        object.set(name, json.readValueAsTree());
      } else {
        json.skipChildren();
      }
    }
    return object;
  }

  private static MessageType project(MessageType schema, Set<String> kinds) {
    List<Type> kept = new ArrayList<>();
    for (Type column : schema.getFields()) {
      if (kinds.contains(column.getName())) {
        GroupType group = column.asGroupType();
        kept.add(
            group.withNewFields(
                group.getFields().stream()
                    .filter(field -> !PARSED_COLUMNS.contains(field.getName()))
                    .collect(toList())));
      }
    }
    return new MessageType(schema.getName(), kept);
  }
}
