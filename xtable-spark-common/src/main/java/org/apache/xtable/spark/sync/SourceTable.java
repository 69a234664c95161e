package org.apache.xtable.spark.sync;

import com.google.auto.value.AutoValue;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.fs.Path;
import org.apache.xtable.engine.api.Publication;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.api.TableSpec;
import org.apache.xtable.spark.format.SparkFormat;
import org.apache.xtable.spark.format.SparkFormats;
import org.apache.xtable.spark.settings.InvalidSettingException;
import org.apache.xtable.spark.settings.SettingValues;
import org.apache.xtable.spark.settings.Settings;
import org.apache.xtable.spark.settings.TableSettings;
import org.apache.xtable.spark.table.CatalogEntry;
import org.apache.xtable.spark.table.FileWrite;
import org.apache.xtable.spark.table.TableAddress;
import org.apache.xtable.spark.table.TableLocation;
import org.apache.xtable.spark.table.WrittenPartitions;
import org.jspecify.annotations.Nullable;

/** A table that has been found, with its settings and the session through which to reach it. */
@AutoValue
public abstract class SourceTable {
  private static final Pattern PLACEHOLDER = Pattern.compile("\\{([^}]*)}");

  static SourceTable of(
      JobSession session,
      TableLocation location,
      @Nullable CatalogEntry entry,
      TableSettings layers) {
    return new AutoValue_SourceTable(
        session, location, Optional.ofNullable(entry), layers, layers.values());
  }

  /** The same table, reached through another session that has the same settings. */
  public SourceTable in(JobSession other) {
    return of(other, location(), entry().orElse(null), layers());
  }

  SourceTable with(TableSettings other) {
    return of(session(), location(), entry().orElse(null), other);
  }

  /**
   * Throws {@link InvalidSettingException} for a bad value, and logs a property that is unknown.
   */
  SourceTable withProperties(Map<String, String> properties) {
    SourceTable table = with(layers().withProperties(properties, toString()));
    table.layers().unknownProperties().forEach(SyncLog::warnOnce);
    return table;
  }

  public abstract JobSession session();

  public abstract TableLocation location();

  abstract Optional<CatalogEntry> entry();

  abstract TableSettings layers();

  /** The values that the layers come to. */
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

  public boolean isParquet() {
    return format().equals(Optional.of(TableFormat.PARQUET));
  }

  /** Whether a setting says so, and not just the catalog. */
  boolean isSetToParquet() {
    return isParquet() && settings().has(Settings.SOURCE_FORMAT);
  }

  /** Whether a write names this table or its folder. Does no I/O. */
  public boolean isChangedBy(FileWrite write) {
    return (entry().isPresent()
            && write.table().name().filter(entry().get().name()::matches).isPresent())
        || write.folder().filter(location()::isSpelled).isPresent();
  }

  /** The same, but a write that has only a name may be to any Parquet table that is so called. */
  public boolean mayBeChangedBy(FileWrite write) {
    return isChangedBy(write)
        || (isParquet() && !write.folder().isPresent() && mayBeCalled(write.table().lastPart()));
  }

  /**
   * A catalog's partitions may lie anywhere, so their names say nothing of a table's subfolders.
   */
  public WrittenPartitions partitionsBehind(TableAddress written, WrittenPartitions partitions) {
    return written.name().isPresent() && !entry().isPresent() ? WrittenPartitions.ALL : partitions;
  }

  public Set<TableFormat> targets() {
    Set<TableFormat> targets = EnumSet.noneOf(TableFormat.class);
    targets.addAll(layers().targets());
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
        .map(name -> filledIn(name, this::ownName))
        .orElseGet(this::ownName);
  }

  private String ownName() {
    return entry().map(entry -> entry.name().last()).orElse(location().lastPart());
  }

  /** Lets one default serve many tables. */
  String filledIn(String text, Supplier<String> tableName) {
    StringBuffer filled = new StringBuffer();
    Matcher placeholder = PLACEHOLDER.matcher(text);
    while (placeholder.find()) {
      String name = placeholder.group(1).trim();
      if (!name.equalsIgnoreCase("table") && !name.equalsIgnoreCase("db")) {
        throw new InvalidSettingException(
            "There is no placeholder " + placeholder.group() + ". Use {db} or {table}.");
      }
      placeholder.appendReplacement(
          filled,
          Matcher.quoteReplacement(name.equalsIgnoreCase("db") ? database() : tableName.get()));
    }
    return placeholder.appendTail(filled).toString();
  }

  TableSpec spec(List<Publication> publications) {
    Optional<TableLocation> dataPath =
        settings()
            .find(Settings.DATA_PATH)
            .map(
                path ->
                    TableLocation.of(
                        filledIn(path, this::ownName), session().hadoopConfiguration()));
    TableSpec.Builder spec =
        TableSpec.builder(shortName(), location().toString(), targets())
            .sourceFormat(format().orElse(null))
            .dataPath(dataPath.map(TableLocation::toString).orElse(null))
            .namespace(settings().find(Settings.NAMESPACE).orElse(null))
            .partitionTimeZone(settings().find(Settings.PARTITION_TIME_ZONE).orElse(null))
            .writerZone(session().timeZone())
            .catalogs(new CatalogsOfTable(this))
            .publications(publications);
    // For each of these that is left out, a mirror keeps the value that it has stored.
    settings().ifGiven(Settings.PARTITION_SPEC, spec::partitionSpec);
    settings().ifGiven(Settings.READ_OPTIMIZED, spec::readOptimized);
    settings().ifGiven(Settings.DELTA_VECTOR_COPIES, spec::deltaVectorCopies);
    settings().ifGiven(Settings.DELTA_KEEP_PARTITIONS, spec::deltaKeepPartitions);
    settings().ifGiven(Settings.ICEBERG_FORMAT_VERSION, spec::icebergFormatVersion);
    settings().ifGiven(Settings.HUDI_TABLE_VERSION, spec::hudiTableVersion);
    settings().ifGiven(Settings.HUDI_DATA_SKIPPING, spec::hudiDataSkipping);
    settings().ifGiven(Settings.SIDE_FILES, spec::sideFiles);
    settings().ifGiven(Settings.RETAINED_VERSIONS, spec::retainedVersions);
    return spec.build();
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
        && !(entry().isPresent()
            && other.entry().isPresent()
            && !database().equals(other.database()))
        && format().equals(other.format())
        && settings().equals(other.settings())
        && targets().equals(other.targets())
        && layers().properties().equals(other.layers().properties());
  }

  /** What logs and reports call the table. */
  @Override
  public final String toString() {
    return !entry().isPresent() ? location().toString() : entry().get().name().toString();
  }
}
