package org.apache.xtable.engine;

import java.io.Closeable;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.xtable.engine.api.CatalogConnection;
import org.apache.xtable.engine.api.CatalogSpec;
import org.apache.xtable.engine.api.Engine;
import org.apache.xtable.engine.api.Finding;
import org.apache.xtable.engine.api.Inspector;
import org.apache.xtable.engine.api.MirrorStatus;
import org.apache.xtable.engine.api.MirroredTable;
import org.apache.xtable.engine.api.RemovalResult;
import org.apache.xtable.engine.api.SyncRequest;
import org.apache.xtable.engine.api.SyncResult;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.api.TableSpec;
import org.apache.xtable.engine.api.Verification;
import org.apache.xtable.engine.api.support.ContextLoader;
import org.apache.xtable.engine.catalog.GuardedConnection;
import org.apache.xtable.engine.catalog.Publisher;
import org.apache.xtable.engine.inspect.FolderSurvey;
import org.apache.xtable.engine.inspect.TableInspector;
import org.apache.xtable.engine.spi.Formats;
import org.apache.xtable.engine.storage.vended.LentGrants;
import org.apache.xtable.engine.sync.OpenTable;
import org.apache.xtable.engine.sync.TableSync;
import org.apache.xtable.engine.sync.WarmUp;
import org.apache.xtable.engine.task.RemoteTask;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The engine's entry point, created by name inside its class loader. */
public final class DefaultEngine implements Engine {
  private static final Logger LOG = LoggerFactory.getLogger(DefaultEngine.class);
  private static final Formats FORMATS = new Formats(Formats::providerOf);

  @Override
  public MirroredTable open(
      TableSpec table, Iterable<Map.Entry<String, String>> hadoopSettings, ClassLoader jobLoader) {
    return VendedTable.open(table, copy(hadoopSettings, jobLoader), job -> open(table, job));
  }

  private static MirroredTable open(TableSpec table, Configuration configuration) {
    Publisher publisher = new Publisher(catalog -> new Catalogs(configuration).client(catalog));
    TableSync sync = new TableSync(table, configuration, FORMATS, Optional.of(publisher));
    return new MirroredTable() {
      @Override
      public List<SyncResult> sync(SyncRequest request) {
        return inEngine(() -> sync.sync(request));
      }

      @Override
      public List<RemovalResult> removeMirrors() {
        return inEngine(sync::removeMirrors);
      }

      @Override
      public boolean holdsMirror(TableFormat format) {
        return inEngine(
            () -> new FolderSurvey(opened(table).context(), FORMATS).holdsMirror(format));
      }

      @Override
      public List<String> checkEntries(CatalogSpec catalog) {
        return inEngine(
            () -> publisher.checkEntries(opened(opened(table).placedSpec()).context(), catalog));
      }

      private OpenTable opened(TableSpec spec) {
        return new OpenTable(spec, configuration, FORMATS);
      }

      @Override
      public Survey survey() {
        return inEngine(() -> new FolderSurvey(opened(table).context(), FORMATS).survey());
      }

      @Override
      public Inspector inspector(SyncRequest request) {
        return confined(new TableInspector(table, configuration, FORMATS, request));
      }
    };
  }

  @Override
  public CatalogConnection connect(
      CatalogSpec catalog,
      Iterable<Map.Entry<String, String>> hadoopSettings,
      ClassLoader jobLoader) {
    return new GuardedConnection(catalog, new Catalogs(copy(hadoopSettings, jobLoader))::client);
  }

  private static Configuration copy(
      Iterable<Map.Entry<String, String>> hadoopSettings, ClassLoader jobLoader) {
    Configuration configuration = new Configuration(false);
    configuration.setClassLoader(jobLoader);
    hadoopSettings.forEach(setting -> configuration.set(setting.getKey(), setting.getValue()));
    return configuration;
  }

  @Override
  public byte[] runTask(
      byte[] part, Iterable<Map.Entry<String, String>> hadoopSettings, ClassLoader jobLoader) {
    return new ContextLoader(DefaultEngine.class.getClassLoader())
        .call(() -> RemoteTask.run(part, copy(hadoopSettings, jobLoader)));
  }

  @Override
  public Optional<Closeable> vendedFileSystem(
      String credentials,
      URI path,
      Iterable<Map.Entry<String, String>> hadoopSettings,
      ClassLoader jobLoader) {
    return inEngine(
        () ->
            LentGrants.storesOf(credentials, () -> copy(hadoopSettings, jobLoader))
                .fileSystem(new Path(path))
                .map(Closeable.class::cast));
  }

  @Override
  public void warmUp() {
    inEngine(() -> WarmUp.run(FORMATS, Engine.class.getClassLoader()))
        .forEach(result -> LOG.debug("Warm-up: {}", result));
  }

  /** The format libraries load classes by name through the thread's context loader. */
  private static <T> T inEngine(Supplier<T> work) {
    return new ContextLoader(DefaultEngine.class.getClassLoader()).call(work::get);
  }

  private static Inspector confined(Inspector inspector) {
    return new Inspector() {
      @Override
      public List<MirrorStatus> status() {
        return inEngine(inspector::status);
      }

      @Override
      public List<Verification> verify() {
        return inEngine(inspector::verify);
      }

      @Override
      public List<Plan> plan() {
        return inEngine(inspector::plan);
      }

      @Override
      public List<Finding> diagnose() {
        return inEngine(inspector::diagnose);
      }
    };
  }
}
