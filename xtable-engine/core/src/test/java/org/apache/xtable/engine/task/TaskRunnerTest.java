package org.apache.xtable.engine.task;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.xtable.engine.hold.CannotSyncException;
import org.apache.xtable.engine.hold.HeldException;
import org.apache.xtable.engine.hold.Holds;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.storage.Storage;
import org.apache.xtable.engine.storage.io.Content;
import org.apache.xtable.engine.testing.Engines;
import org.apache.xtable.engine.testing.SimulatedStore;
import org.apache.xtable.engine.testing.StoreCall;
import org.apache.xtable.engine.testing.StoreKind;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TaskRunnerTest {
  private static final FileTask<String, String> WRITE_AND_READ =
      (name, storage) -> {
        Location file = storage.tableFolder().child(name);
        storage.createCopy(file, Content.of("text of " + name));
        return storage.readText(file).orElse("missing");
      };

  @TempDir Path folder;

  private final List<StoreCall> driverCalls = new CopyOnWriteArrayList<>();

  private Storage driverStorage() {
    return new Storage(
        SimulatedStore.configuration(StoreKind.HDFS, driverCalls::add), folder.toString());
  }

  private TaskRunner runner(boolean onExecutors, Storage storage) {
    return onExecutors
        ? new ExecutorRunner(new LocalCluster(Engines.HADOOP), storage)
        : new DriverRunner(storage);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void returnsEachFilesResultInOrder(boolean onExecutors) {
    List<String> names = IntStream.range(0, 40).mapToObj(Integer::toString).toList();

    assertThat(runner(onExecutors, driverStorage()).run(WRITE_AND_READ, names))
        .isEqualTo(names.stream().map(name -> "text of " + name).toList());
    assertThat(folder.resolve("39")).hasContent("text of 39");
    assertThat(driverCalls.isEmpty()).isEqualTo(onExecutors);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aDryRunWritesNothing(boolean onExecutors) {
    assertThat(
            runner(onExecutors, driverStorage().discardingWrites())
                .run(WRITE_AND_READ, List.of("a")))
        .containsExactly("missing");
    assertThat(folder).isEmptyDirectory();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aTasksHoldReachesTheCaller(boolean onExecutors) {
    FileTask<String, String> refuse =
        (name, storage) -> {
          throw Holds.NOT_PARQUET.held(name);
        };

    assertThatThrownBy(() -> runner(onExecutors, driverStorage()).run(refuse, List.of("ORC")))
        .isInstanceOfSatisfying(
            HeldException.class,
            hold -> assertThat(hold.code()).isEqualTo(Holds.NOT_PARQUET.code()));
  }

  @Test
  void theDriverDoesJustTheFilesThatExecutorsFailedOn() throws IOException {
    Files.writeString(folder.resolve("a"), "first");
    Files.writeString(folder.resolve("b"), "second");
    Configuration deniesOne =
        SimulatedStore.configuration(
            StoreKind.HDFS,
            call -> {
              if (call.path().endsWith("b")) {
                throw new IOException("Permission denied");
              }
            });
    FileTask<String, String> read =
        (name, storage) -> storage.readText(storage.tableFolder().child(name)).orElseThrow();

    assertThat(
            new ExecutorRunner(new LocalCluster(deniesOne), driverStorage())
                .run(read, List.of("a", "b")))
        .containsExactly("first", "second");
    assertThat(driverCalls).extracting(StoreCall::path).containsOnly(folder.resolve("b"));
  }

  @Test
  void theDriverDoesAllIfThereAreNoExecutors() {
    assertThat(
            new ExecutorRunner(split -> List.of(), driverStorage())
                .run(WRITE_AND_READ, List.of("a")))
        .containsExactly("text of a");
  }

  @Test
  void aFailedJobIsNotRepeatedOnTheDriver() {
    TaskRunner runner =
        new ExecutorRunner(
            split -> {
              throw new IllegalStateException("Job cancelled");
            },
            driverStorage());

    assertThatThrownBy(() -> runner.run(WRITE_AND_READ, List.of("a")))
        .isInstanceOf(CannotSyncException.class)
        .hasMessageContaining("executors")
        .hasRootCauseMessage("Job cancelled");
    assertThat(folder).isEmptyDirectory();
  }
}
