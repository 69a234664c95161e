package org.apache.xtable.engine.format.hudi.merge;

import static org.apache.hudi.avro.HoodieAvroUtils.avroToBytes;

import java.io.IOException;
import java.util.Arrays;
import java.util.Properties;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericContainer;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.generic.IndexedRecord;
import org.apache.avro.util.Utf8;
import org.apache.hudi.common.model.BaseAvroPayload;
import org.apache.hudi.common.model.HoodieRecordPayload;
import org.apache.hudi.common.util.Option;
import org.jspecify.annotations.Nullable;

/**
 * Stands for a payload class of the job, as Hudi makes payloads by name, in its own class loader.
 */
public final class JobPayload extends BaseAvroPayload implements HoodieRecordPayload<JobPayload> {
  private static final long serialVersionUID = 1L;
  private static final ThreadLocal<JobHudi> JOB = new ThreadLocal<>();
  private static final ThreadLocal<MergeRules> RULES = new ThreadLocal<>();

  private final transient @Nullable GenericRecord record;
  private final transient @Nullable Object jobsRecord;
  private final transient Object payload;

  /** Called by Hudi, within {@link #using}. */
  public JobPayload(@Nullable GenericRecord record, Comparable<?> orderingValue) {
    super(record, orderingValue);
    this.record = record;
    this.jobsRecord = record == null ? null : JOB.get().toJob(record);
    // A payload may compare it with a record's own value, whose class is of the job's Avro.
    boolean isOfAvro = orderingValue instanceof Utf8 || orderingValue instanceof GenericContainer;
    this.payload =
        JOB.get()
            .newPayload(
                jobsRecord,
                isOfAvro && jobsRecord != null
                    ? JOB.get().fieldOf(jobsRecord, RULES.get().orderingField())
                    : orderingValue);
  }

  private JobPayload(Comparable<?> orderingValue, Object combined) {
    super(null, orderingValue);
    this.record = null;
    this.jobsRecord = null;
    this.payload = combined;
  }

  /** Runs a merge in which this class behaves as the job's. */
  static void using(JobHudi job, MergeRules rules, Runnable merge) {
    try {
      JOB.set(job);
      RULES.set(rules);
      merge.run();
    } finally {
      JOB.remove();
      RULES.remove();
    }
  }

  @Override
  public boolean canProduceSentinel() {
    return JOB.get().isInstance(BaseAvroPayload.class, payload)
        && (Boolean) JOB.get().call(BaseAvroPayload.class, "canProduceSentinel", payload);
  }

  @Override
  public Option<IndexedRecord> combineAndGetUpdateValue(
      IndexedRecord current, Schema schema, Properties properties) throws IOException {
    Object jobsCurrent = JOB.get().toJob(current);
    Object merged =
        unwrap(call("combineAndGetUpdateValue", jobsCurrent, JOB.get().toJob(schema), properties));
    if (merged != jobsCurrent) {
      return toEngine(merged);
    }
    // Later releases take the very same record for an unchanged row, even if the payload has
    // changed it.
    if (!RULES.get().isBeforeHudi11()) {
      return Option.of(current);
    }
    IndexedRecord result = JOB.get().toEngine(jobsCurrent);
    return Option.of(Arrays.equals(avroToBytes(result), avroToBytes(current)) ? current : result);
  }

  @Override
  @SuppressWarnings("deprecation") // Hudi still declares it abstract.
  public Option<IndexedRecord> combineAndGetUpdateValue(IndexedRecord current, Schema schema)
      throws IOException {
    return combineAndGetUpdateValue(current, schema, new Properties());
  }

  @Override
  public Option<IndexedRecord> getInsertValue(Schema schema, Properties properties)
      throws IOException {
    return toEngine(unwrap(call("getInsertValue", JOB.get().toJob(schema), properties)));
  }

  @Override
  @SuppressWarnings("deprecation") // Hudi still declares it abstract.
  public Option<IndexedRecord> getInsertValue(Schema schema) throws IOException {
    return getInsertValue(schema, new Properties());
  }

  @Override
  public JobPayload preCombine(JobPayload older, Schema schema, Properties properties) {
    Object combined = call("preCombine", older.payload, JOB.get().toJob(schema), properties);
    if (combined == older.payload || combined == payload) {
      return combined == payload ? this : older;
    }
    Object ordering = JOB.get().call(HoodieRecordPayload.class, "getOrderingValue", combined);
    return new JobPayload((Comparable<?>) ordering, combined);
  }

  @Override
  @SuppressWarnings("deprecation") // Hudi still declares it abstract.
  public JobPayload preCombine(JobPayload older) {
    throw new UnsupportedOperationException("Hudi's readers give a schema to combine payloads");
  }

  @Override
  public Comparable<?> getOrderingValue() {
    return orderingVal;
  }

  private Object call(String method, @Nullable Object... arguments) {
    return JOB.get().call(HoodieRecordPayload.class, method, payload, arguments);
  }

  private static @Nullable Object unwrap(Object option) {
    return JOB.get().call(Option.class, "orElse", option, new @Nullable Object[] {null});
  }

  private Option<IndexedRecord> toEngine(@Nullable Object result) throws IOException {
    if (result == null) {
      return Option.empty();
    }
    return Option.of(result == jobsRecord ? record : JOB.get().toEngine(result));
  }
}
