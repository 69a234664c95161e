package org.apache.xtable.engine.model;

import com.google.auto.value.AutoValue;
import java.util.List;
import java.util.Optional;

/** A file's partition fields and their values. */
@AutoValue
public abstract class Partition {
  public static final Partition NONE = of(List.of(), List.of());

  /** Each value belongs to the field at the same place, and is empty for null. */
  public static Partition of(List<PartitionField> fields, List<Optional<Value>> values) {
    return new AutoValue_Partition(List.copyOf(fields), List.copyOf(values));
  }

  public abstract List<PartitionField> fields();

  abstract List<Optional<Value>> values();

  public boolean has(PartitionField field) {
    return fields().contains(field);
  }

  public boolean hasNull() {
    return values().contains(Optional.<Value>empty());
  }

  /** The value of one of this partition's fields, or empty for null. */
  public Optional<Value> value(PartitionField field) {
    int index = fields().indexOf(field);
    if (index < 0) {
      throw new IllegalArgumentException("The file is not partitioned by " + field);
    }
    return values().get(index);
  }
}
