package org.apache.xtable.spark.adapter;

import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.spark.sql.catalyst.TableIdentifier;
import org.apache.spark.sql.catalyst.plans.logical.Command;
import org.apache.spark.sql.catalyst.plans.logical.CommandResult;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.execution.datasources.SaveIntoDataSourceCommand;
import org.apache.xtable.spark.format.SparkFormats;
import org.apache.xtable.spark.interop.Fields;
import org.apache.xtable.spark.interop.ScalaCollections;
import org.apache.xtable.spark.table.FileWrite;
import org.apache.xtable.spark.table.QueryTables;
import org.apache.xtable.spark.table.TableAddress;
import org.apache.xtable.spark.table.TableName;

/**
 * Finds what a plan writes and reads. Each format and version has commands of its own, so commands
 * are told apart by class name, and any that is not known to be harmless counts as a write.
 */
final class PlanReader {
  private static final Pattern CHANGES_NO_TABLE =
      Pattern.compile(
          "Show|Desc|Explain|Cache|Uncache|Refresh|Analyze|View|Namespace|Database|Function"
              + "|Variable|Generate|InsertIntoHadoopFs|Hive|Dir(?:Command)?$");
  private static final Pattern DROPS_TABLE = Pattern.compile("^Drop(?:Hoodie)?Table");
  private static final Pattern REDEFINES_TABLE =
      Pattern.compile("Create|ReplaceTable|Alter|Properties|Location|Rename|Clone|Restore|Convert");

  private final QueryTables tables;
  private final TableReferences references;
  private final ParquetCommands parquet;

  PlanReader(QueryTables tables, TableReferences references) {
    this.tables = tables;
    this.references = references;
    this.parquet = new ParquetCommands(references, false);
  }

  void read(LogicalPlan root) {
    Deque<LogicalPlan> remaining = new ArrayDeque<>(List.of(root));
    // A plan that reuses its parts can have far more paths than nodes.
    Set<LogicalPlan> seen = Collections.newSetFromMap(new IdentityHashMap<>());
    while (!remaining.isEmpty()) {
      LogicalPlan node = remaining.pop();
      if (seen.add(node)) {
        visit(node);
        remaining.addAll(ScalaCollections.toJava(node.children()));
      }
    }
  }

  private void visit(LogicalPlan node) {
    String kind = nameOf(node);
    List<FileWrite> fileWrites = parquet.writesOf(node);
    if (!fileWrites.isEmpty()) {
      fileWrites.forEach(write -> tables.wrote(write.table()));
      if (REDEFINES_TABLE.matcher(kind).find()) {
        tables.markRedefinition();
      }
    } else if (node instanceof CommandResult) {
      // Spark 4 runs a procedure during analysis, and this is the only trace of it.
      LogicalPlan command = ((CommandResult) node).commandLogicalPlan();
      if (!(command instanceof Command)) {
        visit(command);
      }
    } else if (kind.startsWith("Call")) {
      new ProcedureTables(references).changedBy(node).forEach(tables::wrote);
    } else if (kind.startsWith("WriteToMicroBatch") || kind.equals("WriteToDataSourceV2")) {
      references.sinkOf(node).ifPresent(tables::wrote);
    } else if (node instanceof SaveIntoDataSourceCommand) {
      save((SaveIntoDataSourceCommand) node);
    } else if (node instanceof Command && !CHANGES_NO_TABLE.matcher(kind).find()) {
      command(node, kind);
    } else if (node instanceof LogicalRelation) {
      references.pathOf((LogicalRelation) node).ifPresent(tables::readFrom);
    }
  }

  static String nameOf(Object instance) {
    // Class.getSimpleName throws on some of Scala's nested classes.
    String name = instance.getClass().getName();
    return name.substring(name.lastIndexOf('.') + 1);
  }

  private void save(SaveIntoDataSourceCommand save) {
    if (SparkFormats.ofClassName(save.dataSource()).isPresent()) {
      ScalaCollections.toJava(save.options().get("path"))
          .map(TableAddress::ofPath)
          .ifPresent(tables::wrote);
    }
  }

  private void command(LogicalPlan command, String kind) {
    if (DROPS_TABLE.matcher(kind).find()) {
      tables.markRedefinition();
      return;
    }
    if (REDEFINES_TABLE.matcher(kind).find()) {
      tables.markRedefinition();
    }
    Optional<TableAddress> target = references.targetOf(command);
    if (kind.contains("Rename")) {
      target = target.map(old -> renamed(old, command));
    }
    if (target.isPresent()) {
      tables.wrote(target.get());
    } else if (SparkFormats.ofPackage(command).isPresent()) {
      tables.markUnattributedWrite();
    }
  }

  private TableAddress renamed(TableAddress old, LogicalPlan command) {
    Optional<TableIdentifier> identifier = Fields.read(command, "newName", TableIdentifier.class);
    List<String> parts =
        identifier
            .map(name -> List.of(name.table()))
            .orElseGet(() -> ScalaCollections.inField(command, "newName", String.class));
    if (parts.isEmpty() || old.name().isEmpty()) {
      return old;
    }
    TableName oldName = old.name().get();
    return TableAddress.ofName(
        parts.size() == 1
            ? oldName.sibling(parts.get(0))
            : references.inCatalog(TableName.of(parts), oldName.first()));
  }
}
