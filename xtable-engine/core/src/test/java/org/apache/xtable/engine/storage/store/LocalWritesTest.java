package org.apache.xtable.engine.storage.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListSet;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.storage.io.Content;
import org.apache.xtable.engine.storage.io.StoreFailure;
import org.apache.xtable.engine.testing.Engines;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LocalWritesTest {
  @TempDir Path folder;

  private Location file(String name) {
    return new Location("file:" + folder.resolve(name));
  }

  private static boolean create(Stores stores, LocalWrites writes, Location file, Content content)
      throws IOException {
    AtomicCreation creation =
        new AtomicCreation(stores.connector(file), writes, file, () -> Duration.ofSeconds(30));
    try (AtomicCreation.Prepared prepared = creation.ifAbsent(content)) {
      return prepared.publish();
    }
  }

  @Test
  void oneWriterGetsANameOnADiskWithoutHardLinks() throws Exception {
    Stores stores = new Stores(Engines.HADOOP, folder.toString());
    LocalWrites writes =
        new LocalWrites(
            stores.tableFolder(),
            (link, existing) -> {
              throw new IOException("Operation not permitted");
            },
            Unflushed::force);
    WriterRace.assertOneWinner(
        folder,
        10,
        (commit, content) -> {
          try {
            return create(stores, writes, commit, content);
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          }
        });
    assertThat(writes.mayLoseWrites()).isTrue();
  }

  @Test
  void allThatALocalCommitNamesIsOnTheDeviceBeforeItShows() throws IOException {
    Path commit = folder.resolve("log/commit");
    Set<String> before = new ConcurrentSkipListSet<>();
    Set<String> after = new ConcurrentSkipListSet<>();
    Stores stores = new Stores(Engines.HADOOP, folder.toString());
    LocalWrites writes =
        new LocalWrites(
            stores.tableFolder(),
            Files::createLink,
            path ->
                (Files.exists(commit) ? after : before)
                    .add(
                        Files.isDirectory(path)
                            ? "/" + folder.relativize(path)
                            : Files.readString(path)));
    try (OutputStream output = writes.create(file("deletes/vector"))) {
      Content.of("positions").writeTo(output);
    }

    create(stores, writes, file("log/commit"), Content.of("actions"));

    assertThat(before).containsExactlyInAnyOrder("positions", "/deletes", "actions", "/log", "/");
    writes.flush();
    assertThat(after).containsExactly("/log");
  }

  @Test
  void aLocalCommitThatCannotBeFlushedDoesNotShow() {
    Stores stores = new Stores(Engines.HADOOP, folder.toString());
    LocalWrites writes =
        new LocalWrites(
            stores.tableFolder(),
            Files::createLink,
            path -> {
              throw new IOException("Input/output error");
            });

    assertThatThrownBy(() -> create(stores, writes, file("commit"), Content.of("actions")))
        .isInstanceOf(StoreFailure.class);
    assertThat(folder).isEmptyDirectory();
  }
}
