package org.apache.xtable.spark.sync;

import java.util.List;
import java.util.Optional;
import org.apache.xtable.engine.api.CatalogSpec;
import org.apache.xtable.engine.api.CatalogSpec.JobCatalogs;
import org.apache.xtable.engine.api.CatalogSpec.SourceEntry;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.api.support.ContextLoader;
import org.apache.xtable.spark.settings.CatalogSettings;
import org.apache.xtable.spark.settings.InvalidSettingException;
import org.apache.xtable.spark.table.CatalogEntry;
import org.apache.xtable.spark.table.TableLocation;
import org.apache.xtable.spark.table.TableName;

/** Answers the engine's questions about one table, with the job's class loader in place. */
final class CatalogsOfTable implements JobCatalogs {
  private final JobSession session;
  private final TableLocation location;
  private final Optional<CatalogEntry> source;
  private final ContextLoader job;

  CatalogsOfTable(SourceTable table) {
    this.session = table.session();
    this.location = table.location();
    this.source = table.entry();
    this.job = new ContextLoader(session.classLoader());
  }

  @Override
  public CatalogSpec named(String name, TableFormat format) {
    return job.call(
        () -> session.settings().catalogs().resolve(name, format, session.hadoopConfiguration()));
  }

  @Override
  public Optional<SourceEntry> vendingEntry() {
    TableFormat format = source.flatMap(CatalogEntry::format).orElse(null);
    if (format == null) {
      return Optional.empty();
    }
    TableName name = source.get().name();
    CatalogSettings catalogs = session.sourceCatalogs();
    if (!catalogs.mayVend(name.first(), format)) {
      return Optional.empty();
    }
    try {
      CatalogSpec catalog =
          job.call(() -> catalogs.resolve(name.first(), format, session.hadoopConfiguration()));
      return Optional.of(SourceEntry.of(catalog, name.namespace(), name.last()));
    } catch (InvalidSettingException unusable) {
      SyncLog.warnOnce("The catalog is not asked for credentials. " + unusable.getMessage());
      return Optional.empty();
    }
  }

  @Override
  public boolean namesSource(List<String> name) {
    return job.call(
        () ->
            session
                .findTable(TableName.of(name))
                .filter(
                    entry ->
                        TableLocation.of(entry.location(), session.hadoopConfiguration())
                            .equals(location))
                .isPresent());
  }
}
