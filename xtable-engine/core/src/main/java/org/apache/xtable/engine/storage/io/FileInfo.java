package org.apache.xtable.engine.storage.io;

import com.google.auto.value.AutoValue;
import org.apache.xtable.engine.model.Location;
import org.jspecify.annotations.Nullable;

/** What a listing says of a file or folder. Equal values stand for an unchanged file. */
@AutoValue
public abstract class FileInfo {

  public static FileInfo of(
      Location location,
      long size,
      long modificationTime,
      boolean isFolder,
      @Nullable String etag) {
    return new AutoValue_FileInfo(location, size, modificationTime, isFolder, etag);
  }

  public abstract Location location();

  public abstract long size();

  public abstract long modificationTime();

  public abstract boolean isFolder();

  /** Tells two writes apart where times are as coarse as on S3. */
  public abstract @Nullable String etag();
}
