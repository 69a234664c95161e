package org.apache.xtable.engine.format.iceberg.manifest;

import static org.apache.iceberg.ManifestFile.ADDED_FILES_COUNT;
import static org.apache.iceberg.ManifestFile.ADDED_ROWS_COUNT;
import static org.apache.iceberg.ManifestFile.EXISTING_FILES_COUNT;
import static org.apache.iceberg.ManifestFile.EXISTING_ROWS_COUNT;
import static org.apache.iceberg.ManifestFile.FIRST_ROW_ID;
import static org.apache.iceberg.ManifestFile.LENGTH;
import static org.apache.iceberg.ManifestFile.MANIFEST_CONTENT;
import static org.apache.iceberg.ManifestFile.MIN_SEQUENCE_NUMBER;
import static org.apache.iceberg.ManifestFile.PARTITION_SUMMARIES;
import static org.apache.iceberg.ManifestFile.PARTITION_SUMMARY_TYPE;
import static org.apache.iceberg.ManifestFile.PATH;
import static org.apache.iceberg.ManifestFile.SEQUENCE_NUMBER;
import static org.apache.iceberg.ManifestFile.SNAPSHOT_ID;
import static org.apache.iceberg.ManifestFile.SPEC_ID;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.types.Comparators;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Type.TypeID;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.util.ByteBuffers;
import org.jspecify.annotations.Nullable;

/** A manifest, as its list describes it. Two are equal if they have the same path. */
public final class ListedManifest {
  private static final NestedField HAS_NULL = PARTITION_SUMMARY_TYPE.field("contains_null");
  private static final NestedField HAS_NAN = PARTITION_SUMMARY_TYPE.field("contains_nan");
  private static final NestedField LOWER = PARTITION_SUMMARY_TYPE.field("lower_bound");
  private static final NestedField UPPER = PARTITION_SUMMARY_TYPE.field("upper_bound");

  private static final Set<TypeID> ORDERED =
      EnumSet.of(TypeID.INTEGER, TypeID.LONG, TypeID.DATE, TypeID.TIMESTAMP, TypeID.STRING);

  static final Values.Fields FIELDS = fields();

  private final Values values;
  private final String path;
  private final long length;
  private final int specId;
  private final ManifestContent content;

  private static Values.Fields fields() {
    List<NestedField> all = new ArrayList<>(ManifestFile.schema().columns());
    all.addAll(PARTITION_SUMMARY_TYPE.fields());
    return new Values.Fields(all);
  }

  ListedManifest(Values values) {
    this.values = values;
    this.path = (String) values.required(PATH);
    this.length = (Long) values.required(LENGTH);
    this.specId = Math.toIntExact((Long) values.required(SPEC_ID));
    this.content = ManifestContent.fromId((int) values.number(MANIFEST_CONTENT, 0));
  }

  /** For a snapshot of format version 1 that names its manifests itself, and has no list. */
  public static ListedManifest withoutList(ManifestFile manifest) {
    return new ListedManifest(
        new Values(FIELDS)
            .set(PATH, manifest.path())
            .set(LENGTH, manifest.length())
            .set(SPEC_ID, (long) manifest.partitionSpecId())
            .set(SNAPSHOT_ID, manifest.snapshotId()));
  }

  /** The stored form of one partition field's range. */
  static Values range(ManifestFile.PartitionFieldSummary summary) {
    return new Values(FIELDS)
        .set(HAS_NULL, summary.containsNull())
        .set(HAS_NAN, summary.containsNaN())
        .set(LOWER, ByteBuffers.toByteArray(summary.lowerBound()))
        .set(UPPER, ByteBuffers.toByteArray(summary.upperBound()));
  }

  Values values() {
    return values;
  }

  public String path() {
    return path;
  }

  public long length() {
    return length;
  }

  public int partitionSpecId() {
    return specId;
  }

  public ManifestContent content() {
    return content;
  }

  public long sequenceNumber() {
    return values.number(SEQUENCE_NUMBER, 0);
  }

  public long minSequenceNumber() {
    return values.number(MIN_SEQUENCE_NUMBER, 0);
  }

  /** The snapshot that wrote it. */
  public @Nullable Long snapshotId() {
    return values.number(SNAPSHOT_ID);
  }

  @Nullable Long firstRowId() {
    return values.number(FIRST_ROW_ID);
  }

  /** 0 without counts, which format version 1 allows. */
  public long liveFiles() {
    return values.number(ADDED_FILES_COUNT, 0) + values.number(EXISTING_FILES_COUNT, 0);
  }

  public long liveRows() {
    return values.number(ADDED_ROWS_COUNT, 0) + values.number(EXISTING_ROWS_COUNT, 0);
  }

  /** Returns false only if the manifest's range of partition values excludes this partition. */
  public boolean mayHold(PartitionSpec spec, StructLike partition) {
    List<?> ranges = spec.specId() == specId ? values.list(PARTITION_SUMMARIES) : List.of();
    for (int i = 0; i < ranges.size(); i++) {
      byte[] lower = (byte[]) ((Values) ranges.get(i)).get(LOWER);
      byte[] upper = (byte[]) ((Values) ranges.get(i)).get(UPPER);
      Type type = spec.partitionType().fields().get(i).type();
      Object value = partition.get(i, Object.class);
      if (value != null && ORDERED.contains(type.typeId()) && lower != null && upper != null) {
        Comparator<Object> order = Comparators.forType(type.asPrimitiveType());
        if (order.compare(value, Conversions.fromByteBuffer(type, ByteBuffer.wrap(lower))) < 0
            || order.compare(value, Conversions.fromByteBuffer(type, ByteBuffer.wrap(upper))) > 0) {
          return false;
        }
      }
    }
    return true;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof ListedManifest && path.equals(((ListedManifest) other).path);
  }

  @Override
  public int hashCode() {
    return path.hashCode();
  }
}
