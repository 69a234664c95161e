package org.apache.xtable.engine.storage;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiPredicate;
import java.util.stream.IntStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.xtable.engine.hold.Holds;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.storage.io.CommitUnknownException;
import org.apache.xtable.engine.storage.io.Content;
import org.apache.xtable.engine.storage.io.Spool;
import org.apache.xtable.engine.storage.io.StorageException;
import org.apache.xtable.engine.storage.io.StoreFailure;
import org.apache.xtable.engine.storage.store.AtomicCreation;
import org.apache.xtable.engine.storage.store.Lease;
import org.apache.xtable.engine.storage.store.Leftovers;
import org.apache.xtable.engine.storage.store.LocalWrites;
import org.apache.xtable.engine.storage.store.Stores;
import org.apache.xtable.engine.testing.Engines;
import org.apache.xtable.engine.testing.Folders;
import org.apache.xtable.engine.testing.SimulatedStore;
import org.apache.xtable.engine.testing.StoreCall;
import org.apache.xtable.engine.testing.StoreCall.Verb;
import org.apache.xtable.engine.testing.StoreKind;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class StorageTest {
  private static final int WRITERS = 4;

  @TempDir Path folder;

  private Storage on(StoreKind kind, StoreCall.Hook hook) {
    return new Storage(SimulatedStore.configuration(kind, hook), folder.toString());
  }

  private Location file(String name) {
    return new Location("file:" + folder.resolve(name));
  }

  private static boolean publishes(StoreCall call, String name) {
    return call.path().endsWith(name) && (call.verb() == Verb.CLOSE || call.verb() == Verb.RENAME);
  }

  private void assertOneWinner(int rounds, BiPredicate<Location, Content> createIfAbsent)
      throws Exception {
    ExecutorService threads = Executors.newFixedThreadPool(WRITERS);
    try {
      for (int round = 0; round < rounds; round++) {
        Location commit = file("log/" + round);
        CyclicBarrier start = new CyclicBarrier(WRITERS);
        Callable<String> writer =
            () -> {
              String text = UUID.randomUUID().toString();
              start.await();
              return createIfAbsent.test(commit, Content.of(text)) ? text : "";
            };
        StringBuilder winners = new StringBuilder();
        for (Future<String> result : threads.invokeAll(Collections.nCopies(WRITERS, writer))) {
          winners.append(result.get());
        }
        assertThat(folder.resolve("log/" + round)).hasContent(winners.toString());
      }
      assertThat(Folders.contents(folder)).hasSize(rounds);
    } finally {
      threads.shutdown();
    }
  }

  @Test
  void listsALocalDiskAsHadoopDoes() throws IOException {
    Files.writeString(
        Files.createDirectories(folder.resolve("a b/inner")).resolveSibling("file%20"), "text");

    Files.createSymbolicLink(folder.resolve("a b/dangling"), Path.of("gone"));
    Storage direct = new Storage(Engines.HADOOP, folder.toString());
    Storage throughHadoop = on(StoreKind.HDFS, call -> {});

    assertThat(direct.list(file("a b"))).hasSize(2);
    for (String name : List.of("a b", "a b/inner", "a b/file%20", "a b/file%20/below", "missing")) {
      assertThat(direct.list(file(name)))
          .as(name)
          .containsExactlyInAnyOrderElementsOf(throughHadoop.list(file(name)));
    }
  }

  @ParameterizedTest
  @EnumSource
  void oneOfSeveralWritersGetsAName(StoreKind kind) throws Exception {
    Storage storage = on(kind, call -> {});
    assertOneWinner(10, storage::createIfAbsent);
  }

  @Test
  void oneWriterGetsANameOnALocalDisk() throws Exception {
    Storage storage = new Storage(Engines.HADOOP, folder.toString());
    assertOneWinner(50, storage::createIfAbsent);
    assertThat(storage.mayLoseWrites(file("log"))).isFalse();
  }

  @Test
  void oneWriterGetsANameOnADiskWithoutHardLinks() throws Exception {
    Stores stores = new Stores(Engines.HADOOP, folder.toString());
    LocalWrites writes =
        new LocalWrites(
            stores.tableFolder(),
            (link, existing) -> {
              throw new IOException("Operation not permitted");
            });
    assertOneWinner(
        10,
        (commit, content) -> {
          try {
            return new AtomicCreation(stores.connector(commit), writes, commit)
                .createIfAbsent(content, Lease.DEFAULT_TERM);
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          }
        });
    assertThat(writes.mayLoseWrites()).isTrue();
  }

  @ParameterizedTest
  @EnumSource
  void takesALeaseOnlyWithoutAnAtomicCreate(StoreKind kind) {
    List<StoreCall> calls = new ArrayList<>();
    on(kind, calls::add).createIfAbsent(file("commit"), Content.of("one"));
    assertThat(calls.stream().anyMatch(StoreCall::isOfLease)).isNotEqualTo(kind.hasAtomicCreate());
  }

  @ParameterizedTest
  @EnumSource
  void knowsItsOwnFileWhenTheAnswerIsLost(StoreKind kind) {
    StoreCall.Hook losesAnswer =
        new StoreCall.Hook() {
          @Override
          public void before(StoreCall call) {}

          @Override
          public void after(StoreCall call) throws IOException {
            if (publishes(call, "commit")) {
              throw new IOException("412 Precondition Failed");
            }
          }
        };
    assertThat(on(kind, losesAnswer).createIfAbsent(file("commit"), Content.of("one"))).isTrue();
    assertThat(on(kind, losesAnswer).createIfAbsent(file("commit"), Content.of("two"))).isFalse();
  }

  @ParameterizedTest
  @EnumSource
  void aRequestThatMayYetArriveIsUnknown(StoreKind kind) {
    Storage storage =
        on(
            kind,
            call -> {
              if (publishes(call, "commit")) {
                throw new IOException("timed out");
              }
            });
    assertThatThrownBy(() -> storage.createIfAbsent(file("commit"), Content.of("one")))
        .isInstanceOf(CommitUnknownException.class)
        .hasMessageContaining("timed out");
  }

  @ParameterizedTest
  @EnumSource
  void contentThatFailsLeavesNothing(StoreKind kind) {
    RuntimeException held = Holds.NOT_PARQUET.held("ORC");
    Content failing =
        output -> {
          output.write(new byte[Spool.MAX_BYTES_IN_MEMORY + 1]);
          throw held;
        };
    assertThatThrownBy(() -> on(kind, call -> {}).createIfAbsent(file("commit"), failing))
        .isSameAs(held);
    assertThat(folder).isEmptyDirectory();
  }

  @Test
  void uploadsAFileThatIsTooLargeForMemory() {
    byte[] bytes = new byte[2 * Spool.MAX_BYTES_IN_MEMORY + 5000];
    new Random(1).nextBytes(bytes);
    on(StoreKind.S3, call -> {})
        .createIfAbsent(
            file("commit"), output -> new ByteArrayInputStream(bytes).transferTo(output));
    assertThat(folder.resolve("commit")).hasBinaryContent(bytes);
  }

  @ParameterizedTest
  @EnumSource(
      mode = EnumSource.Mode.EXCLUDE,
      names = {"ABFS", "UNKNOWN"})
  void aReplacedFileIsNeverMissingOrPartial(StoreKind kind) throws IOException {
    Path hint = Files.writeString(folder.resolve("hint"), "old");
    Set<String> seen = new HashSet<>();
    on(kind, call -> seen.add(Files.exists(hint) ? Files.readString(hint) : "missing"))
        .replace(file("hint"), Content.of("new"));
    assertThat(seen).containsExactly("old");
    assertThat(hint).hasContent("new");
  }

  @Test
  void aDeadWritersLeaseHoldsOthersUpUntilItExpires() throws IOException {
    Files.createFile(folder.resolve(Leftovers.intentBeside(file("commit")).name()));
    AtomicInteger listings = new AtomicInteger();
    Storage storage =
        on(
            StoreKind.S3,
            call -> {
              if (call.verb() == Verb.LIST) {
                listings.incrementAndGet();
              } else if (call.verb() == Verb.CREATE && call.isOfLease() && listings.get() == 2) {
                SimulatedStore.expireLeases(folder);
              }
            });
    assertThat(storage.createIfAbsent(file("commit"), Content.of("one"))).isTrue();
    assertThat(listings).hasValue(3);
  }

  @ParameterizedTest
  @ValueSource(strings = {"0s", "soon"})
  void namesTheSettingWhenNoLeaseCanBeTaken(String term) {
    Configuration configuration = SimulatedStore.configuration(StoreKind.S3, call -> {});
    configuration.set(Lease.TERM_KEY, term);
    Storage storage = new Storage(configuration, folder.toString());
    assertThatThrownBy(() -> storage.createIfAbsent(file("commit"), Content.of("one")))
        .hasMessageContaining("xtable.lease.term");
    assertThat(folder).isEmptyDirectory();
  }

  @ParameterizedTest
  @EnumSource(names = {"OPEN", "READ"})
  void aFailingStoreIsNotDamage(Verb verb) throws IOException {
    Files.writeString(folder.resolve("commit"), "{}");
    for (boolean isChecked : List.of(true, false)) {
      Storage storage =
          on(
              StoreKind.HDFS,
              call -> {
                if (call.verb() == verb && isChecked) {
                  throw new EOFException("End of File Exception between local host and NameNode");
                } else if (call.verb() == verb) {
                  throw new IllegalStateException("Connection pool shut down");
                }
              });
      assertThatThrownBy(() -> storage.readRange(file("commit"), 0, 2))
          .matches(StorageException::isStoreFailure)
          .matches(problem -> !StorageException.isDamage(problem));
    }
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

    new AtomicCreation(stores.connector(file("log/commit")), writes, file("log/commit"))
        .createIfAbsent(Content.of("actions"), Lease.DEFAULT_TERM);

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
        new AtomicCreation(stores.connector(file("commit")), writes, file("commit"));

    assertThatThrownBy(() -> commit.createIfAbsent(Content.of("actions"), Lease.DEFAULT_TERM))
        .isInstanceOf(StoreFailure.class);
    assertThat(folder).isEmptyDirectory();
  }

  @Test
  void aShortOrMissingFileIsDamage() throws IOException {
    Files.writeString(folder.resolve("commit"), "{}");
    Storage storage = new Storage(Engines.HADOOP, folder.toString());
    assertThatThrownBy(() -> storage.readRange(file("commit"), 0, 3))
        .matches(StorageException::isDamage);
    assertThatThrownBy(() -> storage.open(file("other"))).matches(StorageException::isDamage);
  }

  @Test
  void deletesOnlyItsOwnAbandonedFiles() throws IOException {
    String recent = Leftovers.temporaryBeside(file("commit")).name();
    Files.createFile(folder.resolve(recent));
    for (String old :
        List.of(
            Leftovers.temporaryBeside(file("commit")).name(),
            Leftovers.intentBeside(file("commit")).name(),
            ".theirs.tmp",
            "commit")) {
      Files.setLastModifiedTime(
          Files.createFile(folder.resolve(old)), FileTime.from(Instant.now().minusSeconds(4000)));
    }
    Storage storage = new Storage(Engines.HADOOP, folder.toString());
    storage.deleteLeftovers(storage.list(storage.tableFolder()));
    assertThat(Folders.contents(folder)).containsOnlyKeys(recent, ".theirs.tmp", "commit");
  }

  @Test
  void readingAheadFetchesEachFileOnceAndReportsAMissingOneOnlyWhenItIsOpened() throws IOException {
    List<String> names = IntStream.range(0, 40).mapToObj(Integer::toString).toList();
    for (String name : names.subList(0, 39)) {
      Files.writeString(folder.resolve(name), name);
    }
    List<StoreCall> calls = new CopyOnWriteArrayList<>();
    Storage ahead = on(StoreKind.HDFS, calls::add).readingAhead(names, this::file, String::length);

    assertThat(ahead.readAll(file("0"))).asString(UTF_8).isEqualTo("0");
    assertThat(calls).filteredOn(call -> call.verb() == Verb.OPEN).hasSize(16);
    names
        .subList(1, 39)
        .forEach(name -> assertThat(ahead.readAll(file(name))).asString(UTF_8).isEqualTo(name));
    assertThat(calls)
        .filteredOn(call -> call.verb() == Verb.OPEN && !call.path().endsWith("39"))
        .hasSize(39);
    assertThatThrownBy(() -> ahead.readAll(file("39"))).matches(StorageException::isMissingFile);
  }

  @Test
  void theTurnOfAKilledDriverExpires() throws IOException {
    Storage.Turn unused = on(StoreKind.HDFS, call -> {}).takeTurn(file("log/turn"));
    AtomicInteger attempts = new AtomicInteger();
    StoreCall.Hook expiresAtTheSecondTry =
        call -> {
          if (call.verb() == Verb.CREATE && attempts.incrementAndGet() == 2) {
            SimulatedStore.expireLeases(folder);
          }
        };

    on(StoreKind.HDFS, expiresAtTheSecondTry).takeTurn(file("log/turn")).close();

    assertThat(attempts).hasValue(2);
  }
}
