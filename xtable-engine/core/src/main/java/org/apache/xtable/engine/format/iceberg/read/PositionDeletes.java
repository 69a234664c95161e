package org.apache.xtable.engine.format.iceberg.read;

import static org.apache.iceberg.io.DeleteSchemaUtil.pathPosSchema;

import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BiConsumer;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.InternalData;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.InputFile;
import org.apache.parquet.schema.MessageType;
import org.apache.xtable.engine.format.iceberg.metadata.IcebergHolds;
import org.apache.xtable.engine.format.iceberg.metadata.StorageFileIO;
import org.apache.xtable.engine.mirror.DeletionVectors;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.parquet.ParquetRows;
import org.apache.xtable.engine.storage.Storage;
import org.apache.xtable.engine.storage.io.MalformedException;
import org.apache.xtable.engine.storage.io.StorageException;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

/** Reads position delete files and deletion vectors. */
public final class PositionDeletes {
  public static final String PATH_COLUMN = MetadataColumns.DELETE_FILE_PATH.name();
  public static final String POSITION_COLUMN = MetadataColumns.DELETE_FILE_POS.name();

  private PositionDeletes() {}

  /** Returns the deleted positions by data file, whose path is spelled as in the delete file. */
  static Map<String, Roaring64NavigableMap> read(Storage storage, DeleteFile file) {
    Location location = storage.locate(file.location());
    Map<String, Roaring64NavigableMap> positions = new HashMap<>();
    BiConsumer<String, Long> add =
        (path, position) ->
            positions.computeIfAbsent(path, key -> new Roaring64NavigableMap()).addLong(position);
    switch (file.format()) {
      case PUFFIN:
        return Map.of(
            file.referencedDataFile(),
            DeletionVectors.read(
                storage,
                location,
                file.contentOffset(),
                Math.toIntExact(file.contentSizeInBytes())));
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
      case AVRO:
        InputFile input = new StorageFileIO(storage).newInputFile(file.location());
        try (CloseableIterable<StructLike> rows =
            MalformedException.parsing(
                location,
                () -> InternalData.read(FileFormat.AVRO, input).project(pathPosSchema()).build())) {
          MalformedException.forEachParsed(
              location,
              rows,
              row -> add.accept(row.get(0, CharSequence.class).toString(), row.get(1, Long.class)));
        } catch (IOException e) {
          throw new StorageException("read", location, e);
        }
        return positions;
      default:
        throw IcebergHolds.DELETES_NOT_PARQUET.held(location, file.format());
    }
  }
}
