package org.apache.xtable.engine.mirror;

import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.spi.TableContext;
import org.apache.xtable.engine.storage.io.StorageException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Deletes the folders that a failed first commit has left, since tools take them for a table. */
public final class EmptyFolders {
  private static final Logger LOG = LoggerFactory.getLogger(EmptyFolders.class);

  private EmptyFolders() {}

  /**
   * Give the innermost folder first. A failure here is only logged, so as not to hide the commit's.
   */
  public static void delete(TableContext table, Location... folders) {
    try {
      for (Location folder : folders) {
        table.storage().deleteIfEmpty(folder);
      }
    } catch (StorageException problem) {
      LOG.debug("Could not delete an empty folder of {}", table.spec().name(), problem);
    }
  }
}
