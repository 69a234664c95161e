package org.apache.xtable.engine.format.paimon.source;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.xtable.engine.format.paimon.table.Column;
import org.apache.xtable.engine.format.paimon.table.FileEntry;
import org.apache.xtable.engine.format.paimon.table.ValueOrder;

/** Finds the files of one bucket whose ranges of keys meet. */
final class Overlaps {
  private Overlaps() {}

  /** For each file, by name, the others that may have one of its keys, in the order of names. */
  static Map<String, List<FileEntry>> among(List<FileEntry> files, List<Column> key) {
    boolean isOrdered = ValueOrder.covers(key);
    List<FileEntry> sorted = new ArrayList<>(files);
    if (isOrdered) {
      sorted.sort(Comparator.comparing(file -> file.minKey().values(key), ValueOrder::compareRows));
    }
    Map<String, List<FileEntry>> overlaps = new HashMap<>();
    for (int i = 0; i < sorted.size(); i++) {
      FileEntry file = sorted.get(i);
      for (FileEntry later : sorted.subList(i + 1, sorted.size())) {
        if (isOrdered
            && ValueOrder.compareRows(later.minKey().values(key), file.maxKey().values(key)) > 0) {
          break;
        }
        overlaps.computeIfAbsent(file.name(), name -> new ArrayList<>()).add(later);
        overlaps.computeIfAbsent(later.name(), name -> new ArrayList<>()).add(file);
      }
    }
    overlaps.values().forEach(others -> others.sort(Comparator.comparing(FileEntry::name)));
    return overlaps;
  }
}
