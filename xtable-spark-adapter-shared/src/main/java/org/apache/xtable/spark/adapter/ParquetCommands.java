package org.apache.xtable.spark.adapter;

import static java.util.stream.Collectors.toList;
import static org.apache.xtable.spark.interop.Fields.part;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.catalyst.TableIdentifier;
import org.apache.spark.sql.catalyst.catalog.CatalogStorageFormat;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Union;
import org.apache.spark.sql.execution.command.DataWritingCommand;
import org.apache.spark.sql.execution.datasources.InsertIntoHadoopFsRelationCommand;
import org.apache.spark.sql.execution.datasources.parquet.ParquetFileFormat;
import org.apache.xtable.spark.format.SparkParquet;
import org.apache.xtable.spark.interop.Fields;
import org.apache.xtable.spark.interop.ScalaCollections;
import org.apache.xtable.spark.table.FileWrite;
import org.apache.xtable.spark.table.FileWrite.Effect;
import org.apache.xtable.spark.table.TableAddress;
import org.apache.xtable.spark.table.WrittenPartitions;
import scala.Tuple2;

/** Reads Spark's own commands on Parquet folders and Hive tables, without I/O. */
final class ParquetCommands {
  private static final Pattern CREATES_TABLE =
      Pattern.compile(
          "org\\.apache\\.spark\\.sql\\.(?:execution\\.command|hive\\.execution)"
              + "\\.(?:Optimized)?Create\\w*Table\\w*Command");

  private final TableReferences references;
  private final boolean overwritesDynamically;

  /** Takes the session's mode of overwriting partitions. If that is not known, static is safe. */
  ParquetCommands(TableReferences references, boolean overwritesDynamically) {
    this.references = references;
    this.overwritesDynamically = overwritesDynamically;
  }

  /** The tasks of a multi-table insert cannot be told apart, so they narrow nothing. */
  List<FileWrite> writesOfRoot(LogicalPlan root) {
    if (!(root instanceof Union)) {
      return writesOf(root);
    }
    return ScalaCollections.toJava(root.children()).stream()
        .flatMap(insert -> writesOf(insert).stream())
        .map(write -> FileWrite.of(write.table(), write.folder(), write.effect(), write.atMost()))
        .collect(toList());
  }

  /** Empty for any other node. A command that has only a table's name may be on any format. */
  List<FileWrite> writesOf(LogicalPlan node) {
    if (node instanceof InsertIntoHadoopFsRelationCommand) {
      return insert((InsertIntoHadoopFsRelationCommand) node);
    }
    if (CREATES_TABLE.matcher(node.getClass().getName()).matches()) {
      return parquetTableOf(node).map(table -> List.of(create(node, table))).orElse(List.of());
    }
    switch (PlanReader.nameOf(node)) {
      case "InsertIntoHiveTable":
        return parquetTableOf(node)
            .map(table -> List.of(hiveInsert(node, table)))
            .orElse(List.of());
      case "InsertIntoHiveDirCommand":
        return part(node, "storage", CatalogStorageFormat.class)
            .filter(SparkParquet::isStoredIn)
            .flatMap(storage -> ScalaCollections.toJava(storage.locationUri()))
            .map(uri -> byPath(new Path(uri).toString(), Effect.DELETES_FIRST, false))
            .orElse(List.of());
      case "LoadDataCommand":
        return byName(node, isSet(node, "isOverwrite"), "partition");
      case "TruncateTableCommand":
        return byName(node, true, "partitionSpec");
      case "AlterTableAddPartitionCommand":
        return byName(node, false, "partitionSpecsAndLocs");
      case "AlterTableDropPartitionCommand":
        return byName(node, false, "specs");
      case "AlterTableRenamePartitionCommand":
        return byName(node, false, "oldPartition", "newPartition");
      case "AlterTableSetLocationCommand":
        return byName(node, false, "partitionSpec");
      case "RepairTableCommand":
        return byName(node, false);
      default:
        return List.of();
    }
  }

  private List<FileWrite> insert(InsertIntoHadoopFsRelationCommand insert) {
    // Delta and Hudi have subclasses.
    if (insert.fileFormat().getClass() != ParquetFileFormat.class) {
      return List.of();
    }
    boolean hasDynamicColumns = insert.staticPartitions().size() < insert.partitionColumns().size();
    boolean deletesFirst =
        insert.mode() == SaveMode.Overwrite && !(hasDynamicColumns && isDynamic(insert));
    boolean tasksTell = hasDynamicColumns && !deletesFirst;
    String named = nameOf(insert.staticPartitions());
    Effect effect = effectOf(insert.mode() == SaveMode.Overwrite, deletesFirst);
    if (insert.catalogTable().isEmpty()) {
      return byPath(insert.outputPath().toString(), effect, tasksTell);
    }
    FileWrite write = onTable(insert.catalogTable().get(), effect, only(named));
    return List.of(tasksTell ? write.narrowedByTasks("") : write);
  }

  /** The command's own answer is lazy, and asking for it on another thread would change it. */
  private boolean isDynamic(InsertIntoHadoopFsRelationCommand insert) {
    return ScalaCollections.toMap(insert.options()).entrySet().stream()
        .filter(option -> option.getKey().equalsIgnoreCase("partitionOverwriteMode"))
        .map(option -> option.getValue().equalsIgnoreCase("dynamic"))
        .findFirst()
        .orElse(overwritesDynamically);
  }

  /** A job may write {@code orders/day=1} as a table of its own, and so change {@code orders}. */
  private static List<FileWrite> byPath(String folder, Effect effect, boolean tasksTell) {
    FileWrite own = onFolder(folder, effect, WrittenPartitions.ALL);
    List<FileWrite> writes = new ArrayList<>(List.of(tasksTell ? own.narrowedByTasks("") : own));
    WrittenPartitions.inFoldersAbove(folder)
        .forEach((above, partition) -> writes.add(onFolder(above, effect, partition)));
    return writes;
  }

  /** Hive writes to a staging folder, and replaces only the partitions that it has rows for. */
  private FileWrite hiveInsert(LogicalPlan insert, CatalogTable table) {
    Map<String, String> given = new LinkedHashMap<>();
    for (Tuple2<?, ?> column : pairsIn(part(insert, "partition", Object.class).orElseThrow())) {
      Optional.ofNullable(Fields.unwrap(column._2()))
          .ifPresent(value -> given.put(column._1().toString(), value.toString()));
    }
    String named = WrittenPartitions.nameOf(given);
    int columns = table.partitionColumnNames().size();
    Effect effect = effectOf(isSet(insert, "overwrite"), columns == 0);
    FileWrite write = onTable(table, effect, only(named));
    return given.size() < columns ? write.narrowedByTasks(named) : write;
  }

  private FileWrite create(LogicalPlan create, CatalogTable table) {
    // Spark turns an append by saveAsTable into a CREATE that has the existing table's entry.
    boolean appendsToPartitions =
        table.tracksPartitionsInCatalog()
            && !table.partitionColumnNames().isEmpty()
            && part(create, "mode", SaveMode.class).equals(Optional.of(SaveMode.Append));
    if (!appendsToPartitions) {
      return onTable(table, Effect.CHANGES_IN_STEPS, WrittenPartitions.ALL);
    }
    // From Spark 3.4, the rows are written by an inner command that has an event of its own.
    return create instanceof DataWritingCommand
        ? onTable(table, Effect.ADDS_AT_END, WrittenPartitions.ALL).narrowedByTasks("")
        : onTable(table, Effect.ADDS_AT_END, WrittenPartitions.NONE);
  }

  private List<FileWrite> byName(LogicalPlan command, boolean deletes, String... partitionFields) {
    List<String> names =
        Stream.of(partitionFields)
            .flatMap(field -> part(command, field, Object.class).stream())
            .flatMap(ParquetCommands::namesIn)
            .collect(toList());
    Effect effect = deletes ? Effect.DELETES_FIRST : Effect.CHANGES_IN_STEPS;
    WrittenPartitions partitions =
        names.isEmpty() ? WrittenPartitions.ALL : WrittenPartitions.of(names);
    return Stream.of("tableName", "table")
        .flatMap(field -> part(command, field, TableIdentifier.class).stream())
        .map(
            name -> FileWrite.of(references.identifier(name), Optional.empty(), effect, partitions))
        .collect(toList());
  }

  /** Takes a partition's values, those paired with a location, or a sequence of either. */
  private static Stream<String> namesIn(Object partitions) {
    if (partitions instanceof scala.collection.Map) {
      return Stream.of(nameOf(partitions));
    }
    return partitions instanceof Tuple2
        ? namesIn(((Tuple2<?, ?>) partitions)._1())
        : ScalaCollections.toJava((scala.collection.Iterable<?>) partitions).stream()
            .flatMap(ParquetCommands::namesIn);
  }

  private static String nameOf(Object values) {
    Map<String, String> byColumn = new LinkedHashMap<>();
    for (Tuple2<?, ?> column : pairsIn(values)) {
      Object value = column._2();
      byColumn.put(column._1().toString(), value == null ? "" : value.toString());
    }
    return WrittenPartitions.nameOf(byColumn);
  }

  private static List<Tuple2<?, ?>> pairsIn(Object map) {
    return new ArrayList<>(ScalaCollections.toJava((scala.collection.Map<?, ?>) map));
  }

  private static Effect effectOf(boolean overwrites, boolean deletesFirst) {
    if (!overwrites) {
      return Effect.ADDS_AT_END;
    }
    return deletesFirst ? Effect.DELETES_FIRST : Effect.REPLACES_AT_END;
  }

  private static WrittenPartitions only(String name) {
    return WrittenPartitions.of(List.of(name));
  }

  private static boolean isSet(LogicalPlan command, String field) {
    return Fields.read(command, field, Boolean.class).orElse(false);
  }

  private static Optional<CatalogTable> parquetTableOf(LogicalPlan command) {
    return part(command, "table", CatalogTable.class)
        .or(() -> part(command, "tableDesc", CatalogTable.class))
        .filter(SparkParquet::isTable);
  }

  private FileWrite onTable(CatalogTable table, Effect effect, WrittenPartitions partitions) {
    Optional<String> folder =
        ScalaCollections.toJava(table.storage().locationUri()).map(uri -> new Path(uri).toString());
    return FileWrite.of(references.identifier(table.identifier()), folder, effect, partitions);
  }

  private static FileWrite onFolder(String folder, Effect effect, WrittenPartitions partitions) {
    return FileWrite.of(TableAddress.ofPlainFiles(folder), Optional.of(folder), effect, partitions);
  }
}
