package org.apache.xtable.engine.format.iceberg.target;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.iceberg.PartitionData;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.util.ByteBuffers;
import org.apache.xtable.engine.format.iceberg.manifest.ColumnValues;
import org.apache.xtable.engine.format.iceberg.manifest.ManifestEntry;
import org.apache.xtable.engine.format.iceberg.metadata.IcebergValues;
import org.apache.xtable.engine.format.iceberg.target.form.MirrorSchema;
import org.apache.xtable.engine.model.ColumnPath;
import org.apache.xtable.engine.model.ColumnStatistics;
import org.apache.xtable.engine.model.DataFile;
import org.apache.xtable.engine.model.FileMetrics;
import org.apache.xtable.engine.model.Partition;
import org.apache.xtable.engine.model.PartitionField;
import org.apache.xtable.engine.model.StringBounds;
import org.apache.xtable.engine.model.Value;
import org.jspecify.annotations.Nullable;

/** Turns the model's files into manifest entries. */
final class EntryWriter {
  private static final int MAX_STRING_BOUND = 64;

  private final PartitionSpec spec;

  private final List<PartitionField> partitioning;

  private final PartitionData emptyPartition;
  private final List<Column> columns = new ArrayList<>();
  private final ColumnValues.Builder valueCounts = new ColumnValues.Builder();
  private final ColumnValues.Builder nullCounts = new ColumnValues.Builder();
  private final ColumnValues.Builder nanCounts = new ColumnValues.Builder();
  private final ColumnValues.Builder lowerBounds = new ColumnValues.Builder();
  private final ColumnValues.Builder upperBounds = new ColumnValues.Builder();

  EntryWriter(MirrorSchema schema, PartitionSpec spec, List<PartitionField> partitioning) {

    this.spec = spec;

    this.partitioning = partitioning;

    this.emptyPartition = new PartitionData(spec.partitionType());
    schema
        .source()
        .scalarFields()
        .keySet()
        .forEach(path -> columns.add(new Column(path, schema, partitioning)));
  }

  PartitionSpec spec() {
    return spec;
  }

  ManifestEntry write(DataFile file, String path) {
    FileMetrics metrics = file.metrics();
    StructLike partition = partitionOf(file);
    collect(metrics, file.partition());
    return new ManifestEntry.Builder(path, spec.specId(), partition, metrics.recordCount())
        .counts(valueCounts.build(), nullCounts.build(), nanCounts.build())
        .bounds(lowerBounds.build(), upperBounds.build())
        .ofData(file.size());
  }

  StructLike partitionOf(DataFile file) {
    return partition(file.partition()).orElseThrow();
  }

  /** Empty if the partition lacks one of the table's fields. */
  Optional<StructLike> partition(Partition partition) {
    if (!partition.fields().containsAll(partitioning)) {
      return Optional.empty();
    }
    PartitionData data = emptyPartition.copy();
    for (int i = 0; i < partitioning.size(); i++) {
      Value value = partition.value(partitioning.get(i)).orElse(null);
      data.set(i, value == null ? null : IcebergValues.toIceberg(data.getType(i), value));
    }
    return Optional.of(data);
  }

  private void collect(FileMetrics metrics, Partition partition) {
    for (Column column : columns) {
      ColumnStatistics statistics = metrics.columns().get(column.path);
      Long nulls = statistics == null ? null : statistics.nullCount().orElse(null);
      // Iceberg sorts a null partition before every value, so it would match a filter such as
      // "a < 1". Counts that show all values to be null exclude the file.
      if (column.partition != null && partition.value(column.partition).isEmpty()) {
        nulls = metrics.recordCount();
      }
      if (nulls != null) {
        valueCounts.putCount(column.id, metrics.recordCount());
        nullCounts.putCount(column.id, nulls);
      }
      if (statistics != null) {
        collectBounds(column, statistics);
      }
    }
  }

  private void collectBounds(Column column, ColumnStatistics statistics) {
    Value lower = statistics.lower().orElse(null);
    if (lower != null) {
      lowerBounds.putBound(column.id, column.lowerBound(lower));
    }
    Value upper = statistics.upper().orElse(null);
    byte[] bound = upper == null ? null : column.upperBound(upper);
    if (bound != null) {
      upperBounds.putBound(column.id, bound);
    }
    if (upper != null && column.isFloatingPoint) {
      nanCounts.putCount(column.id, 0);
    }
  }

  /** A column that can have statistics. Its id and type are looked up once, not for each entry. */
  private static final class Column {
    private final ColumnPath path;
    private final int id;
    private final Type type;
    private final boolean isFloatingPoint;

    private final @Nullable PartitionField partition;

    Column(ColumnPath path, MirrorSchema schema, List<PartitionField> partitioning) {
      PartitionField identity = PartitionField.identity(path);
      this.partition = partitioning.contains(identity) ? identity : null;
      this.path = path;
      this.id = schema.id(path);
      this.type = schema.schema().findType(id);
      this.isFloatingPoint = schema.source().field(path).type().isFloatingPoint();
    }

    byte[] lowerBound(Value value) {
      return type.typeId() == Type.TypeID.STRING
          ? StringBounds.prefix(value.asString(), MAX_STRING_BOUND).getBytes(UTF_8)
          : bytes(value);
    }

    byte @Nullable [] upperBound(Value value) {
      return type.typeId() == Type.TypeID.STRING
          ? StringBounds.shortenUpper(value.asString(), MAX_STRING_BOUND)
              .map(text -> text.getBytes(UTF_8))
              .orElse(null)
          : bytes(value);
    }

    private byte[] bytes(Value value) {
      return ByteBuffers.toByteArray(
          Conversions.toByteBuffer(type, IcebergValues.toIceberg(type, value)));
    }
  }
}
