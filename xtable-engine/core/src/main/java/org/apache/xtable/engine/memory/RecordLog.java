package org.apache.xtable.engine.memory;

import static java.util.Objects.requireNonNull;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Records one after another, on the heap or else in a temporary file. The file is read and not
 * mapped, since YARN counts mapped pages against the driver's container.
 */
final class RecordLog implements AutoCloseable {
  private static final int PAGE_BYTES = 32 << 10;
  private static final int FIRST_BYTES = 256;
  private static final int BYTES_PER_LOOKUP = 4 << 10;

  private final MemoryAccount memory;
  private final Reader lookup = new Reader(0, BYTES_PER_LOOKUP);

  /** The full pages, until they move to the file. */
  private final List<byte[]> pages = new ArrayList<>();

  private @Nullable TemporaryFile file;
  private byte[] lastPage = new byte[0];
  private long lastPageStart;
  private long end;
  private boolean isClosed;

  RecordLog(MemoryAccount memory) {
    this.memory = memory;
  }

  /** Returns the record's position. */
  synchronized long append(byte[] record) {
    requireOpen();
    long position = end;
    try {
      write(ByteBuffer.allocate(Integer.BYTES).putInt(record.length).array());
      write(record);
    } catch (RuntimeException failure) {
      // Nothing may read half a record.
      close();
      throw failure;
    }
    return position;
  }

  private void write(byte[] bytes) {
    for (int done = 0; done < bytes.length; ) {
      if (end - lastPageStart == lastPage.length) {
        makeRoom();
      }
      int start = (int) (end - lastPageStart);
      int length = Math.min(bytes.length - done, lastPage.length - start);
      System.arraycopy(bytes, done, lastPage, start, length);
      done += length;
      end += length;
    }
  }

  private void makeRoom() {
    if (lastPage.length < PAGE_BYTES) {
      lastPage = Arrays.copyOf(lastPage, Math.max(FIRST_BYTES, 2 * lastPage.length));
      return;
    }
    if (file == null && memory.mayBuffer(this, end + PAGE_BYTES)) {
      pages.add(lastPage);
      lastPage = new byte[PAGE_BYTES];
    } else {
      spilled().append(lastPage);
    }
    lastPageStart = end;
  }

  private TemporaryFile spilled() {
    if (file == null) {
      file = new TemporaryFile(memory);
      pages.forEach(file::append);
      pages.clear();
      memory.release(this);
    }
    return file;
  }

  synchronized byte[] read(long position) {
    lookup.position = position;
    return lookup.next();
  }

  /** The position that the next record will get. */
  synchronized long end() {
    requireOpen();
    return end;
  }

  Reader readerAt(long position) {
    return new Reader(position, PAGE_BYTES);
  }

  Reader readerAt(long position, int bytesPerRead) {
    return new Reader(position, bytesPerRead);
  }

  synchronized boolean isClosed() {
    return isClosed || (file != null && file.isClosed());
  }

  void requireOpen() {
    if (isClosed()) {
      throw new IllegalStateException("A spilling collection is used after it was closed");
    }
  }

  @Override
  public synchronized void close() {
    isClosed = true;
    if (!pages.isEmpty() || file != null) {
      memory.release(this);
    }
    pages.clear();
    if (file != null) {
      file.close();
    }
  }

  /** Reads records in order, with a buffer of its own for those in the file. */
  final class Reader {
    private final int bytesPerRead;
    private long position;
    private byte[] buffer = new byte[0];
    private long bufferStart;
    private long bufferEnd;

    private Reader(long position, int bytesPerRead) {
      this.position = position;
      this.bytesPerRead = bytesPerRead;
    }

    long position() {
      return position;
    }

    byte[] next() {
      synchronized (RecordLog.this) {
        requireOpen();
        return take(ByteBuffer.wrap(take(Integer.BYTES)).getInt());
      }
    }

    private byte[] take(int length) {
      byte[] target = new byte[length];
      for (int done = 0; done < length; ) {
        int offset = (int) (position % PAGE_BYTES);
        int available = PAGE_BYTES - offset;
        byte[] source;
        if (position >= lastPageStart) {
          source = lastPage;
        } else if (file == null) {
          source = pages.get((int) (position / PAGE_BYTES));
        } else {
          fillBuffer();
          source = buffer;
          offset = (int) (position - bufferStart);
          available = (int) (bufferEnd - position);
        }
        int count = Math.min(length - done, available);
        System.arraycopy(source, offset, target, done, count);
        done += count;
        position += count;
      }
      return target;
    }

    private void fillBuffer() {
      if (position >= bufferStart && position < bufferEnd) {
        return;
      }
      if (buffer.length == 0) {
        buffer = new byte[bytesPerRead];
      }
      int length = (int) Math.min(bytesPerRead, lastPageStart - position);
      requireNonNull(file).read(position, buffer, length);
      bufferStart = position;
      bufferEnd = position + length;
    }
  }
}
