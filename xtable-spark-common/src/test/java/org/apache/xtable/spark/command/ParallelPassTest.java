package org.apache.xtable.spark.command;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.xtable.spark.fake.Eventually;
import org.junit.jupiter.api.Test;

class ParallelPassTest {
  @Test
  void aLongPassReportsItsProgressWithCounts() throws InterruptedException {
    List<String> progress = new CopyOnWriteArrayList<>();

    List<Boolean> failed =
        new ParallelPass(1, Duration.ofMillis(5), progress::add)
            .run(
                List.of("a", "b", "c"),
                table -> {
                  Eventually.holds(
                      () -> progress.stream().anyMatch(line -> line.endsWith("[" + table + "]")));
                  return table.equals("a");
                },
                "done",
                hasFailed -> hasFailed);

    assertThat(failed).containsExactly(true, false, false);
    assertThat(progress)
        .anyMatch(line -> line.endsWith("2 of 3 tables done, 1 failed, working on [c]"));
  }
}
