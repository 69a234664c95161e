package org.apache.xtable.engine.format.paimon.rows;

import static java.util.stream.Collectors.toList;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.ObjLongConsumer;
import java.util.stream.Stream;
import org.apache.xtable.engine.format.paimon.table.Column;
import org.apache.xtable.engine.format.paimon.table.ValueOrder;
import org.apache.xtable.engine.hold.Holds;
import org.apache.xtable.engine.hold.Remedy;
import org.apache.xtable.engine.model.TextDigest;
import org.apache.xtable.engine.parquet.copy.Recipe;
import org.apache.xtable.engine.parquet.copy.RowReader;
import org.apache.xtable.engine.storage.Storage;
import org.apache.xtable.engine.storage.io.MalformedException;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

/**
 * What one file contributes to a bucket whose files overlap. A key's merged row belongs to the file
 * that has its last row, so each file can be worked out alone. Where the last row wins whole, a
 * Parquet file needs only deleted positions, and just keys are read.
 */
public final class MergedRows implements RowReader {
  private static final long serialVersionUID = 1L;
  private static final long HEAP_PER_KEY = 300;
  private static final long HEAP_PER_VALUE = 32;
  private static final long HEAP_PER_STORED_BYTE = 8;
  private static final int UPDATE_BEFORE = 1;
  private static final int DELETE = 3;

  private final StoredFile file;
  private final ArrayList<StoredFile> others;
  private final TableColumns columns;
  private final MergeRule rule;
  private final boolean replacesFile;

  /**
   * Describes a file's share.
   *
   * @param others the overlapping files that can affect it, in a steady order
   * @param replacesFile whether a mirror can take no row from the file itself
   */
  public MergedRows(
      StoredFile file,
      List<StoredFile> others,
      TableColumns columns,
      MergeRule rule,
      boolean replacesFile) {
    this.file = file;
    this.others = new ArrayList<>(others);
    this.columns = columns;
    this.rule = rule;
    this.replacesFile = replacesFile;
  }

  /** One row of a file. */
  private static final class Change {
    static final Comparator<Change> OLDEST_FIRST =
        Comparator.<Change, @Nullable Object[]>comparing(
                change -> change.order, ValueOrder::compareRows)
            .thenComparingLong(change -> change.sequence);

    final List<@Nullable Object> key = new ArrayList<>();
    final @Nullable Object[] order;
    final @Nullable Object[] values;
    final long sequence;
    final boolean retracts;
    final int level;

    /** The row has the sequence number, the kind, the key, the order, and then any values. */
    Change(@Nullable Object[] row, MergeRule rule, int level) {
      int orderStart = 2 + rule.key().size();
      int valuesStart = orderStart + rule.order().size();
      for (int i = 2; i < orderStart; i++) {
        key.add(row[i] instanceof byte[] ? ByteBuffer.wrap((byte[]) row[i]) : row[i]);
      }
      if (row[0] == null || row[1] == null) {
        throw new MalformedException("a row has no sequence number or kind");
      }
      this.sequence = (Long) row[0];
      this.retracts = row[1].equals(UPDATE_BEFORE) || row[1].equals(DELETE);
      this.order = Arrays.copyOfRange(row, orderStart, valuesStart);
      this.values = Arrays.copyOfRange(row, valuesStart, row.length);
      this.level = level;
    }
  }

  @Override
  public String id() {
    return TextDigest.hexOf(
        columns.digest()
            + rule.describe()
            + Stream.concat(Stream.of(file), others.stream())
                .map(StoredFile::describe)
                .collect(toList()));
  }

  @Override
  public long bytes() {
    return file.size() + bytesOfOthers();
  }

  private long bytesOfOthers() {
    return others.stream().mapToLong(StoredFile::size).sum();
  }

  private long rowsOfOthers() {
    return others.stream().mapToLong(StoredFile::rowCount).sum();
  }

  @Override
  public boolean replaceTheFile() {
    return replacesFile;
  }

  @Override
  public long heapBytes() {
    // A key has at most one row on each level above 0.
    long runs =
        others.stream().filter(other -> other.level() == 0).count()
            + others.stream()
                .mapToInt(StoredFile::level)
                .filter(level -> level > 0)
                .distinct()
                .count();
    long kept = Math.min(rowsOfOthers(), file.rowCount() * runs);
    long valueBytes =
        folds()
            ? HEAP_PER_VALUE * columns.fromFiles().size()
                + HEAP_PER_STORED_BYTE * bytesOfOthers() / Math.max(1, rowsOfOthers())
            : 0;
    return kept * (HEAP_PER_KEY + valueBytes)
        + others.stream().mapToLong(StoredFile::heapBytes).reduce(file.heapBytes(), Math::max);
  }

  private boolean folds() {
    return !rule.folds().isEmpty();
  }

  @Override
  public Roaring64NavigableMap read(
      Recipe recipe, Storage storage, Consumer<@Nullable Object[]> rows) {
    Map<List<@Nullable Object>, List<Change>> rivals = readOthers(storage);
    Roaring64NavigableMap replaced = file.readDeleted(storage);
    forEachChange(
        storage,
        file,
        folds() || replacesFile,
        (change, position) -> {
          List<Change> merged = inOrder(change, rivals.getOrDefault(change.key, List.of()));
          boolean isLast = merged.get(merged.size() - 1).equals(change) && !change.retracts;
          boolean isFolded = folds() && merged.size() > 1;
          if (!isLast || isFolded) {
            replaced.addLong(position);
          }
          if (isLast && isFolded) {
            rows.accept(
                rule.fold(
                    merged.stream().map(each -> each.values).collect(toList()),
                    columns.fromFiles()));
          } else if (isLast && replacesFile) {
            rows.accept(change.values);
          }
        });
    return replacesFile ? new Roaring64NavigableMap() : replaced;
  }

  /** Keeps all of their rows, or only those with this file's keys if that is fewer. */
  private Map<List<@Nullable Object>, List<Change>> readOthers(Storage storage) {
    Map<List<@Nullable Object>, List<Change>> rivals = new HashMap<>();
    boolean keepsAll = rowsOfOthers() <= file.rowCount();
    if (!keepsAll) {
      forEachChange(
          storage, file, false, (change, position) -> rivals.put(change.key, new ArrayList<>(0)));
    }
    for (StoredFile other : others) {
      forEachChange(
          storage,
          other,
          folds(),
          (change, position) -> {
            if (keepsAll || rivals.containsKey(change.key)) {
              rivals.computeIfAbsent(change.key, key -> new ArrayList<>(1)).add(change);
            }
          });
    }
    return rivals;
  }

  private List<Change> inOrder(Change own, List<Change> rivals) {
    if (rivals.isEmpty()) {
      return List.of(own);
    }
    List<Change> all = new ArrayList<>(rivals);
    all.add(own);
    if (rule.looksUp()) {
      int lowest =
          all.stream().mapToInt(change -> change.level).filter(level -> level > 0).min().orElse(0);
      all.removeIf(change -> change.level > lowest);
    }
    all.sort(Change.OLDEST_FIRST);
    for (int i = folds() ? 1 : Math.max(1, all.size() - 1); i < all.size(); i++) {
      if (Change.OLDEST_FIRST.compare(all.get(i - 1), all.get(i)) == 0) {
        throw Holds.UNCLEAR_VALUES
            .held(
                Column.SEQUENCE_NUMBER.name(),
                file.location(),
                "two writers have given rows of one key the same number")
            .with(Remedy.outsideSql("Run a full compaction."));
      }
    }
    return all;
  }

  /** Leaves out the rows in the file's deletion vector. */
  private void forEachChange(
      Storage storage, StoredFile from, boolean withValues, ObjLongConsumer<Change> action) {
    List<Column> wanted = new ArrayList<>(List.of(Column.SEQUENCE_NUMBER, Column.VALUE_KIND));
    wanted.addAll(rule.key());
    wanted.addAll(rule.order());
    wanted.addAll(withValues ? columns.fromFiles() : List.of());
    Roaring64NavigableMap deleted = from.readDeleted(storage);
    AtomicLong next = new AtomicLong();
    from.read(
        storage,
        wanted,
        row -> {
          long position = next.getAndIncrement();
          if (!deleted.contains(position)) {
            action.accept(new Change(row, rule, from.level()), position);
          }
        });
  }
}
