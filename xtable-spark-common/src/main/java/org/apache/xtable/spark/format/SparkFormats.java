package org.apache.xtable.spark.format;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.spark.table.CatalogEntry;
import org.apache.xtable.spark.table.TableAddress;
import org.apache.xtable.spark.table.TableName;

/**
 * Finds the {@link SparkFormat} of a constant, a data source, a catalog's entry or an object in a
 * plan.
 */
public final class SparkFormats {
  private static final List<SparkFormat> KNOWN =
      Arrays.asList(new SparkHudi(), new SparkIceberg(), new SparkDelta(), new SparkParquet());

  private SparkFormats() {}

  public static SparkFormat of(TableFormat format) {
    return first(known -> known.format() == format).orElseGet(() -> new SparkFormat(format));
  }

  /** Takes the short name or the class name of a Spark data source, in any letter case. */
  public static Optional<SparkFormat> ofProvider(String provider) {
    String lowerCase = provider.toLowerCase(Locale.ROOT);
    return first(known -> known.isNamedIn(lowerCase));
  }

  /**
   * The format that an object's class is named after, such as a data source, table or file index.
   */
  public static Optional<SparkFormat> ofClassName(Object instance) {
    return ofProvider(instance.getClass().getName());
  }

  /**
   * Goes by the package alone, because Spark has commands of its own with names like WriteDelta.
   */
  public static Optional<SparkFormat> ofPackage(Object instance) {
    String name = instance.getClass().getName();
    return first(known -> known.isNamedIn(name) && name.contains("." + known.provider() + "."));
  }

  /**
   * Finds the table behind a streaming sink's description, which is all that Spark reports of it.
   */
  public static Optional<TableAddress> tableOfSink(String description) {
    return first(known -> known.tableOfSink(description).isPresent())
        .flatMap(known -> known.tableOfSink(description));
  }

  public static CatalogEntry entry(
      TableName name, String location, String provider, Map<String, String> properties) {
    TableFormat format = ofProvider(provider).map(SparkFormat::format).orElse(null);
    return SparkIceberg.hiveEntry(name, location, properties)
        .orElseGet(() -> CatalogEntry.of(name, location, format, properties, null));
  }

  /** Whether a folder has the metadata folder of a format that passes the test. Asks storage. */
  public static boolean hasMetadata(
      Path folder, Configuration hadoop, Predicate<SparkFormat> test) {
    return KNOWN.stream()
        .filter(test)
        .map(SparkFormat::metadataFolder)
        .anyMatch(name -> name.isPresent() && exists(new Path(folder, name.get()), hadoop));
  }

  static boolean exists(Path path, Configuration hadoop) {
    try {
      return path.getFileSystem(hadoop).exists(path);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Optional<SparkFormat> first(Predicate<SparkFormat> test) {
    return KNOWN.stream().filter(test).findFirst();
  }
}
