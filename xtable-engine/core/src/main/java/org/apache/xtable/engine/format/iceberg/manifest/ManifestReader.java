package org.apache.xtable.engine.format.iceberg.manifest;

import static org.apache.iceberg.DataFile.FIRST_ROW_ID;
import static org.apache.xtable.engine.format.iceberg.manifest.ManifestEntry.ADDED;
import static org.apache.xtable.engine.format.iceberg.manifest.ManifestEntry.DATA_SEQUENCE;
import static org.apache.xtable.engine.format.iceberg.manifest.ManifestEntry.DELETED;
import static org.apache.xtable.engine.format.iceberg.manifest.ManifestEntry.EXISTING;
import static org.apache.xtable.engine.format.iceberg.manifest.ManifestEntry.FILE_SEQUENCE;
import static org.apache.xtable.engine.format.iceberg.manifest.ManifestEntry.SNAPSHOT;
import static org.apache.xtable.engine.format.iceberg.manifest.ManifestEntry.STATUS;

import java.io.EOFException;
import java.io.IOException;
import java.util.Optional;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/** The live entries of a manifest, with what each inherits from the manifest list. */
public final class ManifestReader {
  private final FSDataInputStream file;
  private final ListedManifest manifest;
  private final AvroInput input;
  private final RecordDecoder decoder;
  private @Nullable Long nextRowId;
  private long liveEntries;

  public ManifestReader(FSDataInputStream file, ListedManifest manifest, PartitionSpec spec)
      throws IOException {
    this.file = file;
    this.manifest = manifest;
    this.input = new AvroInput(file);
    this.decoder = RecordDecoder.of(input.schema(), ManifestEntry.FIELDS, spec.partitionType());
    this.nextRowId = manifest.firstRowId();
  }

  /** Empty after the last one. */
  public Optional<ManifestEntry> next() throws IOException {
    for (AvroInput.Block block = input.next(); block != null; block = input.next()) {
      Values entry = decoder.decode(block);
      long status = (Long) entry.required(STATUS);
      if (status == ADDED || status == EXISTING) {
        inherit(entry, status);
        liveEntries++;
        return Optional.of(new ManifestEntry(entry, manifest.partitionSpecId()));
      }
      if (status != DELETED) {
        throw new IOException("an entry has the unknown status " + status);
      }
    }
    requireWhole();
    return Optional.empty();
  }

  private void inherit(Values entry, long status) {
    setIfMissing(entry, SNAPSHOT, manifest.snapshotId());
    // Format version 1 has no sequence numbers, and all count as 0.
    if (status == ADDED || manifest.sequenceNumber() == 0) {
      setIfMissing(entry, DATA_SEQUENCE, manifest.sequenceNumber());
      setIfMissing(entry, FILE_SEQUENCE, manifest.sequenceNumber());
    }
    if (nextRowId == null) {
      entry.set(FIRST_ROW_ID, null);
    } else if (entry.get(FIRST_ROW_ID) == null) {
      entry.set(FIRST_ROW_ID, nextRowId);
      nextRowId += (Long) entry.required(DataFile.RECORD_COUNT);
    }
  }

  private static void setIfMissing(Values entry, NestedField field, @Nullable Long value) {
    if (entry.get(field) == null) {
      entry.set(field, value);
    }
  }

  /**
   * Finds a file that was cut between two blocks. Writers have been known to get either the counts
   * or the length wrong, so it takes both.
   */
  private void requireWhole() throws IOException {
    if (liveEntries < manifest.liveFiles() && file.getPos() < manifest.length()) {
      throw new EOFException("it is cut short");
    }
  }
}
