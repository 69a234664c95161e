package org.apache.xtable.engine.format.hudi.table;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import org.apache.avro.NameValidator;
import org.apache.avro.Schema;
import org.apache.avro.file.DataFileConstants;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.io.Decoder;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.Encoder;
import org.apache.avro.io.EncoderFactory;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.storage.io.Content;
import org.apache.xtable.engine.storage.io.MalformedException;
import org.apache.xtable.engine.storage.io.Spool;
import org.jspecify.annotations.Nullable;

/** Reads and writes the Avro files of a timeline, each of which holds one record. */
public final class AvroFiles {
  private static final int MAX_REMEMBERED_SCHEMAS = 16;

  /** Hudi's own schemas, which each file repeats. Parsing one takes longer than its record. */
  private static final Map<String, Schema> SCHEMAS = new ConcurrentHashMap<>();

  /** Decodes a file's record, whole or piece by piece. */
  interface RecordParser<T> {
    T parse(Schema schema, Decoder record) throws IOException;
  }

  private AvroFiles() {}

  static Schema schemaOf(String text) {
    if (SCHEMAS.size() > MAX_REMEMBERED_SCHEMAS) {
      SCHEMAS.clear();
    }
    return SCHEMAS.computeIfAbsent(
        text,
        key ->
            new Schema.Parser(NameValidator.NO_VALIDATION).setValidateDefaults(false).parse(key));
  }

  public static GenericRecord read(Location file, InputStream input) {
    return read(
        file,
        input,
        (schema, record) -> new GenericDatumReader<GenericRecord>(schema).read(null, record));
  }

  /** Streams the record, which Avro's own reader would first load whole. */
  static <T> T read(Location file, InputStream input, RecordParser<T> parser) {
    return MalformedException.parsing(file, () -> readFirst(input, parser));
  }

  private static <T> T readFirst(InputStream input, RecordParser<T> parser) throws IOException {
    Decoder file = DecoderFactory.get().binaryDecoder(input, null);
    if (!Arrays.equals(readFixed(file, DataFileConstants.MAGIC.length), DataFileConstants.MAGIC)) {
      throw new IOException("It is not an Avro file");
    }
    Map<String, String> header = new HashMap<>();
    for (long left = file.readMapStart(); left > 0; left = file.mapNext()) {
      for (long i = 0; i < left; i++) {
        header.put(file.readString(), file.readString());
      }
    }
    String codec = header.getOrDefault(DataFileConstants.CODEC, DataFileConstants.NULL_CODEC);
    if (!codec.equals(DataFileConstants.NULL_CODEC)) {
      throw new IOException("It is compressed with " + codec + ", which no Hudi writer does");
    }
    byte[] marker = readFixed(file, DataFileConstants.SYNC_SIZE);
    if (file.readLong() != 1 || file.readLong() < 0) {
      throw new IOException("It does not hold one record");
    }
    T parsed = parser.parse(schemaOf(header.getOrDefault(DataFileConstants.SCHEMA, "")), file);
    if (!Arrays.equals(readFixed(file, marker.length), marker)) {
      throw new IOException("Its record does not end where it should");
    }
    return parsed;
  }

  private static byte[] readFixed(Decoder file, int length) throws IOException {
    byte[] bytes = new byte[length];
    file.readFixed(bytes);
    return bytes;
  }

  /** Spools the record, which Avro's own writer would keep on the heap. */
  public static Content of(GenericRecord record) {
    return output -> {
      Spool spool = new Spool();
      try {
        Encoder body = EncoderFactory.get().binaryEncoder(spool, null);
        new GenericDatumWriter<>(record.getSchema()).write(record, body);
        body.flush();
        writeFile(record.getSchema(), spool, output);
      } finally {
        spool.discard();
      }
    };
  }

  private static void writeFile(Schema schema, Spool record, OutputStream output)
      throws IOException {
    byte[] marker = new byte[DataFileConstants.SYNC_SIZE];
    ThreadLocalRandom.current().nextBytes(marker);
    Encoder file = EncoderFactory.get().directBinaryEncoder(output, null);
    file.writeFixed(DataFileConstants.MAGIC);
    file.writeMapStart();
    file.setItemCount(1);
    file.writeString(DataFileConstants.SCHEMA);
    file.writeString(schema.toString());
    file.writeMapEnd();
    file.writeFixed(marker);
    file.writeLong(1);
    file.writeLong(record.size());
    record.copyTo(output);
    file.writeFixed(marker);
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
