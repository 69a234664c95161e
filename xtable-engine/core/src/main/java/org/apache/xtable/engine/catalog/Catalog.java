package org.apache.xtable.engine.catalog;

import java.util.List;
import java.util.Optional;
import org.apache.xtable.engine.api.CatalogConnection.CatalogTable;
import org.apache.xtable.engine.api.CatalogConnection.RatifiedCommits;
import org.apache.xtable.engine.api.Publication;
import org.apache.xtable.engine.spi.TableContext;

/** A client of one catalog. It serves one caller at a time, and is not used after a failure. */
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

  /** Makes one cheap request that changes nothing. */
  void check();

  default Optional<CatalogTable> findTable(List<String> namespace, String table) {
    throw namesNoSource();
  }

  default RatifiedCommits ratifiedCommits(List<String> namespace, String table) {
    throw namesNoSource();
  }

  private static CatalogException namesNoSource() {
    return new CatalogException("Only Unity Catalog can name a source.", "Give the table's path.");
  }
}
