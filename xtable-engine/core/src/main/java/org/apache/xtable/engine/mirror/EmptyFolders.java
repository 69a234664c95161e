package org.apache.xtable.engine.mirror;

import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.spi.TableContext;
import org.apache.xtable.engine.storage.io.StorageException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Clears away the folders of a first commit that was not made, which tools take for a table. */
public final class EmptyFolders {
  private static final Logger LOG = LoggerFactory.getLogger(EmptyFolders.class);

  private EmptyFolders() {}

  /** Takes the innermost first. A failure must not hide why the commit was not made. */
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
