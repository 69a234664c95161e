package org.apache.xtable.engine.format.hudi.table;

import java.util.List;

/** The names that Hudi gives to the folders, files, keys and columns of every table. */
public final class TableLayout {
  public static final String METADATA_FOLDER = ".hoodie";

  /** The file that makes a folder a partition. */
  public static final String PARTITION_MARKER = ".hoodie_partition_metadata";

  /** The folder, in {@code .hoodie}, of the metadata table: Hudi's index of the table's files. */
  public static final String METADATA_TABLE = "metadata";

  // The metadata table's partitions.
  public static final String FILES = "files";
  public static final String STATISTICS = "column_stats";

  // In FILES, the keys of the list of partitions, and of the files in the table's own folder.
  public static final String PARTITIONS_KEY = "__all_partitions__";
  public static final String ROOT_KEY = ".";

  public static final String OPERATION_COLUMN = "_hoodie_operation";
  public static final List<String> META_COLUMNS =
      List.of(
          "_hoodie_commit_time",
          "_hoodie_commit_seqno",
          "_hoodie_record_key",
          "_hoodie_partition_path",
          "_hoodie_file_name");

  private TableLayout() {}

  public static boolean isMetaColumn(String name) {
    return META_COLUMNS.contains(name) || name.equals(OPERATION_COLUMN);
  }

  public static String nameOf(String path) {
    return path.substring(path.lastIndexOf('/') + 1);
  }

  /** Empty for a file in the table's own folder. */
  public static String folderOf(String path) {
    return path.substring(0, Math.max(path.lastIndexOf('/'), 0));
  }
}
