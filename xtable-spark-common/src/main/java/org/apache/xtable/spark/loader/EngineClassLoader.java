package org.apache.xtable.spark.loader;

import java.io.IOException;
import java.net.URL;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Enumeration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Loads the engine from the nested jars. For anything else it asks the host, the bundle's own
 * loader, which supplies the JDK, Hadoop, logging, compression codecs and the engine's API.
 */
class EngineClassLoader extends ClassLoader {
  /** Never taken from the host: the job's version of these would be mixed with ours. */
  private static final String[] PRIVATE_PACKAGES = {
    "com.fasterxml.jackson.",
    "io.delta.",
    "org.apache.avro.",
    "org.apache.hudi.",
    "org.apache.iceberg.",
    "org.apache.orc.",
    "org.apache.parquet.",
    "shaded.parquet."
  };

  private static final String SERVICES = "META-INF/services/";

  static {
    registerAsParallelCapable();
  }

  private final List<NestedJar> jars;
  private final ClassLoader host;
  private final Set<String> definedPackages = new HashSet<>();
  private @Nullable ClassLoader aws;

  EngineClassLoader(List<NestedJar> jars, ClassLoader host) {
    super(host);
    this.jars = jars;
    this.host = host;
  }

  @Override
  protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
    if (name.startsWith(AwsClassLoader.PACKAGE) && loaderOfAws() != this) {
      return loaderOfAws().loadClass(name);
    }
    synchronized (getClassLoadingLock(name)) {
      Class<?> loaded = findLoadedClass(name);
      if (loaded != null) {
        return loaded;
      }
      String entry = name.replace('.', '/') + ".class";
      NestedJar jar = jarWith(entry);
      if (jar != null) {
        return define(name, jar, entry);
      }
      if (isPrivate(name)) {
        throw new ClassNotFoundException(name);
      }
    }
    return host.loadClass(name);
  }

  @Override
  public @Nullable URL getResource(String name) {
    NestedJar jar = jarWith(name);
    if (jar != null) {
      return jar.url(name);
    }
    return isPrivateResource(name) ? null : host.getResource(name);
  }

  @Override
  public Enumeration<URL> getResources(String name) throws IOException {
    List<URL> urls = new ArrayList<>();
    for (NestedJar jar : jars) {
      if (jar.contains(name)) {
        urls.add(jar.url(name));
      }
    }
    if (!isPrivateResource(name)) {
      urls.addAll(Collections.list(host.getResources(name)));
    }
    return Collections.enumeration(urls);
  }

  /** Makes the loader on first use, so that a job with no catalog at AWS never unpacks the SDK. */
  synchronized ClassLoader loaderOfAws() throws ClassNotFoundException {
    if (aws == null) {
      try {
        aws = new AwsClassLoader(NestedJar.openForAws(host), this);
      } catch (IOException e) {
        throw new ClassNotFoundException("Cannot load the AWS SDK: " + e.getMessage(), e);
      }
    }
    return aws;
  }

  @Nullable NestedJar jarWith(String entry) {
    for (NestedJar jar : jars) {
      if (jar.contains(entry)) {
        return jar;
      }
    }
    return null;
  }

  private Class<?> define(String name, NestedJar jar, String entry) throws ClassNotFoundException {
    try {
      definePackageOf(name, jar);
      byte[] bytes = jar.bytes(entry);
      return defineClass(name, bytes, 0, bytes.length);
    } catch (IOException e) {
      throw new ClassNotFoundException(name, e);
    }
  }

  // A package needs its jar's version, because Hudi reads Avro's version from there.
  private void definePackageOf(String className, NestedJar jar) throws IOException {
    String name = className.substring(0, Math.max(0, className.lastIndexOf('.')));
    synchronized (definedPackages) {
      if (definedPackages.add(name)) {
        definePackage(name, null, null, null, null, jar.implementationVersion(), null, null);
      }
    }
  }

  private boolean isPrivateResource(String name) {
    return isPrivate(
        name.startsWith(SERVICES) ? name.substring(SERVICES.length()) : name.replace('/', '.'));
  }

  boolean isPrivate(String className) {
    return Stream.of(PRIVATE_PACKAGES).anyMatch(className::startsWith);
  }
}
