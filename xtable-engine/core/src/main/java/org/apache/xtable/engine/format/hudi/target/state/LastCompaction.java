package org.apache.xtable.engine.format.hudi.target.state;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.auto.value.AutoValue;
import org.apache.xtable.engine.spi.Json;

/**
 * What the last compaction of a mirror's metadata table has fixed until the next one. The commit
 * that compacts writes base files, and each later commit adds a log to them.
 */
@AutoValue
public abstract class LastCompaction {

  public static LastCompaction of(
      MirrorConfig config,
      String time,
      String previousTime,
      String retainedFrom,
      String definitionDigest,
      StatisticsColumns statistics,
      long liveFiles) {
    return new AutoValue_LastCompaction(
        config, time, previousTime, retainedFrom, definitionDigest, statistics, liveFiles);
  }

  static LastCompaction fromJson(JsonNode json) {
    return of(
        MirrorConfig.fromJson(Json.required(json, "shape")),
        Json.required(json, "base").asText(),
        Json.required(json, "previousBase").asText(),
        Json.required(json, "retainedFrom").asText(),
        Json.required(json, "definition").asText(),
        StatisticsColumns.fromJson(Json.required(json, "statistics")),
        json.path("files").asLong());
  }

  ObjectNode toJson() {
    ObjectNode json =
        Json.object()
            .put("base", time())
            .put("previousBase", previousTime())
            .put("retainedFrom", retainedFrom())
            .put("definition", definitionDigest())
            .put("files", liveFiles());
    json.set("shape", config().toJson());
    json.set("statistics", statistics().toJson());
    return json;
  }

  public abstract MirrorConfig config();

  /** The commit that wrote the base files. */
  public abstract String time();

  /** The compaction before, whose files are kept for readers that are still planning a query. */
  public abstract String previousTime();

  /** The oldest commit that time travel can reach. */
  public abstract String retainedFrom();

  /** A hash of the schema and partitioning that the files were checked against. */
  public abstract String definitionDigest();

  public abstract StatisticsColumns statistics();

  /** How many files the mirror had. Zero if an earlier release wrote it. */
  public abstract long liveFiles();
}
