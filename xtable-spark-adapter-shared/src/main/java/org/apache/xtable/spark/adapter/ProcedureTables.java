package org.apache.xtable.spark.adapter;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.connector.catalog.CatalogPlugin;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.unsafe.types.UTF8String;
import org.apache.xtable.spark.interop.Fields;
import org.apache.xtable.spark.interop.ScalaCollections;
import org.apache.xtable.spark.table.TableAddress;
import org.apache.xtable.spark.table.TableName;

/**
 * Finds the table in a CALL of one of Iceberg's or Hudi's procedures, where it is only a string.
 */
final class ProcedureTables {
  private static final Pattern CHANGES_NO_TABLE =
      Pattern.compile("Show|Ancestors|View|Stats|Validate|Help|Export");

  /** Hudi keys a positional argument by its index, and its table is never later than third. */
  private static final List<String> HUDI_TABLE_ARGUMENTS = List.of("table", "path", "0", "1", "2");

  private final TableReferences references;

  ProcedureTables(TableReferences references) {
    this.references = references;
  }

  List<TableAddress> changedBy(LogicalPlan call) {
    return tablesOf(call, CHANGES_NO_TABLE);
  }

  /** Empty for a procedure whose class name holds the pattern. */
  List<TableAddress> tablesOf(LogicalPlan call, Pattern skipped) {
    Optional<Object> procedure =
        Fields.read(call, "procedure", Object.class)
            .map(resolved -> Fields.read(resolved, "procedure", Object.class).orElse(resolved));
    if (procedure.isEmpty() || skipped.matcher(PlanReader.nameOf(procedure.get())).find()) {
      return List.of();
    }
    Optional<CatalogPlugin> catalog =
        Fields.read(procedure.get(), "tableCatalog", CatalogPlugin.class);
    return catalog.isPresent()
        ? icebergTable(call, catalog.get())
        : Fields.read(call, "args", Object.class)
            .map(ProcedureTables::hudiTables)
            .orElse(List.of());
  }

  private List<TableAddress> icebergTable(LogicalPlan call, CatalogPlugin catalog) {
    return ScalaCollections.inField(call, "args", Expression.class).stream()
        .limit(1)
        .filter(Expression::foldable)
        .flatMap(table -> TableName.parse(String.valueOf(table.eval(InternalRow.empty()))).stream())
        .map(name -> TableAddress.ofName(references.inCatalog(name, catalog.name())))
        .collect(Collectors.toList());
  }

  private static List<TableAddress> hudiTables(Object arguments) {
    Optional<?> indexes = Fields.read(arguments, "map", Map.class);
    Optional<InternalRow> values = Fields.read(arguments, "internalRow", InternalRow.class);
    List<TableAddress> tables = new ArrayList<>();
    if (indexes.isPresent() && values.isPresent()) {
      for (String name : HUDI_TABLE_ARGUMENTS) {
        Optional.ofNullable((Integer) ((Map<?, ?>) indexes.get()).get(name))
            .map(index -> values.get().get(index, DataTypes.StringType))
            .filter(UTF8String.class::isInstance)
            .flatMap(text -> TableAddress.parse(text.toString()))
            .ifPresent(tables::add);
      }
    }
    return tables;
  }
}
