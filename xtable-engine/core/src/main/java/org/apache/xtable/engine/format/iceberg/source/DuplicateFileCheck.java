package org.apache.xtable.engine.format.iceberg.source;

import org.apache.xtable.engine.format.iceberg.manifest.ManifestEntry;
import org.apache.xtable.engine.format.iceberg.metadata.IcebergHolds;
import org.apache.xtable.engine.hold.HeldException;
import org.apache.xtable.engine.memory.MemoryAccount;
import org.apache.xtable.engine.memory.SpillSet;

/**
 * Finds a data file that a snapshot lists twice, as it does after a repeated import. Iceberg's
 * readers then return its rows twice, which no other format can.
 */
final class DuplicateFileCheck implements AutoCloseable {
  private final SpillSet paths;

  DuplicateFileCheck(MemoryAccount memory) {
    this.paths = new SpillSet(memory);
  }

  /** Holds the mirror if an earlier entry had the same path. */
  void add(ManifestEntry file) {
    if (!paths.add(file.location())) {
      throw heldOn(file);
    }
  }

  static HeldException heldOn(ManifestEntry file) {
    return IcebergHolds.FILE_LISTED_TWICE
        .held(file.location())
        .endedBy(sql -> ((IcebergStatements) sql).replaceRows());
  }

  @Override
  public void close() {
    paths.close();
  }
}
