package org.apache.xtable.engine.sync.change;

import static java.util.stream.Collectors.toList;

import java.util.ArrayDeque;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CancellationException;
import java.util.function.Consumer;
import org.apache.xtable.engine.memory.MemoryAccount;
import org.apache.xtable.engine.model.DataFile;
import org.apache.xtable.engine.model.FileChangeSink;
import org.apache.xtable.engine.model.RemovedFile;
import org.apache.xtable.engine.parquet.Footers;
import org.apache.xtable.engine.storage.io.MalformedException;
import org.apache.xtable.engine.storage.io.StorageException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One read of a listing or a change, for all the mirrors that asked for it. It reads each file's
 * footer and statistics before it passes the file on, so that two mirrors never do so at once. A
 * mirror that fails drops out, and the others go on.
 */
final class FileStream {
  private static final Logger LOG = LoggerFactory.getLogger(FileStream.class);

  private final Footers footers;
  private final List<Outlet> outlets;

  /** Files whose footers have not been read yet. They wait so that many are read at once. */
  private final Queue<DataFile> waiting = new ArrayDeque<>();

  private long waitingBytes;
  private Runnable lastCheck = () -> {};

  FileStream(Footers footers, List<Subscription> subscriptions) {
    this.footers = footers;
    this.outlets = subscriptions.stream().map(Outlet::new).collect(toList());
  }

  void read(Consumer<FileChangeSink> reading) {
    try {
      reading.accept(new Inlet());
      readFooters();
      lastCheck.run();
    } finally {
      footers.memory().release(this);
    }
  }

  private void add(DataFile file) {
    offer(sink -> sink.add(file));
    if (outlets.stream().anyMatch(outlet -> file.equals(outlet.waiting.peekLast()))) {
      waiting.add(file);
      waitingBytes += file.heapBytes();
      if (waiting.size() >= footers.batchSize()
          || !footers.memory().mayBuffer(this, waitingBytes)) {
        readFooters();
      }
    }
  }

  private void offer(Consumer<FileChangeSink> call) {
    boolean isWanted = false;
    for (Outlet outlet : outlets) {
      outlet.ifOpen(() -> call.accept(outlet.filter));
      isWanted |= !outlet.subscription.hasEnded();
    }
    if (!isWanted) {
      throw new CancellationException("No mirror needs the other files");
    }
  }

  private void readFooters() {
    if (waiting.isEmpty()) {
      return;
    }
    try {
      footers.readAhead(List.copyOf(waiting));
    } catch (RuntimeException problem) {
      boolean isOfOneFile =
          problem instanceof StorageException || problem instanceof MalformedException;
      if (isOfOneFile && outlets.size() > 1 && !SourceThread.isInterrupt(problem)) {
        LOG.debug("Reading the footers one by one, to see which mirror needs the bad one", problem);
      } else {
        outlets.stream()
            .filter(outlet -> !outlet.waiting.isEmpty())
            .forEach(outlet -> outlet.close(problem));
      }
    }
    // A file grows when its footer is parsed, so each is let go as soon as it is queued.
    while (!waiting.isEmpty()) {
      DataFile file = waiting.remove();
      outlets.forEach(outlet -> outlet.ifOpen(() -> outlet.queueIfWaiting(file)));
    }
    waitingBytes = 0;
  }

  /** Takes the source's files. */
  private final class Inlet implements FileChangeSink {
    @Override
    public void add(DataFile file) {
      FileStream.this.add(file);
    }

    @Override
    public void changeDeletes(DataFile file) {
      offer(sink -> sink.changeDeletes(file));
    }

    @Override
    public void remove(RemovedFile file) {
      offer(sink -> sink.remove(file));
    }

    @Override
    public void checkLater(Runnable check) {
      lastCheck.run();
      lastCheck = check;
    }
  }

  /** Passes the stream's files on to one mirror's subscription. */
  private final class Outlet implements FileChangeSink {
    private final Subscription subscription;
    private final FileChangeSink filter;

    /** Those of the stream's waiting files that this mirror wants, in the same order. */
    private final ArrayDeque<DataFile> waiting = new ArrayDeque<>();

    private Optional<DataFile.Layout> lastLayout = Optional.empty();

    Outlet(Subscription subscription) {
      this.subscription = subscription;
      this.filter = subscription.query().filter().apply(this);
    }

    @Override
    public void add(DataFile file) {
      if (!subscription.query().needsFooter(file)) {
        queue(file, sink -> sink.add(file));
      } else if (footers.isAtHand(file)) {
        queueWithColumns(file);
      } else {
        waiting.add(file);
      }
    }

    @Override
    public void changeDeletes(DataFile file) {
      queue(file, sink -> sink.changeDeletes(file));
    }

    @Override
    public void remove(RemovedFile file) {
      subscription.put(sink -> sink.remove(file), MemoryAccount.BYTES_PER_FILE);
    }

    void queueIfWaiting(DataFile file) {
      if (file.equals(waiting.peek())) {
        queueWithColumns(waiting.remove());
      }
    }

    private void queueWithColumns(DataFile file) {
      footers.columnsOf(file);
      queue(file, sink -> sink.add(file));
    }

    private void queue(DataFile file, Consumer<FileChangeSink> call) {
      file.metrics();
      // Files with equal columns share one layout, so only a change of layout takes more memory.
      long layoutBytes =
          file.layout().equals(lastLayout)
              ? 0
              : file.layout().map(DataFile.Layout::heapBytes).orElse(0L);
      lastLayout = file.layout();
      subscription.put(call, file.heapBytes() + layoutBytes);
    }

    void ifOpen(Runnable work) {
      try {
        if (subscription.isCancelled()) {
          close(null);
        } else if (!subscription.hasEnded()) {
          work.run();
        }
      } catch (Throwable problem) {
        close(problem);
      }
    }

    void close(@Nullable Throwable failure) {
      waiting.clear();
      subscription.end(failure);
    }
  }
}
