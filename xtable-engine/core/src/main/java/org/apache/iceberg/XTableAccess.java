package org.apache.iceberg;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.avro.Avro;
import org.apache.iceberg.avro.InternalReader;
import org.apache.iceberg.avro.InternalWriter;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.OutputFile;
import org.jspecify.annotations.Nullable;

/**
 * The package-private parts of Iceberg that writing a snapshot by hand needs. Iceberg's commit API
 * uses global thread pools, which are gone once the JVM shuts down.
 */
public final class XTableAccess {
  /** Receives a live entry's file, which is reused for the next entry unless it is copied. */
  public interface EntryVisitor<F> {
    void visit(F file, long addedBySnapshot);
  }

  static {
    // Iceberg compresses manifests at level 9, which would be over a third of a first sync.
    InternalData.register(
        FileFormat.AVRO,
        file ->
            Avro.write(file)
                .createWriterFunc(InternalWriter::create)
                .set(TableProperties.AVRO_COMPRESSION_LEVEL, "1"),
        file -> Avro.read(file).createResolvingReader(InternalReader::create));
  }

  private XTableAccess() {}

  public static ManifestWriter<DataFile> dataManifest(
      TableMetadata table, int specId, OutputFile file, long snapshotId) {
    return ManifestFiles.write(table.formatVersion(), table.spec(specId), file, snapshotId);
  }

  public static ManifestWriter<DeleteFile> deleteManifest(
      TableMetadata table, int specId, OutputFile file, long snapshotId) {
    return ManifestFiles.writeDeleteManifest(
        table.formatVersion(), table.spec(specId), file, snapshotId);
  }

  /** Each live entry's file, with the snapshot that added it. */
  public static <F extends ContentFile<F>> CloseableIterable<Map.Entry<F, Long>> liveEntries(
      ManifestReader<F> manifest) {
    return CloseableIterable.transform(
        manifest.liveEntries(), entry -> Map.entry(entry.file(), entry.snapshotId()));
  }

  /** Writes a manifest list, and returns the snapshot that it belongs to. */
  public static Snapshot writeSnapshot(
      TableMetadata table,
      long snapshotId,
      @Nullable Long parentId,
      long sequenceNumber,
      long timestampMillis,
      String operation,
      Map<String, String> summary,
      List<ManifestFile> manifests,
      OutputFile manifestList)
      throws IOException {

    ManifestListWriter writer =
        ManifestLists.write(
            table.formatVersion(),
            manifestList,
            snapshotId,
            parentId,
            sequenceNumber,
            table.nextRowId());
    try (writer) {
      writer.addAll(manifests);
    }
    Long nextRowId = writer.nextRowId();
    Long firstRowId = nextRowId == null ? null : table.nextRowId();
    Long addedRows = nextRowId == null ? null : nextRowId - table.nextRowId();
    return new BaseSnapshot(
        sequenceNumber,
        snapshotId,
        parentId,
        timestampMillis,
        operation,
        summary,
        table.currentSchemaId(),
        manifestList.location(),
        firstRowId,
        addedRows,
        null);
  }
}
