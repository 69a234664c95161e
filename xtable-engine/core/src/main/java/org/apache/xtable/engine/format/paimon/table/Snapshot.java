package org.apache.xtable.engine.format.paimon.table;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.auto.value.AutoValue;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.xtable.engine.model.TextDigest;
import org.apache.xtable.engine.spi.Json;

/** One commit's file, which names the manifests of the table's files after it. */
@AutoValue
public abstract class Snapshot {
  /** Stands for a table that has had no commit. */
  public static final Snapshot NONE =
      new AutoValue_Snapshot(0, 0, 0, "APPEND", 0, List.of(), Optional.empty());

  private static final int NEWEST_VERSION = 3;
  private static final Set<String> KINDS = Set.of("APPEND", "COMPACT", "OVERWRITE", "ANALYZE");

  static Snapshot parse(String text) {
    JsonNode json = Json.parse(text);
    return new AutoValue_Snapshot(
        Json.required(json, "id").asLong(),
        json.path("version").asInt(),
        Json.required(json, "schemaId").asLong(),
        Json.required(json, "commitKind").asText(),
        Json.required(json, "timeMillis").asLong(),
        List.of(
            Json.required(json, "baseManifestList").asText(),
            Json.required(json, "deltaManifestList").asText()),
        Optional.ofNullable(json.path("indexManifest").textValue()));
  }

  public abstract long id();

  abstract int version();

  public abstract long schemaId();

  abstract String kind();

  public abstract long timeMillis();

  /** That of the earlier commits, and that of this one. */
  abstract List<String> manifestLists();

  public abstract Optional<String> indexManifest();

  public boolean isCompaction() {
    return kind().equals("COMPACT");
  }

  /** Tells two snapshots of one id apart, as the commits after a rollback take the ids again. */
  public String digest() {
    return TextDigest.shortOf(manifestLists() + indexManifest().orElse(""), Character.MAX_RADIX);
  }

  /** Holds a snapshot of a later release that this one may misread. */
  public void requireKnown() {
    if (version() > NEWEST_VERSION || !KINDS.contains(kind())) {
      throw PaimonHolds.UNKNOWN_FEATURE.held(
          "a snapshot of version " + version() + " and kind " + kind());
    }
  }
}
