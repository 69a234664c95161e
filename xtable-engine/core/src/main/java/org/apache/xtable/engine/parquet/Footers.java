package org.apache.xtable.engine.parquet;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.parquet.bytes.ByteBufferInputStream;
import org.apache.parquet.format.converter.ParquetMetadataConverter;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.apache.parquet.schema.MessageType;
import org.apache.xtable.engine.api.FooterBytes;
import org.apache.xtable.engine.api.FooterWorkers;
import org.apache.xtable.engine.api.SyncRequest;
import org.apache.xtable.engine.model.DataFile;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.storage.Parallel;
import org.apache.xtable.engine.storage.Storage;
import org.apache.xtable.engine.storage.StorageException;

/** Reads Parquet footers, many at a time where it can, and remembers the last few. */
public final class Footers {
  private static final int OWN_BATCH = 128;
  private static final int WORKER_BATCH = 4096;
  private static final int REMEMBERED = 2 * OWN_BATCH;

  private final Storage storage;
  private final Map<Location, Footer> recent = new LinkedHashMap<>();
  private final Map<Location, StoredColumn> recentColumns = new LinkedHashMap<>();
  private final Map<String, byte[]> fromWorkers = new HashMap<>();

  /** Files with equal schemas share one object, so that a check made for one serves the others. */
  private final Map<Map.Entry<MessageType, Boolean>, StoredColumn> schemas =
      new ConcurrentHashMap<>();

  private SyncRequest request = SyncRequest.INCREMENTAL;
  private long readSoFar;

  public Footers(Storage storage) {
    this.storage = storage;
  }

  /** Forgets everything, which gives the memory back, and takes up a sync's workers. */
  public synchronized void reset(SyncRequest next) {
    request = next;
    readSoFar = 0;
    recent.clear();
    recentColumns.clear();
    fromWorkers.clear();
    schemas.clear();
  }

  public Footer of(DataFile file) {
    return of(file.location(), file.size());
  }

  public synchronized Footer of(Location file, long size) {
    Footer footer = recent.get(file);
    if (footer == null) {
      byte[] bytes = fromWorkers.remove(file.toString());
      footer = parse(file, bytes != null ? bytes : read(file, size), true);
      remember(recent, file, footer);
    }
    return footer;
  }

  public synchronized StoredColumn columnsOf(DataFile file) {
    return rememberedColumns(file).orElseGet(() -> of(file).columns());
  }

  /** A file's columns, if they can be had without a read. */
  public synchronized Optional<StoredColumn> rememberedColumns(DataFile file) {
    if (recent.containsKey(file.location())
        || fromWorkers.containsKey(file.location().toString())) {
      return Optional.of(of(file).columns());
    }
    return Optional.ofNullable(recentColumns.get(file.location()));
  }

  /** Takes a file's columns from someone who read its footer earlier. */
  public synchronized void rememberColumns(Location file, StoredColumn columns) {
    remember(recentColumns, file, columns);
  }

  /** How many files {@link #readAhead} takes. */
  public synchronized int batchSize() {
    if (request.footerWorkers().isEmpty()) {
      return OWN_BATCH;
    }
    return workers().isPresent()
        ? WORKER_BATCH
        : (int) Math.min(OWN_BATCH, request.ownFooterLimit() - readSoFar);
  }

  /** Reads the footers of files that are about to be asked for, in order. */
  public synchronized void readAhead(List<DataFile> files) {
    Optional<FooterWorkers> workers = workers();
    readSoFar += files.size();
    if (workers.isPresent()) {
      Map<String, Long> sizes = new LinkedHashMap<>();
      files.forEach(file -> sizes.put(file.location().toString(), file.size()));
      fromWorkers.clear();
      fromWorkers.putAll(workers.get().read(sizes));
      return;
    }
    List<Footer> footers =
        Parallel.map(
            files,
            file ->
                parse(
                    file.location(),
                    read(file.location(), file.size()),
                    file.hasMetricsInFooter()));
    for (int i = 0; i < files.size(); i++) {
      if (files.get(i).hasMetricsInFooter()) {
        remember(recent, files.get(i).location(), footers.get(i));
      } else {
        rememberColumns(files.get(i).location(), footers.get(i).columns());
      }
    }
  }

  private Optional<FooterWorkers> workers() {
    return request.footerWorkers().filter(workers -> readSoFar >= request.ownFooterLimit());
  }

  private static <T> void remember(Map<Location, T> memory, Location file, T value) {
    if (memory.size() >= REMEMBERED) {
      memory.remove(memory.keySet().iterator().next());
    }
    memory.put(file, value);
  }

  private byte[] read(Location file, long size) {
    try (FSDataInputStream input = storage.open(file)) {
      return FooterBytes.read(input::readFully, size);
    } catch (IOException e) {
      throw new StorageException("read the footer of", file, e);
    }
  }

  private Footer parse(Location file, byte[] bytes, boolean withRowGroups) {
    try {
      ParquetMetadata metadata =
          new ParquetMetadataConverter()
              .readParquetMetadata(
                  // Thrift reads byte by byte, and the JDK's stream locks for each.
                  ByteBufferInputStream.wrap(ByteBuffer.wrap(bytes)),
                  withRowGroups
                      ? ParquetMetadataConverter.NO_FILTER
                      : ParquetMetadataConverter.SKIP_ROW_GROUPS);
      if (schemas.size() > REMEMBERED) {
        schemas.clear();
      }
      MessageType schema = metadata.getFileMetaData().getSchema();
      boolean julian = Footer.usesJulianCalendar(metadata.getFileMetaData().getKeyValueMetaData());
      return new Footer(
          metadata,
          schemas.computeIfAbsent(
              Map.entry(schema, julian), key -> StoredColumn.root(schema, julian)));
    } catch (IOException e) {
      throw new StorageException("read the footer of", file, e);
    }
  }
}
