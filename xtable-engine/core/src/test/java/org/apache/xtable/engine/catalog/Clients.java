package org.apache.xtable.engine.catalog;

import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.xtable.engine.DefaultEngine;
import org.apache.xtable.engine.api.CatalogConnection;
import org.apache.xtable.engine.api.CatalogSpec;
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

  /** The last level is the entry's own name. */
  static MirroredTable publishing(
      Path folder, TableFormat format, CatalogSpec catalog, String... levels) {
    List<String> namespace = List.of(levels).subList(0, levels.length - 1);
    Publication entry = Publication.of(format, catalog, namespace, levels[levels.length - 1]);
    return Engines.open(Engines.spec(folder, format).publications(List.of(entry)));
  }
}
