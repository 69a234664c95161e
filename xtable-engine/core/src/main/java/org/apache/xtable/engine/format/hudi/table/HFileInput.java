package org.apache.xtable.engine.format.hudi.table;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.xtable.engine.storage.io.MalformedException.parsing;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Iterator;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.io.Decoder;
import org.apache.avro.io.DecoderFactory;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hudi.io.ByteArraySeekableDataInputStream;
import org.apache.hudi.io.ByteBufferBackedInputStream;
import org.apache.hudi.io.SeekableDataInputStream;
import org.apache.hudi.io.hfile.HFileReader;
import org.apache.hudi.io.hfile.HFileReaderImpl;
import org.apache.hudi.io.hfile.KeyValue;
import org.apache.hudi.io.hfile.UTF8StringKey;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.storage.Storage;
import org.apache.xtable.engine.storage.io.StorageException;

/** Reads an HFile, a metadata table's file of Avro records sorted by key, one block at a time. */
public final class HFileInput {
  public static final Comparator<String> KEY_ORDER =
      Comparator.comparing(key -> key.getBytes(UTF_8), Arrays::compareUnsigned);

  /** Decodes one record. */
  public interface Parser<T> {
    T parse(Decoder record) throws IOException;
  }

  private final Location file;
  private final HFileReader reader;

  public HFileInput(Location file, byte[] content) {
    this.file = file;
    ByteBufferBackedInputStream input = new ByteBufferBackedInputStream(content);
    this.reader = new HFileReaderImpl(new ByteArraySeekableDataInputStream(input), content.length);
  }

  private HFileInput(Location file, FSDataInputStream input, long size) {
    this.file = file;
    SeekableDataInputStream seekable =
        new SeekableDataInputStream(input) {
          @Override
          public long getPos() throws IOException {
            return input.getPos();
          }

          @Override
          public void seek(long position) throws IOException {
            input.seek(position);
          }
        };
    this.reader = new HFileReaderImpl(seekable, size);
  }

  /** Keeps a stored file open for as long as the action runs. */
  public static void open(Storage storage, Location file, long size, Consumer<HFileInput> action) {
    try (FSDataInputStream input = storage.open(file)) {
      action.accept(new HFileInput(file, input, size));
    } catch (IOException e) {
      throw new StorageException("read", file, e);
    }
  }

  /** Decodes records by the schema that the file stores, which differs between Hudi's releases. */
  public Parser<GenericRecord> recordParser() {
    UTF8StringKey key = new UTF8StringKey("schema");
    String text = parsing(file, () -> new String(reader.getMetaInfo(key).get(), UTF_8));
    Schema schema = parsing(file, () -> AvroFiles.schemaOf(text));
    GenericDatumReader<GenericRecord> records = new GenericDatumReader<>(schema);
    return record -> records.read(null, record);
  }

  /** Goes through the whole file, and decodes the records whose keys are wanted. */
  public <T> void forEach(
      Predicate<String> isWanted, Parser<T> parser, BiConsumer<String, T> action) {
    for (boolean more = parsing(file, reader::seekTo); more; more = parsing(file, reader::next)) {
      KeyValue entry = parsing(file, () -> reader.getKeyValue().get());
      String key = parsing(file, () -> entry.getKey().getContentInString());
      if (isWanted.test(key)) {
        action.accept(key, parsing(file, () -> parser.parse(valueOf(entry))));
      }
    }
  }

  /** Reads only the blocks that hold the keys. */
  public <T> void forEachOf(Set<String> keys, Parser<T> parser, BiConsumer<String, T> action) {
    boolean more = parsing(file, reader::seekTo);
    for (Iterator<String> next = keys.stream().sorted(KEY_ORDER).iterator();
        more && next.hasNext(); ) {
      String key = next.next();
      int outcome = parsing(file, () -> reader.seekTo(new UTF8StringKey(key)));
      if (outcome == HFileReader.SEEK_TO_FOUND) {
        action.accept(key, parsing(file, () -> parser.parse(valueOf(reader.getKeyValue().get()))));
      }
      more = outcome != HFileReader.SEEK_TO_EOF;
    }
  }

  /** The bytes of one key's value, for a file whose values are not bare records. */
  public Optional<InputStream> find(String key) {
    return parsing(
        file,
        () -> {
          if (!reader.seekTo()
              || reader.seekTo(new UTF8StringKey(key)) != HFileReader.SEEK_TO_FOUND) {
            return Optional.empty();
          }
          KeyValue entry = reader.getKeyValue().get();
          return Optional.of(
              new ByteArrayInputStream(
                  entry.getBytes(), entry.getValueOffset(), entry.getValueLength()));
        });
  }

  private static Decoder valueOf(KeyValue entry) {
    return DecoderFactory.get()
        .binaryDecoder(entry.getBytes(), entry.getValueOffset(), entry.getValueLength(), null);
  }
}
