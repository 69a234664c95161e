package org.apache.xtable.engine.format.hudi.source;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toList;

import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.io.DecoderFactory;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hudi.avro.model.HoodieDeleteRecordList;
import org.apache.hudi.io.ByteArraySeekableDataInputStream;
import org.apache.hudi.io.ByteBufferBackedInputStream;
import org.apache.hudi.io.SeekableDataInputStream;
import org.apache.hudi.io.hfile.HFileReader;
import org.apache.hudi.io.hfile.HFileReaderImpl;
import org.apache.hudi.io.hfile.KeyValue;
import org.apache.hudi.io.hfile.UTF8StringKey;
import org.apache.xtable.engine.format.hudi.table.AvroFiles;
import org.apache.xtable.engine.format.hudi.table.HFiles;
import org.apache.xtable.engine.format.hudi.table.LogBlock;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.storage.io.MalformedException;

/** One HFile of a source's metadata table. Each record lists names, with their sizes. */
final class ListingRecords {
  /** In place of a size, for a name that an earlier record listed and that is gone. */
  static final long DELETED = -1;

  private static final int AVRO_DELETE_BLOCK_VERSION = 3;

  private final Location file;
  private final HFileReader reader;
  private final GenericDatumReader<GenericRecord> decoder;

  private ListingRecords(Location file, SeekableDataInputStream input, long size) {
    this.file = file;
    this.reader = new HFileReaderImpl(input, size);
    this.decoder =
        MalformedException.parsing(
            file,
            () -> {
              byte[] schema = reader.getMetaInfo(new UTF8StringKey("schema")).get();
              return new GenericDatumReader<>(
                  new Schema.Parser().setValidateDefaults(false).parse(new String(schema, UTF_8)));
            });
  }

  /** The caller closes the stream. */
  static ListingRecords ofBaseFile(Location file, FSDataInputStream input, long size) {
    return new ListingRecords(file, HFiles.seekable(input), size);
  }

  static ListingRecords ofBlock(Location log, LogBlock block) {
    return new ListingRecords(
        log,
        new ByteArraySeekableDataInputStream(new ByteBufferBackedInputStream(block.content())),
        block.content().length);
  }

  /** The keys whose whole records a block deletes. */
  static List<String> deletedKeys(Location log, LogBlock block) {
    ByteBuffer content = ByteBuffer.wrap(block.content());
    // Earlier versions come from releases that never delete a partition's record.
    if (MalformedException.<Integer>parsing(log, content::getInt) < AVRO_DELETE_BLOCK_VERSION) {
      return List.of();
    }
    GenericRecord deletes =
        MalformedException.parsing(
            log,
            () ->
                new GenericDatumReader<GenericRecord>(HoodieDeleteRecordList.getClassSchema())
                    .read(
                        null,
                        DecoderFactory.get()
                            .binaryDecoder(
                                block.content(), 2 * Integer.BYTES, content.getInt(), null)));
    return ((List<?>) deletes.get("deleteRecordList"))
        .stream()
            .map(delete -> String.valueOf(((GenericRecord) delete).get("recordKey")))
            .collect(toList());
  }

  void forEach(BiConsumer<String, Map<String, Long>> action) {
    for (boolean more = MalformedException.parsing(file, reader::seekTo);
        more;
        more = MalformedException.parsing(file, reader::next)) {
      acceptCurrent(action);
    }
  }

  /** Reads only the blocks that hold the keys. */
  void forEachOf(Set<String> keys, BiConsumer<String, Map<String, Long>> action) {
    if (!MalformedException.<Boolean>parsing(file, reader::seekTo)) {
      return;
    }
    for (String key : keys.stream().sorted(HFiles.KEY_ORDER).collect(toList())) {
      int outcome = MalformedException.parsing(file, () -> reader.seekTo(new UTF8StringKey(key)));
      if (outcome == HFileReader.SEEK_TO_EOF) {
        return;
      }
      if (outcome == HFileReader.SEEK_TO_FOUND) {
        acceptCurrent(action);
      }
    }
  }

  private void acceptCurrent(BiConsumer<String, Map<String, Long>> action) {
    KeyValue entry = MalformedException.parsing(file, () -> reader.getKeyValue().get());
    GenericRecord record =
        MalformedException.parsing(
            file,
            () ->
                decoder.read(
                    null,
                    DecoderFactory.get()
                        .binaryDecoder(
                            entry.getBytes(),
                            entry.getValueOffset(),
                            entry.getValueLength(),
                            null)));
    Map<String, Long> sizes = new HashMap<>();
    AvroFiles.map(record, "filesystemMetadata")
        .forEach((name, info) -> sizes.put(name.toString(), sizeIn((GenericRecord) info)));
    action.accept(entry.getKey().getContentInString(), sizes);
  }

  private static long sizeIn(GenericRecord info) {
    return (Boolean) info.get("isDeleted") ? DELETED : (Long) info.get("size");
  }
}
