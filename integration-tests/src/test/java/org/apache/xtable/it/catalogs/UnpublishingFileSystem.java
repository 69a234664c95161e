package org.apache.xtable.it.catalogs;

import java.io.IOException;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;

/** The local disk, on which Delta can publish no commit to a log but the first. */
public final class UnpublishingFileSystem extends LocalFileSystem {
  @Override
  public boolean rename(Path from, Path to) throws IOException {
    if (to.toString().matches(".*/_delta_log/0*[1-9]\\d*\\.json")) {
      throw new IOException("This test lets no commit be published");
    }
    return super.rename(from, to);
  }
}
