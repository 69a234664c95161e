package org.apache.xtable.engine.format.delta;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.xtable.engine.model.ColumnPath;
import org.apache.xtable.engine.model.DataFile;
import org.apache.xtable.engine.model.DataType;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.model.PartitionField;
import org.apache.xtable.engine.model.RowDeletes;
import org.apache.xtable.engine.spi.Json;
import org.apache.xtable.engine.spi.TableContext;
import org.apache.xtable.engine.storage.PendingFiles;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

/** Turns the model's files into add actions, with their deletion vectors. */
final class AddWriter {
  private static final String DELETES_TAG = "xtable.deletes";

  private final Location root;
  private final DeltaLayout layout;
  private final PendingFiles pending;
  private final FileCheck check;
  private final StatisticsWriter statistics;
  private boolean wroteVector;

  AddWriter(TableContext table, DeltaLayout layout, PendingFiles pending) {
    this.root = table.mirrorRoot();
    this.layout = layout;
    this.pending = pending;
    this.check = new FileCheck(table.footers(), layout);
    this.statistics = new StatisticsWriter(layout);
  }

  /** The {@link RowDeletes#id} that an add action was written from. */
  static Optional<String> deletesId(JsonNode add) {
    return add.hasNonNull("deletionVector")
        ? Optional.of(add.path("tags").path(DELETES_TAG).asText("unknown"))
        : Optional.empty();
  }

  /** Empty for a file with no live rows, whose partition would count in Delta's min and max. */
  Optional<ObjectNode> write(DataFile file) {
    Optional<Roaring64NavigableMap> deleted = file.deletes().map(RowDeletes::readPositions);
    if (!file.hasRowsBeside(deleted)) {
      return Optional.empty();
    }

    ObjectNode add = Json.object().put("path", DeltaPaths.encode(root, file.location()));
    ObjectNode partitionValues = add.putObject("partitionValues");
    for (PartitionField field : layout.partitioning()) {
      partitionValues.put(
          layout.physicalName(layout.schema().field(field.column())), partitionValue(file, field));
    }
    check.check(file);
    add.put("size", file.size())
        .put("modificationTime", file.modificationTime())
        .put("stats", statistics.write(file.metrics()));
    file.deletes()
        .ifPresent(
            deletes -> {
              add.set(
                  "deletionVector", VectorDescriptors.write(pending, root, deleted.orElseThrow()));
              add.putObject("tags").put(DELETES_TAG, deletes.id());
              wroteVector = true;
            });
    return Optional.of(add);
  }

  boolean needsFooter(DataFile file) {
    return check.needsFooter(file);
  }

  boolean wroteVector() {
    return wroteVector;
  }

  Map<ColumnPath, Set<DataType>> narrowerTypes() {
    return check.narrowerTypes();
  }

  private @Nullable String partitionValue(DataFile file, PartitionField field) {
    if (!file.partition().has(field)) {
      throw unfit(file, field);
    }
    DataType type = layout.schema().field(field.column()).type();
    return file.partition()
        .value(field)
        .map(value -> PartitionValues.format(type, value).orElseThrow(() -> unfit(file, field)))
        .orElse(null);
  }

  private Misfit unfit(DataFile file, PartitionField field) {
    return new Misfit(
        "The log cannot hold the value of " + field.column() + " for " + file.location() + ".",
        "Rewrite that partition.",
        Optional.of(layout.withoutPartitionField(field)));
  }
}
