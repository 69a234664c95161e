package org.apache.xtable.engine.format.iceberg.read;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.apache.iceberg.io.DeleteSchemaUtil.pathPosSchema;

import java.util.HashMap;
import java.util.Map;
import java.util.function.BiConsumer;
import org.apache.iceberg.MetadataColumns;
import org.apache.parquet.schema.MessageType;
import org.apache.xtable.engine.format.iceberg.manifest.ManifestEntry;
import org.apache.xtable.engine.format.iceberg.metadata.DeleteFiles;
import org.apache.xtable.engine.format.iceberg.metadata.IcebergValues;
import org.apache.xtable.engine.format.iceberg.metadata.NonParquetFile;
import org.apache.xtable.engine.mirror.DeletionVectors;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.parquet.ParquetRows;
import org.apache.xtable.engine.storage.Storage;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

/** Reads position delete files and deletion vectors. */
public final class PositionDeletes {
  public static final String PATH_COLUMN = MetadataColumns.DELETE_FILE_PATH.name();
  public static final String POSITION_COLUMN = MetadataColumns.DELETE_FILE_POS.name();

  private PositionDeletes() {}

  /** Returns the deleted positions by data file, whose path is spelled as in the delete file. */
  static Map<String, Roaring64NavigableMap> read(Storage storage, ManifestEntry file) {
    DeleteFiles.requireReadable(file);
    Location location = storage.locate(file.location());
    Map<String, Roaring64NavigableMap> positions = new HashMap<>();
    BiConsumer<String, Long> add =
        (path, position) ->
            positions.computeIfAbsent(path, key -> new Roaring64NavigableMap()).addLong(position);
    switch (file.format()) {
      case PUFFIN:
        return Map.of(
            requireNonNull(file.referencedDataFile()),
            DeletionVectors.read(
                storage,
                location,
                requireNonNull(file.contentOffset()),
                Math.toIntExact(requireNonNull(file.contentSizeInBytes()))));
      case PARQUET:
        ParquetRows.read(
            storage,
            location,
            file.fileSizeInBytes(),
            schema ->
                new MessageType(
                    schema.getName(), schema.getType(PATH_COLUMN), schema.getType(POSITION_COLUMN)),
            row -> add.accept(row.getString(0, 0), row.getLong(1, 0)));
        return positions;
      default:
        new NonParquetFile(file, null)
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
