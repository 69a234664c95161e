package org.apache.xtable.it.stores;

import java.io.BufferedOutputStream;
import java.io.IOException;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FilterFileSystem;
import org.apache.hadoop.fs.Path;

/** S3A as a vendor might change it: with streams of another class, and no conditional create. */
public final class WrappedS3 extends FilterFileSystem {
  public WrappedS3() throws ReflectiveOperationException {
    super(Class.forName(Tables.S3A).asSubclass(FileSystem.class).getConstructor().newInstance());
  }

  @Override
  public String getScheme() {
    return "s3";
  }

  @Override
  public boolean hasPathCapability(Path path, String capability) {
    return false;
  }

  @Override
  public FSDataOutputStream create(Path file, boolean overwrite) throws IOException {
    return new FSDataOutputStream(new BufferedOutputStream(fs.create(file, overwrite)), null);
  }
}
