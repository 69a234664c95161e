package org.apache.xtable.engine.format.parquet;

import static java.util.Objects.requireNonNullElse;

import java.util.Optional;
import org.apache.xtable.engine.storage.io.FileInfo;
import org.jspecify.annotations.Nullable;

/** A file as a listing shows it. One object serves every listing in which the file is unchanged. */
final class ListedFile {
  private final String name;
  private final long size;
  private final long modificationTime;
  private final String etag;
  private @Nullable FileSchema schema;

  ListedFile(String name, long size, long modificationTime, String etag) {
    this.name = name;
    this.size = size;
    this.modificationTime = modificationTime;
    this.etag = etag;
  }

  static ListedFile of(FileInfo file) {
    return new ListedFile(
        file.location().name(),
        file.size(),
        file.modificationTime(),
        requireNonNullElse(file.etag(), ""));
  }

  String name() {
    return name;
  }

  long size() {
    return size;
  }

  long modificationTime() {
    return modificationTime;
  }

  /** Empty on a store that has none. */
  String etag() {
    return etag;
  }

  /** Tells this file from another that had its name. */
  String stamp() {
    return size + "/" + modificationTime + "/" + etag;
  }

  boolean isSameAs(ListedFile other) {
    return size == other.size
        && modificationTime == other.modificationTime
        && name.equals(other.name)
        && etag.equals(other.etag);
  }

  /** Spark's scan passes over a file of no bytes. */
  boolean hasRows() {
    return size > 0 && SparkNames.isData(name);
  }

  /** Present once the footer has been read, by this process or an earlier one. */
  Optional<FileSchema> schema() {
    return Optional.ofNullable(schema);
  }

  void remember(FileSchema fromFooter) {
    schema = fromFooter;
  }
}
