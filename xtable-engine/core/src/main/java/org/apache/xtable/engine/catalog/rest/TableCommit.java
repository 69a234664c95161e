package org.apache.xtable.engine.catalog.rest;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toList;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotParser;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.UpdateRequirements;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.rest.requests.UpdateTableRequest;
import org.apache.iceberg.rest.requests.UpdateTableRequestParser;
import org.apache.xtable.engine.spi.Json;

/** Builds the conditional commit that takes a REST catalog's table to the mirror's state. */
final class TableCommit {
  /**
   * Up to Iceberg 1.10, a snapshot that is older than its table's last update by more is refused.
   */
  private static final Duration MAX_BACKDATING = Duration.ofMinutes(1);

  private TableCommit() {}

  /** Returns empty if no commit can reach that state, as after the mirror was rebuilt. */
  static Optional<JsonNode> between(TableMetadata entry, TableMetadata wanted) {
    return between(entry, wanted, Optional.empty());
  }

  /**
   * Like {@link #between}, for when the mirror has expired snapshots and labelled the oldest one an
   * overwrite, to stop new streams. The commit adds that snapshot again, which some servers refuse.
   */
  static Optional<JsonNode> relabelling(TableMetadata entry, TableMetadata wanted) {
    return wanted.snapshots().stream()
        .min(Comparator.comparingLong(Snapshot::sequenceNumber))
        .filter(
            oldest ->
                entry.snapshots().stream()
                    .anyMatch(other -> other.sequenceNumber() < oldest.sequenceNumber()))
        .filter(oldest -> entry.snapshot(oldest.snapshotId()) != null)
        .filter(
            oldest -> !oldest.operation().equals(entry.snapshot(oldest.snapshotId()).operation()))
        .flatMap(oldest -> between(entry, wanted, Optional.of(oldest)));
  }

  private static Optional<JsonNode> between(
      TableMetadata entry, TableMetadata wanted, Optional<Snapshot> relabelled) {
    if (!wanted.uuid().equals(entry.uuid())
        || !wanted.location().equals(entry.location())
        || wanted.formatVersion() != entry.formatVersion()
        || wanted.currentSnapshot().sequenceNumber() <= entry.lastSequenceNumber()) {
      return Optional.empty();
    }
    TableMetadata updated;
    try {
      updated =
          withSnapshots(withDefinition(entry, wanted), wanted, relabelled, earliestTime(entry));
    } catch (ValidationException | IllegalArgumentException misfit) {
      return Optional.empty();
    }
    // Manifests refer to specs by id, so the server, which numbers them as above, must agree.
    if (!wanted.specs().stream().allMatch(spec -> spec.equals(updated.spec(spec.specId())))) {
      return Optional.empty();
    }
    UpdateTableRequest request =
        new UpdateTableRequest(
            UpdateRequirements.forUpdateTable(entry, updated.changes()), updated.changes());
    return Optional.of(Json.parse(UpdateTableRequestParser.toJson(request)));
  }

  private static TableMetadata withDefinition(TableMetadata entry, TableMetadata wanted) {
    TableMetadata.Builder builder = TableMetadata.buildFrom(entry);
    wanted.schemas().stream()
        .filter(schema -> sameSchemaIn(entry, schema).isEmpty())
        .filter(schema -> schema.schemaId() != wanted.currentSchemaId())
        .forEach(builder::addSchema);
    builder.setCurrentSchema(
        wanted.schema(), Math.max(entry.lastColumnId(), wanted.lastColumnId()));
    for (PartitionSpec spec : wanted.specs()) {
      if (entry.spec(spec.specId()) == null) {
        builder.addPartitionSpec(spec);
      }
    }
    Map<String, String> properties = new HashMap<>(wanted.properties());
    properties.entrySet().removeAll(entry.properties().entrySet());
    return builder
        .setDefaultPartitionSpec(wanted.defaultSpecId())
        .setProperties(properties)
        .build();
  }

  /** The earliest time that the entry takes for a new snapshot. */
  private static long earliestTime(TableMetadata entry) {
    Snapshot current = entry.currentSnapshot();
    return Math.max(
        entry.lastUpdatedMillis() - MAX_BACKDATING.toMillis(),
        current == null ? 0 : current.timestampMillis() + 1);
  }

  private static TableMetadata withSnapshots(
      TableMetadata entry, TableMetadata wanted, Optional<Snapshot> relabelled, long earliestTime) {
    TableMetadata.Builder builder = TableMetadata.buildFrom(entry);
    if (relabelled.isPresent()) {
      builder.removeSnapshots(List.of(relabelled.get().snapshotId()));
      builder.addSnapshot(asRoot(renumbered(relabelled.get(), wanted, entry), entry));
    }
    List<Snapshot> added =
        wanted.snapshots().stream()
            .filter(snapshot -> snapshot.sequenceNumber() > entry.lastSequenceNumber())
            .sorted(Comparator.comparingLong(Snapshot::sequenceNumber))
            .collect(toList());
    for (int i = 0; i < added.size(); i++) {
      builder.addSnapshot(notBefore(earliestTime + i, renumbered(added.get(i), wanted, entry)));
    }
    builder.setBranchSnapshot(wanted.currentSnapshot().snapshotId(), SnapshotRef.MAIN_BRANCH);
    List<Snapshot> expired =
        entry.snapshots().stream()
            .filter(snapshot -> wanted.snapshot(snapshot.snapshotId()) == null)
            .collect(toList());
    return (expired.isEmpty() ? builder : builder.removeSnapshots(expired)).build();
  }

  /**
   * Gives a snapshot the entry's id for its schema. The ids can differ from the mirror's, since a
   * comment added through the catalog creates a schema.
   */
  private static Snapshot renumbered(Snapshot snapshot, TableMetadata from, TableMetadata to) {
    Schema schema = requireNonNull(from.schemasById().get(snapshot.schemaId()));
    return edited(
        snapshot, json -> json.put("schema-id", sameSchemaIn(to, schema).orElseThrow().schemaId()));
  }

  private static Snapshot notBefore(long time, Snapshot snapshot) {
    return edited(
        snapshot, json -> json.put("timestamp-ms", Math.max(time, snapshot.timestampMillis())));
  }

  private static Snapshot edited(Snapshot snapshot, Consumer<ObjectNode> edit) {
    ObjectNode json = (ObjectNode) Json.parse(SnapshotParser.toJson(snapshot));
    edit.accept(json);
    return SnapshotParser.fromJson(Json.write(json));
  }

  /** Iceberg accepts an old sequence number only without a parent. No new row ids are claimed. */
  private static Snapshot asRoot(Snapshot snapshot, TableMetadata entry) {
    return edited(
        snapshot,
        json -> {
          json.remove("parent-snapshot-id");
          if (snapshot.firstRowId() != null) {
            json.put("first-row-id", entry.nextRowId()).put("added-rows", 0);
          }
        });
  }

  private static Optional<Schema> sameSchemaIn(TableMetadata table, Schema schema) {
    return table.schemas().stream().filter(schema::sameSchema).findFirst();
  }
}
