package org.apache.xtable.engine.format.iceberg.metadata;

import java.io.IOException;
import java.util.EnumSet;
import java.util.function.Consumer;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.InternalData;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.InputFile;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.storage.Storage;
import org.apache.xtable.engine.storage.io.MalformedException;
import org.apache.xtable.engine.storage.io.StorageException;

/** What reading position deletes and reading equality deletes have in common. */
public final class DeleteFiles {
  private DeleteFiles() {}

  /** Holds the mirror unless the file is in Parquet, Avro or Puffin, and not encrypted. */
  public static void requireReadable(DeleteFile file) {
    if (file.keyMetadata() != null) {
      throw IcebergHolds.ENCRYPTED.held(file.location());
    }
    if (!EnumSet.of(FileFormat.PARQUET, FileFormat.AVRO, FileFormat.PUFFIN)
        .contains(file.format())) {
      throw IcebergHolds.DELETES_NOT_PARQUET.held(file.location(), file.format());
    }
  }

  public static void forEachAvroRow(
      Storage storage, String path, Schema projection, Consumer<StructLike> action) {
    Location location = storage.locate(path);
    InputFile input = new StorageFileIO(storage).newInputFile(path);
    try (CloseableIterable<StructLike> rows =
        MalformedException.parsing(
            location,
            () -> InternalData.read(FileFormat.AVRO, input).project(projection).build())) {
      MalformedException.forEachParsed(location, rows, action);
    } catch (IOException e) {
      throw new StorageException("read", location, e);
    }
  }
}
