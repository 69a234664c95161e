package org.apache.xtable.engine.format.iceberg.target;

import org.apache.iceberg.ContentFile;

/** Sums files for a snapshot's summary. */
final class FileTotals {
  private long files;
  private long records;
  private long bytes;

  void count(ContentFile<?> file) {
    files++;
    records += file.recordCount();
    bytes += file.fileSizeInBytes();
  }

  long files() {
    return files;
  }

  long records() {
    return records;
  }

  long bytes() {
    return bytes;
  }
}
