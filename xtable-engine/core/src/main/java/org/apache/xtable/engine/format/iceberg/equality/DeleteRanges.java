package org.apache.xtable.engine.format.iceberg.equality;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The delete files of one key and scope, found by the bounds of the key's first column. Trying each
 * against each data file would take the square of their number.
 */
final class DeleteRanges {
  private final List<EqualityDelete> unbounded = new ArrayList<>();

  /** Sorted by lower bound, and read as a tree in which each span has its middle for a root. */
  private final List<EqualityDelete> bounded = new ArrayList<>();

  /** For each root, the bounds in its span that reach highest. Null until the next search. */
  private KeyBounds @Nullable [] highest;

  void add(EqualityDelete delete) {
    boolean isRange = !delete.key.fields().isEmpty() && delete.firstBounds().isRangeOfValues();
    (isRange ? bounded : unbounded).add(delete);
    highest = null;
  }

  /** Those whose first column may share a value with these bounds, and perhaps some others. */
  List<EqualityDelete> near(List<KeyBounds> ofDataFile) {
    List<EqualityDelete> found = new ArrayList<>(unbounded);
    if (!bounded.isEmpty() && ofDataFile.get(0).hasBothEnds()) {
      search(tree(), 0, bounded.size(), ofDataFile.get(0), found);
    } else {
      found.addAll(bounded);
    }
    return found;
  }

  private KeyBounds[] tree() {
    if (highest == null) {
      bounded.sort((one, other) -> one.firstBounds().compareLower(other.firstBounds()));
      highest = new KeyBounds[bounded.size()];
      build(highest, 0, bounded.size());
    }
    return highest;
  }

  private KeyBounds build(KeyBounds[] tree, int from, int to) {
    int root = (from + to) >>> 1;
    tree[root] = bounded.get(root).firstBounds();
    if (from < root) {
      tree[root] = tree[root].orHigher(build(tree, from, root));
    }
    if (root + 1 < to) {
      tree[root] = tree[root].orHigher(build(tree, root + 1, to));
    }
    return tree[root];
  }

  private void search(
      KeyBounds[] tree, int from, int to, KeyBounds sought, List<EqualityDelete> found) {
    int root = (from + to) >>> 1;
    if (from >= to || tree[root].endsBelow(sought)) {
      return;
    }
    search(tree, from, root, sought, found);
    if (!sought.endsBelow(bounded.get(root).firstBounds())) {
      found.add(bounded.get(root));
      search(tree, root + 1, to, sought, found);
    }
  }
}
