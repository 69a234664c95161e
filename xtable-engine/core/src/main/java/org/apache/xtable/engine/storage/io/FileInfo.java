package org.apache.xtable.engine.storage.io;

import java.util.Objects;
import org.apache.xtable.engine.model.Location;
import org.jspecify.annotations.Nullable;

/** What a listing says of a file or folder. Equal values stand for an unchanged file. */
public final class FileInfo {
  private final Location location;
  private final long size;
  private final long modificationTime;
  private final boolean isFolder;

  /** Tells two writes apart where times are as coarse as on S3. */
  private final @Nullable String etag;

  public FileInfo(
      Location location,
      long size,
      long modificationTime,
      boolean isFolder,
      @Nullable String etag) {
    this.location = location;
    this.size = size;
    this.modificationTime = modificationTime;
    this.isFolder = isFolder;
    this.etag = etag;
  }

  public Location location() {
    return location;
  }

  public long size() {
    return size;
  }

  public long modificationTime() {
    return modificationTime;
  }

  public boolean isFolder() {
    return isFolder;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    if (!(other instanceof FileInfo)) {
      return false;
    }
    FileInfo that = (FileInfo) other;
    return location.equals(that.location)
        && size == that.size
        && modificationTime == that.modificationTime
        && Objects.equals(etag, that.etag);
  }

  @Override
  public int hashCode() {
    return Objects.hash(location, size, modificationTime);
  }
}
