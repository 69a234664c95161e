package org.apache.xtable.it.faults;

import org.apache.iceberg.Table;
import org.apache.iceberg.hadoop.HadoopTables;
import org.apache.iceberg.spark.SparkSchemaUtil;
import org.apache.iceberg.types.Types;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.xtable.it.harness.Format;
import org.apache.xtable.it.harness.LiveSpark;

/** Writes to a table by its path, creating it the first time. */
public final class Appends {
  private Appends() {}

  /** Commits two rows in one file. A column {@code note} is added to the table if asked for. */
  public static void append(
      LiveSpark job, Format format, String path, int batch, boolean withNote) {
    job.session(format)
        .run(
            spark -> {
              Dataset<Row> rows =
                  spark.range(2L * batch, 2L * batch + 2, 1, 1).selectExpr("id", "'eu' AS region");
              if (format == Format.ICEBERG) {
                prepareIceberg(spark, path, rows, withNote);
              }
              (withNote ? rows.selectExpr("*", "'late' AS note") : rows)
                  .write()
                  .format(format.id())
                  .option("mergeSchema", "true")
                  .option("hoodie.table.name", "orders")
                  .option("hoodie.datasource.write.recordkey.field", "id")
                  .option("hoodie.datasource.write.operation", "bulk_insert")
                  .option("hoodie.metadata.enable", "false")
                  .option("hoodie.embed.timeline.server", "false")
                  .mode("append")
                  .save(path);
            });
  }

  /** A write by path neither creates an Iceberg table nor changes its schema. */
  private static void prepareIceberg(
      SparkSession spark, String path, Dataset<Row> rows, boolean withNote) {
    HadoopTables tables = new HadoopTables(spark.sparkContext().hadoopConfiguration());
    Table table =
        tables.exists(path)
            ? tables.load(path)
            : tables.create(SparkSchemaUtil.convert(rows.schema()), path);
    if (withNote && table.schema().findField("note") == null) {
      table.updateSchema().addColumn("note", Types.StringType.get()).commit();
    }
  }
}
