package org.apache.xtable.spark.fake;

import static java.util.stream.Collectors.joining;

import java.time.ZoneId;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.sql.Row;
import org.apache.xtable.engine.api.CatalogConnection.HiveLayout;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.spark.format.MetastoreParquetTable;
import org.apache.xtable.spark.settings.JobSettings;
import org.apache.xtable.spark.settings.Settings;
import org.apache.xtable.spark.sync.JobSession;
import org.apache.xtable.spark.table.CatalogEntry;
import org.apache.xtable.spark.table.TableName;
import org.jspecify.annotations.Nullable;

/** A session with one flat catalog of entries, whose current catalog is {@code main}. */
public final class FakeSession implements JobSession {
  public final AtomicInteger lookups = new AtomicInteger();
  public volatile Predicate<TableName> unreachable = name -> false;

  private final Map<String, String> configuration = new HashMap<>();
  private final Map<TableName, CatalogEntry> entries = new ConcurrentHashMap<>();
  private final Configuration hadoop = new Configuration(false);
  private volatile JobSettings settings = new JobSettings(Map.of(), () -> hadoop);

  /** Takes settings as {@code name=value}, without their prefix. */
  public FakeSession(String... settings) {
    set(settings);
  }

  public FakeSession set(String... added) {
    for (String setting : added) {
      String[] parts = setting.split("=", 2);
      configuration.put(Settings.PREFIX + parts[0], parts[1]);
    }
    settings = new JobSettings(configuration, () -> hadoop);
    return this;
  }

  public FakeSession table(String name, String location, @Nullable TableFormat format) {
    return table(name, location, format, Map.of(), null);
  }

  public FakeSession table(
      String name,
      String location,
      @Nullable TableFormat format,
      Map<String, String> properties,
      @Nullable String metadataFile) {
    TableName parsed = TableName.parse(name).orElseThrow();
    entries.put(parsed, CatalogEntry.of(parsed, location, format, properties, metadataFile));
    return this;
  }

  /** A Parquet table that is partitioned by the integer {@code Day} and the text {@code area}. */
  public FakeSession parquetTable(String name, String location, Map<String, String> properties) {
    TableName parsed = TableName.parse(name).orElseThrow();
    HiveLayout layout =
        HiveLayout.of(
            Map.of("id", "bigint"),
            new TreeMap<>(Map.of("Day", "int", "area", "string")),
            Map.of());
    entries.put(
        parsed,
        CatalogEntry.ofParquet(
            parsed, location, properties, new MetastoreParquetTable(layout, properties, Map::of)));
    return this;
  }

  public void drop(String name) {
    entries.remove(TableName.parse(name).orElseThrow());
  }

  @Override
  public JobSettings settings() {
    return settings;
  }

  @Override
  public Configuration hadoopConfiguration() {
    return hadoop;
  }

  @Override
  public ClassLoader classLoader() {
    return getClass().getClassLoader();
  }

  @Override
  public ZoneId timeZone() {
    return ZoneId.of("Asia/Tokyo");
  }

  @Override
  public List<TableName> qualify(TableName name) {
    return List.of(name.parts().size() == 3 ? name : name.within(List.of("main")));
  }

  @Override
  public Optional<CatalogEntry> findTable(TableName name) {
    lookups.incrementAndGet();
    if (unreachable.test(name)) {
      throw new IllegalStateException("The catalog is down");
    }
    return Optional.ofNullable(entries.get(name));
  }

  @Override
  public List<TableName> listTables(TableName pattern) {
    if (unreachable.test(pattern)) {
      throw new IllegalStateException("The catalog is down");
    }
    return entries.keySet().stream()
        .filter(pattern::matches)
        .sorted(Comparator.comparing(TableName::toString))
        .toList();
  }

  /** A procedure's row, with {@code |} between its values, and arrays and structs in brackets. */
  public static String textOf(Row row) {
    return IntStream.range(0, row.size())
        .mapToObj(i -> textOfValue(row.get(i)))
        .collect(joining("|"));
  }

  private static String textOfValue(Object value) {
    if (value instanceof Object[] array) {
      return Stream.of(array).map(FakeSession::textOfValue).toList().toString();
    }
    return value instanceof Row struct ? "{" + textOf(struct) + "}" : String.valueOf(value);
  }
}
