package org.apache.xtable.engine.parquet;

import java.nio.ByteBuffer;
import java.util.AbstractMap.SimpleImmutableEntry;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.apache.xtable.engine.api.SyncRequest;
import org.apache.xtable.engine.api.support.RecentMap;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.parquet.footer.FooterBytes;
import org.apache.xtable.engine.parquet.footer.FooterOutline;
import org.apache.xtable.engine.storage.Storage;
import org.apache.xtable.engine.storage.io.MalformedException;
import org.apache.xtable.engine.task.DriverRunner;
import org.apache.xtable.engine.task.ExecutorRunner;
import org.apache.xtable.engine.task.FileTask;
import org.apache.xtable.engine.task.TaskRunner;

/**
 * Reads the schemas and properties of many files, on executors if there are enough. Each footer is
 * cut to its {@linkplain FooterOutline outline} where it is read, and so has no rows.
 */
public final class Outlines {
  /** How many distinct outlines are parsed only once. */
  public static final int REMEMBERED = 16;

  private static final FileTask<SimpleImmutableEntry<String, Long>, byte[]> TASK =
      (file, storage) -> {
        Location location = new Location(file.getKey());
        return MalformedException.within(
            location,
            () ->
                FooterOutline.of(
                    FooterBytes.readWithoutBloomFilter(storage, location, file.getValue())));
      };

  private static final int FIRST_BATCH = 16;
  private static final int LARGEST_BATCH = 4096;
  private static final int BATCH_BYTES = 32 << 20;

  private final Storage storage;
  private final SyncRequest request;
  private final FooterParser parser = new FooterParser();
  private final RecentMap<ByteBuffer, Footer> parsed = new RecentMap<>(REMEMBERED);
  private final List<SimpleImmutableEntry<String, Long>> waiting = new ArrayList<>();
  private final List<Consumer<Footer>> takers = new ArrayList<>();
  private long batchSize = FIRST_BATCH;
  private long readSoFar;

  public Outlines(Storage storage, SyncRequest request) {
    this.storage = storage;
    this.request = request;
  }

  /** The taker runs on the calling thread, at the latest in {@link #flush}. */
  public void read(Location file, long size, Consumer<Footer> taker) {
    waiting.add(new SimpleImmutableEntry<>(file.toString(), size));
    takers.add(taker);
    if (waiting.size() >= batchSize) {
      readWaiting();
    }
  }

  public void flush() {
    readWaiting();
    storage.memory().release(this);
  }

  private void readWaiting() {
    if (waiting.isEmpty()) {
      return;
    }
    readSoFar += waiting.size();
    TaskRunner runner =
        request
            .cluster()
            .filter(cluster -> readSoFar > request.ownFooterLimit())
            .<TaskRunner>map(cluster -> new ExecutorRunner(cluster, storage))
            .orElseGet(() -> new DriverRunner(storage));
    List<byte[]> outlines = runner.run(TASK, waiting);
    for (int i = 0; i < outlines.size(); i++) {
      takers.get(i).accept(parse(new Location(waiting.get(i).getKey()), outlines.get(i)));
    }
    long largest = outlines.stream().mapToLong(outline -> outline.length).reduce(1, Math::max);
    batchSize = Math.min(LARGEST_BATCH, storage.memory().lend(this, BATCH_BYTES) / largest);
    waiting.clear();
    takers.clear();
  }

  private Footer parse(Location file, byte[] outline) {
    ByteBuffer key = ByteBuffer.wrap(outline);
    Footer footer =
        parsed
            .get(key)
            .orElseGet(() -> MalformedException.within(file, () -> parser.parse(outline)));
    parsed.put(key, footer);
    return footer;
  }
}
