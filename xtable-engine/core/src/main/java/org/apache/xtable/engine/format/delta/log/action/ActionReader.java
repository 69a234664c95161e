package org.apache.xtable.engine.format.delta.log.action;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.Type;
import org.apache.xtable.engine.parquet.ParquetRows;
import org.apache.xtable.engine.spi.Json;
import org.apache.xtable.engine.storage.Storage;
import org.apache.xtable.engine.storage.io.FileInfo;
import org.apache.xtable.engine.storage.io.MalformedException;

/** Streams the actions of a commit or checkpoint file to a handler for each wanted kind. */
public final class ActionReader {
  /** These checkpoint columns repeat the text columns in typed form, and are often far wider. */
  private static final Set<String> PARSED_COLUMNS =
      Set.of("stats_parsed", "partitionValues_parsed");

  private static final Set<String> FILE_KINDS = Set.of(AddFile.KIND.name, RemoveFile.KIND.name);

  private final Map<String, Consumer<JsonNode>> handlers = new LinkedHashMap<>();

  public <T extends Action> ActionReader on(Action.Kind<T> kind, Consumer<T> handler) {
    handlers.put(kind.name, json -> handler.accept(kind.fromJson.apply(json)));
    return this;
  }

  public void read(Storage storage, FileInfo file) {
    if (file.location().name().endsWith(".parquet")) {
      Consumer<Group> onRow =
          row -> CheckpointRows.toJson(row).forEachEntry((kind, json) -> handle(file, kind, json));
      ParquetRows.read(storage, file.location(), file.size(), this::project, onRow);
    } else {
      readJson(storage, file, false);
    }
  }

  /** Reads a commit much faster, but its file actions tell only whether they change data. */
  public void skim(Storage storage, FileInfo commit) {
    readJson(storage, commit, true);
  }

  private void readJson(Storage storage, FileInfo file, boolean skims) {
    try (InputStream input = storage.open(file.location());
        JsonParser json = Json.parser(input)) {
      while (json.nextToken() != null) {
        if (!json.isExpectedStartObjectToken()) {
          throw new MalformedException(file.location(), "a line is not a JSON object", null);
        }
        for (String kind = json.nextFieldName(); kind != null; kind = json.nextFieldName()) {
          if (json.nextToken() == JsonToken.VALUE_NULL || !handlers.containsKey(kind)) {
            json.skipChildren();
          } else if (skims && FILE_KINDS.contains(kind) && json.isExpectedStartObjectToken()) {
            handle(file, kind, onlyDataChange(json));
          } else {
            handle(file, kind, json.readValueAsTree());
          }
        }
      }
    } catch (IOException e) {
      throw MalformedException.reading(file.location(), e);
    }
  }

  private void handle(FileInfo file, String kind, JsonNode action) {
    try {
      requireNonNull(handlers.get(kind)).accept(action);
    } catch (MalformedException problem) {
      throw problem.in(file.location());
    }
  }

  private static JsonNode onlyDataChange(JsonParser json) throws IOException {
    ObjectNode action = Json.object();
    for (String name = json.nextFieldName(); name != null; name = json.nextFieldName()) {
      json.nextToken();
      if (name.equals(FileAction.DATA_CHANGE)) {
        action.set(name, json.readValueAsTree());
      } else {
        json.skipChildren();
      }
    }
    return action;
  }

  private MessageType project(MessageType schema) {
    List<Type> kept = new ArrayList<>();
    for (Type column : schema.getFields()) {
      if (handlers.containsKey(column.getName())) {
        List<Type> fields = new ArrayList<>(column.asGroupType().getFields());
        fields.removeIf(field -> PARSED_COLUMNS.contains(field.getName()));
        kept.add(column.asGroupType().withNewFields(fields));
      }
    }
    return new MessageType(schema.getName(), kept);
  }
}
