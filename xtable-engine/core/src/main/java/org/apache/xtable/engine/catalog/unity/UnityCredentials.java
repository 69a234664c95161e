package org.apache.xtable.engine.catalog.unity;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.HashMap;
import java.util.Map;
import org.apache.xtable.engine.catalog.http.CatalogResponse;
import org.apache.xtable.engine.catalog.http.Endpoint;
import org.apache.xtable.engine.spi.Json;
import org.apache.xtable.engine.storage.vended.StorageGrant;

/** Asks Unity Catalog for a table's temporary credentials. */
final class UnityCredentials {
  /** Where Unity's answer has each option. */
  private static final Map<String, String> FIELDS =
      Map.of(
          StorageGrant.S3_KEY_ID, "/aws_temp_credentials/access_key_id",
          StorageGrant.S3_SECRET, "/aws_temp_credentials/secret_access_key",
          StorageGrant.S3_TOKEN, "/aws_temp_credentials/session_token",
          StorageGrant.SAS_TOKEN, "/azure_user_delegation_sas/sas_token",
          StorageGrant.GOOGLE_TOKEN, "/gcp_oauth_token/oauth_token");

  private final Endpoint endpoint;
  private final String url;

  UnityCredentials(Endpoint endpoint, String api) {
    this.endpoint = endpoint;
    this.url = api + "/temporary-table-credentials";
  }

  /** Settles for reading if writing is refused, as the mirrors may lie in another folder. */
  StorageGrant of(JsonNode entry, String location) {
    CatalogResponse toWrite = request(entry, "READ_WRITE");
    boolean isReadOnly = toWrite.status() == 400 || toWrite.status() == 403;
    JsonNode answer = (isReadOnly ? request(entry, "READ") : toWrite).json();
    Map<String, String> options = new HashMap<>();
    FIELDS.forEach((option, field) -> options.put(option, answer.at(field).asText("")));
    options.values().removeIf(String::isEmpty);
    long expiry = answer.path("expiration_time").asLong();
    return StorageGrant.of(
        location,
        options.isEmpty() ? Map.of() : Map.of(location.replaceFirst("/*$", "/"), options),
        expiry > 0 ? expiry : StorageGrant.NO_EXPIRY,
        isReadOnly);
  }

  private CatalogResponse request(JsonNode entry, String operation) {
    return endpoint.send(
        "POST",
        url,
        Json.object().put("operation", operation).set("table_id", entry.get("table_id")));
  }
}
