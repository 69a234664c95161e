package org.apache.xtable.engine.api.support;

import java.util.concurrent.Callable;

/**
 * Runs work with a given class loader as the thread's context loader, through which Hadoop, Hive,
 * Spark and the format libraries load classes by name.
 */
public final class ContextLoader {
  private final ClassLoader loader;

  public ContextLoader(ClassLoader loader) {
    this.loader = loader;
  }

  /** Wraps a checked exception in an {@link IllegalStateException}. */
  public <T> T call(Callable<T> work) {
    Thread thread = Thread.currentThread();
    ClassLoader previous = thread.getContextClassLoader();
    thread.setContextClassLoader(loader);
    try {
      return work.call();
    } catch (RuntimeException e) {
      throw e;
    } catch (Exception e) {
      throw new IllegalStateException(e);
    } finally {
      thread.setContextClassLoader(previous);
    }
  }

  public void run(Action action) {
    boolean unused =
        call(
            () -> {
              action.run();
              return true;
            });
  }

  public interface Action {
    void run() throws Exception;
  }
}
