package org.apache.xtable.engine.format.iceberg;

import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.PartitionData;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.apache.xtable.engine.model.DataFile;
import org.apache.xtable.engine.model.FileMetrics;
import org.apache.xtable.engine.model.HeldException;
import org.apache.xtable.engine.model.Partition;
import org.apache.xtable.engine.model.PartitionField;
import org.apache.xtable.engine.model.StringBounds;
import org.apache.xtable.engine.model.Value;

/** Turns the model's files into manifest entries. */
final class EntryWriter {
  private static final int MAX_STRING_BOUND = 64;

  private final MirrorSchema schema;
  private final DataFiles.Builder entries;
  private final List<PartitionField> partitioning;
  private final CommitFiles files;
  private final PartitionData emptyPartition;

  EntryWriter(
      MirrorSchema schema,
      PartitionSpec spec,
      List<PartitionField> partitioning,
      CommitFiles files) {
    this.schema = schema;
    // Each entry sets every part again, and a new builder would convert the spec to Avro again.
    this.entries = DataFiles.builder(spec);
    this.partitioning = partitioning;
    this.files = files;
    this.emptyPartition = new PartitionData(spec.partitionType());
  }

  org.apache.iceberg.DataFile write(DataFile file) {
    return entries
        .withPath(files.spell(file.location()))
        .withFormat(FileFormat.PARQUET)
        .withFileSizeInBytes(file.size())
        .withPartition(partitionOf(file))
        .withMetrics(metrics(file.metrics(), file.partition()))
        .build();
  }

  StructLike partitionOf(DataFile file) {
    return partition(file.partition())
        .orElseThrow(
            () ->
                new HeldException(
                    file.location()
                        + " is not partitioned like the rest of the table, by "
                        + partitioning
                        + ".",
                    "Rewrite the table's data files."));
  }

  /** Empty if the partition lacks one of the table's fields. */
  Optional<StructLike> partition(Partition partition) {
    if (!partition.fields().containsAll(partitioning)) {
      return Optional.empty();
    }
    PartitionData data = emptyPartition.copy();
    for (int i = 0; i < partitioning.size(); i++) {
      Type type = data.getType(i);
      data.set(
          i,
          partition
              .value(partitioning.get(i))
              .map(value -> IcebergValues.toIceberg(type, value))
              .orElse(null));
    }
    return Optional.of(data);
  }

  private Metrics metrics(FileMetrics metrics, Partition partition) {
    Map<Integer, Long> valueCounts = new HashMap<>();
    Map<Integer, Long> nullCounts = new HashMap<>();
    Map<Integer, Long> nanCounts = new HashMap<>();
    Map<Integer, ByteBuffer> lowerBounds = new HashMap<>();
    Map<Integer, ByteBuffer> upperBounds = new HashMap<>();
    metrics
        .columns()
        .forEach(
            (column, statistics) -> {
              int id = schema.id(column);
              Type type = schema.schema().findType(id);
              statistics
                  .nullCount()
                  .ifPresent(
                      count -> {
                        valueCounts.put(id, metrics.recordCount());
                        nullCounts.put(id, count);
                      });
              statistics
                  .lower()
                  .flatMap(value -> shorten(type, value, false))
                  .ifPresent(value -> lowerBounds.put(id, bytes(type, value)));
              statistics
                  .upper()
                  .flatMap(value -> shorten(type, value, true))
                  .ifPresent(value -> upperBounds.put(id, bytes(type, value)));
              if (statistics.upper().isPresent()
                  && schema.source().field(column).type().isFloatingPoint()) {
                nanCounts.put(id, 0L);
              }
            });
    for (PartitionField field : partitioning) {
      // Iceberg takes a null partition for less than any value, unless its counts rule it out.
      if (field.transform() == PartitionField.Transform.IDENTITY
          && partition.value(field).isEmpty()) {
        valueCounts.put(schema.id(field.column()), metrics.recordCount());
        nullCounts.put(schema.id(field.column()), metrics.recordCount());
      }
    }
    return new Metrics(
        metrics.recordCount(), null, valueCounts, nullCounts, nanCounts, lowerBounds, upperBounds);
  }

  private static Optional<Value> shorten(Type type, Value bound, boolean isUpper) {
    if (type.typeId() != Type.TypeID.STRING) {
      return Optional.of(bound);
    }
    return (isUpper
            ? StringBounds.shortenUpper(bound.asString(), MAX_STRING_BOUND)
            : Optional.of(StringBounds.shortenLower(bound.asString(), MAX_STRING_BOUND)))
        .map(Value::ofString);
  }

  private static ByteBuffer bytes(Type type, Value value) {
    return Conversions.toByteBuffer(type, IcebergValues.toIceberg(type, value));
  }
}
