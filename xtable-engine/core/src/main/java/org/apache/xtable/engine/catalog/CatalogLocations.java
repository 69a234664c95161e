package org.apache.xtable.engine.catalog;

import org.apache.hadoop.fs.Path;
import org.apache.xtable.engine.model.Location;

/** Locations as catalogs spell them. Nothing here opens a file system. */
public final class CatalogLocations {
  private CatalogLocations() {}

  /** Uses {@code s3}, as Athena, Databricks and credential vendors do not know {@code s3a}. */
  public static String forCloud(String location) {
    return location.replaceFirst("^s3[an]://", "s3://");
  }

  public static boolean isSame(String inCatalog, Location ours) {
    return normal(inCatalog).equals(normal(ours.toString()));
  }

  public static boolean isInside(String inCatalog, Location folder) {
    return normal(inCatalog).startsWith(normal(folder.toString()) + "/");
  }

  private static String normal(String location) {
    return location.isEmpty() ? location : forCloud(new Path(location).toString());
  }
}
