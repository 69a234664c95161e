package org.apache.xtable.it.exactness.random;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Random;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.GroupWriter;
import org.apache.parquet.example.data.simple.NanoTime;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.api.WriteSupport;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.io.api.RecordConsumer;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DateLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.Type;

/** Fills a Parquet file of any schema with a few rows, so that a wrong column shows. */
public final class RandomRows {
  static final int ROWS = 4;
  static final int FIXED_BYTES = 8;

  /** The partition column, and its value in every file. */
  static final String PARTITION = "part";

  private static final int JULIAN_DAY_OF_1970 = 2_440_588;
  private static final int DAYS_BACK_TO_THE_YEAR_1000 = 354_000;

  private final Random random;
  private final boolean hasEarlyDays;

  public RandomRows(Random random, boolean hasEarlyDays) {
    this.random = random;
    this.hasEarlyDays = hasEarlyDays;
  }

  public void write(Path file, MessageType schema, Map<String, String> properties) {
    try {
      Files.createDirectories(file.getParent());
      try (ParquetWriter<Group> writer = new Builder(file, schema, properties).build()) {
        for (int row = 0; row < ROWS; row++) {
          Group group = new SimpleGroup(schema);
          fill(group, row == 0 ? 0 : 30);
          writer.write(group);
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void fill(Group group, int nullPercent) {
    for (Type field : group.getType().getFields()) {
      boolean isPartition = field.getName().equalsIgnoreCase(PARTITION);
      boolean isAbsent =
          !isPartition
              && !field.isRepetition(Type.Repetition.REQUIRED)
              && random.nextInt(100) < nullPercent;
      boolean isEntry = !field.isPrimitive() && field.asGroupType().getFieldCount() == 2;
      // A map's keys must differ, which one entry ensures.
      int count = field.isRepetition(Type.Repetition.REPEATED) && !isEntry ? 2 : 1;
      for (int i = 0; i < count && !isAbsent; i++) {
        if (isPartition) {
          group.add(field.getName(), 1);
        } else if (field.isPrimitive()) {
          addValue(group, field);
        } else {
          fill(group.addGroup(field.getName()), nullPercent);
        }
      }
    }
  }

  private void addValue(Group group, Type field) {
    String name = field.getName();
    int number = 1000 + random.nextInt(9000);
    int day = hasEarlyDays ? number - DAYS_BACK_TO_THE_YEAR_1000 : number;
    LogicalTypeAnnotation annotation = field.getLogicalTypeAnnotation();
    switch (field.asPrimitiveType().getPrimitiveTypeName()) {
      case INT32 -> group.add(name, annotation instanceof DateLogicalTypeAnnotation ? day : number);
      case INT64 -> group.add(name, (long) number);
      case INT96 -> group.add(name, new NanoTime(JULIAN_DAY_OF_1970 + day, number * 1000L));
      default ->
          group.add(
              name,
              annotation instanceof DecimalLogicalTypeAnnotation
                  ? Binary.fromConstantByteArray(
                      ByteBuffer.allocate(FIXED_BYTES).putLong(number).array())
                  : Binary.fromString("text" + number));
    }
  }

  /** Parquet's own example takes a schema as text, which cannot spell every name. */
  private static final class Builder extends ParquetWriter.Builder<Group, Builder> {
    private final MessageType schema;
    private final Map<String, String> properties;

    Builder(Path file, MessageType schema, Map<String, String> properties) {
      super(new org.apache.hadoop.fs.Path(file.toUri()));
      this.schema = schema;
      this.properties = properties;
    }

    @Override
    protected Builder self() {
      return this;
    }

    @Override
    protected WriteSupport<Group> getWriteSupport(Configuration configuration) {
      return new WriteSupport<>() {
        private GroupWriter writer;

        @Override
        public WriteContext init(Configuration unused) {
          return new WriteContext(schema, properties);
        }

        @Override
        public void prepareForWrite(RecordConsumer consumer) {
          writer = new GroupWriter(consumer, schema);
        }

        @Override
        public void write(Group row) {
          writer.write(row);
        }
      };
    }
  }
}
