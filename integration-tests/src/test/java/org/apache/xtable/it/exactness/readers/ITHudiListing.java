package org.apache.xtable.it.exactness.readers;

import static org.apache.xtable.it.harness.Format.HUDI;
import static org.apache.xtable.it.harness.Format.ICEBERG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.spark.SparkContext;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerStageSubmitted;
import org.apache.xtable.it.exactness.fixture.SourceTable;
import org.apache.xtable.it.harness.BundleSync;
import org.apache.xtable.it.harness.SparkLine;
import org.apache.xtable.it.judge.Read;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/** How Hudi 1.1 finds files by their folders, in a mirror and in a source that has mirrors. */
@EnabledIfSystemProperty(named = "xtable.exhaustive", matches = "true")
class ITHudiListing {
  private static final SparkLine HUDI_1_1 = SparkLine.of("3.5_2.13");
  private static final String METADATA_TABLE = "hoodie.metadata.enable";

  @Test
  void filesInSubfoldersFailUntilTheMirrorIsAtTheDataPath() {
    SourceTable table = new SourceTable(HUDI_1_1, ICEBERG, "subfolders");
    table.partitionedBy("part").create("id INT, part STRING").insert("(1, 'a'), (2, 'b')");
    String data = table.path().resolve("data").toString();

    new BundleSync(table.spark(), table.path().toString(), List.of(HUDI), spec -> spec).run();
    new BundleSync(
            table.spark(), table.path().toString(), List.of(HUDI), spec -> spec.dataPath(data))
        .run();

    assertThatThrownBy(() -> table.judge().contents(table.read(HUDI)))
        .hasMessageContaining("has-subfolders-and-needs-Hudi-1.2");
    table.judge().assertExact(table.contents(), Read.of(HUDI, data));
  }

  @Test
  void eachRetainedVersionCostsAListingOfTheSourceThreeTasks() {
    SourceTable table = new SourceTable(HUDI_1_1, HUDI, "tasks");
    table.partitionedBy("part").create("id INT, part STRING").insert("(1, 'a')").sync();
    long before = tasksOfAListing(table);

    table.insert("(2, 'a')").sync();

    // A commit of Delta's, and a metadata file of Iceberg's with its copy.
    assertThat(tasksOfAListing(table) - before).isEqualTo(3);
    table.assertMirrors();
  }

  private static long tasksOfAListing(SourceTable table) {
    String path = table.path().toString();
    return table.call(
        spark -> {
          SparkContext context = spark.sparkContext();
          context.listenerBus().waitUntilEmpty();
          TaskCounter counter = new TaskCounter();
          context.addSparkListener(counter);
          spark.read().format("hudi").option(METADATA_TABLE, "false").load(path).inputFiles();
          context.listenerBus().waitUntilEmpty();
          context.removeSparkListener(counter);
          return counter.tasks.get();
        });
  }

  private static final class TaskCounter extends SparkListener {
    final AtomicLong tasks = new AtomicLong();

    @Override
    public void onStageSubmitted(SparkListenerStageSubmitted stage) {
      tasks.addAndGet(stage.stageInfo().numTasks());
    }
  }
}
