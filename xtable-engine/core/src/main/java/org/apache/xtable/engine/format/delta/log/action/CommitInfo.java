package org.apache.xtable.engine.format.delta.log.action;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.apache.xtable.engine.spi.Cursor;
import org.apache.xtable.engine.spi.Json;
import org.jspecify.annotations.Nullable;

/** The action that describes its commit. The protocol leaves all of its fields to the writer. */
public final class CommitInfo extends Action {
  public static final Kind<CommitInfo> KIND = new Kind<>("commitInfo", CommitInfo::new);

  /** Stands in where a commit has no such action. All of its fields are empty. */
  public static final CommitInfo NONE = new CommitInfo(Json.object());

  /** The text that Apache XTable puts into the parameters of each of its commits. */
  public static final String APACHE_XTABLE_SIGNATURE = "xtable-delta-sync";

  private static final String IN_COMMIT_TIMESTAMP = "inCommitTimestamp";

  private volatile @Nullable Cursor parsedCursor;

  private CommitInfo(JsonNode json) {
    super(KIND, json);
  }

  /** Describes a new commit of ours, under a random id. */
  public static CommitInfo of(
      long time, String operation, Map<String, String> parameters, Optional<Long> readVersion) {
    ObjectNode json =
        Json.object()
            .put(IN_COMMIT_TIMESTAMP, time)
            .put("timestamp", time)
            .put("operation", operation);
    parameters.forEach(json.putObject("operationParameters")::put);
    readVersion.ifPresent(version -> json.put("readVersion", version));
    return new CommitInfo(
        json.put("engineInfo", "XTable Spark Runtime").put("txnId", UUID.randomUUID().toString()));
  }

  /** Parses one line of a commit. All fields are empty if the line holds another action. */
  public static CommitInfo ofLine(String line) {
    return new CommitInfo(Json.parse(line).path(KIND.name));
  }

  public String id() {
    return json.path("txnId").asText();
  }

  /** The time as it is written, because writers spell it in different ways. */
  public String timestamp() {
    return json.path("timestamp").asText();
  }

  public Optional<Long> inCommitTimestamp() {
    return Optional.ofNullable(json.get(IN_COMMIT_TIMESTAMP))
        .filter(JsonNode::isNumber)
        .map(JsonNode::asLong);
  }

  /** One of the operation's counts, or empty text if its writer recorded none. */
  public String metric(String key) {
    return json.path("operationMetrics").path(key).asText();
  }

  public String operation() {
    return json.path("operation").asText();
  }

  public Optional<String> parameter(String key) {
    return Optional.ofNullable(json.path("operationParameters").path(key).textValue());
  }

  /** The mirror's cursor as JSON, which only our own commits hold. */
  public Optional<String> cursor() {
    return parameter(Cursor.KEY);
  }

  /** Parsed once, since a sync asks for it several times. */
  public Optional<Cursor> parsedCursor() {
    if (parsedCursor == null) {
      parsedCursor = cursor().map(Cursor::parse).orElse(null);
    }
    return Optional.ofNullable(parsedCursor);
  }

  public boolean isByApacheXTable() {
    return json.path("operationParameters").toString().contains(APACHE_XTABLE_SIGNATURE);
  }
}
