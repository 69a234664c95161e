package org.apache.xtable.engine.storage.store;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.Collections;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.BiPredicate;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.storage.io.Content;
import org.apache.xtable.engine.testing.Folders;

/** Has several threads create the same file at once. */
public final class WriterRace {
  private static final int WRITERS = 4;

  private WriterRace() {}

  public static void assertOneWinner(
      Path folder, int rounds, BiPredicate<Location, Content> createIfAbsent) throws Exception {
    ExecutorService threads = Executors.newFixedThreadPool(WRITERS);
    try {
      for (int round = 0; round < rounds; round++) {
        Location commit = new Location("file:" + folder.resolve("log/" + round));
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
}
