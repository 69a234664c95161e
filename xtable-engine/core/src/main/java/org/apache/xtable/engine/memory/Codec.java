package org.apache.xtable.engine.memory;

import java.util.function.BiConsumer;
import java.util.function.Function;

/** Turns a value into bytes and back. The bytes never outlive the process, so they may change. */
public final class Codec<T> {
  public static final Codec<String> TEXT = of(RecordWriter::putText, RecordReader::text);
  public static final Codec<Long> NUMBER = of(RecordWriter::putLong, RecordReader::number);
  public static final Codec<Boolean> FLAG = of(RecordWriter::putFlag, RecordReader::flag);
  public static final Codec<byte[]> BYTES = of(RecordWriter::putBytes, RecordReader::bytes);

  private final BiConsumer<RecordWriter, T> writing;
  private final Function<RecordReader, T> reading;

  private Codec(BiConsumer<RecordWriter, T> writing, Function<RecordReader, T> reading) {
    this.writing = writing;
    this.reading = reading;
  }

  /** The second function reads the fields in the order in which the first wrote them. */
  public static <T> Codec<T> of(
      BiConsumer<RecordWriter, T> writing, Function<RecordReader, T> reading) {
    return new Codec<>(writing, reading);
  }

  public void write(RecordWriter record, T value) {
    writing.accept(record, value);
  }

  public T read(RecordReader record) {
    return reading.apply(record);
  }

  /** For a value that is kept as bytes, as on the account's shelf. */
  public byte[] toBytes(T value) {
    RecordWriter record = new RecordWriter();
    write(record, value);
    return record.toBytes();
  }

  public T fromBytes(byte[] bytes) {
    return read(new RecordReader(bytes));
  }

  /** The record of a map or a sorter, which starts with its key. */
  byte[] encode(String key, T value) {
    RecordWriter record = new RecordWriter().putText(key);
    write(record, value);
    return record.toBytes();
  }
}
