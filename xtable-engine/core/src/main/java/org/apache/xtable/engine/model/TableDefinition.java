package org.apache.xtable.engine.model;

import static java.util.stream.Collectors.toList;

import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Everything about one version of a table except its files. */
public final class TableDefinition {
  private final TableSchema schema;
  private final List<PartitionField> partitioning;
  private final boolean filesHoldPartitionColumns;

  public TableDefinition(
      TableSchema schema, List<PartitionField> partitioning, boolean filesHoldPartitionColumns) {
    this.schema = schema;
    this.partitioning = List.copyOf(partitioning);
    this.filesHoldPartitionColumns = filesHoldPartitionColumns;
  }

  public TableSchema schema() {
    return schema;
  }

  /** How new files are partitioned. Older files may name other fields. */
  public List<PartitionField> partitioning() {
    return partitioning;
  }

  /** The fields whose values a source may store as text without a zone. */
  public List<PartitionField> timestampPartitions() {
    return partitioning.stream()
        .filter(
            field ->
                field.transform() == PartitionField.Transform.IDENTITY
                    && schema.field(field.column()).type().kind() == DataType.Kind.TIMESTAMP)
        .collect(toList());
  }

  /**
   * Whether the data files store the partition columns, so that a mirror may ignore the
   * partitioning.
   */
  public boolean filesHoldPartitionColumns() {
    return filesHoldPartitionColumns;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    if (!(other instanceof TableDefinition)) {
      return false;
    }
    TableDefinition that = (TableDefinition) other;
    return schema.equals(that.schema)
        && partitioning.equals(that.partitioning)
        && filesHoldPartitionColumns == that.filesHoldPartitionColumns;
  }

  @Override
  public int hashCode() {
    return Objects.hash(schema, partitioning, filesHoldPartitionColumns);
  }
}
