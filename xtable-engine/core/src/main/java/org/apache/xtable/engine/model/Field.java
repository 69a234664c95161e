package org.apache.xtable.engine.model;

import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A column, or a part of a nested one. */
public final class Field {
  public static final String ELEMENT = "element";
  public static final String KEY = "key";
  public static final String VALUE = "value";

  private final String name;
  private final DataType type;
  private final boolean nullable;
  private final @Nullable String comment;
  private final @Nullable Integer id;
  private final List<String> storedNames;
  private final boolean hasDefault;

  private Field(
      String name,
      DataType type,
      boolean nullable,
      @Nullable String comment,
      @Nullable Integer id,
      List<String> storedNames,
      boolean hasDefault) {
    this.hasDefault = hasDefault;
    this.name = name;
    this.type = type;
    this.nullable = nullable;
    this.comment = comment;
    this.id = id;
    this.storedNames = List.copyOf(storedNames);
  }

  /** A field with no id, which files hold under its own name. */
  public static Field of(String name, DataType type, boolean nullable) {
    return new Field(name, type, nullable, null, null, List.of(name), false);
  }

  public Field withComment(@Nullable String newComment) {
    return new Field(name, type, nullable, newComment, id, storedNames, hasDefault);
  }

  public Field withId(@Nullable Integer newId) {
    return new Field(name, type, nullable, comment, newId, storedNames, hasDefault);
  }

  public Field withStoredNames(List<String> names) {
    return new Field(name, type, nullable, comment, id, names, hasDefault);
  }

  public Field withDefault(boolean newHasDefault) {
    return new Field(name, type, nullable, comment, id, storedNames, newHasDefault);
  }

  /** Whether the source's reader shows another value than null where a file lacks the field. */
  public boolean hasDefault() {
    return hasDefault;
  }

  public String name() {
    return name;
  }

  public DataType type() {
    return type;
  }

  public boolean nullable() {
    return nullable;
  }

  public Optional<String> comment() {
    return Optional.ofNullable(comment);
  }

  /**
   * The number by which the source knows the field across renames. Files that have Parquet field
   * ids use the same number.
   */
  public Optional<Integer> id() {
    return Optional.ofNullable(id);
  }

  /** The names under which the source's reader finds the field in a file, oldest first. */
  public List<String> storedNames() {
    return storedNames;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    if (!(other instanceof Field)) {
      return false;
    }
    Field that = (Field) other;
    return name.equals(that.name)
        && type.equals(that.type)
        && nullable == that.nullable
        && Objects.equals(comment, that.comment)
        && Objects.equals(id, that.id)
        && storedNames.equals(that.storedNames)
        && hasDefault == that.hasDefault;
  }

  @Override
  public int hashCode() {
    return Objects.hash(name, type, nullable, comment, id, storedNames, hasDefault);
  }

  @Override
  public String toString() {
    return name + " " + type;
  }
}
