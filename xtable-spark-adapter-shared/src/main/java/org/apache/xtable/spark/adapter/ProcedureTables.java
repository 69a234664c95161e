package org.apache.xtable.spark.adapter;

import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.connector.catalog.CatalogPlugin;
import org.apache.xtable.spark.format.SparkHudi;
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

  private final TableReferences references;

  ProcedureTables(TableReferences references) {
    this.references = references;
  }

  List<TableAddress> changedBy(LogicalPlan call) {
    return tablesOf(call, CHANGES_NO_TABLE);
  }

  /** Empty for a procedure whose class name holds the pattern. */
  List<TableAddress> tablesOf(LogicalPlan call, Pattern skipped) {
    Optional<Object> procedure = procedureOf(call);
    if (procedure.isEmpty() || skipped.matcher(PlanReader.nameOf(procedure.get())).find()) {
      return List.of();
    }
    Optional<CatalogPlugin> catalog =
        Fields.read(procedure.get(), "tableCatalog", CatalogPlugin.class);
    return catalog.isPresent()
        ? icebergTable(call, catalog.get())
        : Fields.read(call, "args", Object.class).map(SparkHudi::tablesIn).orElse(List.of());
  }

  /** Spark 4 wraps the procedure in a node of its own. */
  static Optional<Object> procedureOf(LogicalPlan call) {
    return Fields.read(call, "procedure", Object.class)
        .map(resolved -> Fields.read(resolved, "procedure", Object.class).orElse(resolved));
  }

  private List<TableAddress> icebergTable(LogicalPlan call, CatalogPlugin catalog) {
    return ScalaCollections.inField(call, "args", Expression.class).stream()
        .limit(1)
        .filter(Expression::foldable)
        .flatMap(table -> TableName.parse(String.valueOf(table.eval(InternalRow.empty()))).stream())
        .map(name -> TableAddress.ofName(references.inCatalog(name, catalog.name())))
        .collect(Collectors.toList());
  }
}
