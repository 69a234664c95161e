package org.apache.xtable.spark;

import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.SparkSession;
import org.apache.xtable.engine.api.PublicApi;
import org.apache.xtable.engine.api.RemovalResult;
import org.apache.xtable.engine.api.SyncMode;
import org.apache.xtable.engine.api.SyncRequest;
import org.apache.xtable.engine.api.SyncResult;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.api.Verification;
import org.apache.xtable.spark.compatibility.Adapters;
import org.apache.xtable.spark.settings.Parsers;
import org.apache.xtable.spark.settings.SettingValues;
import org.apache.xtable.spark.settings.Settings;
import org.apache.xtable.spark.sync.JobSession;
import org.apache.xtable.spark.sync.Mirrors;
import org.apache.xtable.spark.sync.Purpose;
import org.apache.xtable.spark.sync.RequestedTable;
import org.apache.xtable.spark.sync.SparkJobSession;
import org.apache.xtable.spark.sync.SyncException;
import org.apache.xtable.spark.table.TableAddress;

/**
 * Syncs one table now, on the calling thread. This is {@code CALL xtable.sync} for JVM code, and
 * needs neither the listener nor the SQL extension.
 *
 * <pre>{@code
 * List<SyncResult> results =
 *     XTable.table(spark, "db.orders").targets(TableFormat.ICEBERG, TableFormat.DELTA).sync();
 * }</pre>
 *
 * <p>What is not given here comes from the session's {@code spark.xtable.*} settings. Instances are
 * immutable, and may be kept and shared between threads.
 */
@PublicApi
public final class XTable {
  private final JobSession session;
  private final TableAddress address;
  private final SettingValues settings;
  private final SyncRequest request;

  private XTable(
      JobSession session, TableAddress address, SettingValues settings, SyncRequest request) {
    this.session = session;
    this.address = address;
    this.settings = settings;
    this.request = request;
  }

  /** Refers to a table by its name in the session's catalogs, or by its path. */
  public static XTable table(SparkSession spark, String nameOrPath) {
    return new XTable(
        new SparkJobSession(spark, Adapters.loadForNames(), SparkJobSession.callersClassLoader()),
        Parsers.parse(Parsers::address, nameOrPath, "table"),
        SettingValues.NONE,
        SyncRequest.INCREMENTAL);
  }

  /** Refers to the tables that a pattern of names or of paths matches, or else to one table. */
  public static XTables tables(SparkSession spark, String pattern) {
    return new XTables(spark, Optional.of(Parsers.parse(Parsers::address, pattern, "table")));
  }

  /** Refers to the tables that the session's settings declare. */
  public static XTables declaredTables(SparkSession spark) {
    return new XTables(spark, Optional.empty());
  }

  public XTable targets(TableFormat... targets) {
    return setting(Settings.TARGETS.name(), Parsers.names(targets, ","));
  }

  /** Sets a table setting, such as {@code partitionSpec}, by the last part of its name. */
  public XTable setting(String name, String value) {
    return new XTable(
        session, address, settings.with(Settings.ofTable(name), value, name), request);
  }

  /** {@link SyncMode#FULL} compares everything, and repairs a damaged mirror. */
  public XTable mode(SyncMode mode) {
    return new XTable(session, address, settings, request.withMode(mode));
  }

  /** A dry run writes nothing, and returns what would happen, holds included. */
  public XTable dryRun(boolean dryRun) {
    return new XTable(session, address, settings, request.withDryRun(dryRun));
  }

  /**
   * Brings the mirrors up to date.
   *
   * @return one result per target, except the source's own format
   * @throws SyncException if a target is held or fails, or the path holds no table
   * @throws IllegalArgumentException if the name is unknown, or a setting is missing or wrong
   */
  public List<SyncResult> sync() {
    return resolve(Purpose.SYNC).sync(request);
  }

  /**
   * Compares each mirror's metadata with the source version that it names. A difference is
   * returned, not thrown.
   *
   * @return one result per target, except the source's own format
   */
  public List<Verification> verify() {
    return resolve(Purpose.INSPECT).verify(false);
  }

  /**
   * Like {@link #verify}, and also compares every row, as the formats' own Spark readers give it.
   */
  public List<Verification> verifyRows() {
    return resolve(Purpose.INSPECT).verify(true);
  }

  /**
   * Deletes the metadata of the targets' mirrors, and nothing else.
   *
   * @throws IllegalStateException if a mirror could not be removed, or this is a dry run
   */
  public List<RemovalResult> remove() {
    if (request.dryRun()) {
      throw new IllegalStateException("A removal has no dry run. Nothing was removed.");
    }
    return resolve(Purpose.REMOVE).remove();
  }

  private RequestedTable resolve(Purpose purpose) {
    return new RequestedTable(session, Mirrors.OF_THIS_JVM, address, settings, purpose);
  }
}
