package org.apache.xtable.engine.memory;

import java.util.Iterator;
import java.util.NoSuchElementException;

/** A list that only grows, and spills as {@linkplain org.apache.xtable.engine.memory all do}. */
public final class SpillList<T> implements Iterable<T>, AutoCloseable {
  private final Codec<T> codec;
  private final RecordLog log;
  private long size;

  public SpillList(MemoryAccount memory, Codec<T> codec) {
    this.codec = codec;
    this.log = new RecordLog(memory);
  }

  /** Returns a handle for {@link #get}. Handles rise, but are not consecutive. */
  public long add(T value) {
    byte[] record = codec.toBytes(value);
    synchronized (this) {
      size++;
      return log.append(record);
    }
  }

  public T get(long handle) {
    return codec.fromBytes(log.read(handle));
  }

  public synchronized long size() {
    return size;
  }

  public boolean isEmpty() {
    return size() == 0;
  }

  /** The values that have been added so far, in that order. */
  @Override
  public Iterator<T> iterator() {
    long end = log.end();
    RecordLog.Reader reader = log.readerAt(0);
    return new Iterator<>() {
      @Override
      public boolean hasNext() {
        return reader.position() < end;
      }

      @Override
      public T next() {
        if (!hasNext()) {
          throw new NoSuchElementException();
        }
        return codec.fromBytes(reader.next());
      }
    };
  }

  public boolean isClosed() {
    return log.isClosed();
  }

  @Override
  public void close() {
    log.close();
  }
}
