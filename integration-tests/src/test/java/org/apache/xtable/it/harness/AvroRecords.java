package org.apache.xtable.it.harness;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.io.DecoderFactory;
import org.apache.hudi.client.SparkRDDWriteClient;
import org.apache.hudi.client.common.HoodieSparkEngineContext;
import org.apache.hudi.common.model.HoodieAvroRecord;
import org.apache.hudi.common.model.HoodieKey;
import org.apache.hudi.common.model.HoodieRecord;
import org.apache.hudi.common.model.HoodieTableType;
import org.apache.hudi.common.model.OverwriteWithLatestAvroPayload;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.config.HoodieWriteConfig;
import org.apache.hudi.storage.hadoop.HadoopStorageConfiguration;
import org.apache.spark.SparkContext;
import org.apache.spark.api.java.JavaSparkContext;

/** Writes a Hudi table with Hudi's RDD client, which also takes Avro types that Spark SQL lacks. */
public final class AvroRecords {
  private AvroRecords() {}

  /** Takes one record a line, in Avro's JSON encoding. Lists get two levels, Hudi's default. */
  public static boolean insert(SparkContext spark, String path, String avro, String lines)
      throws IOException {
    Schema schema = new Schema.Parser().parse(avro);
    HadoopStorageConfiguration storage =
        new HadoopStorageConfiguration(spark.hadoopConfiguration(), true);
    HoodieTableMetaClient.newTableBuilder()
        .setTableType(HoodieTableType.COPY_ON_WRITE)
        .setTableName("avro")
        .setRecordKeyFields("id")
        .initTable(storage, path);
    List<HoodieRecord<OverwriteWithLatestAvroPayload>> records = new ArrayList<>();
    for (String line : lines.lines().toList()) {
      GenericRecord record =
          new GenericDatumReader<GenericRecord>(schema)
              .read(null, DecoderFactory.get().jsonDecoder(schema, line));
      HoodieKey key = new HoodieKey(record.get("id").toString(), "");
      records.add(new HoodieAvroRecord<>(key, new OverwriteWithLatestAvroPayload(record, 0)));
    }
    HoodieWriteConfig config =
        HoodieWriteConfig.newBuilder()
            .withPath(path)
            .forTable("avro")
            .withSchema(schema.toString())
            .withEmbeddedTimelineServerEnabled(false)
            .withProps(Map.of("hoodie.metadata.enable", "false"))
            .build();
    JavaSparkContext context = JavaSparkContext.fromSparkContext(spark);
    HoodieSparkEngineContext engine = new HoodieSparkEngineContext(context);
    engine.getStorageConf().set("parquet.avro.write-old-list-structure", "true");
    try (SparkRDDWriteClient<OverwriteWithLatestAvroPayload> client =
        new SparkRDDWriteClient<>(engine, config)) {
      String instant = client.startCommit();
      return client.commit(instant, client.insert(context.parallelize(records, 1), instant));
    }
  }
}
