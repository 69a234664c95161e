package org.apache.xtable.spark.settings;

import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One setting: its name, where it may stand, its type, its default and its documentation. */
public final class Setting<T> {
  /** Where a setting may stand. */
  enum Scope {
    /** Only as {@code spark.xtable.<name>}. */
    JOB,
    /** Only as {@code spark.xtable.<key>.<name>}. */
    TABLE,
    /** As either. The job's value is the default of every table. */
    BOTH
  }

  private final String name;
  private final Scope scope;
  private final Function<String, T> parser;
  private @Nullable String defaultText;
  private String description = "";
  private boolean isList;

  Setting(String name, Scope scope, Function<String, T> parser) {
    this.name = name;
    this.scope = scope;
    this.parser = parser;
  }

  /** Only for the declaration in {@link Settings}, as is {@link #describedAs}. */
  Setting<T> withDefault(Object value) {
    defaultText = value.toString();
    return this;
  }

  Setting<T> describedAs(String markdown) {
    description = markdown;
    return this;
  }

  /** Marks a value whose items commas separate, and which YAML may give as a list. */
  Setting<T> asList() {
    isList = true;
    return this;
  }

  boolean isList() {
    return isList;
  }

  boolean isFlag() {
    return defaultText != null && parser.apply(defaultText) instanceof Boolean;
  }

  public String name() {
    return name;
  }

  boolean appliesToJob() {
    return scope != Scope.TABLE;
  }

  boolean appliesToTable() {
    return scope != Scope.JOB;
  }

  Optional<String> defaultText() {
    return Optional.ofNullable(defaultText);
  }

  String description() {
    return description;
  }

  /**
   * Reads a value.
   *
   * @param origin where the user wrote it, for the error
   */
  public T parse(String text, String origin) {
    return Parsers.parse(parser, text, origin);
  }
}
