package org.apache.xtable.engine.format.iceberg.manifest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toList;
import static org.apache.iceberg.DataFile.CONTENT;
import static org.apache.iceberg.DataFile.CONTENT_OFFSET;
import static org.apache.iceberg.DataFile.CONTENT_SIZE;
import static org.apache.iceberg.DataFile.EQUALITY_IDS;
import static org.apache.iceberg.DataFile.FILE_FORMAT;
import static org.apache.iceberg.DataFile.FILE_PATH;
import static org.apache.iceberg.DataFile.FILE_SIZE;
import static org.apache.iceberg.DataFile.FIRST_ROW_ID;
import static org.apache.iceberg.DataFile.KEY_METADATA;
import static org.apache.iceberg.DataFile.LOWER_BOUNDS;
import static org.apache.iceberg.DataFile.NAN_VALUE_COUNTS;
import static org.apache.iceberg.DataFile.NULL_VALUE_COUNTS;
import static org.apache.iceberg.DataFile.RECORD_COUNT;
import static org.apache.iceberg.DataFile.REFERENCED_DATA_FILE;
import static org.apache.iceberg.DataFile.SORT_ORDER_ID;
import static org.apache.iceberg.DataFile.SPLIT_OFFSETS;
import static org.apache.iceberg.DataFile.UPPER_BOUNDS;
import static org.apache.iceberg.DataFile.VALUE_COUNTS;

import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/** A data file or a delete file, as a manifest lists it. Immutable. */
public final class ManifestEntry {
  static final long EXISTING = 0;
  static final long ADDED = 1;
  static final long DELETED = 2;

  static final NestedField STATUS = NestedField.required(0, "status", Types.IntegerType.get());
  static final NestedField SNAPSHOT = NestedField.optional(1, "snapshot_id", Types.LongType.get());
  static final NestedField DATA_SEQUENCE =
      NestedField.optional(3, "sequence_number", Types.LongType.get());
  static final NestedField FILE_SEQUENCE =
      NestedField.optional(4, "file_sequence_number", Types.LongType.get());
  private static final NestedField PARTITION =
      NestedField.required(DataFile.PARTITION_ID, DataFile.PARTITION_NAME, Types.StructType.of());
  private static final List<NestedField> STATISTICS =
      List.of(VALUE_COUNTS, NULL_VALUE_COUNTS, NAN_VALUE_COUNTS, LOWER_BOUNDS, UPPER_BOUNDS);

  /** All but the columns' sizes, which no mirror has. */
  static final Values.Fields FIELDS =
      new Values.Fields(
          List.of(
              STATUS,
              SNAPSHOT,
              DATA_SEQUENCE,
              FILE_SEQUENCE,
              NestedField.required(2, "data_file", Types.StructType.of()),
              CONTENT,
              FILE_PATH,
              FILE_FORMAT,
              PARTITION,
              RECORD_COUNT,
              FILE_SIZE,
              VALUE_COUNTS,
              NULL_VALUE_COUNTS,
              NAN_VALUE_COUNTS,
              LOWER_BOUNDS,
              UPPER_BOUNDS,
              KEY_METADATA,
              SPLIT_OFFSETS,
              EQUALITY_IDS,
              SORT_ORDER_ID,
              FIRST_ROW_ID,
              REFERENCED_DATA_FILE,
              CONTENT_OFFSET,
              CONTENT_SIZE));

  private static final int PATH_COLUMN_ID = MetadataColumns.DELETE_FILE_PATH.fieldId();
  private static final List<FileContent> CONTENTS =
      List.of(FileContent.DATA, FileContent.POSITION_DELETES, FileContent.EQUALITY_DELETES);
  private static final long BYTES_WITHOUT_STATISTICS = 1000;

  private final Values values;
  private final int specId;
  private final FileContent content;
  private final String location;
  private final FileFormat format;
  private final StructLike partition;
  private final long recordCount;
  private final long fileSize;

  ManifestEntry(Values values, int specId) {
    this.values = values;
    this.specId = specId;
    this.content = CONTENTS.get((int) values.number(CONTENT, 0));
    this.location = (String) values.required(FILE_PATH);
    String formatName = (String) values.required(FILE_FORMAT);
    this.format =
        formatName.equals(FileFormat.PARQUET.name())
            ? FileFormat.PARQUET
            : FileFormat.fromString(formatName);
    this.partition = (StructLike) values.required(PARTITION);
    this.recordCount = (Long) values.required(RECORD_COUNT);
    this.fileSize = (Long) values.required(FILE_SIZE);
  }

  /** Describes a file that a mirror is to gain. */
  public static final class Builder {
    private final Values values = new Values(FIELDS);
    private final int specId;

    public Builder(String location, int specId, StructLike partition, long recordCount) {
      this.specId = specId;
      values.set(FILE_PATH, location).set(PARTITION, partition).set(RECORD_COUNT, recordCount);
    }

    public Builder counts(ColumnValues all, ColumnValues nulls, ColumnValues nans) {
      values.set(VALUE_COUNTS, all).set(NULL_VALUE_COUNTS, nulls).set(NAN_VALUE_COUNTS, nans);
      return this;
    }

    public Builder bounds(ColumnValues lower, ColumnValues upper) {
      values.set(LOWER_BOUNDS, lower).set(UPPER_BOUNDS, upper);
      return this;
    }

    public ManifestEntry ofData(long size) {
      values.set(SORT_ORDER_ID, 0L);
      return build(FileContent.DATA, FileFormat.PARQUET, size);
    }

    public ManifestEntry ofPositionDeletes(String dataFile, long size) {
      // Older readers ignore the referenced data file, and take it from equal bounds on the path.
      ColumnValues path =
          new ColumnValues.Builder().putBound(PATH_COLUMN_ID, dataFile.getBytes(UTF_8)).build();
      values.set(REFERENCED_DATA_FILE, dataFile);
      return bounds(path, path).build(FileContent.POSITION_DELETES, FileFormat.PARQUET, size);
    }

    public ManifestEntry ofVector(String dataFile, long size, long offset, long length) {
      values.set(REFERENCED_DATA_FILE, dataFile);
      values.set(CONTENT_OFFSET, offset).set(CONTENT_SIZE, length);
      return build(FileContent.POSITION_DELETES, FileFormat.PUFFIN, size);
    }

    private ManifestEntry build(FileContent content, FileFormat format, long size) {
      values.set(CONTENT, (long) content.id()).set(FILE_FORMAT, format.name());
      return new ManifestEntry(values.set(FILE_SIZE, size), specId);
    }
  }

  Values copyOfValues() {
    return values.copy();
  }

  public ManifestEntry withoutStatistics() {
    Values copy = values.copy();
    STATISTICS.forEach(field -> copy.set(field, null));
    return new ManifestEntry(copy, specId);
  }

  /** A copy with the statistics of just these columns. */
  public ManifestEntry withStatisticsOf(List<Integer> columns) {
    int[] ids = columns.stream().mapToInt(id -> id).distinct().sorted().toArray();
    Values copy = values.copy();
    STATISTICS.forEach(field -> copy.set(field, statistic(field).only(ids)));
    return new ManifestEntry(copy, specId);
  }

  public long heapBytes() {
    long bytes = BYTES_WITHOUT_STATISTICS;
    for (NestedField field : STATISTICS) {
      bytes += statistic(field).encodedSize();
    }
    return bytes;
  }

  /** The snapshot that added the file. */
  public long snapshotId() {
    return (Long) values.required(SNAPSHOT);
  }

  /** Deletes apply by this number. An entry has one once it has been committed. */
  public long dataSequenceNumber() {
    return (Long) values.required(DATA_SEQUENCE);
  }

  /** That of the commit that added the file. Early writers left it out. */
  public @Nullable Long fileSequenceNumber() {
    return values.number(FILE_SEQUENCE);
  }

  public int specId() {
    return specId;
  }

  public FileContent content() {
    return content;
  }

  public String location() {
    return location;
  }

  public FileFormat format() {
    return format;
  }

  public StructLike partition() {
    return partition;
  }

  public long recordCount() {
    return recordCount;
  }

  public long fileSizeInBytes() {
    return fileSize;
  }

  public ColumnValues valueCounts() {
    return statistic(VALUE_COUNTS);
  }

  public ColumnValues nullValueCounts() {
    return statistic(NULL_VALUE_COUNTS);
  }

  public ColumnValues nanValueCounts() {
    return statistic(NAN_VALUE_COUNTS);
  }

  public ColumnValues lowerBounds() {
    return statistic(LOWER_BOUNDS);
  }

  public ColumnValues upperBounds() {
    return statistic(UPPER_BOUNDS);
  }

  private ColumnValues statistic(NestedField field) {
    return Objects.requireNonNullElse((ColumnValues) values.get(field), ColumnValues.NONE);
  }

  public boolean isEncrypted() {
    return values.get(KEY_METADATA) != null;
  }

  public boolean hasSeveralRowGroups() {
    return values.list(SPLIT_OFFSETS).size() > 1;
  }

  public List<Integer> equalityFieldIds() {
    return values.list(EQUALITY_IDS).stream().map(id -> ((Long) id).intValue()).collect(toList());
  }

  /** The one data file whose rows a position delete file names. Null if there may be several. */
  public @Nullable String referencedDataFile() {
    if (content != FileContent.POSITION_DELETES) {
      return null;
    }
    String named = (String) values.get(REFERENCED_DATA_FILE);
    if (named != null) {
      return named;
    }
    byte[] lower = lowerBounds().bound(PATH_COLUMN_ID);
    return lower != null && Arrays.equals(lower, upperBounds().bound(PATH_COLUMN_ID))
        ? new String(lower, UTF_8)
        : null;
  }

  /** Where a deletion vector starts in its file. */
  public @Nullable Long contentOffset() {
    return values.number(CONTENT_OFFSET);
  }

  public @Nullable Long contentSizeInBytes() {
    return values.number(CONTENT_SIZE);
  }
}
