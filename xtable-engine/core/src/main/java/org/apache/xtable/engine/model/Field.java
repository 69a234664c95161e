package org.apache.xtable.engine.model;

import com.google.auto.value.AutoValue;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A column, or a part of a nested one. */
@AutoValue
public abstract class Field {
  public static final String ELEMENT = "element";
  public static final String KEY = "key";
  public static final String VALUE = "value";

  /** A field with no id, which files hold under its own name. */
  public static Field of(String name, DataType type, boolean nullable) {
    return new AutoValue_Field(
        name, type, nullable, Optional.empty(), Optional.empty(), List.of(name), false);
  }

  public abstract String name();

  public abstract DataType type();

  public abstract boolean nullable();

  public abstract Optional<String> comment();

  /**
   * The number by which the source knows the field across renames. Files that have Parquet field
   * ids use the same number.
   */
  public abstract Optional<Integer> id();

  /** The names under which the source's reader finds the field in a file, oldest first. */
  public abstract List<String> storedNames();

  /** Whether the source's reader shows another value than null where a file lacks the field. */
  public abstract boolean hasDefault();

  public Field withComment(@Nullable String comment) {
    return new AutoValue_Field(
        name(),
        type(),
        nullable(),
        Optional.ofNullable(comment),
        id(),
        storedNames(),
        hasDefault());
  }

  public Field withId(@Nullable Integer id) {
    return new AutoValue_Field(
        name(),
        type(),
        nullable(),
        comment(),
        Optional.ofNullable(id),
        storedNames(),
        hasDefault());
  }

  public Field withStoredNames(List<String> names) {
    return new AutoValue_Field(
        name(), type(), nullable(), comment(), id(), List.copyOf(names), hasDefault());
  }

  public Field withDefault(boolean hasDefault) {
    return new AutoValue_Field(
        name(), type(), nullable(), comment(), id(), storedNames(), hasDefault);
  }

  @Override
  public final String toString() {
    return name() + " " + type();
  }
}
