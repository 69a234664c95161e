package org.apache.xtable.engine.format.iceberg.target;

import static org.apache.xtable.engine.format.iceberg.read.PositionDeletes.PATH_COLUMN;
import static org.apache.xtable.engine.format.iceberg.read.PositionDeletes.POSITION_COLUMN;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.LongFunction;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.puffin.Blob;
import org.apache.iceberg.puffin.BlobMetadata;
import org.apache.iceberg.puffin.Puffin;
import org.apache.iceberg.puffin.PuffinWriter;
import org.apache.iceberg.puffin.StandardBlobTypes;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.apache.xtable.engine.format.iceberg.manifest.ManifestEntry;
import org.apache.xtable.engine.memory.MemoryAccount;
import org.apache.xtable.engine.mirror.DeletionVectors;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.model.RowDeletes;
import org.apache.xtable.engine.parquet.ParquetRows;
import org.apache.xtable.engine.storage.io.StorageException;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

/** Writes one data file's deletes: a position delete file, or in format version 3 a vector. */
final class DeleteWriter {

  private static final MessageType POSITIONS =
      MessageTypeParser.parseMessageType(
          String.format(
              Locale.ROOT,
              "message table { required binary %s (STRING) = %d; required int64 %s = %d; }",
              PATH_COLUMN,
              MetadataColumns.DELETE_FILE_PATH.fieldId(),
              POSITION_COLUMN,
              MetadataColumns.DELETE_FILE_POS.fieldId()));

  /** The specification requires -1 as a vector's snapshot id and sequence number. */
  private static final long INHERITED = -1;

  /** More readers take plain pages than delta-encoded ones, and this many take a few megabytes. */
  private static final long MOST_PLAIN_POSITIONS = 1_000_000;

  private final TableMetadata table;
  private final CommitFiles files;
  private final MemoryAccount memory;

  DeleteWriter(TableMetadata table, CommitFiles files, MemoryAccount memory) {
    this.table = table;
    this.memory = memory;
    this.files = files;
  }

  ManifestEntry write(
      Location dataFile, PartitionSpec spec, StructLike partition, RowDeletes deletes) {
    String dataPath = files.spell(dataFile);
    boolean isVector = table.formatVersion() >= 3;
    Roaring64NavigableMap positions = deletes.readPositions();
    OutputFile file = files.deletes(deletes, isVector ? "puffin" : "parquet");
    ManifestEntry.Builder entry =
        new ManifestEntry.Builder(
            file.location(), spec.specId(), partition, positions.getLongCardinality());
    try {
      return isVector
          ? writeVector(file, entry, dataPath, positions)
          : writePositions(file, entry, dataPath, positions);
    } catch (IOException e) {
      throw new StorageException("write the deletes of", dataFile, e);
    }
  }

  private ManifestEntry writePositions(
      OutputFile file,
      ManifestEntry.Builder entry,
      String dataPath,
      Roaring64NavigableMap positions)
      throws IOException {
    Binary path = Binary.fromString(dataPath);
    LongFunction<Group> row =
        position ->
            new SimpleGroup(POSITIONS).append(PATH_COLUMN, path).append(POSITION_COLUMN, position);
    try (OutputStream output = file.create()) {
      Consumer<Consumer<Group>> producer =
          rows -> positions.forEach(at -> rows.accept(row.apply(at)));
      long size =
          positions.getLongCardinality() > MOST_PLAIN_POSITIONS
              ? ParquetRows.writeAscending(output, POSITIONS, POSITION_COLUMN, memory, producer)
              : ParquetRows.write(output, POSITIONS, memory, producer);
      return entry.ofPositionDeletes(dataPath, size);
    }
  }

  private ManifestEntry writeVector(
      OutputFile file,
      ManifestEntry.Builder entry,
      String dataPath,
      Roaring64NavigableMap positions)
      throws IOException {
    long count = positions.getLongCardinality();
    Map<String, String> properties =
        Map.of("referenced-data-file", dataPath, "cardinality", Long.toString(count));
    PuffinWriter writer = Puffin.write(file).createdBy("XTable Spark Runtime").build();
    BlobMetadata blob;
    try (writer) {
      blob =
          writer.write(
              new Blob(
                  StandardBlobTypes.DV_V1,
                  List.of(MetadataColumns.ROW_POSITION.fieldId()),
                  INHERITED,
                  INHERITED,
                  ByteBuffer.wrap(DeletionVectors.toFramedBytes(positions)),
                  null,
                  properties));
    }
    return entry.ofVector(dataPath, writer.fileSize(), blob.offset(), blob.length());
  }
}
