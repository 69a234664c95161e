package org.apache.xtable.engine;

import org.apache.hadoop.conf.Configuration;
import org.apache.xtable.engine.api.CatalogSpec;
import org.apache.xtable.engine.catalog.Catalog;
import org.apache.xtable.engine.catalog.CatalogException;
import org.apache.xtable.engine.catalog.glue.GlueMetastore;
import org.apache.xtable.engine.catalog.hive.HiveMetastore;
import org.apache.xtable.engine.catalog.metastore.Metastore;
import org.apache.xtable.engine.catalog.metastore.MetastoreCatalog;
import org.apache.xtable.engine.catalog.rest.RestCatalog;
import org.apache.xtable.engine.catalog.unity.UnityCatalog;

/** The only place that knows every catalog. A client's libraries load when it is first made. */
final class Catalogs {
  private final Configuration hadoop;

  Catalogs(Configuration hadoop) {
    this.hadoop = hadoop;
  }

  Catalog client(CatalogSpec catalog) {
    switch (catalog.type()) {
      case HIVE:
        return hive(catalog);
      case GLUE:
        Metastore glue = new GlueMetastore(catalog);
        return new MetastoreCatalog(() -> glue);
      case REST:
        return new RestCatalog(catalog);
      default:
        return new UnityCatalog(catalog, hadoop.getClassLoader());
    }
  }

  private Catalog hive(CatalogSpec catalog) {
    try {
      return new MetastoreCatalog(HiveMetastore.sessions(catalog, hadoop));
    } catch (NoClassDefFoundError e) {
      throw new CatalogException(
          "This Spark has no Hive Metastore client (" + e + ").",
          "Use a Spark distribution that was built with Hive.");
    }
  }
}
