package org.apache.xtable.spark.settings;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.xtable.engine.api.TableFormat;
import org.jspecify.annotations.Nullable;

/** Values of settings, each of which is known to parse. Immutable. */
public final class SettingValues {
  public static final SettingValues NONE = new SettingValues(Collections.emptyMap());

  private final Map<Setting<?>, String> texts;

  private SettingValues(Map<Setting<?>, String> texts) {
    this.texts = texts;
  }

  /**
   * Adds or replaces one value. Blank text counts as no value.
   *
   * @param origin where the user wrote it, for the error
   */
  public SettingValues with(Setting<?> setting, String text, String origin) {
    if (text.trim().isEmpty()) {
      return this;
    }
    setting.parse(text, origin);
    return overriddenBy(new SettingValues(Collections.singletonMap(setting, text.trim())));
  }

  public SettingValues overriddenBy(SettingValues other) {
    Map<Setting<?>, String> merged = new HashMap<>(texts);
    merged.putAll(other.texts);
    return new SettingValues(merged);
  }

  public boolean has(Setting<?> setting) {
    return texts.containsKey(setting);
  }

  /** The value, or else the setting's default, if it has one. */
  public <T> Optional<T> find(Setting<T> setting) {
    Optional<String> text =
        has(setting) ? Optional.ofNullable(texts.get(setting)) : setting.defaultText();
    return text.map(present -> setting.parse(present, setting.name()));
  }

  /** The value of a setting that has a default, or is known to be present. */
  public <T> T get(Setting<T> setting) {
    return find(setting).orElseThrow(() -> new IllegalStateException("No " + setting.name()));
  }

  /** Passes on a value that was given, and never a default. */
  public <T> void ifGiven(Setting<T> setting, Consumer<T> action) {
    if (has(setting)) {
      action.accept(get(setting));
    }
  }

  /** The catalog entries that a format's mirror is published as, with their placeholders. */
  public List<String> entriesOf(TableFormat format) {
    List<String> entries =
        new ArrayList<>(find(Settings.publish(format)).orElseGet(ArrayList::new));
    entries.removeIf("none"::equalsIgnoreCase);
    return entries;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof SettingValues && texts.equals(((SettingValues) other).texts);
  }

  @Override
  public int hashCode() {
    return texts.hashCode();
  }
}
