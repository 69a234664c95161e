package org.apache.xtable.engine.synthetic;

import java.io.IOException;
import java.nio.file.Path;
import org.apache.xtable.engine.api.TableFormat;

/**
 * A partitioned source whose files are numbered. Its state is on disk, so any process can go on.
 */
public interface SyntheticTable {
  /** The location is the folder as the table's users spell it, under any scheme. */
  static SyntheticTable of(TableFormat format, Path folder, String location) {
    return switch (format) {
      case PARQUET -> new SyntheticParquet(folder, location);
      case DELTA -> new SyntheticDelta(folder, location);
      case ICEBERG -> new SyntheticIceberg(folder, location);
      case HUDI -> new SyntheticHudi(folder, location);
      case PAIMON -> new SyntheticPaimon(folder, location);
    };
  }

  String location();

  void create(int files) throws IOException;

  /** Commits one new file, and returns how many nanoseconds the commit alone took. */
  long append() throws IOException;

  /** Commits a new file in place of one of those that the table was created with. */
  void replace(int file) throws IOException;

  /** Lists the files with their statistics, by the format's own library. Returns their number. */
  long list() throws IOException;
}
