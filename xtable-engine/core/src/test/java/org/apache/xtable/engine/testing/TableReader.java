package org.apache.xtable.engine.testing;

import io.delta.kernel.Scan;
import io.delta.kernel.Snapshot;
import io.delta.kernel.data.ColumnarBatch;
import io.delta.kernel.data.FilteredColumnarBatch;
import io.delta.kernel.data.Row;
import io.delta.kernel.defaults.engine.DefaultEngine;
import io.delta.kernel.engine.FileReadResult;
import io.delta.kernel.internal.InternalScanFileUtils;
import io.delta.kernel.internal.data.ScanStateRow;
import io.delta.kernel.internal.util.Utils;
import io.delta.kernel.utils.CloseableIterator;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.hadoop.HadoopTables;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.types.Types;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.format.hudi.HudiReader;
import org.apache.xtable.paimon.PaimonTable;

/** Reads a test table with its format's own library. A row is its id and part, as text. */
public final class TableReader {
  private static final DefaultEngine KERNEL = DefaultEngine.create(Engines.HADOOP);

  private TableReader() {}

  /** Sorted, each as {@code id|part}. */
  public static List<String> rows(TableFormat format, String path) {
    return switch (format) {
      case PARQUET -> ParquetSourceTable.read(Path.of(path));
      case DELTA -> rows(delta(path));
      case ICEBERG -> rows(IcebergGenerics.read(iceberg(path)));
      case HUDI -> HudiReader.rows(Path.of(path));
      case PAIMON ->
          new PaimonTable(Path.of(path))
              .rows().stream().map(row -> row[0] + "|" + row[1]).sorted().toList();
    };
  }

  public static List<String> columns(TableFormat format, String path) {
    return switch (format) {
      case PARQUET -> ParquetSourceTable.columns(Path.of(path));
      case DELTA -> delta(path).getSchema().fieldNames();
      case ICEBERG ->
          iceberg(path).schema().columns().stream().map(Types.NestedField::name).toList();
      case HUDI -> HudiReader.columns(Path.of(path));
      case PAIMON -> new PaimonTable(Path.of(path)).columns();
    };
  }

  /** The mirror of a Parquet source is loaded by its own folder. */
  public static Table iceberg(String path) {
    return new HadoopTables(Engines.HADOOP)
        .load(ParquetSourceTable.isIn(Path.of(path)) ? path + "/_iceberg" : path);
  }

  public static Snapshot delta(String path) {
    return io.delta.kernel.Table.forPath(KERNEL, path).getLatestSnapshot(KERNEL);
  }

  public static Snapshot delta(String path, long version) {
    return io.delta.kernel.Table.forPath(KERNEL, path).getSnapshotAsOfVersion(KERNEL, version);
  }

  public static List<String> rows(IcebergGenerics.ScanBuilder scan) {
    List<String> rows = new ArrayList<>();
    try (CloseableIterable<Record> records = scan.build()) {
      records.forEach(row -> rows.add(row.getField("id") + "|" + row.getField("part")));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return rows.stream().sorted().toList();
  }

  public static List<String> rows(Snapshot snapshot) {
    return rows(snapshot, TableReader::text);
  }

  public static List<String> rows(Snapshot snapshot, Function<Row, String> text) {
    Scan scan = snapshot.getScanBuilder().build();
    Row state = scan.getScanState(KERNEL);
    List<String> rows = new ArrayList<>();
    for (Row file : rowsOf(scan.getScanFiles(KERNEL))) {
      try {
        CloseableIterator<ColumnarBatch> physical =
            KERNEL
                .getParquetHandler()
                .readParquetFiles(
                    Utils.singletonCloseableIterator(InternalScanFileUtils.getAddFileStatus(file)),
                    ScanStateRow.getPhysicalDataReadSchema(state),
                    Optional.empty())
                .map(FileReadResult::getData);
        rowsOf(Scan.transformPhysicalData(KERNEL, state, file, physical))
            .forEach(row -> rows.add(text.apply(row)));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    return rows.stream().sorted().toList();
  }

  private static String text(Row row) {
    int id = row.getSchema().indexOf("id");
    int part = row.getSchema().indexOf("part");
    return (row.isNullAt(id) ? null : row.getLong(id))
        + "|"
        + (row.isNullAt(part) ? null : row.getString(part));
  }

  private static List<Row> rowsOf(CloseableIterator<FilteredColumnarBatch> batches) {
    return batches.toInMemoryList().stream()
        .flatMap(batch -> batch.getRows().toInMemoryList().stream())
        .toList();
  }
}
