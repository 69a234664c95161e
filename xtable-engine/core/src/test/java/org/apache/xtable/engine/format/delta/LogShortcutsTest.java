package org.apache.xtable.engine.format.delta;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.format.delta.log.CommitFile;
import org.apache.xtable.engine.format.delta.log.DeltaLog;
import org.apache.xtable.engine.format.delta.log.DeltaSnapshot;
import org.apache.xtable.engine.model.ChangeKind;
import org.apache.xtable.engine.spi.TableContext;
import org.apache.xtable.engine.storage.Storage;
import org.apache.xtable.engine.storage.io.MalformedException;
import org.apache.xtable.engine.testing.Engines;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A version is loaded without parsing its files' actions, and comes out the same. */
class LogShortcutsTest {
  private static final String PROTOCOL = "{\"minReaderVersion\":1,\"minWriterVersion\":2}";
  private static final String OURS =
      "{\"commitInfo\":{\"operationParameters\":{\"xtable.cursor\":\"{}\"}}}";

  @TempDir Path folder;

  private final Random random = new Random(Long.getLong("xtable.seed", 1));

  @ParameterizedTest
  @ValueSource(strings = {"\n", "\r\n", "\r"})
  void anotherWritersActionsAreFoundOnAnyLine(String lineBreak) throws IOException {
    for (int round = 0; round < 5; round++) {
      boolean removes = round % 2 == 1;
      List<String> lines = adds(1500);
      lines.add(action("protocol", PROTOCOL));
      lines.add(action("metaData", metadata("t" + round, random.nextInt(200_000))));
      lines.add(action("commitInfo", "{\"operation\":\"WRITE\"}"));
      lines.add(removes ? action("remove", "{\"path\":\"gone\",\"dataChange\":true}") : "");
      Collections.shuffle(lines, random);
      write("%020d.json".formatted(0), String.join(lineBreak, lines));

      DeltaSnapshot head = openLog().head().orElseThrow();

      assertThat(head.metadata().id()).isEqualTo("t" + round);
      assertThat(head.protocol().writerVersion()).isEqualTo(2);
      assertThat(head.commitInfo().operation()).isEqualTo("WRITE");
      assertThat(head.commit().map(CommitFile::kind))
          .contains(removes ? ChangeKind.OVERWRITE : ChangeKind.APPEND);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {0, (1 << 20) - 200, (1 << 20) - 60, 3 << 19})
  void theEndOfOurLargeCommitIsFoundHoweverLongItsMetadata(int schemaBytes) throws IOException {
    List<String> lines = new ArrayList<>(List.of(OURS));
    lines.addAll(adds(10_000));
    lines.add(action("protocol", PROTOCOL));
    lines.add(action("metaData", metadata("t", schemaBytes)));
    write("%020d.json".formatted(0), String.join("\n", lines) + "\n");

    DeltaSnapshot head = openLog().head().orElseThrow();

    assertThat(head.protocol().writerVersion()).isEqualTo(2);
    assertThat(head.metadata().schema()).hasSize(schemaBytes);
    List<String> paths = new ArrayList<>();
    head.commit().orElseThrow().forEachAdd(add -> paths.add(add.path()));
    assertThat(paths).hasSize(10_000);
  }

  @Test
  void ofLargeCommitsThatAreReadAtOnceTheNewestCounts() throws IOException {
    String files = String.join("\n", adds(4000));
    write("%020d.json".formatted(0), "{ damaged");
    for (int version = 1; version <= 8; version++) {
      String table = version <= 3 ? tableActions("of version " + version) : "";
      write("%020d.json".formatted(version), table + files);
    }

    assertThat(openLog().head().orElseThrow().metadata().id()).isEqualTo("of version 3");
  }

  @Test
  void aLargeCommitThatIsCutOffIsMalformed() throws IOException {
    String whole = tableActions("t") + String.join("\n", adds(200));
    write("%020d.json".formatted(0), whole.substring(0, whole.length() - 10));

    assertThatThrownBy(() -> openLog().head()).isInstanceOf(MalformedException.class);
  }

  @ParameterizedTest
  @CsvSource({"b, '}', of the checksum", "a, '}', of the log", "b, '', of the log"})
  void aChecksumFileCountsIfItIsWholeAndNamesItsCommit(String commit, String end, String expected)
      throws IOException {
    write("%020d.json".formatted(0), tableActions("of the log"));
    write("%020d.json".formatted(1), action("commitInfo", "{\"txnId\":\"b\"}"));
    write(
        "%020d.crc".formatted(1),
        "{\"txnId\":\"%s\",\"metadata\":%s,\"protocol\":%s%s"
            .formatted(commit, metadata("of the checksum", 0), PROTOCOL, end));

    assertThat(openLog().head().orElseThrow().metadata().id()).isEqualTo(expected);
  }

  @Test
  void aPartitionColumnMayHaveTheNameOfTheStatistics() throws IOException {
    String add = "{\"path\":\"f\",\"partitionValues\":{\"stats\":\"x\"},\"stats\":\"{}\"}";
    write("%020d.json".formatted(0), tableActions("t") + action("add", add));
    List<String> found = new ArrayList<>();

    openLog()
        .forEachBareAdd(
            0, file -> found.add(file.partitionValue("stats").orElse("") + file.statistics()));

    assertThat(found).containsExactly("x");
  }

  private List<String> adds(int count) {
    return new ArrayList<>(
        IntStream.range(0, count)
            .mapToObj(
                file ->
                    "{\"add\":{\"path\":\"%d\",\t\"stats\":\"%s\"}}"
                        .formatted(file, "\u00e9".repeat(random.nextInt(300))))
            .toList());
  }

  private static String tableActions(String id) {
    return action("protocol", PROTOCOL) + "\n" + action("metaData", metadata(id, 0)) + "\n";
  }

  private static String metadata(String id, int schemaBytes) {
    return "{\"id\":\"%s\",\"schemaString\":\"%s\"}".formatted(id, "x".repeat(schemaBytes));
  }

  private static String action(String kind, String fields) {
    return "{\"%s\":%s}".formatted(kind, fields);
  }

  private void write(String name, String text) throws IOException {
    Files.writeString(Files.createDirectories(folder.resolve("_delta_log")).resolve(name), text);
  }

  private DeltaLog openLog() {
    Storage storage = new Storage(Engines.HADOOP, folder.toString());
    return new DeltaLog(
        new TableContext(
            Engines.spec(folder, TableFormat.ICEBERG).build(),
            storage,
            storage.tableFolder(),
            storage.tableFolder()),
        storage.tableFolder());
  }
}
