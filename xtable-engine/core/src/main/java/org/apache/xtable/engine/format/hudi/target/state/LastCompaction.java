package org.apache.xtable.engine.format.hudi.target.state;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import org.apache.xtable.engine.spi.Json;

/**
 * What the last compaction of a mirror's metadata table has fixed until the next one. The commit
 * that compacts writes base files, and each later commit adds a log to them.
 */
public final class LastCompaction {
  private final MirrorConfig config;
  private final String time;
  private final String previousTime;
  private final String retainedFrom;
  private final String definitionDigest;
  private final StatisticsColumns statistics;

  public LastCompaction(
      MirrorConfig config,
      String time,
      String previousTime,
      String retainedFrom,
      String definitionDigest,
      StatisticsColumns statistics) {
    this.config = config;
    this.time = time;
    this.previousTime = previousTime;
    this.retainedFrom = retainedFrom;
    this.definitionDigest = definitionDigest;
    this.statistics = statistics;
  }

  static LastCompaction fromJson(JsonNode json) {
    return new LastCompaction(
        MirrorConfig.fromJson(Json.required(json, "shape")),
        Json.required(json, "base").asText(),
        Json.required(json, "previousBase").asText(),
        Json.required(json, "retainedFrom").asText(),
        Json.required(json, "definition").asText(),
        StatisticsColumns.fromJson(Json.required(json, "statistics")));
  }

  ObjectNode toJson() {
    ObjectNode json =
        Json.object()
            .put("base", time)
            .put("previousBase", previousTime)
            .put("retainedFrom", retainedFrom)
            .put("definition", definitionDigest);
    json.set("shape", config.toJson());
    json.set("statistics", statistics.toJson());
    return json;
  }

  public MirrorConfig config() {
    return config;
  }

  /** The commit that wrote the base files. */
  public String time() {
    return time;
  }

  /** The compaction before, whose files are kept for readers that are still planning a query. */
  public String previousTime() {
    return previousTime;
  }

  /** The oldest commit that time travel can reach. */
  public String retainedFrom() {
    return retainedFrom;
  }

  /** A hash of the schema and partitioning that the files were checked against. */
  public String definitionDigest() {
    return definitionDigest;
  }

  public StatisticsColumns statistics() {
    return statistics;
  }
}
