package org.apache.xtable.engine.format.hudi.base;

import static org.apache.xtable.engine.storage.io.MalformedException.parsing;

import java.io.IOException;
import java.util.TimeZone;
import java.util.function.Consumer;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.orc.OrcFile;
import org.apache.orc.Reader;
import org.apache.orc.RecordReader;
import org.apache.orc.impl.RecordReaderImpl;
import org.apache.orc.storage.ql.exec.vector.StructColumnVector;
import org.apache.orc.storage.ql.exec.vector.VectorizedRowBatch;
import org.apache.xtable.engine.model.ColumnPath;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.model.TableSchema;
import org.apache.xtable.engine.parquet.copy.Recipe;
import org.apache.xtable.engine.storage.Storage;
import org.apache.xtable.engine.storage.io.MalformedException;
import org.apache.xtable.engine.storage.io.OneFileSystem;
import org.jspecify.annotations.Nullable;

/** A base file in ORC. */
public final class OrcBase implements BaseRows {
  private static final long serialVersionUID = 1L;

  /** The reader holds one stripe, which Hudi's writers keep below this. */
  private static final long STRIPE_BYTES = 128L << 20;

  /** It also unpacks a block of each of a column's streams, none larger than its whole content. */
  private static final long BYTES_PER_COLUMN = 512L << 10;

  private final long size;
  private final int columns;

  public OrcBase(long size, TableSchema schema) {
    this.size = size;
    this.columns = schema.allFields().size();
  }

  @Override
  public String id() {
    return "orc";
  }

  @Override
  public long bytes() {
    return size;
  }

  @Override
  public long heapBytes() {
    return Math.min(size, STRIPE_BYTES) + BYTES_PER_COLUMN * columns;
  }

  @Override
  public boolean hasPositions() {
    return false;
  }

  @Override
  public void read(
      Recipe recipe, TableSchema wanted, Storage storage, Consumer<@Nullable Object[]> rows) {
    Location file = recipe.file();
    OrcFile.ReaderOptions options =
        OrcFile.readerOptions(new Configuration(false))
            .filesystem(new OneFileSystem(() -> storage.openForRanges(file, size)))
            .maxLength(size)
            .useUTCTimestamp(true);
    try (Reader reader =
            parsing(file, () -> OrcFile.createReader(new Path(OneFileSystem.PATH), options));
        RecordReader batches = parsing(file, reader::rows)) {
      if (reader.getNumberOfRows() == 0) {
        return;
      }
      String zone =
          parsing(
              file,
              () ->
                  ((RecordReaderImpl) batches)
                      .readStripeFooter(reader.getStripes().get(0))
                      .getWriterTimezone());
      OrcValues.Column row =
          new OrcValues(file, TimeZone.getTimeZone(zone).toZoneId())
              .ofStruct(ColumnPath.ROOT, wanted.fields(), reader.getSchema());
      VectorizedRowBatch batch = reader.getSchema().createRowBatch();
      StructColumnVector all = new StructColumnVector(0, batch.cols);
      while (parsing(file, () -> batches.nextBatch(batch))) {
        for (int index = 0; index < batch.size; index++) {
          rows.accept((Object[]) row.read(all, index));
        }
      }
    } catch (IOException e) {
      throw MalformedException.reading(file, e);
    }
  }
}
