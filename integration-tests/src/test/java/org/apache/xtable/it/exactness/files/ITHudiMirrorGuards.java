package org.apache.xtable.it.exactness.files;

import static org.apache.xtable.it.harness.Format.DELTA;
import static org.apache.xtable.it.harness.Format.HUDI;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import org.apache.xtable.it.exactness.TableFiles;
import org.apache.xtable.it.exactness.fixture.SourceTable;
import org.apache.xtable.it.exactness.fixture.Sources;

/** The hidden files that a Hudi mirror keeps in its source's partitions. */
class ITHudiMirrorGuards {
  @Sources(
      value = DELTA,
      since = "3.5",
      each = {"b", "b/c"},
      needs = HUDI)
  void aFilterForTheEmptyStringNeverReturnsNulls(SourceTable table, String value) {
    table.partitionedBy("part").create("id INT, part STRING");
    table.insert("(1, NULL), (2, '" + value + "')").assertMirrors();
    String path = table.path().toString();

    assertThatThrownBy(
            () ->
                table
                    .spark()
                    .session(HUDI)
                    .<Long>call(
                        spark -> spark.read().format("hudi").load(path).where("part = ''").count()))
        .hasMessageContaining("hudi-cannot-tell-an-empty-string-from-null");
  }

  @Sources(value = DELTA, needs = HUDI)
  void theSourceNeitherSeesNorDeletesThem(SourceTable table) {
    table.partitionedBy("part").create("id INT, part STRING").insert("(1, NULL), (2, 'b')").sync();
    Set<Path> before = TableFiles.checksums(table.path()).keySet();

    table
        .setting("spark.databricks.delta.retentionDurationCheck.enabled", "false")
        .sql("VACUUM $t RETAIN 0 HOURS");

    assertThat(before)
        .filteredOn(file -> file.toString().matches(".*/part=.*/\\.(set|h).*"))
        .hasSize(5)
        .allMatch(Files::exists);
    assertThat(table.query("SELECT id FROM $t ORDER BY id")).containsExactly("1", "2");
    table.judge().assertExact(table.contents(), table.read(HUDI));
  }
}
