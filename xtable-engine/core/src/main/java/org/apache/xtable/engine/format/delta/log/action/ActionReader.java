package org.apache.xtable.engine.format.delta.log.action;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonParser.NumberType;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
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

  private static final JsonNodeFactory NODES = JsonNodeFactory.instance;

  private final Map<String, Consumer<JsonNode>> handlers = new LinkedHashMap<>();
  private boolean wantsStatistics = true;

  public <T extends Action> ActionReader on(Action.Kind<T> kind, Consumer<? super T> handler) {
    handlers.put(kind.name, json -> handler.accept(kind.fromJson.apply(json)));
    return this;
  }

  /** Leaves out the statistics of files, which are most of a log's bytes. */
  public ActionReader withoutStatistics() {
    wantsStatistics = false;
    return this;
  }

  public void read(Storage storage, FileInfo file) {
    if (file.location().name().endsWith(".parquet")) {
      Consumer<Group> onRow =
          row -> CheckpointRows.toJson(row).forEachEntry((kind, json) -> handle(file, kind, json));
      ParquetRows.read(storage, file.location(), file.size(), this::project, onRow);
    } else {
      readJson(storage.open(file.location()), file);
    }
  }

  /**
   * Reads a commit much faster, and may leave out any file action but the first.
   *
   * @param hasFilesFirst whether the actions so far show that all others follow the last file's.
   *     Only then may the first add or the first remove be left out too.
   */
  public void skim(Storage storage, FileInfo commit, BooleanSupplier hasFilesFirst) {
    readJson(
        new SkimmedCommit(storage.open(commit.location()), commit.size(), hasFilesFirst), commit);
  }

  private void readJson(InputStream input, FileInfo file) {
    try (input;
        JsonParser json = Json.parser(input)) {
      while (json.nextToken() != null) {
        if (!json.isExpectedStartObjectToken()) {
          throw new MalformedException(file.location(), "a line is not a JSON object", null);
        }
        for (String kind = json.nextFieldName(); kind != null; kind = json.nextFieldName()) {
          if (json.nextToken() == JsonToken.VALUE_NULL || !handlers.containsKey(kind)) {
            json.skipChildren();
          } else {
            handle(file, kind, valueAt(json));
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

  /** Builds the usual nodes itself, since the mapper takes longer to set up than to read a line. */
  private JsonNode valueAt(JsonParser json) throws IOException {
    if (json.isExpectedStartObjectToken()) {
      ObjectNode object = NODES.objectNode();
      for (String name = json.nextFieldName(); name != null; name = json.nextFieldName()) {
        json.nextToken();
        if (wantsStatistics || !name.equals(AddFile.STATISTICS) || !isInAction(json)) {
          object.set(name, valueAt(json));
        } else {
          json.skipChildren();
        }
      }
      return object;
    }
    if (json.isExpectedNumberIntToken() && json.getNumberType() != NumberType.BIG_INTEGER) {
      return json.getNumberType() == NumberType.INT
          ? NODES.numberNode(json.getIntValue())
          : NODES.numberNode(json.getLongValue());
    }
    if (json.hasToken(JsonToken.VALUE_STRING)) {
      return NODES.textNode(json.getText());
    }
    if (json.hasToken(JsonToken.VALUE_NULL)) {
      return NODES.nullNode();
    }
    return json.currentToken().isBoolean()
        ? NODES.booleanNode(json.getBooleanValue())
        : json.readValueAsTree();
  }

  /** Deeper down, a partition column or a property may have any name. */
  private static boolean isInAction(JsonParser json) {
    return json.getParsingContext().getNestingDepth() == 2;
  }

  private MessageType project(MessageType schema) {
    List<Type> kept = new ArrayList<>();
    for (Type column : schema.getFields()) {
      if (handlers.containsKey(column.getName())) {
        List<Type> fields = new ArrayList<>(column.asGroupType().getFields());
        fields.removeIf(field -> PARSED_COLUMNS.contains(field.getName()));
        fields.removeIf(field -> !wantsStatistics && field.getName().equals(AddFile.STATISTICS));
        kept.add(column.asGroupType().withNewFields(fields));
      }
    }
    return new MessageType(schema.getName(), kept);
  }
}
