package org.apache.xtable.it.exactness.history;

import static org.apache.xtable.it.exactness.fixture.Expectation.held;
import static org.apache.xtable.it.harness.Format.DELTA;
import static org.apache.xtable.it.harness.Format.HUDI;
import static org.apache.xtable.it.harness.Format.ICEBERG;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import org.apache.spark.sql.Row;
import org.apache.xtable.it.exactness.TableFiles;
import org.apache.xtable.it.exactness.Versions;
import org.apache.xtable.it.exactness.fixture.SourceTable;
import org.apache.xtable.it.exactness.fixture.Sources;
import org.apache.xtable.it.judge.Read;

/** Mirrors in the newer versions of their formats. */
class ITMirrorVersions {
  @Sources(value = DELTA, since = "3.5")
  void icebergVersion3TakesDeletionVectors(SourceTable table) {
    table.syncedWith(spec -> spec.icebergFormatVersion(3)).mergeOnRead().partitionedBy("part");
    table.create("id INT, part STRING").insert("(1, 'a'), (2, 'a'), (3, 'a'), (4, 'b'), (5, 'b')");
    table.sync().sql("DELETE FROM $t WHERE id IN (1, 5)").mirrors().sync();
    table.sql("DELETE FROM $t WHERE id = 3").assertMirrors(held(HUDI, "HUDI_ROW_DELETES"));

    Read deleteFiles = Read.of(ICEBERG, table.path() + "#delete_files");
    List<String> formats =
        table
            .spark()
            .call(
                s ->
                    deleteFiles.load(s).select("file_format").collectAsList().stream()
                        .map(Row::mkString)
                        .toList());
    assertThat(formats).containsExactly("PUFFIN", "PUFFIN");
  }

  @Sources(value = HUDI, since = "3.5")
  void icebergMirrorUpgradesToVersion3(SourceTable table) {
    table.create("id INT").insert("(1)").sync();
    table.syncedWith(spec -> spec.icebergFormatVersion(3)).insert("(2)").assertMirrors();

    JsonNode metadata =
        TableFiles.json(TableFiles.text(Versions.newestCommit(ICEBERG, table.path())));
    assertThat(metadata.get("format-version").asInt()).isEqualTo(3);
  }

  @Sources(
      value = {DELTA, ICEBERG},
      since = "3.5",
      needs = HUDI)
  void hudiTableVersion9(SourceTable table) {
    table.syncedWith(spec -> spec.hudiTableVersion(9)).partitionedBy("part");
    table
        .create("id INT, name STRING, part STRING")
        .insert("(1, 'a', 'x'), (2, 'b', 'x'), (3, NULL, 'y')");
    table.sync().sql("UPDATE $t SET name = 'c' WHERE id = 1");

    table.assertMirrors();
    assertThat(table.path().resolve(".hoodie/hoodie.properties"))
        .content()
        .contains("hoodie.table.version=9");
  }
}
