package org.apache.xtable.engine.memory;

import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.concurrent.CancellationException;
import org.apache.xtable.engine.hold.CannotSyncException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A file in {@code java.io.tmpdir} for what does not fit in the heap. It ends with the sync. */
public final class TemporaryFile implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(TemporaryFile.class);
  private static final int BYTES_PER_WRITE = 64 << 10;

  private final MemoryAccount memory;
  private final FileChannel channel;

  TemporaryFile(MemoryAccount memory) {
    this.memory = memory;
    try {
      this.channel = openChannel();
    } catch (IOException e) {
      throw failure(e);
    }
    memory.temporaryFiles.add(this);
  }

  /**
   * Only its owner can read the file. On Unix it is unlinked as it opens, so even a killed process
   * leaves nothing.
   */
  public static FileChannel openChannel() throws IOException {
    return FileChannel.open(
        Files.createTempFile(folder(), "xtable", ".spill"),
        StandardOpenOption.READ,
        StandardOpenOption.WRITE,
        StandardOpenOption.DELETE_ON_CLOSE);
  }

  private static Path folder() {
    return Path.of(System.getProperty("java.io.tmpdir"));
  }

  void append(byte[] bytes) {
    try {
      for (ByteBuffer left = ByteBuffer.wrap(bytes); left.hasRemaining(); ) {
        channel.write(left);
      }
    } catch (IOException e) {
      throw failure(e);
    }
  }

  void read(long position, byte[] target, int length) {
    try {
      for (ByteBuffer left = ByteBuffer.wrap(target, 0, length); left.hasRemaining(); ) {
        if (channel.read(left, position + left.position()) < 0) {
          throw new EOFException();
        }
      }
    } catch (IOException e) {
      throw failure(e);
    }
  }

  /** Writes the zeros first, as a full disk would crash a write to mapped memory. */
  ByteBuffer mapZeros(long length) {
    byte[] zeros = new byte[BYTES_PER_WRITE];
    for (long written = 0; written < length; written += zeros.length) {
      append(zeros);
    }
    try {
      return channel.map(FileChannel.MapMode.READ_WRITE, 0, length);
    } catch (IOException e) {
      throw failure(e);
    }
  }

  boolean isClosed() {
    return !channel.isOpen();
  }

  /** Empties the file first, or a mapping would keep its space until the next collection. */
  @Override
  public void close() {
    memory.temporaryFiles.remove(this);
    boolean wasInterrupted = Thread.interrupted();
    try (FileChannel closing = channel) {
      if (closing.isOpen()) {
        closing.truncate(0);
      }
    } catch (IOException e) {
      LOG.debug("Could not empty a temporary file", e);
    } finally {
      if (wasInterrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  /** The failure to report when a temporary file cannot be made, written or read. */
  public static RuntimeException failure(IOException cause) {
    if (Thread.currentThread().isInterrupted()) {
      return new CancellationException("The sync was interrupted");
    }
    // The cause is only quoted, so that it never passes for a failure of the table's storage.
    return new CannotSyncException(
        String.format(
            "What does not fit in the heap could not be kept in %s: %s. Make room there, set java.io.tmpdir to another folder, or give the driver more memory.",
            folder(), cause));
  }
}
