package org.apache.xtable.engine.format.iceberg.equality;

import static java.util.stream.Collectors.toList;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.apache.xtable.engine.format.iceberg.manifest.ManifestEntry;
import org.apache.xtable.engine.format.iceberg.metadata.IcebergHolds;
import org.apache.xtable.engine.format.iceberg.metadata.NonParquetFile;
import org.apache.xtable.engine.model.DataFile;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.parallel.Parallel;
import org.apache.xtable.engine.parquet.keys.IncomparableKeyException;
import org.apache.xtable.engine.parquet.keys.KeyColumn;
import org.apache.xtable.engine.parquet.keys.KeySet;
import org.apache.xtable.engine.storage.Storage;
import org.apache.xtable.engine.task.FileTask;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

/**
 * Looks for the keys of some delete files in some data files, on the driver or on an executor. It
 * reads each file once, unless the keys do not fit in memory: then it takes a part of them at a
 * time.
 */
final class KeySearch implements Serializable {
  /** Its result is the matching rows of each data file. */
  static final FileTask<KeySearch, Roaring64NavigableMap[]> TASK =
      (search, storage) -> search.new Run(storage).run();

  private static final long serialVersionUID = 1L;

  /** Any JVM can spare this much, and with less the data files would be read too many times. */
  private static final long FEWEST_KEY_BYTES = 1 << 20;

  /** An executor's tasks share no account, so each keeps to a small part of the heap. */
  private static final int PARTS_OF_HEAP = 16;

  private static final int ROWS_BETWEEN_CHECKS = 4096;

  private final List<KeyColumn> columns;
  private final List<Keys> deletes;
  private final List<Rows> files;

  /** The delete files come in the order of their sequence numbers. */
  KeySearch(List<KeyColumn> columns, List<Keys> deletes, List<Rows> files) {
    this.columns = columns;
    this.deletes = deletes;
    this.files = new ArrayList<>(files);
  }

  /** A delete file. */
  static final class Keys implements Serializable {
    private static final long serialVersionUID = 1L;

    private final String location;
    private final long size;

    /** Null for a Parquet file. */
    private final @Nullable KeyRows rows;

    Keys(EqualityDelete delete) {
      ManifestEntry file = delete.file;
      if (file.isEncrypted()) {
        throw IcebergHolds.ENCRYPTED.held(file.location());
      }
      this.location = file.location();
      this.size = file.fileSizeInBytes();
      this.rows =
          NonParquetFile.isOne(file)
              ? new KeyRows(new NonParquetFile(file, null), delete.key)
              : null;
    }
  }

  /** A data file, and the index of the first delete file that applies to it. */
  static final class Rows implements Serializable {
    private static final long serialVersionUID = 1L;

    private final String location;
    private final long size;
    private final Map<Integer, @Nullable Serializable> constants;
    private final int firstDelete;

    /** Null for a Parquet file. */
    private final @Nullable KeyRows rows;

    Rows(DataFile file, EqualityKey key, int firstDelete) {
      this.location = file.location().toString();
      this.size = file.size();
      this.constants = PendingDeletes.of(file).constantsOf(key);
      this.firstDelete = firstDelete;
      NonParquetFile nonParquet = PendingDeletes.of(file).nonParquet;
      this.rows = nonParquet == null ? null : new KeyRows(nonParquet, key);
    }
  }

  private final class Run {
    private final Storage storage;
    private final KeySet keys = new KeySet(columns);
    private final Roaring64NavigableMap[] found = new Roaring64NavigableMap[files.size()];

    Run(Storage storage) {
      this.storage = storage;
      Arrays.setAll(found, file -> new Roaring64NavigableMap());
    }

    Roaring64NavigableMap[] run() {
      Storage ahead =
          storage.readingAhead(deletes, each -> storage.locate(each.location), each -> each.size);
      try {
        for (int delete = 0; delete < deletes.size(); delete++) {
          load(ahead, delete);
        }
        search(deletes.size() - 1);
        return found;
      } catch (IncomparableKeyException e) {
        throw IcebergHolds.EQUALITY_DELETES.held(e.column());
      } finally {
        storage.memory().release(this);
      }
    }

    private void load(Storage ahead, int index) {
      Keys delete = deletes.get(index);
      Location file = storage.locate(delete.location);
      if (delete.rows == null) {
        keys.addAll(ahead, file, delete.size, index, () -> searchIfFull(index));
        return;
      }
      AtomicLong rows = new AtomicLong();
      delete.rows.forEachKey(
          ahead,
          key -> {
            keys.add(key, index);
            if (rows.getAndIncrement() % ROWS_BETWEEN_CHECKS == 0) {
              searchIfFull(index);
            }
          });
    }

    private void searchIfFull(int lastDelete) {
      long bytes = keys.heapBytes();
      // Half as much again is needed while a table grows.
      boolean fits =
          storage.memory().mayBuffer(this, bytes + bytes / 2)
              && bytes < Runtime.getRuntime().maxMemory() / PARTS_OF_HEAP;
      if (!fits && bytes > FEWEST_KEY_BYTES) {
        search(lastDelete);
        keys.clear();
      }
    }

    private void search(int lastDelete) {
      if (keys.isEmpty()) {
        return;
      }
      keys.seal();
      Parallel.forEach(
          IntStream.range(0, files.size())
              .filter(file -> files.get(file).firstDelete <= lastDelete)
              .boxed()
              .collect(toList()),
          file -> search(files.get(file), found[file]));
    }

    private void search(Rows file, Roaring64NavigableMap result) {
      KeySet.Matches matches =
          (position, delete) -> {
            if (delete >= file.firstDelete) {
              result.addLong(position);
            }
          };
      if (file.rows == null) {
        keys.find(storage, new Location(file.location), file.size, file.constants, matches);
        return;
      }
      AtomicLong position = new AtomicLong();
      file.rows.forEachKey(
          storage, key -> keys.find(key, file.constants, position.getAndIncrement(), matches));
    }
  }
}
