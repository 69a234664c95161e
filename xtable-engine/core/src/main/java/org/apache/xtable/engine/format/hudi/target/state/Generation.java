package org.apache.xtable.engine.format.hudi.target.state;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import org.apache.xtable.engine.spi.Json;

/**
 * What holds from one compaction of a mirror's metadata table to the next. The commit that compacts
 * writes base files, and each later one adds a log to them.
 */
public final class Generation {
  private final MirrorShape shape;
  private final String base;
  private final String previousBase;
  private final String retainedFrom;
  private final String definitionDigest;
  private final StatisticsColumns statistics;

  public Generation(
      MirrorShape shape,
      String base,
      String previousBase,
      String retainedFrom,
      String definitionDigest,
      StatisticsColumns statistics) {
    this.shape = shape;
    this.base = base;
    this.previousBase = previousBase;
    this.retainedFrom = retainedFrom;
    this.definitionDigest = definitionDigest;
    this.statistics = statistics;
  }

  static Generation fromJson(JsonNode json) {
    return new Generation(
        MirrorShape.fromJson(Json.required(json, "shape")),
        Json.required(json, "base").asText(),
        Json.required(json, "previousBase").asText(),
        Json.required(json, "retainedFrom").asText(),
        Json.required(json, "definition").asText(),
        StatisticsColumns.fromJson(Json.required(json, "statistics")));
  }

  ObjectNode toJson() {
    ObjectNode json =
        Json.object()
            .put("base", base)
            .put("previousBase", previousBase)
            .put("retainedFrom", retainedFrom)
            .put("definition", definitionDigest);
    json.set("shape", shape.toJson());
    json.set("statistics", statistics.toJson());
    return json;
  }

  public MirrorShape shape() {
    return shape;
  }

  /** The commit that wrote the base files. */
  public String base() {
    return base;
  }

  /** The oldest base that is kept, for readers that are still planning a query. */
  public String previousBase() {
    return previousBase;
  }

  /** The oldest commit that time travel can reach. */
  public String retainedFrom() {
    return retainedFrom;
  }

  /** Of the source's definition that the files were checked against and the statistics follow. */
  public String definitionDigest() {
    return definitionDigest;
  }

  public StatisticsColumns statistics() {
    return statistics;
  }
}
