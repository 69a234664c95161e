package org.apache.xtable.engine.sync;

import java.util.EnumMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.api.TableSpec;
import org.apache.xtable.engine.spi.Cursor;

/** Fills in the settings that a sync leaves out from those that the mirrors have stored. */
final class KeptSettings {
  private KeptSettings() {}

  /**
   * The spec that serves all mirrors. A new mirror takes the settings of the table's other one.
   *
   * @return empty if two mirrors have stored different values, and so have to be synced apart
   */
  static Optional<TableSpec> fillIn(TableSpec asked, Map<TableFormat, Cursor> mirrors) {
    if (mirrors.values().stream().allMatch(cursor -> cursor.settings().given().isEmpty())) {
      return Optional.of(asked);
    }
    Map<TableSpec.Kept, String> stored = new EnumMap<>(TableSpec.Kept.class);
    for (TableSpec.Kept setting : TableSpec.Kept.values()) {
      Set<Optional<String>> values = new HashSet<>();
      mirrors.forEach(
          (target, cursor) -> {
            if (setting.shapes(target) && !asked.given().containsKey(setting)) {
              values.add(Optional.ofNullable(cursor.settings().given().get(setting)));
            }
          });
      if (values.size() > 1) {
        return Optional.empty();
      }
      values.stream().flatMap(Optional::stream).forEach(value -> stored.put(setting, value));
    }
    return Optional.of(asked.orElse(stored));
  }
}
