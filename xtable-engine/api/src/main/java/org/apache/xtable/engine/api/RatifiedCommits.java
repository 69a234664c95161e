package org.apache.xtable.engine.api;

import com.google.auto.value.AutoValue;
import java.util.Map;

/** What a catalog says about the commits of a Delta table that it manages. */
@AutoValue
public abstract class RatifiedCommits {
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
    return new AutoValue_RatifiedCommits(tableId, latestVersion, stagedFiles);
  }

  /** The catalog's id of the table, which the table's log has as a property. */
  public abstract String tableId();

  public abstract long latestVersion();

  /** The name of the staged file of each version that may not be published to the log yet. */
  public abstract Map<Long, String> stagedFiles();
}
