package org.apache.xtable.it.listener;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;

/**
 * Our first load of an Iceberg table finds its metadata gone, as it would in the middle of a drop.
 */
public final class VanishingFileSystem extends LocalFileSystem {
  static final String NOTICE = "A metadata file has vanished";

  private static final AtomicBoolean STRUCK = new AtomicBoolean();

  @Override
  public FSDataInputStream open(Path file, int bufferSize) throws IOException {
    if (file.getName().endsWith(".metadata.json") && isCalledByUs() && !STRUCK.getAndSet(true)) {
      System.out.println(NOTICE);
      throw new FileNotFoundException(file.toString());
    }
    return super.open(file, bufferSize);
  }

  private static boolean isCalledByUs() {
    return StackWalker.getInstance()
        .walk(
            frames ->
                frames.anyMatch(
                    frame ->
                        frame
                            .getClassName()
                            .equals("org.apache.xtable.spark.format.IcebergCatalog")));
  }
}
