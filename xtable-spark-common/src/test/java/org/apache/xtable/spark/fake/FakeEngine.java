package org.apache.xtable.spark.fake;

import java.io.Closeable;
import java.io.File;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.apache.xtable.engine.api.CatalogConnection;
import org.apache.xtable.engine.api.CatalogConnection.CatalogTable;
import org.apache.xtable.engine.api.CatalogSpec;
import org.apache.xtable.engine.api.Engine;
import org.apache.xtable.engine.api.Inspector;
import org.apache.xtable.engine.api.MirroredTable;
import org.apache.xtable.engine.api.PublicationResult;
import org.apache.xtable.engine.api.ReaderLimit;
import org.apache.xtable.engine.api.RemovalResult;
import org.apache.xtable.engine.api.SyncRequest;
import org.apache.xtable.engine.api.SyncResult;
import org.apache.xtable.engine.api.SyncStatus;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.api.TableSpec;
import org.apache.xtable.spark.sync.Mirrors;

/**
 * Keeps a source version per path and a mirrored version per path, and records what it is asked.
 */
public final class FakeEngine implements Engine {
  /** One call of {@code sync}. */
  public record Sync(TableSpec table, SyncRequest request) {}

  /** Runs inside a sync, after the source's version was read, and decides how the sync ends. */
  public interface Behaviour {
    SyncStatus sync(TableSpec table, TableFormat target) throws InterruptedException;
  }

  private static final Map<TableFormat, String> METADATA_FOLDERS =
      Map.of(
          TableFormat.DELTA,
          "_delta_log",
          TableFormat.ICEBERG,
          "metadata",
          TableFormat.HUDI,
          ".hoodie");

  public final List<Sync> syncs = new CopyOnWriteArrayList<>();
  public final List<TableSpec> removals = new CopyOnWriteArrayList<>();
  public final Map<String, Map<String, String>> properties = new ConcurrentHashMap<>();
  public final Map<String, String> lastHadoopSettings = new ConcurrentHashMap<>();
  public final Set<TableFormat> neverMirrored = ConcurrentHashMap.newKeySet();
  public final AtomicInteger loads = new AtomicInteger();
  public final AtomicInteger opens = new AtomicInteger();
  public final AtomicInteger connections = new AtomicInteger();
  public final AtomicInteger warmUps = new AtomicInteger();
  public final AtomicInteger publicationsToFail = new AtomicInteger();
  public final Mirrors mirrors = new Mirrors(this::load);
  public volatile Behaviour behaviour = (table, target) -> SyncStatus.SYNCED;
  public volatile RemovalResult.Status removal = RemovalResult.Status.REMOVED;

  private final Map<String, Integer> sourceVersions = new ConcurrentHashMap<>();
  private final Map<String, Integer> mirroredVersions = new ConcurrentHashMap<>();

  private Engine load() {
    loads.incrementAndGet();
    return this;
  }

  public void commit(String path) {
    sourceVersions.merge("file:" + path, 1, Integer::sum);
  }

  public boolean isCurrent(String path) {
    return sourceVersions.get("file:" + path).equals(mirroredVersions.get("file:" + path));
  }

  public List<String> syncedPaths() {
    return syncs.stream().map(sync -> sync.table().basePath().replace("file:", "")).toList();
  }

  public Sync lastSync() {
    return syncs.get(syncs.size() - 1);
  }

  @Override
  public CatalogConnection connect(
      CatalogSpec catalog,
      Iterable<Map.Entry<String, String>> hadoopSettings,
      ClassLoader jobLoader) {
    connections.incrementAndGet();
    return new CatalogConnection() {
      @Override
      public Optional<String> check() {
        return Optional.of("Start it.").filter(remedy -> catalog.name().equals("down"));
      }

      @Override
      public RatifiedCommits ratifiedCommits(List<String> namespace, String table) {
        throw new UnsupportedOperationException("Catalogs are tested against their servers");
      }

      @Override
      public List<String> listNamespaces(List<String> parent, int depth) {
        throw new UnsupportedOperationException("Catalogs are tested against their servers");
      }

      @Override
      public List<String> listTables(List<String> namespace, boolean onlyIceberg) {
        throw new UnsupportedOperationException("Catalogs are tested against their servers");
      }

      @Override
      public Map<List<String>, String> listPartitions(List<String> namespace, String table) {
        throw new UnsupportedOperationException("Catalogs are tested against their servers");
      }

      @Override
      public Optional<CatalogTable> findTable(List<String> namespace, String table) {
        throw new UnsupportedOperationException("Catalogs are tested against their servers");
      }
    };
  }

  @Override
  public byte[] runTask(
      byte[] part, Iterable<Map.Entry<String, String>> hadoopSettings, ClassLoader jobLoader) {
    throw new UnsupportedOperationException("This engine gives executors no work");
  }

  @Override
  public Optional<Closeable> vendedFileSystem(
      String credentials,
      URI path,
      Iterable<Map.Entry<String, String>> hadoopSettings,
      ClassLoader jobLoader) {
    return Optional.empty();
  }

  @Override
  public void warmUp() {
    warmUps.incrementAndGet();
  }

  @Override
  public MirroredTable open(
      TableSpec table, Iterable<Map.Entry<String, String>> hadoopSettings, ClassLoader jobLoader) {
    opens.incrementAndGet();
    hadoopSettings.forEach(entry -> lastHadoopSettings.put(entry.getKey(), entry.getValue()));
    return new MirroredTable() {
      @Override
      public List<SyncResult> sync(SyncRequest request) {
        Map<String, String> found = TableSpec.oursAmong(survey().properties());
        if (!properties.isEmpty() && !request.assumedProperties().orElse(found).equals(found)) {
          throw new OtherProperties(found);
        }
        int version = sourceVersions.getOrDefault(table.basePath(), 0);
        syncs.add(new Sync(table, request));
        return table.targets().stream().map(target -> result(table, target, version)).toList();
      }

      @Override
      public List<RemovalResult> removeMirrors() {
        removals.add(table);
        String problem = removal == RemovalResult.Status.FAILED ? "no permission" : null;
        return table.targets().stream()
            .map(target -> new RemovalResult(target, removal, problem))
            .toList();
      }

      @Override
      public Inspector inspector(SyncRequest request) {
        return new FakeInspector(table, request);
      }

      @Override
      public boolean holdsMirror(TableFormat format) {
        return mirroredVersions.containsKey(table.basePath()) && !neverMirrored.contains(format);
      }

      @Override
      public List<String> checkEntries(CatalogSpec catalog) {
        return table.publications().stream()
            .filter(entry -> entry.catalog().equals(catalog) && entry.table().equals("taken"))
            .map(entry -> entry + " is taken.")
            .toList();
      }

      @Override
      public Survey survey() {
        String path = table.basePath().replace("file:", "");
        Optional<TableFormat> found =
            Stream.of(TableFormat.values())
                .filter(METADATA_FOLDERS::containsKey)
                .filter(format -> new File(path, METADATA_FOLDERS.get(format)).exists())
                .findFirst();
        return Survey.of(
            table.sourceFormat().or(() -> found),
            properties.getOrDefault(path, Map.of()),
            Stream.of(TableFormat.values())
                .filter(METADATA_FOLDERS::containsKey)
                .filter(
                    format ->
                        holdsMirror(format) && !table.sourceFormat().equals(Optional.of(format)))
                .toList());
      }
    };
  }

  /** Only a table whose name starts with {@code limited} or {@code common} has a reader limit. */
  static List<ReaderLimit> limitsOf(TableSpec table) {
    if (table.name().startsWith("common")) {
      return List.of(
          ReaderLimit.of("USUAL", "A client", "fails", List.of(table.name()), "Use another.")
              .asCommon());
    }
    return table.name().startsWith("limited")
        ? List.of(
            ReaderLimit.of("ODD", "One reader", "fails", List.of("tags", "<b>\nx"), "Use another."))
        : List.of();
  }

  private SyncResult result(TableSpec table, TableFormat target, int version) {
    SyncStatus status;
    try {
      status = behaviour.sync(table, target);
    } catch (InterruptedException e) {
      status = SyncStatus.FAILED;
    }
    SyncResult.Builder result = SyncResult.builder(target, status, table.basePath());
    if (status != SyncStatus.SYNCED && status != SyncStatus.UP_TO_DATE) {
      if (status == SyncStatus.HELD) {
        result.code("HUDI_LOG_FILES");
      }
      String problem = "Table %s: the %s mirror is %s. Version %d of %1$s is trouble.";
      return result.problem(problem.formatted(table.name(), target, status, version)).build();
    }
    mirroredVersions.put(table.basePath(), version);
    return result
        .readerLimits(limitsOf(table))
        .sourceVersion("" + version)
        .files(3, 1)
        .duration(Duration.ofMillis(12))
        .build()
        .with(
            publicationsToFail.getAndDecrement() > 0
                ? List.of(
                    new PublicationResult(
                        "lake.db.t", PublicationResult.Status.FAILED, "It is down."))
                : List.of());
  }
}
