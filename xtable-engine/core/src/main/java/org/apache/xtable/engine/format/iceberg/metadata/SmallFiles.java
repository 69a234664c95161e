package org.apache.xtable.engine.format.iceberg.metadata;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.parallel.Parallel;
import org.apache.xtable.engine.storage.PendingFiles;
import org.apache.xtable.engine.storage.io.StorageException;
import org.jspecify.annotations.Nullable;

/** Holds a commit's small files back, so that writing all of them takes one round trip. */
public final class SmallFiles {
  private static final int LARGEST = 256 * 1024;
  private static final int MOST_AT_ONCE = 8;

  private final PendingFiles pending;
  private final List<Runnable> writes = new ArrayList<>();

  public SmallFiles(PendingFiles pending) {
    this.pending = pending;
  }

  /** A file that grows large is streamed to storage as usual. */
  public OutputStream create(Location file) {
    return new OutputStream() {
      private final ByteArrayOutputStream held = new ByteArrayOutputStream();
      private @Nullable OutputStream stored;

      @Override
      public void write(int value) throws IOException {
        (stored == null ? held : stored).write(value);
      }

      @Override
      public void write(byte[] bytes, int offset, int length) throws IOException {
        if (stored == null && held.size() + length > LARGEST) {
          stored = pending.create(file);
          held.writeTo(stored);
        }
        (stored == null ? held : stored).write(bytes, offset, length);
      }

      @Override
      public void close() throws IOException {
        if (stored != null) {
          stored.close();
          return;
        }
        writes.add(() -> store(file, held));
        if (writes.size() == MOST_AT_ONCE) {
          Parallel.forEach(takeWrites(), Runnable::run);
        }
      }
    };
  }

  private void store(Location file, ByteArrayOutputStream bytes) {
    try (OutputStream output = pending.create(file)) {
      bytes.writeTo(output);
    } catch (IOException e) {
      throw new StorageException("write", file, e);
    }
  }

  /** The writes that are left, all of which have to be run before the commit. */
  public List<Runnable> takeWrites() {
    List<Runnable> taken = List.copyOf(writes);
    writes.clear();
    return taken;
  }
}
