package org.apache.xtable.engine.format.delta;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.apache.xtable.engine.model.ColumnPath;
import org.apache.xtable.engine.model.ColumnStatistics;
import org.apache.xtable.engine.model.DataType;
import org.apache.xtable.engine.model.FileMetrics;
import org.apache.xtable.engine.model.StringBounds;
import org.apache.xtable.engine.model.TableSchema;
import org.apache.xtable.engine.model.Value;
import org.apache.xtable.engine.spi.Json;

/** Writes a file's statistics as the JSON of an add action. */
final class StatisticsWriter {
  private static final int MAX_STRING_BOUND = 64;
  private static final long MICROS_PER_MILLI = 1000;
  private static final DateTimeFormatter MILLIS =
      DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSS", Locale.ROOT)
          .withZone(ZoneOffset.UTC);

  private final TableSchema schema;
  private final Map<ColumnPath, List<String>> physicalPaths = new LinkedHashMap<>();

  StatisticsWriter(DeltaLayout layout) {
    this.schema = layout.schema();
    for (ColumnPath column : schema.scalarFields().keySet()) {
      List<String> physical = new ArrayList<>();
      ColumnPath prefix = ColumnPath.ROOT;
      for (String name : column.names()) {
        prefix = prefix.child(name);
        physical.add(layout.physicalName(schema.field(prefix)));
      }
      if (!layout.isPartitionColumn(column)) {
        physicalPaths.put(column, physical);
      }
    }
  }

  String write(FileMetrics metrics) {
    ObjectNode stats = Json.object().put("numRecords", metrics.recordCount());
    ObjectNode minima = stats.putObject("minValues");
    ObjectNode maxima = stats.putObject("maxValues");
    ObjectNode nullCounts = stats.putObject("nullCount");
    physicalPaths.forEach(
        (column, physical) -> {
          ColumnStatistics statistics = metrics.columns().get(column);
          if (statistics != null) {
            DataType type = schema.field(column).type();
            statistics
                .lower()
                .flatMap(value -> bound(type, value, false))
                .ifPresent(json -> put(minima, physical, json));
            statistics
                .upper()
                .flatMap(value -> bound(type, value, true))
                .ifPresent(json -> put(maxima, physical, json));
            statistics
                .nullCount()
                .ifPresent(count -> put(nullCounts, physical, stats.numberNode(count)));
          }
        });
    // Bounds take in deleted rows, and those of text and timestamps are rounded outwards.
    return Json.write(stats.put("tightBounds", false));
  }

  private static void put(ObjectNode root, List<String> path, JsonNode value) {
    ObjectNode parent = root;
    for (String name : path.subList(0, path.size() - 1)) {
      parent = parent.withObjectProperty(name);
    }
    parent.set(path.get(path.size() - 1), value);
  }

  private static Optional<JsonNode> bound(DataType type, Value value, boolean isUpper) {
    JsonNodeFactory nodes = JsonNodeFactory.instance;
    switch (type.kind()) {
      case BYTE:
      case SHORT:
      case INT:
      case LONG:
        return Optional.of(nodes.numberNode(value.asLong()));
      case FLOAT:
      case DOUBLE:
        // Adding zero turns -0.0 into 0.0, which SQL takes as equal.
        return Double.isFinite(value.asDouble())
            ? Optional.of(nodes.numberNode(value.asDouble() + 0.0))
            : Optional.empty();
      case DECIMAL:
        return Optional.of(nodes.numberNode(value.asDecimal()));
      case STRING:
        return isUpper
            ? StringBounds.shortenUpper(value.asString(), MAX_STRING_BOUND).map(nodes::textNode)
            : Optional.of(
                nodes.textNode(StringBounds.shortenLower(value.asString(), MAX_STRING_BOUND)));
      case DATE:
        return PartitionValues.format(type, value).map(nodes::textNode);
      case TIMESTAMP:
      case TIMESTAMP_NTZ:
        return timestamp(type, value, isUpper).map(nodes::textNode);
      default:
        return Optional.empty();
    }
  }

  /** Readers expect milliseconds, so a bound is rounded outwards. */
  private static Optional<String> timestamp(DataType type, Value value, boolean isUpper) {
    Value rounded = Value.ofLong(value.asLong() + (isUpper ? MICROS_PER_MILLI - 1 : 0));
    if (!PartitionValues.hasFourDigitYear(type, rounded)) {
      return Optional.empty();
    }
    return Optional.of(
        MILLIS.format(rounded.asInstant()) + (type.kind() == DataType.Kind.TIMESTAMP ? "Z" : ""));
  }
}
