package org.apache.xtable.engine.format.delta.log;

import org.apache.xtable.engine.model.Location;

/** The names of the files in a {@code _delta_log} folder. */
public final class LogFolder {
  public static final String NAME = "_delta_log";
  public static final int VERSION_DIGITS = 20;

  private final Location location;

  LogFolder(Location table) {
    this.location = table.child(NAME);
  }

  public Location location() {
    return location;
  }

  public Location commit(long version) {
    return location.child(padded(version) + ".json");
  }

  public Location checkpoint(long version) {
    return location.child(padded(version) + ".checkpoint.parquet");
  }

  Location lastCheckpoint() {
    return location.child("_last_checkpoint");
  }

  Location sidecar(String name) {
    return location.child("_sidecars/" + name);
  }

  private static String padded(long version) {
    String digits = Long.toString(version);
    return "0".repeat(VERSION_DIGITS - digits.length()) + digits;
  }
}
