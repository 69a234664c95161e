package org.apache.xtable.spark.sync;

import java.net.URI;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.spark.sql.SparkSession;
import org.apache.xtable.engine.api.Cluster;
import org.apache.xtable.spark.settings.CatalogSettings;
import org.apache.xtable.spark.settings.JobSettings;
import org.apache.xtable.spark.table.CatalogEntry;
import org.apache.xtable.spark.table.TableName;

/** What a sync needs from the Spark session that it serves. */
public interface JobSession {
  /** The same object for as long as the settings stay the same. */
  JobSettings settings();

  /** The catalogs with which the names of sources start. */
  default CatalogSettings sourceCatalogs() {
    return settings().catalogs();
  }

  /** Not to be changed. */
  Configuration hadoopConfiguration();

  /** That of {@link #hadoopConfiguration}, which may be slow to make. */
  default URI defaultFileSystem() {
    return FileSystem.getDefaultUri(hadoopConfiguration());
  }

  /** Finds the job's file systems and credential providers. */
  ClassLoader classLoader();

  ZoneId timeZone();

  /** The complete names that a name may stand for, the likeliest first. */
  List<TableName> qualify(TableName name);

  /** Asks the job's catalogs about a complete name. */
  Optional<CatalogEntry> findTable(TableName name);

  /**
   * The complete names that fit a complete pattern, sorted and without views. A {@code *} may stand
   * in any part but the catalog.
   */
  List<TableName> listTables(TableName pattern);

  /** The job's Spark session, which is started if need be. Empty for a job that can have none. */
  default Optional<SparkSession> spark() {
    return Optional.empty();
  }

  /** Whether the heap belongs to a job, so that a sync may take only a share of it. */
  default boolean sharesHeap() {
    return false;
  }

  /** The executors, if they can read more than the driver can. */
  default Optional<Cluster> cluster() {
    return Optional.empty();
  }
}
