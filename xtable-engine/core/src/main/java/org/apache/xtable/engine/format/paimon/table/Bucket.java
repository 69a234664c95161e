package org.apache.xtable.engine.format.paimon.table;

import com.google.auto.value.AutoValue;
import org.apache.avro.generic.GenericRecord;

/** One bucket of one partition. Rows merge only within it. */
@AutoValue
public abstract class Bucket {
  static Bucket of(GenericRecord entry) {
    return new AutoValue_Bucket(
        AvroRecords.row(entry, "_PARTITION"), (int) AvroRecords.number(entry, "_BUCKET"));
  }

  public abstract BinaryRow partition();

  public abstract int number();
}
