package org.apache.xtable.it.stores;

import org.apache.hadoop.conf.Configuration;
import org.apache.xtable.it.harness.LiveSpark;

/** Calls the storage layer of the bundle in a forked Spark, for files that no small table has. */
final class EngineStorage {
  private static final String ENGINE = "org.apache.xtable.engine.";

  private EngineStorage() {}

  /** Commits a file that repeats one letter. Returns false if another writer has the name. */
  static boolean createIfAbsent(LiveSpark driver, String path, String letter, int size) {
    return driver
        .session()
        .call(
            spark -> {
              ClassLoader engine =
                  Class.forName("org.apache.xtable.spark.loader.EngineLoader")
                      .getMethod("engine")
                      .invoke(null)
                      .getClass()
                      .getClassLoader();
              Class<?> storage = engine.loadClass(ENGINE + "storage.Storage");
              Class<?> content = engine.loadClass(ENGINE + "storage.io.Content");
              Class<?> location = engine.loadClass(ENGINE + "model.Location");
              return (Boolean)
                  storage
                      .getMethod("createIfAbsent", location, content)
                      .invoke(
                          storage
                              .getConstructor(Configuration.class, String.class)
                              .newInstance(spark.sparkContext().hadoopConfiguration(), path),
                          location.getConstructor(String.class).newInstance(path),
                          content.getMethod("of", String.class).invoke(null, letter.repeat(size)));
            });
  }
}
