package org.apache.xtable.engine.catalog.metastore;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.xtable.engine.model.Location;

/** A session with a catalog that keeps tables as Hive does. */
public interface Metastore extends AutoCloseable {
  /** How this catalog wants a location spelled. */
  String spell(Location location);

  void check();

  Optional<StoredTable> find(String database, String table);

  /**
   * Creates an external table, and its database if need be.
   *
   * @return false if the name is taken
   */
  boolean create(String database, String table, TableContent content, HiveStorageFormat format);

  @Override
  void close();

  /** A table as it was read. Partitions are known by their values. */
  interface StoredTable {
    TableContent content();

    /** Whether dropping it leaves its files alone. */
    boolean isExternal();

    /** Empty if it has none. */
    String inputFormat();

    /**
     * Changes the content and nothing else.
     *
     * @return false if the table has changed since it was read
     */
    boolean update(TableContent content);

    /** If not, two drivers that update at once can both find the table unchanged. */
    boolean updatesAtomically();

    /** Returns each partition's location. Calls back after each page. */
    Map<List<String>, String> partitions(Runnable progress);

    /**
     * Gives the table's columns to each partition that has others. Calls back after each page.
     *
     * @return whether there was any
     */
    boolean alignPartitionColumns(Runnable progress);

    /** Takes at most {@link #BATCH_SIZE}, and skips those that exist. */
    void addPartitions(Map<List<String>, String> locations);

    /** Takes at most {@link #BATCH_SIZE}, skips those that are gone, and deletes no file. */
    void dropPartitions(List<List<String>> partitions);

    int BATCH_SIZE = 100;
  }
}
