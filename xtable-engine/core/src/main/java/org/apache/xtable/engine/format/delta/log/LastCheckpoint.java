package org.apache.xtable.engine.format.delta.log;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Optional;
import org.apache.xtable.engine.spi.Json;
import org.apache.xtable.engine.storage.Storage;
import org.apache.xtable.engine.storage.io.Content;
import org.apache.xtable.engine.storage.io.StorageException;

/** The {@code _last_checkpoint} file, a hint that spares readers a listing of the whole log. */
public final class LastCheckpoint {
  private static final String VERSION = "version";
  private static final String ACTIONS = "size";

  private final JsonNode json;

  private LastCheckpoint(JsonNode json) {
    this.json = json;
  }

  /** Both numbers are 0 if the file is missing or malformed. */
  public static LastCheckpoint read(Storage storage, LogFolder folder) {
    Optional<String> text = storage.readText(folder.lastCheckpoint());
    return new LastCheckpoint(
        StorageException.unlessDamaged(() -> Json.parse(text.orElse("{}")))
            .orElseGet(Json::object));
  }

  public static void write(Storage storage, LogFolder folder, long version, long actions) {
    String text = Json.write(Json.object().put(VERSION, version).put(ACTIONS, actions));
    storage.replace(folder.lastCheckpoint(), Content.of(text));
  }

  public long version() {
    return json.path(VERSION).asLong();
  }

  public long actionCount() {
    return json.path(ACTIONS).asLong();
  }
}
