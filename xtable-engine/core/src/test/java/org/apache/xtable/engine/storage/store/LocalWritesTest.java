package org.apache.xtable.engine.storage.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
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
            return new AtomicCreation(stores.connector(commit), writes, commit, Engines.HADOOP)
                .createIfAbsent(content);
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

    new AtomicCreation(
            stores.connector(file("log/commit")), writes, file("log/commit"), Engines.HADOOP)
        .createIfAbsent(Content.of("actions"));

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
    AtomicCreation commit =
        new AtomicCreation(
            stores.connector(file("commit")), writes, file("commit"), Engines.HADOOP);

    assertThatThrownBy(() -> commit.createIfAbsent(Content.of("actions")))
        .isInstanceOf(StoreFailure.class);
    assertThat(folder).isEmptyDirectory();
  }
}
