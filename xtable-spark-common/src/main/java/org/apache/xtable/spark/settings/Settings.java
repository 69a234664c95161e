package org.apache.xtable.spark.settings;

import static java.util.stream.Collectors.toList;

import java.time.Duration;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.api.TableSpec;
import org.apache.xtable.spark.settings.Setting.Scope;
import org.apache.xtable.spark.table.TableAddress;

/** Every setting, declared once. The reference page is generated from this class. */
public final class Settings {
  public static final String PREFIX = "spark.xtable.";

  private static final List<Setting<?>> ALL = new ArrayList<>();

  public static final Setting<Boolean> ENABLED =
      declare("enabled", Scope.JOB, Parsers::flag)
          .withDefault("true")
          .describedAs(
              "`false` turns off every automatic sync. `CALL` and the command line still work.");

  static final Setting<List<String>> TABLES =
      declare("tables", Scope.JOB, Parsers::list)
          .describedAs(
              "The tables to mirror, separated by commas: paths, names, patterns or bare keys. One with a leading `!` is left out.");

  static final Setting<String> CONFIG =
      declare("config", Scope.JOB, Function.identity())
          .describedAs(
              "A [dataset file](#settings-from-a-file) with more tables to mirror, on any Hadoop"
                  + " path.");
  public static final Setting<Set<TableFormat>> TARGETS =
      declare("targets", Scope.BOTH, Parsers::targets)
          .asList()
          .describedAs(
              "The mirrors to keep: any of `"
                  + Parsers.names(mirrorFormats(), "`, `")
                  + "`, separated by commas, or `none`. The source's own format is skipped.");

  static final Setting<Boolean> TABLE_ENABLED =
      declare("enabled", Scope.TABLE, Parsers::flag)
          .withDefault("true")
          .describedAs("`false` [turns the table off](#turning-a-table-off).");

  public static final Setting<TableFormat> SOURCE_FORMAT =
      declare("sourceFormat", Scope.BOTH, Parsers::format)
          .describedAs(
              "One of `"
                  + Parsers.names(TableFormat.values(), "`, `")
                  + "`. Without it, the catalog or the folder tells. Automatic syncs and patterns take [Parquet tables](parquet.md#choosing-tables) only with `PARQUET`.");

  static final Setting<TableAddress> BASE_PATH =
      declare("basePath", Scope.TABLE, Parsers::pathAddress)
          .describedAs("The path, or pattern of paths, behind a bare key.");

  static final Setting<TableAddress> SOURCE_TABLE =
      declare("sourceTable", Scope.TABLE, Parsers::address)
          .describedAs("The name, or pattern of names, behind a bare key.");

  public static final Setting<String> TABLE_NAME =
      declare("tableName", Scope.BOTH, Function.identity())
          .describedAs(
              "The name that messages use, and a Hudi mirror records with `_hudi` added. Without it, the last part of"
                  + " the table's name or path. Takes `{db}` and `{table}`.");

  public static final Setting<String> DATA_PATH =
      declare("dataPath", Scope.BOTH, Parsers::path)
          .describedAs(
              "The folder of the data files, if the mirrors should go there and not to the base path. Takes `{db}` and `{table}`.");

  public static final Setting<String> NAMESPACE =
      declare("namespace", Scope.BOTH, Function.identity())
          .describedAs("A dotted namespace, which a Hudi mirror records as its database.");

  public static final Setting<String> PARTITION_SPEC =
      declare("partitionSpec", Scope.BOTH, Function.identity())
          .describedAs(
              "The partitioning of a Hudi source, as `column:TYPE[:pattern]` separated by commas, such"
                  + " as `ts:DAY:yyyy-MM-dd,region:VALUE`. TYPE is `VALUE`, `YEAR`, `MONTH`, `DAY` or"
                  + " `HOUR`. With `auto`, the default, the partitioning is inferred.");

  public static final Setting<Boolean> READ_OPTIMIZED =
      declare("readOptimized", Scope.BOTH, Parsers::flag)
          .withDefault("false")
          .describedAs(
              "`true` mirrors only the base files of a Hudi merge-on-read table, so that the mirror"
                  + " lacks what is still in log files.");

  static final Setting<Boolean> SWEEP =
      declare("sweep", Scope.BOTH, Parsers::flag)
          .withDefault("false")
          .describedAs(
              "`true` checks the table after Spark jobs and at exit even if this driver was not seen"
                  + " writing it. For writes outside Spark SQL, such as by Hudi's RDD client.");

  public static final Setting<Integer> ICEBERG_FORMAT_VERSION =
      declare("icebergFormatVersion", Scope.BOTH, Parsers.either(2, 3))
          .describedAs(
              "The format version of an Iceberg mirror: `2`, or `3` for deletion vectors. Without it,"
                  + " `3` while the table has a variant column, and otherwise `2`.");

  public static final Setting<Integer> HUDI_TABLE_VERSION =
      declare("hudiTableVersion", Scope.BOTH, Parsers.either(6, 9))
          .withDefault(TableSpec.DEFAULT_HUDI_TABLE_VERSION)
          .describedAs(
              "The table version of a Hudi mirror: `6`, which Hudi 0.14 and later read, or `9`.");

  public static final Setting<ZoneId> PARTITION_TIME_ZONE =
      declare("partitionTimeZone", Scope.BOTH, Parsers::zone)
          .describedAs(
              "The zone of [partition timestamps](statistics.md#partition-timestamps-without-a-zone) that the source stores without one."
                  + " Default: the zone that the mirror has stored, or else `spark.sql.session.timeZone`.");

  public static final Setting<Boolean> SIDE_FILES =
      declare("sideFiles", Scope.BOTH, Parsers::flag)
          .withDefault("false")
          .describedAs(
              "`true` lets a mirror hold [Parquet files of its own](side-files.md), for the rows that its readers"
                  + " cannot take from the source's files.");

  public static final Setting<Boolean> DELTA_VECTOR_COPIES =
      declare("deltaVectorCopies", Scope.BOTH, Parsers::flag)
          .withDefault("false")
          .describedAs(
              "`true` puts a Delta mirror's deletion vectors [where Trino reads them](delta.md#deletion-vectors),"
                  + " even if an Iceberg source's orphan removal can delete them there. Each sync restores them from copies.");

  public static final Setting<Boolean> DELTA_KEEP_PARTITIONS =
      declare("deltaKeepPartitions", Scope.BOTH, Parsers::flag)
          .withDefault("false")
          .describedAs(
              "`true` gives a new Delta mirror [partition columns](delta.md#partition-columns) even if Polars would"
                  + " read wrong values from the folders' names.");

  public static final Setting<Boolean> HUDI_DATA_SKIPPING =
      declare("hudiDataSkipping", Scope.BOTH, Parsers::flag)
          .withDefault("false")
          .describedAs(
              "`true` gives a Hudi mirror the bounds of every column, so that readers skip files. Hudi's"
                  + " reader then [loses rows under some filters](hudi.md#data-skipping).");

  public static final Setting<Integer> RETAINED_VERSIONS =
      declare("retainedVersions", Scope.BOTH, Parsers::positive)
          .withDefault(TableSpec.DEFAULT_RETAINED_VERSIONS)
          .describedAs(
              "How many of a mirror's commits stay readable by time travel, at least. A Hudi mirror"
                  + " keeps fewer if their files would not fit in the heap.");

  private static final Map<TableFormat, Setting<List<String>>> PUBLISH = declarePublishing();

  public static final Setting<Boolean> HUDI_ENTRY_MAY_DELETE_SOURCE =
      declare("hudiEntryMayDeleteSource", Scope.BOTH, Parsers::flag)
          .withDefault("false")
          .describedAs(
              "`true` allows `publish.hudi`, and accepts that a Spark without `XTableExtensions`"
                  + " [can delete the source](catalogs.md#hudi-entries) through that entry.");

  public static final Setting<Boolean> ASYNC =
      declare("sync.async", Scope.JOB, Parsers::flag)
          .withDefault("false")
          .describedAs(
              "`true` gathers writes that follow each other into one sync, and never makes Spark's"
                  + " listener bus wait.");

  public static final Setting<Duration> DEBOUNCE =
      declare("sync.debounce", Scope.JOB, Parsers::duration)
          .withDefault("2s")
          .describedAs(
              "With `sync.async`, how long a table must see no write before it is synced.");

  public static final Setting<Duration> MAX_DELAY =
      declare("sync.maxDelay", Scope.JOB, Parsers::duration)
          .withDefault("30s")
          .describedAs("With `sync.async`, the longest that further writes can put off a sync.");

  public static final Setting<Integer> THREADS =
      declare("sync.threads", Scope.JOB, Parsers::positive)
          .withDefault("4")
          .describedAs("How many tables are synced at once. Read when Spark starts.");

  public static final Setting<Duration> SWEEP_INTERVAL =
      declare("sync.sweepInterval", Scope.JOB, Parsers::duration)
          .withDefault("30s")
          .describedAs("The time between two sweeps while Spark jobs run. Read when Spark starts.");

  public static final Setting<Duration> EXIT_TIMEOUT =
      declare("sync.exitTimeout", Scope.JOB, Parsers::duration)
          .withDefault("10min")
          .describedAs(
              "How long the driver's exit waits for unfinished syncs. Read when Spark starts.");

  public static final Setting<Integer> HEAP_PERCENT =
      declare("sync.heapPercent", Scope.JOB, Parsers::positive)
          .withDefault("25")
          .describedAs(
              "The share of the driver's heap that a job's syncs may take together. Lists of files"
                  + " that do not fit go to temporary files.");

  public static final Setting<Integer> DRIVER_FOOTERS =
      declare("sync.driverFooters", Scope.JOB, Parsers::positive)
          .withDefault("10000")
          .describedAs(
              "How many Parquet footers `CALL xtable.sync` and the command line read on the driver,"
                  + " before they hand the rest to the executors."
                  + " Any sync hands over equality deletes that take more reading than this, where each file and each"
                  + " 5,000 rows count as one footer.");

  public static final Setting<Integer> DRIVER_MEGABYTES =
      declare("sync.driverMegabytes", Scope.JOB, Parsers::positive)
          .withDefault("256")
          .describedAs(
              "How many MiB the driver reads for the [side files](side-files.md#where-the-work-runs) of one commit, before it hands the rest to the executors.");

  public static final Setting<Integer> SLOT_PERCENT =
      declare("sync.slotPercent", Scope.JOB, Parsers::positive)
          .withDefault("25")
          .describedAs(
              "The share of the executors' task slots that a job's syncs may take together, for side files and equality deletes. They always get one.");

  private Settings() {}

  public static TableFormat[] mirrorFormats() {
    return Arrays.stream(TableFormat.values())
        .filter(TableFormat::canBeMirror)
        .toArray(TableFormat[]::new);
  }

  static Setting<List<String>> publish(TableFormat format) {
    return Objects.requireNonNull(PUBLISH.get(format));
  }

  private static Map<TableFormat, Setting<List<String>>> declarePublishing() {
    Map<TableFormat, Setting<List<String>>> settings = new EnumMap<>(TableFormat.class);
    for (TableFormat format : mirrorFormats()) {
      settings.put(
          format,
          declare("publish." + format.name().toLowerCase(Locale.ROOT), Scope.BOTH, Parsers::list)
              .asList()
              .describedAs(
                  "The [catalog entries](catalogs.md) of the `"
                      + format
                      + "` mirror, as `catalog.db.table` separated by commas, or `none`. Takes `{db}`"
                      + " and `{table}`."));
    }
    return settings;
  }

  private static <T> Setting<T> declare(String name, Scope scope, Function<String, T> parser) {
    Setting<T> setting = new Setting<>(name, scope, parser);
    ALL.add(setting);
    return setting;
  }

  static List<Setting<?>> ofJob() {
    return ALL.stream().filter(Setting::appliesToJob).collect(toList());
  }

  static List<Setting<?>> ofTable() {
    return ALL.stream().filter(Setting::appliesToTable).collect(toList());
  }

  /** The table settings that a property or a dataset file can give, since the table is known. */
  static List<Setting<?>> besideAddress() {
    return ofTable().stream()
        .filter(setting -> setting != BASE_PATH && setting != SOURCE_TABLE)
        .collect(toList());
  }

  /** Finds a table setting by its name, in any letter case. The error suggests the nearest name. */
  public static Setting<?> ofTable(String name) {
    Optional<Setting<?>> setting = named(name.trim(), ofTable());
    if (!setting.isPresent()) {
      List<String> names = ofTable().stream().map(Setting::name).collect(toList());
      throw new InvalidSettingException(
          name + " is not a table setting. " + Spelling.suggest(name, names));
    }
    return setting.get();
  }

  static Optional<Setting<?>> named(String name, List<Setting<?>> settings) {
    return settings.stream().filter(setting -> setting.name().equalsIgnoreCase(name)).findFirst();
  }
}
