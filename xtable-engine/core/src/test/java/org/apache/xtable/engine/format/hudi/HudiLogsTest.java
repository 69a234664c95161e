package org.apache.xtable.engine.format.hudi;

import static org.apache.xtable.engine.testing.Engines.assertHeld;
import static org.apache.xtable.engine.testing.Engines.assertStatus;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.stream.LongStream;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.generic.GenericRecordBuilder;
import org.apache.avro.generic.IndexedRecord;
import org.apache.hudi.common.model.HoodieAvroIndexedRecord;
import org.apache.hudi.common.model.HoodieRecord;
import org.apache.hudi.common.model.HoodieRecordMerger;
import org.apache.hudi.common.model.HoodieTableType;
import org.apache.hudi.common.model.OverwriteWithLatestAvroPayload;
import org.apache.hudi.common.schema.HoodieSchema;
import org.apache.hudi.common.schema.HoodieSchemaType;
import org.apache.hudi.common.util.Option;
import org.apache.hudi.index.inmemory.HoodieInMemoryHashIndex;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.xtable.engine.DefaultEngine;
import org.apache.xtable.engine.api.MirroredTable;
import org.apache.xtable.engine.api.SyncRequest;
import org.apache.xtable.engine.api.SyncResult;
import org.apache.xtable.engine.api.SyncStatus;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.api.TableSpec;
import org.apache.xtable.engine.format.hudi.table.HudiHolds;
import org.apache.xtable.engine.testing.Engines;
import org.apache.xtable.engine.testing.TableReader;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** With side files, both mirrors of a merge-on-read table follow it through its timeline. */
class HudiLogsTest {
  private static final String COMMIT_TIME = "_hoodie_commit_time";

  private static final Schema WITH_TEXT =
      SchemaBuilder.record("orders")
          .fields()
          .requiredLong("id")
          .optionalString("part")
          .optionalString("text")
          .endRecord();

  @TempDir private Path folder;

  /** For each id, the instant that last wrote it. */
  private final Map<Long, String> expected = new HashMap<>();

  private TableSpec.Builder spec() {
    return Engines.spec(folder, TableFormat.DELTA, TableFormat.ICEBERG).sideFiles(true);
  }

  private MirroredTable open() {
    return Engines.open(spec());
  }

  private void upsert(HudiWriter writer, String part, long... ids) {
    String instant = writer.upsert(part, ids);
    LongStream.of(ids).forEach(id -> expected.put(id, instant));
  }

  private void assertExact(MirroredTable table) throws IOException {
    table.sync(SyncRequest.INCREMENTAL).forEach(result -> assertStatus(result, SyncStatus.SYNCED));
    List<String> rows =
        expected.entrySet().stream().map(row -> row.getKey() + "|" + row.getValue()).toList();
    assertThat(
            TableReader.rows(
                TableReader.delta(folder.toString()),
                row ->
                    row.getLong(row.getSchema().indexOf("id"))
                        + "|"
                        + row.getString(row.getSchema().indexOf(COMMIT_TIME))))
        .containsExactlyInAnyOrderElementsOf(rows);
    try (var records = IcebergGenerics.read(TableReader.iceberg(folder.toString())).build()) {
      assertThat(records)
          .map(row -> row.getField("id") + "|" + row.getField(COMMIT_TIME))
          .containsExactlyInAnyOrderElementsOf(rows);
    }
  }

  private List<String> namedSideFiles() throws IOException {
    List<String> files = new ArrayList<>();
    try (var tasks = TableReader.iceberg(folder.toString()).newScan().planFiles()) {
      tasks.forEach(task -> files.add(task.file().location()));
    }
    files.removeIf(file -> !file.contains("/_xtable/"));
    return files;
  }

  @ParameterizedTest
  @CsvSource({"6, SIMPLE", "6, INMEMORY", "8, INMEMORY", "9, SIMPLE"})
  void logsPendingCompactionAndArchival(int version, String index) throws IOException {
    HoodieInMemoryHashIndex.clear();
    try (HudiWriter writer =
        new HudiWriter(
            folder,
            version,
            HoodieTableType.MERGE_ON_READ,
            "hoodie.index.type=" + index,
            "hoodie.clean.failed.writes.policy=LAZY",
            "hoodie.keep.min.commits=2",
            "hoodie.keep.max.commits=3",
            "hoodie.commits.archival.batch=1",
            "hoodie.table.services.incremental.enabled=false",
            "hoodie.clean.commits.retained=1",
            "hoodie.compact.inline.trigger.strategy=TIME_ELAPSED",
            "hoodie.compact.inline.max.delta.seconds=0")) {
      MirroredTable table = open();
      upsert(writer, "a", 1, 2, 3);
      upsert(writer, "b", 4, 5);
      assertExact(table);
      assertThat(namedSideFiles())
          .as("groups with no base file")
          .hasSize(index.equals("INMEMORY") ? 2 : 0);
      upsert(writer, "a", 1);
      upsert(writer, "b", 4);
      writer.delete(List.of(HudiWriter.key("a", 2)));
      expected.remove(2L);
      assertExact(table);
      List<String> before = namedSideFiles();

      writer.client().archive();
      assertThat(folder.resolve(version == 6 ? ".hoodie/archived" : ".hoodie/timeline/history"))
          .isNotEmptyDirectory();
      HudiWriter.Pending running = writer.start("a", 3);
      upsert(writer, "b", 5);
      assertExact(table);
      assertThat(namedSideFiles())
          .as("only that of b is new")
          .hasSize(2)
          .filteredOn(before::contains)
          .hasSize(1);
      expected.put(3L, writer.finish(running));
      assertExact(open());

      String compaction = writer.scheduleCompaction();
      upsert(writer, "a", 1);
      assertExact(table);
      writer.compact(compaction);
      assertExact(table);
      assertThat(namedSideFiles()).hasSize(1);
      writer.compact(writer.scheduleCompaction());
      assertExact(table);
      assertThat(namedSideFiles()).isEmpty();
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {6, 9})
  void rollbackAndOverwrite(int version) throws IOException {
    try (HudiWriter writer = new HudiWriter(folder, version, HoodieTableType.MERGE_ON_READ)) {
      MirroredTable table = open();
      upsert(writer, "a", 1, 2, 3);
      upsert(writer, "a", 1, 2);
      upsert(writer, "a", 1);
      assertExact(table);

      String undone = writer.upsert("a", 3);
      table.sync(SyncRequest.INCREMENTAL);
      writer.client().rollback(undone);
      assertExact(table);
      writer.overwrite("a", 9);
      table.sync(SyncRequest.INCREMENTAL);
      assertThat(TableReader.rows(TableFormat.DELTA, folder.toString())).containsExactly("9|a");
      assertThat(namedSideFiles()).isEmpty();
    }
  }

  /** Upserts rows of {@link #WITH_TEXT} into one partition. */
  private static String upsertText(HudiWriter writer, String text, long... ids) {
    return upsertRows(writer, new GenericRecordBuilder(WITH_TEXT).set("text", text), ids);
  }

  private static String upsertRows(HudiWriter writer, GenericRecordBuilder row, long... ids) {
    String instant = writer.client().startCommit();
    List<HoodieRecord<IndexedRecord>> records = new ArrayList<>();
    for (long id : ids) {
      records.add(
          new HoodieAvroIndexedRecord(
              HudiWriter.key("a", id), row.set("id", id).set("part", "a").build()));
    }
    return writer.finish(new HudiWriter.Pending(instant, writer.client().upsert(records, instant)));
  }

  private void addProperties(String... lines) throws IOException {
    Files.write(
        folder.resolve(".hoodie/hoodie.properties"), List.of(lines), StandardOpenOption.APPEND);
  }

  @Test
  void logsTooLargeForOnePassAreMergedInSeveral() throws IOException {
    try (HudiWriter writer = new HudiWriter(folder, 9, HoodieTableType.MERGE_ON_READ)) {
      writer.changeSchema(WITH_TEXT);
      upsert(writer, "a", LongStream.range(0, 30).toArray());
      String instant = upsertText(writer, "x".repeat(1 << 20), LongStream.range(0, 20).toArray());
      LongStream.range(0, 20).forEach(id -> expected.put(id, instant));

      assertExact(open());
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aLateEventInALogWinsOnlyFromHudi1On(boolean hasHudi1) throws IOException {
    try (HudiWriter writer = new HudiWriter(folder, 6, HoodieTableType.MERGE_ON_READ)) {
      writer.changeSchema(WITH_TEXT);
      upsertText(writer, "c", 1);
      String highest = upsertText(writer, "b", 1);
      String latest = upsertText(writer, "a", 1);
      expected.put(1L, hasHudi1 ? latest : highest);
    }
    addProperties("hoodie.table.precombine.field=text");

    assertExact(openInJob(hasHudi1));
  }

  private MirroredTable openInJob(boolean hasHudi1) {
    ClassLoader job =
        new ClassLoader(getClass().getClassLoader()) {
          @Override
          public @Nullable URL getResource(String name) {
            return hasHudi1 || !name.startsWith("org/apache/hudi/")
                ? super.getResource(name)
                : null;
          }
        };

    return new DefaultEngine().open(spec().build(), Engines.HADOOP, job);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void textIsOrderedByItsUnsignedBytes(boolean hasHudi1) throws IOException {
    try (HudiWriter writer = new HudiWriter(folder, 6, HoodieTableType.MERGE_ON_READ)) {
      writer.changeSchema(WITH_TEXT);
      upsertText(writer, "a", 1);
      expected.put(2L, upsertText(writer, "ž", 2));
      expected.put(1L, upsertText(writer, "ž", 1));
      upsertText(writer, "z", 1, 2);
    }
    addProperties(
        "hoodie.table.precombine.field=text",
        "hoodie.compaction.payload.class=org.apache.hudi.common.model.DefaultHoodieRecordPayload");

    assertExact(openInJob(hasHudi1));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void thePartialPayloadTellsLateTextOnlyBeforeHudi1(boolean hasHudi1) throws IOException {
    try (HudiWriter writer = new HudiWriter(folder, 6, HoodieTableType.MERGE_ON_READ)) {
      writer.changeSchema(WITH_TEXT);
      upsertText(writer, "b", 1);
      upsertText(writer, "a", 1);
    }
    addProperties(
        "hoodie.table.precombine.field=text",
        "hoodie.record.merge.strategy.id=" + HoodieRecordMerger.PAYLOAD_BASED_MERGE_STRATEGY_UUID,
        "hoodie.compaction.payload.class=org.apache.hudi.common.model.PartialUpdateAvroPayload");

    assertTextsInDelta(openInJob(hasHudi1), hasHudi1 ? "1|a" : "1|b");
  }

  /** Those releases find no nested field, and compare a decimal's bytes, sign and all. */
  @ParameterizedTest
  @CsvSource({"event.seq, false", "amount, true"})
  void beforeHudi1LogsAreOrderedByWhatTheTopLevelStores(String field, boolean firstWins)
      throws IOException {
    Schema event = SchemaBuilder.record("event").fields().requiredInt("seq").endRecord();
    Schema amount = LogicalTypes.decimal(2).addToSchema(SchemaBuilder.fixed("amount").size(1));
    Schema schema =
        SchemaBuilder.record("orders")
            .fields()
            .requiredLong("id")
            .optionalString("part")
            .name("event")
            .type()
            .optional()
            .type(event)
            .name("amount")
            .type()
            .optional()
            .type(amount)
            .endRecord();
    List<String> instants = new ArrayList<>();
    try (HudiWriter writer = new HudiWriter(folder, 6, HoodieTableType.MERGE_ON_READ)) {
      writer.changeSchema(schema);
      for (byte value : new byte[] {0, -1, 1}) {
        GenericRecordBuilder row =
            new GenericRecordBuilder(schema)
                .set("event", new GenericRecordBuilder(event).set("seq", -value).build())
                .set("amount", new GenericData.Fixed(amount, new byte[] {value}));
        instants.add(upsertRows(writer, row, 1));
      }
    }
    expected.put(1L, instants.get(firstWins ? 1 : 2));
    addProperties("hoodie.table.precombine.field=" + field);

    assertExact(openInJob(false));
  }

  private void assertTextsInDelta(MirroredTable table, String... rows) throws IOException {
    table.sync(SyncRequest.INCREMENTAL).forEach(result -> assertStatus(result, SyncStatus.SYNCED));
    assertThat(
            TableReader.rows(
                TableReader.delta(folder.toString()),
                row -> {
                  int text = row.getSchema().indexOf("text");
                  return row.getLong(row.getSchema().indexOf("id"))
                      + "|"
                      + (row.isNullAt(text) ? null : row.getString(text));
                }))
        .containsExactlyInAnyOrder(rows);
  }

  @Test
  void loggedRowsGetTheDefaultOfALaterColumn() throws IOException {
    try (HudiWriter writer = new HudiWriter(folder, 9, HoodieTableType.MERGE_ON_READ)) {
      MirroredTable table = open();
      upsert(writer, "a", 1);
      upsert(writer, "a", 1);
      assertExact(table);

      writer.changeSchema(
          SchemaBuilder.record("orders")
              .fields()
              .requiredLong("id")
              .optionalString("part")
              .nullableString("text", "unset")
              .endRecord());

      assertTextsInDelta(table, "1|unset");
    }
  }

  @Test
  void aColumnThatIsDroppedAndAddedLosesItsLoggedValues() throws IOException {
    HoodieInMemoryHashIndex.clear();
    try (HudiWriter writer =
        new HudiWriter(
            folder,
            9,
            HoodieTableType.MERGE_ON_READ,
            "hoodie.index.type=INMEMORY",
            "hoodie.schema.on.read.enable=true")) {
      MirroredTable table = open();
      // Hudi would give the last column's id out again.
      Schema schema =
          SchemaBuilder.record("orders")
              .fields()
              .requiredLong("id")
              .optionalString("text")
              .optionalString("part")
              .endRecord();
      writer.changeSchema(schema);
      upsertRows(writer, new GenericRecordBuilder(schema).set("text", "old"), 1);
      assertTextsInDelta(table, "1|old");

      writer.client().deleteColumns("text");
      writer.client().addColumn("text", HoodieSchema.create(HoodieSchemaType.STRING));

      assertTextsInDelta(table, "1|null");
    }
  }

  @ParameterizedTest
  @CsvSource({
    "9, hoodie.compaction.payload.class=com.example.Sum, the payload class com.example.Sum",
    "9, hoodie.record.merge.strategy.id=1234, the merger of strategy 1234",
    "6, hoodie.compaction.record.merger.strategy=1234, the merger of strategy 1234"
  })
  void aTableThatItsOwnCodeMergesIsHeld(int version, String property, String cause)
      throws IOException {
    try (HudiWriter writer = new HudiWriter(folder, version, HoodieTableType.MERGE_ON_READ)) {
      writer.upsert("a", 1);
      writer.upsert("a", 1);
    }
    Path file = folder.resolve(".hoodie/hoodie.properties");
    Files.writeString(file, Files.readString(file).replaceAll("hoodie.record.merge.*", ""));
    addProperties(version == 6 ? "" : "hoodie.record.merge.mode=CUSTOM", property);

    SyncResult result =
        Engines.sync(Engines.open(Engines.spec(folder, TableFormat.DELTA).sideFiles(true)));

    assertThat(assertHeld(result, HudiHolds.CUSTOM_MERGE).toString()).contains(cause);
  }

  /** A payload of the job's own, which refuses every update. */
  public static final class RefusingPayload extends OverwriteWithLatestAvroPayload {
    private static final long serialVersionUID = 1L;

    public RefusingPayload(GenericRecord record, Comparable<?> orderingValue) {
      super(record, orderingValue);
    }

    @Override
    public Option<IndexedRecord> combineAndGetUpdateValue(
        IndexedRecord current, Schema schema, Properties properties) {
      throw new IllegalStateException("orders are final");
    }
  }

  @Test
  void aMergeThatFailsHoldsTheMirrorUntilACompaction() throws IOException {
    try (HudiWriter writer =
        new HudiWriter(
            folder,
            9,
            HoodieTableType.MERGE_ON_READ,
            "hoodie.compact.inline.max.delta.commits=1")) {
      MirroredTable table = Engines.open(Engines.spec(folder, TableFormat.DELTA).sideFiles(true));
      String first = writer.upsert("a", 1, 2);
      writer.upsert("a", 1);
      Path file = folder.resolve(".hoodie/hoodie.properties");
      String properties = Files.readString(file);
      Files.writeString(file, properties.replaceAll("hoodie.record.merge.*", ""));
      addProperties(
          "hoodie.record.merge.mode=CUSTOM",
          "hoodie.record.merge.strategy.id=" + HoodieRecordMerger.PAYLOAD_BASED_MERGE_STRATEGY_UUID,
          "hoodie.compaction.payload.class=" + RefusingPayload.class.getName());

      SyncResult result = assertHeld(Engines.sync(table), HudiHolds.MERGE_FAILED);

      assertThat(result.problem().orElseThrow())
          .contains(".log.", "RefusingPayload", "orders are final", "Compact the table");
      assertThat(result.sourceVersion()).contains(first);
      assertThat(TableReader.rows(TableFormat.DELTA, folder.toString()))
          .containsExactlyInAnyOrder("1|a", "2|a");
      Files.writeString(file, properties);
      writer.compact(writer.scheduleCompaction());
      assertStatus(Engines.sync(table), SyncStatus.SYNCED);
    }
  }
}
