package org.apache.xtable.engine.format.delta.target;

import static java.util.stream.Collectors.toList;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import org.apache.xtable.engine.api.TableSpec;
import org.apache.xtable.engine.format.delta.log.ColumnMapping;
import org.apache.xtable.engine.format.delta.log.DeltaFeatures;
import org.apache.xtable.engine.format.delta.log.DeltaSnapshot;
import org.apache.xtable.engine.hold.ColumnNames;
import org.apache.xtable.engine.hold.HeldException;
import org.apache.xtable.engine.mirror.CheckedColumns;
import org.apache.xtable.engine.model.ColumnPath;
import org.apache.xtable.engine.model.DataType;
import org.apache.xtable.engine.spi.Json;

/** The protocol and metadata actions of a mirror's commit, where they differ from its parent's. */
final class TableActions {
  private static final Set<String> READER_FEATURES =
      Set.of(
          ColumnMapping.FEATURE,
          DeltaLayout.DELETION_VECTORS,
          DeltaLayout.TYPE_WIDENING,
          "timestampNtz");

  private final TableSpec spec;
  private final DeltaLayout layout;
  private final Optional<DeltaSnapshot> parent;

  TableActions(TableSpec spec, DeltaLayout layout, Optional<DeltaSnapshot> parent) {
    this.spec = spec;
    this.layout = layout;
    this.parent = parent;
  }

  Map<String, JsonNode> afterDifference(AddWriter adds) {
    if (!adds.narrowerTypes().isEmpty()) {
      throw FileDoesNotFitException.endedByRestating(
          "A new file holds a narrower type than its column's.");
    }
    DeltaSnapshot before = parent.orElseThrow();
    Set<String> features = features(adds);
    features.addAll(before.features());
    ObjectNode metadata;
    try {
      metadata = metadata(features, Map.of(), adds);
    } catch (HeldException overAFeature) {
      // A restatement drops the features that no file needs any more.
      throw FileDoesNotFitException.endedByRestating(overAFeature.getMessage());
    }
    if (features.contains(DeltaLayout.TYPE_WIDENING)) {
      // The layout continues only while such a schema stays the same, so its type changes do too.
      metadata.set("schemaString", before.metadata().get("schemaString"));
    }
    return changed(features, metadata);
  }

  /** Features that no live file needs any more are dropped, so that older readers work again. */
  Map<String, JsonNode> afterRestating(AddWriter adds) {
    Set<String> features = features(adds);
    return changed(features, metadata(features, adds.narrowerTypes(), adds));
  }

  private Map<String, JsonNode> changed(Set<String> features, JsonNode metadata) {
    Map<String, JsonNode> actions = new LinkedHashMap<>();
    if (parent.filter(before -> before.features().equals(features)).isEmpty()) {
      actions.put("protocol", protocol(features));
    }
    if (parent.filter(before -> before.metadata().equals(metadata)).isEmpty()) {
      actions.put("metaData", metadata);
    }
    return actions;
  }

  private Set<String> features(AddWriter adds) {
    Set<String> features = new TreeSet<>(Set.of(DeltaSnapshot.MIRROR_FEATURE));
    if (layout.mapping() != ColumnMapping.NONE) {
      features.add(ColumnMapping.FEATURE);
    }
    if (adds.wroteVector()) {
      features.add(DeltaLayout.DELETION_VECTORS);
    }
    if (!adds.narrowerTypes().isEmpty()) {
      features.add(DeltaLayout.TYPE_WIDENING);
    }
    if (layout.schema().allFields().values().stream()
        .anyMatch(field -> field.type().kind() == DataType.Kind.TIMESTAMP_NTZ)) {
      features.add("timestampNtz");
    }
    if (layout.schema().allFields().values().stream().anyMatch(field -> !field.nullable())) {
      // Delta counts NOT NULL as an invariant, and refuses to read a table that omits the feature.
      features.add("invariants");
    }
    return features;
  }

  private static JsonNode protocol(Set<String> features) {
    List<String> readerFeatures =
        features.stream().filter(READER_FEATURES::contains).collect(toList());
    ObjectNode protocol =
        Json.object()
            .put(
                "minReaderVersion", readerFeatures.isEmpty() ? 1 : DeltaFeatures.MAX_READER_VERSION)
            .put("minWriterVersion", DeltaFeatures.MAX_WRITER_VERSION);
    readerFeatures.forEach(feature -> protocol.withArrayProperty("readerFeatures").add(feature));
    features.forEach(feature -> protocol.withArrayProperty("writerFeatures").add(feature));
    return protocol;
  }

  private ObjectNode metadata(
      Set<String> features, Map<ColumnPath, Set<DataType>> narrowerTypes, AddWriter adds) {
    DeltaSchemaWriter schema = new DeltaSchemaWriter(layout, narrowerTypes);
    ObjectNode metadata =
        Json.object()
            .put(
                "id",
                parent.map(DeltaSnapshot::tableId).orElseGet(() -> UUID.randomUUID().toString()))
            .put(
                "name",
                parent
                    .map(before -> before.metadata().path("name").textValue())
                    .orElse(spec.name()))
            .put("schemaString", Json.write(schema.write()))
            .put(
                "createdTime",
                parent
                    .map(before -> before.metadata().path("createdTime").asLong())
                    .orElseGet(System::currentTimeMillis));
    metadata.putObject("format").put("provider", "parquet").putObject("options");
    ArrayNode partitionColumns = metadata.putArray("partitionColumns");
    layout.partitioning().forEach(field -> partitionColumns.add(field.column().names().get(0)));
    ObjectNode configuration =
        metadata
            .putObject("configuration")
            // Before Delta 3.1, VACUUM does not always check the writer features.
            .put("delta.deletedFileRetentionDuration", "interval 36500 days")
            .put("delta.dataSkippingNumIndexedCols", "-1")
            .put(CheckedColumns.KEY, layout.checked().toJson(adds.check()));
    if (layout.mapping() != ColumnMapping.NONE) {
      configuration
          .put(ColumnMapping.MODE_KEY, layout.mapping().name().toLowerCase(Locale.ROOT))
          .put("delta.columnMapping.maxColumnId", Integer.toString(schema.highestId()));
    }
    if (features.contains(DeltaLayout.DELETION_VECTORS)) {
      new ColumnNames(layout.schema(), false)
          .requireNoneReserved(Set.of("_metadata"), "Delta's reader of deletion vectors");
      configuration.put("delta.enableDeletionVectors", "true");
    }
    return metadata;
  }
}
