package org.apache.xtable.engine.format.delta.log;

import com.fasterxml.jackson.databind.JsonNode;
import org.apache.xtable.engine.spi.Json;
import org.apache.xtable.engine.storage.io.Content;
import org.apache.xtable.engine.storage.io.StorageException;

/** The {@code _last_checkpoint} file, a hint that spares readers a listing of the whole log. */
public final class LastCheckpoint {
  private final JsonNode json;

  private LastCheckpoint(JsonNode json) {
    this.json = json;
  }

  /** Both numbers are 0 if the file is missing or malformed. */
  public static LastCheckpoint read(DeltaLog log) {
    String text = log.storage().readText(log.folder().lastCheckpoint()).orElse("{}");
    return new LastCheckpoint(
        StorageException.unlessDamaged(() -> Json.parse(text)).orElseGet(Json::object));
  }

  public static void write(DeltaLog log, long version, long actions) {
    String text = Json.write(Json.object().put("version", version).put("size", actions));
    log.storage().replace(log.folder().lastCheckpoint(), Content.of(text));
  }

  public long version() {
    return json.path("version").asLong();
  }

  public long actionCount() {
    return json.path("size").asLong();
  }
}
