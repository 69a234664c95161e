package org.apache.xtable.engine.storage.store;

import java.io.BufferedOutputStream;
import java.io.EOFException;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.channels.FileChannel;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.storage.io.StoreFailure;

/** The bytes of a local file in the making, which can take parts of other local files directly. */
public final class DraftOutput extends BufferedOutputStream {
  private final FileOutputStream file;

  DraftOutput(FileOutputStream file, int bufferBytes) {
    super(new GuardedOutput(file), bufferBytes);
    this.file = file;
  }

  /**
   * Has the operating system append part of a file, so that its bytes never enter the heap.
   *
   * @return false, with nothing written, for a file that is on no local disk
   */
  public boolean append(Connector connector, Location source, long start, long length)
      throws IOException {
    if (!connector.isOnDisk(source)) {
      return false;
    }
    flush();
    try (FileChannel input = StoreFailure.guard(() -> LocalReads.channel(source))) {
      for (long done = 0; done < length; ) {
        long position = start + done;
        long left = length - done;
        long count = StoreFailure.guard(() -> input.transferTo(position, left, file.getChannel()));
        if (count == 0) {
          throw new EOFException("The file has no position " + position);
        }
        done += count;
      }
    }
    return true;
  }
}
