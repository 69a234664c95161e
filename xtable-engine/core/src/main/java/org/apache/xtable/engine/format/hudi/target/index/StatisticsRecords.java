package org.apache.xtable.engine.format.hudi.target.index;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.hudi.common.util.hash.ColumnIndexID;
import org.apache.hudi.common.util.hash.FileIndexID;
import org.apache.hudi.common.util.hash.PartitionIndexID;
import org.apache.xtable.engine.format.hudi.table.TableLayout;
import org.apache.xtable.engine.format.hudi.target.state.MirrorCommit;
import org.apache.xtable.engine.format.hudi.target.state.MirrorConfig;
import org.apache.xtable.engine.format.hudi.target.state.MirrorFile;
import org.apache.xtable.engine.format.hudi.target.state.MirrorFolder;
import org.apache.xtable.engine.format.hudi.target.state.StatisticsColumns;
import org.apache.xtable.engine.memory.Codec;
import org.apache.xtable.engine.memory.MemoryAccount;
import org.apache.xtable.engine.memory.SpillList;
import org.apache.xtable.engine.memory.SpillSorter;
import org.apache.xtable.engine.model.Field;
import org.jspecify.annotations.Nullable;

/** The records of the metadata table's {@code column_stats} partition, for some files. */
public final class StatisticsRecords implements AutoCloseable {
  /** Wider tables share these among their columns, since each takes some memory of its own. */
  private static final int MAX_COLUMN_LISTS = 64;

  private static final Codec<byte[][]> PARTS =
      Codec.of(
          (record, parts) -> {
            record.putLong(parts.length);
            for (byte[] part : parts) {
              record.putBytes(part);
            }
          },
          record -> {
            byte[][] parts = new byte[(int) record.number()][];
            Arrays.setAll(parts, place -> record.bytes());
            return parts;
          });

  private final MemoryAccount memory;

  private final SpillSorter<MirrorFile> filesByKey;
  private final MetadataRecords records = new MetadataRecords();
  private @Nullable CarriedStatistics carried;
  private String lastPartition = "";
  private String lastPartitionId = "";

  public StatisticsRecords(MemoryAccount memory) {
    this.memory = memory;

    this.filesByKey = new SpillSorter<>(memory, MirrorFile.CODEC);
  }

  /** A file with no bounds gets no records, and readers never skip it. */
  public void add(MirrorFile file, MirrorConfig config) {
    if (file.hasRanges()) {
      String partition = FileListings.partitionKey(file.path(), config);
      if (lastPartitionId.isEmpty() || !partition.equals(lastPartition)) {
        lastPartition = partition;
        lastPartitionId = partitionId(partition);
      }
      filesByKey.add(lastPartitionId + fileId(TableLayout.nameOf(file.path())), file);
    }
  }

  /** Keeps the parent's records too, as far as their files are in the new index. */
  public void carryOver(MirrorFolder folder, MirrorCommit parent, FileIndex next) {
    carried = new CarriedStatistics(folder, parent, next);
  }

  void appendTo(RecordSink output, MirrorCommit commit) throws IOException {
    if (carried == null) {
      appendOwn(output, commit, commit.writesBase());
    } else {
      carried.appendTo(output, sink -> appendOwn(sink, commit, false));
    }
  }

  boolean isEmpty() {
    return filesByKey.isEmpty();
  }

  /** Keys are hashes of the column, the partition and the file, in that order. */
  private void appendOwn(RecordSink output, MirrorCommit commit, boolean coversAllColumns)
      throws IOException {
    StatisticsColumns columns = commit.compaction().statistics();
    SortedMap<String, String> columnsById = new TreeMap<>();
    columns.indexed().forEach(column -> columnsById.put(columnId(column), column));
    if (coversAllColumns) {
      columns.others().forEach(column -> columnsById.put(columnId(column), column));
      // No reader asks for a column with no name. Its record keeps the file from being empty.
      columnsById.put(columnId(""), "");
    }
    List<String> indexed = List.copyOf(columns.indexed());
    try (ByColumn files = new ByColumn(indexed, commit.fields())) {
      for (Map.Entry<String, String> column : columnsById.entrySet()) {
        byte[] name = column.getValue().getBytes(UTF_8);
        int place = Collections.binarySearch(indexed, column.getValue());
        if (place >= 0) {
          files.appendTo(output, column.getKey().getBytes(UTF_8), name, place);
        } else {
          // Hudi 0.14 takes every column for indexed, so it needs a record that says "unknown". The
          // record is in a made-up partition, which Hudi 0.14 reads and Hudi 1.x does not.
          byte[] key = (column.getKey() + partitionId("/") + fileId("")).getBytes(UTF_8);
          output.append(key, records.statistics(new byte[0], name, records.unknownRange()));
        }
      }
    }
  }

  @Override
  public void close() {
    filesByKey.close();
  }

  /** The sorted files, split so that one column can be read without most of the others. */
  private final class ByColumn implements AutoCloseable {
    private final SpillList<byte[][]> keysAndNames = new SpillList<>(memory, PARTS);
    private final List<SpillList<byte[][]>> ranges = new ArrayList<>();
    private final int columnsPerList;

    ByColumn(List<String> columns, List<Field> schema) {
      this.columnsPerList = columns.size() / MAX_COLUMN_LISTS + 1;
      for (int first = 0; first < columns.size(); first += columnsPerList) {
        ranges.add(new SpillList<>(memory, PARTS));
      }
      Map<String, Integer> inSchema = new HashMap<>();
      schema.forEach(field -> inSchema.put(field.name(), inSchema.size()));
      int[] positions = new int[columns.size()];
      Arrays.setAll(positions, place -> inSchema.getOrDefault(columns.get(place), -1));
      filesByKey.forEach(entry -> split(entry.getKey(), entry.getValue(), positions));
    }

    private void split(String key, MirrorFile file, int[] positions) {
      byte[] name = TableLayout.nameOf(file.path()).getBytes(UTF_8);
      keysAndNames.add(new byte[][] {key.getBytes(UTF_8), name});
      for (int first = 0; first < positions.length; first += columnsPerList) {
        byte[][] parts = new byte[Math.min(columnsPerList, positions.length - first)][];
        for (int part = 0; part < parts.length; part++) {
          int position = positions[first + part];
          parts[part] = position < 0 ? new byte[0] : file.range(position);
        }
        ranges.get(first / columnsPerList).add(parts);
      }
    }

    void appendTo(RecordSink output, byte[] id, byte[] column, int place) throws IOException {
      byte[] unknown = records.unknownRange();
      Iterator<byte[][]> parts = ranges.get(place / columnsPerList).iterator();
      for (byte[][] file : keysAndNames) {
        byte[] key = Arrays.copyOf(id, id.length + file[0].length);
        System.arraycopy(file[0], 0, key, id.length, file[0].length);
        byte[] range = parts.next()[place % columnsPerList];
        output.append(
            key, records.statistics(file[1], column, range.length == 0 ? unknown : range));
      }
    }

    @Override
    public void close() {
      keysAndNames.close();
      ranges.forEach(SpillList::close);
    }
  }

  /** What follows the column's id in the key of each of a file's records. */
  static String fileKey(String path, MirrorConfig config) {
    return partitionId(FileListings.partitionKey(path, config)) + fileId(TableLayout.nameOf(path));
  }

  static String columnId(String column) {
    return new ColumnIndexID(column).asBase64EncodedString();
  }

  private static String partitionId(String key) {
    return new PartitionIndexID(key).asBase64EncodedString();
  }

  private static String fileId(String name) {
    return new FileIndexID(name).asBase64EncodedString();
  }
}
