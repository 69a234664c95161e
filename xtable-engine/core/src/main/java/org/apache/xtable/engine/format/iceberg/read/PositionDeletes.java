package org.apache.xtable.engine.format.iceberg.read;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static org.apache.iceberg.io.DeleteSchemaUtil.pathPosSchema;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.MetadataColumns;
import org.apache.parquet.schema.MessageType;
import org.apache.xtable.engine.format.iceberg.manifest.ManifestEntry;
import org.apache.xtable.engine.format.iceberg.metadata.IcebergHolds;
import org.apache.xtable.engine.format.iceberg.metadata.IcebergValues;
import org.apache.xtable.engine.format.iceberg.metadata.NonParquetFile;
import org.apache.xtable.engine.memory.Codec;
import org.apache.xtable.engine.memory.RecordReader;
import org.apache.xtable.engine.memory.RecordWriter;
import org.apache.xtable.engine.mirror.DeletionVectors;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.parquet.ParquetRows;
import org.apache.xtable.engine.storage.Storage;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

/** A position delete file or a deletion vector, with what it takes to read it. */
public final class PositionDeletes {
  public static final String PATH_COLUMN = MetadataColumns.DELETE_FILE_PATH.name();
  public static final String POSITION_COLUMN = MetadataColumns.DELETE_FILE_POS.name();

  static final Codec<PositionDeletes> CODEC =
      Codec.of((record, file) -> file.write(record), PositionDeletes::new);

  private static final long NO_VECTOR = -1;

  private final String location;
  private final FileFormat format;
  private final long size;
  private final long sequenceNumber;
  private final boolean isEncrypted;
  private final long vectorOffset;
  private final long vectorSize;

  /** The one data file that it names. Empty for a <em>shared</em> file, which may name several. */
  private final String dataFile;

  PositionDeletes(ManifestEntry entry) {
    location = entry.location();
    format = entry.format();
    size = entry.fileSizeInBytes();
    sequenceNumber = entry.dataSequenceNumber();
    isEncrypted = entry.isEncrypted();
    vectorOffset = requireNonNullElse(entry.contentOffset(), NO_VECTOR);
    vectorSize = requireNonNullElse(entry.contentSizeInBytes(), NO_VECTOR);
    dataFile = requireNonNullElse(entry.referencedDataFile(), "");
  }

  private PositionDeletes(RecordReader record) {
    location = record.text();
    format = FileFormat.valueOf(record.text());
    size = record.number();
    sequenceNumber = record.number();
    isEncrypted = record.flag();
    vectorOffset = record.number();
    vectorSize = record.number();
    dataFile = record.text();
  }

  private void write(RecordWriter record) {
    record
        .putText(location)
        .putText(format.name())
        .putLong(size)
        .putLong(sequenceNumber)
        .putFlag(isEncrypted)
        .putLong(vectorOffset)
        .putLong(vectorSize)
        .putText(dataFile);
  }

  /** A key that is unique to a delete file, or to one deletion vector within a file. */
  public static String identity(ManifestEntry entry) {
    return identity(entry.location(), entry.contentOffset());
  }

  String identity() {
    return identity(location, vectorOffset == NO_VECTOR ? null : vectorOffset);
  }

  private static String identity(String location, @Nullable Long offset) {
    return location + "@" + offset;
  }

  String location() {
    return location;
  }

  long sequenceNumber() {
    return sequenceNumber;
  }

  boolean isVector() {
    return format == FileFormat.PUFFIN;
  }

  Optional<String> onlyDataFile() {
    return dataFile.isEmpty() ? Optional.empty() : Optional.of(dataFile);
  }

  /** Returns the deleted positions by data file, whose path is spelled as in the delete file. */
  Map<String, Roaring64NavigableMap> read(Storage storage) {
    if (isEncrypted) {
      throw IcebergHolds.ENCRYPTED.held(location);
    }
    Location file = storage.locate(location);
    Map<String, Roaring64NavigableMap> positions = new HashMap<>();
    BiConsumer<String, Long> add =
        (path, position) ->
            positions.computeIfAbsent(path, key -> new Roaring64NavigableMap()).addLong(position);
    switch (format) {
      case PUFFIN:
        return Map.of(
            dataFile,
            DeletionVectors.read(storage, file, vectorOffset, Math.toIntExact(vectorSize)));
      case PARQUET:
        ParquetRows.read(
            storage,
            file,
            size,
            schema ->
                new MessageType(
                    schema.getName(), schema.getType(PATH_COLUMN), schema.getType(POSITION_COLUMN)),
            row -> add.accept(row.getString(0, 0), row.getLong(1, 0)));
        return positions;
      default:
        new NonParquetFile(location, size, format, null)
            .forEachRow(
                storage,
                pathPosSchema(),
                row ->
                    add.accept(
                        new String(
                            IcebergValues.toModel(row.get(0, Object.class)).asBytes(), UTF_8),
                        row.get(1, Long.class)));
        return positions;
    }
  }
}
