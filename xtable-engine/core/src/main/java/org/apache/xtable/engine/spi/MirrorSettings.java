package org.apache.xtable.engine.spi;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.ZoneId;
import java.util.Collections;
import java.util.EnumMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.api.TableSpec;
import org.apache.xtable.engine.model.TableDefinition;
import org.apache.xtable.engine.storage.io.MalformedException;
import org.jspecify.annotations.Nullable;

/** The settings that a mirror's cursor stores. A change to one makes a sync restate the mirror. */
public final class MirrorSettings {
  public static final MirrorSettings NONE = new MirrorSettings(Json.object());

  private static final String BASE_PATH = "basePath";
  private static final String GIVEN = "given";
  private static final String READ_OPTIMIZED = "readOptimized";
  private static final String PARTITION_SPEC = "partitionSpec";
  private static final String PARTITION_TIME_ZONE = "partitionTimeZone";
  private static final String ICEBERG_FORMAT_VERSION = "icebergFormatVersion";
  private static final String HUDI_TABLE_VERSION = "hudiTableVersion";
  private static final String HUDI_DATA_SKIPPING = "hudiDataSkipping";

  /** Format 1 escaped nothing, so a path or a date pattern may contain its separator. */
  private static final Pattern FORMAT_1 =
      Pattern.compile(
          "(?:readOptimized=(?<readOptimized>true|false);(?:partitionSpec=(?<partitionSpec>.*?);)?)?"
              + "(?:formatVersion=(?<icebergFormatVersion>\\d+);)?"
              + "(?:tableVersion=(?<hudiTableVersion>\\d+);"
              + "dataSkipping=(?<hudiDataSkipping>true|false);)?"
              + "basePath=(?<basePath>.*)",
          Pattern.DOTALL);

  private static final Set<String> FORMAT_1_DEFAULTS = Set.of("", "false", "2", "6");

  private final JsonNode values;
  private final Map<TableSpec.Kept, String> given;

  MirrorSettings(JsonNode values) {
    this.values = values;
    this.given = values.has(GIVEN) ? givenIn(values.path(GIVEN)) : Map.of();
  }

  public static MirrorSettings of(TableContext table, TableFormat source, TableFormat target) {
    TableSpec spec = table.spec();
    // Mirrors may hold absolute paths, which a copied or moved folder makes wrong.
    ObjectNode values =
        Json.object().put(BASE_PATH, table.storage().portableName(table.basePath()));
    if (source == TableFormat.HUDI) {
      values.put(READ_OPTIMIZED, spec.readOptimized());
      spec.partitionSpec().ifPresent(partitionSpec -> values.put(PARTITION_SPEC, partitionSpec));
    }
    if (spec.sideFiles()) {
      values.put(TableSpec.Kept.SIDE_FILES.key(), true);
    }
    if (source != TableFormat.ICEBERG && source != TableFormat.PAIMON) {
      values.put(PARTITION_TIME_ZONE, table.partitionZone().normalized().getId());
    }
    if (target == TableFormat.DELTA && spec.deltaVectorCopies()) {
      values.put(TableSpec.Kept.DELTA_VECTOR_COPIES.key(), true);
    }
    if (target == TableFormat.DELTA && spec.deltaKeepPartitions()) {
      values.put(TableSpec.Kept.DELTA_KEEP_PARTITIONS.key(), true);
    }
    if (target == TableFormat.ICEBERG) {
      values.put(ICEBERG_FORMAT_VERSION, spec.icebergFormatVersion().orElse(null));
    }
    if (target == TableFormat.HUDI) {
      values.put(HUDI_TABLE_VERSION, spec.hudiTableVersion());
      values.put(HUDI_DATA_SKIPPING, spec.hudiDataSkipping());
    }
    spec.given()
        .forEach(
            (setting, text) -> {
              if (setting.shapes(target)) {
                values.withObjectProperty(GIVEN).put(setting.key(), text);
              }
            });
    return new MirrorSettings(values);
  }

  /**
   * The settings to store. The zone is left out unless the table has timestamp partitions. An unset
   * format version is stored as 2 where it means that, so that jobs with and without it agree.
   */
  public MirrorSettings storedFor(TableDefinition definition) {
    MirrorSettings stored = definition.timestampPartitions().isEmpty() ? withoutZone() : this;
    return definition.schema().firstVariant().isEmpty() ? stored.withLowestVersion() : stored;
  }

  /** Whether a mirror with these settings fits the wanted ones, and so needs no restatement. */
  public boolean serve(MirrorSettings wanted) {
    return withoutGiven().haveEffectOf(wanted.withoutGiven());
  }

  private MirrorSettings withoutGiven() {
    ObjectNode rest = values.deepCopy();
    rest.remove(GIVEN);
    return new MirrorSettings(rest);
  }

  private boolean haveEffectOf(MirrorSettings wanted) {
    return Stream.of(wanted, wanted.withLowestVersion())
        .anyMatch(each -> equals(each) || equals(each.withoutZone()));
  }

  private MirrorSettings withoutZone() {
    ObjectNode rest = values.deepCopy();
    rest.remove(PARTITION_TIME_ZONE);
    return new MirrorSettings(rest);
  }

  private MirrorSettings withLowestVersion() {
    if (!values.path(ICEBERG_FORMAT_VERSION).isNull()) {
      return this;
    }
    ObjectNode copy = values.deepCopy();
    return new MirrorSettings(
        copy.put(ICEBERG_FORMAT_VERSION, TableSpec.LOWEST_ICEBERG_FORMAT_VERSION));
  }

  /** Reads the single text in which cursor format 1 held the settings. */
  static MirrorSettings ofFormat1(String text) {
    Matcher parts = FORMAT_1.matcher(text);
    if (!parts.matches()) {
      return NONE;
    }
    ObjectNode values = Json.object().put(BASE_PATH, parts.group(BASE_PATH));
    if (parts.group(PARTITION_SPEC) != null) {
      values.put(PARTITION_SPEC, parts.group(PARTITION_SPEC));
    }
    Stream.of(READ_OPTIMIZED, ICEBERG_FORMAT_VERSION, HUDI_TABLE_VERSION, HUDI_DATA_SKIPPING)
        .filter(key -> parts.group(key) != null)
        .forEach(key -> values.set(key, Json.parse(parts.group(key))));
    // Format 1 did not tell a default from a given value, so only the other values count as given.
    for (TableSpec.Kept setting : TableSpec.Kept.values()) {
      String value = values.path(setting.key()).asText();
      if (!FORMAT_1_DEFAULTS.contains(value)) {
        values.withObjectProperty(GIVEN).put(setting.key(), value);
      }
    }
    return new MirrorSettings(values);
  }

  /** The folder of the source that the mirror was made from. */
  public Optional<String> basePath() {
    return Optional.ofNullable(values.path(BASE_PATH).textValue());
  }

  /** Present if the mirror has partition timestamps that its source may store without a zone. */
  public Optional<ZoneId> partitionTimeZone() {
    return Optional.ofNullable(values.path(PARTITION_TIME_ZONE).textValue())
        .map(id -> MalformedException.parsing(null, () -> ZoneId.of(id)));
  }

  /** The values that someone has given, which stay until someone gives others. */
  public Map<TableSpec.Kept, String> given() {
    return given;
  }

  private static Map<TableSpec.Kept, String> givenIn(JsonNode texts) {
    Map<TableSpec.Kept, String> given = new EnumMap<>(TableSpec.Kept.class);
    for (TableSpec.Kept setting : TableSpec.Kept.values()) {
      Optional.ofNullable(texts.path(setting.key()).textValue())
          .ifPresent(text -> given.put(setting, text));
    }
    return Collections.unmodifiableMap(given);
  }

  public boolean isReadOptimized() {
    return values.path(READ_OPTIMIZED).asBoolean();
  }

  JsonNode toJson() {
    return values;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof MirrorSettings && values.equals(((MirrorSettings) other).values);
  }

  @Override
  public int hashCode() {
    return values.hashCode();
  }
}
