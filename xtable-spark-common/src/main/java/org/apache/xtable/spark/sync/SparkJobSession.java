package org.apache.xtable.spark.sync;

import java.net.URI;
import java.time.ZoneId;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.util.DateTimeUtils;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.xtable.engine.api.Cluster;
import org.apache.xtable.engine.api.support.RecentMap;
import org.apache.xtable.spark.compatibility.SparkAdapter;
import org.apache.xtable.spark.interop.ActiveSession;
import org.apache.xtable.spark.interop.ScalaCollections;
import org.apache.xtable.spark.settings.CatalogSettings;
import org.apache.xtable.spark.settings.JobSettings;
import org.apache.xtable.spark.settings.Settings;
import org.apache.xtable.spark.table.CatalogEntry;
import org.apache.xtable.spark.table.TableName;

/** A live Spark session. */
public final class SparkJobSession implements JobSession {
  /** Sessions are many, as every stream has its own, and their settings are nearly always equal. */
  private static final RecentMap<Map<String, String>, JobSettings> PARSED = new RecentMap<>(16);

  private final SparkSession spark;
  private final SparkAdapter adapter;
  private final ClassLoader classLoader;

  public SparkJobSession(SparkSession spark, SparkAdapter adapter, ClassLoader classLoader) {
    this.spark = spark;
    this.adapter = adapter;
    this.classLoader = classLoader;
  }

  /** The loader of the job's own classes, when called on one of the job's threads. */
  public static ClassLoader callersClassLoader() {
    ClassLoader loader = Thread.currentThread().getContextClassLoader();
    return loader == null ? SparkJobSession.class.getClassLoader() : loader;
  }

  @Override
  public JobSettings settings() {
    Map<String, String> ours = ScalaCollections.toMap(spark.sessionState().conf().getAllConfs());
    ours.keySet().removeIf(key -> !JobSettings.isOurs(key) && !CatalogSettings.reads(key));
    JobSettings settings =
        PARSED.get(ours).orElseGet(() -> new JobSettings(ours, this::hadoopConfiguration));
    PARSED.put(ours, settings);
    return settings;
  }

  @Override
  public Configuration hadoopConfiguration() {
    return spark.sessionState().newHadoopConf();
  }

  @Override
  public URI defaultFileSystem() {
    SQLConf session = spark.sessionState().conf();
    Configuration shared = spark.sparkContext().hadoopConfiguration();
    // A value with a variable in it may depend on any of the session's settings.
    boolean isShared =
        !session.contains(FileSystem.FS_DEFAULT_NAME_KEY)
            && !session.contains("fs.default.name")
            && !String.valueOf(shared.getRaw(FileSystem.FS_DEFAULT_NAME_KEY)).contains("${");
    return FileSystem.getDefaultUri(isShared ? shared : hadoopConfiguration());
  }

  @Override
  public ClassLoader classLoader() {
    return classLoader;
  }

  @Override
  public ZoneId timeZone() {
    return DateTimeUtils.getZoneId(spark.sessionState().conf().sessionLocalTimeZone());
  }

  @Override
  public List<TableName> qualify(TableName name) {
    if (DirectCatalog.covers(this, name)) {
      return Collections.singletonList(name);
    }
    TableName current = ActiveSession.during(spark, () -> adapter.qualify(spark, name));
    if (name.parts().size() == 1 || current.equals(name)) {
      return Collections.singletonList(current);
    }
    // A table listed as db.t must not stop being mirrored when the job says USE another_catalog.
    String catalog =
        spark.sessionState().conf().getConfString("spark.sql.defaultCatalog", "spark_catalog");
    return Stream.of(current, name.within(Collections.singletonList(catalog)))
        .distinct()
        .collect(Collectors.toList());
  }

  @Override
  public Optional<CatalogEntry> findTable(TableName name) {
    return DirectCatalog.covers(this, name)
        ? DirectCatalog.find(this, name)
        : ActiveSession.during(spark, () -> adapter.findTable(spark, name));
  }

  @Override
  public List<TableName> listTables(TableName pattern) {
    return DirectCatalog.covers(this, pattern)
        ? DirectCatalog.list(this, pattern)
        : ActiveSession.during(
            spark, () -> adapter.namespaces(spark, pattern.first()).matching(pattern));
  }

  @Override
  public Optional<SparkSession> spark() {
    return Optional.of(spark);
  }

  @Override
  public boolean sharesHeap() {
    return true;
  }

  @Override
  public Optional<Cluster> cluster() {
    return spark.sparkContext().isLocal()
        ? Optional.empty()
        : Optional.of(
            new SparkCluster(
                spark::sparkContext,
                this::hadoopConfiguration,
                settings().get(Settings.SLOT_PERCENT)));
  }
}
