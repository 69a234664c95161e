package org.apache.xtable.engine.inspect;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.xtable.engine.api.SyncMode;
import org.apache.xtable.engine.api.SyncRequest;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.api.TableSpec;
import org.apache.xtable.engine.format.delta.source.DeltaSource;
import org.apache.xtable.engine.format.delta.target.DeltaTarget;
import org.apache.xtable.engine.format.hudi.target.HudiTarget;
import org.apache.xtable.engine.format.iceberg.source.IcebergSource;
import org.apache.xtable.engine.format.iceberg.target.IcebergTarget;
import org.apache.xtable.engine.model.ChangeKind;
import org.apache.xtable.engine.model.ColumnPath;
import org.apache.xtable.engine.model.ColumnStatistics;
import org.apache.xtable.engine.model.DataFile;
import org.apache.xtable.engine.model.DataType;
import org.apache.xtable.engine.model.Field;
import org.apache.xtable.engine.model.FileChangeSink;
import org.apache.xtable.engine.model.FileMetrics;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.model.Partition;
import org.apache.xtable.engine.model.RowDeletes;
import org.apache.xtable.engine.model.TableDefinition;
import org.apache.xtable.engine.model.TableSchema;
import org.apache.xtable.engine.model.Value;
import org.apache.xtable.engine.parquet.StoredColumn;
import org.apache.xtable.engine.spi.Change;
import org.apache.xtable.engine.spi.CommitOutcome;
import org.apache.xtable.engine.spi.Cursor;
import org.apache.xtable.engine.spi.LimitedFiles;
import org.apache.xtable.engine.spi.Source;
import org.apache.xtable.engine.spi.SourceVersion;
import org.apache.xtable.engine.spi.TableContext;
import org.apache.xtable.engine.spi.Target;
import org.apache.xtable.engine.storage.Storage;
import org.apache.xtable.engine.testing.Engines;
import org.apache.xtable.engine.testing.SourceTable;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

/** Commits well-formed metadata that lies to a mirror, under the cursor that it already has. */
final class Forger implements Change {
  final List<DataFile> files = new ArrayList<>();
  TableDefinition definition;

  private final TableContext table;
  private final StoredColumn columns;
  private final Target target;
  private final Cursor cursor;

  Forger(SourceTable source, TableFormat format, TableSpec.Builder spec) {
    Path folder = source.folder();
    Storage storage = new Storage(Engines.HADOOP, folder.toString());
    // A Delta mirror would otherwise drop a forged partition, which its folder does not spell.
    table =
        new TableContext(
            spec.deltaKeepPartitions(true).build(),
            storage,
            storage.tableFolder(),
            storage.tableFolder());
    Source reader =
        source.format() == TableFormat.DELTA ? new DeltaSource(table) : new IcebergSource(table);
    SourceVersion head = reader.head(SyncRequest.INCREMENTAL).orElseThrow();
    head.forEachFile(files::add);
    files.sort(Comparator.comparing(file -> -file.metrics().recordCount()));
    columns = table.footers().columnsOf(victim());
    definition = head.definition();
    target =
        switch (format) {
          case DELTA -> new DeltaTarget(table);
          case ICEBERG -> new IcebergTarget(table);
          case HUDI -> new HudiTarget(table);
          default -> throw new IllegalArgumentException(format + " is no mirror");
        };
    cursor = target.read(SyncMode.INCREMENTAL).cursor().orElseThrow();
  }

  /** The file with the most rows, which the methods below change. */
  DataFile victim() {
    return files.get(0);
  }

  void setSize(long size) {
    DataFile file = victim();
    files.set(0, new DataFile(file.location(), size, 0, file.partition(), null, file::metrics));
  }

  void setPartition(String value) {
    DataFile file = victim();
    Partition partition =
        Partition.of(file.partition().fields(), List.of(Optional.of(Value.ofString(value))));
    files.set(0, new DataFile(file.location(), file.size(), 0, partition, null, file::metrics));
  }

  void setDeleted(long... positions) {
    DataFile file = victim();
    RowDeletes deletes =
        positions.length == 0
            ? null
            : new RowDeletes("forged", () -> Roaring64NavigableMap.bitmapOf(positions));
    files.set(
        0, new DataFile(file.location(), file.size(), 0, file.partition(), deletes, file::metrics));
  }

  void setMetrics(long rows, long leastId, long greatestId, long nulls) {
    DataFile file = victim();
    ColumnStatistics ids =
        ColumnStatistics.of(
            DataType.of(DataType.Kind.LONG),
            Value.ofLong(leastId),
            Value.ofLong(greatestId),
            nulls);
    FileMetrics metrics = new FileMetrics(rows, Map.of(ColumnPath.of("id"), ids));
    files.set(
        0, new DataFile(file.location(), file.size(), 0, file.partition(), null, () -> metrics));
  }

  void setColumns(Consumer<List<Field>> change) {
    List<Field> fields = new ArrayList<>(definition.schema().fields());
    change.accept(fields);
    definition =
        TableDefinition.of(
            new TableSchema(fields, definition.schema().lookup(), Set.of()),
            definition.partitioning(),
            definition.filesHoldPartitionColumns());
  }

  void commit() {
    // A target that looked at the footers would notice some lies.
    files.forEach(file -> file.remember(columns));
    assertThat(target.read(SyncMode.FULL).commit(this).status())
        .isEqualTo(CommitOutcome.Status.APPLIED);
    target.maintain(SyncMode.FULL, false);
  }

  @Override
  public Cursor cursor() {
    return cursor;
  }

  @Override
  public TableDefinition definition() {
    return definition;
  }

  @Override
  public ChangeKind kind() {
    return ChangeKind.OVERWRITE;
  }

  @Override
  public LimitedFiles limitedFiles() {
    return new LimitedFiles(definition.schema());
  }

  @Override
  public boolean mustRestate() {
    return true;
  }

  @Override
  public void replay(FileChangeSink sink, Predicate<DataFile> needsFooter) {
    throw new AssertionError("The mirror has to be restated");
  }

  @Override
  public void forEachFile(Consumer<DataFile> action, Predicate<DataFile> needsFooter) {
    files.forEach(action);
  }

  /** Returns an entry for a side file that has the victim's columns and partition. */
  DataFile sideFile(Path path) {
    Location file = table.storage().locate(path.toString());
    long size = path.toFile().length();
    return new DataFile(
            file,
            size,
            0,
            victim().partition(),
            null,
            () -> table.footers().of(file, size).metrics(definition.schema()))
        .withOwnSchema(definition.schema());
  }
}
