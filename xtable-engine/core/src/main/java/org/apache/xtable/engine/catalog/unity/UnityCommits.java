package org.apache.xtable.engine.catalog.unity;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.xtable.engine.api.CatalogConnection.RatifiedCommits;
import org.apache.xtable.engine.catalog.http.CatalogResponse;
import org.apache.xtable.engine.catalog.http.Endpoint;
import org.apache.xtable.engine.spi.Json;

/** Reads a managed table's ratified commits from either of the two APIs that Unity has for them. */
final class UnityCommits {
  private final Endpoint endpoint;

  UnityCommits(Endpoint endpoint) {
    this.endpoint = endpoint;
  }

  /** Empty if the server has no such API, or no such managed table. */
  Optional<RatifiedCommits> fromDeltaApi(String tableUrl) {
    CatalogResponse response = endpoint.get(tableUrl);
    if (UnityCatalog.isRefusedByDeltaApi(response)) {
      return Optional.empty();
    }
    JsonNode table = response.json();
    return answer(
        table.at("/metadata/table-uuid"),
        table.path("latest-table-version").asLong(-1),
        stagedFiles(table, "file-name"));
  }

  /** Asks the API of older servers, which may answer in pages. Empty for an external table. */
  Optional<RatifiedCommits> fromPreviewApi(String api, JsonNode entry) {
    if (!entry.path("table_type").asText().equals("MANAGED")) {
      return Optional.empty();
    }
    ObjectNode request = Json.object().put("start_version", 0);
    request.set("table_id", entry.path("table_id"));
    request.set("table_uri", entry.path("storage_location"));
    NavigableMap<Long, String> files = new TreeMap<>();
    while (true) {
      JsonNode page = endpoint.send("GET", api + "/delta/preview/commits", request).json();
      long latest = page.path("latest_table_version").asLong(-1);
      int known = files.size();
      files.putAll(stagedFiles(page, "file_name"));
      if (files.size() == known || files.lastKey() >= latest) {
        return answer(entry.path("table_id"), latest, files);
      }
      request.put("start_version", files.lastKey() + 1);
    }
  }

  private static NavigableMap<Long, String> stagedFiles(JsonNode response, String nameKey) {
    NavigableMap<Long, String> files = new TreeMap<>();
    for (JsonNode commit : response.path("commits")) {
      files.put(commit.required("version").asLong(), commit.required(nameKey).asText());
    }
    return files;
  }

  private static Optional<RatifiedCommits> answer(
      JsonNode tableId, long latest, NavigableMap<Long, String> files) {
    return latest < 0
        ? Optional.empty()
        : Optional.of(RatifiedCommits.of(tableId.asText(), latest, files));
  }
}
