package org.apache.xtable.engine.format.hudi.target.index;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toList;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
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
import org.apache.xtable.engine.format.hudi.target.state.StatisticsColumns;
import org.apache.xtable.engine.model.Field;

/** The records of the metadata table's {@code column_stats} partition, for some files. */
public final class StatisticsRecords {
  private final MirrorCommit commit;

  private final List<KeyedFile> filesByKey = new ArrayList<>();
  private final MetadataRecords records = new MetadataRecords();

  /** A file with the bytes that all of its records share. */
  private static final class KeyedFile {
    private final byte[] key;
    private final byte[] name;
    private final MirrorFile file;

    KeyedFile(String key, String name, MirrorFile file) {
      this.key = key.getBytes(UTF_8);
      this.name = name.getBytes(UTF_8);
      this.file = file;
    }
  }

  /** A file with no bounds gets no records, and readers never skip it. */
  public StatisticsRecords(MirrorCommit commit, List<MirrorFile> files) {
    this.commit = commit;

    Map<String, String> partitionIds = new HashMap<>();
    for (MirrorFile file : files) {
      if (file.hasRanges()) {
        String partition = FileListings.partitionKey(file.path(), commit.config());
        String partitionId =
            partitionIds.computeIfAbsent(partition, StatisticsRecords::partitionId);
        String name = TableLayout.nameOf(file.path());
        filesByKey.add(new KeyedFile(partitionId + fileId(name), name, file));
      }
    }
    filesByKey.sort((one, other) -> Arrays.compareUnsigned(one.key, other.key));
  }

  boolean isEmpty() {
    return filesByKey.isEmpty() || commit.compaction().statistics().indexed().isEmpty();
  }

  /** Keys are hashes of the column, the partition and the file, in that order. */
  void appendTo(HFileOutput output) throws IOException {
    StatisticsColumns columns = commit.compaction().statistics();
    SortedMap<String, String> columnsById = new TreeMap<>();
    columns.indexed().forEach(column -> columnsById.put(columnId(column), column));
    if (commit.writesBase()) {
      columns.others().forEach(column -> columnsById.put(columnId(column), column));
      // No reader asks for a column with no name. Its record keeps the file from being empty.
      columnsById.put(columnId(""), "");
    }
    for (Map.Entry<String, String> column : columnsById.entrySet()) {
      if (columns.indexed().contains(column.getValue())) {
        appendFiles(column.getKey(), column.getValue(), output);
      } else {
        // Hudi 0.14 takes every column for indexed, so it needs a record that says "unknown". The
        // record is in a made-up partition, which Hudi 0.14 reads and Hudi 1.x does not.
        byte[] key = (column.getKey() + partitionId("/") + fileId("")).getBytes(UTF_8);
        byte[] name = column.getValue().getBytes(UTF_8);
        output.append(key, records.statistics(new byte[0], name, records.unknownRange()));
      }
    }
  }

  private void appendFiles(String columnId, String column, HFileOutput output) throws IOException {
    int position = commit.fields().stream().map(Field::name).collect(toList()).indexOf(column);
    byte[] name = column.getBytes(UTF_8);
    byte[] id = columnId.getBytes(UTF_8);
    byte[] unknown = records.unknownRange();
    for (KeyedFile keyed : filesByKey) {
      byte[] key = Arrays.copyOf(id, id.length + keyed.key.length);
      System.arraycopy(keyed.key, 0, key, id.length, keyed.key.length);
      byte[] range = position < 0 ? unknown : keyed.file.range(position).orElse(unknown);
      output.append(key, records.statistics(keyed.name, name, range));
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
