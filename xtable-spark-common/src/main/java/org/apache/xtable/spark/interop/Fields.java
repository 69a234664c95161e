package org.apache.xtable.spark.interop;

import java.lang.reflect.Field;
import java.util.Arrays;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import scala.Option;

/**
 * Reads fields of the table formats' classes, which we cannot compile against. A field, unlike a
 * method, never runs the format's code, so reading one does no I/O.
 */
public final class Fields {
  private Fields() {}

  /** Empty if the owner has no such field, or it holds null or another type. */
  public static <T> Optional<T> read(Object owner, String name, Class<T> type) {
    for (Class<?> level = owner.getClass(); level != null; level = level.getSuperclass()) {
      if (level.getName().startsWith("java.")) {
        break;
      }
      for (Field field : level.getDeclaredFields()) {
        if (field.getName().equals(name)) {
          return Optional.ofNullable(value(field, owner)).filter(type::isInstance).map(type::cast);
        }
      }
    }
    return Optional.empty();
  }

  /** Like {@link #read}, and also looks inside a Scala Option. */
  public static <T> Optional<T> part(@Nullable Object owner, String name, Class<T> type) {
    return Optional.ofNullable(owner)
        .flatMap(present -> read(present, name, Object.class))
        .map(Fields::unwrap)
        .filter(type::isInstance)
        .map(type::cast);
  }

  /** The variable of a given type that a lambda has captured. */
  public static <T> Optional<T> captured(Object lambda, Class<T> type) {
    return Arrays.stream(lambda.getClass().getDeclaredFields())
        .filter(field -> field.getType() == type)
        .findFirst()
        .map(field -> type.cast(value(field, lambda)));
  }

  public static @Nullable Object unwrap(@Nullable Object value) {
    if (!(value instanceof Option)) {
      return value;
    }
    return ((Option<?>) value).isDefined() ? ((Option<?>) value).get() : null;
  }

  private static @Nullable Object value(Field field, Object owner) {
    try {
      field.setAccessible(true);
      return field.get(owner);
    } catch (IllegalAccessException e) {
      throw new IllegalStateException("Cannot read " + field, e);
    }
  }
}
