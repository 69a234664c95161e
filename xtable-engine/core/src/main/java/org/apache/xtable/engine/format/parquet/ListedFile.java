package org.apache.xtable.engine.format.parquet;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.xtable.engine.memory.Codec;
import org.apache.xtable.engine.memory.RecordReader;
import org.apache.xtable.engine.memory.RecordWriter;
import org.apache.xtable.engine.storage.io.FileInfo;
import org.jspecify.annotations.Nullable;

/** A file as a listing shows it. One object serves every listing in which the file is unchanged. */
final class ListedFile {
  static final Codec<List<ListedFile>> LIST = Codec.of(ListedFile::write, ListedFile::read);

  private final String name;
  private final long size;
  private final long modificationTime;
  private final String etag;

  /**
   * Its schema is at this index, in an array that outlives this object if its folder is shelved.
   */
  private @Nullable FileSchema[] schemas = new FileSchema[1];

  private int index;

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

  private static void write(RecordWriter record, List<ListedFile> files) {
    record.putLong(files.size());
    files.forEach(
        file ->
            record
                .putText(file.name)
                .putLong(file.size)
                .putLong(file.modificationTime)
                .putText(file.etag));
  }

  private static List<ListedFile> read(RecordReader record) {
    List<ListedFile> files = new ArrayList<>();
    for (long left = record.number(); left > 0; left--) {
      files.add(new ListedFile(record.text(), record.number(), record.number(), record.text()));
    }
    return files;
  }

  /** Has each file take its schema from its place in the array, and remember it there. */
  static List<ListedFile> withSchemas(List<ListedFile> files, @Nullable FileSchema[] schemas) {
    for (int index = 0; index < files.size(); index++) {
      files.get(index).schemas = schemas;
      files.get(index).index = index;
    }
    return files;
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
    return Optional.ofNullable(schemas[index]);
  }

  void remember(FileSchema fromFooter) {
    schemas[index] = fromFooter;
  }
}
