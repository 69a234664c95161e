package org.apache.xtable.engine.storage.vended;

import java.io.IOException;
import java.io.InputStream;
import java.util.Set;

/**
 * Adds our token providers to the job's classes. They implement interfaces of the job's connectors,
 * which the engine's own loader may not see, and they use no other class of the engine.
 */
final class ProviderLoader extends ClassLoader {
  static final String SAS = ProviderLoader.class.getPackageName() + ".SasProvider";
  static final String GOOGLE = ProviderLoader.class.getPackageName() + ".GoogleTokenProvider";

  ProviderLoader(ClassLoader job) {
    super(job);
  }

  @Override
  protected Class<?> findClass(String name) throws ClassNotFoundException {
    if (!Set.of(SAS, GOOGLE).contains(name)) {
      throw new ClassNotFoundException(name);
    }
    try (InputStream input =
        ProviderLoader.class.getResourceAsStream("/" + name.replace('.', '/') + ".class")) {
      byte[] bytes = input.readAllBytes();
      return defineClass(name, bytes, 0, bytes.length);
    } catch (IOException e) {
      throw new ClassNotFoundException(name, e);
    }
  }
}
