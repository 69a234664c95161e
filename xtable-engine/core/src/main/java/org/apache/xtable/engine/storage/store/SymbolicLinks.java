package org.apache.xtable.engine.storage.store;

import java.io.IOException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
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
  private final Map<Location, Location> folders = new ConcurrentHashMap<>();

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
    Location folder = resolveFolder(location.parent());
    Location child = folder.child(location.name());
    return child.equals(tableFolder) || child.relativeTo(tableFolder).isPresent()
        ? child
        : real(child);
  }

  private Location resolveFolder(Location folder) {
    Location known = folders.get(folder);
    if (known == null) {
      known = resolve(folder);
      if (folders.size() >= REMEMBERED_FOLDERS) {
        folders.clear();
      }
      folders.put(folder, known);
    }
    return known;
  }

  private static boolean isLocal(Location location) {
    String text = location.toString();
    return text.startsWith(LocalWrites.PREFIX + "/") && !text.startsWith(LocalWrites.PREFIX + "//");
  }

  /** Unlike a real path, a canonical one may end in parts that do not exist yet. */
  private static Location real(Location location) {
    if (!isLocal(location)) {
      return location;
    }
    try {
      return new Location(
          LocalWrites.PREFIX + LocalWrites.path(location).toFile().getCanonicalPath());
    } catch (IOException e) {
      throw new StorageException("resolve the links in", location, e);
    }
  }
}
