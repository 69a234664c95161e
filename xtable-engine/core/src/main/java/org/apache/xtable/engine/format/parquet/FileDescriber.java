package org.apache.xtable.engine.format.parquet;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.apache.xtable.engine.model.ColumnPath;
import org.apache.xtable.engine.model.DataFile;
import org.apache.xtable.engine.model.DataType;
import org.apache.xtable.engine.model.Field;
import org.apache.xtable.engine.model.FileMetrics;
import org.apache.xtable.engine.model.Partition;
import org.apache.xtable.engine.model.PartitionField;
import org.apache.xtable.engine.model.TableDefinition;
import org.apache.xtable.engine.model.TableSchema;
import org.apache.xtable.engine.parquet.Footer;
import org.apache.xtable.engine.parquet.StoredColumn;
import org.apache.xtable.engine.spi.TableContext;

/** Turns a version's listed files into the model's, under its definition. */
final class FileDescriber {
  private final TableContext table;
  private final Partitioning partitioning;
  private final TableDefinition definition;

  /** Without the partition columns, whose values Spark never takes from a file. */
  private final TableSchema stored;

  /** A partition column takes the place of a given column with its name, or else comes last. */
  FileDescriber(TableContext table, Partitioning partitioning, List<Field> columns) {
    List<Field> all = new ArrayList<>(columns);
    for (Field partition : partitioning.columns()) {
      all.replaceAll(field -> field.name().equalsIgnoreCase(partition.name()) ? partition : field);
      if (!all.contains(partition)) {
        all.add(partition);
      }
    }
    TableSchema schema =
        new TableSchema(all, TableSchema.Lookup.BY_NAME, Set.of(TableSchema.Drift.TYPES));
    all.removeAll(partitioning.columns());
    this.table = table;
    this.partitioning = partitioning;
    this.definition =
        TableDefinition.of(schema, partitioning.fields(), partitioning.fields().isEmpty());
    this.stored = schema.withFields(all);
  }

  TableDefinition definition() {
    return definition;
  }

  void describe(ListedFolder folder, List<ListedFile> files, Consumer<DataFile> action) {
    Partition partition = partitioning.partitionOf(folder, table.partitionZone());
    for (ListedFile file : files) {
      if (file.hasRows()) {
        action.accept(
            DataFile.describedByFooter(
                    folder.locate(file),
                    file.size(),
                    file.modificationTime(),
                    () -> partition,
                    null,
                    () -> metricsOf(folder, file))
                .withStamp(file.stamp()));
      }
    }
  }

  private FileMetrics metricsOf(ListedFolder folder, ListedFile file) {
    Footer footer = table.footers().of(folder.locate(file), file.size());
    for (int i = 0; i < partitioning.columns().size(); i++) {
      for (StoredColumn copy :
          footer.columns().childrenNamedInAnyCase(partitioning.columns().get(i).name())) {
        if (footer.recordCount() > 0 && !hasOnlyValueOf(folder, i, footer, copy)) {
          throw ParquetHolds.PARTITION_IN_FILE.held(folder.locate(file), copy.name());
        }
      }
    }
    return footer.metrics(stored);
  }

  /** Compares in the file's type, since Spark may have inferred another from the folder's name. */
  private boolean hasOnlyValueOf(
      ListedFolder folder, int column, Footer footer, StoredColumn copy) {
    DataType type = copy.primitiveType().orElse(null);
    if (type == null) {
      return false;
    }
    PartitionField field = PartitionField.identity(ColumnPath.of(copy.name()));
    Optional<Partition> proved =
        footer
            .metrics(stored.withFields(List.of(Field.of(copy.name(), type, true))))
            .partitionBy(field, UnaryOperator.identity());
    return proved
        .filter(
            it ->
                it.value(field)
                    .equals(partitioning.valueOf(folder, column, type, table.partitionZone())))
        .isPresent();
  }
}
