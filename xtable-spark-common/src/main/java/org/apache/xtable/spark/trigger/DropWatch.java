package org.apache.xtable.spark.trigger;

import java.time.Duration;
import java.util.Collections;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.function.BooleanSupplier;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.catalog.DropDatabasePreEvent;
import org.apache.spark.sql.catalyst.catalog.DropTablePreEvent;
import org.apache.spark.sql.catalyst.catalog.ExternalCatalogEvent;
import org.apache.spark.sql.catalyst.catalog.ExternalCatalogEventListener;
import org.apache.spark.sql.catalyst.catalog.ExternalCatalogWithListener;
import org.apache.spark.sql.catalyst.catalog.RenameTablePreEvent;
import org.apache.spark.sql.catalyst.catalog.TableEvent;
import org.apache.spark.sql.execution.SQLExecution;
import org.apache.xtable.spark.sync.Mirrors;
import org.apache.xtable.spark.table.QueryTables;

/**
 * Keeps syncs out of a folder while the job drops or moves it. A file that we added meanwhile would
 * keep the folder alive, and fail the job's next CREATE. Unlike the listener bus, the session
 * catalog calls us on the job's own thread, before it acts.
 */
final class DropWatch implements ExternalCatalogEventListener {
  private static final Duration LONGEST_WAIT = Duration.ofSeconds(30);

  private final SparkContext context;
  private final Mirrors mirrors;
  private final FailureBarrier barrier;
  private final Map<ExternalCatalogWithListener, Boolean> watched =
      Collections.synchronizedMap(new WeakHashMap<>());

  /** The threads that are between the catalog's event before a change and its event after it. */
  private final Set<Thread> changing =
      Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));

  DropWatch(SparkContext context, Mirrors mirrors, FailureBarrier barrier) {
    this.context = context;
    this.mirrors = mirrors;
    this.barrier = barrier;
  }

  /** Starts watching only after a write to the catalog, as asking for it opens the metastore. */
  void watchIfUsed(SparkSession session, QueryTables tables) {
    if (tables.written().stream()
        .anyMatch(
            table ->
                table.name().filter(name -> name.first().equals("spark_catalog")).isPresent())) {
      ExternalCatalogWithListener catalog = session.sharedState().externalCatalog();
      if (watched.put(catalog, true) == null) {
        catalog.addListener(this);
      }
    }
  }

  @Override
  public void onEvent(ExternalCatalogEvent event) {
    barrier.run("pause its syncs for a DROP", () -> pauseFor(event));
  }

  private void pauseFor(ExternalCatalogEvent event) throws InterruptedException {
    changing.remove(Thread.currentThread());
    if (event instanceof DropTablePreEvent || event instanceof RenameTablePreEvent) {
      String name = ((TableEvent) event).name();
      mirrors.pause(table -> table.mayBeCalled(name), whileThisCommandRuns(), LONGEST_WAIT);
    } else if (event instanceof DropDatabasePreEvent) {
      mirrors.pause(table -> true, whileThisCommandRuns(), LONGEST_WAIT);
    }
  }

  /** Lasts the whole command, because Hudi deletes the folder after the catalog's last event. */
  private BooleanSupplier whileThisCommandRuns() {
    String execution = context.getLocalProperty(SQLExecution.EXECUTION_ID_KEY());
    if (execution == null) {
      // An overwrite by saveAsTable drops the old table outside any command.
      Thread thread = Thread.currentThread();
      changing.add(thread);
      return () -> changing.contains(thread);
    }
    return () -> SQLExecution.getQueryExecution(Long.parseLong(execution)) != null;
  }
}
