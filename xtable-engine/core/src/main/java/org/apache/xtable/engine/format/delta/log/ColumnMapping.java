package org.apache.xtable.engine.format.delta.log;

import java.util.Arrays;

/**
 * How a Delta reader finds a column in a file: by its name, by a fixed physical name, or by its id.
 */
public enum ColumnMapping {
  NONE,
  NAME,
  ID;

  public static final String MODE_KEY = "delta.columnMapping.mode";
  public static final String ID_KEY = "delta.columnMapping.id";
  public static final String PHYSICAL_NAME_KEY = "delta.columnMapping.physicalName";

  public static ColumnMapping of(DeltaSnapshot snapshot) {
    String mode = snapshot.metadata().property(MODE_KEY).orElse("none");
    return Arrays.stream(values())
        .filter(mapping -> mapping.name().equalsIgnoreCase(mode))
        .findFirst()
        .orElseThrow(() -> DeltaHolds.UNKNOWN_MAPPING.held(mode));
  }
}
