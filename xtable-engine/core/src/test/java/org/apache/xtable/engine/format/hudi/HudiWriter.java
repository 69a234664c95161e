package org.apache.xtable.engine.format.hudi;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Properties;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericRecordBuilder;
import org.apache.avro.generic.IndexedRecord;
import org.apache.hudi.client.HoodieJavaWriteClient;
import org.apache.hudi.client.WriteStatus;
import org.apache.hudi.client.common.HoodieJavaEngineContext;
import org.apache.hudi.common.engine.EngineType;
import org.apache.hudi.common.model.HoodieAvroIndexedRecord;
import org.apache.hudi.common.model.HoodieKey;
import org.apache.hudi.common.model.HoodieRecord;
import org.apache.hudi.common.model.HoodieTableType;
import org.apache.hudi.common.table.HoodieTableConfig;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.common.util.Option;
import org.apache.hudi.common.util.PartitionPathEncodeUtils;
import org.apache.hudi.config.HoodieWriteConfig;
import org.apache.hudi.table.HoodieJavaTable;
import org.apache.xtable.engine.format.hudi.table.TableProperties;

/** Writes a table of {@code id} and {@code part}, partitioned by the latter, with Hudi's client. */
public final class HudiWriter implements AutoCloseable {
  public static final Schema SCHEMA =
      new Schema.Parser()
          .parse(
              """
              {"type": "record", "name": "orders", "fields": [
                {"name": "id", "type": "long"},
                {"name": "part", "type": ["null", "string"], "default": null}]}
              """);

  private final Path folder;
  private final int version;
  private final String[] settings;
  private HoodieJavaWriteClient<IndexedRecord> client;
  private Schema schema = SCHEMA;

  /** A write whose files exist, and whose commit is still to come. */
  record Pending(String instant, List<WriteStatus> statuses) {}

  /** Settings are given as {@code key=value}. */
  public HudiWriter(Path folder, int version, HoodieTableType type, String... settings) {
    try {
      HoodieTableMetaClient.newTableBuilder()
          .setTableName("orders")
          .setTableType(type)
          .setTableVersion(version)
          .setRecordKeyFields("id")
          .setPartitionFields("part")
          .initTable(HudiReader.STORAGE, folder.toString());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    this.folder = folder;
    this.version = version;
    this.settings = settings;
    this.client = client(folder, version, settings);
  }

  /** Has a table's properties say that its partition folders are Hive-style and URL-encoded. */
  public static void escapePartitions(Path folder) {
    Properties escaped = new Properties();
    escaped.setProperty(TableProperties.HIVE_STYLE, "true");
    escaped.setProperty(TableProperties.URL_ENCODE, "true");
    HoodieTableMetaClient table = HudiReader.metaClient(folder);
    HoodieTableConfig.update(table.getStorage(), table.getMetaPath(), escaped);
  }

  /** Records a schema in a commit of no rows, and writes with it from then on. */
  public void changeSchema(Schema changed) {
    client.close();
    schema = changed;
    client = client(folder, version, schema, settings);
    upsert(null);
  }

  void delete(List<HoodieKey> keys) {
    String instant = client.startCommit();
    finish(new Pending(instant, client.delete(new ArrayList<>(keys), instant)));
  }

  static HoodieKey key(String part, long id) {
    return new HoodieKey(Long.toString(id), PartitionPathEncodeUtils.escapePathName(part));
  }

  static HoodieJavaWriteClient<IndexedRecord> client(Path folder, int version, String... settings) {
    return client(folder, version, SCHEMA, settings);
  }

  static HoodieJavaWriteClient<IndexedRecord> client(
      Path folder, int version, Schema schema, String... settings) {
    Properties properties = new Properties();
    Stream.concat(
            Stream.of(
                "hoodie.metadata.enable=false",
                "hoodie.embed.timeline.server=false",
                "hoodie.write.markers.type=DIRECT",
                "hoodie.index.type=SIMPLE",
                "hoodie.parquet.small.file.limit=0",
                "hoodie.clean.automatic=false",
                "hoodie.archive.automatic=false",
                "hoodie.compact.inline.max.delta.commits=1"),
            Arrays.stream(settings))
        .map(setting -> setting.split("=", 2))
        .forEach(setting -> properties.setProperty(setting[0], setting[1]));
    return new HoodieJavaWriteClient<>(
        new HoodieJavaEngineContext(HudiReader.STORAGE),
        HoodieWriteConfig.newBuilder()
            .withEngineType(EngineType.JAVA)
            .withPath(folder.toString())
            .forTable("orders")
            .withSchema(schema.toString())
            .withWriteTableVersion(version)
            .withAutoUpgradeVersion(false)
            .withProperties(properties)
            .build());
  }

  public HoodieJavaWriteClient<IndexedRecord> client() {
    return client;
  }

  public String upsert(String part, long... ids) {
    return finish(start(part, ids));
  }

  Pending start(String part, long... ids) {
    String instant = client.startCommit();
    return new Pending(instant, client.upsert(records(part, ids), instant));
  }

  String finish(Pending write) {
    assertThat(write.statuses()).noneMatch(WriteStatus::hasErrors);
    client.commit(write.instant(), write.statuses());
    return write.instant();
  }

  /** The Java client has no method for this, though its tables do. */
  void overwrite(String part, long... ids) {
    String instant = client.startCommit("replacecommit");
    var written =
        HoodieJavaTable.<IndexedRecord>create(client.getConfig(), client.getEngineContext())
            .insertOverwrite(client.getEngineContext(), instant, records(part, ids));
    client.commit(
        instant,
        written.getWriteStatuses(),
        Option.empty(),
        "replacecommit",
        written.getPartitionToReplaceFileIds());
  }

  /** Merges a partition's files by clustering. Does nothing if it has none. */
  void cluster(String part) {
    String[] ofPartition =
        Stream.concat(
                Arrays.stream(settings),
                Stream.of(
                    "hoodie.clustering.plan.strategy.partition.selected="
                        + PartitionPathEncodeUtils.escapePathName(part)))
            .toArray(String[]::new);
    try (HoodieJavaWriteClient<IndexedRecord> service =
        client(folder, version, schema, ofPartition)) {
      service
          .scheduleClustering(Option.empty())
          .ifPresent(instant -> service.cluster(instant, true));
    }
  }

  void compact(String instant) {
    client.commitCompaction(instant, client.compact(instant), Option.empty());
  }

  String scheduleCompaction() {
    return client.scheduleCompaction(Option.empty()).get();
  }

  private List<HoodieRecord<IndexedRecord>> records(String part, long... ids) {
    List<HoodieRecord<IndexedRecord>> records = new ArrayList<>();
    for (long id : ids) {
      records.add(
          new HoodieAvroIndexedRecord(
              key(part, id),
              new GenericRecordBuilder(schema).set("id", id).set("part", part).build()));
    }
    return records;
  }

  @Override
  public void close() {
    client.close();
  }
}
