package org.apache.xtable.engine.parquet.footer;

import static org.apache.xtable.engine.parquet.footer.CompactReader.BINARY;
import static org.apache.xtable.engine.parquet.footer.CompactReader.END;
import static org.apache.xtable.engine.parquet.footer.CompactReader.LIST;
import static org.apache.xtable.engine.parquet.footer.CompactReader.LONG;
import static org.apache.xtable.engine.parquet.footer.CompactReader.STRUCT;

import java.nio.ByteBuffer;
import org.apache.parquet.format.Statistics;
import org.apache.parquet.format.converter.ParquetMetadataConverter;
import org.apache.xtable.engine.storage.io.MalformedException;
import org.jspecify.annotations.Nullable;

/**
 * The row count and the statistics of a file, from the bytes of its footer. Parquet's own converter
 * decides which bounds can be trusted.
 */
public final class RowGroups {
  private static final ParquetMetadataConverter CONVERTER = new ParquetMetadataConverter();

  // The field ids of parquet.thrift.
  private static final int GROUP_CHUNKS = 1;
  private static final int GROUP_ROWS = 3;
  private static final int CHUNK_METADATA = 3;
  private static final int METADATA_PATH = 3;
  private static final int METADATA_VALUES = 5;
  private static final int METADATA_STATISTICS = 12;
  private static final int OLD_MAX = 1;
  private static final int OLD_MIN = 2;
  private static final int NULL_COUNT = 3;
  private static final int MAX = 5;
  private static final int MIN = 6;

  private final Leaves leaves;
  private final @Nullable ColumnSummary[] columns;
  private long recordCount;

  /** The leaves must be those of this footer. */
  public RowGroups(byte[] footer, Leaves leaves) {
    this.leaves = leaves;
    this.columns = new ColumnSummary[leaves.count()];
    CompactReader reader = new CompactReader(footer);
    for (int field = reader.nextField(0); field != END; field = reader.nextField(field)) {
      if (field == FooterOutline.ROW_GROUPS_FIELD && reader.holds(LIST)) {
        readGroups(reader);
        return;
      }
      reader.skipField();
    }
    throw reader.malformed();
  }

  public long recordCount() {
    return recordCount;
  }

  /** Null if the file has no chunk of that leaf. */
  public @Nullable ColumnSummary column(int leaf) {
    return leaf == Leaves.NONE ? null : columns[leaf];
  }

  private void readGroups(CompactReader reader) {
    int count = reader.nextList(STRUCT);
    for (int group = 0; group < count; group++) {
      readGroup(reader, group);
    }
    for (ColumnSummary column : columns) {
      if (column != null) {
        column.requireLastRowGroup(count - 1);
      }
    }
  }

  private void readGroup(CompactReader reader, int group) {
    long rows = -1;
    for (int field = reader.nextField(0); field != END; field = reader.nextField(field)) {
      if (field == GROUP_CHUNKS && reader.holds(LIST)) {
        int count = reader.nextList(STRUCT);
        for (int chunk = 0; chunk < count; chunk++) {
          readChunk(reader, group, chunk);
        }
      } else if (field == GROUP_ROWS && reader.holds(LONG)) {
        rows = reader.nextLong();
      } else {
        reader.skipField();
      }
    }
    if (rows < 0) {
      throw reader.malformed();
    }
    recordCount += rows;
  }

  private void readChunk(CompactReader reader, int group, int chunk) {
    for (int field = reader.nextField(0); field != END; field = reader.nextField(field)) {
      if (field == CHUNK_METADATA && reader.holds(STRUCT)) {
        readMetadata(reader, group, chunk);
      } else {
        reader.skipField();
      }
    }
  }

  private void readMetadata(CompactReader reader, int group, int chunk) {
    int leaf = Leaves.NONE;
    long values = -1;
    Statistics stored = new Statistics();
    for (int field = reader.nextField(0); field != END; field = reader.nextField(field)) {
      if (field == METADATA_PATH && reader.holds(LIST)) {
        leaf = leaves.read(reader, chunk);
      } else if (field == METADATA_VALUES && reader.holds(LONG)) {
        values = reader.nextLong();
      } else if (field == METADATA_STATISTICS && reader.holds(STRUCT)) {
        readStatistics(reader, stored);
      } else {
        reader.skipField();
      }
    }
    if (values < 0) {
      throw reader.malformed();
    }
    if (leaf != Leaves.NONE) {
      add(leaf, group, stored, values);
    }
  }

  private static void readStatistics(CompactReader reader, Statistics stored) {
    for (int field = reader.nextField(0); field != END; field = reader.nextField(field)) {
      if (field == NULL_COUNT && reader.holds(LONG)) {
        stored.setNull_count(reader.nextLong());
      } else if (!reader.holds(BINARY)) {
        reader.skipField();
      } else if (field == MIN) {
        stored.min_value = ByteBuffer.wrap(reader.nextBinary());
      } else if (field == MAX) {
        stored.max_value = ByteBuffer.wrap(reader.nextBinary());
      } else if (field == OLD_MIN) {
        stored.min = ByteBuffer.wrap(reader.nextBinary());
      } else if (field == OLD_MAX) {
        stored.max = ByteBuffer.wrap(reader.nextBinary());
      } else {
        reader.skipField();
      }
    }
  }

  private void add(int leaf, int group, Statistics stored, long values) {
    org.apache.parquet.column.statistics.Statistics<?> part =
        MalformedException.parsing(
            null,
            () -> CONVERTER.fromParquetStatistics(leaves.writer(), stored, leaves.type(leaf)));
    ColumnSummary column = columns[leaf];
    if (column == null) {
      columns[leaf] = new ColumnSummary(group, part, values);
    } else {
      column.add(group, part, values);
    }
  }
}
