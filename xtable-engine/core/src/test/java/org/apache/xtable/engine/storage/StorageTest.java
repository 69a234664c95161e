package org.apache.xtable.engine.storage;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.xtable.engine.hold.Holds;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.storage.io.CommitUnknownException;
import org.apache.xtable.engine.storage.io.Content;
import org.apache.xtable.engine.storage.io.StorageException;
import org.apache.xtable.engine.storage.store.Lease;
import org.apache.xtable.engine.storage.store.WriterRace;
import org.apache.xtable.engine.testing.Engines;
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
  private static final int MORE_THAN_A_SPOOL_KEEPS_IN_MEMORY = 5 << 20;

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
      assertThat(direct.find(file(name))).as(name).isEqualTo(throughHadoop.find(file(name)));
    }
  }

  @ParameterizedTest
  @EnumSource
  void aDraftShowsOnlyOnceItIsPublished(StoreKind kind) {
    Storage storage = on(kind, call -> {});
    try (Draft first = storage.draftIfAbsent(file("commit"), Content.of("first"));
        Draft second = storage.draftIfAbsent(file("commit"), Content.of("second"));
        Draft unused = storage.draftReplacement(file("hint"), Content.of("unwanted"))) {
      assertThat(folder.resolve("commit")).doesNotExist();
      assertThat(second.publish()).isTrue();
      assertThat(first.publish()).isFalse();
    }

    assertThat(folder.toFile().list()).containsExactly("commit");
    assertThat(folder.resolve("commit")).hasContent("second");
  }

  @ParameterizedTest
  @EnumSource
  void anExpectedFileLeavesNothingUnlessItIsCreated(StoreKind kind) {
    Storage storage = on(kind, call -> {});

    assertThat(storage.expecting(file("held"), () -> false)).isFalse();
    assertThat(
            storage.expecting(
                file("commit"), () -> storage.createIfAbsent(file("commit"), Content.of("ours"))))
        .isTrue();

    assertThat(folder.toFile().list()).containsExactly("commit");
    assertThat(folder.resolve("commit")).hasContent("ours");
  }

  @ParameterizedTest
  @EnumSource
  void oneOfSeveralWritersGetsAName(StoreKind kind) throws Exception {
    Storage storage = on(kind, call -> {});
    WriterRace.assertOneWinner(folder, 10, storage::createIfAbsent);
  }

  @Test
  void oneWriterGetsANameOnALocalDisk() throws Exception {
    Storage storage = new Storage(Engines.HADOOP, folder.toString());
    WriterRace.assertOneWinner(folder, 50, storage::createIfAbsent);
    assertThat(storage.mayLoseWrites(file("log"))).isFalse();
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
          output.write(new byte[MORE_THAN_A_SPOOL_KEEPS_IN_MEMORY]);
          throw held;
        };
    assertThatThrownBy(() -> on(kind, call -> {}).createIfAbsent(file("commit"), failing))
        .isSameAs(held);
    assertThat(folder).isEmptyDirectory();
  }

  @Test
  void uploadsAFileThatIsTooLargeForMemory() {
    byte[] bytes = new byte[2 * MORE_THAN_A_SPOOL_KEEPS_IN_MEMORY + 5000];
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

  @ParameterizedTest
  @ValueSource(strings = {"0s", "soon"})
  void namesTheSettingWhenNoLeaseCanBeTaken(String term) {
    Configuration configuration = SimulatedStore.configuration(StoreKind.S3, call -> {});
    configuration.set("xtable.lease.term", term);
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
  void aShortOrMissingFileIsDamage() throws IOException {
    Files.writeString(folder.resolve("commit"), "{}");
    Storage storage = new Storage(Engines.HADOOP, folder.toString());
    assertThatThrownBy(() -> storage.readRange(file("commit"), 0, 3))
        .matches(StorageException::isDamage);
    assertThatThrownBy(() -> storage.open(file("other"))).matches(StorageException::isDamage);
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
  void theLeaseOfAKilledDriverExpires() throws IOException {
    Lease unused = on(StoreKind.HDFS, call -> {}).takeLease(file("log/name"));
    AtomicInteger attempts = new AtomicInteger();
    StoreCall.Hook expiresAtTheSecondTry =
        call -> {
          if (call.verb() == Verb.CREATE && attempts.incrementAndGet() == 2) {
            SimulatedStore.expireLeases(folder);
          }
        };

    on(StoreKind.HDFS, expiresAtTheSecondTry).takeLease(file("log/name")).close();

    assertThat(attempts).hasValue(2);
  }
}
