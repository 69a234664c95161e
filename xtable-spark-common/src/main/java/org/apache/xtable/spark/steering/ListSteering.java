package org.apache.xtable.spark.steering;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SparkSession;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.spark.settings.InvalidSettingException;
import org.apache.xtable.spark.sync.JobSession;
import org.apache.xtable.spark.sync.Mirrors;
import org.apache.xtable.spark.sync.SourceTable;
import org.apache.xtable.spark.sync.TableResolver;
import org.apache.xtable.spark.table.CatalogEntry;
import org.apache.xtable.spark.table.TableAddress;
import org.apache.xtable.spark.table.TableLocation;
import org.apache.xtable.spark.table.TableName;

/**
 * Decides whether one write to a Hudi table gets three-level Parquet lists. Hudi's default is two
 * levels, which Iceberg's Spark reader cannot read.
 */
public final class ListSteering {
  static final String TWO_LEVELS = "parquet.avro.write-old-list-structure";

  private static final String LEGACY_FORMAT = "hoodie.parquet.writelegacyformat.enabled";

  /** Only Hudi 1.1 and later can write this version. Earlier ones can fail on the other form. */
  private static final int MODERN_VERSION = 9;

  private static final BoundedLookup LOOKUPS = new BoundedLookup(Duration.ofSeconds(30));

  private final Map<String, String> options;
  private final JobSession session;
  private final Mirrors mirrors;
  private final Configuration hadoop;
  private final String basePath;

  /** The options are all that Hudi has gathered for the write, a table's properties included. */
  public ListSteering(Map<String, String> options, JobSession session, Mirrors mirrors) {
    this.options = options;
    this.session = session;
    this.mirrors = mirrors;
    this.hadoop = session.hadoopConfiguration();
    this.basePath = options.getOrDefault("hoodie.base.path", "");
  }

  /**
   * Has Hudi ask about each write, on the writer's thread. Does nothing unless the job has Hudi 1.1
   * or later.
   *
   * @param needsThreeLevels takes the write's options, and must not throw
   */
  public static void install(Predicate<Map<String, String>> needsThreeLevels) {
    if (hasModernHudi()) {
      HudiClientHook.install(needsThreeLevels);
    }
  }

  private static boolean hasModernHudi() {
    String versions = "org.apache.hudi.common.table.HoodieTableVersion";
    try {
      return Stream.of(
              Class.forName(versions, false, ListSteering.class.getClassLoader()).getFields())
          .anyMatch(version -> version.getName().equals("NINE"));
    } catch (ClassNotFoundException noHudi) {
      return false;
    }
  }

  /** Whether the write should have three levels. */
  public boolean applies() throws InterruptedException {
    return !userWantsTwoLevels()
        && isMirroredToIceberg()
        && tableVersion() >= MODERN_VERSION
        && canRefuseNullElements();
  }

  /** Where the job's Hadoop configuration has the switch, there is nothing left to steer. */
  private boolean canRefuseNullElements() {
    String writer = options.getOrDefault(CheckedWriteSupport.OPTION, CheckedWriteSupport.HUDIS_OWN);
    return writer.equals(CheckedWriteSupport.HUDIS_OWN)
        && session
            .spark()
            .map(SparkSession::sparkContext)
            .filter(context -> context.hadoopConfiguration().get(TWO_LEVELS) == null)
            .filter(ExecutorProbe::canCheckElements)
            .isPresent();
  }

  /** Hudi itself heeds few of these places, but without us each of them ends in two levels. */
  private boolean userWantsTwoLevels() {
    return Stream.of(TWO_LEVELS, "spark.hadoop." + TWO_LEVELS, LEGACY_FORMAT)
        .flatMap(key -> Stream.of(options.get(key), hadoop.get(key)))
        .anyMatch(value -> value != null && Boolean.parseBoolean(value.trim()));
  }

  private boolean isMirroredToIceberg() throws InterruptedException {
    Optional<CatalogEntry> entry = entry();
    // A table may be declared by name, in a catalog that the write itself never asks.
    return LOOKUPS.call(() -> isMirroredToIceberg(entry));
  }

  private boolean isMirroredToIceberg(Optional<CatalogEntry> entry) {
    TableResolver resolver = new TableResolver(session, mirrors);
    try {
      Optional<SourceTable> table = entry.flatMap(resolver::written);
      return (table.isPresent() ? table : resolver.written(TableAddress.ofPath(basePath)))
          .filter(found -> found.targets().contains(TableFormat.ICEBERG))
          .isPresent();
    } catch (InvalidSettingException reportedByItsSync) {
      return false;
    }
  }

  /**
   * The catalog's entry of a table that SQL writes. CREATE TABLE AS SELECT makes the entry last, so
   * until then the options stand in for it. Other writes must not start the job's metastore client.
   */
  private Optional<CatalogEntry> entry() {
    String database = options.getOrDefault("hoodie.database.name", "");
    String table = options.getOrDefault("hoodie.table.name", "");
    if (database.isEmpty() || table.isEmpty() || !isCalledFrom("org.apache.spark.sql.hudi.")) {
      return Optional.empty();
    }
    TableName name = TableName.of(Arrays.asList("spark_catalog", database, table));
    TableLocation folder = TableLocation.of(basePath, hadoop);
    return Optional.of(
            session
                .findTable(name)
                .orElseGet(() -> CatalogEntry.of(name, basePath, TableFormat.HUDI, options, null)))
        .filter(entry -> TableLocation.of(entry.location(), hadoop).equals(folder));
  }

  /** Takes the start of a method's full name. */
  static boolean isCalledFrom(String caller) {
    return Stream.of(Thread.currentThread().getStackTrace())
        .anyMatch(frame -> (frame.getClassName() + "." + frame.getMethodName()).startsWith(caller));
  }

  /**
   * Goes by storage, where Hudi has put a new table by now. An upgrade that is due may yet fail.
   */
  private int tableVersion() {
    Path file = new Path(basePath, ".hoodie/hoodie.properties");
    Properties stored = new Properties();
    try (InputStream in = file.getFileSystem(hadoop).open(file)) {
      stored.load(in);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return Integer.parseInt(stored.getProperty("hoodie.table.version", "0"));
  }
}
