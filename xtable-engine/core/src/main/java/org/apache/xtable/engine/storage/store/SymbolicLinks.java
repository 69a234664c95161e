package org.apache.xtable.engine.storage.store;

import java.io.File;
import org.apache.xtable.engine.api.support.RecentMap;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.storage.io.StorageException;

/**
 * Gives a local path one spelling, whichever links lead to it. Links inside the table's folder are
 * left alone, so that what they lead to stays part of the table.
 */
public final class SymbolicLinks {
  private static final int REMEMBERED_FOLDERS = 1000;

  private final Location givenFolder;
  private final Location tableFolder;
  private final RecentMap<Location, Location> folders = new RecentMap<>(REMEMBERED_FOLDERS);

  SymbolicLinks(Location givenFolder) {
    this.givenFolder = givenFolder;
    this.tableFolder = real(givenFolder);
  }

  Location tableFolder() {
    return tableFolder;
  }

  public boolean haveMoved() {
    return !real(givenFolder).equals(tableFolder);
  }

  public Location resolve(Location location) {
    if (!isLocal(location) || location.name().isEmpty()) {
      return location;
    }
    Location parent = location.parent();
    Location folder = folders.get(parent).orElseGet(() -> resolve(parent));
    folders.put(parent, folder);
    Location child = folder.child(location.name());
    return child.equals(tableFolder) || child.relativeTo(tableFolder).isPresent()
        ? child
        : real(child);
  }

  private static boolean isLocal(Location location) {
    String text = location.toString();
    return text.startsWith(LocalWrites.PREFIX + "/") && !text.startsWith(LocalWrites.PREFIX + "//");
  }

  /** Uses getCanonicalPath, which unlike toRealPath accepts a file that does not exist yet. */
  private static Location real(Location location) {
    if (!isLocal(location)) {
      return location;
    }
    File file = LocalWrites.path(location).toFile();
    return new Location(
        LocalWrites.PREFIX
            + StorageException.call("resolve the links in", location, file::getCanonicalPath));
  }
}
