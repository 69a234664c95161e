package org.apache.xtable.spark.adapter;

import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.plans.logical.Command;
import org.apache.spark.sql.catalyst.plans.logical.CommandResult;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.ui.SparkUI;
import org.apache.xtable.spark.compatibility.SparkAdapter;
import org.apache.xtable.spark.interop.Fields;
import org.apache.xtable.spark.table.CatalogEntry;
import org.apache.xtable.spark.table.FileWrite;
import org.apache.xtable.spark.table.Namespaces;
import org.apache.xtable.spark.table.QueryTables;
import org.apache.xtable.spark.table.TableName;
import org.apache.xtable.spark.table.WrittenFolder;
import scala.runtime.BoxedUnit;

/** The adapter of the Spark line that this source is compiled against. */
public final class LineAdapter implements SparkAdapter {
  private final SessionCatalogs catalogs = new SessionCatalogs();

  @Override
  public SparkSession sessionOf(QueryExecution query) {
    return query.sparkSession();
  }

  @Override
  public QueryTables inspect(LogicalPlan plan, QueryExecution query) {
    QueryTables tables = inspect(plan, sessionOf(query));
    Fields.read(query, "runId", UUID.class).ifPresent(tables::markMicroBatchOf);
    return tables;
  }

  private QueryTables inspect(LogicalPlan plan, SparkSession session) {
    QueryTables tables = new QueryTables();
    new PlanReader(tables, new TableReferences(session, catalogs)).read(plan);
    return tables;
  }

  @Override
  public List<FileWrite> fileWrites(QueryExecution query, boolean isAboutToRun) {
    SparkSession session = sessionOf(query);
    boolean isDynamic =
        isAboutToRun
            && session
                .conf()
                .get(SQLConf.PARTITION_OVERWRITE_MODE().key())
                .equalsIgnoreCase("dynamic");
    return new ParquetCommands(new TableReferences(session, catalogs), isDynamic)
        .writesOfRoot(query.logical());
  }

  @Override
  public void beforePlanning(SparkSession session, Runnable action) {
    PlanningHook.addTo(session.experimental(), action);
  }

  @Override
  public TableName qualify(SparkSession session, TableName name) {
    return SessionCatalogs.qualify(session, name);
  }

  @Override
  public Optional<CatalogEntry> findTable(SparkSession session, TableName name) {
    return catalogs.find(session, name);
  }

  @Override
  public Namespaces namespaces(SparkSession session, String catalog) {
    return new SessionNamespaces(session, catalog);
  }

  @Override
  public void addProcedures(SparkSessionExtensions extensions, Runnable onNewSession) {
    extensions.injectParser(
        (session, delegate) -> {
          onNewSession.run();
          return new LineParser(delegate);
        });
    extensions.injectResolutionRule(session -> new ResolveCalls(session, this));
  }

  @Override
  public void watchAnalysis(
      SparkSessionExtensions extensions,
      BiConsumer<SparkSession, Supplier<QueryTables>> onCommand) {
    extensions.injectCheckRule(
        session ->
            plan -> {
              if (plan instanceof CommandResult) {
                onCommand.accept(session, () -> inspect(plan, session));
              }
              return BoxedUnit.UNIT;
            });
  }

  @Override
  public void watchWrites(
      SparkSessionExtensions extensions,
      Consumer<SparkSession> onSession,
      BiConsumer<SparkSession, Supplier<List<WrittenFolder>>> onPlan) {
    BiConsumer<SparkSession, LogicalPlan> report =
        (session, plan) ->
            onPlan.accept(session, () -> new WrittenFolders(session, catalogs).of(plan));
    extensions.injectCheckRule(
        session -> {
          onSession.accept(session);
          return plan -> {
            report.accept(session, plan);
            return BoxedUnit.UNIT;
          };
        });
    // Spark 4 runs a procedure before any check, but optimizes the call first.
    extensions.injectPreCBORule(
        session ->
            new Rule<LogicalPlan>() {
              @Override
              public LogicalPlan apply(LogicalPlan plan) {
                if (!(plan instanceof Command) && PlanReader.nameOf(plan).equals("Call")) {
                  report.accept(session, plan);
                }
                return plan;
              }
            });
  }

  @Override
  public void addTab(SparkContext context, Supplier<String> content) {
    if (context.ui().isDefined()) {
      SparkUI ui = context.ui().get();
      XTableTab tab = new XTableTab(ui, content);
      tab.attachPage(new LinePage(tab));
      ui.attachTab(tab);
    }
  }
}
