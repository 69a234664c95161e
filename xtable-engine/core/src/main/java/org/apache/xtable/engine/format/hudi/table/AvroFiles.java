package org.apache.xtable.engine.format.hudi.table;

import java.io.IOException;
import java.io.InputStream;
import java.util.Map;
import java.util.Objects;
import org.apache.avro.file.DataFileStream;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecord;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.storage.io.Content;
import org.apache.xtable.engine.storage.io.MalformedException;
import org.jspecify.annotations.Nullable;

/** Reads and writes the Avro files of a timeline, each of which holds one record. */
public final class AvroFiles {
  private AvroFiles() {}

  public static GenericRecord read(Location file, InputStream input) {
    return MalformedException.parsing(file, () -> readFirst(input));
  }

  private static GenericRecord readFirst(InputStream input) throws IOException {
    try (var records = new DataFileStream<GenericRecord>(input, new GenericDatumReader<>())) {
      return records.next();
    }
  }

  public static Content of(GenericRecord record) {
    return output -> {
      try (var writer = new DataFileWriter<GenericRecord>(new GenericDatumWriter<>())) {
        writer.create(record.getSchema(), output).append(record);
      }
    };
  }

  /** A field's text, or null if it is null or the writer's release did not have it. */
  public static @Nullable String text(GenericRecord record, String field) {
    return record.hasField(field) ? Objects.toString(record.get(field), null) : null;
  }

  public static Map<?, ?> map(GenericRecord record, String field) {
    Object map = record.hasField(field) ? record.get(field) : null;
    return map == null ? Map.of() : (Map<?, ?>) map;
  }
}
