package org.apache.xtable.engine.catalog.metastore;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.xtable.engine.model.Location;

/** A session with a catalog that keeps tables as Hive does. */
public interface Metastore extends AutoCloseable {
  /** How this catalog wants a location spelled. */
  String spell(Location location);

  /** Makes one cheap request, and says how the session signed in. */
  String check();

  /** Whether the session is worth keeping between requests, and may pass from thread to thread. */
  boolean mayStayOpen();

  /** Whether a failure has left this session useless, while a new one may work. */
  boolean hasLostConnection(RuntimeException problem);

  void listDatabases(Consumer<List<String>> pages);

  /** Leaves out views. A missing database has no tables. */
  void listTables(String database, boolean onlyIceberg, Consumer<List<String>> pages);

  Optional<StoredTable<?>> find(String database, String table);

  /** Throws if an update of a table would be refused, where that can be told without making one. */
  default void requireRightToUpdate(String database, String table) {}

  /**
   * Creates an external table, and its database if need be.
   *
   * @return false if the name is taken
   */
  boolean create(String database, String table, TableContent content, HiveStorageFormat format);

  @Override
  void close();

  /**
   * A table as it was read. A partition is identified by the values of its keys.
   *
   * @param <P> the client's own type for a partition
   */
  interface StoredTable<P> {
    int BATCH_SIZE = 100;

    TableContent content();

    /** Whether dropping it leaves its files alone. */
    boolean isExternal();

    boolean isView();

    /** Empty if it has none. */
    String inputFormat();

    /**
     * Changes the content and nothing else.
     *
     * @return false if the table has changed since it was read
     */
    boolean update(TableContent content);

    /** Drops the table with its partitions, unless it is gone already, and deletes no file. */
    void drop();

    /** Whether {@link #update} checks and writes in one step. If not, it needs a lease. */
    boolean updatesAtomically();

    /** Lists the partitions. Their columns, which make a page much larger, are read on request. */
    void forEachPage(boolean withColumns, Consumer<List<StoredPartition<P>>> action);

    /** Replaces the columns of at most {@link #BATCH_SIZE} partitions with the table's. */
    void giveTableColumns(List<P> partitions);

    /** Takes at most {@link #BATCH_SIZE}, and skips those that exist. */
    void addPartitions(Map<List<String>, String> locations);

    /** Takes at most {@link #BATCH_SIZE}, skips those that are gone, and deletes no file. */
    void dropPartitions(List<List<String>> partitions);
  }

  /** A partition as it was read, with the client's own object, which an update has to repeat. */
  final class StoredPartition<P> {
    final P original;
    final List<String> values;
    final String location;
    final List<MetastoreColumn> columns;

    public StoredPartition(
        P original, List<String> values, String location, List<MetastoreColumn> columns) {
      this.original = original;
      this.values = values;
      this.location = location;
      this.columns = columns;
    }
  }
}
