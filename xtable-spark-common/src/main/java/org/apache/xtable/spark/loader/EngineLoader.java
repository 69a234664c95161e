package org.apache.xtable.spark.loader;

import java.io.IOException;
import java.io.UncheckedIOException;
import org.apache.xtable.engine.api.Engine;
import org.apache.xtable.engine.api.support.ContextLoader;
import org.jspecify.annotations.Nullable;

/** Starts the engine behind its private class loader. */
public final class EngineLoader {
  private static @Nullable Engine engine;

  private EngineLoader() {}

  /** Returns the JVM's one engine, loading it on first use. A failed load is tried again. */
  public static synchronized Engine engine() {
    if (engine == null) {
      ClassLoader host = EngineLoader.class.getClassLoader();
      try {
        ClassLoader loader = new EngineClassLoader(NestedJar.openAll(host), host);
        engine = new ContextLoader(loader).call(() -> start(loader));
      } catch (IOException e) {
        throw new UncheckedIOException("Cannot load the XTable engine: " + e.getMessage(), e);
      }
    }
    return engine;
  }

  private static Engine start(ClassLoader loader) {
    try {
      return Class.forName(Engine.IMPLEMENTATION, true, loader)
          .asSubclass(Engine.class)
          .getConstructor()
          .newInstance();
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("Cannot start the XTable engine", e);
    }
  }
}
