package org.apache.xtable.engine.inspect;

import static org.apache.xtable.engine.api.TableFormat.DELTA;
import static org.apache.xtable.engine.api.TableFormat.HUDI;
import static org.apache.xtable.engine.api.TableFormat.ICEBERG;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.xtable.engine.api.MirroredTable;
import org.apache.xtable.engine.api.SyncMode;
import org.apache.xtable.engine.api.SyncRequest;
import org.apache.xtable.engine.api.SyncStatus;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.api.TableSpec;
import org.apache.xtable.engine.api.Verification;
import org.apache.xtable.engine.api.Verification.Verdict;
import org.apache.xtable.engine.model.DataFile;
import org.apache.xtable.engine.model.DataType;
import org.apache.xtable.engine.model.Field;
import org.apache.xtable.engine.testing.Engines;
import org.apache.xtable.engine.testing.Folders;
import org.apache.xtable.engine.testing.SourceTable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

class VerifyTest {
  private Path folder;
  private SourceTable source;
  private TableFormat target;
  private MirroredTable table;
  private boolean hasHudiBounds;

  @BeforeEach
  void chooseFolder(@TempDir Path temporary) {
    folder = temporary.resolve("my orders");
  }

  private void mirror(TableFormat format) {
    mirror(format == DELTA ? ICEBERG : DELTA, format);
  }

  private void mirror(TableFormat from, TableFormat to) {
    source = SourceTable.create(from, folder);
    target = to;
    table = Engines.open(spec());
    source.append("a", 10, 20, 30);
    source.append("b", 40);
    sync(SyncRequest.INCREMENTAL);
  }

  private TableSpec.Builder spec() {
    TableSpec.Builder spec = Engines.spec(folder, target);
    return hasHudiBounds ? spec.hudiDataSkipping(true) : spec;
  }

  private void mirrorWithBounds(TableFormat format) {
    hasHudiBounds = true;
    mirror(format);
  }

  private void sync(SyncRequest request) {
    Engines.assertStatus(Engines.sync(table, request), SyncStatus.SYNCED);
  }

  private Verification verify() {
    return table.inspector(SyncRequest.INCREMENTAL).verify().get(0);
  }

  private void assertEqual(long files, long rows) {
    Verification result = verify();
    assertThat(result.problems()).isEmpty();
    assertThat(result.verdict()).isEqualTo(Verdict.EQUAL);
    assertThat(List.of(result.files(), result.rows())).containsExactly(files, rows);
  }

  private void assertDiffers(String... words) {
    Verification result = verify();
    assertThat(result.problems()).anySatisfy(problem -> assertThat(problem).contains(words));
    assertThat(result.verdict()).isEqualTo(Verdict.DIFFERENT);
  }

  private void assertCaught(Consumer<Forger> lie, String... words) {
    Forger forger = new Forger(source, target, spec());
    lie.accept(forger);
    forger.commit();
    assertDiffers(words);
  }

  @ParameterizedTest
  @CsvSource({
    "DELTA,ICEBERG",
    "DELTA,HUDI",
    "ICEBERG,DELTA",
    "ICEBERG,HUDI",
    "HUDI,DELTA",
    "HUDI,ICEBERG"
  })
  void provesTheVersionThatAMirrorNamesAndWritesNothing(TableFormat from, TableFormat to) {
    mirror(from, to);
    String named = source.version();
    source.append("c", 50);
    Map<String, UUID> before = Folders.contents(folder);

    assertEqual(2, 4);
    assertThat(verify().sourceVersion()).contains(named);
    assertThat(Folders.contents(folder)).isEqualTo(before);
    sync(SyncRequest.INCREMENTAL);
    assertEqual(3, 5);
  }

  @ParameterizedTest
  @MethodSource("org.apache.xtable.engine.testing.Engines#mirrorFormats")
  void catchesEachLieAndPassesAfterARepair(TableFormat format) {
    mirrorWithBounds(format);

    assertCaught(forger -> forger.setSize(99_999), "The size of", "99999 bytes in the mirror");
    assertCaught(forger -> forger.setMetrics(7, 10, 30, 0), "row count", "7 in the mirror, but 3");
    assertCaught(
        forger -> forger.setMetrics(3, 11, 30, 0), "lower bound of id", "11 in the mirror, but 10");
    assertCaught(
        forger -> forger.setMetrics(3, 10, 29, 0), "upper bound of id", "29 in the mirror, but 30");
    assertCaught(
        forger -> forger.setMetrics(3, 10, 30, 3), "null count of id", "3 in the mirror, but 0");
    assertCaught(forger -> forger.files.remove(0), "The mirror lacks", "part=a");
    assertCaught(
        forger -> {
          DataFile file = forger.victim();
          forger.files.add(
              new DataFile(
                  file.location().parent().child("extra.parquet"),
                  1,
                  0,
                  file.partition(),
                  null,
                  file::metrics));
        },
        "extra.parquet, which the source has not");
    assertCaught(
        forger ->
            forger.setColumns(
                fields -> fields.add(Field.of("note", DataType.of(DataType.Kind.STRING), true))),
        "has column note");
    assertCaught(forger -> forger.setColumns(Collections::reverse), "The order of columns");

    sync(SyncRequest.INCREMENTAL.withMode(SyncMode.FULL));
    assertEqual(2, 4);
  }

  @ParameterizedTest
  @MethodSource("org.apache.xtable.engine.testing.Engines#mirrorFormats")
  void allowsBoundsThatAreWide(TableFormat format) {
    mirrorWithBounds(format);
    Forger forger = new Forger(source, target, spec());
    forger.setMetrics(3, 0, 100, 0);
    forger.commit();

    assertEqual(2, 4);
  }

  @ParameterizedTest
  @EnumSource(names = {"DELTA", "ICEBERG"})
  void catchesWrongPartitionsAndDeletedPositions(TableFormat format) {
    mirror(format);
    source.deleteRows(20);
    sync(SyncRequest.INCREMENTAL);
    assertEqual(2, 3);

    assertCaught(forger -> forger.setDeleted(0), "hides 1 live rows and shows 1 deleted ones");
    assertCaught(forger -> forger.setDeleted(), "hides 0 live rows and shows 1 deleted ones");
    assertCaught(
        forger -> forger.setPartition("z"), "identity(part)", "'z' in the mirror, but 'a'");
  }

  @Test
  void catchesAnEditedDeltaLog() throws IOException {
    mirror(DELTA);
    Path commit = folder.resolve("_delta_log/%020d.json".formatted(0));

    assertEditCaught(
        commit,
        "\\\"type\\\":\\\"long\\\"",
        "\\\"type\\\":\\\"string\\\"",
        "Column id is string in the mirror, but long");
    assertEditCaught(commit, "\\\"id\\\",", "\\\"key\\\",", "The mirror lacks column id");
    assertEditCaught(
        commit,
        "\"partitionValues\":{\"part\":\"a\"}",
        "\"partitionValues\":{\"part\":null}",
        "null in the mirror");
    assertEditCaught(commit, "\"size\":", "\"bytes\":", "metadata cannot be used");
    Files.writeString(
        folder.resolve("_delta_log/%020d.json".formatted(1)), "{\"commitInfo\":{}}\n");
    assertDiffers("Something else committed");
  }

  @Test
  void catchesEditedIcebergMetadataAndItsCopy() throws IOException {
    mirror(ICEBERG);
    Path metadata = folder.resolve("_iceberg/metadata/v1.metadata.json");

    assertEditCaught(
        metadata,
        "[\\\"id\\\"]",
        "[\\\"other\\\"]",
        "does not read column id from where the source does");
    assertEditCaught(metadata, "\"required\":false", "\"required\":true", "required in the mirror");
    assertEditCaught(
        folder.resolve("metadata/v1.metadata.json"),
        "\"long\"",
        "\"int\"",
        "Readers of the base path");
    Folders.delete(folder.resolve("metadata"));
    assertDiffers("Readers of the base path");
  }

  private void assertEditCaught(Path file, String text, String replacement, String words)
      throws IOException {
    String original = Files.readString(file);
    assertThat(original).contains(text);
    Files.writeString(file, original.replace(text, replacement));
    assertDiffers(words);
    Files.writeString(file, original);
  }

  @ParameterizedTest
  @CsvSource({
    "ICEBERG, _iceberg/.*\\.avro",
    "HUDI, .*/files/.*\\.hfile",
    "HUDI, .*/column_stats/.*\\.hfile",
    "HUDI, .*/metadata/.hoodie/hoodie.properties"
  })
  void catchesLostMetadata(TableFormat format, String pattern) throws IOException {
    mirrorWithBounds(format);
    Files.delete(find(pattern));

    assertDiffers("metadata");
  }

  @Test
  void catchesDataFilesThatAreGoneOrChanged() throws IOException {
    mirror(ICEBERG);
    Files.delete(find("part=a/.*"));
    Files.writeString(find("part=b/.*"), "short");

    assertDiffers("part=a", "does not exist");
    assertDiffers("part=b", "has 5 bytes");
  }

  private Path find(String pattern) {
    return folder.resolve(
        Folders.contents(folder).keySet().stream()
            .filter(file -> file.matches(pattern))
            .findFirst()
            .orElseThrow());
  }

  @ParameterizedTest
  @MethodSource("org.apache.xtable.engine.testing.Engines#mirrorFormats")
  void comparesInPassesWhenTheHeapIsSmall(TableFormat format) {
    mirror(format);
    LongStream.range(0, 4).forEach(id -> source.append("c", id));
    sync(SyncRequest.INCREMENTAL);
    Forger forger = new Forger(source, target, spec());
    forger.files.remove(0);
    forger.commit();

    Verification result =
        table.inspector(SyncRequest.INCREMENTAL.withMemoryLimit(5000)).verify().get(0);

    assertThat(result.problems()).singleElement().asString().contains("The mirror lacks");
    assertThat(result.files()).isEqualTo(5);
  }

  @Test
  void listsOnlyTheFirstHundredDifferences() {
    mirror(DELTA);

    assertCaught(
        forger -> {
          DataFile file = forger.victim();
          IntStream.range(0, 130)
              .forEach(
                  number ->
                      forger.files.add(
                          new DataFile(
                              file.location().parent().child(number + ".parquet"),
                              1,
                              0,
                              file.partition(),
                              null,
                              file::metrics)));
        },
        "There are 30 more differences");
    assertThat(verify().problems()).hasSize(101);
  }

  @ParameterizedTest
  @EnumSource(names = {"ICEBERG", "DELTA"})
  void provesNothingWithoutTheNamedVersionOrAMirrorOrASource(TableFormat format) {
    mirror(format);
    source.append("c", 50);
    source.expireHistory();
    assertUnverified("no longer has version");

    table.removeMirrors();
    assertUnverified("There is no mirror");

    Folders.delete(folder);
    assertUnverified("holds no Hudi, Iceberg, Delta, Paimon or Parquet table");
  }

  @Test
  void provesNothingAgainstATableThatWasCreatedAgain() {
    mirror(DELTA, HUDI);
    Folders.delete(folder.resolve("_delta_log"));
    SourceTable.create(DELTA, folder);

    assertUnverified("no longer has version");
  }

  private void assertUnverified(String words) {
    Verification result = verify();
    assertThat(result.problems()).singleElement().asString().contains(words);
    assertThat(result.verdict()).isEqualTo(Verdict.UNVERIFIED);
  }
}
