package org.apache.xtable.it.exactness.files;

import static org.apache.xtable.it.exactness.fixture.Expectation.exact;
import static org.apache.xtable.it.exactness.fixture.Expectation.limited;
import static org.apache.xtable.it.harness.Format.DELTA;
import static org.apache.xtable.it.harness.Format.HUDI;
import static org.apache.xtable.it.harness.Format.ICEBERG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.xtable.it.exactness.TableFiles;
import org.apache.xtable.it.exactness.Versions;
import org.apache.xtable.it.exactness.fixture.DeltaEdits;
import org.apache.xtable.it.exactness.fixture.Expectation;
import org.apache.xtable.it.exactness.fixture.Mirrors;
import org.apache.xtable.it.exactness.fixture.Selection;
import org.apache.xtable.it.exactness.fixture.SourceTable;
import org.apache.xtable.it.exactness.fixture.Sources;
import org.apache.xtable.it.harness.BundleSync;
import org.apache.xtable.it.harness.LiveSpark;
import org.apache.xtable.it.judge.Contents;
import org.apache.xtable.it.judge.Judge;
import org.apache.xtable.it.judge.Read;

/** Partition values and layouts that a folder name does not settle. */
class ITPartitions {
  private static final String EVENTS =
      """
      (1, 'apple', TIMESTAMP'2024-01-31 23:59:59.999999'), (2, 'apricot', TIMESTAMP'2024-02-01 00:00:00'),
      (3, 'banana', TIMESTAMP'1969-12-31 23:00:00'), (4, NULL, NULL)
      """;

  @Sources
  void anyTextIsAPartitionValue(SourceTable table) {
    if (table.format() == HUDI) {
      table.property("hoodie.datasource.write.partitionpath.urlencode", "true");
    }
    table.partitionedBy("city").create("id INT, city STRING");
    table.insert(
        "(1, 'New York'), (2, 'a/b'), (3, '50%'), (4, 'k=v'), (5, 'a+b'), (6, 'Zürich'), (7, 'a%20b'), (8, NULL)");
    table.mirrors().judgeAt(Judge.Depth.EDGES);
    table.assertMirrors();

    table.insert("(9, '')").mirrors().judgeAt(Judge.Depth.EACH_COLUMN);
    table.assertMirrors();
  }

  /** Hudi takes the name of every folder but its own for {@code column=value}. */
  @Sources(HUDI)
  void hudiStillListsEscapedPartitionsUnderAFilter(SourceTable table) throws IOException {
    table.property("hoodie.datasource.write.partitionpath.urlencode", "true").partitionedBy("a, b");
    table.create("id INT, a INT, b STRING").insert("(1, 1, 'x'), (2, 2, 'y z')").sync();
    Read listing = table.read(HUDI).option("hoodie.metadata.enable", "false");
    LiveSpark.Task<Long> filtered = sessions -> listing.load(sessions).where("a > 1").count();
    assertThat(table.spark().call(filtered)).isEqualTo(1);

    Files.createDirectory(table.path().resolve("_delta_log"));
    assertThatThrownBy(() -> table.spark().call(filtered)).hasMessageContaining("IndexOutOfBounds");
  }

  @Sources
  void tableFolderMayHaveASpace(SourceTable table) {
    table.inFolder("a table");
    if (table.format() == HUDI) {
      // Hudi's CREATE TABLE escapes such a location twice.
      saveToHudi(table, Map.of("hoodie.datasource.write.partitionpath.field", "city"));
    } else {
      table.partitionedBy("city").create("id INT, city STRING").insert("(1, 'New York')");
    }
    table.assertMirrors();
  }

  @Sources(
      each = {"ts", "day, amount, flag"},
      since = "3.5")
  void typedPartitionsReadAlikeInEveryZone(SourceTable table, String fields) {
    String writerZone = "Asia/Kolkata";
    // Hudi names its folders in the JVM's zone, and its reader parses them in the session's.
    String folderZone = table.format() == HUDI ? "UTC" : writerZone;
    table.setting("spark.sql.session.timeZone", writerZone).partitionedBy(fields);
    table.syncedWith(spec -> spec.writerZone(ZoneId.of(folderZone)));
    String columns = "id, ts, day, amount, flag".replace(", " + fields, "") + ", " + fields;
    table.createAs(
        """
        SELECT %s FROM VALUES (1, TIMESTAMP'2024-03-10 02:30:00.000500', DATE'2024-03-10', -1.50, true),
          (2, TIMESTAMP'1969-12-31 23:59:59', DATE'1969-12-31', 100.00, false),
          (3, NULL, NULL, NULL, NULL) AS rows(id, ts, day, amount, flag)
        """
            .formatted(columns));

    Judge judge = new Judge(table.spark(), Judge.Depth.EDGES);
    Contents written = judge.contents(table.read(table.format()).inZone(folderZone));
    assertThat(written.rows()).anyMatch(row -> row.contains("ts=2024-03-09T21:00:00"));
    table
        .mirrors()
        .sync()
        .forEach(
            (target, result) -> {
              // Delta's folders name no zone, so a Hudi mirror links to the files.
              boolean isLinked = table.format() == DELTA && target == HUDI && fields.equals("ts");
              Expectation expected = isLinked ? limited(HUDI, "HUDI_LINKED_FILES") : exact(target);
              assertThat(result).matches(expected::allows);
              if (!isLinked || Selection.hasHudi12(table.spark().line())) {
                judge.assertExact(written, table.read(target).inZone("America/Los_Angeles"));
              }
            });
  }

  @Sources(
      value = ICEBERG,
      each = {"days(ts), bucket(4, id)", "hours(ts), truncate(2, name)"})
  void transformsAddNoColumn(SourceTable table, String fields) {
    table.partitionedBy(fields).create("id INT, name STRING, ts TIMESTAMP").insert(EVENTS);
    table.mirrors().judgeAt(Judge.Depth.EDGES);
    table.assertMirrors();
  }

  /** Format version 1 keeps a dropped field as a void transform. */
  @Sources(
      value = ICEBERG,
      each = {"1", "2"})
  void partitionFieldsComeAndGo(SourceTable table, String formatVersion) {
    table.property("format-version", formatVersion).partitionedBy("name");
    table.create("id INT, name STRING, ts TIMESTAMP").insert(EVENTS).sync();
    table.sql("ALTER TABLE $t ADD PARTITION FIELD months(ts)").insert(EVENTS).sync();
    table.sql("ALTER TABLE $t DROP PARTITION FIELD name").insert(EVENTS).assertMirrors();
    table.sql("ALTER TABLE $t REPLACE PARTITION FIELD months(ts) WITH id").insert(EVENTS);
    table.assertMirrors();
  }

  @Sources(DELTA)
  void generatedPartitionColumnsCarryOver(SourceTable table) throws IOException {
    DeltaEdits.createWithGeneratedDay(table);
    table.save(
        "SELECT * FROM VALUES (1, TIMESTAMP'2024-01-31 23:59:59'), (2, NULL) AS rows(id, ts)",
        "append",
        Map.of());
    assertThat(table.contents().rows()).contains("day=null, id=2, ts=null");
    table.mirrors().judgeAt(Judge.Depth.EDGES);
    table.assertMirrors();
  }

  @Sources(
      value = HUDI,
      each = {
        "partitionpath.field=city",
        "partitionpath.field=city,n partitionpath.urlencode=true",
        "partitionpath.field=city hive_style_partitioning=true drop.partition.columns=true",
        "partitionpath.field=slashed",
        "partitionpath.field=slashed hive_style_partitioning=true"
      })
  void hudiFolderLayoutsAreInferred(SourceTable table, String settings) {
    Map<String, String> options = new HashMap<>();
    for (String setting : settings.split(" ", -1)) {
      String[] pair = setting.split("=", 2);
      options.put("hoodie.datasource.write." + pair[0], pair[1]);
    }
    saveToHudi(table, options).assertMirrors();
  }

  @Sources(
      value = HUDI,
      each = {
        "TimestampBasedKeyGenerator ts yyyy/MM/dd",
        "CustomKeyGenerator city:SIMPLE,ts:TIMESTAMP yyyyMMdd"
      },
      since = "3.5")
  void hudiTimestampKeysAreInferred(SourceTable table, String key) {
    String[] words = key.split(" ", 3);
    saveToHudi(
        table,
        Map.of(
            "hoodie.datasource.write.keygenerator.class",
            "org.apache.hudi.keygen." + words[0],
            "hoodie.datasource.write.partitionpath.field",
            words[1],
            "hoodie.keygen.timebased.timestamp.type",
            "EPOCHMILLISECONDS",
            "hoodie.keygen.timebased.output.dateformat",
            words[2]));
    // Hudi's reader presents such a column as a string; the mirrors keep the stored type.
    new Mirrors(table.spark(), table.read(HUDI).replacing("ts", "CAST(ts AS BIGINT)"), spec -> spec)
        .assertSynced();
  }

  @Sources(HUDI)
  void aFileThatSpansTwoDaysHasNoDayInIceberg(SourceTable table) {
    table.partitionedBy("part").syncedWith(spec -> spec.partitionSpec("ts:DAY"));
    table.create("id INT, ts TIMESTAMP, part STRING");
    table
        .insert(
            "(1, TIMESTAMP '2024-01-01 10:00:00Z', 'a'), (2, TIMESTAMP '2024-01-02 10:00:00Z', 'b')")
        .sync();
    table.insert(
        "(3, TIMESTAMP '2024-01-03 10:00:00Z', 'c'), (4, TIMESTAMP '2024-01-05 10:00:00Z', 'c'), (5, NULL, 'c')");
    table.assertMirrors();

    JsonNode metadata =
        TableFiles.json(TableFiles.text(Versions.newestCommit(ICEBERG, table.path())));
    assertThat(metadata.get("partition-specs").findValuesAsText("transform"))
        .containsExactly("identity", "day", "identity");
    table.sql("DELETE FROM $t WHERE id > 3").assertMirrors();
  }

  @Sources({HUDI, DELTA})
  void newIcebergMirrorHasOnePartitionSpec(SourceTable table) {
    table.partitionedBy("part").create("id INT, part STRING").insert("(1, 'a')");
    new BundleSync(table.spark(), table.path().toString(), List.of(ICEBERG), spec -> spec).run();

    JsonNode metadata =
        TableFiles.json(TableFiles.text(Versions.newestCommit(ICEBERG, table.path())));
    assertThat(metadata.get("partition-specs")).hasSize(1);
    assertThat(metadata.get("partition-specs").findValuesAsText("transform"))
        .containsExactly("identity");
  }

  private static SourceTable saveToHudi(SourceTable table, Map<String, String> layout) {
    Map<String, String> options = new HashMap<>(layout);
    options.put("hoodie.table.name", "layout");
    options.put("hoodie.datasource.write.recordkey.field", "id");
    return table.save(
        """
        SELECT * FROM VALUES (1, 'New York', 7, '2024/01/31', 1706745599000),
          (2, '50%', -8, '2024/02/01', 1706745600000) AS rows(id, city, n, slashed, ts)
        """,
        "append", options);
  }

  /** Delta answers min and max of such a column from its log alone. */
  @Sources({HUDI, ICEBERG})
  void aPartitionWhoseFilesHaveNoRowsLeftDoesNotCount(SourceTable table) {
    if (table.format() == ICEBERG) {
      table.mergeOnRead().property("format-version", "2");
    }
    table.partitionedBy("day").create("id INT, day DATE");
    table.insert("(1, DATE'2024-01-01'), (2, DATE'2024-01-02'), (4, DATE'2024-01-02')").sync();
    table.sql("DELETE FROM $t WHERE id % 2 = 0").mirrors().sync();

    Read mirror = table.read(DELTA);
    String newest =
        table
            .spark()
            .call(
                sessions ->
                    mirror.load(sessions).selectExpr("max(day)").collectAsList().get(0).mkString());
    assertThat(newest).isEqualTo("2024-01-01");
  }

  /** Under OR, Spark adds no IS NOT NULL, and leaves the whole filter to Iceberg. */
  @Sources(
      value = DELTA,
      each = {"year NOT BETWEEN 2020 AND 2023", "year != 2020 OR year = 2021"})
  void aNullPartitionPassesNoComparison(SourceTable table, String filter) {
    table.partitionedBy("year").create("id INT, year INT").insert("(1, 2019), (2, NULL)").sync();

    Read mirror = table.read(ICEBERG);
    int rows =
        table.spark().call(sessions -> mirror.load(sessions).where(filter).collectAsList().size());
    assertThat(rows).isEqualTo(1);
  }
}
