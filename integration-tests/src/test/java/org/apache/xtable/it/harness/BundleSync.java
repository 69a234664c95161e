package org.apache.xtable.it.harness;

import static java.util.stream.Collectors.toMap;

import java.io.PrintWriter;
import java.io.Serializable;
import java.io.StringWriter;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.UnaryOperator;
import org.apache.xtable.engine.api.Engine;
import org.apache.xtable.engine.api.MirroredTable;
import org.apache.xtable.engine.api.ReaderLimit;
import org.apache.xtable.engine.api.SyncMode;
import org.apache.xtable.engine.api.SyncRequest;
import org.apache.xtable.engine.api.SyncResult;
import org.apache.xtable.engine.api.SyncStatus;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.api.TableSpec;

/** Blocking syncs of one table, by the engine of the bundle in a {@link LiveSpark}. */
public final class BundleSync {
  /** Sets a table's optional settings, in the forked JVM. */
  public interface Settings extends UnaryOperator<TableSpec.Builder>, Serializable {}

  /**
   * A copy of a {@link SyncResult}. Absent texts are empty. The limits give each code's columns,
   * and {@code allLimits} has the codes of the common ones too.
   */
  public record Result(
      SyncStatus status,
      String sourceVersion,
      long filesAdded,
      long filesRemoved,
      String location,
      String code,
      String problem,
      String stackTrace,
      Map<String, List<String>> limits,
      List<String> allLimits)
      implements Serializable {}

  /** Lives in the forked JVM. */
  private static final Map<Long, MirroredTable> HANDLES = new ConcurrentHashMap<>();

  private static final AtomicLong KEYS = new AtomicLong();

  private final LiveSpark spark;
  private final long handle;

  /** Opens a handle, which remembers what it has read, as the listener's does. */
  public BundleSync(LiveSpark spark, String path, List<Format> targets, Settings settings) {
    this.spark = spark;
    this.handle = spark.call(sessions -> open(sessions, path, targets, settings));
  }

  public LiveSpark driver() {
    return spark;
  }

  public Map<Format, Result> run() {
    return run(SyncMode.INCREMENTAL);
  }

  public Map<Format, Result> run(SyncMode mode) {
    long key = handle;
    return spark.call(
        sessions -> copy(HANDLES.get(key).sync(SyncRequest.INCREMENTAL.withMode(mode))));
  }

  /** The source version of each mirror that moved. Uses only what every release's API has. */
  public Map<Format, String> runInAnyRelease() {
    long key = handle;
    return spark.call(
        sessions -> {
          Map<Format, String> moved = new EnumMap<>(Format.class);
          for (SyncResult result : HANDLES.get(key).sync(SyncRequest.INCREMENTAL)) {
            if (result.status() == SyncStatus.FAILED) {
              throw new IllegalStateException(result.toString());
            } else if (result.status() == SyncStatus.SYNCED) {
              moved.put(Format.valueOf(result.target().name()), result.sourceVersion().orElse(""));
            }
          }
          return moved;
        });
  }

  /** The doctor's findings on the table, each as its check, severity and detail. */
  public List<String> diagnose() {
    long key = handle;
    return spark.call(
        sessions ->
            HANDLES.get(key).inspector(SyncRequest.INCREMENTAL).diagnose().stream()
                .map(found -> found.check() + " " + found.severity() + " " + found.detail())
                .toList());
  }

  public void remove() {
    long key = handle;
    spark.<Integer>call(sessions -> HANDLES.get(key).removeMirrors().size());
  }

  private static long open(Sessions sessions, String path, List<Format> targets, Settings settings)
      throws ReflectiveOperationException {
    ClassLoader jobLoader = BundleSync.class.getClassLoader();
    Class<?> loader = jobLoader.loadClass("org.apache.xtable.spark.loader.EngineLoader");
    Engine engine = (Engine) loader.getMethod("engine").invoke(null);
    String name = path.substring(path.lastIndexOf('/') + 1);
    List<TableFormat> formats = targets.stream().map(f -> TableFormat.valueOf(f.name())).toList();
    TableSpec table = settings.apply(TableSpec.builder(name, path, formats)).build();
    long key = KEYS.incrementAndGet();
    HANDLES.put(
        key, engine.open(table, sessions.main().sparkContext().hadoopConfiguration(), jobLoader));
    return key;
  }

  private static Map<Format, Result> copy(List<SyncResult> results) {
    Map<Format, Result> copies = new EnumMap<>(Format.class);
    for (SyncResult result : results) {
      StringWriter trace = new StringWriter();
      result.cause().ifPresent(cause -> cause.printStackTrace(new PrintWriter(trace)));
      copies.put(
          Format.valueOf(result.target().name()),
          new Result(
              result.status(),
              result.sourceVersion().orElse(""),
              result.filesAdded(),
              result.filesRemoved(),
              result.location(),
              result.code().orElse(""),
              result.problem().orElse(""),
              trace.toString(),
              result.readerLimits().stream()
                  .collect(toMap(ReaderLimit::code, ReaderLimit::columns)),
              result.allReaderLimits().stream().map(ReaderLimit::code).toList()));
    }
    return copies;
  }
}
