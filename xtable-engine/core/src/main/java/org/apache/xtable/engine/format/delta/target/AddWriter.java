package org.apache.xtable.engine.format.delta.target;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.apache.xtable.engine.format.delta.log.DeltaFeatures;
import org.apache.xtable.engine.format.delta.log.DeltaLimits;
import org.apache.xtable.engine.format.delta.log.DeltaPaths;
import org.apache.xtable.engine.format.delta.log.PartitionValues;
import org.apache.xtable.engine.format.delta.log.action.AddFile;
import org.apache.xtable.engine.format.delta.log.action.VectorDescriptor;
import org.apache.xtable.engine.format.delta.target.form.VectorWriter;
import org.apache.xtable.engine.hold.HeldException;
import org.apache.xtable.engine.hold.Holds;
import org.apache.xtable.engine.hold.LimitSink;
import org.apache.xtable.engine.model.ColumnPath;
import org.apache.xtable.engine.model.ColumnStatistics;
import org.apache.xtable.engine.model.DataFile;
import org.apache.xtable.engine.model.DataType;
import org.apache.xtable.engine.model.DataType.Kind;
import org.apache.xtable.engine.model.Field;
import org.apache.xtable.engine.model.FileMetrics;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.model.Partition;
import org.apache.xtable.engine.model.PartitionField;
import org.apache.xtable.engine.model.RemovedFile;
import org.apache.xtable.engine.model.RowDeletes;
import org.apache.xtable.engine.model.Value;
import org.apache.xtable.engine.parallel.Batch;
import org.apache.xtable.engine.parquet.ColumnBinding;
import org.apache.xtable.engine.parquet.FileCheck;
import org.apache.xtable.engine.parquet.Footers;
import org.apache.xtable.engine.spi.TableContext;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

/** Turns the model's files into add actions, with their deletion vectors. */
final class AddWriter {
  private static final String DELETES_TAG = "xtable.deletes";

  private static final Set<Kind> HAVE_EXACT_BOUNDS =
      Set.of(Kind.BOOLEAN, Kind.INT, Kind.LONG, Kind.DECIMAL, Kind.DATE, Kind.STRING);

  private final Footers footers;
  private final Location root;
  private final DeltaLayout layout;
  private final VectorWriter vectorWriter;
  private final LimitSink limits;
  private final DeltaReaderModel reader;
  private final FileCheck check;
  private final StatisticsWriter statistics;
  private final Batch vectors;
  private final Map<ColumnPath, Set<DataType>> narrowerTypes = new LinkedHashMap<>();
  private final Set<String> features = new TreeSet<>();
  private boolean leftOutDeletedRows;

  AddWriter(
      TableContext table, PreparedLayout prepared, VectorWriter vectorWriter, LimitSink limits) {
    this.footers = table.footers();
    this.root = table.mirrorRoot();
    this.layout = prepared.layout();
    this.vectorWriter = vectorWriter;
    this.reader = prepared.reader();
    this.limits = limits;
    this.check = prepared.checkReportingTo(limits);
    this.vectors = new Batch(table.memory());
    this.statistics = prepared.statistics();
  }

  /** The {@link RowDeletes#id} that an add action was written from. */
  static Optional<String> deletesId(AddFile add) {
    return add.vector().map(vector -> add.tag(DELETES_TAG).orElse("unknown"));
  }

  /**
   * Passes a file's action to the output, at the latest in {@link #flush}. A file with no live rows
   * gets no action, because Delta would still count its partition value in {@code min} and {@code
   * max}.
   */
  void write(DataFile file, Consumer<AddFile> output) {
    if (!file.hasRowsBeside(Optional.empty())) {
      return;
    }
    AddFile add;
    Map<ColumnPath, DataType> narrower;
    try {
      add = describe(file);
      narrower = reader.narrowerTypes(check.check(file));
      narrower.keySet().forEach(layout::requireNoDroppedPartition);
      layout.requireSpelledFolders(file);
      reader.misnamedField().ifPresent(layout::requireBlankName);
    } catch (FileDoesNotFitException | HeldException problem) {
      if (file.hasRowsBeside(file.deletes().map(RowDeletes::readPositions))) {
        throw problem;
      }
      leftOutDeletedRows = true;
      return;
    }
    Consumer<AddFile> keep = output.andThen(action -> note(file, narrower));
    if (file.deletes().isEmpty()) {
      keep.accept(add);
    } else {
      // The statistics count twice, because the action holds a copy of them.
      vectors.add(
          2 * file.heapBytes() + file.mostBytesOfDeletes(),
          () -> withVector(add, file),
          written -> written.ifPresentOrElse(keep, () -> leftOutDeletedRows = true));
    }
  }

  /**
   * Notes the table features that a written file needs. A file that is left out must not add one,
   * because each feature shuts out some readers.
   */
  private void note(DataFile file, Map<ColumnPath, DataType> narrower) {
    if (file.deletes().isPresent()) {
      features.add(DeltaFeatures.DELETION_VECTORS);
      if (vectorWriter.hidesVectorOf(file.location())) {
        limits.checking(root).accept(DeltaLimits.HIDDEN_VECTORS, ColumnPath.ROOT);
      }
      if (DeltaPaths.needsEscaping(file.location())) {
        // Delta 2.3 escapes such a path twice, and so misses its vector. It refuses this feature.
        features.add(DeltaFeatures.TIMESTAMP_NTZ);
      }
    }
    if (!narrower.isEmpty()) {
      features.add(DeltaFeatures.TYPE_WIDENING);
    }
    if (reader.sawVariant()) {
      // Iceberg may shred variants. It also stores metadata before value, and Trino's Delta
      // connector takes those two by their places. That connector refuses this feature.
      features.add(DeltaFeatures.VARIANT_SHREDDING);
    }
    if (reader.needsPhysicalFilters()) {
      features.add(DeltaFeatures.SINCE_DELTA_3_2);
    }
    narrower.forEach(
        (column, type) ->
            narrowerTypes.computeIfAbsent(column, key -> new LinkedHashSet<>()).add(type));
  }

  void flush() {
    vectors.flush();
  }

  private Optional<AddFile> withVector(AddFile add, DataFile file) {
    RowDeletes deletes = file.deletes().orElseThrow();
    Roaring64NavigableMap deleted = deletes.readPositions();
    if (!file.hasRowsBeside(Optional.of(deleted))) {
      return Optional.empty();
    }
    VectorDescriptor vector = vectorWriter.write(file.location(), deleted);
    return Optional.of(add.withVector(vector, DELETES_TAG, deletes.id()));
  }

  private AddFile describe(DataFile file) {
    Map<String, Optional<String>> partition = new LinkedHashMap<>();
    for (PartitionField field : layout.partitioning()) {
      partition.put(
          layout.physicalName(layout.schema().field(field.column())), partitionValue(file, field));
    }
    return AddFile.of(
        DeltaPaths.encode(root, file.location()),
        partition,
        file.size(),
        file.modificationTime(),
        statistics.write(metricsOf(file)));
  }

  /**
   * Readers skip by a dropped partition column's bounds, which the source may have cut or left out.
   */
  private FileMetrics metricsOf(DataFile file) {
    if (!layout.dropsPartitions()) {
      return file.metrics();
    }
    long rows = file.metrics().recordCount();
    Map<ColumnPath, ColumnStatistics> columns = new HashMap<>(file.metrics().columns());
    for (PartitionField field : file.partition().fields()) {
      if (field.transform() == PartitionField.Transform.IDENTITY) {
        Value value = file.partition().value(field).orElse(null);
        DataType type = layout.schema().field(field.column()).type();
        columns.put(
            field.column(), ColumnStatistics.of(type, value, value, value == null ? rows : 0));
      }
    }
    return new FileMetrics(rows, columns);
  }

  /** The action that added a file, less its statistics. Empty if its partition does not tell. */
  Optional<AddFile> earlierActionOf(RemovedFile file) {
    Map<String, Optional<String>> partition = new LinkedHashMap<>();
    for (PartitionField field : layout.partitioning()) {
      if (!file.partition().has(field)) {
        return Optional.empty();
      }
      Field column = layout.schema().field(field.column());
      partition.put(
          layout.physicalName(column),
          file.partition()
              .value(field)
              .flatMap(value -> PartitionValues.format(column.type(), value)));
    }
    return Optional.of(
        AddFile.of(DeltaPaths.encode(root, file.location()), partition, file.size(), 0, ""));
  }

  /** Whether a file got no action because all of its rows are deleted. */
  boolean leftOutDeletedRows() {
    return leftOutDeletedRows;
  }

  boolean sawOtherColumns() {
    return check.sawOtherColumns() || reader.sawRenamedColumn();
  }

  /** The table features that the written files need. */
  Set<String> features() {
    return features;
  }

  /** For each column, the narrower types with which the written files store it. */
  Map<ColumnPath, Set<DataType>> narrowerTypes() {
    return narrowerTypes;
  }

  private Optional<String> partitionValue(DataFile file, PartitionField field) {
    DataType type = layout.schema().field(field.column()).type();
    Partition partition =
        file.partition().has(field)
            ? file.partition()
            : provedPartition(file, field, type).orElseThrow(() -> doesNotFit(file, field));
    return partition
        .value(field)
        .map(
            value ->
                PartitionValues.format(type, value).orElseThrow(() -> doesNotFit(file, field)));
  }

  /**
   * The partition of a file that was written under another partitioning, by its statistics. Those
   * of floats do not tell the two zeros apart, and those of timestamps may be rounded.
   */
  private Optional<Partition> provedPartition(DataFile file, PartitionField field, DataType type) {
    if (!layout.mayNeedPartitions() || !HAVE_EXACT_BOUNDS.contains(type.kind())) {
      return Optional.empty();
    }
    // The statistics may describe a column that the source's reader does not find in the file.
    return file.metrics()
        .partitionBy(field, UnaryOperator.identity())
        .filter(
            proved ->
                ColumnBinding.ofSource(layout.schema(), footers.columnsOf(file))
                    .columns()
                    .containsKey(field.column()));
  }

  private FileDoesNotFitException doesNotFit(DataFile file, PartitionField field) {
    return new FileDoesNotFitException(
        Holds.PARTITION_NOT_STORED.held(field.column(), file.location()),
        Optional.of(layout.withoutPartitionField(field)));
  }
}
