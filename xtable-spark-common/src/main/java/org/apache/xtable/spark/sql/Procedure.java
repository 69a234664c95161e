package org.apache.xtable.spark.sql;

import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import org.apache.xtable.spark.result.Layout;
import org.apache.xtable.spark.settings.InvalidSettingException;

/** A {@code CALL xtable.…}, with its columns and its parameters. */
enum Procedure {
  SYNC(Layout.SYNC, "table", "targets", "mode", "dry_run"),
  REMOVE(Layout.REMOVE, "table", "targets"),
  PLAN(Layout.PLAN, "table", "targets"),
  STATUS(Layout.STATUS, "table", "targets", "max_lag"),
  VERIFY(Layout.VERIFY, "table", "targets", "rows"),
  DOCTOR(Layout.DOCTOR, "table", "targets");

  private final Layout layout;

  @SuppressWarnings("ImmutableEnumChecker") // The list is unmodifiable.
  private final List<String> parameters;

  Procedure(Layout layout, String... parameters) {
    this.layout = layout;
    this.parameters = Collections.unmodifiableList(Arrays.asList(parameters));
  }

  Layout layout() {
    return layout;
  }

  List<String> parameters() {
    return parameters;
  }

  static Procedure named(String name) {
    for (Procedure procedure : values()) {
      if (procedure.name().equalsIgnoreCase(name)) {
        return procedure;
      }
    }
    throw new InvalidSettingException(
        "There is no procedure xtable." + name + ". There are " + Arrays.toString(values()) + ".");
  }

  @Override
  public String toString() {
    return "xtable." + name().toLowerCase(Locale.ROOT) + "(" + String.join(", ", parameters) + ")";
  }
}
