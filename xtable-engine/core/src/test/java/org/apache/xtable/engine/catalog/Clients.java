package org.apache.xtable.engine.catalog;

import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.xtable.engine.DefaultEngine;
import org.apache.xtable.engine.api.CatalogConnection;
import org.apache.xtable.engine.api.CatalogSpec;
import org.apache.xtable.engine.api.CatalogSpec.JobCatalogs;
import org.apache.xtable.engine.api.CatalogSpec.SourceEntry;
import org.apache.xtable.engine.api.MirroredTable;
import org.apache.xtable.engine.api.Publication;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.testing.Engines;

/** Our clients of a catalog named {@code lake}. */
final class Clients {
  private Clients() {}

  /** The options are names and values in turn. */
  static CatalogSpec catalog(CatalogSpec.Type type, Object uri, String... options) {
    Map<String, String> all = new HashMap<>(Map.of("uri", uri.toString()));
    for (int index = 0; index < options.length; index += 2) {
      all.put(options[index], options[index + 1]);
    }
    return new CatalogSpec("lake", type, all, Duration.ofMinutes(2));
  }

  static CatalogConnection connect(CatalogSpec catalog) {
    return new DefaultEngine().connect(catalog, Engines.HADOOP, Clients.class.getClassLoader());
  }

  /** The catalogs of a job whose source has this entry. */
  static JobCatalogs vending(CatalogSpec catalog, String database, String table) {
    return new JobCatalogs() {
      @Override
      public CatalogSpec named(String name, TableFormat format) {
        return catalog;
      }

      @Override
      public boolean namesSource(List<String> name) {
        return true;
      }

      @Override
      public Optional<SourceEntry> vendingEntry() {
        return Optional.of(SourceEntry.of(catalog, List.of(database), table));
      }
    };
  }

  /** The last level is the entry's own name. */
  static MirroredTable publishing(
      Path folder, TableFormat format, CatalogSpec catalog, String... levels) {
    List<String> namespace = List.of(levels).subList(0, levels.length - 1);
    Publication entry = Publication.of(format, catalog, namespace, levels[levels.length - 1]);
    return Engines.open(Engines.spec(folder, format).publications(List.of(entry)));
  }
}
