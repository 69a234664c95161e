package org.apache.xtable.engine.format.hudi.target.index;

import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import org.apache.xtable.engine.format.hudi.target.state.FileLinks;
import org.apache.xtable.engine.memory.MemoryAccount;

/** What a driver keeps of a mirror's files from one sync to the next, even if their list spills. */
final class IndexSummary {
  private static final int LONGEST_UNSORTED_TAIL = 256;
  private static final int UNBOOKED_NAMES = 1 << 16;
  private static final int UNBOOKED_FOLDERS = 1 << 10;

  /** With its share of the metadata table's records, a folder takes the memory of two paths. */
  private static final int PATHS_PER_FOLDER = 2;

  /** The counts of one folder's files. */
  static final class Folder {
    int listed;
    int live;
    int links;
  }

  /** The partitions of a partitioned mirror, emptied ones included. */
  final Set<String> partitions = new HashSet<>();

  /** Only those that list a file. */
  final Map<String, Folder> folders = new HashMap<>();

  final NavigableMap<String, Integer> replacedByTime = new TreeMap<>();

  /** Whether every file has been counted. */
  boolean isWhole;

  private final MemoryAccount memory;
  private long[] nameHashes = new long[16];
  private int names;
  private int sortedNames;

  IndexSummary(MemoryAccount memory) {
    this.memory = memory;
  }

  void add(String path, boolean isLive) {
    Folder folder = folders.computeIfAbsent(FileLinks.partitionOf(path), this::newFolder);
    folder.listed++;
    folder.live += isLive ? 1 : 0;
    folder.links += FileLinks.isLink(path) ? 1 : 0;
    if (names == nameHashes.length) {
      int room = names + names / 2;
      if (room > UNBOOKED_NAMES) {
        memory.keep(this, (long) Long.BYTES * room);
      }
      nameHashes = Arrays.copyOf(nameHashes, room);
    }
    nameHashes[names++] = hashOfName(path);
  }

  private Folder newFolder(String name) {
    if (folders.size() > 0 && folders.size() % UNBOOKED_FOLDERS == 0) {
      memory.keepFiles(Folder.class, (long) PATHS_PER_FOLDER * folders.size());
    }
    return new Folder();
  }

  /** Never too few, and too many about once in 2^64 pairs of names. It stops counting at two. */
  int countNamesakes(String path) {
    if (names - sortedNames > LONGEST_UNSORTED_TAIL) {
      Arrays.sort(nameHashes, 0, names);
      sortedNames = names;
    }
    long hash = hashOfName(path);
    int found = Arrays.binarySearch(nameHashes, 0, sortedNames, hash);
    int count = found < 0 ? 0 : 1;
    if (found >= 0
        && ((found > 0 && nameHashes[found - 1] == hash)
            || (found + 1 < sortedNames && nameHashes[found + 1] == hash))) {
      count++;
    }
    for (int i = sortedNames; i < names; i++) {
      count += nameHashes[i] == hash ? 1 : 0;
    }
    return Math.min(count, 2);
  }

  /** FNV-1a. */
  private static long hashOfName(String path) {
    long hash = 0xCBF29CE484222325L;
    for (int i = path.lastIndexOf('/') + 1; i < path.length(); i++) {
      hash = (hash ^ path.charAt(i)) * 0x100000001B3L;
    }
    return hash;
  }

  void release() {
    memory.release(this);
  }
}
