package org.apache.xtable.engine.format.delta.log.action;

import static java.util.stream.Collectors.toList;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.apache.xtable.engine.spi.Json;
import org.jspecify.annotations.Nullable;

/**
 * One line of a commit, or one row of a checkpoint.
 *
 * <p>An action is immutable. It keeps the JSON that it was read from to itself, so that a field
 * with no accessor still reaches a checkpoint. A required field is checked when it is asked for.
 */
public abstract class Action {
  private final Kind<?> kind;
  final JsonNode json;

  Action(Kind<?> kind, JsonNode json) {
    this.kind = kind;
    this.json = json;
  }

  /** The action as a commit holds it, without the line break. */
  public byte[] toLine() throws IOException {
    return Json.toBytes(toRow());
  }

  JsonNode toRow() {
    return Json.object().set(kind.name, json);
  }

  /** A shallow copy, from which to make a changed action. */
  ObjectNode copy() {
    return Json.object().setAll((ObjectNode) json);
  }

  static List<String> texts(JsonNode array) {
    return array.valueStream().map(JsonNode::asText).collect(toList());
  }

  @Override
  public final boolean equals(@Nullable Object other) {
    return other instanceof Action
        && kind.name.equals(((Action) other).kind.name)
        && json.equals(((Action) other).json);
  }

  @Override
  public final int hashCode() {
    return json.hashCode();
  }

  /** A type of action, and the name under which a log holds it. */
  public static final class Kind<T extends Action> {
    final String name;
    final Function<JsonNode, T> fromJson;

    Kind(String name, Function<JsonNode, T> fromJson) {
      this.name = name;
      this.fromJson = fromJson;
    }

    /** The action that a value holds, if that is an object with any field. */
    public Optional<T> parse(JsonNode value) {
      return Optional.of(value).filter(json -> json.isObject() && !json.isEmpty()).map(fromJson);
    }
  }
}
