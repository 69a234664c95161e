package org.apache.xtable.engine.format.iceberg.metadata;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.hadoop.HadoopTables;
import org.apache.iceberg.types.Types;
import org.apache.xtable.engine.spi.Json;
import org.apache.xtable.engine.storage.Storage;
import org.apache.xtable.engine.storage.io.MalformedException;
import org.apache.xtable.engine.testing.Engines;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A metadata file that is parsed with the help of the one before equals Iceberg's own parse. */
class MetadataFolderTest {
  @TempDir private Path root;
  private Table table;
  private MetadataFolder folder;
  private int files;

  private void create(int formatVersion) {
    table =
        new HadoopTables(Engines.HADOOP)
            .create(
                new Schema(optional(1, "größe", Types.IntegerType.get())),
                PartitionSpec.unpartitioned(),
                Map.of("format-version", Integer.toString(formatVersion)),
                root.toString());
    Storage storage = new Storage(Engines.HADOOP, root.toString());
    folder = new MetadataFolder(storage, storage.tableFolder().child(MetadataFolder.NAME));
  }

  private void append() {
    table
        .newFastAppend()
        .appendFile(
            DataFiles.builder(PartitionSpec.unpartitioned())
                .withPath("/" + files++ + ".parquet")
                .withFileSizeInBytes(1)
                .withRecordCount(1)
                .build())
        .set("note", "ü \"}]" + files)
        .commit();
  }

  private TableMetadata assertAgrees() {
    TableMetadata ours = folder.latest(true).orElseThrow().metadata();
    TableMetadata theirs = ((HasTableOperations) table).operations().refresh();
    assertThat(Json.parse(TableMetadataParser.toJson(ours)))
        .isEqualTo(Json.parse(TableMetadataParser.toJson(theirs)));
    return ours;
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3})
  void followsEveryKindOfCommit(int formatVersion) {
    create(formatVersion);
    assertAgrees();
    List<Runnable> commits =
        List.of(
            this::append,
            this::append,
            () -> table.updateProperties().set("a", "b").commit(),
            () -> table.manageSnapshots().createBranch("side").commit(),
            this::append,
            () -> table.manageSnapshots().rollbackTo(table.currentSnapshot().parentId()).commit(),
            () -> table.updateSchema().addColumn("more", Types.LongType.get()).commit(),
            () -> table.updateProperties().set("write.metadata.compression-codec", "gzip").commit(),
            this::append,
            () -> table.manageSnapshots().removeBranch("side").commit(),
            () -> table.expireSnapshots().expireOlderThan(Long.MAX_VALUE).commit(),
            () -> table.updateSpec().addField("more").commit(),
            () -> table.replaceSortOrder().asc("more").commit(),
            () -> table.updateProperties().remove("a").commit());
    for (Runnable commit : commits) {
      commit.run();
      assertAgrees();
    }
  }

  @Test
  void parsesOnlyWhatIsNew() {
    create(2);
    append();
    TableMetadata before = assertAgrees();
    append();
    append();

    TableMetadata after = assertAgrees();

    assertThat(after.schema()).isSameAs(before.schema());
    assertThat(after.snapshots()).hasSize(3).first().isSameAs(before.currentSnapshot());
  }

  @Test
  void namesALaterFileThatIsDamaged() throws IOException {
    create(2);
    append();
    assertAgrees();
    append();
    Path newest = root.resolve("metadata/v3.metadata.json");
    String whole = Files.readString(newest);
    String lostItsSnapshot = whole.replaceFirst("(\"current-snapshot-id\" ?: ?)\\d+", "$17");
    MetadataFile earlier = folder.known().orElseThrow();

    for (String damaged : List.of("", whole.substring(0, whole.length() - 1), lostItsSnapshot)) {
      Files.writeString(newest, damaged);
      folder.remember(earlier);
      assertThatThrownBy(() -> folder.latest(true))
          .isInstanceOf(MalformedException.class)
          .hasMessageContaining("v3.metadata.json");
    }
  }
}
