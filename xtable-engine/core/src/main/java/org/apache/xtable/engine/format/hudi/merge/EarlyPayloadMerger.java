package org.apache.xtable.engine.format.hudi.merge;

import java.io.IOException;
import java.math.BigDecimal;
import java.util.Properties;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.generic.IndexedRecord;
import org.apache.hudi.common.model.DefaultHoodieRecordPayload;
import org.apache.hudi.common.model.DeleteRecord;
import org.apache.hudi.common.model.HoodiePayloadProps;
import org.apache.hudi.common.model.HoodieRecord;
import org.apache.hudi.common.model.HoodieRecordPayload;
import org.apache.hudi.common.table.HoodieTableConfig;
import org.apache.hudi.common.table.read.BufferedRecord;
import org.apache.hudi.common.table.read.BufferedRecordMerger;
import org.apache.hudi.common.table.read.BufferedRecords;
import org.apache.hudi.common.util.HoodieRecordUtils;
import org.apache.hudi.common.util.Option;
import org.apache.hudi.common.util.OrderingValues;
import org.jspecify.annotations.Nullable;

/**
 * Merges as Hudi 0.14 and 0.15 do. Among the logs the higher ordering value wins, even under a
 * payload that ignores it against the base file, and a delete always removes the base file's row.
 */
@SuppressWarnings({"unchecked", "rawtypes"}) // Hudi's payloads and ordering values are raw.
final class EarlyPayloadMerger implements BufferedRecordMerger<IndexedRecord> {
  private static final long serialVersionUID = 1L;

  private final String payloadClass;
  private final boolean hasOwnPreCombine;

  /** Hudi's own payloads all yield to a delete, and another's is asked about one too. */
  private final boolean isJobs;

  private final Schema schema;
  private final Properties properties = new Properties();

  EarlyPayloadMerger(HoodieTableConfig config, Schema schema) {
    this.payloadClass = config.getPayloadClass();
    this.schema = schema;
    this.isJobs = payloadClass.equals(JobPayload.class.getName());
    this.hasOwnPreCombine =
        isJobs
            || Stream.of(
                    HoodieRecordUtils.loadPayload(payloadClass, null, 0).getClass().getMethods())
                .filter(method -> method.getName().equals("preCombine"))
                .map(method -> method.getDeclaringClass())
                .anyMatch(owner -> !owner.isAssignableFrom(DefaultHoodieRecordPayload.class));
    config
        .getOrderingFieldsStr()
        .ifPresent(
            field ->
                properties.setProperty(HoodiePayloadProps.PAYLOAD_ORDERING_FIELD_PROP_KEY, field));
  }

  @Override
  public Option<BufferedRecord<IndexedRecord>> deltaMerge(
      BufferedRecord<IndexedRecord> newer, @Nullable BufferedRecord<IndexedRecord> older)
      throws IOException {
    if (older == null || (older.isEmpty() && !isJobs)) {
      return Option.of(newer);
    }
    if (!hasOwnPreCombine) {
      return older.getOrderingValue().compareTo(newer.getOrderingValue()) > 0
          ? Option.empty()
          : Option.of(newer);
    }
    HoodieRecordPayload ofOlder = payloadOf(older);
    HoodieRecordPayload ofNewer = payloadOf(newer);
    HoodieRecordPayload combined = ofNewer.preCombine(ofOlder, schema, properties);
    if (combined == ofOlder || combined == ofNewer) {
      return combined == ofOlder ? Option.empty() : Option.of(newer);
    }
    Option<IndexedRecord> record = combined.getInsertValue(schema, properties);
    return Option.of(with(newer, combined.getOrderingValue(), record));
  }

  @Override
  public Option<DeleteRecord> deltaMerge(
      DeleteRecord delete, @Nullable BufferedRecord<IndexedRecord> older) {
    Comparable value = delete.getOrderingValue();
    // Those releases hold a record's string or decimal in another class than a delete's.
    boolean isLate =
        older != null
            && value instanceof Number
            && !(value instanceof BigDecimal)
            && !OrderingValues.isDefault(value)
            && OrderingValues.isSameClass(older.getOrderingValue(), value)
            && older.getOrderingValue().compareTo(value) > 0;
    return isLate ? Option.empty() : Option.of(delete);
  }

  @Override
  public BufferedRecord<IndexedRecord> finalMerge(
      BufferedRecord<IndexedRecord> base, BufferedRecord<IndexedRecord> logged) throws IOException {
    if (logged.isEmpty() && !isJobs) {
      return logged;
    }
    Option<IndexedRecord> merged =
        payloadOf(logged).combineAndGetUpdateValue(base.getRecord(), schema, properties);
    if (merged.isPresent()
        && (merged.get() == HoodieRecord.SENTINEL || merged.get() == base.getRecord())) {
      return base;
    }
    return with(logged, logged.getOrderingValue(), merged);
  }

  private HoodieRecordPayload payloadOf(BufferedRecord<IndexedRecord> record) {
    return HoodieRecordUtils.loadPayload(
        payloadClass, (GenericRecord) record.getRecord(), record.getOrderingValue());
  }

  private static BufferedRecord<IndexedRecord> with(
      BufferedRecord<IndexedRecord> namesake, Comparable ordering, Option<IndexedRecord> record) {
    return record.isPresent()
        ? new BufferedRecord<>(
            namesake.getRecordKey(), ordering, record.get(), namesake.getSchemaId(), null)
        : BufferedRecords.createDelete(namesake.getRecordKey(), ordering);
  }
}
