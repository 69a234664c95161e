package org.apache.xtable.engine.format.iceberg.manifest;

import static java.util.stream.Collectors.toList;
import static org.apache.xtable.engine.format.iceberg.manifest.ManifestEntry.ADDED;
import static org.apache.xtable.engine.format.iceberg.manifest.ManifestEntry.DATA_SEQUENCE;
import static org.apache.xtable.engine.format.iceberg.manifest.ManifestEntry.DELETED;
import static org.apache.xtable.engine.format.iceberg.manifest.ManifestEntry.EXISTING;
import static org.apache.xtable.engine.format.iceberg.manifest.ManifestEntry.FILE_SEQUENCE;
import static org.apache.xtable.engine.format.iceberg.manifest.ManifestEntry.SNAPSHOT;
import static org.apache.xtable.engine.format.iceberg.manifest.ManifestEntry.STATUS;

import java.io.IOException;
import java.io.UncheckedIOException;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.XTableAccess;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.PositionOutputStream;
import org.jspecify.annotations.Nullable;

/** Writes one manifest of a new snapshot. */
public final class ManifestWriter {
  private final ManifestFormat format;
  private final String path;
  private final long snapshotId;
  private final long sequenceNumber;
  private final PositionOutputStream file;
  private final AvroOutput output;
  private final XTableAccess.PartitionRanges partitions;

  /** By status. */
  private final long[] files = new long[3];

  private final long[] rows = new long[3];
  private long leastSequenceNumber;

  public ManifestWriter(
      ManifestFormat format, OutputFile target, long snapshotId, long sequenceNumber) {
    this.format = format;
    this.path = target.location();
    this.snapshotId = snapshotId;
    this.sequenceNumber = sequenceNumber;
    this.leastSequenceNumber = sequenceNumber;
    this.partitions = new XTableAccess.PartitionRanges(format.spec);
    this.file = target.create();
    try {
      this.output = new AvroOutput(file, format.encoder.schema(), format.header);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The file inherits the snapshot's sequence number. */
  public void add(ManifestEntry entry) {
    write(entry, ADDED, snapshotId, null, null);
  }

  /** Lists a file that an earlier snapshot added. */
  public void keep(
      ManifestEntry entry, long addedBy, long dataSequence, @Nullable Long fileSequence) {
    leastSequenceNumber = Math.min(leastSequenceNumber, dataSequence);
    write(entry, EXISTING, addedBy, dataSequence, fileSequence);
  }

  public void delete(ManifestEntry entry) {
    write(
        entry.withoutStatistics(),
        DELETED,
        snapshotId,
        entry.dataSequenceNumber(),
        entry.fileSequenceNumber());
  }

  private void write(
      ManifestEntry entry,
      long status,
      long snapshot,
      @Nullable Long dataSequence,
      @Nullable Long fileSequence) {
    Values record = entry.copyOfValues().set(STATUS, status).set(SNAPSHOT, snapshot);
    record.set(DATA_SEQUENCE, dataSequence).set(FILE_SEQUENCE, fileSequence);
    try {
      output.write(format.encoder, record);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    files[(int) status]++;
    rows[(int) status] += entry.recordCount();
    partitions.add(entry.partition());
  }

  /** Closes the file, and returns its record for the manifest list. */
  public ListedManifest finish() {
    long length;
    try (file) {
      output.endBlock();
      length = file.getPos();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    Values record =
        new Values(ListedManifest.FIELDS)
            .set(ManifestFile.PATH, path)
            .set(ManifestFile.LENGTH, length)
            .set(ManifestFile.SPEC_ID, (long) format.spec.specId())
            .set(ManifestFile.MANIFEST_CONTENT, (long) format.content.id())
            .set(ManifestFile.SEQUENCE_NUMBER, sequenceNumber)
            .set(ManifestFile.MIN_SEQUENCE_NUMBER, leastSequenceNumber)
            .set(ManifestFile.SNAPSHOT_ID, snapshotId)
            .set(ManifestFile.ADDED_FILES_COUNT, files[(int) ADDED])
            .set(ManifestFile.ADDED_ROWS_COUNT, rows[(int) ADDED])
            .set(ManifestFile.EXISTING_FILES_COUNT, files[(int) EXISTING])
            .set(ManifestFile.EXISTING_ROWS_COUNT, rows[(int) EXISTING])
            .set(ManifestFile.DELETED_FILES_COUNT, files[(int) DELETED])
            .set(ManifestFile.DELETED_ROWS_COUNT, rows[(int) DELETED])
            .set(
                ManifestFile.PARTITION_SUMMARIES,
                partitions.summaries().stream().map(ListedManifest::range).collect(toList()));
    return new ListedManifest(record);
  }
}
