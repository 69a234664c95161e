package org.apache.xtable.engine.testing;

import java.nio.file.Path;
import java.util.List;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.format.hudi.HudiSourceTable;
import org.jspecify.annotations.Nullable;

/**
 * A source with the columns {@code id bigint} and {@code part string}, partitioned by the latter.
 */
public interface SourceTable {
  static SourceTable create(TableFormat format, Path folder) {
    return switch (format) {
      case PARQUET -> new ParquetSourceTable(folder);
      case DELTA -> new DeltaSourceTable(folder);
      case ICEBERG -> new IcebergSourceTable(folder);
      case HUDI -> new HudiSourceTable(folder);
      case PAIMON -> new PaimonSourceTable(folder);
    };
  }

  TableFormat format();

  Path folder();

  /** Commits one new file. */
  void append(@Nullable String part, long... ids);

  /** Commits one new file in place of all that the partition holds. */
  void overwrite(String part, long... ids);

  /** Replaces a partition's files by one with the same live rows. */
  void compact(String part);

  /** Deletes rows by position, leaving their files as they are. */
  void deleteRows(long... ids);

  /** Adds a nullable string column. */
  void addColumn(String name);

  /** Adds a column of a type that no mirror can have, or drops it again. */
  void setUnsupportedColumn(boolean present);

  /** Makes every version but the current one unreadable. */
  void expireHistory();

  /** The current version, as a sync result names it. */
  String version();

  /** The rows, by the format's own library. */
  default List<String> rows() {
    return TableReader.rows(format(), folder().toString());
  }
}
