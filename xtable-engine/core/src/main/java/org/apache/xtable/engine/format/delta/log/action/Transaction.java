package org.apache.xtable.engine.format.delta.log.action;

import com.fasterxml.jackson.databind.JsonNode;
import org.apache.xtable.engine.spi.Json;

/** The action in which an application records its own progress. */
public final class Transaction extends Action {
  public static final Kind<Transaction> KIND = new Kind<>("txn", Transaction::new);

  private Transaction(JsonNode json) {
    super(KIND, json);
  }

  public static Transaction of(String appId, long version) {
    return new Transaction(Json.object().put("appId", appId).put("version", version));
  }

  public String appId() {
    return json.path("appId").asText();
  }
}
