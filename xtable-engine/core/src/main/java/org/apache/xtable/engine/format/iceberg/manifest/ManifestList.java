package org.apache.xtable.engine.format.iceberg.manifest;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.XTableAccess;
import org.apache.iceberg.types.Types;

/** The manifests of one snapshot. Immutable. */
public final class ManifestList {
  public static final int VERSION_WITH_ROW_IDS = 3;

  private static final Map<Integer, RecordEncoder> ENCODERS = new ConcurrentHashMap<>();

  private final List<ListedManifest> all;
  private final List<ListedManifest> data;
  private final List<ListedManifest> deletes;

  public ManifestList(List<ListedManifest> manifests) {
    List<ListedManifest> ofData = new ArrayList<>();
    List<ListedManifest> ofDeletes = new ArrayList<>();
    for (ListedManifest manifest : manifests) {
      (manifest.content() == ManifestContent.DATA ? ofData : ofDeletes).add(manifest);
    }
    this.all = List.copyOf(manifests);
    this.data = List.copyOf(ofData);
    this.deletes = List.copyOf(ofDeletes);
  }

  public static ManifestList read(InputStream file) throws IOException {
    AvroInput input = new AvroInput(file);
    RecordDecoder decoder =
        RecordDecoder.of(input.schema(), ListedManifest.FIELDS, Types.StructType.of());
    List<ListedManifest> manifests = new ArrayList<>();
    for (AvroInput.Block block = input.next(); block != null; block = input.next()) {
      manifests.add(new ListedManifest(decoder.decode(block)));
    }
    return new ManifestList(manifests);
  }

  public List<ListedManifest> of(ManifestContent content) {
    return content == ManifestContent.DATA ? data : deletes;
  }

  /** How many row ids {@link #numberingRowsFrom} gives out. */
  public long rowsWithoutIds() {
    return data.stream().filter(ManifestList::lacksRowIds).mapToLong(each -> each.liveRows()).sum();
  }

  /** A copy in which every data manifest has a range of row ids, as format version 3 requires. */
  public ManifestList numberingRowsFrom(long firstRowId) {
    List<ListedManifest> numbered = new ArrayList<>();
    long next = firstRowId;
    for (ListedManifest manifest : all) {
      if (lacksRowIds(manifest)) {
        numbered.add(
            new ListedManifest(manifest.values().copy().set(ManifestFile.FIRST_ROW_ID, next)));
        next += manifest.liveRows();
      } else {
        numbered.add(manifest);
      }
    }
    return new ManifestList(numbered);
  }

  private static boolean lacksRowIds(ListedManifest manifest) {
    return manifest.content() == ManifestContent.DATA && manifest.firstRowId() == null;
  }

  /** Leaves the stream open. */
  public void writeTo(OutputStream file, int formatVersion, Snapshot snapshot) throws IOException {
    Map<String, String> header = new HashMap<>();
    header.put("snapshot-id", Long.toString(snapshot.snapshotId()));
    header.put("parent-snapshot-id", String.valueOf(snapshot.parentId()));
    header.put("sequence-number", Long.toString(snapshot.sequenceNumber()));
    header.put("format-version", Integer.toString(formatVersion));
    if (formatVersion >= VERSION_WITH_ROW_IDS) {
      header.put("first-row-id", String.valueOf(snapshot.firstRowId()));
    }
    RecordEncoder encoder =
        ENCODERS.computeIfAbsent(
            formatVersion,
            version ->
                new RecordEncoder(
                    XTableAccess.listSchema(version), "manifest_file", ListedManifest.FIELDS));
    AvroOutput output = new AvroOutput(file, encoder.schema(), header);
    for (ListedManifest manifest : all) {
      output.write(encoder, manifest.values());
    }
    output.endBlock();
  }
}
