package org.apache.xtable.engine.format.hudi.merge;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.Schema;
import org.apache.avro.generic.IndexedRecord;
import org.apache.hudi.exception.HoodieException;
import org.apache.xtable.engine.api.support.Causes;
import org.apache.xtable.engine.format.hudi.base.BaseRows;
import org.apache.xtable.engine.format.hudi.table.HudiHolds;
import org.apache.xtable.engine.format.hudi.table.LogBlock;
import org.apache.xtable.engine.format.hudi.table.SliceFile;
import org.apache.xtable.engine.format.hudi.table.TableLayout;
import org.apache.xtable.engine.model.DataType;
import org.apache.xtable.engine.model.Field;
import org.apache.xtable.engine.model.TextDigest;
import org.apache.xtable.engine.parquet.copy.Recipe;
import org.apache.xtable.engine.storage.Storage;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

/** The rows that a file slice's logs change or add. They follow from committed blocks alone. */
public final class MergedRows extends SliceRows {
  private static final long serialVersionUID = 1L;

  /** More than this is merged in several passes, each for a part of the keys, to bound the heap. */
  private static final long LOG_BYTES_PER_PASS = 16L << 20;

  private static final long HEAP_PER_LOG_BYTE = 8;

  /** Most merges read only the key and the ordering fields, which are about this part of a file. */
  private static final long BASE_PART_READ = 32;

  private final MergeRules rules;
  private final RecordSchema schema;
  private final @Nullable BaseRows base;

  /** Empty if logged records are not matched by their positions in the base file. */
  private final String baseInstant;

  private final ArrayList<CommittedLog> logs;

  /** The logs must be in the order in which Hudi reads them. */
  public MergedRows(
      MergeRules rules,
      RecordSchema schema,
      Optional<SliceFile> baseFile,
      Optional<BaseRows> base,
      List<CommittedLog> logs,
      Partitioning partitioning) {
    super(partitioning);
    this.rules = rules;
    this.schema = schema;
    this.base = base.orElse(null);
    this.baseInstant =
        base.filter(BaseRows::hasPositions)
            .flatMap(rows -> baseFile)
            .map(SliceFile::time)
            .orElse("");
    this.logs = new ArrayList<>(logs);
  }

  @Override
  public String id() {
    return TextDigest.hexOf(
        rules
            + "\n"
            + schema.shape()
            + logs.stream()
                .map(log -> "\n" + log.file().name() + log.instants())
                .collect(joining()));
  }

  @Override
  public long bytes() {
    return logBytes() + (base == null ? 0 : base.bytes() / BASE_PART_READ);
  }

  private long logBytes() {
    return logs.stream().mapToLong(CommittedLog::size).sum();
  }

  @Override
  public boolean replaceTheFile() {
    return base == null;
  }

  @Override
  public long heapBytes() {
    return logs.stream().mapToLong(CommittedLog::size).max().orElse(0)
        + HEAP_PER_LOG_BYTE * Math.min(logBytes(), LOG_BYTES_PER_PASS)
        + (base == null ? 0 : base.heapBytes());
  }

  @Override
  public Roaring64NavigableMap read(
      Recipe recipe, Storage storage, Consumer<@Nullable Object[]> rows) {
    Roaring64NavigableMap replaced = new Roaring64NavigableMap();
    try {
      rules.apply(storage.jobClasses(), () -> merge(recipe, storage, replaced, rows));
    } catch (HoodieException
        | AvroRuntimeException
        | ClassCastException
        | IllegalArgumentException
        | UnsupportedOperationException e) {
      throw HudiHolds.MERGE_FAILED.held(logs.get(logs.size() - 1).file(), Causes.describe(e));
    }
    return replaced;
  }

  private void merge(
      Recipe recipe,
      Storage storage,
      Roaring64NavigableMap replaced,
      Consumer<@Nullable Object[]> rows) {
    List<LogBlock> blocks = CommittedLog.blocksOf(logs, rules, storage);
    // The records of Flink's changelog mode have a column that the recorded schema lacks.
    Schema avro =
        schema.avro(
            blocks.stream()
                .flatMap(block -> block.schema().stream())
                .anyMatch(json -> json.contains('"' + TableLayout.OPERATION_COLUMN + '"')));
    DataType rowType = DataType.struct(recipe.stored().fields());
    Map<Schema, UnaryOperator<Object>> conversions = new HashMap<>();
    Consumer<IndexedRecord> output =
        record ->
            rows.accept(
                (Object[])
                    conversions
                        .computeIfAbsent(
                            record.getSchema(), from -> AvroValues.toRow(from, rowType))
                        .apply(record));
    long passes = 1 + blocks.stream().mapToLong(LogBlock::contentLength).sum() / LOG_BYTES_PER_PASS;
    for (long pass = 0; pass < passes; pass++) {
      long part = pass;
      LogBuffer buffer =
          LogBuffer.of(
              rules, avro, baseInstant, key -> Math.floorMod(key.hashCode(), passes) == part);
      blocks.forEach(new BlockDecoder(storage, schema, buffer)::add);
      if (base != null && buffer.size() > 0) {
        mergeBase(base, recipe, storage, buffer, replaced, output);
      }
      buffer.forEachInsert(output);
    }
  }

  private static void mergeBase(
      BaseRows base,
      Recipe recipe,
      Storage storage,
      LogBuffer buffer,
      Roaring64NavigableMap replaced,
      Consumer<IndexedRecord> output) {
    List<Field> columns =
        recipe.source().fields().stream()
            .filter(field -> buffer.needs(field.name()))
            .collect(toList());
    Schema all = buffer.context().schema();
    Function<@Nullable Object, @Nullable Object> toRecord =
        AvroValues.toAvro(all, DataType.struct(columns));
    Function<@Nullable Object, @Nullable Object> toKey =
        AvroValues.toAvro(RecordSchema.partOf(all, buffer::isOfKey), DataType.struct(columns));
    AtomicLong next = new AtomicLong();
    base.read(
        recipe,
        recipe.source().withFields(columns),
        storage,
        row -> {
          long position = next.getAndIncrement();
          if (buffer.touches(position, () -> (IndexedRecord) requireNonNull(toKey.apply(row)))) {
            IndexedRecord before = (IndexedRecord) requireNonNull(toRecord.apply(row));
            Optional<IndexedRecord> after = buffer.merge(position, before);
            if (after.orElse(null) != before) {
              replaced.addLong(position);
              after.ifPresent(output);
            }
          }
        });
  }
}
