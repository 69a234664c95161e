package org.apache.xtable.engine.mirror;

import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.model.Location;

/** The folders that an Iceberg mirror shares with the catalogs it is published to. */
public final class IcebergFolders {
  private IcebergFolders() {}

  /** The mirror's location. It starts with an underscore, which Delta's VACUUM skips. */
  public static Location home(Location mirrorRoot) {
    return mirrorRoot.child("_iceberg");
  }

  /**
   * Holds the copies of metadata files that catalog entries point to, each named {@code
   * <version>-….metadata.json}. Upkeep keeps every file that a copy's current snapshot needs.
   */
  public static Location published(Location mirrorRoot) {
    return home(mirrorRoot).child("published");
  }

  /**
   * Whether a mirror can be loaded by its root, through a folder {@code metadata} there. The
   * readers of plain Parquet would take that folder's files for data, so such a mirror is loaded by
   * its {@link #home}.
   */
  public static boolean hasPointer(TableFormat source) {
    return source != TableFormat.PARQUET;
  }

  /** Where a catalog puts the metadata files that it writes itself. */
  public static Location ofCatalogs(Location mirrorRoot) {
    return home(mirrorRoot).child("catalog");
  }
}
