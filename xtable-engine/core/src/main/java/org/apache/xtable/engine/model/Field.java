package org.apache.xtable.engine.model;

import com.google.auto.value.AutoValue;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A column, or a part of a nested one. */
@AutoValue
public abstract class Field implements Serializable {
  private static final long serialVersionUID = 1L;

  public static final String ELEMENT = "element";
  public static final String KEY = "key";
  public static final String VALUE = "value";

  /** A field with no id, which files hold under its own name. */
  public static Field of(String name, DataType type, boolean nullable) {
    return new AutoValue_Field.Builder()
        .name(name)
        .type(type)
        .nullable(nullable)
        .storedNames(List.of(name))
        .hasDefault(false)
        .charWidth(0)
        .countsMilliseconds(false)
        .build();
  }

  public abstract String name();

  public abstract DataType type();

  public abstract boolean nullable();

  public Optional<String> comment() {
    return Optional.ofNullable(commentOrNull());
  }

  /**
   * The number by which the source knows the field across renames. Files that have Parquet field
   * ids use the same number.
   */
  public Optional<Integer> id() {
    return Optional.ofNullable(idOrNull());
  }

  /** The names under which the source's reader finds the field in a file, oldest first. */
  public abstract List<String> storedNames();

  /** The name that the source's writers give the field in new files, if it is not its own. */
  public Optional<String> writtenName() {
    return Optional.ofNullable(writtenNameOrNull());
  }

  /** Whether the source's reader shows another value than null where a file lacks the field. */
  public abstract boolean hasDefault();

  /** That other value. Empty if there is none, or if the source's readers may disagree on it. */
  public Optional<Value> defaultValue() {
    return Optional.ofNullable(defaultOrNull());
  }

  /** The number of code points to which the source's reader pads a string. 0 if it does not. */
  public abstract int charWidth();

  /** Whether the source declares a timestamp in milliseconds, whatever a file's label says. */
  public abstract boolean countsMilliseconds();

  // An Optional cannot travel to an executor.
  abstract @Nullable String commentOrNull();

  abstract @Nullable Integer idOrNull();

  abstract @Nullable Value defaultOrNull();

  abstract @Nullable String writtenNameOrNull();

  abstract Builder toBuilder();

  public Field withType(DataType type) {
    return toBuilder().type(type).build();
  }

  public Field withNullable(boolean nullable) {
    return toBuilder().nullable(nullable).build();
  }

  public Field withComment(@Nullable String comment) {
    return toBuilder().commentOrNull(comment).build();
  }

  public Field withId(@Nullable Integer id) {
    return toBuilder().idOrNull(id).build();
  }

  public Field withStoredNames(List<String> names) {
    return toBuilder().storedNames(List.copyOf(names)).build();
  }

  public Field withWrittenName(String name) {
    return toBuilder().writtenNameOrNull(name.equals(name()) ? null : name).build();
  }

  /** The same field with a default, whose value is null if it cannot be told. */
  public Field withDefault(@Nullable Value value) {
    return toBuilder().hasDefault(true).defaultOrNull(value).build();
  }

  public Field withCharWidth(int width) {
    return toBuilder().charWidth(width).build();
  }

  public Field countingMilliseconds(boolean counts) {
    return toBuilder().countsMilliseconds(counts).build();
  }

  @Override
  public final String toString() {
    return name() + " " + type();
  }

  @AutoValue.Builder
  abstract static class Builder {
    abstract Builder name(String name);

    abstract Builder type(DataType type);

    abstract Builder nullable(boolean nullable);

    abstract Builder commentOrNull(@Nullable String comment);

    abstract Builder idOrNull(@Nullable Integer id);

    abstract Builder storedNames(List<String> storedNames);

    abstract Builder writtenNameOrNull(@Nullable String writtenName);

    abstract Builder hasDefault(boolean hasDefault);

    abstract Builder defaultOrNull(@Nullable Value value);

    abstract Builder charWidth(int charWidth);

    abstract Builder countsMilliseconds(boolean countsMilliseconds);

    abstract Field build();
  }
}
