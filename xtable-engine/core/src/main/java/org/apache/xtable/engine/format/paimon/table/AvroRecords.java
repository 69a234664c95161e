package org.apache.xtable.engine.format.paimon.table;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.avro.file.DataFileStream;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericRecord;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.storage.Storage;
import org.apache.xtable.engine.storage.io.MalformedException;

/** Reads the records of Avro files, and the fields that only some releases of Paimon write. */
public final class AvroRecords {
  private AvroRecords() {}

  /** Values have their plain Avro types, whatever conversions other code has registered. */
  public static void forEach(Storage storage, Location file, Consumer<GenericRecord> action) {
    try (InputStream input = storage.open(file);
        DataFileStream<GenericRecord> records =
            MalformedException.parsing(
                file,
                () ->
                    new DataFileStream<>(
                        input,
                        new GenericDatumReader<GenericRecord>(null, null, new GenericData())))) {
      MalformedException.forEachParsed(
          file,
          records,
          record ->
              MalformedException.within(
                  file,
                  () -> {
                    action.accept(record);
                    return true;
                  }));
    } catch (IOException e) {
      throw MalformedException.reading(file, e);
    }
  }

  static <T> Optional<T> optional(GenericRecord record, String field, Class<T> type) {
    Object value = record.hasField(field) ? record.get(field) : null;
    if (value != null && !type.isInstance(value)) {
      throw new MalformedException("the field " + field + " has the wrong type");
    }
    return Optional.ofNullable(type.cast(value));
  }

  static <T> T required(GenericRecord record, String field, Class<T> type) {
    return optional(record, field, type)
        .orElseThrow(() -> new MalformedException("the field " + field + " is missing"));
  }

  static long number(GenericRecord record, String field) {
    return required(record, field, Number.class).longValue();
  }

  static String text(GenericRecord record, String field) {
    return required(record, field, CharSequence.class).toString();
  }

  static Optional<String> optionalText(GenericRecord record, String field) {
    return optional(record, field, CharSequence.class).map(CharSequence::toString);
  }

  static BinaryRow row(GenericRecord record, String field) {
    return new BinaryRow(bytesOf(required(record, field, ByteBuffer.class)));
  }

  /** Copies what is left in the buffer, and does not move it. */
  public static byte[] bytesOf(ByteBuffer buffer) {
    byte[] bytes = new byte[buffer.remaining()];
    buffer.duplicate().get(bytes);
    return bytes;
  }
}
