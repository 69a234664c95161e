package org.apache.xtable.engine.format.iceberg.metadata;

import org.apache.xtable.engine.format.iceberg.manifest.ManifestEntry;

/** What reading position deletes and reading equality deletes have in common. */
public final class DeleteFiles {
  private DeleteFiles() {}

  /** Holds the mirror if the file is encrypted. */
  public static void requireReadable(ManifestEntry file) {
    if (file.isEncrypted()) {
      throw IcebergHolds.ENCRYPTED.held(file.location());
    }
  }
}
