package org.apache.xtable.spark.compatibility;

import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.xtable.spark.table.CatalogEntry;
import org.apache.xtable.spark.table.FileWrite;
import org.apache.xtable.spark.table.Namespaces;
import org.apache.xtable.spark.table.QueryTables;
import org.apache.xtable.spark.table.TableName;
import org.apache.xtable.spark.table.WrittenFolder;

/** What differs between Spark lines. Each adapter is compiled against its own Spark and Scala. */
public interface SparkAdapter {
  SparkSession sessionOf(QueryExecution query);

  /** Finds the tables in a query's plan, without I/O. */
  QueryTables inspect(LogicalPlan plan, QueryExecution query);

  /**
   * Finds what a query's own command does to tables of plain Parquet files, without I/O.
   *
   * @param isAboutToRun whether the session's settings are still those that the query runs with
   */
  List<FileWrite> fileWrites(QueryExecution query, boolean isAboutToRun);

  /** Has the job's own thread run an action as it plans each of a session's queries. Idempotent. */
  void beforePlanning(SparkSession session, Runnable action);

  /** Completes a name with the session's current catalog and namespace, as SQL would. */
  TableName qualify(SparkSession session, TableName name);

  /** Asks the session's catalogs about a complete name. Starts no Spark job. */
  Optional<CatalogEntry> findTable(SparkSession session, TableName name);

  /** The names in one of the session's catalogs. */
  Namespaces namespaces(SparkSession session, String catalog);

  /** Adds {@code CALL xtable.…} to each session, and runs the callback as each one is built. */
  void addProcedures(SparkSessionExtensions extensions, Runnable onNewSession);

  /** Reports each command that has run during analysis, and so may never raise an event. */
  void watchAnalysis(
      SparkSessionExtensions extensions, BiConsumer<SparkSession, Supplier<QueryTables>> onCommand);

  /**
   * Reports each plan to {@code onPlan} before it runs, on the job's thread, with a way to find the
   * folders that it would change. What that throws fails the statement. {@code onSession} sees each
   * session before its first plan.
   */
  void watchWrites(
      SparkSessionExtensions extensions,
      Consumer<SparkSession> onSession,
      BiConsumer<SparkSession, Supplier<List<WrittenFolder>>> onPlan);

  /** Adds the XTable tab, if the context has a UI. The content is HTML, and is sent as it is. */
  void addTab(SparkContext context, Supplier<String> content);
}
