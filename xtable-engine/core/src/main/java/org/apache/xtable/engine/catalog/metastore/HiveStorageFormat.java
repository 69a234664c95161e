package org.apache.xtable.engine.catalog.metastore;

/**
 * The classes with which Hive would read an entry. For Iceberg and Delta they are chosen to make a
 * plain Hive reader fail. With Parquet's, it would silently read every file in the folder.
 */
public enum HiveStorageFormat {
  ICEBERG(
      "org.apache.hadoop.mapred.FileInputFormat",
      "org.apache.hadoop.mapred.FileOutputFormat",
      "org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe"),
  DELTA(
      "org.apache.hadoop.mapred.SequenceFileInputFormat",
      "org.apache.hadoop.hive.ql.io.HiveSequenceFileOutputFormat",
      "org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe"),
  HUDI(
      "org.apache.hudi.hadoop.HoodieParquetInputFormat",
      "org.apache.hadoop.hive.ql.io.parquet.MapredParquetOutputFormat",
      "org.apache.hadoop.hive.ql.io.parquet.serde.ParquetHiveSerDe");

  private final String input;
  private final String output;
  private final String serde;

  HiveStorageFormat(String input, String output, String serde) {
    this.input = input;
    this.output = output;
    this.serde = serde;
  }

  public String input() {
    return input;
  }

  public String output() {
    return output;
  }

  public String serde() {
    return serde;
  }
}
