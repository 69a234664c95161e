package org.apache.xtable.spark.settings;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import com.google.auto.value.AutoValue;
import com.google.auto.value.extension.memoized.Memoized;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.api.TableSpec;

/** One table's settings, from each of the places that can give them. Immutable. */
@AutoValue
public abstract class TableSettings {
  public static TableSettings none() {
    return of(SettingValues.NONE, Collections.emptyMap(), SettingValues.NONE, SettingValues.NONE);
  }

  static TableSettings of(
      SettingValues defaults,
      Map<Setting<?>, String> badDefaults,
      SettingValues own,
      SettingValues callers) {
    return new AutoValue_TableSettings.Builder()
        .defaults(defaults)
        .badDefaults(badDefaults)
        .own(own)
        .callers(callers)
        .properties(Collections.emptyMap())
        .ofProperties(SettingValues.NONE)
        .unknownProperties(Collections.emptyList())
        .isExcluded(false)
        .isInsistedOn(false)
        .build();
  }

  /** The dataset file's for all of its tables, overridden by the job's. */
  abstract SettingValues defaults();

  abstract Map<Setting<?>, String> badDefaults();

  /** The table's {@code xtable.*} properties, as last seen. They override the defaults. */
  public abstract Map<String, String> properties();

  abstract SettingValues ofProperties();

  /** A sentence about each of the properties that is no setting. */
  public abstract List<String> unknownProperties();

  /** Those of its entry in the dataset file, and under its key. They override the properties. */
  abstract SettingValues own();

  /** Those of a call's arguments or flags, which override all others. */
  abstract SettingValues callers();

  abstract boolean isExcluded();

  abstract boolean isInsistedOn();

  abstract Builder toBuilder();

  @Memoized
  public SettingValues values() {
    return defaults().overriddenBy(ofTable()).overriddenBy(callers());
  }

  private SettingValues ofTable() {
    return ofProperties().overriddenBy(own());
  }

  /**
   * Takes all of a table's properties.
   *
   * @throws InvalidSettingException if one of ours has a bad value
   */
  public TableSettings withProperties(Map<String, String> all, String table) {
    Map<String, String> ours = TableSpec.oursAmong(all);
    List<Setting<?>> allowed = Settings.besideAddress();
    // A driver looks at a table only after a write that it has seen, or if its settings say so.
    allowed.remove(Settings.SWEEP);
    SettingGroup group = new SettingGroup();
    List<String> unknown = new ArrayList<>();
    for (Map.Entry<String, String> property : ours.entrySet()) {
      String origin = "The property " + property.getKey() + " of " + table;
      String name = property.getKey().trim().substring(TableSpec.PROPERTY_PREFIX.length());
      Optional<Setting<?>> setting = Settings.named(name, allowed);
      if (setting.isPresent()) {
        // The table's owner writes the value, which must not forge a line in another's log.
        group.add(setting.get(), property.getValue().replaceAll("\\p{Cntrl}+", " "), origin);
      } else {
        unknown.add(origin + " has no effect. " + adviceOn(name, allowed));
      }
    }
    if (!group.errors().isEmpty()) {
      throw new InvalidSettingException(String.join(" ", group.errors().values()));
    }
    return toBuilder()
        .properties(ours)
        .ofProperties(group.values())
        .unknownProperties(unknown)
        .build();
  }

  private static String adviceOn(String name, List<Setting<?>> allowed) {
    if (Settings.named(name, Settings.ofJob()).isPresent()) {
      return "Give it to the job, as " + Settings.PREFIX + name + ".";
    }
    return Spelling.suggest(
        TableSpec.PROPERTY_PREFIX + name,
        allowed.stream()
            .map(setting -> TableSpec.PROPERTY_PREFIX + setting.name())
            .collect(toList()));
  }

  /** For a table that an entry with a leading {@code !} matches. */
  public TableSettings excluded() {
    return toBuilder().isExcluded(true).build();
  }

  /** For a table that a command is to work on even if it is turned off. */
  public TableSettings insistedOn() {
    return toBuilder().isInsistedOn(true).build();
  }

  public TableSettings withTargets(Collection<TableFormat> targets) {
    String text =
        targets.isEmpty() ? "none" : targets.stream().map(Enum::name).collect(joining(","));
    return toBuilder().callers(callers().with(Settings.TARGETS, text, "targets")).build();
  }

  public TableSettings withSourceFormat(TableFormat format) {
    return toBuilder()
        .callers(callers().with(Settings.SOURCE_FORMAT, format.name(), "sourceFormat"))
        .build();
  }

  public boolean optsInByProperty() {
    return ofProperties().has(Settings.TARGETS);
  }

  @Memoized
  public boolean isTurnedOff() {
    boolean wantsNone =
        Stream.of(ofTable(), values())
            .anyMatch(layer -> layer.find(Settings.TARGETS).filter(Set::isEmpty).isPresent());
    return isExcluded() || wantsNone || !values().get(Settings.TABLE_ENABLED);
  }

  /** Empty for a table that is turned off, or has none. */
  @Memoized
  public Set<TableFormat> targets() {
    return isTurnedOff() && !isInsistedOn()
        ? Collections.emptySet()
        : Collections.unmodifiableSet(
            values().find(Settings.TARGETS).orElse(Collections.emptySet()));
  }

  /** The error of a job's setting that is bad, and that this table does not override. */
  public Optional<String> badDefault() {
    SettingValues overriding = ofTable().overriddenBy(callers());
    return badDefaults().entrySet().stream()
        .filter(error -> error.getKey().appliesToTable() && !overriding.has(error.getKey()))
        .map(Map.Entry::getValue)
        .findFirst();
  }

  @AutoValue.Builder
  abstract static class Builder {
    abstract Builder defaults(SettingValues value);

    abstract Builder badDefaults(Map<Setting<?>, String> value);

    abstract Builder properties(Map<String, String> value);

    abstract Builder ofProperties(SettingValues value);

    abstract Builder unknownProperties(List<String> value);

    abstract Builder own(SettingValues value);

    abstract Builder callers(SettingValues value);

    abstract Builder isExcluded(boolean value);

    abstract Builder isInsistedOn(boolean value);

    abstract TableSettings build();
  }
}
