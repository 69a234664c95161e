package org.apache.xtable.spark.trigger;

import com.codahale.metrics.MetricRegistry;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.apache.hadoop.util.ShutdownHookManager;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkContext;
import org.apache.spark.SparkContext$;
import org.apache.spark.scheduler.SparkListenerEvent;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.rules.RuleExecutor;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.xtable.spark.compatibility.Adapters;
import org.apache.xtable.spark.compatibility.IncompatibleRuntimeException;
import org.apache.xtable.spark.compatibility.SparkAdapter;
import org.apache.xtable.spark.interop.HadoopUser;
import org.apache.xtable.spark.interop.ScalaCollections;
import org.apache.xtable.spark.monitor.SyncHistory;
import org.apache.xtable.spark.monitor.TabPage;
import org.apache.xtable.spark.settings.Redaction;
import org.apache.xtable.spark.settings.Settings;
import org.apache.xtable.spark.steering.ListSteering;
import org.apache.xtable.spark.sync.ConfiguredSession;
import org.apache.xtable.spark.sync.JobSession;
import org.apache.xtable.spark.sync.Mirrors;
import org.apache.xtable.spark.sync.SparkJobSession;
import org.apache.xtable.spark.sync.SyncLog;
import org.apache.xtable.spark.table.QueryTables;
import org.jspecify.annotations.Nullable;

/**
 * Ties automatic syncs to the life of one SparkContext. The only exception that ever reaches Spark
 * from here is the refusal of a write to a mirror.
 */
public final class DriverRuntime {
  /** Hadoop runs its hooks from high to low: Spark's at 40, and the file systems' at 10. */
  private static final int BEFORE_SPARK_STOPS = 100;

  private static final int AFTER_SPARK_STOPS = 20;

  /** The bus never empties if one of the job's listeners is the caller of System.exit. */
  private static final Duration BUS_FLUSH_LIMIT = Duration.ofSeconds(30);

  static final String QUEUE_CAPACITY =
      "spark.scheduler.listenerbus.eventqueue." + MissedEvents.QUEUE + ".capacity";

  /** Large enough for any burst of events. A queue takes memory only for the events in it. */
  private static final String DEFAULT_QUEUE_CAPACITY = "1000000";

  /** A line of Spark's rule metrics: the rule, its effective and total time, its effective runs. */
  private static final Pattern PROCEDURE_RUN =
      Pattern.compile("\\.InvokeProcedures +\\d+ / \\d+ +[1-9]");

  private static final SyncLog LOG = new SyncLog();
  private static final FailureBarrier BARRIER = new FailureBarrier(LOG);
  private static final WriteGuard WRITES = new WriteGuard(Mirrors.OF_THIS_JVM, BARRIER);
  private static final AtomicBoolean STEERS = new AtomicBoolean();

  private static WeakReference<SparkContext> startedFor = new WeakReference<>(null);
  private static volatile @Nullable DriverRuntime current;
  private static volatile boolean watchesAnalysis;

  private final SparkContext context;
  private final SparkAdapter adapter;
  private final Triggers triggers;
  private final SparkEvents events;
  private final MissedEvents missed;
  private final FileWriteWatch fileWrites;
  private final Runnable firstHook = hook(this::flushAndDrain);
  private final Runnable lastHook = hook(this::drain);
  private boolean syncedForProcedures;
  private boolean ended;

  private DriverRuntime(SparkContext context, SparkAdapter adapter, JobSession defaults) {
    this.context = context;
    this.adapter = adapter;
    this.triggers = new Triggers(defaults, Mirrors.OF_THIS_JVM, LOG, Duration.ofSeconds(1));
    this.fileWrites =
        new FileWriteWatch(context, adapter, triggers.writes(), Mirrors.OF_THIS_JVM, BARRIER);
    this.events =
        new SparkEvents(
            triggers,
            adapter,
            defaults.classLoader(),
            BARRIER,
            new DropWatch(context, Mirrors.OF_THIS_JVM, BARRIER),
            fileWrites,
            this::delivered,
            this::sharedQueueEnded);
    this.missed =
        new MissedEvents(
            triggers, BARRIER, this::dropsOfQueue, events::replay, this::applicationEnded);
    triggers.beforeEachSweep(missed::recoverIfDropped);
  }

  /** Has Spark hide our secrets, given a context's own settings, whether or not it has started. */
  public static void hideSecrets(SparkConf context) {
    BARRIER.run(
        "hide its secrets",
        () -> {
          if (SparkContext$.MODULE$.getActive().isEmpty()) {
            Redaction.coverBeforeStart(context);
          } else {
            // While Spark builds a session's listeners, SQLConf.get() is that session's.
            Redaction.cover(SQLConf.get(), context);
          }
        });
  }

  private static void hideSecretsOf(SparkSession session) {
    BARRIER.run(
        "hide its secrets",
        () -> Redaction.cover(session.sessionState().conf(), session.sparkContext().conf()));
  }

  /** Starts mirroring for the active SparkContext, unless that was tried before. */
  public static void start() {
    // The first call is on the job's thread, before any write.
    if (!STEERS.getAndSet(true)) {
      BARRIER.run(
          "steer Hudi's lists", () -> ListSteering.install(DriverRuntime::needsThreeLevels));
    }
    BARRIER.run(
        "start",
        () ->
            ScalaCollections.toJava(SparkContext$.MODULE$.getActive())
                .ifPresent(DriverRuntime::startOnce));
  }

  /** Adds our SQL and the guard of mirrors, and starts mirroring with the first session. */
  public static void extend(
      SparkSessionExtensions extensions, Function<String, RuntimeException> refusal) {
    BARRIER.run(
        "add its SQL",
        () -> loadAdapter().ifPresent(adapter -> extend(extensions, refusal, adapter)));
  }

  private static void extend(
      SparkSessionExtensions extensions,
      Function<String, RuntimeException> refusal,
      SparkAdapter adapter) {
    adapter.addProcedures(extensions, DriverRuntime::start);
    adapter.watchAnalysis(extensions, DriverRuntime::ranDuringAnalysis);
    watchesAnalysis = true;
    adapter.watchWrites(
        extensions,
        DriverRuntime::hideSecretsOf,
        (session, folders) -> {
          JobSession job =
              new SparkJobSession(session, adapter, SparkJobSession.callersClassLoader());
          Optional<String> reason = WRITES.refusal(folders, job);
          if (reason.isPresent()) {
            throw refusal.apply(reason.get());
          }
        });
  }

  /** Handles a query ahead of the session's later listeners, so that they see current mirrors. */
  public static void queryEnded(QueryExecution query) {
    if (current == null) {
      start();
    }
    DriverRuntime runtime = current;
    if (runtime != null) {
      BARRIER.run("tell which tables a query wrote", () -> runtime.events.querySucceeded(query));
    }
  }

  private static void ranDuringAnalysis(SparkSession session, Supplier<QueryTables> tables) {
    DriverRuntime runtime = current;
    if (runtime != null) {
      BARRIER.run(
          "tell which tables a procedure wrote",
          () -> runtime.events.ranDuringAnalysis(session, tables.get()));
    }
  }

  private static boolean needsThreeLevels(Map<String, String> hudiWrite) {
    if (current == null) {
      start();
    }
    DriverRuntime runtime = current;
    AtomicBoolean applies = new AtomicBoolean();
    if (runtime != null) {
      BARRIER.run(
          "tell whether a Hudi table needs three-level lists",
          () -> {
            JobSession job =
                new SparkJobSession(
                    SparkSession.active(), runtime.adapter, SparkJobSession.callersClassLoader());
            applies.set(new ListSteering(hudiWrite, job, Mirrors.OF_THIS_JVM).applies());
          });
    }
    return applies.get();
  }

  private static synchronized void startOnce(SparkContext context) {
    if (context.equals(startedFor.get()) || context.isStopped()) {
      return;
    }
    startedFor = new WeakReference<>(context);
    BARRIER.run(
        "hide its secrets",
        () -> {
          Redaction.cover(context.conf());
          if (context.isEventLogEnabled()) {
            context.listenerBus().addToEventLogQueue(new SessionSecrets(context.conf(), BARRIER));
          }
        });
    // The sync threads and the shutdown hooks keep the user as whom they are made.
    HadoopUser.ofApplication(context.sparkUser())
        .carriedInto(() -> loadAdapter().ifPresent(adapter -> start(context, adapter)))
        .run();
  }

  private static void start(SparkContext context, SparkAdapter adapter) {
    ClassLoader loader = SparkJobSession.callersClassLoader();
    JobSession defaults =
        ConfiguredSession.within(
            context, () -> new SparkJobSession(SparkSession.active(), adapter, loader));
    if (!defaults.settings().get(Settings.ENABLED)) {
      return;
    }
    defaults.settings().problems().forEach(LOG::problem);
    DriverRuntime runtime = new DriverRuntime(context, adapter, defaults);
    current = runtime;
    context.addSparkListener(runtime.events);
    context.conf().setIfMissing(QUEUE_CAPACITY, DEFAULT_QUEUE_CAPACITY);
    context.listenerBus().addToQueue(runtime.missed, MissedEvents.QUEUE);
    context.listenerBus().addToQueue(runtime.fileWrites, MissedEvents.QUEUE);
    // The drain has its own deadline, so Hadoop's limit on a hook only has to be longer.
    long limit =
        defaults.settings().get(Settings.EXIT_TIMEOUT).plus(BUS_FLUSH_LIMIT).toMillis() * 2;
    ShutdownHookManager hooks = ShutdownHookManager.get();
    hooks.addShutdownHook(runtime.firstHook, BEFORE_SPARK_STOPS, limit, TimeUnit.MILLISECONDS);
    hooks.addShutdownHook(runtime.lastHook, AFTER_SPARK_STOPS, limit, TimeUnit.MILLISECONDS);

    SyncHistory history = Mirrors.OF_THIS_JVM.history();
    BARRIER.run(
        "add its metrics", () -> context.env().metricsSystem().registerSource(history.metrics()));
    BARRIER.run("add its UI tab", () -> adapter.addTab(context, new TabPage(history)::render));
  }

  private static Optional<SparkAdapter> loadAdapter() {
    try {
      return Optional.of(Adapters.load());
    } catch (IncompatibleRuntimeException e) {
      LOG.problem(String.valueOf(e.getMessage()));
      return Optional.empty();
    }
  }

  private void flushAndDrain() throws InterruptedException {
    triggers.beginExit();
    try {
      context.listenerBus().waitUntilEmpty(BUS_FLUSH_LIMIT.toMillis());
    } catch (TimeoutException stuck) {
      // Our own queue has the events that the shared one still holds.
      missed.replayUndelivered();
    }
    drain();
  }

  private synchronized void drain() throws InterruptedException {
    BARRIER.run("look for dropped events", missed::recoverIfDropped);
    BARRIER.run("look for procedure calls", this::checkForUnseenProcedures);
    triggers.drain();
    if (events.hasRunningQueries()) {
      // A running query may still commit, and its event may never be delivered.
      triggers.scheduleSweep();
    }
  }

  /**
   * Spark 4 runs a procedure while it analyses the CALL, and raises no event unless the result is
   * read. Without our SQL extension, the only trace is in Spark's count of what each rule has done.
   */
  private void checkForUnseenProcedures() {
    if (!watchesAnalysis
        && !syncedForProcedures
        && PROCEDURE_RUN.matcher(RuleExecutor.dumpTimeSpent()).find()) {
      syncedForProcedures = true;
      triggers.syncDeclaredTables();
    }
  }

  private long dropsOfQueue(String queue) {
    MetricRegistry metrics = context.listenerBus().metrics().metricRegistry();
    return metrics.counter("queue." + queue + ".numDroppedEvents").getCount();
  }

  private void delivered(SparkListenerEvent event) {
    missed.delivered(event);
  }

  private void sharedQueueEnded() throws InterruptedException {
    missed.awaitEnd(BUS_FLUSH_LIMIT);
    applicationEnded();
  }

  /**
   * Finishes the syncs and stops. During a JVM shutdown it leaves that to {@code lastHook}, because
   * Spark's own hook, which calls this, is cut off after 30 s.
   */
  private synchronized void applicationEnded() {
    ShutdownHookManager hooks = ShutdownHookManager.get();
    if (ended || hooks.isShutdownInProgress()) {
      return;
    }
    ended = true;
    lastHook.run();
    triggers.close();
    release(this);
    if (!hooks.isShutdownInProgress()) {
      hooks.removeShutdownHook(firstHook);
      hooks.removeShutdownHook(lastHook);
    }
  }

  private static synchronized void release(DriverRuntime runtime) {
    if (runtime.equals(current)) {
      current = null;
    }
  }

  private static Runnable hook(FailureBarrier.Action work) {
    return HadoopUser.ofThisThread().carriedInto(() -> BARRIER.run("finish its syncs", work));
  }
}
