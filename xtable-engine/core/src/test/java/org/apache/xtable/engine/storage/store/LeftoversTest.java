package org.apache.xtable.engine.storage.store;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.storage.Storage;
import org.apache.xtable.engine.storage.io.Content;
import org.apache.xtable.engine.testing.Engines;
import org.apache.xtable.engine.testing.Folders;
import org.apache.xtable.engine.testing.SimulatedStore;
import org.apache.xtable.engine.testing.StoreCall.Verb;
import org.apache.xtable.engine.testing.StoreKind;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LeftoversTest {
  @TempDir Path folder;

  private Location file(String name) {
    return new Location("file:" + folder.resolve(name));
  }

  @Test
  void aDeadWritersLeaseHoldsOthersUpUntilItExpires() throws IOException {
    Files.createFile(folder.resolve(Leftovers.intentBeside(file("commit")).name()));
    AtomicInteger listings = new AtomicInteger();
    Storage storage =
        new Storage(
            SimulatedStore.configuration(
                StoreKind.S3,
                call -> {
                  if (call.verb() == Verb.LIST) {
                    listings.incrementAndGet();
                  } else if (call.verb() == Verb.CREATE
                      && call.isOfLease()
                      && listings.get() == 2) {
                    SimulatedStore.expireLeases(folder);
                  }
                }),
            folder.toString());
    assertThat(storage.createIfAbsent(file("commit"), Content.of("one"))).isTrue();
    assertThat(listings).hasValue(3);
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
}
