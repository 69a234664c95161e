package org.apache.xtable.engine.format.hudi.merge;

import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.avro.Schema;
import org.apache.avro.generic.IndexedRecord;
import org.apache.hudi.common.config.RecordMergeMode;
import org.apache.hudi.common.model.HoodieRecord;
import org.apache.hudi.common.table.HoodieTableConfig;
import org.apache.hudi.common.table.read.BufferedRecord;
import org.apache.hudi.common.table.read.HoodieReadStats;
import org.apache.hudi.common.table.read.UpdateProcessor;
import org.apache.hudi.common.table.read.buffer.PositionBasedFileGroupRecordBuffer;
import org.apache.hudi.common.util.HoodieRecordUtils;
import org.apache.hudi.common.util.Option;
import org.apache.hudi.common.util.collection.ExternalSpillableMap;
import org.apache.hudi.exception.HoodieException;

/**
 * The buffer in which Hudi's file group reader merges a slice. It is handed the blocks, and then
 * just those rows of the base file that they touch.
 */
final class LogBuffer extends PositionBasedFileGroupRecordBuffer<IndexedRecord> {
  private final MergeContext context;
  private final boolean picksWholeRecords;
  private Predicate<String> isInPart = key -> true;

  private LogBuffer(
      MergeContext context, MergeRules rules, String baseInstant, List<String> orderingFields) {
    super(
        context,
        context.table(),
        context.getMergeMode(),
        context.table().getTableConfig().getPartialUpdateMode(),
        baseInstant,
        context.properties(),
        orderingFields,
        UpdateProcessor.create(
            new HoodieReadStats(), context, false, Option.empty(), context.properties()));
    this.context = context;
    this.picksWholeRecords =
        recordMergeMode != RecordMergeMode.CUSTOM && partialUpdateModeOpt.isEmpty();
    if (rules.isBeforeHudi1()) {
      this.bufferedRecordMerger =
          new EarlyPayloadMerger(context.table().getTableConfig(), context.schema());
    } else if (rules.isBeforeHudi11() && recordMergeMode == RecordMergeMode.CUSTOM) {
      this.bufferedRecordMerger = new TimedDeleteMerger(bufferedRecordMerger, context);
    }
  }

  /**
   * Makes a buffer that keeps only the records of some keys. With an empty instant it merges by
   * key.
   */
  static LogBuffer of(MergeRules rules, Schema schema, String baseInstant, Predicate<String> keys) {
    HoodieTableConfig config = rules.config();
    MergeContext context =
        new MergeContext(config, schema, !baseInstant.isEmpty(), rules.isBeforeHudi1());
    LogBuffer buffer =
        new LogBuffer(
            context,
            rules,
            baseInstant,
            rules.isBeforeHudi1()
                ? config.getOrderingFields()
                : HoodieRecordUtils.getOrderingFieldNames(context.getMergeMode(), config));
    buffer.isInPart = keys;
    return buffer;
  }

  /** Never spills: Hudi's map on disk needs a shutdown hook, which an exiting JVM refuses. */
  @Override
  protected ExternalSpillableMap<Serializable, BufferedRecord<IndexedRecord>> initializeRecordsMap(
      String folder) throws IOException {
    return new ExternalSpillableMap<>(
        Long.MAX_VALUE,
        folder,
        key -> 1,
        record -> 1,
        ExternalSpillableMap.DiskMapType.BITCASK,
        null,
        false,
        "") {
      private static final long serialVersionUID = 1L;

      @Override
      public BufferedRecord<IndexedRecord> put(
          Serializable key, BufferedRecord<IndexedRecord> record) {
        return isInPart.test(record.getRecordKey()) ? super.put(key, record) : record;
      }
    };
  }

  @Override
  protected void initializeLogRecordIterator() {
    List<BufferedRecord<IndexedRecord>> left = new ArrayList<>(records.values());
    left.sort(Comparator.comparing(BufferedRecord::getRecordKey));
    logRecordIterator = left.iterator();
  }

  MergeContext context() {
    return context;
  }

  /** Whether a column holds the key, or a part of it. */
  boolean isOfKey(String column) {
    HoodieTableConfig config = hoodieTableMetaClient.getTableConfig();
    return config.populateMetaFields()
        ? column.equals(HoodieRecord.RECORD_KEY_METADATA_FIELD)
        : holdsAny(column, List.of(config.getRecordKeyFields().get()));
  }

  /** Whether merging looks at a column of the base file. Known once the blocks are in. */
  boolean needs(String column) {
    return !picksWholeRecords
        || enablePartialMerging
        || isOfKey(column)
        || holdsAny(column, orderingFieldNames);
  }

  private static boolean holdsAny(String column, List<String> paths) {
    return paths.stream().anyMatch(path -> path.equals(column) || path.startsWith(column + "."));
  }

  /** Whether the logs have a record for a row of the base file. */
  boolean touches(long position, Supplier<IndexedRecord> keyColumns) {
    return records.containsKey(
        context.getShouldMergeUseRecordPosition()
            ? Long.valueOf(position)
            : context.getRecordContext().getRecordKey(keyColumns.get(), readerSchema));
  }

  /** What becomes of such a row: nothing, another record, or the very same. */
  Optional<IndexedRecord> merge(long position, IndexedRecord row) {
    context.moveTo(position);
    try {
      return hasNextBaseRecord(row) ? Optional.of(next().getRecord()) : Optional.empty();
    } catch (IOException e) {
      throw new HoodieException(e);
    }
  }

  /** Passes on the records that no row of the base file has taken, in the order of their keys. */
  void forEachInsert(Consumer<IndexedRecord> action) {
    while (hasNextLogRecord()) {
      action.accept(next().getRecord());
    }
  }
}
