package org.apache.xtable.engine.api;

import java.io.Closeable;
import java.net.URI;
import java.util.Map;
import java.util.Optional;

/** The translation engine, as seen from outside its class loader. */
public interface Engine {
  /** The class that implements this interface. It has a public constructor with no arguments. */
  String IMPLEMENTATION = "org.apache.xtable.engine.DefaultEngine";

  /**
   * Returns a handle on a table without touching storage.
   *
   * @param hadoopSettings the job's Hadoop configuration, which is copied
   * @param jobLoader the class loader that finds the job's file systems and credential providers
   */
  MirroredTable open(
      TableSpec table, Iterable<Map.Entry<String, String>> hadoopSettings, ClassLoader jobLoader);

  /** Returns a connection to a catalog without touching it. The arguments are those of a table. */
  CatalogConnection connect(
      CatalogSpec catalog,
      Iterable<Map.Entry<String, String>> hadoopSettings,
      ClassLoader jobLoader);

  /**
   * On an executor, runs one part of the work that a driver's engine gave to its {@link Cluster}.
   * The other arguments are those of a table.
   */
  byte[] runTask(
      byte[] part, Iterable<Map.Entry<String, String>> hadoopSettings, ClassLoader jobLoader);

  /**
   * The Hadoop file system that reaches a path with a table's {@link
   * MirroredTable#vendedCredentials}. It is shared, and must not be closed. The other arguments are
   * those of a table.
   *
   * @return empty if the credentials do not cover the path
   */
  Optional<Closeable> vendedFileSystem(
      String credentials,
      URI path,
      Iterable<Map.Entry<String, String>> hadoopSettings,
      ClassLoader jobLoader);

  /** Loads the classes that a first sync needs. Touches no table. */
  void warmUp();
}
