package org.apache.xtable.spark.sync;

import com.google.auto.value.AutoValue;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.hadoop.fs.Path;
import org.apache.xtable.engine.api.Publication;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.api.TableSpec;
import org.apache.xtable.spark.format.SparkFormat;
import org.apache.xtable.spark.format.SparkFormats;
import org.apache.xtable.spark.settings.SettingValues;
import org.apache.xtable.spark.settings.Settings;
import org.apache.xtable.spark.table.CatalogEntry;
import org.apache.xtable.spark.table.TableLocation;
import org.jspecify.annotations.Nullable;

/** A table that has been found, with its settings and the session through which to reach it. */
@AutoValue
public abstract class SourceTable {

  static SourceTable of(
      JobSession session,
      TableLocation location,
      @Nullable CatalogEntry entry,
      SettingValues settings) {
    return new AutoValue_SourceTable(session, location, Optional.ofNullable(entry), settings);
  }

  /** The same table, reached through another session that has the same settings. */
  public SourceTable in(JobSession other) {
    return of(other, location(), entry().orElse(null), settings());
  }

  public abstract JobSession session();

  public abstract TableLocation location();

  abstract Optional<CatalogEntry> entry();

  abstract SettingValues settings();

  /** Empty when the engine is to detect it. */
  Optional<TableFormat> format() {
    return settings().has(Settings.SOURCE_FORMAT)
        ? settings().find(Settings.SOURCE_FORMAT)
        : entry().flatMap(CatalogEntry::format);
  }

  /** False when the engine is to detect the format. */
  boolean formatIs(Predicate<SparkFormat> test) {
    return format().map(SparkFormats::of).filter(test).isPresent();
  }

  Set<TableFormat> targets() {
    Set<TableFormat> targets = EnumSet.noneOf(TableFormat.class);
    settings().find(Settings.TARGETS).ifPresent(targets::addAll);
    format().ifPresent(targets::remove);
    return targets;
  }

  /** The last level of its namespace, or else its parent folder without Hive's suffix. */
  String database() {
    Optional<String> namespace = settings().find(Settings.NAMESPACE);
    if (namespace.isPresent()) {
      return namespace.get().substring(namespace.get().lastIndexOf('.') + 1);
    }
    return entry()
        .map(entry -> entry.name().parts())
        .map(parts -> parts.get(parts.size() - 2))
        .orElseGet(
            () -> new Path(location().toString()).getParent().getName().replaceFirst("\\.db$", ""));
  }

  String shortName() {
    return settings()
        .find(Settings.TABLE_NAME)
        .orElseGet(() -> entry().map(entry -> entry.name().last()).orElse(location().lastPart()));
  }

  TableSpec spec(List<Publication> publications) {
    Optional<TableLocation> dataPath =
        settings()
            .find(Settings.DATA_PATH)
            .map(path -> TableLocation.of(path, session().hadoopConfiguration()));
    return TableSpec.builder(shortName(), location().toString(), targets())
        .sourceFormat(format().orElse(null))
        .dataPath(dataPath.map(TableLocation::toString).orElse(null))
        .namespace(settings().find(Settings.NAMESPACE).orElse(null))
        .partitionSpec(settings().find(Settings.PARTITION_SPEC).orElse(null))
        .readOptimized(settings().get(Settings.READ_OPTIMIZED))
        .icebergFormatVersion(settings().find(Settings.ICEBERG_FORMAT_VERSION).orElse(null))
        .hudiTableVersion(settings().get(Settings.HUDI_TABLE_VERSION))
        .hudiDataSkipping(settings().get(Settings.HUDI_DATA_SKIPPING))
        .retainedVersions(settings().get(Settings.RETAINED_VERSIONS))
        .partitionTimeZone(settings().find(Settings.PARTITION_TIME_ZONE).orElse(null))
        .writerZone(session().timeZone())
        .publications(publications)
        .build();
  }

  /** Whether the last part of the table's name, or of its folder, is this name. */
  public boolean mayBeCalled(String name) {
    return location().lastPart().equalsIgnoreCase(name)
        || (entry().orElse(null) != null && entry().get().name().last().equalsIgnoreCase(name));
  }

  /** Whether the engine's handle on the other table can be used for this one too. */
  boolean hasSameSpec(SourceTable other) {
    return location().toString().equals(other.location().toString())
        && shortName().equals(other.shortName())
        && format().equals(other.format())
        && settings().equals(other.settings());
  }

  /** What logs and reports call the table. */
  @Override
  public final String toString() {
    return !entry().isPresent() ? location().toString() : entry().get().name().toString();
  }
}
