package org.apache.xtable.spark.table;

import static java.util.stream.Collectors.toList;

import java.util.Collections;
import java.util.Comparator;
import java.util.List;

/** The names in one catalog. A namespace is given by its levels, without the catalog's name. */
public interface Namespaces {
  /** The last level of each namespace directly in another. Empty if there is no such parent. */
  List<String> childrenOf(List<String> parent);

  /** The tables of a namespace, without its views. Empty if there is no such namespace. */
  List<String> tablesIn(List<String> namespace);

  /** The complete names that fit a complete pattern, sorted. Lists only what may hold a match. */
  default List<TableName> matching(TableName pattern) {
    List<TableName> found = Collections.singletonList(pattern.leading(1));
    for (int length = 2; length <= pattern.parts().size(); length++) {
      TableName wanted = pattern.leading(length);
      boolean isTable = length == pattern.parts().size();
      found =
          found.stream()
              .flatMap(
                  parent -> {
                    List<String> levels = parent.withoutCatalog();
                    List<String> names =
                        isTable
                            ? tablesIn(levels)
                            : wanted.last().contains("*")
                                ? childrenOf(levels)
                                : Collections.singletonList(wanted.last());
                    return names.stream().map(parent::child);
                  })
              .filter(wanted::matches)
              .distinct()
              .sorted(Comparator.comparing(TableName::toString))
              .collect(toList());
    }
    return found;
  }
}
