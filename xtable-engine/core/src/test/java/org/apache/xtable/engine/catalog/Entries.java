package org.apache.xtable.engine.catalog;

import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.xtable.engine.api.CatalogSpec;

/** A catalog as its other users see and change it, through none of our code. */
interface Entries {
  /**
   * What a catalog holds under a name.
   *
   * @param location a table's folder, or an Iceberg table's metadata file
   * @param columns as {@code name} or {@code name: comment}
   * @param version changes with each write
   */
  record Entry(
      String location, List<String> columns, Map<String, String> properties, String version) {}

  CatalogSpec.Type type();

  URI uri();

  /** The options that sign in. */
  Map<String, String> options();

  /** Text that first occurs in a request once a change of an entry begins. */
  String startOfWrite();

  /** Whether the catalog refuses a change that rests on a stale read. */
  default boolean hasConditionalWrites() {
    return true;
  }

  Optional<Entry> read(String database, String table) throws Exception;

  /** Adds the property {@code team=sales}, and the comment {@code The key} to the first column. */
  void annotate(String database, String table) throws Exception;

  /** As harshly as the catalog allows. */
  void drop(String database, String table) throws Exception;
}
