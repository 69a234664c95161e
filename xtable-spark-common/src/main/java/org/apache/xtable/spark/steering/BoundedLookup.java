package org.apache.xtable.spark.steering;

import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.xtable.spark.interop.HadoopUser;
import org.jspecify.annotations.Nullable;

/** Keeps a catalog that does not answer from stalling writes that have no need of it. */
final class BoundedLookup {
  private final Duration patience;
  private volatile @Nullable Future<?> overdue;

  BoundedLookup(Duration patience) {
    this.patience = patience;
  }

  /** Throws if the lookup fails or takes too long, and at once while an earlier one still hangs. */
  <T> T call(Callable<T> lookup) throws InterruptedException {
    Future<?> earlier = overdue;
    if (earlier != null && !earlier.isDone()) {
      throw noAnswer();
    }
    FutureTask<T> task = new FutureTask<>(lookup);
    Thread thread = new Thread(HadoopUser.ofThisThread().carriedInto(task), "xtable-lookup");
    thread.setDaemon(true);
    thread.start();
    try {
      return task.get(patience.toMillis(), TimeUnit.MILLISECONDS);
    } catch (ExecutionException e) {
      throw new IllegalStateException(e.getCause());
    } catch (TimeoutException e) {
      // An interrupt could break the job's own metastore client.
      overdue = task;
      throw noAnswer();
    }
  }

  private IllegalStateException noAnswer() {
    return new IllegalStateException(
        "A catalog or the storage gave no answer in " + patience.toMillis() / 1000 + " s");
  }
}
