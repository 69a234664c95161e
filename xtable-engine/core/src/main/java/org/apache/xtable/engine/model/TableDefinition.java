package org.apache.xtable.engine.model;

import static java.util.stream.Collectors.toList;

import com.google.auto.value.AutoValue;
import java.util.List;

/** Everything about one version of a table except its files. */
@AutoValue
public abstract class TableDefinition {

  public static TableDefinition of(
      TableSchema schema, List<PartitionField> partitioning, boolean filesHoldPartitionColumns) {
    return new AutoValue_TableDefinition(
        schema, List.copyOf(partitioning), filesHoldPartitionColumns);
  }

  public abstract TableSchema schema();

  /** How new files are partitioned. Older files may name other fields. */
  public abstract List<PartitionField> partitioning();

  /** The fields whose values a source may store as text without a zone. */
  public List<PartitionField> timestampPartitions() {
    return partitioning().stream()
        .filter(
            field ->
                field.transform() == PartitionField.Transform.IDENTITY
                    && schema().field(field.column()).type().kind() == DataType.Kind.TIMESTAMP)
        .collect(toList());
  }

  /**
   * Whether the data files store the partition columns, so that a mirror may ignore the
   * partitioning.
   */
  public abstract boolean filesHoldPartitionColumns();
}
