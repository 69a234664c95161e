package org.apache.xtable.spark.sync;

import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.xtable.engine.api.CatalogConnection;
import org.apache.xtable.engine.api.CatalogSpec;
import org.apache.xtable.engine.api.SyncRequest;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.spark.format.SparkFormats;
import org.apache.xtable.spark.loader.EngineLoader;
import org.apache.xtable.spark.table.CatalogEntry;
import org.apache.xtable.spark.table.TableName;

/**
 * Asks Unity Catalog about sources: where they are, if the job has no connector for it, and which
 * commits it has ratified.
 */
final class UnitySources {
  private UnitySources() {}

  static boolean cover(JobSession session, TableName name) {
    return name.parts().size() >= 3 && session.settings().catalogs().namesSources(name.first());
  }

  static Optional<CatalogEntry> find(JobSession session, TableName name) {
    Configuration hadoop = session.hadoopConfiguration();
    return connect(session, name, hadoop)
        .findTable(namespace(name), name.last())
        .map(
            table -> {
              String location = readable(table.location(), hadoop);
              return SparkFormats.entry(name, location, table.provider(), Collections.emptyMap());
            });
  }

  /** Lets a sync ask for the table's commits, if its catalog is a Unity Catalog. */
  static SyncRequest withCommitLookup(SyncRequest request, JobSession session, TableName name) {
    return session.settings().catalogs().isUnity(name.first())
        ? request.withCommitLookup(
            () ->
                connect(session, name, session.hadoopConfiguration())
                    .ratifiedCommits(namespace(name), name.last()))
        : request;
  }

  private static CatalogConnection connect(
      JobSession session, TableName name, Configuration hadoop) {
    CatalogSpec catalog =
        session.settings().catalogs().resolve(name.first(), TableFormat.DELTA, hadoop);
    return EngineLoader.engine().connect(catalog, hadoop, session.classLoader());
  }

  private static List<String> namespace(TableName name) {
    return name.parts().subList(1, name.parts().size() - 1);
  }

  /** Unity says {@code s3}, which plain Hadoop knows only as {@code s3a}. */
  private static String readable(String location, Configuration hadoop) {
    return hadoop.get("fs.s3.impl") == null ? location.replaceFirst("^s3://", "s3a://") : location;
  }
}
