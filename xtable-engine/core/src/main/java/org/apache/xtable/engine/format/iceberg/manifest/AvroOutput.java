package org.apache.xtable.engine.format.iceberg.manifest;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.zip.Deflater;
import java.util.zip.DeflaterOutputStream;
import org.apache.avro.file.DataFileConstants;
import org.apache.avro.io.BinaryEncoder;
import org.apache.avro.io.EncoderFactory;

/** Writes an Avro file whose schema is text already. The caller closes the stream. */
final class AvroOutput {
  private static final int BLOCK_BYTES = DataFileConstants.DEFAULT_SYNC_INTERVAL;
  private static final int DEFLATER_BUFFER_BYTES = 8192;

  private final BinaryEncoder file;
  private final byte[] marker = new byte[DataFileConstants.SYNC_SIZE];
  private final ByteArrayOutputStream block = new ByteArrayOutputStream();
  private final BinaryEncoder records = EncoderFactory.get().binaryEncoder(block, null);
  private int recordsInBlock;

  AvroOutput(OutputStream output, String schema, Map<String, String> metadata) throws IOException {
    this(output, schema, DataFileConstants.DEFLATE_CODEC, metadata);
  }

  /** With a codec other than deflate, only {@link #writeBlock} may be used. */
  AvroOutput(OutputStream output, String schema, String codec, Map<String, String> metadata)
      throws IOException {
    this.file = EncoderFactory.get().directBinaryEncoder(output, null);
    Map<String, String> header = new LinkedHashMap<>(metadata);
    header.put(DataFileConstants.SCHEMA, schema);
    header.put(DataFileConstants.CODEC, codec);
    file.writeFixed(DataFileConstants.MAGIC);
    file.writeMapStart();
    file.setItemCount(header.size());
    for (Map.Entry<String, String> entry : header.entrySet()) {
      file.writeString(entry.getKey());
      file.writeString(entry.getValue());
    }
    file.writeMapEnd();
    ThreadLocalRandom.current().nextBytes(marker);
    file.writeFixed(marker);
  }

  void write(RecordEncoder encoder, Values record) throws IOException {
    encoder.write(record, records);
    recordsInBlock++;
    if (block.size() >= BLOCK_BYTES) {
      endBlock();
    }
  }

  /** Has to be called after the last record. */
  void endBlock() throws IOException {
    if (recordsInBlock == 0) {
      return;
    }
    records.flush();
    ByteArrayOutputStream stored = new ByteArrayOutputStream();
    // Iceberg's level, 9, would be over a third of a first sync.
    Deflater deflater = new Deflater(Deflater.BEST_SPEED, true);
    try (OutputStream deflating =
        new DeflaterOutputStream(stored, deflater, DEFLATER_BUFFER_BYTES)) {
      block.writeTo(deflating);
    } finally {
      deflater.end();
    }
    writeBlock(recordsInBlock, stored.toByteArray(), stored.size());
    block.reset();
    recordsInBlock = 0;
  }

  void writeBlock(int count, byte[] stored, int length) throws IOException {
    file.writeLong(count);
    file.writeBytes(stored, 0, length);
    file.writeFixed(marker);
  }
}
