package org.apache.xtable.engine.api;

import com.google.auto.value.AutoValue;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Read-only questions to a catalog. Each waits for at most the catalog's timeout. */
public interface CatalogConnection {
  /** Signs in and makes one cheap request. Returns the cause and the remedy if that fails. */
  Optional<String> check();

  /**
   * Looks up a table in Unity Catalog.
   *
   * @throws IllegalStateException if the catalog does not answer, or is of another type
   */
  Optional<CatalogTable> findTable(List<String> namespace, String table);

  /**
   * Asks Unity Catalog for the commits of a Delta table that it manages.
   *
   * @throws IllegalStateException if the catalog does not answer, or manages no such table
   */
  RatifiedCommits ratifiedCommits(List<String> namespace, String table);

  /** Where a catalog says that a table is. */
  @AutoValue
  abstract class CatalogTable {
    public static CatalogTable of(String location, String provider) {
      return new AutoValue_CatalogConnection_CatalogTable(location, provider);
    }

    /** The table's path, with nothing URL-escaped. */
    public abstract String location();

    /** The catalog's word for the table's format. */
    public abstract String provider();
  }

  /** What a catalog says about the commits of a Delta table that it manages. */
  @AutoValue
  abstract class RatifiedCommits {
    /** Asks a catalog about one table. */
    public interface Lookup {
      /**
       * Returns the catalog's present answer.
       *
       * @throws RuntimeException with the cause and the remedy, if there is no answer
       */
      RatifiedCommits fetch();
    }

    public static RatifiedCommits of(
        String tableId, long latestVersion, Map<Long, String> stagedFiles) {
      return new AutoValue_CatalogConnection_RatifiedCommits(tableId, latestVersion, stagedFiles);
    }

    /** The catalog's id of the table, which the table's log has as a property. */
    public abstract String tableId();

    public abstract long latestVersion();

    /** The name of the staged file of each version that may not be published to the log yet. */
    public abstract Map<Long, String> stagedFiles();
  }
}
