package org.apache.xtable.engine.format.delta.log;

import org.apache.xtable.engine.model.Location;

/** The names of the files in a {@code _delta_log} folder. */
public final class LogFolder {
  public static final String NAME = "_delta_log";

  static final int VERSION_DIGITS = 20;
  static final String COMMIT_SUFFIX = ".json";

  private final Location location;

  LogFolder(Location table) {
    this.location = table.child(NAME);
  }

  public Location location() {
    return location;
  }

  public Location commit(long version) {
    return numbered(version, COMMIT_SUFFIX);
  }

  public Location checkpoint(long version) {
    return numbered(version, ".checkpoint.parquet");
  }

  Location checksum(long version) {
    return numbered(version, ".crc");
  }

  private Location numbered(long version, String suffix) {
    String digits = Long.toString(version);
    return location.child("0".repeat(VERSION_DIGITS - digits.length()) + digits + suffix);
  }

  /** Where writers put the commits that they propose to a catalog. */
  public Location stagedCommits() {
    return location.child("_staged_commits");
  }

  /** Where Delta 3 puts them, for a commit coordinator. */
  public Location coordinatedCommits() {
    return location.child("_commits");
  }

  Location lastCheckpoint() {
    return location.child("_last_checkpoint");
  }

  Location sidecar(String name) {
    return location.child("_sidecars/" + name);
  }
}
