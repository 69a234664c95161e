package org.apache.xtable.engine.catalog;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.xtable.engine.api.CatalogConnection.CatalogTable;
import org.apache.xtable.engine.api.CatalogConnection.RatifiedCommits;
import org.apache.xtable.engine.api.Publication;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.spi.TableContext;
import org.apache.xtable.engine.storage.Storage;
import org.apache.xtable.engine.storage.vended.StorageGrant;

/**
 * A client of one catalog. It serves one caller at a time, and is not used after a failed write or
 * a timeout.
 */
public interface Catalog {
  /** How one attempt to publish ended. */
  enum Outcome {
    UNCHANGED,
    WRITTEN,
    /** Someone else changed the entry first. */
    LOST
  }

  /**
   * Reads the entry, then the mirror, and writes the entry if it is still unchanged. That order
   * ensures that an entry is never replaced with an older version of the mirror.
   */
  Outcome publish(PublishAttempt attempt);

  /**
   * Reads the entry, and changes nothing.
   *
   * @throws CatalogException if the name holds anything but this mirror's entry
   */
  boolean hasEntry(Publication name, TableContext table);

  /**
   * Sends a write that the catalog has to turn down, to see whether it does so for lack of a right.
   * A Hive Metastore has no such write.
   *
   * @throws CatalogException if the job may not create the entry, or change the one that exists
   */
  void requireRightToWrite(Publication name, TableContext table, boolean exists);

  /**
   * Makes one cheap request that changes nothing, and says how it signed in, such as "with a
   * token".
   */
  String check();

  /**
   * Drops an entry if it is provably that of the mirror in a folder, and deletes no file.
   *
   * @return false if the name holds nothing, or anything else
   */
  boolean drop(Publication name, Location root, Storage storage);

  void listNamespaces(List<String> parent, int depth, Consumer<List<String>> pages);

  void listTables(List<String> namespace, boolean onlyIceberg, Consumer<List<String>> pages);

  Optional<CatalogTable> findTable(List<String> namespace, String table);

  /** Asks for credentials to a source's files. */
  default StorageGrant vend(List<String> namespace, String table) {
    throw new CatalogException(
        "Only REST and Unity catalogs vend credentials.", "Give the job its own.");
  }

  /** Each page has the locations of some partitions, by their values. */
  default void listPartitions(
      List<String> namespace, String table, Consumer<Map<List<String>, String>> pages) {
    throw new CatalogException("Only Hive and Glue register partitions.", "Give the table's path.");
  }

  default RatifiedCommits ratifiedCommits(List<String> namespace, String table) {
    throw new CatalogException(
        "Only Unity Catalog ratifies commits.",
        "Name the table as the catalog that manages it does.");
  }
}
