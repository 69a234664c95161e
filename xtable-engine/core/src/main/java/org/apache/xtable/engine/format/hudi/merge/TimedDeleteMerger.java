package org.apache.xtable.engine.format.hudi.merge;

import java.io.IOException;
import org.apache.avro.generic.IndexedRecord;
import org.apache.hudi.common.config.RecordMergeMode;
import org.apache.hudi.common.model.DeleteRecord;
import org.apache.hudi.common.table.read.BufferedRecord;
import org.apache.hudi.common.table.read.BufferedRecordMerger;
import org.apache.hudi.common.table.read.BufferedRecordMergerFactory;
import org.apache.hudi.common.util.Option;
import org.jspecify.annotations.Nullable;

/**
 * Merges by a payload as Hudi 1.0 does, where deletes go by event time and no payload sees them.
 */
final class TimedDeleteMerger implements BufferedRecordMerger<IndexedRecord> {
  private static final long serialVersionUID = 1L;

  private final BufferedRecordMerger<IndexedRecord> byPayload;
  private final BufferedRecordMerger<IndexedRecord> byEventTime;

  TimedDeleteMerger(BufferedRecordMerger<IndexedRecord> byPayload, MergeContext context) {
    this.byPayload = byPayload;
    this.byEventTime =
        BufferedRecordMergerFactory.create(
            context,
            RecordMergeMode.EVENT_TIME_ORDERING,
            false,
            Option.empty(),
            context.getSchemaHandler().getRequiredSchema(),
            Option.empty(),
            context.properties(),
            Option.empty());
  }

  /** Where the payload gives no record, the older one stays. */
  @Override
  public Option<BufferedRecord<IndexedRecord>> deltaMerge(
      BufferedRecord<IndexedRecord> newer, @Nullable BufferedRecord<IndexedRecord> older)
      throws IOException {
    if (older == null || older.isDelete() || newer.isDelete()) {
      return byEventTime.deltaMerge(newer, older);
    }
    Option<BufferedRecord<IndexedRecord>> merged = byPayload.deltaMerge(newer, older);
    return merged.isPresent() && merged.get().isEmpty() ? Option.empty() : merged;
  }

  @Override
  public Option<DeleteRecord> deltaMerge(
      DeleteRecord delete, @Nullable BufferedRecord<IndexedRecord> older) {
    return byEventTime.deltaMerge(delete, older);
  }

  @Override
  public BufferedRecord<IndexedRecord> finalMerge(
      BufferedRecord<IndexedRecord> base, BufferedRecord<IndexedRecord> logged) throws IOException {
    return (logged.isDelete() ? byEventTime : byPayload).finalMerge(base, logged);
  }
}
