package org.apache.xtable.spark.loader;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Holds the AWS SDK and the package that calls it, apart from the rest of the engine. The job's own
 * SDK looks up classes through the context loader while a sync reads S3, and must not find ours
 * there.
 */
final class AwsClassLoader extends EngineClassLoader {
  static final String PACKAGE = "org.apache.xtable.engine.catalog.aws.";

  static {
    registerAsParallelCapable();
  }

  private final EngineClassLoader engine;

  AwsClassLoader(List<NestedJar> sdk, EngineClassLoader engine) {
    super(sdk, engine);
    this.engine = engine;
  }

  @Override
  ClassLoader loaderOfAws() {
    return this;
  }

  @Override
  @Nullable NestedJar jarWith(String entry) {
    return entry.startsWith(PACKAGE.replace('.', '/'))
        ? engine.jarWith(entry)
        : super.jarWith(entry);
  }

  @Override
  boolean isPrivate(String className) {
    return className.startsWith("software.amazon.") || className.startsWith(PACKAGE);
  }
}
